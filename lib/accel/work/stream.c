// SPDX-License-Identifier: MIT
/* Creating, aborting and freeing streams. */
#include "work/stream.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "base/sized.h"
#include "driver/hooks.h"
#include "program/kernel.h"
#include "work/group.h"
#include "work/orphan.h"

#define STREAM_FLAGS (ACCEL_STREAM_NON_BLOCKING | ACCEL_STREAM_FENCED)

/* Frees the stacks that streams keep, and the programs that only their finished launches hold. */
static void reclaim(struct accel_device *device)
{
	struct accel_stream *stream;

	device_lock(device);
	LIST_FOREACH(stream, &device->streams->all, link) {
		stream_retire(stream);
		stacks_release(stream);
	}
	device_unlock(device);
}

int streams_init(struct accel_device *device)
{
	const int ret = allocate_zeroed(device->streams);

	if (ret)
		return ret;
	TAILQ_INIT(&device->streams->active[false]);
	TAILQ_INIT(&device->streams->active[true]);
	device->vm->reclaim = reclaim;
	return 0;
}

void streams_fini(struct accel_device *device)
{
	free(device->streams);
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

/* Needs the device's lock. With no options, the stream is the device's own. */
static int create(struct accel_device *device, const struct accel_stream_options *options,
		  enum queue_role role, struct accel_stream **stream)
{
	struct accel_stream *created;
	int ret = allocate_zeroed(created);

	if (ret)
		return ret;
	*created = (struct accel_stream){
		.device = device,
		.references = 1,
		.options = options ? *options : (struct accel_stream_options){ 0 },
		.belongs_to_device = !options,
		.is_default = role == QUEUE_DEFAULT_STREAM,
		.submit_lock = PTHREAD_MUTEX_INITIALIZER,
		.reader_lock = PTHREAD_MUTEX_INITIALIZER,
		.output.printer = device->printer,
	};
	TAILQ_INIT(&created->pending);
	ret = queue_init(&created->queue, device, role, queue_kind(created));
	if (ret) {
		stream_put(created);
		return ret;
	}
	LIST_INSERT_HEAD(&device->streams->all, created, link);
	*stream = created;
	return 0;
}

int accel_stream_create(struct accel_device *device, const struct accel_stream_options *options,
			struct accel_stream **stream)
{
	TRACE_CALL(accel_stream_create, device, options, stream);
	struct accel_stream_options chosen;
	int ret = clear_output(stream) ?: device_check(device);

	if (!ret)
		ret = options_read(&chosen, options, STREAM_FLAGS, "accel_stream_options");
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

int accel_stream_default(struct accel_device *device, struct accel_stream **stream)
{
	int ret = device_check(device) ?: null_check(stream);

	if (ret)
		return ret;
	device_lock(device);
	if (!device->streams->default_stream)
		ret = create(device, NULL, QUEUE_DEFAULT_STREAM, &device->streams->default_stream);
	*stream = device->streams->default_stream;
	device_unlock(device);
	return ret;
}

static int compare_pool_ids(const void *left, const void *right)
{
	const unsigned int a = *(const unsigned int *)left, b = *(const unsigned int *)right;

	return (a > b) - (a < b);
}

/* Needs the device's lock. The tree's keys are the streams' own numbers. */
static int find_in_pool(struct accel_device *device, unsigned int id, struct accel_stream **stream)
{
	char *const *key = (char *const *)tfind(&id, &device->streams->pool, compare_pool_ids);
	int ret;

	if (key) {
		*stream = container_of(*key, struct accel_stream, pool_id);
		return 0;
	}
	ret = create(device, NULL, QUEUE_STREAM, stream);
	if (ret)
		return ret;
	(*stream)->pool_id = id;
	return tsearch(&(*stream)->pool_id, &device->streams->pool, compare_pool_ids) ?
		       0 :
		       fail_memory();
}

int accel_stream_pool(struct accel_device *device, unsigned int id, struct accel_stream **stream)
{
	int ret = device_check(device) ?: clear_output(stream);

	if (ret)
		return ret;
	device_lock(device);
	ret = find_in_pool(device, id, stream);
	device_unlock(device);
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

static void destroy(struct accel_stream *stream)
{
	struct accel_device *device = stream->device;
	struct point last = stream_last(stream);
	struct failure failure;

	/* Wait first, so that waits for the stream's events can still learn why it failed. */
	if (point_await(last, DRM_RVACCEL_NO_DEADLINE, &failure) && !failure.result)
		accel_stream_abort(stream);
	stream_read_events(stream, UINT64_MAX);

	/* A thread that waits for the whole device may collect its failure and free its stacks. */
	pthread_mutex_lock(&stream->submit_lock);
	device_lock(device);
	/* The stream has another timeline by now if that thread has collected the failure. */
	if (failure.result && stream->last.timeline == last.timeline) {
		orphans_add(device->orphans, &failure, last);
		groups_collect_on_stream(stream);
	} else if (last.timeline) {
		last.timeline->collected = true;
	}
	LIST_REMOVE(stream, link);
	groups_leave_stream(stream);
	stream_forget_timeline(stream);
	device_unlock(device);
	point_release(&last);
	queue_fini(&stream->queue);
	memory_free_unused(&stream->stacks);
	pthread_mutex_unlock(&stream->submit_lock);

	if (stream->has_reader)
		pthread_join(stream->reader, NULL);
	stream_put(stream);
}

void accel_stream_free(struct accel_stream *stream)
{
	TRACE_VOID_CALL(accel_stream_free, stream);
	if (stream && !device_is_inherited(stream->device) && !stream->belongs_to_device)
		destroy(stream);
}

static int abort_quietly(struct accel_stream *stream, int64_t deadline)
{
	accel_stream_abort(stream);
	return 0;
}

void streams_abort_all(struct accel_device *device)
{
	streams_visit_active(device, true, abort_quietly, 0);
	streams_visit_active(device, false, abort_quietly, 0);
}

static void keep_key(void *key)
{
}

void streams_free_all(struct accel_device *device)
{
	struct accel_stream *stream, *next;

	tdestroy(device->streams->pool, keep_key);
	LIST_FOREACH_SAFE(stream, &device->streams->all, link, next)
		destroy(stream);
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
	int ret = object_check(stream) ?: null_check(options);

	return ret   ?:
		       sized_write(options, &stream->options, sizeof(*options),
				   "accel_stream_options");
}

int accel_stream_get_fault(struct accel_stream *stream, struct accel_fault *fault)
{
	int ret = object_check(stream) ?: null_check(fault);

	if (ret)
		return ret;
	device_lock(stream->device);
	if (stream->fault.size)
		ret = sized_write(fault, &stream->fault, sizeof(*fault), "accel_fault");
	else
		ret = fail(ENOENT, "no wait on the stream has returned a kernel's fault");
	device_unlock(stream->device);
	return ret;
}
