/* SPDX-License-Identifier: MIT */
/* What the tests and their kernels agree on. */
#ifndef SELFTESTS_COMMON_PROTOCOL_H
#define SELFTESTS_COMMON_PROTOCOL_H

#include <stdint.h>

enum {
	PARAM_IN,
	PARAM_OUT,
	PARAM_RUNNING,
	PARAM_RELEASE
};

enum mischief {
	MISCHIEF_LOAD,
	MISCHIEF_STORE,
	MISCHIEF_CALL,
	MISCHIEF_RECURSE,
	MISCHIEF_ILLEGAL,
	MISCHIEF_BREAKPOINT,
	MISCHIEF_MISALIGNED,
	MISCHIEF_BAD_PARAM,
	MISCHIEF_ABORT,
};

struct pair {
	int32_t count;
	double weight;
};

struct scalars {
	int64_t integers[8];
	double reals[2];
	struct pair pair;
	uint64_t pointer;
};

#endif
