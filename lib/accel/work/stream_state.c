// SPDX-License-Identifier: MIT
/* Which streams are active, what their unfinished operations keep alive, and what they must follow. */
#include "program/program.h"
#include "work/orphan.h"
#include "work/stream.h"

void stream_put(struct accel_stream *stream)
{
	if (!stream || --stream->references)
		return;
	output_fini(&stream->output);
	free(stream);
}

struct point stream_last(struct accel_stream *stream)
{
	struct point last;

	device_lock(stream->device);
	last = point_copy(stream->last);
	device_unlock(stream->device);
	return last;
}

void stream_drop_pending(struct accel_stream *stream, struct pending *pending)
{
	TAILQ_REMOVE(&stream->pending, pending, link);
	if (pending->kernel)
		program_put(pending->kernel->program);
	point_release(&pending->dependency);
	free(pending);
}

static void retire_until(struct accel_stream *stream, uint64_t value);

/* For a point that has been reached: the failures that its stream's work came after, or NULL. */
static const struct ordered_failures *failures_before(struct point point)
{
	struct accel_stream *owner = point.timeline ? point.timeline->owner : NULL;

	if (!owner)
		return NULL;
	retire_until(owner, point.value);
	return &owner->failures_before;
}

static void retire(struct accel_stream *stream, struct pending *pending)
{
	const struct point dependency = pending->dependency;
	const struct ordered_failures *inherited = failures_before(dependency);

	if (!point_has_succeeded(dependency))
		ordered_failures_add(&stream->failures_before, dependency, pending->point);
	else if (inherited)
		ordered_failures_inherit(&stream->failures_before, inherited, dependency.value,
					 pending->point);
	stream_drop_pending(stream, pending);
}

/* An operation depends only on earlier ones, so the recursion never comes back to the same. */
static void retire_until(struct accel_stream *stream, uint64_t value)
{
	struct pending *pending;

	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot see TAILQ_REMOVE() change the head. */
	while ((pending = TAILQ_FIRST(&stream->pending)) && pending->point <= value &&
	       point_has_succeeded((struct point){ stream->last.timeline, pending->point }))
		retire(stream, pending);
}

void stream_retire(struct accel_stream *stream)
{
	/* An entry beyond the last point belongs to a submission that is still under way. */
	retire_until(stream, stream->last.value);
}

struct point point_failure_before(struct point point)
{
	const struct ordered_failures *failures;
	struct point failed = { 0 };

	if (!point.timeline)
		return failed;
	device_lock(point.timeline->device);
	failures = failures_before(point);
	if (failures)
		failed = point_copy(ordered_failures_find(failures, point.value));
	device_unlock(point.timeline->device);
	return failed;
}

static void set_ahead_of_default(struct accel_stream *stream, bool ahead)
{
	if (stream->ahead_of_default == ahead)
		return;
	stream->ahead_of_default = ahead;
	if (ahead)
		LIST_INSERT_HEAD(&stream->device->streams->ahead_of_default, stream, ahead_link);
	else
		LIST_REMOVE(stream, ahead_link);
}

void stream_note_submission(struct accel_stream *stream)
{
	struct streams *streams = stream->device->streams;

	stream->last.value = stream->queue.last.value;
	if (!stream->activation) {
		stream->activation = ++streams->activations;
		TAILQ_INSERT_TAIL(&streams->active[stream_is_blocking(stream)], stream,
				  active_link);
	}
	if (stream->is_default)
		streams->default_work++;
	else
		set_ahead_of_default(stream, stream_is_blocking(stream));
	stream_retire(stream);
}

void stream_deactivate(struct accel_stream *stream)
{
	if (!stream->activation)
		return;
	stream->activation = 0;
	TAILQ_REMOVE(&stream->device->streams->active[stream_is_blocking(stream)], stream,
		     active_link);
	set_ahead_of_default(stream, false);
}

void stream_forget_timeline(struct accel_stream *stream)
{
	struct pending *pending, *next;

	stream_deactivate(stream);
	for (pending = TAILQ_FIRST(&stream->pending); pending; pending = next) {
		next = TAILQ_NEXT(pending, link);
		stream_drop_pending(stream, pending);
	}
	ordered_failures_clear(&stream->failures_before);
	if (stream->last.timeline)
		stream->last.timeline->owner = NULL;
	point_release(&stream->last);
}

/* Needs the device's lock. */
static const struct point *take_work_ahead_of_default(struct accel_device *device)
{
	struct accel_stream *other = LIST_FIRST(&device->streams->ahead_of_default);

	if (!other)
		return orphans_take_ahead_of_default(device->orphans);
	set_ahead_of_default(other, false);
	return &other->last;
}

bool stream_take_predecessor(struct accel_stream *stream, struct point *point)
{
	struct accel_device *device = stream->device;
	const struct point *end = NULL;

	device_lock(device);
	if (stream->is_default) {
		end = take_work_ahead_of_default(device);
	} else if (stream->default_work_seen != device->streams->default_work) {
		stream->default_work_seen = device->streams->default_work;
		end = &device->streams->default_stream->last;
	}
	if (end)
		*point = point_copy(*end);
	device_unlock(device);
	return end;
}

void stream_forget_order(struct accel_stream *stream)
{
	struct accel_stream *other;

	stream->default_work_seen = 0;
	if (!stream->is_default)
		return;
	TAILQ_FOREACH(other, &stream->device->streams->active[true], active_link)
		set_ahead_of_default(other, other != stream);
	orphans_forget_order(stream->device->orphans);
}

/* Needs the device's lock. If previous left the list meanwhile, this resumes from its activation. */
static struct accel_stream *next_active(struct accel_device *device, bool blocking,
					const struct accel_stream *previous, uint64_t activation)
{
	struct accel_stream *next = TAILQ_FIRST(&device->streams->active[blocking]);

	if (previous && previous->activation == activation)
		return TAILQ_NEXT(previous, active_link);
	while (next && next->activation <= activation)
		next = TAILQ_NEXT(next, active_link);
	return next;
}

int streams_visit_active(struct accel_device *device, bool blocking, stream_visitor *visit,
			 int64_t deadline)
{
	struct accel_stream *stream = NULL, *next;
	uint64_t activation = 0, newest;
	int ret = 0;

	device_lock(device);
	newest = device->streams->activations;
	while (!ret && (next = next_active(device, blocking, stream, activation)) &&
	       next->activation <= newest) {
		next->references++;
		activation = next->activation;
		device_unlock(device);
		stream_put(stream);
		stream = next;
		ret = visit(stream, deadline);
		device_lock(device);
	}
	device_unlock(device);
	stream_put(stream);
	return ret;
}
