// SPDX-License-Identifier: MIT
/* The life of a stream. */
#include "stream.h"

#include <inttypes.h>
#include <stdlib.h>

#include "group.h"
#include "kernel.h"
#include "sized.h"
#include "trace/trace.h"

#define STREAM_FLAGS (ACCEL_STREAM_NON_BLOCKING | ACCEL_STREAM_FENCED)

void stream_put(struct accel_stream *stream)
{
	if (!stream || --stream->references)
		return;
	output_fini(&stream->output);
	free(stream);
}

static struct drm_rvaccel_queue_create queue_kind(const struct accel_stream *stream)
{
	struct drm_rvaccel_queue_create kind = { .cores = accel_device_core_count(stream->device) };

	if (stream->options.priority == ACCEL_PRIORITY_LOW)
		kind.priority = RVACCEL_PRIORITY_LOW;
	else if (stream->options.priority == ACCEL_PRIORITY_HIGH)
		kind.priority = RVACCEL_PRIORITY_HIGH;
	if (stream->options.flags & ACCEL_STREAM_FENCED)
		kind.flags = DRM_RVACCEL_QUEUE_FENCED;
	return kind;
}

/* Needs the device's lock. */
static int create(struct accel_device *device, const struct accel_stream_options *options,
		  enum queue_role role, struct accel_stream **stream)
{
	struct accel_stream *created = malloc(sizeof(*created));
	int ret;

	if (!created)
		return fail_memory();
	*created = (struct accel_stream){
		.device = device,
		.references = 1,
		.options = *options,
		.is_default = role == QUEUE_DEFAULT_STREAM,
		.submit_lock = PTHREAD_MUTEX_INITIALIZER,
		.report_lock = PTHREAD_MUTEX_INITIALIZER,
		.output.printer = &device->printer,
		.serial = ++device->stream_serial,
	};
	TAILQ_INIT(&created->pending);
	ret = queue_init(&created->queue, device, role, queue_kind(created));
	if (ret) {
		stream_put(created);
		return ret;
	}
	LIST_INSERT_HEAD(&device->streams, created, link);
	*stream = created;
	return 0;
}

int accel_stream_create(struct accel_device *device, const struct accel_stream_options *options,
			struct accel_stream **stream)
{
	TRACE_CALL(accel_stream_create, device, options, stream);
	struct accel_stream_options chosen;
	int ret;

	if (!stream)
		return fail_null(stream);
	*stream = NULL;
	ret = device_check(device) ?:
		      options_read(&chosen, options, STREAM_FLAGS, "accel_stream_options");
	if (ret)
		return ret;
	if (chosen.reserved)
		return fail(EINVAL, "struct accel_stream_options has a reserved member set");
	if (chosen.priority < ACCEL_PRIORITY_LOW || chosen.priority > ACCEL_PRIORITY_HIGH)
		return fail(EINVAL, "the priority %d is not between %d and %d", chosen.priority,
			    ACCEL_PRIORITY_LOW, ACCEL_PRIORITY_HIGH);
	ret = kernel_check_time_limit(chosen.time_limit);
	if (ret)
		return ret;
	if (chosen.flags & ACCEL_STREAM_FENCED &&
	    (uint64_t)chosen.time_limit > DRM_RVACCEL_MAX_TIMEOUT)
		return fail(EINVAL, "a fenced stream's time limit is at most %llu ns, not %" PRId64,
			    DRM_RVACCEL_MAX_TIMEOUT, chosen.time_limit);
	device_lock(device);
	ret = create(device, &chosen, QUEUE_STREAM, stream);
	device_unlock(device);
	return ret;
}

/* Needs the device's lock. */
static int create_for_device(struct accel_device *device, enum queue_role role,
			     struct accel_stream **stream)
{
	int ret = create(device, &(struct accel_stream_options){ 0 }, role, stream);

	if (!ret)
		(*stream)->belongs_to_device = true;
	return ret;
}

int accel_stream_default(struct accel_device *device, struct accel_stream **stream)
{
	int ret = device_check(device);

	if (ret)
		return ret;
	if (!stream)
		return fail_null(stream);
	device_lock(device);
	if (!device->default_stream)
		ret = create_for_device(device, QUEUE_DEFAULT_STREAM, &device->default_stream);
	*stream = device->default_stream;
	device_unlock(device);
	return ret;
}

int accel_stream_pool(struct accel_device *device, unsigned int id, struct accel_stream **stream)
{
	struct accel_stream *found;
	int ret = device_check(device);

	if (ret)
		return ret;
	if (!stream)
		return fail_null(stream);
	device_lock(device);
	LIST_FOREACH(found, &device->streams, link) {
		if (found->belongs_to_device && !found->is_default && found->pool_id == id)
			break;
	}
	if (!found) {
		ret = create_for_device(device, QUEUE_STREAM, &found);
		if (!ret)
			found->pool_id = id;
	}
	device_unlock(device);
	*stream = found;
	return ret;
}

int stream_resolve(struct accel_device *device, struct accel_stream **stream)
{
	if (!*stream)
		return accel_stream_default(device, stream);
	if ((*stream)->device != device)
		return fail(EINVAL, "the stream belongs to another device handle");
	return 0;
}

struct accel_stream *stream_next(struct accel_device *device, struct accel_stream *previous)
{
	struct accel_stream *next;

	device_lock(device);
	if (previous && !previous->freed) {
		next = LIST_NEXT(previous, link);
	} else {
		/* The list runs from the newest to the oldest. */
		LIST_FOREACH(next, &device->streams, link) {
			if (!previous || next->serial < previous->serial)
				break;
		}
	}
	if (next)
		next->references++;
	device_unlock(device);
	stream_put(previous);
	return next;
}

static void destroy(struct accel_stream *stream)
{
	struct accel_device *device = stream->device;
	struct point last = stream_last(stream);
	struct failure failure;

	/* Those who wait for its events can then still learn why it failed. */
	if (point_await(last, DRM_RVACCEL_NO_DEADLINE, &failure) && !failure.result)
		accel_stream_abort(stream);
	stream_read_reports(stream, UINT64_MAX);
	point_release(&last);

	/* A thread that waits for the whole device may collect its failure and free its stacks. */
	pthread_mutex_lock(&stream->submit_lock);
	device_lock(device);
	LIST_REMOVE(stream, link);
	stream->freed = true;
	groups_leave_stream(stream);
	stream_forget_timeline(stream);
	device_unlock(device);
	queue_fini(&stream->queue);
	memory_free_unused(&stream->stacks);
	pthread_mutex_unlock(&stream->submit_lock);

	if (stream->has_listener)
		pthread_join(stream->listener, NULL);
	stream_put(stream);
}

void accel_stream_free(struct accel_stream *stream)
{
	TRACE_VOID_CALL(accel_stream_free, stream);
	if (stream && !device_is_inherited(stream->device) && !stream->belongs_to_device)
		destroy(stream);
}

void streams_abort_all(struct accel_device *device)
{
	struct accel_stream *stream = NULL;

	while ((stream = stream_next(device, stream)))
		accel_stream_abort(stream);
}

void streams_free_all(struct accel_device *device)
{
	struct accel_stream *stream, *next;

	for (stream = LIST_FIRST(&device->streams); stream; stream = next) {
		next = LIST_NEXT(stream, link);
		destroy(stream);
	}
}

int accel_stream_abort(struct accel_stream *stream)
{
	TRACE_CALL(accel_stream_abort, stream);
	struct point last;
	bool idle;
	int ret = object_check(stream);

	if (ret)
		return ret;
	last = stream_last(stream);
	idle = point_is_reached(last);
	point_release(&last);
	if (idle)
		return 0;

	ret = queue_abort(&stream->queue);
	if (ret)
		return device_fail(stream->device, ret, "abort the stream");
	groups_cancel_on_stream(stream);
	pthread_mutex_lock(&stream->submit_lock);
	ret = stream_show_failure(stream);
	pthread_mutex_unlock(&stream->submit_lock);
	return ret;
}

struct accel_device *accel_stream_device(const struct accel_stream *stream)
{
	return stream->device;
}

int accel_stream_get_options(const struct accel_stream *stream,
			     struct accel_stream_options *options)
{
	int ret = object_check(stream);

	if (ret)
		return ret;
	if (!options)
		return fail_null(options);
	return sized_write(options, &stream->options, sizeof(*options), "accel_stream_options");
}

int accel_stream_get_fault(struct accel_stream *stream, struct accel_fault *fault)
{
	int ret = object_check(stream);

	if (ret)
		return ret;
	if (!fault)
		return fail_null(fault);
	device_lock(stream->device);
	if (stream->fault.size)
		ret = sized_write(fault, &stream->fault, sizeof(*fault), "accel_fault");
	else
		ret = fail(ENOENT, "no wait on the stream has returned a kernel's fault");
	device_unlock(stream->device);
	return ret;
}
