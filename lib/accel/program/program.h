/* SPDX-License-Identifier: MIT */
/* A program that is loaded on a device. */
#ifndef ACCEL_PROGRAM_PROGRAM_H
#define ACCEL_PROGRAM_PROGRAM_H

#include <stdatomic.h>

#include "driver/handle.h"
#include "program/elf_file.h"

struct accel_program {
	struct accel_device *device;
	struct child child;
	atomic_uint references; /* the user's, and one for each unfinished kernel */
	atomic_bool lends_globals; /* so any work may be using its memory */
	_Atomic(struct function_table *) functions; /* NULL until a kernel is profiled */
	struct elf_file elf;
	struct memory memory;
	uint64_t address; /* it outlasts the memory, to explain faults */
};

/* Loads a program from memory. The name is for error messages. */
int program_load_named(struct accel_device *device, const char *name, const void *data, size_t size,
		       struct accel_program **program);
/* Frees the device's copy, once these points have been reached. */
void program_free_memory(struct accel_program *program, const struct point *kernel_ends,
			 size_t count);
void program_get(struct accel_program *program);
void program_put(struct accel_program *program);

/* In lookup.c. The address and size may be NULL. */
int program_find_variable(struct accel_program *program, const char *name, bool in_vmem,
			  uint64_t *address, size_t *size);

/* In fault.c. The grid is NULL for a group's kernel. */
void failure_from_kernel(struct failure *failure, const struct accel_kernel *kernel,
			 const struct rvaccel_grid *grid, const struct rvaccel_event *event);

#endif
