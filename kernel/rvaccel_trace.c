// SPDX-License-Identifier: GPL-2.0
/* The code behind the tracepoints. */

#ifndef __CHECKER__
#define CREATE_TRACE_POINTS
#include "rvaccel_trace.h"
#endif
