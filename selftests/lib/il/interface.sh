#!/bin/bash
# SPDX-License-Identifier: MIT
# What a program that builds against libaccel-il sees.
# Usage: interface.sh CLANG HEADER LIBACCEL_HEADER LIBRARY
set -uo pipefail
# shellcheck source=selftests/common/interface-checks.sh
. "$(dirname "$0")/../../common/interface-checks.sh"
clang=("$1" -I "$(dirname "$3")") header=$2 library=$4

compiles_as() {
	compile_with_header "$@" <<-'END'
		int run(struct accel_il *code, struct accel_device *device, int width)
		{
			struct accel_buffer *buffer;
			void *data;
			accel_il_alloc_remote(device, ACCEL_TYPE_F32, 4, width, 1, &buffer, &data);
			accel_il_emit(code, "mov %s, 1", accel_il_acquire(code));
			return accel_il_run(code, device, ACCEL_IL_DOMAIN(0, 0, width, 1));
		}
	END
}

echo 1..3
check compiles_as c c11
check compiles_as c++ c++11
check exports_what_it_declares accel_il_
