# SPDX-License-Identifier: MIT

test('pages', executable('pages', 'pages.c', link_depends: accel_bench, dependencies: harness_dep),
     kwargs: tools_test)
test('tutorial', executable('tutorial', 'tutorial.c', dependencies: harness_dep), kwargs: emu_test)

test('ci', executable('ci', 'ci.c', dependencies: harness_dep), kwargs: tools_test + slow)
test('extension', files('extension.sh'), kwargs: plain_test + slow)
test('html', files('html.sh'), kwargs: plain_test + slow)
