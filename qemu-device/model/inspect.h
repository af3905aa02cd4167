/* SPDX-License-Identifier: MIT */
/* What the model keeps for a kernel's debug block and its profile block. None of it is saved. */
#ifndef RVACCEL_INSPECT_H
#define RVACCEL_INSPECT_H

#include "core.h"
#include "rvaccel_debug.h"
#include "rvaccel_profile.h"
#include "task.h"

struct core_stop {
	enum rvaccel_debug_stop reason;
	struct rvaccel_fault cause;
};

struct debugger {
	struct task task;
	bool must_look; /* at the block, once the cores' turns have ended */
	bool released; /* the cores that the request lets run are not held */

	/* The rest is the task's during its turn, and each core writes its own stop in its turn. */
	bool runs; /* the turn found that cores should */
	bool has_stopped; /* since the run began, which is therefore to be answered */
	uint32_t run_number;
	struct rvaccel_fault fault;
	struct rvaccel_debug_request request;
	struct core_stop stops[RVACCEL_MAX_CORES];
};

/* A core's. It is all zero unless the kernel has a profile block. */
struct profiler {
	/* These are good for one turn. */
	uint32_t flags;
	uint32_t bin_count;
	uint64_t bins;
	uint64_t code_start;
	struct rvaccel_core_profile *record;
	struct rv_range bin_range;
	__u64 *jump_bin;
	__u64 overflow_bin;

	uint64_t turn_start;
	uint64_t turn_end;
	struct rvaccel_core_tally tally; /* that the record does not have yet */
	uint64_t unbinned_ns;
	uint64_t unbinned_dma_ns;
	uint64_t unbinned_instructions;
	bool counted_ahead; /* the custom instruction that ended a turn and has not retired */

	uint64_t budget_used;
	int64_t until_sample;
	uint32_t jitter;
};

#endif
