#!/bin/bash
# SPDX-License-Identifier: MIT
# examples/extension/scratch.patch applies and builds, and its test passes on both backends.

# shellcheck source=selftests/system/manual/copy.sh
. "$(dirname "$0")/copy.sh"

echo 1..3
enter_copy
check applies patch -p1 --batch --forward --fuzz=0 -i examples/extension/scratch.patch
check passes_on_emu tools/dev test lib/scratch.emu
check passes_in_a_guest tools/dev test lib/scratch.drm
