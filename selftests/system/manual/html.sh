#!/bin/bash
# SPDX-License-Identifier: MIT
# The manual builds without warnings, and follows the headers and the examples.

# shellcheck source=selftests/system/manual/copy.sh
. "$(dirname "$0")/copy.sh"

html=build/manual

fails() {
	! "$@"
}

# Each function that the libraries export has an entry, or at least its prototype.
none_is_missing() {
	local name missing=0

	for name in $(grep -oh '\<accel_\w*' lib/libaccel.map lib/il/libaccel-il.map) accel_new; do
		grep -qE "id=\"c.$name\"|class=\"nf\">$name<" $html/reference/libaccel{,-il}.html ||
			echo "$((++missing)): $name"
	done
	((!missing))
}

echo 1..8
enter_copy
cat >lib/accel/include/libaccel/new.h <<'END'
/**
 * accel_new() - Stands for a function in a header that no page names.
 *
 * Return: Zero.
 */
int accel_new(void);
END
check builds_without_warnings tools/dev manual
check the_reference_has_every_function none_is_missing
check a_page_links_to_the_reference \
	grep -q 'href="../reference/libaccel.html#c.accel_launch"' $html/programming/streams.html
check a_page_shows_its_example grep -q x_buffer $html/start/tutorial.html

sed -i 's/^# Run in a guest/# Renamed/' examples/tutorial/commands.txt
sed -i 's/accel_new(void)/accel_new(int undescribed)/' lib/accel/include/libaccel/new.h
printf 'Unlisted\n========\n' >Documentation/tools/unlisted.rst
check a_warning_fails_the_build fails tools/dev manual
warnings=$output
check a_lost_marker_is_named grep -q 'tutorial.rst.*not found: # Run in a guest' <<<"$warnings"
check a_bad_comment_is_named grep -q 'new.h.*undescribed' <<<"$warnings"
check a_page_that_the_index_lacks_is_named grep -q 'unlisted.rst.*toctree' <<<"$warnings"
