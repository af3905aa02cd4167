// SPDX-License-Identifier: MIT
/* A binary heap whose members know their positions, so that nothing is allocated or searched. */
#include "scheduler.h"

/* Far enough from zero that a new share starts with the whole lead. */
#define CLOCK_START (INT64_C(1) << 40)

static struct share *share_at(const struct runqueue *runqueue, uint32_t position)
{
	return runqueue->heap->pdata[position];
}

static void place(struct runqueue *runqueue, struct share *share, uint32_t position)
{
	runqueue->heap->pdata[position] = share;
	share->position = position;
}

/* Puts a share where it belongs, given a vacant position. */
static void sift(struct runqueue *runqueue, struct share *share, uint32_t position)
{
	const uint32_t count = runqueue->heap->len;

	while (position && share_at(runqueue, (position - 1) / 2)->used > share->used) {
		place(runqueue, share_at(runqueue, (position - 1) / 2), position);
		position = (position - 1) / 2;
	}
	for (uint32_t child = 2 * position + 1; child < count; child = 2 * position + 1) {
		if (child + 1 < count &&
		    share_at(runqueue, child + 1)->used < share_at(runqueue, child)->used)
			child++;
		if (share_at(runqueue, child)->used >= share->used)
			break;
		place(runqueue, share_at(runqueue, child), position);
		position = child;
	}
	place(runqueue, share, position);
}

void runqueue_init(struct runqueue *runqueue)
{
	runqueue->heap = g_ptr_array_new();
	runqueue->clock = CLOCK_START;
}

void runqueue_fini(struct runqueue *runqueue)
{
	g_ptr_array_unref(runqueue->heap);
}

void runqueue_add(struct runqueue *runqueue, struct share *share, int64_t lead)
{
	if (share->queued)
		return;
	share->queued = true;
	share->used = MAX(share->used, runqueue->clock - lead);
	g_ptr_array_add(runqueue->heap, share);
	sift(runqueue, share, runqueue->heap->len - 1);
}

void runqueue_remove(struct runqueue *runqueue, struct share *share)
{
	struct share *last;

	if (!share->queued)
		return;
	share->queued = false;
	last = g_ptr_array_steal_index_fast(runqueue->heap, runqueue->heap->len - 1);
	if (last != share)
		sift(runqueue, last, share->position);
}

void runqueue_charge(struct runqueue *runqueue, struct share *share, int64_t amount)
{
	share->used += amount;
	if (share->queued)
		sift(runqueue, share, share->position);
}

struct share *runqueue_choose(struct runqueue *runqueue)
{
	struct share *share = share_at(runqueue, 0);

	runqueue->clock = MAX(runqueue->clock, share->used);
	return share;
}
