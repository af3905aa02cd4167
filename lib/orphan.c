// SPDX-License-Identifier: MIT
#include "orphan.h"

#include <stdlib.h>

static void mark_collected(struct point end)
{
	if (end.timeline)
		end.timeline->collected = true;
}

void orphans_add(struct orphans *orphans, const struct failure *failure, struct point end)
{
	struct orphan *orphan = failure->aborted ? NULL : malloc(sizeof(*orphan));

	if (!orphan) {
		mark_collected(end);
		return;
	}
	*orphan = (struct orphan){
		.failure = *failure,
		.end = point_copy(end),
		.ahead_of_default = true,
	};
	STAILQ_INSERT_TAIL(orphans, orphan, link);
}

int orphans_peek(const struct orphans *orphans)
{
	return STAILQ_EMPTY(orphans) ? 0 : failure_return(&STAILQ_FIRST(orphans)->failure);
}

static void drop_oldest(struct orphans *orphans)
{
	struct orphan *oldest = STAILQ_FIRST(orphans);

	STAILQ_REMOVE_HEAD(orphans, link);
	mark_collected(oldest->end);
	point_release(&oldest->end);
	free(oldest);
}

int orphans_collect(struct orphans *orphans)
{
	const int ret = orphans_peek(orphans);

	if (ret)
		drop_oldest(orphans);
	return ret;
}

void orphans_clear(struct orphans *orphans)
{
	while (!STAILQ_EMPTY(orphans))
		drop_oldest(orphans);
}
