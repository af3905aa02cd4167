# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by the tests that change a copy of the tree.

set -uo pipefail

root=$(realpath "$(dirname "$0")/../../..")
count=0

# Enters a copy of the source, without git's files or any build.
enter_copy() {
	mkdir tree
	tar -C "$root" --exclude-vcs --exclude-tag-all=build.ninja -c . | tar -C tree -x || exit
	cd tree || exit
	unset ACCEL_BUILD_DIR
}

# check NAME COMMAND...: one case. The command's output is left in $output.
check() {
	count=$((count + 1))
	if output=$("${@:2}" 2>&1); then
		echo "ok $count $1"
	else
		echo "# ${output//$'\n'/$'\n# '}"
		echo "not ok $count $1"
	fi
}
