// SPDX-License-Identifier: MIT
#include "profile/recording.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "program/program.h"

/* clang-format off */
#define TRAFFIC_KIND(member) { #member, offsetof(struct accel_profile_figures, member) }
/* clang-format on */

const struct traffic_kind traffic_kinds[RVACCEL_MEMORY_KINDS] = {
	[RVACCEL_MEMORY_DRAM] = TRAFFIC_KIND(device), [RVACCEL_MEMORY_HOST] = TRAFFIC_KIND(host),
	[RVACCEL_MEMORY_SRAM] = TRAFFIC_KIND(sram),   [RVACCEL_MEMORY_VMEM] = TRAFFIC_KIND(vmem),
	[RVACCEL_MEMORY_STACK] = TRAFFIC_KIND(stack),
};

/* The bins start at the first function. */
static uint64_t bin_index(const struct function_table *table, uint64_t address)
{
	return (address - table->functions[0].start) / RVACCEL_PROFILE_BIN_SPAN;
}

static int create_block(struct recording *recording, const struct accel_program *program)
{
	const struct function_table *table = recording->table;
	const uint64_t bin_count =
		table->count ? bin_index(table, table->functions[table->count - 1].end) : 0;
	const uint64_t bins = profile_block_size(recording->cores);
	struct memory *memory = &recording->memory;
	struct rvaccel_profile *block;
	int ret = memory_alloc_mapped(memory, program->device,
				      bins + bin_count * sizeof(struct rvaccel_profile_bin));

	if (ret)
		return fail(-ret, "cannot profile kernel '%s': %s", recording->kernel_name,
			    accel_last_error());
	recording->bins = (const void *)((const char *)memory->mapping + bins);
	block = memory->mapping;
	block->flags = RVACCEL_PROFILE_SAMPLE |
		       (recording->flags & ACCEL_PROFILE_COUNT ? RVACCEL_PROFILE_COUNT : 0);
	block->bin_count = bin_count;
	block->bins = memory->range.start + bins;
	if (bin_count)
		block->code_start = accel_program_address(program) + table->functions[0].start;
	return 0;
}

int recording_create(const struct accel_kernel *kernel, unsigned int cores, uint32_t flags,
		     struct recording **recording)
{
	struct function_table *table = function_table_get(kernel->program);
	struct recording *created =
		table ? calloc(1, sizeof(*created) + table->count * sizeof(created->ranked[0])) :
			NULL;
	int ret;

	if (!created) {
		function_table_put(table);
		return fail_memory();
	}
	created->references = 1;
	created->kernel_name = strdup(kernel->name);
	created->flags = flags;
	created->cores = cores;
	created->table = table;
	pthread_mutex_init(&created->rank_lock, NULL);
	ret = created->kernel_name ? create_block(created, kernel->program) : fail_memory();
	if (ret)
		recording_put(created);
	else
		*recording = created;
	return ret;
}

struct recording *recording_get(struct recording *recording)
{
	if (recording)
		recording->references++;
	return recording;
}

void recording_put(struct recording *recording)
{
	if (!recording || --recording->references)
		return;
	memory_free_after(&recording->memory, &recording->end, 1);
	point_release(&recording->end);
	function_table_put(recording->table);
	free(recording->kernel_name);
	free(recording);
}

static struct accel_profile_function sum_bins(const struct recording *recording,
					      const struct function *function)
{
	const struct rvaccel_profile_bin *bins = recording->bins;
	const uint64_t end = bin_index(recording->table, function->end);
	struct accel_profile_function sum = {
		.size = sizeof(sum),
		.flags = function->is_barrier ? ACCEL_FUNCTION_BARRIER : 0,
		.name = function->name,
	};

	for (uint64_t i = bin_index(recording->table, function->start); i < end; i++) {
		sum.ns += bins[i].ns;
		sum.instructions += bins[i].instructions;
	}
	return sum;
}

static int compare_busiest_first(const void *left, const void *right)
{
	const struct accel_profile_function *a = left, *b = right;

	if (a->instructions != b->instructions)
		return a->instructions > b->instructions ? -1 : 1;
	if (a->ns != b->ns)
		return a->ns > b->ns ? -1 : 1;
	return strcmp(a->name, b->name);
}

void recording_rank(struct recording *recording)
{
	pthread_mutex_lock(&recording->rank_lock);
	if (!recording->is_ranked) {
		for (size_t i = 0; i < recording->table->count; i++) {
			const struct accel_profile_function sum =
				sum_bins(recording, &recording->table->functions[i]);

			if (sum.ns || sum.instructions)
				recording->ranked[recording->ranked_count++] = sum;
		}
		qsort(recording->ranked, recording->ranked_count, sizeof(recording->ranked[0]),
		      compare_busiest_first);
		recording->is_ranked = true;
	}
	pthread_mutex_unlock(&recording->rank_lock);
}

static uint64_t excess(uint64_t value, uint64_t over)
{
	return value > over ? value - over : 0;
}

static void add_core(struct accel_profile_figures *sum, const struct rvaccel_core_profile *core)
{
	const struct rvaccel_core_tally *tally = &core->tally;

	sum->run_ns += tally->run_ns;
	sum->interpreted_ns += tally->interpreted_ns;
	sum->dma_wait_ns += tally->dma_ns;
	sum->group_barrier_ns += tally->barrier_ns;
	sum->host_wait_ns += tally->interrupt_ns;
	sum->turn_wait_ns += excess(excess(core->end_ns, core->begin_ns),
				    tally->run_ns + tally->barrier_ns + tally->interrupt_ns);
	sum->instructions += tally->instructions;
	for (int kind = 0; kind < RVACCEL_MEMORY_KINDS; kind++) {
		struct accel_traffic *traffic = traffic_of(sum, kind);

		traffic->loaded += tally->accesses.read[kind];
		traffic->stored += tally->accesses.written[kind];
		traffic->dma_read += tally->dma.read[kind];
		traffic->dma_written += tally->dma.written[kind];
	}
}

static struct accel_profile_figures sum_cores(const struct recording *recording, unsigned int first,
					      unsigned int count)
{
	const struct rvaccel_profile *block = recording->memory.mapping;
	struct accel_profile_figures sum = { .size = sizeof(sum),
					     .flags = recording->flags,
					     .cores = recording->cores };
	uint64_t begin = UINT64_MAX, end = 0, translation_begin = UINT64_MAX, translation_end = 0;

	for (unsigned int i = first; i < first + count; i++) {
		const struct rvaccel_core_profile *core = &block->cores[i];

		if (!core->begin_ns)
			continue;
		add_core(&sum, core);
		begin = MIN(begin, core->begin_ns);
		end = MAX(end, core->end_ns);
		translation_begin = MIN(translation_begin, core->translation_begin_ns);
		translation_end = MAX(translation_end, core->translation_end_ns);
	}
	sum.elapsed_ns = excess(end, begin);
	sum.translation_ns = excess(translation_end, translation_begin);
	return sum;
}

struct accel_profile_figures recording_core(const struct recording *recording, unsigned int core)
{
	return sum_cores(recording, core, 1);
}

struct accel_profile_figures recording_total(struct recording *recording)
{
	struct accel_profile_figures total = sum_cores(recording, 0, recording->cores);

	recording_rank(recording);
	for (size_t i = 0; i < recording->ranked_count; i++) {
		if (recording->ranked[i].flags & ACCEL_FUNCTION_BARRIER)
			total.block_barrier_ns += recording->ranked[i].ns;
	}
	return total;
}
