#!/bin/bash
# SPDX-License-Identifier: MIT
# Builds fuzz targets, and runs each in turn for some time. Corpora last from one run to the next.

set -eu
here=$(dirname "$(realpath "$0")")
build=$(realpath -m "${ACCEL_BUILD_DIR:-$here/../../build}")

if [[ ! ${1-} =~ ^[1-9][0-9]*$ ]]; then
	echo "Usage: $0 SECONDS [TARGET...]" >&2
	exit 2
fi
seconds=$1
names=("${@:2}")
if ((${#names[@]} == 0)); then
	mapfile -t names < <(grep -l LLVMFuzzerTestOneInput "$here"/*.c | sed 's|.*/||; s/\.c$//')
fi

# The short runs install and build all that is needed.
"$here/../../tools/dev" test "${names[@]/#/fuzz/}"

status=0
for name in "${names[@]}"; do
	mkdir -p "$build/fuzz-runs/$name"
	env -C "$build/fuzz-runs/$name" "$here/run.sh" "$build/selftests/fuzz/fuzz-$name" \
		-max_total_time="$seconds" || status=1
done
exit $status
