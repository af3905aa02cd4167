/* SPDX-License-Identifier: MIT */
/* Work for a queue, read from an input. Most is well formed, and the rest nearly so. */
#ifndef WORK_H
#define WORK_H

#include "bench.h"
#include "rvaccel_sequence.h"

/* Work reaches for this many pages from FREE_ADDRESS. */
#define WINDOW_PAGES 14

struct work {
	struct rvaccel_descriptor descriptor;
	uint64_t args[RVACCEL_MAX_ARGS_SIZE / sizeof(uint64_t)];
};

struct rvaccel_descriptor take_copy(struct input *input);
struct rvaccel_descriptor take_fill(struct input *input);
/* The pass's table is at the start of the space's data. */
struct rvaccel_descriptor take_pass(struct input *input);
/* Any descriptor, which may be damaged, or a kernel that never ends. It has no list. */
void take_work(struct input *input, const struct rig_queue *queue, struct work *work);

#endif
