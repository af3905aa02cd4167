// SPDX-License-Identifier: MIT
/* A virtual core's turn: everything that it can do without the lock. */
#include "vcore.h"

/* In rv_run()'s units: a few tens of microseconds, and the cost of a custom instruction. */
#define STEP_BUDGET 250000
#define CUSTOM_COST 100

#define CUSTOM_SIZE 4
#define CUSTOM_FUNCT3 0x7000U

/* Steps over the custom instruction that the core stopped at. */
void vcore_retire(struct vcore *core, uint64_t result)
{
	struct rv_hart *hart = &core->progress.hart;

	hart->x[core->stop.instruction >> 7 & 31] = result;
	hart->x[0] = 0;
	hart->pc += CUSTOM_SIZE;
	core->stop.reason = RV_STOP_BUDGET;
	profile_note_retired(core);
}

static void access_parameter(struct vcore *core, bool write)
{
	const uint64_t index = custom_rs1(core);
	__u64 *parameter;

	if (index >= RVACCEL_PARAM_COUNT) {
		vcore_fail(core, RVACCEL_ERROR_BAD_OPERAND, 0, index);
		return;
	}
	parameter = window_at(core->mailboxes,
			      core->index * sizeof(struct rvaccel_mailbox) + index * sizeof(__u64));
	if (write)
		__atomic_store_n(parameter, custom_rs2(core), __ATOMIC_RELEASE);
	vcore_retire(core, write ? 0 : __atomic_load_n(parameter, __ATOMIC_ACQUIRE));
}

static void gather_text(struct vcore *core)
{
	core->text_size = MIN(custom_rs2(core), sizeof(core->text));
	if (core->text_size)
		vcore_read(core, custom_rs1(core), core->text, core->text_size);
	else
		vcore_retire(core, 0);
}

static void abort_kernel(struct vcore *core)
{
	static const uint32_t errors[] = {
		[RVACCEL_ABORT_KERNEL] = RVACCEL_ERROR_KERNEL_ABORT,
		[RVACCEL_ABORT_BAD_OPERAND] = RVACCEL_ERROR_BAD_OPERAND,
		[RVACCEL_ABORT_DEADLOCK] = RVACCEL_ERROR_BARRIER_DEADLOCK,
	};
	const uint64_t reason = custom_rs1(core);

	vcore_fail(core, errors[reason < G_N_ELEMENTS(errors) ? reason : RVACCEL_ABORT_KERNEL], 0,
		   custom_rs2(core));
}

/* The counter saturates, so that nothing is ever claimed twice. */
static void claim(struct vcore *core)
{
	uint64_t *claimed = &core->launch->claimed;
	uint64_t old = __atomic_load_n(claimed, __ATOMIC_RELAXED);
	const uint64_t amount = custom_rs1(core);

	while (!__atomic_compare_exchange_n(claimed, &old, old + MIN(amount, UINT64_MAX - old),
					    true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		continue;
	vcore_retire(core, old);
}

static void run_dma(struct vcore *core)
{
	const uint64_t pc = core->progress.hart.pc, start = core->start->profile ? rv_time_ns() : 0;
	uint64_t result = 0;

	if (channel_run(core, &result))
		vcore_retire(core, result);
	if (core->start->profile)
		profile_note_dma(core, pc, rv_time_ns() - start);
}

/* Retires the instruction, faults, or leaves it for launch_finish_turn(), which has the lock. */
static void run_custom(struct vcore *core)
{
	if (core->stop.instruction & CUSTOM_FUNCT3) {
		vcore_fail(core, RVACCEL_ERROR_ILLEGAL_INSTRUCTION, 0, core->stop.instruction);
		return;
	}

	switch (custom_operation(core)) {
	case RVACCEL_INSN_EXIT:
		if (core->progress.open_channels)
			vcore_fail(core, RVACCEL_ERROR_SEQUENCE, 0, RVACCEL_SEQUENCE_NOT_CLOSED);
		break;
	case RVACCEL_INSN_YIELD:
		break;
	case RVACCEL_INSN_BARRIER:
	case RVACCEL_INSN_INTERRUPT:
		if (core->start->flags & RVACCEL_START_INDEPENDENT)
			vcore_fail(core, RVACCEL_ERROR_GROUP_ONLY, 0, 0);
		break;
	case RVACCEL_INSN_ABORT:
		abort_kernel(core);
		break;
	case RVACCEL_INSN_CLAIM:
		claim(core);
		break;
	case RVACCEL_INSN_PARAM_READ:
		access_parameter(core, false);
		break;
	case RVACCEL_INSN_PARAM_WRITE:
		access_parameter(core, true);
		break;
	case RVACCEL_INSN_PRINT:
		gather_text(core);
		break;
	case RVACCEL_INSN_DMA_OPEN:
	case RVACCEL_INSN_DMA_TRIGGER:
	case RVACCEL_INSN_DMA_SYNC:
	case RVACCEL_INSN_DMA_CLOSE:
	case RVACCEL_INSN_DMA_UPDATE:
	case RVACCEL_INSN_DMA_FLUSH:
		run_dma(core);
		break;
	default:
		vcore_fail(core, RVACCEL_ERROR_ILLEGAL_INSTRUCTION, 0, core->stop.instruction);
		break;
	}
}

/* Sets the CSRs that are constant for a launch. */
void vcore_set_csrs(struct vcore *core)
{
	const struct rvaccel_start *start = core->start;
	struct rv_hart *hart = &core->progress.hart;

	hart->csr[RVACCEL_CSR_CORE_INDEX - RVACCEL_CSR_FIRST] = core->index;
	hart->csr[RVACCEL_CSR_CORE_COUNT - RVACCEL_CSR_FIRST] = core->launch->cores;
	hart->csr[RVACCEL_CSR_CLUSTER_CORES - RVACCEL_CSR_FIRST] = start->cluster_cores;
	hart->csr[RVACCEL_CSR_VMEM_SIZE - RVACCEL_CSR_FIRST] = RVACCEL_VMEM_SIZE;
	hart->csr[RVACCEL_CSR_VMEM_USED - RVACCEL_CSR_FIRST] = start->vmem_used;
	hart->exact_fflags = start->flags & RVACCEL_START_EXACT_FP_FLAGS;
}

/* Sets up the registers and VMEM for a launch. On failure, the core has stopped with the fault. */
bool vcore_begin(struct vcore *core)
{
	const struct rvaccel_start *start = core->start;
	const uint64_t first_stack = (uint64_t)core->index * MAX(start->core_stacks, 1);

	core->progress.open_channels = 0;
	core->progress.hart = (struct rv_hart){
		.pc = start->entry,
		.x = {
			[REGISTER_SP] = RVACCEL_APERTURE_STACK + RVACCEL_STACK_TOP +
					first_stack * RVACCEL_STACK_STRIDE,
			[REGISTER_TP] = RVACCEL_APERTURE_VMEM,
			[REGISTER_A0] = RVACCEL_APERTURE_ARGS,
		},
	};
	vcore_set_csrs(core);

	if (!vcore_read(core, start->vmem_data, core->vmem, start->vmem_data_size))
		return false;
	memset(core->vmem + start->vmem_data_size, 0, start->vmem_used - start->vmem_data_size);
	core->progress.begun = true;
	return true;
}

static bool counts(const struct vcore *core)
{
	return core->profiler.flags & RVACCEL_PROFILE_COUNT;
}

static bool before_step(void *opaque, const struct rv_watched *step, struct rv_stop *stop)
{
	struct vcore *core = opaque;

	if ((!core->start->debug || triggers_before_step(core, step)) &&
	    (!counts(core) || profile_before_step(core, step)))
		return true;
	*stop = core->stop;
	return false;
}

static void after_step(void *opaque, const struct rv_watched *step)
{
	struct vcore *core = opaque;

	if (core->start->debug)
		triggers_after_step(core);
	if (counts(core))
		profile_after_step(core, step);
}

static const struct rv_watcher watcher = { .before = before_step, .after = after_step };

static void run_kernel(struct vcore *core)
{
	const struct rvaccel_start *start = core->start;
	struct space *space = core->space;
	struct worker *worker = core->worker;
	int64_t budget = STEP_BUDGET;

	if (!core->progress.begun && !vcore_begin(core))
		return;
	if (!core->context)
		core->context = rv_context_new(worker->model->engine, &vcore_memory_ops, core);
	if (!core->context) {
		/* The host is out of memory, for which the hardware has no error of its own. */
		vcore_fail(core, RVACCEL_ERROR_BUS, 0, 0);
		return;
	}
	if (core->progress.hangs) {
		core->stop = (struct rv_stop){ .reason = RV_STOP_BUDGET };
		return;
	}
	if (core->generation != space->generation ||
	    core->stacks_reached > core->launch->stack_count) {
		core->generation = space->generation;
		core->stacks_reached = 0;
		rv_context_flush(core->context);
		core->dma = (struct dma_engine){ .space = space, .vmem = vcore_vmem_range(core) };
	}
	core->dma.worker = worker;
	core->dma.traffic = start->profile ? &core->profiler.tally.dma : NULL;
	rv_context_watch(core->context, counts(core) || (start->debug && triggers_are_set(core)) ?
						&watcher :
						NULL);

	for (;;) {
		if (start->profile)
			profile_run(core, &budget);
		else
			rv_run(core->context, &core->progress.hart, &budget, &core->stop);
		if (core->stop.reason == RV_STOP_CUSTOM) {
			budget -= CUSTOM_COST;
			run_custom(core);
		} else if (core->stop.reason == RV_STOP_BUDGET) {
			budget = 0;
		}
		if (core->stop.reason != RV_STOP_BUDGET)
			return;
		if (budget <= 0) {
			if (!worker_may_continue(worker))
				return;
			budget = STEP_BUDGET;
		}
	}
}

void vcore_run(struct worker *worker, struct vcore *core)
{
	core->worker = worker;
	core->dma.fault = (struct rvaccel_fault){ 0 };
	if (!core->start->profile) {
		run_kernel(core);
	} else if (profile_begin_turn(core)) {
		run_kernel(core);
		profile_end_turn(core);
	}
}
