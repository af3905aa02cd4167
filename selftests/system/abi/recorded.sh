#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: recorded.sh CHECK_ABI ARG...

echo 1..1
"$@" || printf 'not '
echo "ok 1 keeps_to_its_record"
