/* SPDX-License-Identifier: MIT */
/* The device that the model's targets share, on the mock host. */
#ifndef BENCH_H
#define BENCH_H

#include "fuzz.h"
#include "rig.h"

#define BENCH_CORES 2
/* In one input. */
#define MAX_STEPS 24

/* Gives the device a chance at something that it may never do. No verdict depends on the time. */
#define AWAIT_BRIEFLY(condition)                                 \
	for (int tries = 0; tries < 20 && !(condition); tries++) \
	g_usleep(20)

struct bench {
	struct rig_space space;
	struct rig_queue queue;
};

extern struct bench bench;

/* Starts an input: a device that was just reset, with one space and one queue. */
void bench_begin(struct input *input);
/* Ends it. Whatever has happened, a reset must complete, and leave a clean device that works. */
void bench_end(void);
/* Stops the queue's work wherever it has got to, and makes the queue usable again. */
void bench_abandon(struct rig_queue *queue);

#endif
