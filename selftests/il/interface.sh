#!/bin/bash
# SPDX-License-Identifier: MIT
# What a program that builds against libaccel-il sees.
# Usage: interface.sh CLANG HEADER LIBACCEL_HEADER LIBRARY
set -uo pipefail
clang=("$1" -I "$(dirname "$3")") header=$2 library=$4

compiles_as() {
	"${clang[@]}" -x "$1" -std="$2" -Wall -Wextra -Wshadow -pedantic -Werror -fsyntax-only \
		-include "$header" - <<-'END'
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

exports_what_it_declares() {
	diff <("${clang[@]}" -E -P "$header" | grep -vE '^(static|\s)' | grep -oE '\baccel_il_\w+\(' |
		tr -d '(' | sort -u) \
		<(nm -D --defined-only "$library" | awk '$2 != "A" { print $3 }' |
			sed 's/@@.*//' | sort)
}

number=0
check() {
	"$@" >&2 || printf 'not '
	echo "ok $((++number)) $*"
}

echo 1..3
check compiles_as c c11
check compiles_as c++ c++11
check exports_what_it_declares
