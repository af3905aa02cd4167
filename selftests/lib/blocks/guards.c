// SPDX-License-Identifier: MIT
/* A guard picks the right threads, though a loop asks it only where its answer may change. */
#include "ways.h"

#define THREADS 70

WAYS_FIXTURE(guards, load_without_fallbacks);

static uint32_t answers(int64_t value, int64_t bound, uint32_t rank)
{
	return (value < bound) | (value <= bound) << 1 | (value > bound) << 2 |
	       (value >= bound) << 3 | (value == bound) << 4 | (value != bound) << 5 |
	       (value > bound && rank < 50) << 6 | (value < bound || rank == 9) << 7 | 1 << 8;
}

static int64_t widen(uint32_t bits, bool is_signed)
{
	return is_signed ? (int64_t)(int32_t)bits : (int64_t)bits;
}

static void check(const char *kernel, bool is_signed, int stride)
{
	const uint32_t places[] = { -20U,	    -1U,       0,	  21,
				    INT32_MAX - 20, INT32_MAX, INT32_MIN, INT32_MIN + 21 };
	const struct array results = array_new(rig, 3 * THREADS * sizeof(uint32_t));
	const struct array words = array_new(rig, GUARDED_WORDS * sizeof(uint32_t));
	const size_t count = ACCEL_COUNT(places);
	uint32_t *got = results.host;

	for (uint32_t i = 0; i < GUARDED_WORDS; i++)
		((uint32_t *)words.host)[i] = value_of(i);
	for (size_t i = 0; i < count * count; i++) {
		const uint32_t start = places[i / count], bound = places[i % count];
		const struct accel_dim3 block = i % 3 ? ACCEL_1D(THREADS) :
							ACCEL_3D(THREADS / 2, 2, 1);

		memset(got, 0, 3 * THREADS * sizeof(uint32_t));
		ASSERT_OK(run_grid(rig, kernel, accel_launch_grid(ACCEL_1D(1), block),
				   ARGS(results.arg, words.arg, ACCEL_ARG_U32(start),
					ACCEL_ARG_U32(bound))));
		for (uint32_t rank = 0; rank < THREADS; rank++) {
			const uint32_t value = start + stride * rank, index = value - bound;
			const uint32_t expected =
				answers(widen(value, is_signed), widen(bound, is_signed), rank);

			ASSERT_TRUE(got[rank] == expected &&
				    got[THREADS + rank] == (expected & 1) &&
				    got[2 * THREADS + rank] ==
					    (index < GUARDED_WORDS ? value_of(index) : 0))
			TH_LOG("%s from %#x, with the bound %#x: rank %u", kernel, start, bound,
			       rank);
		}
	}
}

TEST_F(guards, hold_where_values_wrap)
{
	check("signed_rising", true, 1);
	check("signed_falling", true, -3);
	check("unsigned_rising", false, 3);
	check("unsigned_falling", false, -1);
}

TEST_HARNESS_MAIN
