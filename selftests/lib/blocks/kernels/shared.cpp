// SPDX-License-Identifier: MIT
/* More static shared memory in all than a core has, and dynamic shared memory beside it. */
#include "shared.h"

#define TILE_WORDS (TILE_BYTES / 4)

/* These two use the first and last words of an array, and some in between. */
NOINLINE void fill(uint32_t *words, uint32_t count, uint32_t value)
{
	words[RANK * (count - 1) / (THREADS - 1)] = value + RANK;
}

NOINLINE bool holds(const uint32_t *words, uint32_t count, uint32_t value)
{
	const uint32_t other = THREADS - 1 - RANK;

	return words[other * (count - 1) / (THREADS - 1)] == value + other;
}

/* Whether both are intact, and the dynamic memory lies after the static. */
INLINE bool check_beside_dynamic(uint32_t *words, uint32_t count)
{
	uint32_t *dynamic = static_cast<uint32_t *>(accel_dynamic_shared());
	const uint32_t dynamic_count = accel_dynamic_shared_size() / 4;

	fill(words, count, 1000);
	fill(dynamic, dynamic_count, 2000);
	__syncthreads();
	return holds(words, count, 1000) && holds(dynamic, dynamic_count, 2000) &&
	       dynamic >= words + count;
}

template <int number>
KERNEL(own_tile)
{
	__shared__ uint32_t tile[TILE_WORDS];

	RESULT = number * check_beside_dynamic(tile, TILE_WORDS);
}

template __global__ void own_tile<1>(uint32_t *, uint32_t *);
template __global__ void own_tile<2>(uint32_t *, uint32_t *);
template __global__ void own_tile<3>(uint32_t *, uint32_t *);
template __global__ void own_tile<4>(uint32_t *, uint32_t *);
template __global__ void own_tile<5>(uint32_t *, uint32_t *);
template __global__ void own_tile<6>(uint32_t *, uint32_t *);

KERNEL(no_tile)
{
	uint32_t *dynamic = static_cast<uint32_t *>(accel_dynamic_shared());

	fill(dynamic, accel_dynamic_shared_size() / 4, 2000);
	__syncthreads();
	RESULT = holds(dynamic, accel_dynamic_shared_size() / 4, 2000);
}

/* Three tiles, which belong to helpers that neither wait nor are inlined. */
template <int number>
NOINLINE uint32_t *tile_of_helper()
{
	ACCEL_SHARED uint32_t tile[TILE_WORDS];

	return tile;
}

template <int number>
NOINLINE uint32_t *tile_of_inner_helper()
{
	return tile_of_helper<number>();
}

/* The two kernels have one tile in common, and their other tiles can overlap. */
template <int first, int second>
KERNEL(two_tiles)
{
	fill(tile_of_inner_helper<first>(), TILE_WORDS, 3000);
	RESULT = check_beside_dynamic(tile_of_helper<second>(), TILE_WORDS) &&
		 holds(tile_of_helper<first>(), TILE_WORDS, 3000);
}

template __global__ void two_tiles<0, 1>(uint32_t *, uint32_t *);
template __global__ void two_tiles<1, 2>(uint32_t *, uint32_t *);

static __shared__ uint32_t tile_of_file[TILE_WORDS];

KERNEL(tile_and_other_file)
{
	RESULT = check_beside_dynamic(tile_of_file, TILE_WORDS) &&
		 mirror_in_other_file(RANK) == THREADS - 1 - RANK &&
		 holds(tile_of_file, TILE_WORDS, 1000);
}

uint32_t *(*get_tile)() = tile_of_helper<3>;

KERNEL(tile_through_pointer)
{
	RESULT = check_beside_dynamic(get_tile(), TILE_WORDS);
}

extern __shared__ double dynamic_doubles[];

KERNEL(one_dynamic_array)
{
	extern __shared__ uint32_t first[], second[];
	__shared__ uint32_t before[5];

	before[RANK % 5] = 100;
	first[RANK] = 1;
	second[RANK] = 2;
	first[RANK] += 10;
	RESULT = second[RANK] + before[RANK % 5];
	assert(static_cast<void *>(first) == dynamic_doubles && first == dynamic_in_other_file() &&
	       first == accel_dynamic_shared());
}

KERNEL(aligned_dynamic_array)
{
	extern __shared__ __align__(1024) uint32_t aligned[];
	extern __shared__ uint32_t unaligned[];
	__shared__ uint32_t before[5];
	volatile uintptr_t address = reinterpret_cast<uintptr_t>(aligned);

	before[RANK % 5] = 100;
	fill(aligned, accel_dynamic_shared_size() / 4, 2000);
	__syncthreads();
	RESULT = address % 1024 + before[RANK % 5] +
		 holds(unaligned, accel_dynamic_shared_size() / 4, 2000);
}

KERNEL(aligned_static_array)
{
	__shared__ char before[3], after[3];
	__shared__ __align__(512) char aligned[3];
	volatile uintptr_t address = reinterpret_cast<uintptr_t>(aligned);

	before[RANK % 3] = 1;
	aligned[RANK % 3] = 2;
	after[RANK % 3] = 4;
	__syncthreads();
	RESULT = address % 512 + before[0] + aligned[1] + after[2];
}

struct Pair {
	uint32_t first, second;

	__device__ Pair()
	{
	}

	__device__ Pair(uint32_t first, uint32_t second) : first(first), second(second)
	{
	}
};

struct Pairs {
	Pair pairs[2];

	__device__ ~Pairs()
	{
	}
};

static __shared__ Pair pairs_of_file[ACCEL_MAX_BLOCK_THREADS];

KERNEL(empty_constructors)
{
	__shared__ Pair pairs[ACCEL_MAX_BLOCK_THREADS];
	__shared__ Pairs nested;
	const uint32_t other = THREADS - 1 - RANK;

	pairs[RANK] = Pair(0, value_of(RANK));
	pairs_of_file[RANK] = Pair(RANK, 0);
	if (!RANK)
		nested.pairs[1] = Pair(BLOCK, 0);
	__syncthreads();
	RESULT = pairs[other].second + pairs_of_file[other].first + nested.pairs[1].first;
}
