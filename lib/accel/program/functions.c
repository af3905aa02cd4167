// SPDX-License-Identifier: MIT
#include "program/functions.h"

#include <stdlib.h>
#include <string.h>

#include "program/program.h"

/* The runtime's functions in which a block's threads wait. A program may reuse a static one's name. */
static const struct {
	const char *name;
	const char *file; /* if it is static */
} barrier_functions[] = {
	{ "__accel_complete_warps", NULL }, { "__accel_go_back", NULL },
	{ "__accel_retire", NULL },	    { "__accel_run_stack", NULL },
	{ "__accel_shuffle", NULL },	    { "__accel_start_stack", NULL },
	{ "__accel_switch", NULL },	    { "__accel_wait_slowly", NULL },
	{ "accel_block_barrier", NULL },    { "accel_block_barrier_count", NULL },
	{ "accel_warp_active_mask", NULL }, { "accel_warp_ballot", NULL },
	{ "accel_warp_barrier", NULL },	    { "accel_yield", NULL },
	{ "end_meeting", "warp.c" },	    { "end_round", "thread.c" },
	{ "enlist", "thread.c" },	    { "start_round", "thread.c" },
	{ "wait_first", "thread.c" },	    { "__accel_join", NULL },
	{ "__accel_poll", NULL },
};

/* So do the functions with this prefix, in a kernel that runs as loops. */
#define LOOPS_PREFIX "__accel_loops_"

static bool is_barrier(const char *name, const char *file)
{
	if (!strncmp(name, LOOPS_PREFIX, strlen(LOOPS_PREFIX)))
		return true;
	for (size_t i = 0; i < ACCEL_COUNT(barrier_functions); i++) {
		if (!strcmp(name, barrier_functions[i].name))
			return !barrier_functions[i].file ||
			       !strcmp(file, barrier_functions[i].file);
	}
	return false;
}

/* Zero if the address is not code. */
static uint64_t end_of_code(const struct elf_file *elf, uint64_t address)
{
	for (size_t i = 0; i < elf->segment_count; i++) {
		const struct segment *segment = &elf->segments[i];

		if (segment->access & RVACCEL_ACCESS_EXECUTE &&
		    address - segment->offset < segment->size)
			return segment->offset + segment->size;
	}
	return 0;
}

static bool add_symbols(struct function_table *table, const struct elf_file *elf)
{
	const char *file = "";

	for (size_t i = 0; i < elf->symbol_count; i++) {
		const Elf64_Sym *symbol = &elf->symbols[i];
		const char *name = elf_file_symbol_name(elf, symbol);
		const uint64_t start = symbol->st_value, limit = end_of_code(elf, start);
		struct function *function = &table->functions[table->count];

		/* A file's symbol comes before its local ones. */
		if (ELF64_ST_TYPE(symbol->st_info) == STT_FILE)
			file = name;
		if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || !limit)
			continue;
		*function = (struct function){
			.start = start,
			.end = limit,
			.name = strdup(name),
			.is_barrier = is_barrier(name, ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ?
							       file :
							       ""),
		};
		if (!function->name)
			return false;
		/* Assembly often gives no size. */
		if (symbol->st_size && range_fits(start, symbol->st_size, limit))
			function->end = start + symbol->st_size;
		table->count++;
	}
	return true;
}

/* Aliases sort by name, and the last gets the address range. That prefers "memcpy" to "__memcpy". */
static int compare_starts(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return strcmp(a->name, b->name);
}

static void free_table(struct function_table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->functions[i].name);
	free(table);
}

static struct function_table *read_table(const struct elf_file *elf)
{
	struct function_table *table =
		calloc(1, sizeof(*table) + elf->symbol_count * sizeof(table->functions[0]));

	if (!table)
		return NULL;
	table->references = 1;
	if (!add_symbols(table, elf)) {
		free_table(table);
		return NULL;
	}
	qsort(table->functions, table->count, sizeof(table->functions[0]), compare_starts);
	for (size_t i = 1; i < table->count; i++)
		table->functions[i - 1].end = table->functions[i].start;
	return table;
}

struct function_table *function_table_get(struct accel_program *program)
{
	struct function_table *table = program->functions;

	if (!table) {
		struct function_table *read = read_table(&program->elf);

		if (!read)
			return NULL;
		if (atomic_compare_exchange_strong(&program->functions, &table, read))
			table = read;
		else
			free_table(read);
	}
	table->references++;
	return table;
}

void function_table_put(struct function_table *table)
{
	if (table && !--table->references)
		free_table(table);
}
