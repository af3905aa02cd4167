/* SPDX-License-Identifier: MIT */
/* How the device's headers find the running thread. Not for programs to use. */
#ifndef ACCEL_STATE_H
#define ACCEL_STATE_H

#include <rvaccel_isa.h>

/* A thread's state is at the top of its stack, so it takes neither VMEM nor a register. */
#define __ACCEL_THREAD_SIZE 128
#define __ACCEL_THREAD_OFFSET (RVACCEL_STACK_TOP - __ACCEL_THREAD_SIZE)
#define __ACCEL_STACK_SHIFT 32

#ifndef __ASSEMBLER__

#include <stddef.h>
#include <stdint.h>

/* Each array has x first. Every stack has its own copy of this, just below its thread. */
struct __accel_block {
	size_t index[3];
	size_t origin[3]; /* the global index of its first thread */
	size_t size[3];
	size_t grid_size[3];
	size_t global_size[3];
	size_t global_offset[3];
	size_t dynamic_shared_size;
};

/* The start of the runtime's struct thread. */
struct __accel_thread {
	struct __accel_block *block; /* the copy on the core's first stack */
	size_t index[3];
	size_t row_rank; /* the thread's rank minus its x */
	size_t row_end; /* the x at which its stack's loop ends: zero once it has waited */
};

static inline struct __accel_thread *__accel_thread(void)
{
	struct __accel_thread *thread;

	__asm__("srli %0, sp, %1; slli %0, %0, %1; add %0, %0, %2"
		: "=&r"(thread)
		: "i"(__ACCEL_STACK_SHIFT), "r"((uintptr_t)__ACCEL_THREAD_OFFSET));
	return thread;
}

/* Loads a value that is constant for a thread. In assembly, so that no store forces a reload. */
#define __ACCEL_CONSTANT(offset)                                                                  \
	__extension__({                                                                           \
		size_t __constant;                                                                \
		__asm__("ld %0, %2(%1)" : "=r"(__constant) : "r"(__accel_thread()), "i"(offset)); \
		__constant;                                                                       \
	})

#define __ACCEL_OF_THREAD(member) __ACCEL_CONSTANT(offsetof(struct __accel_thread, member))

#define __ACCEL_OF_BLOCK(member) \
	__ACCEL_CONSTANT(offsetof(struct __accel_block, member) - sizeof(struct __accel_block))

#endif /* __ASSEMBLER__ */
#endif
