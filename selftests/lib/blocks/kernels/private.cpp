// SPDX-License-Identifier: MIT
/* What each thread keeps for itself while it waits. */
#include "kernel.h"

#include <accel/vector.h>

/* Hides the address from the optimiser. */
template <class T>
INLINE T *escape(T *address)
{
	__asm__ volatile("" : "+r"(address) : : "memory");
	return address;
}

/* The value is in a register during the barrier, and cannot be computed again. */
template <class T>
INLINE T across_barrier(T value)
{
	T source = value;
	const T kept = *escape(&source);

	*escape(&source) = T();
	accel_block_barrier();
	return kept;
}

KERNEL(keep_each_type)
{
	const uint32_t rank = RANK;
	const double4 vector = across_barrier(make_double4(rank, 1, 2, -0.5 * rank));

	RESULT = (across_barrier(rank % 3 == 0) == (rank % 3 == 0)) |
		 (across_barrier<int8_t>(-rank) == static_cast<int8_t>(-rank)) << 1 |
		 (across_barrier<_Float16>(rank) == static_cast<_Float16>(rank)) << 2 |
		 (across_barrier(rank + 0.25f) == rank + 0.25f) << 3 |
		 (across_barrier(rank + 0x1p-70L) == rank + 0x1p-70L) << 4 |
		 (across_barrier(static_cast<__int128>(rank) << 90) >> 90 == rank) << 5 |
		 (across_barrier(memory + rank) == memory + rank) << 6 |
		 (vector.x == rank && vector.w == -0.5 * rank) << 7;
}

KERNEL(keep_alignment)
{
	char before[3] = { 1, 2, static_cast<char>(RANK % 100) };
	alignas(256) uint32_t aligned[3] = { 0, 0, RANK };
	const uint32_t *address = escape(aligned);

	escape(before);
	accel_block_barrier();
	RESULT = reinterpret_cast<uintptr_t>(escape(aligned)) % 256 + (address != escape(aligned)) +
		 address[2] + before[2];
}

/* Only the pointer in memory leads to the array after the barrier. */
KERNEL(keep_through_pointer)
{
	ACCEL_SHARED uint32_t *pointers[ACCEL_MAX_BLOCK_THREADS];
	uint32_t own[2] = { 0, value_of(RANK) };

	pointers[RANK] = own;
	accel_block_barrier();
	RESULT = pointers[RANK][1];
}

NOINLINE uint32_t keep_in_helper(uint32_t *outer, uint32_t value)
{
	uint32_t own[4] = {};

	escape(own)[RANK % 4] = value;
	accel_block_barrier();
	outer[RANK % 3] += own[RANK % 4];
	return accel_shuffle_xor(own[RANK % 4], 1);
}

KERNEL(keep_in_helpers)
{
	uint32_t sums[3] = {}, swapped = 0;

	for (uint32_t i = 1; i <= 3; i++)
		swapped += keep_in_helper(sums, i * value_of(RANK));
	RESULT = sums[RANK % 3] - 2 * swapped;
}

KERNEL(keep_large_array)
{
	uint32_t own[LARGE_PRIVATE_WORDS], sum = 0;

	for (uint32_t i = 0; i < LARGE_PRIVATE_WORDS; i += 511)
		escape(own)[i] = value_of(RANK);
	accel_block_barrier();
	for (uint32_t i = 0; i < LARGE_PRIVATE_WORDS; i += 511)
		sum += own[i];
	RESULT = sum;
}

/* Waits in its constructor and in its destructor. */
class Section
{
public:
	explicit Section(uint32_t &total) : total(total), entered(accel_block_barrier_count(true))
	{
	}

	~Section()
	{
		total += 1000 * entered + accel_block_barrier_count(RANK % 2);
	}

private:
	uint32_t &total, entered;
};

KERNEL(keep_objects)
{
	uint32_t total = RANK;

	for (uint32_t i = 0; i < 3; i++) {
		const Section section(total);

		if (RANK % 3 == 0)
			continue;
		if (i == 2 && RANK % 3 == 1)
			break;
	}
	RESULT = total;
}

NOINLINE large_struct change_copy(large_struct copy)
{
	copy.words[RANK % 40] += RANK;
	accel_block_barrier();
	return copy;
}

ACCEL_KERNEL void change_structs(uint32_t *results, small_struct small, large_struct large)
{
	large_struct copy;

	small.second += RANK;
	large.words[RANK % 40] += RANK;
	accel_block_barrier();
	copy = change_copy(large);
	escape(&small)->first += RANK;
	accel_block_barrier();
	RESULT = small.first + small.second;
	for (uint32_t i = 0; i < 40; i++)
		RESULT += large.words[i] + copy.words[i];
}

/* With no wait, one copy could serve all threads, but must be fresh for each. */
ACCEL_KERNEL void change_structs_without_waiting(uint32_t *results, small_struct small,
						 large_struct large)
{
	escape(&small)->first += RANK;
	escape(&large)->words[RANK % 40] += RANK;
	RESULT = small.first + small.second;
	for (uint32_t word : large.words)
		RESULT += word;
}
