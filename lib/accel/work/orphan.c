// SPDX-License-Identifier: MIT
#include "work/orphan.h"

#include <stdlib.h>

#include "driver/handle.h"

struct orphan {
	STAILQ_ENTRY(orphan) link;
	struct failure failure;
	struct point end; /* of a stream's work; none for a group */
	bool ahead_of_default; /* the default stream is not yet ordered after it */
};

STAILQ_HEAD(orphans, orphan);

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

const struct point *orphans_take_ahead_of_default(struct orphans *orphans)
{
	struct orphan *orphan;

	STAILQ_FOREACH(orphan, orphans, link) {
		if (orphan->ahead_of_default) {
			orphan->ahead_of_default = false;
			return &orphan->end;
		}
	}
	return NULL;
}

void orphans_forget_order(struct orphans *orphans)
{
	struct orphan *orphan;

	STAILQ_FOREACH(orphan, orphans, link)
		orphan->ahead_of_default = true;
}

int orphans_init(struct accel_device *device)
{
	const int ret = allocate_zeroed(device->orphans);

	if (!ret)
		STAILQ_INIT(device->orphans);
	return ret;
}

void orphans_fini(struct accel_device *device)
{
	while (!STAILQ_EMPTY(device->orphans))
		drop_oldest(device->orphans);
	free(device->orphans);
}
