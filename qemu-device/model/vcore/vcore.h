/* SPDX-License-Identifier: MIT */
/* Virtual cores: their state, and all that they do in a turn, without the lock. */
#ifndef RVACCEL_VCORE_H
#define RVACCEL_VCORE_H

#include "dma/dma.h"
#include "rvaccel_debug.h"
#include "rvaccel_save.h"

enum {
	REGISTER_RA = 1,
	REGISTER_SP = 2,
	REGISTER_GP = 3,
	REGISTER_TP = 4,
	REGISTER_A0 = 10
};

struct physical_cores {
	uint32_t virtual_count;
	uint32_t next; /* assigned in rotation, so that one queue's cores never share one */
	uint64_t busy_ns[RVACCEL_MAX_CORES];
};

/* What the cores of one launch share. */
struct launch_progress {
	uint32_t cores; /* how many take part */
	uint32_t ended;
	uint32_t at_barrier;
	uint64_t claimed; /* the counter of RVACCEL_INSN_CLAIM; atomic */
	/* These outlast the launch, so that the next can tell what has changed. */
	uint64_t stacks;
	uint32_t stack_size;
	uint32_t stack_count;
	uint32_t args_size;
	_Alignas(uint64_t) uint8_t args[RVACCEL_MAX_ARGS_SIZE];
};

struct core_progress {
	enum rvaccel_core_state state;
	bool begun; /* registers and VMEM are set up for this kernel */
	bool hangs; /* by injection: it hangs as soon as it has begun */
	uint8_t open_channels; /* a bit each */
	struct rv_hart hart;
};

enum channel_state {
	CHANNEL_IDLE,
	CHANNEL_POISONING, /* the core is still at its trigger or flush */
	CHANNEL_TRIGGERED,
};

/* A core's DMA channel. It is valid only while its bit in open_channels is set. */
struct channel {
	enum channel_state state;
	uint64_t updated; /* a bit for each transfer that the next flush takes from pending */
	struct sequence sequence;
	struct sequence_cursor poison_cursor;
	struct rvaccel_transfer pending[RVACCEL_MAX_TRANSFERS];
};

struct debug_stop {
	enum rvaccel_debug_stop reason;
	struct rvaccel_fault cause;
};

/* A core's profiling state. It is all zero unless the kernel has a profile block. */
struct profiler {
	/* These are valid for one turn. */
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
	struct rvaccel_core_tally tally; /* not yet added to the record */
	uint64_t unbinned_ns;
	uint64_t unbinned_dma_ns;
	uint64_t unbinned_instructions;
	bool counted_ahead; /* the custom instruction that ended a turn is counted already */

	uint64_t budget_used;
	int64_t until_sample;
	uint32_t jitter;
};

/* During its turn, all but progress.state belongs to the worker. */
struct vcore {
	/* Its queue sets these before vcores_init(). */
	struct task task;
	struct space *space;
	const struct rvaccel_start *start;
	struct launch_progress *launch;
	const struct window *mailboxes;

	uint32_t index;
	uint32_t physical;
	uint32_t vector;
	uint8_t *vmem; /* a queue's cores have one mapping, from the first core's */
	struct core_progress progress;
	struct channel *channels[RVACCEL_DMA_CHANNELS]; /* each NULL until it is first opened */

	struct worker *worker;
	struct dma_engine dma;
	struct rv_context *context; /* NULL until its first turn */
	uint64_t generation; /* the space's when the context was last flushed, or zero */
	uint32_t stacks_reached; /* it has cached no stack with this index or a higher one */
	struct rv_stop stop;
	uint8_t text_size;
	uint8_t text[RVACCEL_EVENT_TEXT_SIZE];

	/* Neither profiling nor debugging state is saved. */
	struct profiler profiler;
	const struct rvaccel_debug_request *debug_request; /* valid if start->debug is set */
	struct debug_stop debug_stop;
};

/* Ends the core's turn with a fault, or with RV_ERROR_RETRY. Returns false. */
static inline bool vcore_fail(struct vcore *core, uint32_t error, uint32_t access, uint64_t address)
{
	core->stop = (struct rv_stop){ RV_STOP_FAULT, .error = error, .access = access,
				       .address = address };
	return false;
}

static inline bool vcore_has_faulted(const struct vcore *core)
{
	return core->stop.reason == RV_STOP_FAULT && core->stop.error != RV_ERROR_RETRY;
}

static inline struct rvaccel_fault vcore_fault(const struct vcore *core)
{
	return (struct rvaccel_fault){ .error = core->stop.error,
				       .access = core->stop.access,
				       .address = core->stop.address,
				       .transfer = core->dma.fault.transfer };
}

static inline struct rv_range vcore_vmem_range(const struct vcore *core)
{
	return (struct rv_range){ .start = RVACCEL_APERTURE_VMEM,
				  .size = RVACCEL_VMEM_SIZE,
				  .host = core->vmem,
				  .access = ACCESS_READ_WRITE };
}

/* Fields of the custom instruction that a core stopped at. */
static inline uint32_t custom_operation(const struct vcore *core)
{
	return core->stop.instruction >> 25;
}

static inline uint64_t custom_rs1(const struct vcore *core)
{
	return core->progress.hart.x[core->stop.instruction >> 15 & 31];
}

static inline uint64_t custom_rs2(const struct vcore *core)
{
	return core->progress.hart.x[core->stop.instruction >> 20 & 31];
}

/* vcore.c: these need the lock. */
bool vcores_init(struct model *model, struct vcore *cores, uint32_t count);
void vcores_fini(struct model *model, struct vcore *cores, uint32_t count);
void vcore_forget_progress(struct vcore *core);
void vcore_wake(struct vcore *core);
void vcore_save_registers(struct rvaccel_saved_core *saved, const struct core_progress *core);
/* Returns false, and changes nothing, if no hart could have these registers. */
bool vcore_load_registers(struct rv_hart *hart, const struct rvaccel_saved_core *saved);

/* run.c */
void vcore_run(struct worker *worker, struct vcore *core);
bool vcore_begin(struct vcore *core);
void vcore_set_csrs(struct vcore *core);
void vcore_retire(struct vcore *core, uint64_t result);

/* aperture.c */
extern const struct rv_memory_ops vcore_memory_ops;
size_t vcore_access(struct vcore *core, uint64_t address, uint8_t *bytes, size_t size,
		    uint32_t access);
bool vcore_read(struct vcore *core, uint64_t address, uint8_t *bytes, size_t size);

/* channel.c */
bool channel_run(struct vcore *core, uint64_t *result);

/* triggers.c */
bool triggers_are_set(const struct vcore *core);
bool triggers_before_step(struct vcore *core, const struct rv_watched *step);
void triggers_after_step(struct vcore *core);

/* profile.c */
void profile_note_wake(struct vcore *core);
void profile_note_retired(struct vcore *core);
void profile_note_dma(struct vcore *core, uint64_t pc, uint64_t ns);
bool profile_begin_turn(struct vcore *core);
void profile_end_turn(struct vcore *core);
void profile_run(struct vcore *core, int64_t *budget);
bool profile_before_step(struct vcore *core, const struct rv_watched *step);
void profile_after_step(struct vcore *core, const struct rv_watched *step);

#endif
