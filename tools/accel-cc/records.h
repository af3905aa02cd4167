/* SPDX-License-Identifier: MIT */
/*
 * How passes/ describes an object to link/: in ELF notes, which the linker gathers and resolves.
 * link/ then replaces them with the program's notes.
 */
#ifndef ACCEL_CC_RECORDS_H
#define ACCEL_CC_RECORDS_H

#include "rvaccel_program.h"

#define NOTE_SECTION ".note.rvaccel"
#define RECORD_OWNER "accel-cc"

/* A record whose layout changes gets a new type, and the old type is refused. */
enum record_type {
	RECORD_KERNEL = 1,
	RECORD_VARIABLE, /* its symbol and then its name in the source, each ending in a NUL */
};

/* A kernel note follows, complete but for its stack_size, its two sizes of VMEM and some flags. */
struct kernel_record {
	/* What each entry passes to the runtime, which calls it by pointer. */
	uint64_t group_body, grid_body;
	uint32_t unused_vmem; /* bytes at the end of VMEM's variables that only other kernels use */
	uint32_t shared_alignment; /* of dynamic shared memory */
	uint32_t is_weak; /* as a template's instance is, which many objects may hold */
	uint32_t file; /* the name of its source, as an offset in the note */
};

#endif
