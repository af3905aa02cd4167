/* SPDX-License-Identifier: MIT */
#ifndef STRESS_H
#define STRESS_H

#include "client.h"

#define THREADS 3
#define IOCTLS (DRM_RVACCEL_CORE_RESUME + 1)

/* Shared by all the processes of a test. */
struct tally {
	/* The device is being reset or removed in this round, so a file may lose it. */
	bool disrupted;
	uint64_t accepted[IOCTLS];
	uint64_t refused[IOCTLS];
};

/* One thread of a process, all of whose threads use one file. */
struct caller {
	uint64_t random;
	unsigned int index;
};

uint32_t random_below(uint64_t *state, uint32_t limit);

/* Opens the process's file. */
void calls_init(struct tally *tally);
/* Makes one call, good or bad, and ends the process if its result is impossible. */
void call_at_random(struct caller *caller);

#endif
