// SPDX-License-Identifier: MIT
/* Seeded random sequences against nested loops. */
#include <inttypes.h>
#include <sys/param.h>

#include "bench.h"

#define MAX_LENGTH 5
#define MAX_PASSES 3
#define MAX_TILES 36
#define MODES 5
#define HALF_ARENA (ARENA_SIZE / 2)

/* A transfer whose addresses are offsets in a core's arenas. */
struct plan {
	struct accel_tile_transfer transfer;
	enum place from, to;
};

struct trial {
	uint64_t state;
	bool has_vmem; /* and so runs on cores, not on a stream */
	struct accel_pointer *pointers[PLACES];
	unsigned int length;
	struct plan plans[MAX_LENGTH];
	struct plan held[MAX_LENGTH]; /* as the next flush leaves them */
	bool flush_next;
	struct order orders[MAX_ORDERS];
	unsigned int order_count;
	uint64_t hashes[CORES][MAX_ORDERS];
	unsigned int steps;
	bool seen[PLACES][PLACES][MODES];
};

BENCH_FIXTURE(sequences);

static int32_t between(struct trial *trial, int32_t low, int32_t high)
{
	return low + (int32_t)(next_random(&trial->state) % (uint32_t)(high - low + 1));
}

/* Returns how many tiles there are. */
static int list_tiles(const struct accel_tile_side *side, int64_t *starts)
{
	int count = 0;

	for (int64_t k = 0; k < side->dims[2].count; k++)
		for (int64_t j = 0; j < side->dims[1].count; j++)
			for (int64_t i = 0; i < side->dims[0].count; i++)
				starts[count++] = side->address + i * side->dims[0].advance +
						  j * side->dims[1].advance +
						  k * side->dims[2].advance;
	return count;
}

/* Often packed, forwards or backwards, since an engine may then join rows and tiles. */
static void choose_walk(struct trial *trial, const struct accel_tile_transfer *transfer,
			struct accel_tile_side *side, int tiles)
{
	int32_t packed = transfer->width * (between(trial, 0, 1) ? transfer->height : 1);

	for (int dim = 0; dim < ACCEL_TRANSFER_DIMS; dim++) {
		const int32_t advances[] = { 0,
					     packed,
					     packed,
					     -packed,
					     between(trial, -90, 90),
					     between(trial, -300, 300) };
		int count = tiles;

		if (dim < ACCEL_TRANSFER_DIMS - 1) {
			do
				count = between(trial, 1, MIN(tiles, 6));
			while (tiles % count);
		}
		side->dims[dim].count = count;
		side->dims[dim].advance = advances[between(trial, 0, ACCEL_COUNT(advances) - 1)];
		tiles /= count;
		packed *= count;
	}
}

/* Chooses a pitch and an address within one half of an arena, if the side fits there. */
static bool place_side(struct trial *trial, const struct accel_tile_transfer *transfer,
		       struct accel_tile_side *side, int half)
{
	const int32_t pitches[] = { 0, transfer->width, transfer->width, between(trial, 1, 100) };
	int64_t starts[MAX_TILES], low = 0, high = 0;

	side->address = 0;
	side->pitch = pitches[between(trial, 0, ACCEL_COUNT(pitches) - 1)];
	for (int i = list_tiles(side, starts); i--;) {
		low = MIN(low, starts[i]);
		high = MAX(high, starts[i]);
	}
	high += MAX(transfer->height - 1, 0) * side->pitch + MAX(transfer->width, 1);
	if (high - low > HALF_ARENA)
		return false;
	side->address = half * HALF_ARENA + between(trial, -low, HALF_ARENA - high);
	return true;
}

static void choose_tile(struct trial *trial, struct accel_tile_transfer *transfer)
{
	const bool dummy = !between(trial, 0, 6);

	transfer->width = between(trial, 0, 1) ? between(trial, 1, 70) : 1 << between(trial, 0, 4);
	transfer->height = between(trial, 1, 4);
	if (dummy)
		transfer->width = transfer->height = 0;
}

/* The sides go in different halves, and so never overlap. */
static bool place_sides(struct trial *trial, struct accel_tile_transfer *transfer)
{
	const int half = between(trial, 0, 1);

	return place_side(trial, transfer, &transfer->source, half) &&
	       place_side(trial, transfer, &transfer->destination, !half);
}

/* VMEM has the most modes, so it comes up twice as often. */
static enum place choose_place(struct trial *trial)
{
	const enum place places[] = { IN_DEVICE, IN_HOST, IN_SRAM, IN_VMEM, IN_VMEM };

	return places[between(trial, 0, trial->has_vmem ? 4 : 2)];
}

static void choose_plan(struct trial *trial, struct plan *plan)
{
	struct accel_tile_transfer *transfer = &plan->transfer;
	int tiles = between(trial, 1, 4);

	tiles *= between(trial, 1, 3);
	tiles *= between(trial, 1, 3);
	*transfer = row_transfer(0, 0, 0);
	plan->from = choose_place(trial);
	plan->to = choose_place(trial);
	if (plan->from == IN_VMEM || plan->to == IN_VMEM)
		transfer->mode = between(trial, 0, MODES - 1);
	do {
		choose_tile(trial, transfer);
		choose_walk(trial, transfer, &transfer->source, tiles);
		choose_walk(trial, transfer, &transfer->destination, tiles);
	} while (!place_sides(trial, transfer));
}

static struct accel_sequence *choose_sequence(struct trial *trial, uint32_t flags)
{
	struct accel_sequence *sequence = bench_sequence_with(bench, flags, NULL);

	trial->length = between(trial, 1, MAX_LENGTH);
	for (unsigned int i = 0; i < trial->length; i++) {
		struct plan *plan = &trial->plans[i];
		struct accel_tile_transfer transfer;

		choose_plan(trial, plan);
		transfer = plan->transfer;
		transfer.source.base = trial->pointers[plan->from];
		transfer.destination.base = trial->pointers[plan->to];
		ASSERT_EQ(i, accel_sequence_add(sequence, &transfer))
		TH_LOG("%s", accel_last_error());
	}
	return sequence;
}

static void add_order(struct trial *trial, struct order order)
{
	ASSERT_LT(trial->order_count, MAX_ORDERS);
	trial->orders[trial->order_count++] = order;
}

static void add_side_update(struct trial *trial, enum verb verb, unsigned int index,
			    enum place place, const struct accel_tile_side *side)
{
	add_order(trial, (struct order){ verb, .transfer = index, .pitch = side->pitch,
					 .address = bench->at[place] + side->address,
					 .core_stride = place == IN_VMEM ? 0 : ARENA_SIZE });
}

/* Changes all that a kernel can. */
static void choose_update(struct trial *trial, unsigned int index, struct plan *plan)
{
	struct accel_tile_transfer *transfer = &plan->transfer;

	do
		choose_tile(trial, transfer);
	while (!place_sides(trial, transfer));
	add_order(trial, (struct order){ DO_TILE, .transfer = index, .width = transfer->width,
					 .height = transfer->height });
	add_side_update(trial, DO_SOURCE, index, plan->from, &transfer->source);
	add_side_update(trial, DO_DESTINATION, index, plan->to, &transfer->destination);
}

/* Has the kernel take a step, and notes what it should see then. */
static void end_step(struct trial *trial)
{
	if (!trial->has_vmem)
		return;
	add_order(trial, (struct order){ trial->flush_next ? DO_FLUSH : DO_TRIGGER });
	add_order(trial, (struct order){ DO_SYNC });
	add_order(trial, (struct order){ DO_HASH });
	for (unsigned int core = 0; core < CORES; core++) {
		uint64_t hash = 0;

		for (enum place place = 0; place < PLACES; place++)
			hash = hash_arena(hash, bench->expected[place][core]);
		trial->hashes[core][trial->steps] = hash;
	}
	trial->steps++;
	trial->flush_next = false;
}

static void move_tile(const struct accel_tile_transfer *transfer, uint8_t *to, const uint8_t *from)
{
	for (int64_t y = 0; y < transfer->height; y++)
		for (int64_t x = 0; x < transfer->width; x++)
			to[y * transfer->destination.pitch + x] =
				from[y * transfer->source.pitch + x];
}

static void expect_transfer(struct trial *trial, const struct plan *plan)
{
	const struct accel_tile_transfer *transfer = &plan->transfer;
	const bool by_source = plan->from == IN_VMEM && plan->to != IN_VMEM;
	const struct accel_traversal *dims =
		(by_source ? &transfer->source : &transfer->destination)->dims;
	int64_t from[MAX_TILES], to[MAX_TILES];
	const int tiles = list_tiles(&transfer->source, from);
	const int tiles_per_step[] = {
		[ACCEL_MODE_TILE] = 1,
		[ACCEL_MODE_DIM1] = dims[0].count,
		[ACCEL_MODE_DIM2] = dims[0].count * dims[1].count,
		[ACCEL_MODE_DIM3] = tiles,
	};

	list_tiles(&transfer->destination, to);
	for (int i = 0; i < tiles; i++) {
		for (unsigned int core = 0; core < (trial->has_vmem ? CORES : 1); core++)
			move_tile(transfer, &bench->expected[plan->to][core][to[i]],
				  &bench->expected[plan->from][core][from[i]]);
		if (transfer->mode != ACCEL_MODE_CONTINUOUS &&
		    !((i + 1) % tiles_per_step[transfer->mode]))
			end_step(trial);
	}
	trial->seen[plan->from][plan->to][transfer->mode] |= transfer->width > 0;
}

static void expect_pass(struct trial *trial)
{
	for (unsigned int i = 0; i < trial->length; i++) {
		expect_transfer(trial, &trial->plans[i]);
		if (trial->has_vmem && !between(trial, 0, 3)) {
			const unsigned int index = between(trial, 0, trial->length - 1);

			/* A flush that is still to be ordered would apply it too soon. */
			if (!trial->flush_next)
				choose_update(trial, index, &trial->held[index]);
		}
	}
	if (trial->plans[trial->length - 1].transfer.mode == ACCEL_MODE_CONTINUOUS)
		end_step(trial);
}

static void write_orders(struct trial *trial)
{
	trial->order_count = trial->steps = 0;
	memcpy(trial->held, trial->plans, sizeof(trial->plans));
	add_order(trial, (struct order){ DO_OPEN });
	for (int passes = between(trial, 1, MAX_PASSES); passes--;) {
		trial->flush_next = between(trial, 0, 1);
		if (trial->flush_next)
			memcpy(trial->plans, trial->held, sizeof(trial->plans));
		expect_pass(trial);
	}
	add_order(trial, (struct order){ DO_CLOSE });
	add_order(trial, (struct order){ DO_END });
}

static struct trial *new_trial(bool has_vmem)
{
	struct trial *trial = calloc(1, sizeof(*trial));

	trial->has_vmem = has_vmem;
	for (enum place place = 0; place < PLACES; place++)
		trial->pointers[place] = bench_arena_pointer(bench, place);
	return trial;
}

static void expect_every_route_seen(struct trial *trial)
{
	const enum place places = trial->has_vmem ? PLACES : IN_VMEM;

	for (enum place from = 0; from < places; from++)
		for (enum place to = 0; to < places; to++)
			for (int mode = 0; mode < (from == IN_VMEM || to == IN_VMEM ? MODES : 1);
			     mode++) {
				EXPECT_TRUE(trial->seen[from][to][mode])
				TH_LOG("nothing went from %d to %d in mode %d", from, to, mode);
			}
}

static void try_on_cores(uint32_t flags, uint64_t first_seed)
{
	struct trial *trial = new_trial(true);

	bench->group = rig_group(&bench->rig, CORES);
	for (uint64_t seed = first_seed; seed < first_seed + 150; seed++) {
		struct accel_sequence *sequence;

		trial->state = seed;
		bench_scramble(bench, seed);
		sequence = choose_sequence(trial, flags);
		write_orders(trial);
		ASSERT_EQ(0, bench_run(bench, sequence, trial->orders))
		TH_LOG("seed %" PRIu64 ": %s", seed, accel_last_error());
		for (unsigned int step = 0; step < trial->steps; step++)
			for (unsigned int core = 0; core < CORES; core++) {
				ASSERT_EQ(trial->hashes[core][step],
					  bench->script->reports[core][step])
				TH_LOG("seed %" PRIu64 ", core %u, step %u", seed, core, step);
			}
		ASSERT_TRUE(bench_matches(bench))
		TH_LOG("seed %" PRIu64, seed);
		accel_sequence_free(sequence);
	}
	expect_every_route_seen(trial);
}

TEST_F(sequences, match_after_each_step_on_cores)
{
	try_on_cores(0, 1000);
}

TEST_F(sequences, match_in_the_checking_mode)
{
	try_on_cores(ACCEL_SEQUENCE_CHECK, 2000);
}

TEST_F(sequences, match_on_a_stream)
{
	struct trial *trial = new_trial(false);

	for (uint64_t seed = 3000; seed < 3100; seed++) {
		struct accel_sequence *sequence;

		trial->state = seed;
		bench_scramble(bench, seed);
		sequence = choose_sequence(trial, seed % 2 ? ACCEL_SEQUENCE_CHECK : 0);
		for (int passes = between(trial, 1, MAX_PASSES); passes--;) {
			ASSERT_OK(accel_sequence_submit(sequence, NULL));
			expect_pass(trial);
		}
		accel_sequence_free(sequence);
		ASSERT_TRUE(bench_matches(bench))
		TH_LOG("seed %" PRIu64, seed);
	}
	expect_every_route_seen(trial);
}

/* Each is long enough to be stopped and taken up again, or has a field at its limit. */
TEST_F(sequences, match_when_large)
{
	const size_t size = 3 * MIB;
	/* clang-format off */
	const struct accel_tile_transfer shapes[] = {
		{ .width = 65535, .height = 7,
		  .source = { 1, .pitch = 65535, .dims = { { 3, 458745 }, { 2, 1400001 }, { 1 } } },
		  .destination = { 2500000, .pitch = 65535,
				   .dims = { { 1 }, { 1 }, { 6, -470000 } } } },
		{ .width = 3, .height = 65535,
		  .source = { 0, .pitch = 41, .dims = { { 2, 7 }, { 2, 14 }, { 1 } } },
		  .destination = { 5, .pitch = 3, .dims = { { 4, 200000 }, { 1 }, { 1 } } } },
		{ .width = 2, .height = 1,
		  .source = { 0, .dims = { { 256, 2 }, { 256, 512 }, { 2, 131072 } } },
		  .destination = { 9, .dims = { { 2, 2 }, { 256, 1024 }, { 256, 4 } } } },
	};
	/* clang-format on */
	struct accel_buffer *in = rig_buffer(rig, size, ACCEL_MEM_HOST);
	uint8_t *source = random_bytes(size, 7), *actual = malloc(size);
	int64_t *from = malloc(MIB), *to = malloc(MIB);

	ASSERT_OK(accel_buffer_write(in, 0, source, size));
	for (size_t i = 0; i < ACCEL_COUNT(shapes); i++) {
		const int tiles = list_tiles(&shapes[i].source, from);
		uint8_t *expected = calloc(1, size);

		list_tiles(&shapes[i].destination, to);
		for (int tile = 0; tile < tiles; tile++)
			move_tile(&shapes[i], expected + to[tile], source + from[tile]);
		for (int way = 0; way < 3; way++) {
			struct accel_buffer *out = rig_buffer(rig, size, ACCEL_MEM_DEVICE);
			struct accel_tile_transfer transfer = shapes[i];
			struct accel_sequence *sequence;

			transfer.size = sizeof(transfer);
			transfer.source.address += accel_buffer_address(in);
			transfer.destination.address += accel_buffer_address(out);
			sequence = bench_sequence_with(bench, way == 2 ? ACCEL_SEQUENCE_CHECK : 0,
						       &transfer);
			ASSERT_OK(way ? bench_run(bench, sequence, ONE_STEP) :
					bench_submit(bench, sequence));
			ASSERT_OK(accel_buffer_read(out, 0, actual, size));
			EXPECT_EQ(0, memcmp(expected, actual, size))
			TH_LOG("shape %zu, way %d", i, way);
			accel_buffer_free(out);
		}
		free(expected);
	}
}

TEST_HARNESS_MAIN
