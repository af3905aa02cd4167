// SPDX-License-Identifier: MIT
#include <accel/device.h>
#include <accel/vector.h>

#include "reports.h"

static size_t global_rank(void)
{
	struct accel_dim3 index = accel_global_index(), offset = accel_global_offset();
	struct accel_dim3 size = accel_global_size();

	return ((index.z - offset.z) * size.y + index.y - offset.y) * size.x + index.x - offset.x;
}

static void report_place(struct place *places)
{
	struct place *place = &places[global_rank()];

	accel_atomic_add(&place->runs, 1);
	place->thread = accel_thread_index();
	place->block = accel_block_index();
	place->global = accel_global_index();
	place->block_size = accel_block_size();
	place->grid_size = accel_grid_size();
	place->global_size = accel_global_size();
	place->global_offset = accel_global_offset();
	place->core = accel_core_index();
	place->rank = accel_thread_rank();
	place->threads = accel_block_threads();
	place->lane = accel_lane_index();
	place->warp = accel_warp_index();
	place->warps = accel_warp_count();
}

ACCEL_KERNEL void locate(struct place *places)
{
	report_place(places);
}

/* Some threads share a stack with those before them, and the rest have their own. */
ACCEL_KERNEL void locate_after_waiting(struct place *places)
{
	if (accel_thread_rank() % 3 != 1) {
		accel_block_barrier();
		accel_warp_barrier(ACCEL_FULL_MASK);
	}
	report_place(places);
}

ACCEL_KERNEL void count_runs(uint32_t *runs)
{
	accel_atomic_add(&runs[accel_global_index().x], 1);
}

struct operands {
	uint64_t values[5];
};

ACCEL_KERNEL void change_arguments(uint64_t *out, struct operands operands, long c, long d, long e,
				   long f, long g, long h, long on_stack)
{
	volatile uint64_t *own = &operands.values[4];

	*own += accel_global_index().x;
	if (accel_thread_rank() % 2)
		accel_block_barrier();
	out[accel_global_index().x] = *own + c + d + e + f + g + h + on_stack;
}

ACCEL_KERNEL void reverse_blocks(const uint32_t *in, uint32_t *out, uint64_t *dynamic_size)
{
	ACCEL_SHARED uint32_t padded[ACCEL_MAX_BLOCK_THREADS + ACCEL_SHARED_BANKS];
	uint32_t *dynamic_end =
		(uint32_t *)((char *)accel_dynamic_shared() + accel_dynamic_shared_size());
	uint32_t *dynamic = accel_dynamic_shared();
	uint32_t rank = accel_thread_rank(), other = accel_block_threads() - 1 - rank;
	uint32_t value = accel_load_read_only(&in[global_rank()]);

	padded[accel_interleave(rank)] = value;
	dynamic[rank] = 2 * value;
	*(dynamic_end - 1 - rank) = 4 * value;
	accel_block_barrier();
	out[global_rank()] =
		padded[other + other / 32] + dynamic[other] + *(dynamic_end - 1 - other);
	*dynamic_size = accel_dynamic_shared_size();
}

/* Each thread takes part in as many polls as its life says. */
ACCEL_KERNEL void poll_block(const uint32_t *lives, const uint32_t *answers, uint32_t *out)
{
	size_t i = global_rank();

	for (uint32_t round = 0; round < lives[i]; round++) {
		bool answer = answers[i] >> round & 1;

		out[i] = out[i] * 31 + accel_block_barrier_count(answer);
		out[i] = out[i] * 31 + accel_block_barrier_and(answer);
		out[i] = out[i] * 31 + accel_block_barrier_or(answer);
	}
}

ACCEL_KERNEL void keep_private_array(uint64_t *sums)
{
	volatile uint32_t words[PRIVATE_WORDS];
	double kept = sqrt(global_rank() * global_rank());

	for (uint32_t i = 0; i < PRIVATE_WORDS; i++)
		words[i] = i * global_rank();
	__asm__ volatile("" : "+f"(kept));
	accel_block_barrier();
	for (uint32_t i = 0; i < PRIVATE_WORDS; i++)
		kept += words[i];
	sums[global_rank()] = kept;
}

/* From the last thread to the first, which is not the order that they start in. */
ACCEL_KERNEL void take_turns(uint32_t *turns, uint32_t *order)
{
	uint32_t *turn = &turns[accel_block_index().x];

	while (accel_atomic_load(turn) != accel_block_threads() - 1 - accel_thread_rank())
		accel_yield();
	order[global_rank()] = accel_atomic_add(turn, 1);
}

ACCEL_KERNEL void rejoin_after_halves(uint32_t *masks)
{
	const uint32_t half = accel_lane_index() < 16 ? 0xffff : 0xffff0000;

	for (int i = 0; i < 4; i++)
		accel_warp_barrier(half);
	masks[accel_global_index().x] = accel_warp_active_mask();
}

/* The first warp votes until the last has come. Then each meets often, and now and then by halves. */
ACCEL_KERNEL void vote_until_last_warp(volatile uint32_t *flag, uint32_t *sums, uint32_t rounds)
{
	const uint32_t half = accel_lane_index() < 16 ? 0xffff : 0xffff0000;
	uint32_t sum = 0;

	if (accel_warp_index() == 0)
		while (!accel_warp_all(ACCEL_FULL_MASK, *flag))
			continue;
	for (uint32_t round = 0; round < rounds; round++)
		sum += accel_shuffle_xor_masked(round % 40 == 39 ? half : ACCEL_FULL_MASK,
						accel_lane_index(), 2, 32);
	if (accel_warp_index() == accel_warp_count() - 1)
		*flag = 1;
	accel_block_barrier();
	sums[accel_thread_rank()] = sum;
}

ACCEL_KERNEL void follow_last_block(volatile uint32_t *sums, volatile uint32_t *done)
{
	size_t block = accel_block_index().x;

	while (block && !done[block - 1])
		accel_yield();
	accel_fence();
	sums[block] = block + (block ? sums[block - 1] : 0);
	accel_fence();
	done[block] = 1;
}

static void contribute(struct totals *totals, uint32_t i)
{
	double seen = accel_atomic_load(&totals->product), expected;

	accel_atomic_add(&totals->sum, i);
	accel_atomic_min(&totals->least, -(int32_t)i);
	accel_atomic_or(&totals->bits, 1U << i % 31);
	accel_atomic_inc(&totals->up, 6);
	accel_atomic_dec(&totals->down, 6);
	accel_atomic_max(&totals->greatest, (uint64_t)i << 40);
	accel_atomic_add(&totals->float_sum, 0.5f);
	accel_atomic_min(&totals->float_least, -0.25f * i);
	accel_atomic_max(&totals->double_greatest, 0.25 * i);
	accel_atomic_add(&totals->swapped_out, accel_atomic_exchange(&totals->swapped, i));
	do {
		expected = seen;
		seen = accel_atomic_compare_exchange(&totals->product, expected, 2 * expected + 1);
	} while (seen != expected);
}

ACCEL_KERNEL void total(struct totals *global, struct totals *of_blocks)
{
	ACCEL_SHARED struct totals shared;

	if (!accel_thread_rank())
		memset(&shared, 0, sizeof(shared));
	accel_block_barrier();
	contribute(&shared, accel_thread_rank());
	accel_block_fence();
	contribute(global, global_rank());
	accel_block_barrier();
	if (!accel_thread_rank())
		of_blocks[accel_block_index().x] = shared;
}

ACCEL_KERNEL void fault_in_one_thread(uint32_t *nowhere, uint64_t rank, uint32_t waits)
{
	if (waits)
		accel_block_barrier();
	if (global_rank() == rank)
		*nowhere = 1;
}

static __attribute__((noinline)) uint32_t descend(uint32_t depth)
{
	volatile uint32_t frame[64] = { depth };

	return depth ? descend(depth - 1) + frame[0] : 0;
}

ACCEL_KERNEL void overflow_one_stack(uint32_t *out, uint32_t depth)
{
	accel_block_barrier();
	if (accel_thread_rank() == 5)
		*out = descend(depth);
}

static uint64_t perform(const struct warp_step *step)
{
	ACCEL_SHARED uint64_t posted[ACCEL_MAX_BLOCK_THREADS];
	uint32_t rank = accel_thread_rank();
	uint64_t seen;

	switch (step->operation) {
	case WARP_SHUFFLE:
		return accel_shuffle_masked(step->mask, step->value, step->operand, step->width);
	case WARP_UP:
		return accel_shuffle_up_masked(step->mask, step->value, step->operand, step->width);
	case WARP_DOWN:
		return accel_shuffle_down_masked(step->mask, step->value, step->operand,
						 step->width);
	case WARP_XOR:
		return accel_shuffle_xor_masked(step->mask, step->value, step->operand,
						step->width);
	case WARP_BALLOT:
		return accel_warp_ballot(step->mask, step->value & 1);
	case WARP_ANY:
		return accel_warp_any(step->mask, step->value & 1);
	case WARP_ALL:
		return accel_warp_all(step->mask, step->value & 1);
	case WARP_BARRIER:
		posted[rank] = step->value;
		accel_warp_barrier(step->mask);
		seen = posted[rank - accel_lane_index() + step->operand];
		accel_warp_barrier(step->mask);
		return seen;
	default:
		accel_block_barrier();
		return 0;
	}
}

ACCEL_KERNEL void follow_script(struct warp_step *script, uint32_t length)
{
	struct warp_step *step = &script[global_rank() * length];

	for (; length-- && step->operation != WARP_RETURN; step++) {
		/* Lanes arrive in different rounds. */
		for (uint32_t delay = step->value >> 62; delay; delay--)
			accel_yield();
		step->result = perform(step);
	}
}

ACCEL_KERNEL void diverge(uint32_t *masks)
{
	uint32_t *out = &masks[global_rank()];

	if (accel_lane_index() % 4 == 0)
		*out = accel_warp_active_mask();
	else if (accel_lane_index() % 2)
		*out = accel_warp_active_mask();
	accel_block_barrier();
}

struct odd {
	uint8_t bytes[13];
};

#define CHECK_SHUFFLES(make, same)                                                               \
	do {                                                                                     \
		assert(same(accel_shuffle(make(lane), 7), make(7)));                             \
		assert(same(accel_shuffle_up(make(lane), 2), make(lane < 2 ? lane : lane - 2))); \
		assert(same(accel_shuffle_down(make(lane), 3),                                   \
			    make(lane > 28 ? lane : lane + 3)));                                 \
		assert(same(accel_shuffle_xor(make(lane), 5), make(lane ^ 5)));                  \
	} while (0)

#define EQUAL(a, b) ((a) == (b))
#define ALL_EQUAL(a, b) __builtin_reduce_and((a) == (b))
#define SAME_ENDS(a, b) ((a).bytes[0] == (b).bytes[0] && (a).bytes[12] == (b).bytes[12])
#define BYTE(n) ((int8_t)(-1 - (n)))
#define FLOAT(n) (0.5f + (n))
#define ODD(n) ((struct odd){ { [0] = (n), [12] = 100 + (n) } })
#define DOUBLE4(n) make_double4(n, 0.5 + (n), 100 + (n), -1.0 * (n))

ACCEL_KERNEL void shuffle_types(uint32_t *passed)
{
	int lane = accel_lane_index();

	CHECK_SHUFFLES(BYTE, EQUAL);
	CHECK_SHUFFLES(FLOAT, EQUAL);
	CHECK_SHUFFLES(ODD, SAME_ENDS);
	CHECK_SHUFFLES(DOUBLE4, ALL_EQUAL);
	accel_atomic_add(passed, 1);
}
