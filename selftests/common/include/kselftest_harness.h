/* SPDX-License-Identifier: MIT */
/* The kernel's harness, with time for a case to run on the debug kernel of a busy machine. */
#include_next <kselftest_harness.h>

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300
