/* SPDX-License-Identifier: MIT */
/* How far a queue has got: plain data, without pointers. */
#ifndef RVACCEL_PROGRESS_H
#define RVACCEL_PROGRESS_H

#include "core.h"
#include "rvaccel_hw.h"
#include "stride.h"

enum core_state {
	CORE_ENDED,
	CORE_RUNNABLE,
	CORE_AT_BARRIER,
	CORE_INTERRUPTING,
	CORE_RING_FULL,
};

struct core_progress {
	enum core_state state;
	bool begun; /* registers and VMEM are set up for this kernel */
	uint16_t text_lost;
	struct rv_hart hart;
};

struct kernel_progress {
	uint32_t cores; /* that take part */
	uint32_t ended;
	uint32_t at_barrier;
	uint64_t claimed; /* the cores share it without the lock */
	/* These outlast the kernel, so that the next knows what it must undo. */
	uint64_t stacks;
	uint32_t stack_size;
	uint32_t stack_count;
	uint32_t args_size;
	_Alignas(uint64_t) uint8_t args[RVACCEL_MAX_ARGS_SIZE];
};

/* Where one side of a copy is in its list. */
struct list_cursor {
	uint64_t next; /* bus address of the segment after this one */
	uint64_t offset; /* of this segment in the side */
	uint32_t count;
	struct rvaccel_segment segment;
};

/* What a transfer reads, or what it writes. */
struct side {
	struct walk walk; /* over device addresses, or offsets into the list */
	uint64_t end; /* of the walk's last run */
	uint32_t access;
	bool listed;
	struct list_cursor cursor;
};

struct dma_progress {
	uint64_t left; /* bytes */
	struct side source;
	struct side destination;
	uint32_t pattern_size; /* unless zero, the pattern takes the source's place */
	uint8_t pattern[RVACCEL_MAX_PATTERN_SIZE];
	struct rvaccel_fault fault;
};

/* With its cores' progress and VMEM, all that a queue has done so far. Plain data. */
struct queue_progress {
	uint32_t doorbell;
	uint64_t completed;

	bool active; /* the descriptor has been read and has not completed */
	struct rvaccel_descriptor descriptor;
	uint32_t slots;
	uint32_t vector; /* for its completion */
	struct dma_progress dma;
	struct kernel_progress kernel;

	struct rvaccel_event fault; /* its kind is zero while the queue is well */
	bool fault_posted;

	uint32_t event_head;
	uint32_t event_tail;
	bool dropping_text;
};

#endif
