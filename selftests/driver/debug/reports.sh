#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: reports.sh ACCEL_VM OPTION...
#
# lockdep only prints, and the command still succeeds. That must fail the run all the same.

report='WARNING: possible circular locking dependency detected'
name='a report that the guest outlives fails the run'
output=$("$@" --root --memory 512M -- sh -c "echo '<4>$report' >/dev/kmsg" 2>&1)
status=$?
log=${output##*the log is }

echo 1..1
if [[ $status == 125 && $output == *"$report"* ]] && grep -q "$report" "$log"; then
	rm "$log"
	echo "ok 1 $name"
else
	printf '# status %d: %s\nnot ok 1 %s\n' "$status" "$output" "$name"
fi
