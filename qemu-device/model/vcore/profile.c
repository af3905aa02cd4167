// SPDX-License-Identifier: MIT
/*
 * Fills in a kernel's profile block. A core keeps private counts, and adds them to its record at
 * the end of each turn. A save loses the counts not yet added: at most one turn's.
 */
#include "vcore.h"

/* In rv_run()'s units. Samples start close together, for short kernels, and spread out. */
#define MIN_SAMPLE_GAP 64
#define MAX_SAMPLE_GAP 32768
#define SAMPLE_GAP_SHARE 64
/* Multiples of the golden ratio never fall into step with a loop. */
#define GOLDEN_RATIO_32 0x9e3779b9U

#define PROFILE_FLAGS (RVACCEL_PROFILE_COUNT | RVACCEL_PROFILE_SAMPLE)

/* Finds an object that lies within one page. On failure, the core has stopped with the fault. */
static void *locate(struct vcore *core, uint64_t address, uint32_t access, struct rv_range *range)
{
	uint32_t error = RVACCEL_ERROR_NONE;

	if (!range_holds(range, address))
		error = space_translate(core->worker, core->space, address, access, range);
	if (!error)
		return range_pointer(range, address);
	*range = (struct rv_range){ 0 };
	vcore_fail(core, error, access, address);
	return NULL;
}

/* Finds one member of the bin for a pc. */
static __u64 *locate_bin(struct vcore *core, uint64_t pc, size_t member)
{
	struct profiler *profiler = &core->profiler;
	const uint64_t index = (pc - profiler->code_start) / RVACCEL_PROFILE_BIN_SPAN;

	if (index >= profiler->bin_count)
		return &profiler->overflow_bin;
	return locate(core, profiler->bins + index * sizeof(struct rvaccel_profile_bin) + member,
		      RVACCEL_ACCESS_WRITE, &profiler->bin_range);
}

static void add_to_bin(__u64 *bin, uint64_t *amount)
{
	__atomic_fetch_add(bin, *amount, __ATOMIC_RELAXED);
	*amount = 0;
}

/* Moves an amount into a bin. Returns false if the core has stopped with a fault instead. */
static bool credit(struct vcore *core, uint64_t pc, size_t member, uint64_t *amount)
{
	__u64 *bin;

	if (!*amount)
		return true;
	bin = locate_bin(core, pc, member);
	if (bin)
		add_to_bin(bin, amount);
	return bin;
}

static bool credit_time(struct vcore *core, uint64_t pc, uint64_t *ns)
{
	return !(core->profiler.flags & RVACCEL_PROFILE_SAMPLE) ||
	       credit(core, pc, offsetof(struct rvaccel_profile_bin, ns), ns);
}

static void count_instruction(struct vcore *core)
{
	if (core->profiler.flags & RVACCEL_PROFILE_COUNT) {
		core->profiler.tally.instructions++;
		core->profiler.unbinned_instructions++;
	}
}

/* Counts a custom instruction, unless the end of the last turn did. */
void profile_note_retired(struct vcore *core)
{
	if (!core->profiler.counted_ahead)
		count_instruction(core);
	core->profiler.counted_ahead = false;
}

/* Only a jump leaves a function, so instruction counts go into a bin at each jump. */
bool profile_before_step(struct vcore *core, const struct rv_watched *step)
{
	if (!step->jumps)
		return true;
	core->profiler.jump_bin =
		locate_bin(core, step->pc, offsetof(struct rvaccel_profile_bin, instructions));
	return core->profiler.jump_bin;
}

void profile_after_step(struct vcore *core, const struct rv_watched *step)
{
	struct profiler *profiler = &core->profiler;

	count_instruction(core);
	if (step->jumps) {
		add_to_bin(profiler->jump_bin, &profiler->unbinned_instructions);
	} else if (step->access) {
		const enum rvaccel_memory_kind kind =
			step->address >= RVACCEL_APERTURE_ARGS ?
				RVACCEL_MEMORY_STACK :
				dma_memory_kind(&core->dma, step->host);

		if (step->access & RVACCEL_ACCESS_READ)
			profiler->tally.accesses.read[kind] += step->size;
		if (step->access & RVACCEL_ACCESS_WRITE)
			profiler->tally.accesses.written[kind] += step->size;
	}
}

static int64_t next_sample_gap(struct profiler *profiler)
{
	const uint64_t gap =
		CLAMP(profiler->budget_used / SAMPLE_GAP_SHARE, MIN_SAMPLE_GAP, MAX_SAMPLE_GAP);

	profiler->jitter += GOLDEN_RATIO_32;
	return (int64_t)(gap / 2 + (gap * profiler->jitter >> 32));
}

/* As rv_run(), but it stops on the way to take samples. */
void profile_run(struct vcore *core, int64_t *budget)
{
	struct profiler *profiler = &core->profiler;
	const bool samples = profiler->flags & RVACCEL_PROFILE_SAMPLE;

	do {
		const uint64_t start = rv_time_ns();
		int64_t given, left;
		uint64_t ns;

		if (profiler->until_sample <= 0)
			profiler->until_sample = next_sample_gap(profiler);
		given = samples ? MIN(*budget, profiler->until_sample) : *budget;
		left = given;
		rv_run(core->context, &core->progress.hart, &left, &core->stop);
		ns = rv_time_ns() - start;

		*budget -= given - left;
		profiler->budget_used += given - left;
		profiler->until_sample -= given - left;
		profiler->unbinned_ns += ns;
		if (given > left)
			profiler->tally.interpreted_ns +=
				ns * rv_context_untranslated_budget(core->context) / (given - left);
		if (core->stop.reason == RV_STOP_BUDGET && profiler->until_sample <= 0)
			credit_time(core, core->progress.hart.pc, &profiler->unbinned_ns);
	} while (core->stop.reason == RV_STOP_BUDGET && *budget > 0);
}

/* Accounts for the DMA instruction at pc, which has just run for that long. */
void profile_note_dma(struct vcore *core, uint64_t pc, uint64_t ns)
{
	core->profiler.tally.dma_ns += ns;
	core->profiler.unbinned_dma_ns += ns;
	if (core->stop.reason == RV_STOP_BUDGET)
		credit_time(core, pc, &core->profiler.unbinned_dma_ns);
}

/* Accounts for the wait of a core that is about to become runnable. */
void profile_note_wake(struct vcore *core)
{
	struct profiler *profiler = &core->profiler;

	if (!profiler->turn_end)
		return;
	if (core->progress.state == RVACCEL_CORE_AT_BARRIER)
		profiler->tally.barrier_ns += rv_time_ns() - profiler->turn_end;
	else if (core->progress.state != RVACCEL_CORE_RUNNABLE)
		profiler->tally.interrupt_ns += rv_time_ns() - profiler->turn_end;
}

static uint64_t translation_ns(const struct vcore *core)
{
	struct rv_engine_stats stats;

	rv_engine_get_stats(core->worker->model->engine, &stats);
	return stats.translation_ns;
}

static bool read_header(struct vcore *core, uint64_t address)
{
	struct profiler *profiler = &core->profiler;
	struct rv_range range = { 0 };
	const struct rvaccel_profile *header = locate(core, address, RVACCEL_ACCESS_READ, &range);

	if (!header)
		return false;
	profiler->flags = __atomic_load_n(&header->flags, __ATOMIC_RELAXED);
	profiler->bin_count = __atomic_load_n(&header->bin_count, __ATOMIC_RELAXED);
	profiler->bins = __atomic_load_n(&header->bins, __ATOMIC_RELAXED);
	profiler->code_start = __atomic_load_n(&header->code_start, __ATOMIC_RELAXED);
	if (profiler->flags & ~PROFILE_FLAGS || profiler->bins % sizeof(__u64))
		return vcore_fail(core, RVACCEL_ERROR_BAD_OPERAND, 0, address);
	return true;
}

/* On failure, the core has stopped with the fault. */
bool profile_begin_turn(struct vcore *core)
{
	const uint64_t address = core->start->profile;
	struct profiler *profiler = &core->profiler;
	struct rv_range range = { 0 };

	profiler->turn_start = rv_time_ns();
	profiler->bin_range = range;
	if (!read_header(core, address))
		return false;
	profiler->record = locate(core,
				  address + sizeof(struct rvaccel_profile) +
					  core->index * sizeof(*profiler->record),
				  RVACCEL_ACCESS_WRITE, &range);
	if (profiler->record && !profiler->record->begin_ns) {
		profiler->record->begin_ns = profiler->turn_start;
		profiler->record->translation_begin_ns = translation_ns(core);
	}
	return profiler->record;
}

static void add_tally(struct rvaccel_core_tally *total, const struct rvaccel_core_tally *tally)
{
	__u64 sums[sizeof(*tally) / sizeof(__u64)], parts[G_N_ELEMENTS(sums)];

	memcpy(sums, total, sizeof(sums));
	memcpy(parts, tally, sizeof(parts));
	for (size_t i = 0; i < G_N_ELEMENTS(sums); i++)
		sums[i] += parts[i];
	memcpy(total, sums, sizeof(sums));
}

static void empty_into_bins(struct vcore *core)
{
	struct profiler *profiler = &core->profiler;
	const uint64_t pc = core->progress.hart.pc;
	const bool is_custom = core->stop.reason == RV_STOP_CUSTOM;
	const bool exits = is_custom && custom_operation(core) == RVACCEL_INSN_EXIT;

	/* Count a custom instruction now, and once: it may retire later, never, or on a retry. */
	if (is_custom && !profiler->counted_ahead)
		count_instruction(core);
	profiler->counted_ahead |= is_custom;
	if (credit(core, pc, offsetof(struct rvaccel_profile_bin, instructions),
		   &profiler->unbinned_instructions) &&
	    exits)
		credit_time(core, pc, &profiler->unbinned_ns);
}

void profile_end_turn(struct vcore *core)
{
	struct profiler *profiler = &core->profiler;

	if (core->stop.reason != RV_STOP_FAULT)
		empty_into_bins(core);
	profiler->turn_end = rv_time_ns();
	profiler->tally.run_ns += profiler->turn_end - profiler->turn_start;
	if (core->worker->interrupted)
		return;
	add_tally(&profiler->record->tally, &profiler->tally);
	profiler->tally = (struct rvaccel_core_tally){ 0 };
	profiler->record->end_ns = profiler->turn_end;
	profiler->record->translation_end_ns = translation_ns(core);
}
