/* SPDX-License-Identifier: MIT */
/* How far a queue has got: plain data, without pointers. */
#ifndef RVACCEL_PROGRESS_H
#define RVACCEL_PROGRESS_H

#include "core.h"
#include "rvaccel_hw.h"
#include "rvaccel_save.h"
#include "rvaccel_sequence.h"
#include "stride.h"

struct core_progress {
	enum rvaccel_core_state state;
	bool begun; /* registers and VMEM are set up for this kernel */
	bool hangs; /* as soon as it has begun, by injection */
	uint8_t open_channels; /* a bit each */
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
	uint64_t end; /* of the walk's last run, in a list */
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
};

struct sequence_cursor {
	uint32_t index; /* of the transfer */
	uint32_t tiles; /* of that transfer, which have moved or are in dma */
	bool in_part; /* dma has been given this step's share of the transfer */
	struct dma_progress dma;
};

struct sequence {
	uint32_t length; /* zero until the transfers have been read and checked */
	bool poisons; /* some transfer asks for it */
	struct sequence_cursor cursor;
	struct rvaccel_transfer transfers[RVACCEL_MAX_TRANSFERS];
};

enum channel_state {
	CHANNEL_IDLE,
	CHANNEL_POISONING, /* the core is still at its trigger or flush */
	CHANNEL_TRIGGERED,
};

/* A core's instance of a sequence. It means something only while its bit in open_channels is set. */
struct channel {
	enum channel_state state;
	uint64_t updated; /* a bit for each transfer that the next flush takes from held */
	struct sequence sequence;
	struct sequence_cursor poisoner;
	struct rvaccel_transfer held[RVACCEL_MAX_TRANSFERS];
};

/* With its cores' progress, channels and VMEM, all that a queue has done so far. Plain data. */
struct queue_progress {
	uint32_t doorbell;
	uint64_t completed;
	bool miscounts; /* its status overstates that, by injection */

	bool active; /* the descriptor has been read and has not completed */
	struct rvaccel_descriptor descriptor;
	uint32_t slots;
	uint32_t vector; /* for its completion */
	bool dma_done; /* with dma, or with the sequence */
	struct rvaccel_fault dma_fault;
	struct dma_progress dma;
	struct sequence sequence;
	struct kernel_progress kernel;

	struct rvaccel_event fault; /* its kind is zero while the queue is well */
	bool fault_posted;

	uint32_t event_head;
	uint32_t event_tail;
};

#endif
