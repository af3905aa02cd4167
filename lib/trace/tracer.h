/* SPDX-License-Identifier: MIT */
/* What the parts of the trace share. All of it needs trace_lock. */
#ifndef ACCEL_TRACE_TRACER_H
#define ACCEL_TRACE_TRACER_H

#include "driver/hooks.h"
#include "driver/queue.h"
#include "log.h"
#include "profile/recording.h"
#include "rvaccel_program.h"

/* One operation, from its submission until it is in the log. */
struct work {
	STAILQ_ENTRY(work) link;
	/* Where the device writes its times: a profile block, or two timestamps. */
	void *slot;
	uint64_t slot_address;

	enum drm_rvaccel_op_type type;
	int64_t submitted;
	uint32_t flow; /* from the call, or zero */
	/* The queue holds the reference. The slot is complete once the timeline reaches last. */
	struct point point;
	uint64_t last;
	bool has_begun; /* in the log */

	union {
		struct {
			const char *name;
			const char *unit;
			uint64_t amount;
		} transfer;
		struct {
			char *name;
			unsigned int cores;
			struct rvaccel_grid grid; /* zeroes for a group's */
			struct recording *recording; /* whose block is used instead of the slot */
		} kernel;
	};
};

STAILQ_HEAD(work_list, work);

struct queue_trace {
	LIST_ENTRY(queue_trace) link;
	struct tracer *tracer;
	enum queue_role role;
	unsigned int number; /* among the handle's of its role */
	struct work_list submitted;
	struct track track;
	struct track core_tracks[RVACCEL_MAX_CORES];

	/* These are the submitter's alone, and need no lock. */
	struct work *refused; /* a transfer that the driver refused after its first timestamp */
	struct {
		const struct accel_kernel *kernel;
		unsigned int cores;
		const struct rvaccel_grid *grid;
		struct recording *recording;
	} next_start;
};

/* The trace of one handle. */
struct tracer {
	LIST_ENTRY(tracer) link;
	struct accel_device *device;
	unsigned int number; /* among the process's handles */
	bool profiles_kernels;
	uint32_t profile_flags;
	pthread_t thread;
	bool is_asleep; /* the thread, which has no work to look after */
	bool closing;

	int64_t clock_offset; /* the host's clock less the device's */
	int64_t calibrated;

	LIST_HEAD(, queue_trace) queues;
	unsigned int queue_counts[QUEUE_ROLES];
	SLIST_HEAD(, work_chunk) chunks;
	struct work_list spare_work;
};

LIST_HEAD(tracer_list, tracer);
extern struct tracer_list tracers;

static inline struct tracer *tracer_of(const struct accel_device *device)
{
	struct tracer *tracer = LIST_FIRST(&tracers);

	while (tracer->device != device)
		tracer = LIST_NEXT(tracer, link);
	return tracer;
}

/* clock.c */
void clock_init(struct tracer *tracer);
/* Follows drift, and the jump that a pause of the guest makes. It is cheap if it is not due. */
void clock_update(struct tracer *tracer, int64_t now);

static inline int64_t clock_to_host(const struct tracer *tracer, uint64_t device_time)
{
	return (int64_t)device_time + tracer->clock_offset;
}

/* calls.c: starts an arrow from the thread's call and returns it, or zero outside a call. */
uint32_t call_start_flow(int64_t time);
/* The time, for an event of the thread's that is logged later. It needs no lock. */
int64_t call_time(void);
void calls_forget_parent(void);

/* work.c: logs what has begun or ended, and returns whether there is more to come. */
bool work_collect_all(struct tracer *tracer);
void work_free_all(struct tracer *tracer);

/* Hooks, from calls.c and work.c. They take trace_lock themselves. */
__typeof__(*accel_hooks.finish_open) trace_finish_open;
__typeof__(*accel_hooks.enter_call) trace_enter_call;
__typeof__(*accel_hooks.leave_call) trace_leave_call;
__typeof__(*accel_hooks.enter_handler) trace_enter_handler, trace_leave_handler;
__typeof__(*accel_hooks.add_queue) trace_add_queue;
__typeof__(*accel_hooks.remove_queue) trace_remove_queue, trace_drain_queue;
__typeof__(*accel_hooks.describe_start) trace_describe_start;
__typeof__(*accel_hooks.send) trace_send;
__typeof__(*accel_hooks.raise_interrupt) trace_raise_interrupt;

/* slices.c */

/* Logs the beginning of work that is not over, if it has begun. */
void slice_show_progress(struct queue_trace *queue, struct work *work);
/* Logs work that is over, with its enum rvaccel_error. */
void slice_finish(struct queue_trace *queue, struct work *work, uint32_t error);
void slice_mark_interrupt(struct queue_trace *queue, const struct rvaccel_event *event);

#endif
