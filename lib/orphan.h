/* SPDX-License-Identifier: MIT */
/* The uncollected failures of streams and groups that have been freed. All need the device's lock. */
#ifndef ACCEL_ORPHAN_H
#define ACCEL_ORPHAN_H

#include <sys/queue.h>

#include "timeline.h"

struct orphan {
	STAILQ_ENTRY(orphan) link;
	struct failure failure;
	struct point end; /* of a stream's work; none for a group */
	bool ahead_of_default; /* the default stream is not yet ordered after it */
};

STAILQ_HEAD(orphans, orphan);

/* Keeps a copy, unless the failure is the program's own abort. */
void orphans_add(struct orphans *orphans, const struct failure *failure, struct point end);
/* Returns the oldest as failure_return() does, or zero. */
int orphans_peek(const struct orphans *orphans);
/* As orphans_peek(), and removes it. */
int orphans_collect(struct orphans *orphans);
void orphans_clear(struct orphans *orphans);

#endif
