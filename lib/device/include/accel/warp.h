/* SPDX-License-Identifier: MIT */
/* What the threads of a warp do together. <accel/device.h> includes this. */
#ifndef ACCEL_WARP_H
#define ACCEL_WARP_H

#include <accel/grid.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * DOC: Warps
 *
 * A warp is %ACCEL_WARP_SIZE threads of consecutive rank, which are its lanes. A mask has a bit for
 * each lane that takes part, and must include the caller's lane. The caller waits until each lane
 * in the mask has made the same kind of call with the same mask, has returned, or does not exist.
 * What they wrote before is then visible to all of them.
 */

/**
 * accel_lane_index() - Which lane of its warp this thread is.
 *
 * Return: Below %ACCEL_WARP_SIZE.
 */
static inline uint32_t accel_lane_index(void)
{
	return accel_thread_rank() % ACCEL_WARP_SIZE;
}

/**
 * accel_warp_index() - Which warp of its block this thread is in.
 *
 * Return: Below accel_warp_count().
 */
static inline uint32_t accel_warp_index(void)
{
	return accel_thread_rank() / ACCEL_WARP_SIZE;
}

/**
 * accel_warp_count() - Count the warps of a block.
 *
 * Return: The count, including a partial last warp.
 */
static inline uint32_t accel_warp_count(void)
{
	return (accel_block_threads() + ACCEL_WARP_SIZE - 1) / ACCEL_WARP_SIZE;
}

/**
 * accel_warp_barrier() - Wait for some lanes.
 * @mask: The lanes.
 */
void accel_warp_barrier(uint32_t mask);

/**
 * accel_warp_ballot() - Take a vote among some lanes.
 * @mask: The lanes.
 * @predicate: This lane's vote.
 *
 * Return: The mask of the lanes that voted true.
 */
uint32_t accel_warp_ballot(uint32_t mask, bool predicate);

/**
 * accel_warp_any() - Take a vote among some lanes.
 * @mask: The lanes.
 * @predicate: This lane's vote.
 *
 * Return: Whether any lane voted true.
 */
static inline bool accel_warp_any(uint32_t mask, bool predicate)
{
	return accel_warp_ballot(mask, predicate) != 0;
}

/**
 * accel_warp_all() - Take a vote among some lanes.
 * @mask: The lanes.
 * @predicate: This lane's vote.
 *
 * Return: Whether all the votes were true.
 */
static inline bool accel_warp_all(uint32_t mask, bool predicate)
{
	return !accel_warp_ballot(mask, !predicate);
}

/**
 * accel_warp_active_mask() - Find the lanes that have not diverged from this one.
 *
 * Lanes that a conditional or a loop has parted come together again where it ends.
 *
 * Return: The mask of the lanes that have come here together.
 */
uint32_t accel_warp_active_mask(void);

/**
 * DOC: Shuffles
 *
 * Each lane offers a value of any type that can be copied as bytes, and gets that of another lane:
 *
 * - accel_shuffle(value, lane): the lane named, modulo the width.
 * - accel_shuffle_up(value, delta): the lane that is delta lower.
 * - accel_shuffle_down(value, delta): the lane that is delta higher.
 * - accel_shuffle_xor(value, bits): the lane whose index differs in those bits.
 *
 * Each has a form such as accel_shuffle_xor_masked(mask, value, bits, width). The width is a power
 * of two that divides the warp into segments, whose lanes are numbered from zero. A lane gets its
 * own value if the source lane takes no part or is outside the segment, except that xor can reach
 * an earlier segment.
 */
#define accel_shuffle(value, lane) \
	accel_shuffle_masked(ACCEL_FULL_MASK, value, lane, ACCEL_WARP_SIZE)
#define accel_shuffle_up(value, delta) \
	accel_shuffle_up_masked(ACCEL_FULL_MASK, value, delta, ACCEL_WARP_SIZE)
#define accel_shuffle_down(value, delta) \
	accel_shuffle_down_masked(ACCEL_FULL_MASK, value, delta, ACCEL_WARP_SIZE)
#define accel_shuffle_xor(value, bits) \
	accel_shuffle_xor_masked(ACCEL_FULL_MASK, value, bits, ACCEL_WARP_SIZE)

#define accel_shuffle_masked(mask, value, lane, width) \
	__ACCEL_SHUFFLE(mask, value, __accel_lane_at(lane, width))
#define accel_shuffle_up_masked(mask, value, delta, width) \
	__ACCEL_SHUFFLE(mask, value, __accel_lane_below(delta, width))
#define accel_shuffle_down_masked(mask, value, delta, width) \
	__ACCEL_SHUFFLE(mask, value, __accel_lane_above(delta, width))
#define accel_shuffle_xor_masked(mask, value, bits, width) \
	__ACCEL_SHUFFLE(mask, value, __accel_lane_across(bits, width))

#define __ACCEL_SHUFFLE(mask, value, source)                                          \
	__extension__({                                                               \
		__ACCEL_VARIABLE_LIKE(value) __shuffled = (value);                    \
		__accel_shuffle_bytes(mask, &__shuffled, sizeof(__shuffled), source); \
		__shuffled;                                                           \
	})

/* The bits of a lane's index that lie within its segment of the warp. */
static inline uint32_t __accel_part_bits(uint32_t width)
{
	if (!width || width > ACCEL_WARP_SIZE || (width & (width - 1)))
		__ACCEL_PERFORM(RVACCEL_INSN_ABORT, RVACCEL_ABORT_BAD_OPERAND, (uint64_t)width);
	return width - 1;
}

static inline uint32_t __accel_lane_at(uint32_t lane, uint32_t width)
{
	uint32_t part = __accel_part_bits(width);

	return (accel_lane_index() & ~part) | (lane & part);
}

static inline uint32_t __accel_lane_below(uint32_t delta, uint32_t width)
{
	uint32_t lane = accel_lane_index();

	return delta <= (lane & __accel_part_bits(width)) ? lane - delta : lane;
}

static inline uint32_t __accel_lane_above(uint32_t delta, uint32_t width)
{
	uint32_t lane = accel_lane_index();

	return delta <= (~lane & __accel_part_bits(width)) ? lane + delta : lane;
}

static inline uint32_t __accel_lane_across(uint32_t bits, uint32_t width)
{
	uint32_t lane = accel_lane_index();

	return (lane ^ bits) <= (lane | __accel_part_bits(width)) ? lane ^ bits : lane;
}

uint64_t __accel_shuffle(uint32_t mask, uint64_t word, uint32_t source);

static inline __attribute__((always_inline)) void
__accel_shuffle_bytes(uint32_t mask, void *value, size_t size, uint32_t source)
{
	for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
		uint64_t word = 0;
		size_t piece = size - done < sizeof(word) ? size - done : sizeof(word);

		__builtin_memcpy(&word, (char *)value + done, piece);
		word = __accel_shuffle(mask, word, source);
		__builtin_memcpy((char *)value + done, &word, piece);
	}
}

#ifdef __cplusplus
}
#endif

#endif
