/* SPDX-License-Identifier: MIT */
/* Contenders for time, ordered by how much they have had. */
#ifndef RVACCEL_RUNQUEUE_H
#define RVACCEL_RUNQUEUE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct share {
	int64_t used; /* weighted nanoseconds */
	bool queued;
	bool between_turns; /* so it is off the runqueue without having been idle */
	uint32_t position;
};

struct runqueue {
	GPtrArray *heap;
	int64_t clock; /* the most that any share had used when it was chosen */
};

void runqueue_init(struct runqueue *runqueue);
void runqueue_fini(struct runqueue *runqueue);
/* Time spent away from the runqueue earns a share no more than lead over the others. */
void runqueue_add(struct runqueue *runqueue, struct share *share, int64_t lead);
void runqueue_remove(struct runqueue *runqueue, struct share *share);
void runqueue_charge(struct runqueue *runqueue, struct share *share, int64_t amount);
/* The share that has used least. It stays queued. */
struct share *runqueue_choose(struct runqueue *runqueue);

static inline bool runqueue_is_empty(const struct runqueue *runqueue)
{
	return !runqueue->heap->len;
}

#endif
