/* SPDX-License-Identifier: MIT */
/* libc++'s own looks for <wchar.h> only later in the search path. */
#include <wchar.h>
