#!/bin/bash
# SPDX-License-Identifier: MIT
# What a program that builds against libaccel sees. Usage: interface.sh CLANG HEADER LIBRARY
set -uo pipefail
# shellcheck source=selftests/common/interface-checks.sh
. "$(dirname "$0")/../../common/interface-checks.sh"
clang=("$1") header=$2 library=$3

compiles_as() {
	compile_with_header "$@" <<-'END'
		ACCEL_DECLARE_PROGRAM(kernels);
		int start(struct accel_group *group, struct accel_buffer *buffer, int n)
		{
			struct accel_arg args[] = { ACCEL_ARG_BUFFER(buffer), ACCEL_ARG_U32(n),
						    ACCEL_ARG_F32(0.5f), ACCEL_ARG_VALUE(n) };
			return accel_group_start(group, NULL, args, ACCEL_COUNT(args), NULL);
		}
	END
}

needs_only_libc_libdrm_libelf_and_zlib() {
	local needed
	needed=$(objdump -p "$library" | awk '$1 == "NEEDED" { print $2 }') &&
		! grep -vE '^(libc\.|libdrm\.|libelf\.|libz\.|ld-)' <<<"$needed"
}

echo 1..4
check compiles_as c c11
check compiles_as c++ c++11
check exports_what_it_declares accel_
check needs_only_libc_libdrm_libelf_and_zlib
