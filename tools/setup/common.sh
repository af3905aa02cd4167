# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by tools/dev and its parts.

set -euo pipefail
shopt -s inherit_errexit
unset CDPATH

# Debian's own interpreter: one that comes earlier on PATH may lack venv or be too old.
# shellcheck disable=SC2034
python=/usr/bin/python3

say() {
	printf 'rvaccel: %s\n' "$*" >&2
}

die() {
	say "$@"
	exit 1
}

# depfile_rule TARGET FILE...: tells Ninja that TARGET is stale if a FILE is newer or missing.
depfile_rule() {
	printf '%s:' "${1// /\\ }"
	shift
	printf ' %s' "${@// /\\ }"
	echo
}

os_release() {
	sed -n "s/^$1=//p" /etc/os-release | tr -d '"'
}
