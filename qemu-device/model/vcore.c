// SPDX-License-Identifier: MIT
/* A virtual core's turn: everything that it can do without the lock. */
#include <sys/mman.h>

#include "device.h"

/* In rv_run()'s units: a few tens of microseconds, and what leaving the engine costs. */
#define STEP_BUDGET 250000
#define CUSTOM_COST 100

#define CUSTOM_SIZE 4
#define CUSTOM_FUNCT3 0x7000U

/* Steps over the custom instruction that the core stopped at. */
void core_retire(struct core *core, uint64_t result)
{
	struct rv_hart *hart = &core->progress.hart;

	hart->x[core->stop.instruction >> 7 & 31] = result;
	hart->x[0] = 0;
	hart->pc += CUSTOM_SIZE;
	core->stop.reason = RV_STOP_BUDGET;
	profile_note_retired(core);
}

static void fault(struct core *core, uint32_t error, uint64_t address)
{
	core->stop =
		(struct rv_stop){ .reason = RV_STOP_FAULT, .error = error, .address = address };
}

static void access_parameter(struct core *core, bool write)
{
	const uint64_t index = custom_rs1(core);
	__u64 *parameter;

	if (index >= RVACCEL_PARAM_COUNT) {
		fault(core, RVACCEL_ERROR_BAD_OPERAND, index);
		return;
	}
	parameter = window_at(&core->task.queue->mailboxes,
			      core->index * sizeof(struct rvaccel_mailbox) + index * sizeof(__u64));
	if (write)
		__atomic_store_n(parameter, custom_rs2(core), __ATOMIC_RELEASE);
	core_retire(core, write ? 0 : __atomic_load_n(parameter, __ATOMIC_ACQUIRE));
}

static void gather_text(struct core *core)
{
	core->text_size = MIN(custom_rs2(core), sizeof(core->text));
	if (core->text_size)
		core_read(core, custom_rs1(core), core->text, core->text_size);
	else
		core_retire(core, 0);
}

static void abort_kernel(struct core *core)
{
	static const uint32_t errors[] = {
		[RVACCEL_ABORT_KERNEL] = RVACCEL_ERROR_KERNEL_ABORT,
		[RVACCEL_ABORT_BAD_OPERAND] = RVACCEL_ERROR_BAD_OPERAND,
		[RVACCEL_ABORT_DEADLOCK] = RVACCEL_ERROR_BARRIER_DEADLOCK,
	};
	const uint64_t reason = custom_rs1(core);

	fault(core, errors[reason < G_N_ELEMENTS(errors) ? reason : RVACCEL_ABORT_KERNEL],
	      custom_rs2(core));
}

/* The counter saturates, so that nothing is ever claimed twice. */
static void claim(struct core *core)
{
	uint64_t *claimed = &core->task.queue->progress.kernel.claimed;
	uint64_t old = __atomic_load_n(claimed, __ATOMIC_RELAXED);
	const uint64_t amount = custom_rs1(core);

	while (!__atomic_compare_exchange_n(claimed, &old, old + MIN(amount, UINT64_MAX - old),
					    true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		continue;
	core_retire(core, old);
}

/* Retires the instruction, faults, or leaves it for kernel_settle(). */
static void run_custom(struct core *core)
{
	if (core->stop.instruction & CUSTOM_FUNCT3) {
		fault(core, RVACCEL_ERROR_ILLEGAL_INSTRUCTION, core->stop.instruction);
		return;
	}

	switch (custom_operation(core)) {
	case RVACCEL_INSN_EXIT:
		if (core->progress.open_channels)
			fault(core, RVACCEL_ERROR_SEQUENCE, RVACCEL_SEQUENCE_NOT_CLOSED);
		break;
	case RVACCEL_INSN_YIELD:
		break;
	case RVACCEL_INSN_BARRIER:
	case RVACCEL_INSN_INTERRUPT:
		if (core_start(core)->flags & RVACCEL_START_INDEPENDENT)
			fault(core, RVACCEL_ERROR_GROUP_ONLY, 0);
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
		if (core_start(core)->profile)
			profile_channel_run(core);
		else
			channel_run(core);
		break;
	default:
		fault(core, RVACCEL_ERROR_ILLEGAL_INSTRUCTION, core->stop.instruction);
		break;
	}
}

/* Those that the queue's start fixes. */
void core_set_csrs(struct core *core)
{
	const struct queue_progress *progress = &core->task.queue->progress;
	const struct rvaccel_start *start = &progress->descriptor.start;
	struct rv_hart *hart = &core->progress.hart;

	hart->csr[RVACCEL_CSR_CORE_INDEX - RVACCEL_CSR_FIRST] = core->index;
	hart->csr[RVACCEL_CSR_CORE_COUNT - RVACCEL_CSR_FIRST] = progress->kernel.cores;
	hart->csr[RVACCEL_CSR_CLUSTER_CORES - RVACCEL_CSR_FIRST] = start->cluster_cores;
	hart->csr[RVACCEL_CSR_VMEM_SIZE - RVACCEL_CSR_FIRST] = RVACCEL_VMEM_SIZE;
	hart->csr[RVACCEL_CSR_VMEM_USED - RVACCEL_CSR_FIRST] = start->vmem_used;
	hart->exact_fflags = start->flags & RVACCEL_START_EXACT_FP_FLAGS;
}

/* On failure, the core has stopped with the fault. */
bool core_begin(struct core *core)
{
	const struct rvaccel_start *start = core_start(core);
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
	core_set_csrs(core);

	if (!core_read(core, start->vmem_data, core->vmem, start->vmem_data_size))
		return false;
	memset(core->vmem + start->vmem_data_size, 0, start->vmem_used - start->vmem_data_size);
	core->progress.begun = true;
	return true;
}

static bool counts(const struct core *core)
{
	return core->profiler.flags & RVACCEL_PROFILE_COUNT;
}

static bool before_step(void *opaque, const struct rv_watched *step, struct rv_stop *stop)
{
	struct core *core = opaque;

	if ((!core_start(core)->debug || debug_before_step(core, step)) &&
	    (!counts(core) || profile_before_step(core, step)))
		return true;
	*stop = core->stop;
	return false;
}

static void after_step(void *opaque, const struct rv_watched *step)
{
	struct core *core = opaque;

	if (core_start(core)->debug)
		debug_after_step(core);
	if (counts(core))
		profile_after_step(core, step);
}

static const struct rv_watcher watcher = { .before = before_step, .after = after_step };

static void run_kernel(struct core *core)
{
	const struct rvaccel_start *start = core_start(core);
	struct space *space = core->task.queue->space;
	struct worker *worker = core->worker;
	int64_t budget = STEP_BUDGET;

	if (!core->context)
		core->context = rv_context_new(worker->model->engine, &core_memory_ops, core);
	if (!core->progress.begun && !core_begin(core))
		return;
	if (core->progress.hangs) {
		core->stop = (struct rv_stop){ .reason = RV_STOP_BUDGET };
		return;
	}
	if (core->generation != space->generation ||
	    core->stacks_reached > core->task.queue->progress.kernel.stack_count) {
		core->generation = space->generation;
		core->stacks_reached = 0;
		rv_context_flush(core->context);
		core->mover = (struct mover){ .space = space, .vmem = core_vmem_range(core) };
	}
	core->mover.worker = worker;
	core->mover.traffic = start->profile ? &core->profiler.tally.dma : NULL;
	rv_context_watch(core->context,
			 counts(core) || (start->debug && debug_watches(core)) ? &watcher : NULL);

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

static void core_run(struct worker *worker, struct task *task)
{
	struct core *core = container_of(task, struct core, task);

	core->worker = worker;
	core->mover.fault = (struct rvaccel_fault){ 0 };
	if (!core_start(core)->profile) {
		run_kernel(core);
	} else if (profile_begin_turn(core)) {
		run_kernel(core);
		profile_end_turn(core);
	}
}

static void core_account(struct task *task, uint64_t ns)
{
	status_add(STATUS_FIELD(task->queue, core_ns), ns);
	task->queue->model->core_ns[container_of(task, struct core, task)->physical] += ns;
}

static const struct task_ops core_ops = { .run = core_run,
					  .settle = kernel_settle,
					  .account = core_account };

/* Queues take physical cores in rotation, so one queue's cores never share a physical one. */
static uint32_t take_physical_core(struct model *model)
{
	const uint32_t physical = model->next_physical_core;

	model->next_physical_core = (physical + 1) % physical_cores(&model->config);
	return physical;
}

bool cores_create(struct queue *queue)
{
	struct model *model = queue->model;
	void *vmem;

	if (!queue->core_count)
		return true;
	if (model->virtual_cores + queue->core_count > RVACCEL_MAX_VIRTUAL_CORES)
		return false;

	/* Fresh pages are zero, and cost nothing until a kernel touches them. */
	vmem = mmap(NULL, (size_t)queue->core_count * RVACCEL_VMEM_SIZE, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (vmem == MAP_FAILED)
		return false;
	madvise(vmem, (size_t)queue->core_count * RVACCEL_VMEM_SIZE, MADV_NOHUGEPAGE);
	queue->vmem = vmem;
	model->virtual_cores += queue->core_count;

	for (uint32_t i = 0; i < queue->core_count; i++) {
		struct core *core = &queue->cores[i];

		core->task = (struct task){ .queue = queue, .ops = &core_ops };
		core->index = i;
		core->physical = take_physical_core(model);
		core->vector = rvaccel_core_vector(core->physical, model->vector_count);
		core->vmem = queue->vmem + (size_t)i * RVACCEL_VMEM_SIZE;
	}
	return true;
}

void core_forget_progress(struct core *core)
{
	core->progress = (struct core_progress){ 0 };
	for (uint32_t i = 0; i < RVACCEL_DMA_CHANNELS; i++)
		g_clear_pointer(&core->channels[i], g_free);
}

void cores_free(struct queue *queue)
{
	if (!queue->vmem)
		return;
	for (uint32_t i = 0; i < queue->core_count; i++) {
		g_clear_pointer(&queue->cores[i].context, rv_context_free);
		core_forget_progress(&queue->cores[i]);
	}
	munmap(queue->vmem, (size_t)queue->core_count * RVACCEL_VMEM_SIZE);
	queue->model->virtual_cores -= queue->core_count;
}
