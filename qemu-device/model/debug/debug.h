/* SPDX-License-Identifier: MIT */
/* The device's side of a debugger, which shares a debug block with it. None of this is saved. */
#ifndef RVACCEL_DEBUG_MODEL_H
#define RVACCEL_DEBUG_MODEL_H

#include "queue/queue.h"

struct debugger {
	struct task task;
	bool must_read; /* the block must be read once the cores' turns have ended */
	bool released; /* the cores that the request lets run are not blocked */

	/* During the task's turn, the rest belongs to its worker. */
	bool runs; /* the turn found a request to run the cores */
	bool has_stopped; /* a core has stopped, so the request to run is due an answer */
	uint32_t run_number;
	struct rvaccel_fault fault;
	struct rvaccel_debug_request request;
};

/* halt.c */
void debug_begin(struct queue *queue);
void debug_kick(struct queue *queue);
void debug_advance(struct queue *queue);
void debug_finish_turn(struct queue *queue);
bool debug_catch_stop(struct vcore *core);

/* block.c */
void debug_block_serve(struct worker *worker, struct queue *queue);

#endif
