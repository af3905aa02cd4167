/* SPDX-License-Identifier: MIT */
/* A queue that has started kernels, and its debug block. The target's lock guards it. */
#ifndef ACCEL_DEBUG_DEBUGGEE_H
#define ACCEL_DEBUG_DEBUGGEE_H

#include <sys/queue.h>

#include "driver/memory.h"
#include "driver/queue.h"
#include "rvaccel_debug.h"

struct debugged_start {
	TAILQ_ENTRY(debugged_start) link;
	uint64_t point;
	uint64_t entry;
};

struct debuggee {
	TAILQ_ENTRY(debuggee) link;
	struct queue *queue; /* only its device and handle are ours to read */
	uint32_t first_thread;
	struct memory memory;
	struct rvaccel_debug *block;

	struct timeline *timeline;
	TAILQ_HEAD(debugged_starts, debugged_start)
	starts; /* that may not have ended */

	uint64_t shown_point; /* of the halted kernel that GDB knows of, or zero */
	uint32_t run; /* the number of the last request to run */
	bool resumed; /* since it was last halted */
	bool passes_fault; /* that kernel is to fail, so nothing is caught */
};

int debuggee_new(struct queue *queue, struct debuggee **debuggee);
/* The queue must have been destroyed. */
void debuggee_free(struct debuggee *debuggee);
int debuggee_add_start(struct debuggee *debuggee, struct drm_rvaccel_op *op);
void debuggee_cancel_start(struct debuggee *debuggee);

/* The caller has filled in the rest of the request. */
void debuggee_request(struct debuggee *debuggee, enum rvaccel_debug_command command);
bool debuggee_has_answered(const struct debuggee *debuggee);
/* Returns false if no kernel is under way to answer. */
bool debuggee_await_answer(const struct debuggee *debuggee);

/* The first start that has not ended, if all that came before it has. */
const struct debugged_start *debuggee_start_under_way(const struct debuggee *debuggee);
/* The kernel at shown_point, unless it has ended or there is none. */
const struct debugged_start *debuggee_shown(const struct debuggee *debuggee);
/* Whether GDB sees that core as a thread. */
bool debuggee_has_thread(const struct debuggee *debuggee, uint32_t core);

/* These need a kernel that is shown. Returns how many bytes moved. */
size_t debuggee_access(struct debuggee *debuggee, uint32_t core, uint64_t address, void *bytes,
		       size_t size, enum rvaccel_debug_command command);
bool debuggee_set_registers(struct debuggee *debuggee, uint32_t core);

#endif
