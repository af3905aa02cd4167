// SPDX-License-Identifier: MIT
/* Shuffles, votes and warp barriers against a reference in lockstep; and CUDA's spellings. */
#include <sys/param.h>

#include "grid_rig.h"

#include "reports.h"

#define STEPS 12

RIG_FIXTURE(warps);

/* The lane that a shuffle names, or -1 if that is out of its reach. */
static int source_lane(const struct warp_step *step, int lane)
{
	const int width = step->width, start = lane / width * width, operand = step->operand;

	switch (step->operation) {
	case WARP_SHUFFLE:
		return start + operand % width;
	case WARP_UP:
		return lane - operand >= start ? lane - operand : -1;
	case WARP_DOWN:
		return lane + operand < start + width ? lane + operand : -1;
	case WARP_XOR:
		return (lane ^ operand) < start + width ? lane ^ operand : -1;
	default:
		return operand;
	}
}

/* Takes one step of a warp's script, whose lanes are STEPS apart. */
static uint64_t expected_result(const struct warp_step *steps, uint32_t alive, int lane)
{
	const struct warp_step *step = &steps[lane * STEPS];
	const uint32_t members = step->mask & alive;
	const int source = source_lane(step, lane);
	uint32_t ballot = 0;

	for (int i = 0; i < 32; i++)
		if (members >> i & 1 && steps[i * STEPS].value & 1)
			ballot |= 1U << i;
	switch (step->operation) {
	case WARP_BALLOT:
		return ballot;
	case WARP_ANY:
		return ballot != 0;
	case WARP_ALL:
		return ballot == members;
	default:
		return steps[(source >= 0 && members >> source & 1 ? source : lane) * STEPS].value;
	}
}

/* Splits the lanes in two sets that each do something else, and lets a few return. */
static uint32_t invent_step(struct warp_step *steps, int lanes, uint32_t alive, uint64_t *seed)
{
	const uint32_t split = next_random(seed) % 2 ? UINT32_MAX : next_random(seed);
	struct warp_step sets[2] = { { .mask = ~split }, { .mask = split } };
	const uint32_t votes[] = { 0, UINT32_MAX, next_random(seed) };
	const uint32_t vote = votes[next_random(seed) % 3];

	for (int set = 0; set < 2; set++) {
		sets[set].operation = 1 + next_random(seed) % (WARP_OPERATIONS - 1);
		sets[set].width = 32 >> next_random(seed) % 12 % 6 * (next_random(seed) % 2);
	}
	for (int lane = 0; lane < lanes; lane++)
		if (next_random(seed) % 40 == 0)
			alive &= ~(1U << lane);
	for (int lane = 0; lane < lanes; lane++) {
		struct warp_step step = sets[split >> lane & 1];

		if (!(alive >> lane & 1))
			continue;
		step.value = next_random(seed) << 32 | (vote >> lane & 1);
		step.operand = next_random(seed) % (next_random(seed) % 2 ? 40 : 4);
		if (step.operation == WARP_BARRIER &&
		    (step.operand > 31 || !((step.mask & alive) >> step.operand & 1)))
			step.operand = lane;
		steps[lane * STEPS] = step;
	}
	return alive;
}

static void invent_warp(struct warp_step *script, uint64_t *expected, int lanes, uint64_t *seed)
{
	uint32_t alive = UINT32_MAX >> (32 - lanes);

	for (int step = 0; step < STEPS; step++) {
		alive = invent_step(script + step, lanes, alive, seed);
		for (int lane = 0; lane < lanes; lane++)
			if (alive >> lane & 1)
				expected[lane * STEPS + step] =
					expected_result(script + step, alive, lane);
	}
}

TEST_F(warps, follow_random_scripts)
{
	const size_t sizes[] = { 1, 5, 32, 33, 100, 256 }, blocks = 9;
	uint64_t seed = 4;

	for (size_t i = 0; i < ACCEL_COUNT(sizes); i++) {
		const size_t threads = sizes[i], count = blocks * threads * STEPS;
		struct array script = array_new(rig, count * sizeof(struct warp_step));
		struct warp_step *steps = script.host;
		uint64_t *expected = calloc(count, sizeof(*expected));

		for (size_t first = 0, lanes; first < blocks * threads; first += lanes) {
			lanes = MIN(32, threads - first % threads);
			invent_warp(steps + first * STEPS, expected + first * STEPS, lanes, &seed);
		}
		ASSERT_OK(run_grid(rig, "follow_script", blocks_of(blocks, threads),
				   ARGS(script.arg, ACCEL_ARG_U32(STEPS))));
		for (size_t j = 0; j < count; j++) {
			ASSERT_EQ(expected[j], steps[j].result)
			TH_LOG("blocks of %zu, thread %zu, step %zu", threads, j / STEPS,
			       j % STEPS);
		}
	}
}

TEST_F(warps, shuffle_any_type)
{
	struct array passed = array_new(rig, sizeof(uint32_t));

	ASSERT_OK(run_grid(rig, "shuffle_types", blocks_of(2, 64), ARGS(passed.arg)));
	EXPECT_EQ(128, *(uint32_t *)passed.host);
}

TEST_F(warps, the_active_mask_follows_branches)
{
	const uint32_t by_lane[] = { 0x11111111, 0xaaaaaaaa, 0, 0xaaaaaaaa };
	struct array masks = array_new(rig, 40 * sizeof(uint32_t));

	ASSERT_OK(run_grid(rig, "diverge", blocks_of(1, 40), ARGS(masks.arg)));
	for (size_t i = 0; i < 40; i++)
		EXPECT_EQ(by_lane[i % 4] & (i < 32 ? UINT32_MAX : 0xff),
			  ((uint32_t *)masks.host)[i]);
}

TEST_F(warps, halves_that_met_apart_are_active_together)
{
	struct array masks = array_new(rig, 256 * 32 * sizeof(uint32_t));

	ASSERT_OK(run_grid(rig, "rejoin_after_halves", blocks_of(256, 32), ARGS(masks.arg)));
	for (size_t i = 0; i < 256 * 32; i++)
		ASSERT_EQ(UINT32_MAX, ((uint32_t *)masks.host)[i]);
}

TEST_F(warps, one_that_keeps_meeting_starves_no_other)
{
	struct array flag = array_new(rig, sizeof(uint32_t));
	struct array sums = array_new(rig, 96 * sizeof(uint32_t));

	for (uint32_t rounds = 0; rounds < 70; rounds++) {
		*(uint32_t *)flag.host = 0;
		ASSERT_OK(run_grid(rig, "vote_until_last_warp", blocks_of(1, 96),
				   ARGS(flag.arg, sums.arg, ACCEL_ARG_U32(rounds))));
		for (uint32_t i = 0; i < 96; i++)
			ASSERT_EQ(rounds * (i % 32 ^ 2), ((uint32_t *)sums.host)[i]);
	}
}

/* Two blocks of two warps shuffle, but for one thread. */
static int run_with_outlier(struct rig *rig, size_t thread, struct warp_step outlier)
{
	struct array script = array_new(rig, 128 * sizeof(struct warp_step));
	struct warp_step *steps = script.host;

	for (size_t i = 0; i < 128; i++)
		steps[i] = (struct warp_step){ .operation = WARP_XOR, .mask = ~0U, .width = 32 };
	steps[thread] = outlier;
	return run_grid(rig, "follow_script", blocks_of(2, 64), ARGS(script.arg, ACCEL_ARG_U32(1)));
}

TEST_F(warps, a_deadlock_is_a_fault)
{
	const struct warp_step outliers[] = {
		{ .operation = WARP_BLOCK_BARRIER },
		{ .operation = WARP_BALLOT, .mask = ~0U },
		{ .operation = WARP_XOR, .mask = 0xffff, .width = 32 },
	};

	for (size_t i = 0; i < ACCEL_COUNT(outliers); i++) {
		EXPECT_ERROR(EDEADLK, "barrier deadlock",
			     run_with_outlier(rig, 64 + 32 + 7, outliers[i]));
		EXPECT_EQ(1, last_fault(rig).block.x);
		EXPECT_EQ(32, last_fault(rig).thread.x);
	}
	ASSERT_OK(run_with_outlier(rig, 7, (struct warp_step){ .operation = WARP_RETURN }));
}

TEST_F(warps, a_bad_mask_or_width_is_a_fault)
{
	const struct warp_step outliers[] = {
		{ .operation = WARP_XOR, .mask = 0x7f, .width = 32 },
		{ .operation = WARP_XOR, .mask = ~0U, .width = 0 },
		{ .operation = WARP_UP, .mask = ~0U, .width = 12 },
		{ .operation = WARP_SHUFFLE, .mask = ~0U, .width = 64 },
	};

	for (size_t i = 0; i < ACCEL_COUNT(outliers); i++) {
		EXPECT_NE(0, run_with_outlier(rig, 7, outliers[i]));
		EXPECT_EQ(ACCEL_FAULT_BAD_OPERAND, last_fault(rig).kind);
		EXPECT_EQ(i ? outliers[i].width : outliers[i].mask, last_fault(rig).address);
		EXPECT_EQ(7, last_fault(rig).thread.x);
	}
}

TEST_F(warps, cuda_reduces_a_class)
{
	struct array in = array_new(rig, 11 * 96 * sizeof(int));
	struct array out = array_new(rig, 4 * sizeof(double));
	const double *moments = out.host;
	int64_t sum = 0, squares = 0;

	for (int i = 0; i < 11 * 96; i++) {
		((int *)in.host)[i] = i - 100;
		sum += i - 100;
		squares += (i - 100) * (i - 100);
	}
	ASSERT_OK(run_grid(rig, "cuda_moments", blocks_of(11, 96), ARGS(in.arg, out.arg)));
	EXPECT_TRUE(moments[0] == sum && moments[1] == squares);
	EXPECT_TRUE(moments[2] == -100 && moments[3] == 11 * 96 - 101);
}

TEST_F(warps, cuda_has_extern_shared_arrays)
{
	struct accel_launch_config config = blocks_of(3, 64);
	struct array values = array_new(rig, 3 * 64 * sizeof(int));

	for (int i = 0; i < 3 * 64; i++)
		((int *)values.host)[i] = i;
	config.shared_size = 64 * sizeof(int);
	ASSERT_OK(run_grid(rig, "cuda_reverse<int>", config, ARGS(values.arg)));
	for (int i = 0; i < 3 * 64; i++)
		ASSERT_EQ(i ^ 63, ((int *)values.host)[i]);
}

TEST_F(warps, cuda_spellings_mean_what_they_should)
{
	struct array words = array_new(rig, 33 * sizeof(uint32_t));

	ASSERT_OK(run_grid(rig, "cuda_spellings", blocks_of(1, 32), ARGS(words.arg)));
	EXPECT_EQ(32, *(uint32_t *)words.host);
}

TEST_HARNESS_MAIN
