# SPDX-License-Identifier: MIT
# first-program is built by hand, as its header says, and so by the tests.

subdir('demo')
