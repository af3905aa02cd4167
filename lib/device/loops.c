// SPDX-License-Identifier: MIT
/* Setting up the memory and the rows of a block that runs as loops. */
#include "loops.h"

/* Keeps arrays whose sizes are powers of two out of the same sets of the host's cache. */
#define SKEW 64

static inline void *take(char **memory, size_t size)
{
	void *start = *memory;

	*memory += size + SKEW;
	return start;
}

/* The memory has loop_memory_size() bytes. */
void __accel_divide_loop_memory(struct loops *loops, char *memory)
{
	const struct loop_layout *layout = loops->layout;
	struct loop_state *state = &loops->state;
	const size_t threads = state->threads, lanes = loops->warps * ACCEL_WARP_SIZE;

	if (layout->exchanges || layout->diverges) {
		state->operands = take(&memory, lanes * sizeof(uint64_t));
		state->results = take(&memory, lanes * sizeof(uint64_t));
		state->sources = take(&memory, lanes * sizeof(uint8_t));
	}
	if (layout->diverges) {
		state->exits = take(&memory, lanes * sizeof(uint16_t));
		state->masks = take(&memory, lanes * sizeof(uint32_t));
		loops->sets = take(&memory, (threads + 2) * thread_set_size(layout));
		loops->runs = take(&memory, threads * sizeof(struct thread_run));
	}
	loops->rows = (struct thread_run *)memory;
	state->arrays =
		__builtin_align_up((char *)(loops->rows + threads), layout->array_alignment);
}

static void list_present_lanes(struct loops *loops)
{
	for (size_t warp = 0; warp < loops->warps; warp++)
		loops->present[warp] = 0;
	for (const struct thread_run *row = loops->rows; row < loops->rows_end; row++) {
		const size_t end = row->row_rank + row->x_end;

		for (size_t rank = row->row_rank, next; rank < end; rank = next) {
			uint32_t lanes = ACCEL_FULL_MASK << rank % ACCEL_WARP_SIZE;

			next = (rank | (ACCEL_WARP_SIZE - 1)) + 1;
			if (next > end)
				lanes &= ACCEL_FULL_MASK >> (next - end);
			loops->present[rank / ACCEL_WARP_SIZE] |= lanes;
		}
	}
}

void __accel_list_rows(struct loops *loops, const size_t *extent)
{
	const size_t *size = loops->block_size;
	struct thread_run *row = loops->rows;

	for (int axis = 0; axis < 3; axis++)
		loops->extent[axis] = extent[axis];
	for (size_t z = 0; z < extent[2]; z++)
		for (size_t y = 0; y < extent[1]; y++)
			*row++ = (struct thread_run){ 0, extent[0], y, z,
						      (z * size[1] + y) * size[0] };
	loops->rows_end = row;
	if (loops->layout->exchanges || loops->layout->diverges)
		list_present_lanes(loops);
}
