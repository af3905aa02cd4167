// SPDX-License-Identifier: MIT
/* Strided walks. Addresses wrap, so a stride may be negative, and runs may overlap or repeat. */
#include "dma.h"

void walk_init(struct walk *walk, uint64_t address, uint64_t run_size)
{
	*walk = (struct walk){ .run_start = address, .run_size = run_size };
}

void walk_repeat(struct walk *walk, uint64_t count, uint64_t stride)
{
	struct walk_axis *outer = walk->axis_count ? &walk->axes[walk->axis_count - 1] : NULL;

	if (count <= 1)
		return;
	if (!outer && stride == walk->run_size)
		walk->run_size *= count;
	else if (outer && stride == outer->count * outer->stride)
		outer->count *= count;
	else
		walk->axes[walk->axis_count++] = (struct walk_axis){ count, stride, 0 };
}

/* The pieces are either whole runs along the innermost axis, or neighbours within one run. */
struct pieces walk_pieces(const struct walk *walk, uint64_t size)
{
	const struct walk_axis *inner = &walk->axes[0];

	if (size == walk->run_size && walk->axis_count)
		return (struct pieces){ inner->count - inner->index, (int64_t)inner->stride };
	return (struct pieces){ walk_run_left(walk) / size, (int64_t)size };
}

/* After its last byte, a walk is back at its first. */
void walk_advance(struct walk *walk, uint64_t size, uint64_t count)
{
	uint64_t steps = count;

	if (size != walk->run_size) {
		walk->offset += size * count;
		if (walk_run_left(walk))
			return;
		walk->offset = 0;
		steps = 1;
	}
	for (uint32_t i = 0; i < walk->axis_count; i++, steps = 1) {
		struct walk_axis *axis = &walk->axes[i];

		axis->index += steps;
		walk->run_start += steps * axis->stride;
		if (axis->index < axis->count)
			return;
		axis->index = 0;
		walk->run_start -= axis->count * axis->stride;
	}
}

void walk_skip(struct walk *walk, uint64_t bytes)
{
	uint64_t steps;

	if (!bytes)
		return;
	walk->offset = bytes % walk->run_size;
	steps = bytes / walk->run_size;
	for (uint32_t i = 0; i < walk->axis_count; i++) {
		struct walk_axis *axis = &walk->axes[i];

		axis->index = steps % axis->count;
		walk->run_start += axis->index * axis->stride;
		steps /= axis->count;
	}
}
