/* SPDX-License-Identifier: MIT */
/* What the tests of sequences add to the rig: arenas, their expected contents, and a script. */
#ifndef SELFTESTS_SEQUENCES_BENCH_H
#define SELFTESTS_SEQUENCES_BENCH_H

#include "rig.h"
#include "script.h"

#define CORES 2

struct bench {
	struct rig rig;
	struct accel_group *group;
	struct accel_buffer *buffers[PLACES];
	uint64_t at[PLACES]; /* core 0's arenas, as transfers name them */
	struct accel_buffer *script_buffer;
	struct script *script;
	_Alignas(uint64_t) uint8_t expected[PLACES][CORES][ARENA_SIZE];
};

/* Declares a fixture whose cases have the pointers "bench" and "rig". */
#define BENCH_FIXTURE(name)               \
	static struct bench *bench;       \
	FIXTURE(name)                     \
	{                                 \
		struct bench bench;       \
	};                                \
	FIXTURE_SETUP(name)               \
	{                                 \
		bench = &self->bench;     \
		rig = &bench->rig;        \
		bench_open(&self->bench); \
	}                                 \
	CLOSING_TEARDOWN(name, bench.rig.device)

#define ORDERS(...) ((const struct order[]){ __VA_ARGS__, { DO_END } })
#define STEP            \
	{ DO_TRIGGER }, \
	{               \
		DO_SYNC \
	}
#define FLUSHED_STEP    \
	{ DO_FLUSH },   \
	{               \
		DO_SYNC \
	}
#define ONE_STEP ORDERS({ DO_OPEN }, STEP, { DO_CLOSE })

static inline void bench_scramble(struct bench *bench, uint64_t seed)
{
	void *bytes = random_bytes(sizeof(bench->expected), seed);

	memcpy(bench->expected, bytes, sizeof(bench->expected));
	free(bytes);
	for (enum place place = 0; place < PLACES; place++)
		ASSERT_OK(accel_buffer_write(bench->buffers[place], 0, bench->expected[place],
					     CORES * ARENA_SIZE));
}

static inline void bench_open(struct bench *bench)
{
	const enum accel_memory kinds[PLACES] = { ACCEL_MEM_DEVICE, ACCEL_MEM_HOST, ACCEL_MEM_SRAM,
						  ACCEL_MEM_DEVICE };
	struct rig *rig = &bench->rig;

	*rig = rig_open(NULL);
	bench->group = rig_group(rig, 1);
	bench->script_buffer =
		rig_buffer(rig, sizeof(struct script) + CORES * sizeof(bench->script->reports[0]),
			   ACCEL_MEM_HOST);
	bench->script = rig_map(bench->script_buffer);
	for (enum place place = 0; place < PLACES; place++) {
		bench->buffers[place] = rig_buffer(rig, CORES * ARENA_SIZE, kinds[place]);
		bench->at[place] = accel_buffer_address(bench->buffers[place]);
		bench->script->arenas[place] = bench->at[place];
	}
	ASSERT_OK(accel_program_find_vmem(rig->program, "vmem_arena", &bench->at[IN_VMEM], NULL));
	bench_scramble(bench, 1);
}

/* One row. */
static inline struct accel_tile_transfer row_transfer(uint64_t to, uint64_t from, int32_t width)
{
	return (struct accel_tile_transfer){
		.size = sizeof(struct accel_tile_transfer),
		.width = width,
		.source.address = from,
		.destination.address = to,
	};
}

/* Creates a sequence, and adds the first transfer unless that is NULL. */
static inline struct accel_sequence *bench_sequence_with(struct bench *bench, uint32_t flags,
							 const struct accel_tile_transfer *first)
{
	const struct accel_sequence_options options = { .size = sizeof(options), .flags = flags };
	struct accel_sequence *sequence;

	ASSERT_OK(accel_sequence_create(bench->rig.device, &options, &sequence));
	if (first)
		ASSERT_OK(accel_sequence_add(sequence, first));
	return sequence;
}

static inline struct accel_sequence *bench_sequence(struct bench *bench,
						    struct accel_tile_transfer first)
{
	return bench_sequence_with(bench, 0, &first);
}

static inline struct accel_pointer *bench_pointer(struct bench *bench)
{
	struct accel_pointer *pointer;

	ASSERT_OK(accel_pointer_create(bench->rig.device, &pointer));
	return pointer;
}

/* Points at each core's own arena. */
static inline struct accel_pointer *bench_arena_pointer(struct bench *bench, enum place place)
{
	struct accel_pointer *pointer = bench_pointer(bench);

	ASSERT_OK(accel_pointer_bind(pointer, bench->at[place]));
	for (unsigned int core = 1; core < CORES && place != IN_VMEM; core++)
		ASSERT_OK(accel_pointer_bind_core(pointer, core,
						  bench->at[place] + core * ARENA_SIZE));
	return pointer;
}

static inline void bench_write_script(struct bench *bench, const struct order *orders)
{
	struct order *next = bench->script->orders;

	do
		*next++ = *orders;
	while (orders++->verb != DO_END);
}

static inline int bench_start(struct bench *bench, struct accel_sequence *sequence,
			      struct accel_sequence *other, struct accel_start_options options)
{
	options.size = sizeof(options);
	return accel_group_start(bench->group, rig_kernel(&bench->rig, "obey"),
				 ARGS(ACCEL_ARG_BUFFER(bench->script_buffer),
				      ACCEL_ARG_SEQUENCE(sequence), ACCEL_ARG_SEQUENCE(other)),
				 &options);
}

static inline int bench_run_two(struct bench *bench, struct accel_sequence *sequence,
				struct accel_sequence *other, const struct order *orders)
{
	bench_write_script(bench, orders);
	return bench_start(bench, sequence, other, (struct accel_start_options){ 0 }) ?:
		       accel_group_wait(bench->group, PATIENCE);
}

static inline int bench_run(struct bench *bench, struct accel_sequence *sequence,
			    const struct order *orders)
{
	return bench_run_two(bench, sequence, sequence, orders);
}

static inline int bench_submit(struct bench *bench, struct accel_sequence *sequence)
{
	return accel_sequence_submit(sequence, NULL) ?:
		       accel_device_wait_idle(bench->rig.device, PATIENCE);
}

/* Offsets count from core 0's arena, and go on into the next core's. */
static inline uint8_t *bench_expected(struct bench *bench, enum place place, size_t offset)
{
	return (uint8_t *)&bench->expected[place] + offset;
}

static inline void bench_expect_move(struct bench *bench, enum place to, size_t to_offset,
				     enum place from, size_t from_offset, size_t size)
{
	memcpy(bench_expected(bench, to, to_offset), bench_expected(bench, from, from_offset),
	       size);
}

/* Compares every byte of every arena. */
static inline bool bench_matches(struct bench *bench)
{
	uint8_t actual[CORES * ARENA_SIZE];

	for (enum place place = 0; place < PLACES; place++) {
		const uint8_t *expected = bench_expected(bench, place, 0);
		size_t i = 0;

		ASSERT_OK(accel_buffer_read(bench->buffers[place], 0, actual, sizeof(actual)));
		if (!memcmp(actual, expected, sizeof(actual)))
			continue;
		while (actual[i] == expected[i])
			i++;
		TH_LOG("byte %zu of place %d is %#x, not %#x", i, place, actual[i], expected[i]);
		return false;
	}
	return true;
}

/* The one move has happened, and nothing else has changed. */
#define EXPECT_MOVED(...) EXPECT_TRUE((bench_expect_move(bench, __VA_ARGS__), bench_matches(bench)))

#endif
