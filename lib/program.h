/* SPDX-License-Identifier: MIT */
/* A program that is loaded on a device. */
#ifndef ACCEL_PROGRAM_H
#define ACCEL_PROGRAM_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "debug/debug.h"
#include "image.h"
#include "watch.h"

/* The source and options that a program was built from. */
struct recipe {
	char *bytes;
	size_t size;
	struct watch *watch; /* on the other files that the build read */
};

struct accel_program {
	struct accel_device *device;
	LIST_ENTRY(accel_program) link;
	struct debugged_program debugged;
	atomic_uint references; /* the user's, and one for each group that runs it */
	atomic_bool lends_globals; /* so other work may be using its memory */
	struct recipe recipe; /* if accel_launch_source() keeps it; under the device's lock */
	_Atomic(struct function_table *) functions; /* NULL until a kernel is profiled */
	struct image image;
	struct memory memory;
	uint64_t address; /* it outlasts the memory, to explain faults */
};

/* Loads bytes, which errors call by the name. */
int program_load_named(struct accel_device *device, const char *name, const void *data, size_t size,
		       struct accel_program **program);
/* Frees the device's copy, once the kernels that end at these points have. */
void program_free_memory(struct accel_program *program, const struct point *kernel_ends,
			 size_t count);
void program_get(struct accel_program *program);
void program_put(struct accel_program *program);

#endif
