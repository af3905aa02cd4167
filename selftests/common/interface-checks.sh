# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Checks of a library's header and exports. The script that sources this sets the next three.
declare -a clang
declare header library

# compile_with_header LANGUAGE STANDARD: compiles the standard input.
compile_with_header() {
	"${clang[@]}" -x "$1" -std="$2" -Wall -Wextra -Wshadow -pedantic -Werror -fsyntax-only \
		-include "$header" -
}

# exports_what_it_declares PREFIX
exports_what_it_declares() {
	diff <("${clang[@]}" -E -P "$header" | grep -vE '^(static|typedef|\s)' | grep -oE "\\b$1\\w+\\(" |
		tr -d '(' | sort -u) \
		<(nm -D --defined-only "$library" | awk '$2 != "A" && !/@LIBACCEL_PRIVATE/ { print $3 }' |
			sed 's/@@LIBACCEL_.*//' | sort)
}

number=0
check() {
	"$@" >&2 || printf 'not '
	echo "ok $((++number)) $*"
}
