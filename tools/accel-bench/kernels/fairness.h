/* SPDX-License-Identifier: MIT */
/* What fairness.c and its kernels agree on. */
#ifndef FAIRNESS_H
#define FAIRNESS_H

#include <stdint.h>

/* A step takes x to x * MULTIPLIER + 1, and a core starts from zero. */
#define STEP_MULTIPLIER UINT64_C(0xd1342543de82ef95)
#define ROUND_STEPS 4096

enum {
	PARAM_ROUNDS,
	PARAM_STOP,
	PARAM_RESULT,
};

#endif
