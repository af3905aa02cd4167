// SPDX-License-Identifier: MIT
/* Waiting for a point of any timeline, and explaining its failure. */
#include <sys/param.h>

#include "base/deadline.h"
#include "work/group.h"
#include "work/stream.h"

/* How often a wait looks whether the group that it is behind has got stuck. */
#define DEADLOCK_CHECK_INTERVAL (100 * NS_PER_MS)

/* Reads the text and fault events of the stream that owns the timeline, if it still exists. */
static void read_owner_events(struct timeline *timeline, uint64_t finished, bool only_for_text,
			      int64_t deadline)
{
	struct accel_stream *owner;

	device_lock(timeline->device);
	owner = timeline->owner;
	if (owner)
		owner->references++;
	device_unlock(timeline->device);
	if (owner && (!only_for_text || owner->has_reader)) {
		stream_read_events(owner, finished);
		printer_wait(owner->output.printer, owner->output.ticket, deadline);
	}
	if (owner)
		stacks_trim(owner);
	stream_put(owner);
}

static void explain(struct timeline *timeline, uint32_t error, int64_t deadline,
		    struct failure *failure)
{
	struct accel_device *device = timeline->device;
	const struct timeline *first = timeline, *last;
	unsigned int streams = 0;

	/* Each timeline keeps its cause alive. */
	do {
		read_owner_events(timeline, UINT64_MAX, false, deadline);
		last = timeline;
		streams += !timeline->belongs_to_group;
		device_lock(device);
		*failure = timeline->failure;
		timeline = timeline->cause;
		device_unlock(device);
	} while (timeline);

	if (!failure->result)
		failure_from_fault(failure, "the work", &(struct rvaccel_fault){ .error = error });
	else if (last != first)
		failure_mark_indirect(failure);
	/* The failure counts as the user's abort only if it did not come through another stream. */
	failure->aborted &= streams == 1;
}

/* The group that a point waits for next, through any number of streams. Needs the lock. */
static const struct accel_group *find_group_ahead(struct point point)
{
	while (!point_is_reached(point) && point.timeline->owner) {
		const struct pending *pending;

		TAILQ_FOREACH(pending, &point.timeline->owner->pending, link) {
			if (!point_is_reached(pending->dependency))
				break;
		}
		if (!pending || pending->point > point.value)
			return NULL;
		point = pending->dependency;
	}
	return point_is_reached(point) ? NULL : point.timeline->group;
}

/* As point_wait(), but it fails with -EDEADLK, and a message, if the wait could never end. */
static int wait_unless_stuck(struct point point, int64_t deadline)
{
	struct accel_device *device = point.timeline->device;
	int64_t until;
	int ret;

	do {
		const struct accel_group *group;
		bool has_groups;

		device_lock(device);
		has_groups = !LIST_EMPTY(&device->groups->all);
		group = has_groups ? find_group_ahead(point) : NULL;
		ret = group ? group_check_can_finish(group, deadline) : 0;
		device_unlock(device);
		until = has_groups ? MIN(deadline, deadline_after(DEADLOCK_CHECK_INTERVAL)) :
				     deadline;
		if (!ret)
			ret = point_wait(point, until);
	} while (ret == -ETIME && until < deadline);
	return ret;
}

int point_await(struct point point, int64_t deadline, struct failure *failure)
{
	int ret;

	failure->result = 0;
	if (!point.timeline)
		return 0;
	ret = wait_unless_stuck(point, deadline);
	if (ret == -EDEADLK)
		return ret;
	if (ret == -ETIME)
		return fail(ETIMEDOUT, "timed out: the stream's work is not complete");
	if (ret == RVACCEL_ERROR_DEVICE_LOST)
		return device_fail_lost(point.timeline->device, "wait for the stream");
	if (ret < 0)
		return device_fail(point.timeline->device, ret, "wait for the stream");
	unbinder_retry(point.timeline->device);
	if (!ret) {
		read_owner_events(point.timeline, point.value, true, deadline);
		return 0;
	}
	explain(point.timeline, ret, deadline, failure);
	return failure_return(failure);
}

int point_check_before(struct point point, struct failure *failure)
{
	struct point failed = point_failure_before(point);

	point_await(failed, 0, failure);
	point_release(&failed);
	if (!failure->result)
		return 0;
	failure_mark_indirect(failure);
	return failure_return(failure);
}
