/* SPDX-License-Identifier: MIT */
/* What the rest of the library tells the debugger that ACCEL_GDB asks for. */
#ifndef ACCEL_DEBUG_H
#define ACCEL_DEBUG_H

#include <sys/queue.h>

#include "../queue.h"

/* The debugger's part of a program. */
struct debugged_program {
	LIST_ENTRY(debugged_program) link;
	const struct accel_program *program;
	uint64_t serial; /* never reused, since GDB remembers files by name */
};

/* Sets device->debugged, without which none of the others is called. */
int debug_add_device(struct accel_device *device);
void debug_add_program(struct accel_program *program);
void debug_remove_program(struct accel_program *program);
/* Just before the start is submitted, with its signal filled in. Returns a negative errno. */
int debug_add_start(struct queue *queue, struct drm_rvaccel_op *op);
/* If the driver then did not take it. */
void debug_cancel_start(struct queue *queue);
/* Once the driver has destroyed the queue. */
void debug_remove_queue(struct queue *queue);

#endif
