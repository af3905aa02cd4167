/* SPDX-License-Identifier: MIT */
/* A stream. Its locks nest as they are listed, with the device's inside both. */
#ifndef ACCEL_WORK_STREAM_H
#define ACCEL_WORK_STREAM_H

#include "driver/handle.h"
#include "driver/memory.h"
#include "work/ordered_failure.h"
#include "work/output.h"
#include "driver/queue.h"
#include "rvaccel_program.h"

/* What an operation keeps alive until it is over, and what explains its failure. */
struct pending {
	TAILQ_ENTRY(pending) link;
	uint64_t point;
	const struct accel_kernel *kernel; /* with a reference to its program */
	struct rvaccel_grid grid;
	struct point dependency;
};

struct accel_stream {
	struct accel_device *device;
	atomic_uint references; /* keep the structure, though not its queue */
	struct accel_stream_options options;
	bool belongs_to_device;
	bool is_default;
	unsigned int pool_id;

	/* Held while the ring is full, so a wait or an abort must make progress without it. */
	pthread_mutex_t submit_lock;
	struct queue queue;
	struct memory stacks;
	pthread_t reader;

	/* Held while events are read and acted on, so that a wait sees all their effects. */
	pthread_mutex_t reader_lock;
	struct output output;
	atomic_bool has_reader;

	/* The device's lock guards the rest. */
	LIST_ENTRY(accel_stream) link;
	TAILQ_ENTRY(accel_stream) active_link;
	uint64_t activation; /* its position in the handle's list of active streams, or zero */
	LIST_ENTRY(accel_stream) ahead_link;
	struct point last; /* a copy of queue.last, for threads without submit_lock */
	TAILQ_HEAD(pending_list, pending) pending;
	bool ahead_of_default; /* listed in streams->ahead_of_default */
	uint64_t default_work_seen;
	struct ordered_failures failures_before;
	struct accel_fault fault; /* its size is zero if there is none */
};

static inline bool stream_is_blocking(const struct accel_stream *stream)
{
	return !(stream->options.flags & (ACCEL_STREAM_NON_BLOCKING | ACCEL_STREAM_FENCED));
}

/* A handle's streams. The device's lock guards this. */
struct streams {
	LIST_HEAD(, accel_stream) all;
	struct accel_stream *default_stream; /* NULL until it is used */
	uint64_t default_work; /* operations ever put on the default stream */
	void *pool; /* a tree, by number */
	/* Those with work that no wait has yet seen succeed, indexed by whether they block. */
	TAILQ_HEAD(, accel_stream) active[2];
	uint64_t activations;
	/* Those with work that the default stream is not yet ordered after. */
	LIST_HEAD(, accel_stream) ahead_of_default;
};

/* stream.c */

int streams_init(struct accel_device *device);
void streams_fini(struct accel_device *device);
void streams_abort_all(struct accel_device *device);
void streams_free_all(struct accel_device *device);
/* Replaces NULL with the handle's default stream, and refuses another handle's. */
int stream_resolve(struct accel_device *device, struct accel_stream **stream);

/* stream_state.c */

void stream_put(struct accel_stream *stream);
/* A reference to the end of the stream's work. */
struct point stream_last(struct accel_stream *stream);
typedef int stream_visitor(struct accel_stream *stream, int64_t deadline);
/* Visits the blocking streams that are active now, or the others, until a visit fails. */
int streams_visit_active(struct accel_device *device, bool blocking, stream_visitor *visit,
			 int64_t deadline);
/* Gives a reference to the end of some work that a blocking stream must now be ordered after. */
bool stream_take_predecessor(struct accel_stream *stream, struct point *point);
/*
 * For a point that has succeeded: a reference to failed work that it was ordered after, if nobody
 * has collected that failure yet.
 */
struct point point_failure_before(struct point point);

/* The rest of stream_state.c needs the device's lock. */

void stream_note_submission(struct accel_stream *stream);
void stream_drop_pending(struct accel_stream *stream, struct pending *pending);
/* Drops the pending entries of the operations that have succeeded. */
void stream_retire(struct accel_stream *stream);
void stream_forget_timeline(struct accel_stream *stream);
/* For a stream that has no work left to wait for, and no failure to report. */
void stream_deactivate(struct accel_stream *stream);
/* Redoes the ordering with the default stream, after a failure that may have skipped its waits. */
void stream_forget_order(struct accel_stream *stream);

/*
 * stream_submit.c. Work goes on a stream between stream_begin() and stream_end(), which keep other
 * threads out and order the work with the default stream's.
 */

/* On failure, stream_end() must not be called. */
int stream_begin(struct accel_stream *stream);
void stream_end(struct accel_stream *stream);
/* As stream_end(), and returns a reference to the end of the work that was just added. */
struct point stream_end_at(struct accel_stream *stream);
/* The next three return the driver's negative errno, and set no message. */
int stream_submit(struct accel_stream *stream, struct drm_rvaccel_op *op);
/* Keeps a copy of pending, with references of its own, until the operation is over. */
int stream_submit_pending(struct accel_stream *stream, struct drm_rvaccel_op *op,
			  const struct pending *pending);
/* As queue_submit_with(). */
int stream_submit_with(struct accel_stream *stream, struct drm_rvaccel_op *op,
		       struct drm_rvaccel_queue_submit args);
/* Makes later work wait for a point, and fail if the point does. */
int stream_depend(struct accel_stream *stream, struct point point);
/* Whether stream_depend() would block, in which case the caller should wait before stream_begin(). */
bool stream_depends_on_host(const struct accel_stream *stream, struct point point);
/* After an abort, adds an operation, so that the timeline fails even if all the work had ended. */
int stream_show_failure(struct accel_stream *stream);

/* stream_reader.c */

/* Starts a thread that reads the stream's text while nobody waits. Needs stream_begin(). */
int stream_start_reader(struct accel_stream *stream);
/* Acts on all the stream's events, and ends the lines of the kernels up to a point. */
void stream_read_events(struct accel_stream *stream, uint64_t finished);

/* stream_stacks.c */

/*
 * Gives a start its stacks. Where memory is short it lowers start->cores, unless all of them must
 * run at once. Needs stream_begin().
 */
int stacks_reserve(struct accel_stream *stream, struct rvaccel_start *start, bool all_at_once);
/* Frees an idle stream's stacks if they are too large to keep. */
void stacks_trim(struct accel_stream *stream);
/* Frees a stream's stacks once its work is over. */
void stacks_release(struct accel_stream *stream);

/* await.c */

/* Waits for a point. If it failed, *failure says why, as do the result and its message. */
int point_await(struct point point, int64_t deadline, struct failure *failure);
/* For a point that has succeeded. Returns what point_failure_before() finds, as point_await(). */
int point_check_before(struct point point, struct failure *failure);

/* stream_wait.c */

/* As accel_stream_wait(), for the work up to a point, which it releases. */
int stream_wait_until(struct accel_stream *stream, struct point last, int64_t deadline);
/*
 * What a synchronous call does first. It waits for the default and the blocking streams. It returns
 * the failure of any of them, or of a stream or group that has been freed, without collecting it.
 */
int streams_synchronise(struct accel_device *device);
/* As streams_synchronise(), but it waits for nothing, and so sees only work that has ended. */
int streams_check(struct accel_device *device);

#endif
