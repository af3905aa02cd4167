// SPDX-License-Identifier: MIT
#include "data/copy/pin_or_stage.h"

#include <stdlib.h>
#include <sys/param.h>

#include "data/copy/copy_queue.h"
#include "work/stream.h"

/* A plain range that the caller waits for is pinned a piece at a time, while the last is copied. */
#define PIPELINED_SPAN ((uint64_t)4 << 20)
/* Pieces shrink this far to suit RLIMIT_MEMLOCK. */
#define MIN_PINNED_SPAN ((uint64_t)256 << 10)
/* Pinning takes the gaps between rows too. Beyond this many pages for each one used, stage. */
#define MAX_PINNED_WASTE 16
#define STAGING_SIZE ((uint64_t)1 << 20)
#define RELAY_SIZE ((uint64_t)4 << 20)

struct progress {
	const struct copy *copy;
	uint64_t done; /* bytes, row after row */
};

static bool is_done(const struct progress *progress)
{
	return progress->done == box_bytes(progress->copy->size);
}

static const struct box *host_side(const struct copy *copy)
{
	if (!copy->from.device)
		return &copy->from;
	return copy->to.device ? NULL : &copy->to;
}

static struct drm_rvaccel_op encode(const struct copy *copy)
{
	struct drm_rvaccel_op op = queue_op(DRM_RVACCEL_OP_COPY);

	op.copy = (struct drm_rvaccel_op_copy){
		.destination = copy->to.start,
		.source = copy->from.start,
		.size = copy->size.row_bytes,
		.flags = (copy->to.device ? 0 : DRM_RVACCEL_COPY_TO_USER) |
			 (copy->from.device ? 0 : DRM_RVACCEL_COPY_FROM_USER),
		.repeat = { copy->size.rows, copy->size.slices },
		.destination_pitches = copy->to.pitches,
		.source_pitches = copy->from.pitches,
	};
	return op;
}

static bool is_refusal_to_pin(int result)
{
	return result == -ENOMEM || result == -EFAULT || result == -EOPNOTSUPP;
}

/* The part that the next descriptor copies. A copy that pins nothing needs only one. */
static struct copy next_pinned_piece(const struct progress *progress, uint64_t max_span)
{
	const struct copy *copy = progress->copy;
	const struct box *host = host_side(copy);

	if (!host)
		return *copy;
	return copy_piece(copy, progress->done, host,
			  MIN(max_span, copy_engine(copy)->limits.max_user_copy));
}

static bool is_worth_pinning(const struct copy *copy)
{
	const uint64_t row_span = box_span(host_side(copy), copy->size) / MAX_PINNED_WASTE /
				  copy->size.rows / copy->size.slices;

	return row_span <= copy->size.row_bytes + RVACCEL_PAGE_SIZE;
}

/* Copies as much as the driver will pin. */
static int run_pinned(struct copy_queue *copy_queue, struct progress *progress)
{
	struct queue *queue = &copy_queue->queue;
	uint64_t max_span = progress->copy->size.rows == 1 ? PIPELINED_SPAN : UINT64_MAX;
	struct point before_last = { 0 };
	int ret = 0;

	/* Two pieces are pinned at most. copy_queue_finish() reports a failure of the wait. */
	while (!ret && !is_done(progress) && !point_wait(before_last, DRM_RVACCEL_NO_DEADLINE)) {
		const struct point last = queue->last;
		const struct copy piece = next_pinned_piece(progress, max_span);
		const uint64_t span = box_span(host_side(&piece), piece.size);
		struct drm_rvaccel_op op = encode(&piece);

		ret = queue_submit(queue, &op);
		if (!ret) {
			progress->done += box_bytes(piece.size);
			before_last = last;
		} else if (ret == -ENOMEM && span > MIN_PINNED_SPAN) {
			max_span = span / 2;
			ret = 0;
		}
	}
	if (is_refusal_to_pin(ret))
		ret = 0;
	return copy_queue_finish(copy_queue) ?: (ret ? device_fail(queue->device, ret, "copy") : 0);
}

/*
 * Splits the next piece into copies to and from a bounce buffer. The caller sets in->to and
 * out->from.
 */
static struct box_size split_for_bounce(struct progress *progress, uint64_t capacity,
					struct copy *in, struct copy *out)
{
	const struct box packed = box_packed(NULL, 0, progress->copy->size);

	*in = *out = copy_piece(progress->copy, progress->done, &packed, capacity);
	progress->done += box_bytes(in->size);
	return in->size;
}

static int run_staged(struct copy_queue *copy_queue, struct progress *progress)
{
	struct accel_device *device = copy_queue->queue.device;
	struct memory *staging = &copy_queue->staging;
	int ret = staging->device ? 0 : memory_alloc_mapped(staging, device, STAGING_SIZE);

	while (!ret && !is_done(progress)) {
		struct copy in, out;
		const struct box_size size = split_for_bounce(progress, STAGING_SIZE, &in, &out);
		const struct box for_cpu = box_packed(NULL, ACCEL_HOST(staging->mapping), size);
		const struct box for_device = box_packed(device, staging->range.start, size);

		if (in.from.device) {
			in.to = for_device;
			out.from = for_cpu;
			ret = copy_queue_run(copy_queue, encode(&in)) ?: copy_by_cpu(&out);
		} else {
			in.to = for_cpu;
			out.from = for_device;
			ret = copy_by_cpu(&in) ?: copy_queue_run(copy_queue, encode(&out));
		}
	}
	return ret;
}

static int run_on_device(struct progress *progress)
{
	const struct copy *copy = progress->copy;
	struct copy_queue *copy_queue = copy_queue_borrow(copy_engine(copy));
	int ret;

	if (host_side(copy)) {
		ret = is_worth_pinning(copy) ? run_pinned(copy_queue, progress) : 0;
		if (!ret && !is_done(progress))
			ret = run_staged(copy_queue, progress);
	} else {
		ret = copy_queue_run(copy_queue, encode(copy));
	}
	copy_queue_return(copy_queue);
	return ret;
}

/* Handles share no addresses, so the bytes go by way of the host. */
static int run_between_devices(struct progress *progress)
{
	void *relay = malloc(MIN(RELAY_SIZE, box_bytes(progress->copy->size)));
	int ret = relay ? 0 : fail_memory();

	while (!ret && !is_done(progress)) {
		struct copy in, out;
		const struct box_size size = split_for_bounce(progress, RELAY_SIZE, &in, &out);

		in.to = out.from = box_packed(NULL, ACCEL_HOST(relay), size);
		ret = copy_execute_now(&in) ?: copy_execute_now(&out);
	}
	free(relay);
	return ret;
}

static int run_rest(struct progress *progress)
{
	const struct copy *copy = progress->copy;

	if (copy_engine(copy))
		return run_on_device(progress);
	return copy->to.device ? run_between_devices(progress) : copy_by_cpu(copy);
}

int copy_execute_now(const struct copy *copy)
{
	return run_rest(&(struct progress){ copy, 0 });
}

/* Queues as much as the driver will pin. */
static int queue_pinned(struct accel_stream *stream, struct progress *progress)
{
	int ret = 0;

	while (!ret && !is_done(progress)) {
		const struct copy piece = next_pinned_piece(progress, UINT64_MAX);
		struct drm_rvaccel_op op = encode(&piece);

		ret = stream_submit(stream, &op);
		if (!ret)
			progress->done += box_bytes(piece.size);
	}
	return !ret || is_refusal_to_pin(ret) ? 0 : device_fail(stream->device, ret, "copy");
}

int copy_execute_on_stream(const struct copy *copy, struct accel_stream *stream)
{
	struct progress progress = { copy, 0 };
	struct failure failure = { 0 };
	struct point last;
	int ret = stream_begin(stream);

	if (ret)
		return ret;
	if (copy_engine(copy) && (!host_side(copy) || is_worth_pinning(copy)))
		ret = queue_pinned(stream, &progress);
	if (ret || is_done(&progress)) {
		stream_end(stream);
		return ret;
	}

	last = stream_end_at(stream);
	ret = point_await(last, DRM_RVACCEL_NO_DEADLINE, &failure);
	point_release(&last);
	/* Nothing runs after a failure, and that is for the stream's wait to return. */
	if (failure.result)
		return 0;
	return ret ?: run_rest(&progress);
}
