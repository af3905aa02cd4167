#!/bin/bash
# SPDX-License-Identifier: MIT
# run.sh TARGET [OPTION...]: runs a fuzz target with libFuzzer's options, and prints KTAP.
# Its corpus, its log and any input that fails go in the current directory.

target=$1
name=${target##*/fuzz-}
shopt -s nullglob

mkdir -p corpus
for seed in "$target".seed*; do
	cp "$seed" corpus
done

# GLib ends a program with SIGTRAP, and libFuzzer alone would not keep the input.
export ASAN_OPTIONS=handle_sigtrap=1 UBSAN_OPTIONS=print_stacktrace=1

printf 'KTAP version 1\n1..1\n'
TIMEFORMAT='%R s, of which %U s user and %S s system'
cost=$({
	time "$target" -len_control=0 -timeout=120 -rss_limit_mb=4096 \
		-artifact_prefix="$PWD/" "${@:2}" corpus >log 2>&1
} 2>&1)
status=$?

if ((status == 0)) && grep -q '^#.*DONE' log; then
	echo "# $(grep '^#.*DONE' log | tr -d '#')"
	echo "# $cost"
	echo "ok 1 $name"
	exit 0
fi
grep -Ev '^(INFO:|#[0-9]|.NEW_FUNC)' log | head -n 30 | sed 's/^/# /'
echo "# after $cost; all the output is in $PWD/log"
sed -n 's/.*Test unit written to //p' log | while IFS= read -r input; do
	printf '# to replay it: %q %q\n' "$target" "$input"
done
echo "not ok 1 $name"
exit 1
