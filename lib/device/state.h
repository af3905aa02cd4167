/* SPDX-License-Identifier: MIT */
/* What the runtime shares with the code that accel-cc's passes write. */
#ifndef ACCEL_RUNTIME_STATE_H
#define ACCEL_RUNTIME_STATE_H

#include <rvaccel_isa.h>

/* A thread's state is at the top of its stack, so it takes neither VMEM nor a register. */
#define THREAD_SIZE 128
#define THREAD_OFFSET (RVACCEL_STACK_TOP - THREAD_SIZE)
#define STACK_SHIFT 32

#ifndef __ASSEMBLER__

#include <rvaccel_program.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_WARPS (RVACCEL_MAX_CORE_STACKS / RVACCEL_WARP_SIZE)

/* Each array has x first. Every stack has its own copy of this, just below its thread. */
struct block_place {
	size_t takes_turns; /* whether it has several threads, and they run on stacks */
	size_t index[3];
	size_t origin[3]; /* the global index of its first thread */
	size_t size[3];
	size_t grid_size[3];
	size_t global_size[3];
	size_t global_offset[3];
	size_t dynamic_shared_size;
};

/* Where a thread on a stack is within one function. A chain of these orders a warp's lanes. */
struct call_frame {
	const struct call_frame *caller;
	uint64_t site; /* greater for a later place in the same function */
};

/* The start of the runtime's struct thread. */
struct thread_place {
	struct block_place *block; /* the copy on the core's first stack */
	size_t index[3];
	size_t row_rank; /* the thread's rank minus its x */
	size_t row_end; /* the x at which its stack's loop ends: zero once it has waited */
	const struct call_frame *frame;
};

/*
 * A kernel on stacks. Runs it for x and each index after it that is below the thread's row_end,
 * which may change. It keeps the thread's x and number up to date.
 */
typedef void kernel_row(const void *args, size_t x, struct thread_place *thread);

/* Why threads stop. In this order: joins, then warp operations, then what a whole block does. */
enum wait_kind {
	WAIT_JOIN, /* for the lanes that are at earlier places in the code */
	WAIT_ACTIVE_MASK,
	WAIT_WARP_BARRIER,
	WAIT_BALLOT,
	WAIT_SHUFFLE,
	WAIT_POLL,
	WAIT_YIELD,
	WAIT_BARRIER,
	WAIT_BARRIER_COUNT,
	WAIT_RETURN,
};

/*
 * A kernel as loops is cut into regions, each of which starts after a wait and is a loop over some
 * threads. Regions are numbered in the order of the code, so those of one loop are consecutive.
 */
struct wait_site {
	uint32_t region;
	uint16_t kind;
	uint16_t is_masked; /* the lanes' masks are in loop_state; otherwise they are full */
	uint64_t live_values; /* a bit for each uniform value that is still needed */
};

#define NO_REGION UINT32_MAX
#define MAX_UNIFORM_VALUES 64

/* Consecutive threads of one row. */
struct thread_run {
	uint16_t x, x_end, y, z, row_rank;
};

/* The pointers from arrays on have an element for each rank. */
struct loop_state {
	const struct thread_run *runs, *runs_end; /* the running threads; never empty */
	const struct wait_site *site; /* where they have stopped, unless they have split up */
	uint64_t first_number; /* the grid-wide number of the block's first thread */
	uint64_t threads;
	char *arrays; /* the kernel's own */
	uint16_t *exits; /* which way each thread left a region */
	uint32_t *masks;
	uint8_t *sources;
	uint64_t *operands, *results;
	uint64_t values[MAX_UNIFORM_VALUES]; /* those that all the running threads agree on */
};

/* A kernel as loops. Runs a whole block. It sets the thread's place only for what it calls. */
typedef void kernel_block(const void *args, struct loop_state *state,
			  const struct block_place *block, struct thread_place *thread);

/* Threads that wait at the same site with the same uniform values. */
struct thread_set {
	struct thread_set *next;
	const struct wait_site *site;
	uint32_t lanes[MAX_WARPS]; /* a mask for each warp */
	/* The uniform values follow. */
};

/* What a kernel as loops keeps on the stack, besides its frames. */
struct loop_layout {
	uint32_t value_count;
	uint32_t array_alignment;
	uint32_t array_padding; /* bytes, however many threads there are */
	uint32_t array_bytes; /* for each thread */
	uint32_t exchanges; /* whether it uses the operands, sources and results */
	uint32_t diverges; /* whether its threads may wait at different sites */
};

static inline size_t thread_set_size(const struct loop_layout *layout)
{
	return sizeof(struct thread_set) + layout->value_count * sizeof(uint64_t);
}

/* The runtime's arrays are each rounded up to whole warps and skewed by up to this much. */
#define LOOP_ARRAYS_PADDING 2048

/* The bytes that the runtime divides up for a block. Linear, so that a note can state it. */
static inline size_t loop_memory_size(const struct loop_layout *layout, size_t threads)
{
	size_t fixed = layout->array_alignment + layout->array_padding;
	size_t each = layout->array_bytes + sizeof(struct thread_run);

	if (layout->exchanges || layout->diverges) {
		fixed += LOOP_ARRAYS_PADDING;
		each += 2 * sizeof(uint64_t) + sizeof(uint8_t);
	}
	if (layout->diverges) {
		fixed += 2 * thread_set_size(layout);
		each += thread_set_size(layout) + sizeof(struct thread_run) + sizeof(uint16_t) +
			sizeof(uint32_t);
	}
	return fixed + threads * each;
}

#endif /* __ASSEMBLER__ */
#endif
