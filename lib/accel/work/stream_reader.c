// SPDX-License-Identifier: MIT
/* Reads what a stream's queue reports: its kernels' text, and why it failed. */
#include "base/thread.h"
#include "program/program.h"
#include "work/stream.h"

static const struct pending *find_pending(const struct accel_stream *stream, uint64_t point)
{
	const struct pending *pending;

	TAILQ_FOREACH(pending, &stream->pending, link) {
		if (pending->point == point)
			break;
	}
	return pending;
}

static void record_fault(struct accel_stream *stream, const struct rvaccel_event *event)
{
	const struct pending *pending;
	struct timeline *timeline;

	device_lock(stream->device);
	timeline = stream->last.timeline;
	pending = find_pending(stream, event->point);
	if (timeline && !timeline->failure.result && !timeline->cause) {
		if (pending && event->fault.error == RVACCEL_ERROR_DEPENDENCY)
			timeline->cause = timeline_get(pending->dependency.timeline);
		else if (pending && pending->kernel)
			failure_from_kernel(&timeline->failure, pending->kernel, &pending->grid,
					    event);
		else
			failure_from_fault(&timeline->failure, "the stream's work", &event->fault);
	}
	device_unlock(stream->device);
}

/* Returns whether there may be more. */
static bool read_some(struct accel_stream *stream, uint64_t finished)
{
	struct drm_rvaccel_event events[EVENTS_PER_READ];
	const int count = queue_read_events(&stream->queue, events, EVENTS_PER_READ, 0);

	for (int i = 0; i < count; i++) {
		output_add(&stream->output, &events[i].event);
		if (events[i].event.kind == RVACCEL_EVENT_FAULT)
			record_fault(stream, &events[i].event);
	}
	/* A later kernel may print for ever. */
	return count == EVENTS_PER_READ && events[count - 1].event.point <= finished;
}

void stream_read_events(struct accel_stream *stream, uint64_t finished)
{
	pthread_mutex_lock(&stream->reader_lock);
	while (read_some(stream, finished))
		;
	if (finished)
		output_finish(&stream->output, finished);
	pthread_mutex_unlock(&stream->reader_lock);
}

static void *reader_main(void *argument)
{
	struct accel_stream *stream = argument;
	struct drm_rvaccel_read_events args = {
		.deadline = DRM_RVACCEL_NO_DEADLINE,
		.queue = stream->queue.handle,
		.flags = DRM_RVACCEL_READ_NOTHING,
	};

	while (!device_ioctl(stream->device, DRM_IOCTL_RVACCEL_READ_EVENTS, &args)) {
		if (printer_await_room(stream->output.printer, stream->output.ticket))
			stream_read_events(stream, 0);
	}
	return NULL;
}

int stream_start_reader(struct accel_stream *stream)
{
	int ret;

	if (stream->has_reader)
		return 0;
	ret = printer_start(stream->output.printer) ?:
		      thread_start(&stream->reader, "accel-stream", reader_main, stream);
	stream->has_reader = !ret;
	return ret;
}
