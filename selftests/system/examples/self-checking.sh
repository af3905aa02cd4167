#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: self-checking.sh [--check-sequences] EXAMPLE...
#
# Each example compares its results with the CPU's, and fails if any is wrong.

set -u
if [[ $1 == --check-sequences ]]; then
	export ACCEL_CHECK_SEQUENCES=1
	shift
fi
echo "1..$#"
count=0
for example; do
	count=$((count + 1))
	if output=$("$example" 2>&1); then
		echo "ok $count ${example##*/}"
	else
		echo "not ok $count ${example##*/}"
	fi
	echo "# ${output//$'\n'/$'\n# '}"
done
