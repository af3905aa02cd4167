/* SPDX-License-Identifier: MIT */
/* libc++ declares isnan() and its like here, so C's macros of those names must be gone. */
#include <accel/overloads.h>

#include_next <__math/traits.h>
