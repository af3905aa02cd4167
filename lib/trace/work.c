// SPDX-License-Identifier: MIT
/*
 * Has the device time a queue's operations. A start gets a profile block, and a transfer goes between
 * two timestamps. Where memory for that is short, the work goes ahead untimed.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/deadline.h"
#include "program/elf_file.h"
#include "tracer.h"

#define WORK_PER_CHUNK 32
/* Above Linux's highest thread id. */
#define FIRST_TRACK_ID (1U << 22)

/* The places of a transfer and its timestamps in a submission. */
enum {
	FIRST_STAMP,
	TRANSFER,
	LAST_STAMP,
	STAMPED_OPS
};

struct work_chunk {
	SLIST_ENTRY(work_chunk) link;
	struct memory slots;
	struct work work[WORK_PER_CHUNK];
};

static void add_chunk(struct tracer *tracer)
{
	const size_t slot_size = profile_block_size(accel_device_core_count(tracer->device));
	struct work_chunk *chunk = calloc(1, sizeof(*chunk));

	if (!chunk ||
	    memory_alloc_mapped(&chunk->slots, tracer->device, WORK_PER_CHUNK * slot_size)) {
		free(chunk);
		return;
	}
	SLIST_INSERT_HEAD(&tracer->chunks, chunk, link);
	for (size_t i = 0; i < WORK_PER_CHUNK; i++) {
		chunk->work[i].slot = (char *)chunk->slots.mapping + i * slot_size;
		chunk->work[i].slot_address = chunk->slots.range.start + i * slot_size;
		STAILQ_INSERT_HEAD(&tracer->spare_work, &chunk->work[i], link);
	}
}

void work_free_all(struct tracer *tracer)
{
	while (!SLIST_EMPTY(&tracer->chunks)) {
		struct work_chunk *chunk = SLIST_FIRST(&tracer->chunks);

		SLIST_REMOVE_HEAD(&tracer->chunks, link);
		memory_free_unused(&chunk->slots);
		free(chunk);
	}
}

static void release(struct tracer *tracer, struct work *work)
{
	if (work->type == DRM_RVACCEL_OP_START) {
		free(work->kernel.name);
		recording_put(work->kernel.recording);
	}
	STAILQ_INSERT_HEAD(&tracer->spare_work, work, link);
}

static bool is_over(const struct work *work)
{
	return point_is_reached((struct point){ work->point.timeline, work->last });
}

/* Once a queue has been drained, nothing is left that could still end. */
static void collect(struct queue_trace *queue, bool drained)
{
	struct work *work;

	while ((work = STAILQ_FIRST(&queue->submitted)) && (drained || is_over(work))) {
		STAILQ_REMOVE_HEAD(&queue->submitted, link);
		slice_finish(queue, work,
			     point_is_reached(work->point) ? point_error(work->point) :
							     RVACCEL_ERROR_CANCELLED);
		release(queue->tracer, work);
	}
}

bool work_collect_all(struct tracer *tracer)
{
	struct queue_trace *queue;
	bool has_more = false;

	LIST_FOREACH(queue, &tracer->queues, link) {
		if (STAILQ_EMPTY(&queue->submitted))
			continue;
		clock_update(tracer, deadline_after(0));
		collect(queue, false);
		if (STAILQ_EMPTY(&queue->submitted))
			continue;
		slice_show_progress(queue, STAILQ_FIRST(&queue->submitted));
		has_more = true;
	}
	return has_more;
}

int trace_add_queue(struct queue *queue)
{
	static uint32_t track_count;
	struct queue_trace *trace;
	const int ret = allocate_zeroed(trace);

	if (ret)
		return ret;
	trace->role = queue->role;
	STAILQ_INIT(&trace->submitted);

	pthread_mutex_lock(&trace_lock);
	trace->tracer = tracer_of(queue->device);
	trace->number = ++trace->tracer->queue_counts[queue->role];
	trace->track.id = FIRST_TRACK_ID + track_count++;
	for (unsigned int i = 0; i < accel_device_core_count(queue->device); i++)
		trace->core_tracks[i].id = FIRST_TRACK_ID + track_count++;
	LIST_INSERT_HEAD(&trace->tracer->queues, trace, link);
	pthread_mutex_unlock(&trace_lock);
	queue->trace = trace;
	return 0;
}

void trace_drain_queue(struct queue *queue)
{
	pthread_mutex_lock(&trace_lock);
	collect(queue->trace, true);
	pthread_mutex_unlock(&trace_lock);
}

void trace_remove_queue(struct queue *queue)
{
	struct queue_trace *trace = queue->trace;

	if (!trace)
		return;
	pthread_mutex_lock(&trace_lock);
	collect(trace, true);
	if (trace->refused)
		release(trace->tracer, trace->refused);
	LIST_REMOVE(trace, link);
	pthread_mutex_unlock(&trace_lock);
	free(trace);
	queue->trace = NULL;
}

/* Finished work is recycled first, so the ring's size bounds the memory. */
static struct work *take(struct queue_trace *queue, enum drm_rvaccel_op_type type)
{
	struct tracer *tracer = queue->tracer;
	struct work *work;

	pthread_mutex_lock(&trace_lock);
	clock_update(tracer, deadline_after(0));
	collect(queue, false);
	/*
	 * A refused transfer's timestamp may still be written. Only a later transfer here can reuse
	 * its slot.
	 */
	if (queue->refused && type != DRM_RVACCEL_OP_START) {
		release(tracer, queue->refused);
		queue->refused = NULL;
	}
	if (STAILQ_EMPTY(&tracer->spare_work))
		add_chunk(tracer);
	work = STAILQ_FIRST(&tracer->spare_work);
	if (work) {
		STAILQ_REMOVE_HEAD(&tracer->spare_work, link);
		*work = (struct work){ .slot = work->slot,
				       .slot_address = work->slot_address,
				       .type = type };
	}
	pthread_mutex_unlock(&trace_lock);
	return work;
}

static void keep(struct queue *queue, struct work *work, const struct drm_rvaccel_op *op)
{
	work->point = (struct point){ queue->last.timeline, op->signal.value };
	work->last = queue->last.value;
	pthread_mutex_lock(&trace_lock);
	work->flow = call_start_flow(work->submitted);
	STAILQ_INSERT_TAIL(&queue->trace->submitted, work, link);
	if (queue->trace->tracer->is_asleep)
		pthread_cond_broadcast(&trace_has_events);
	pthread_mutex_unlock(&trace_lock);
}

void trace_describe_start(struct queue *queue, const struct accel_kernel *kernel,
			  unsigned int cores, const struct rvaccel_grid *grid,
			  struct recording *recording)
{
	struct queue_trace *trace = queue->trace;

	trace->next_start.kernel = kernel;
	trace->next_start.cores = cores;
	trace->next_start.grid = grid;
	trace->next_start.recording = recording;
}

static void prepare_start(const struct queue_trace *queue, struct work *work,
			  struct rvaccel_start *start)
{
	const struct accel_kernel *kernel = queue->next_start.kernel;
	const unsigned int cores = queue->next_start.cores;

	work->kernel.name = strdup(kernel->name);
	work->kernel.cores = cores;
	work->kernel.grid = queue->next_start.grid ? *queue->next_start.grid :
						     (struct rvaccel_grid){ 0 };
	work->kernel.recording = recording_get(queue->next_start.recording);
	if (!work->kernel.recording && queue->tracer->profiles_kernels)
		recording_create(kernel, cores, queue->tracer->profile_flags,
				 &work->kernel.recording);
	if (!work->kernel.recording)
		memset(work->slot, 0, profile_block_size(cores));
	start->profile = recording_address(work->kernel.recording) ?: work->slot_address;
}

static int submit_start(struct queue *queue, struct work *work, struct drm_rvaccel_op *op,
			struct drm_rvaccel_queue_submit *args)
{
	int ret;

	prepare_start(queue->trace, work, &op->start.kernel);
	work->submitted = call_time();
	ret = queue_send(queue, op, 1, args);
	if (args->taken) {
		keep(queue, work, op);
	} else {
		pthread_mutex_lock(&trace_lock);
		release(queue->trace->tracer, work);
		pthread_mutex_unlock(&trace_lock);
	}
	return ret;
}

static uint64_t region_bytes(uint64_t row, const struct rvaccel_repeat *repeat)
{
	return row * MAX(repeat->rows, 1) * MAX(repeat->slices, 1);
}

static const char *name_copy(const struct drm_rvaccel_op_copy *copy)
{
	if (copy->flags & DRM_RVACCEL_COPY_FROM_USER)
		return "copy from host";
	return copy->flags & DRM_RVACCEL_COPY_TO_USER ? "copy to host" : "copy";
}

static void describe_transfer(struct work *work, const struct drm_rvaccel_op *op)
{
	work->transfer.unit = "bytes";
	if (op->type == DRM_RVACCEL_OP_COPY) {
		work->transfer.name = name_copy(&op->copy);
		work->transfer.amount = region_bytes(op->copy.size, &op->copy.repeat);
	} else if (op->type == DRM_RVACCEL_OP_FILL) {
		work->transfer.name = "fill";
		work->transfer.amount = region_bytes(op->fill.size, &op->fill.repeat);
	} else {
		work->transfer.name = "sequence";
		work->transfer.unit = "transfers";
		work->transfer.amount = op->sequence.transfer_count;
	}
}

/* The transfer keeps its own point, which its fault is reported with. */
static int submit_transfer(struct queue *queue, struct work *work, const struct drm_rvaccel_op *op,
			   struct drm_rvaccel_queue_submit *args)
{
	struct drm_rvaccel_op ops[STAMPED_OPS] = {
		[FIRST_STAMP] = queue_op(DRM_RVACCEL_OP_TIMESTAMP),
		[TRANSFER] = *op,
		[LAST_STAMP] = queue_op(DRM_RVACCEL_OP_TIMESTAMP),
	};
	int ret;

	describe_transfer(work, op);
	memset(work->slot, 0, 2 * sizeof(uint64_t));
	ops[FIRST_STAMP].timestamp = work->slot_address;
	ops[LAST_STAMP].timestamp = work->slot_address + sizeof(uint64_t);
	ops[LAST_STAMP].signal = op->signal;
	ops[LAST_STAMP].signal.value++;

	work->submitted = call_time();
	ret = queue_send(queue, ops, STAMPED_OPS, args);
	if (args->taken <= TRANSFER) {
		queue->trace->refused = work;
		return ret;
	}
	keep(queue, work, op);
	return 0;
}

int trace_send(struct queue *queue, struct drm_rvaccel_op *op,
	       struct drm_rvaccel_queue_submit *args)
{
	struct work *work = op_is_work(op) ? take(queue->trace, op->type) : NULL;

	if (!work)
		return queue_send(queue, op, 1, args);
	return op->type == DRM_RVACCEL_OP_START ? submit_start(queue, work, op, args) :
						  submit_transfer(queue, work, op, args);
}

void trace_raise_interrupt(struct queue *queue, const struct rvaccel_event *event)
{
	pthread_mutex_lock(&trace_lock);
	slice_mark_interrupt(queue->trace, event);
	pthread_mutex_unlock(&trace_lock);
}
