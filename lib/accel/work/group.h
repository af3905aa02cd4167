/* SPDX-License-Identifier: MIT */
/* A kernel group, its virtual cores and their interrupts. The device's lock guards what changes. */
#ifndef ACCEL_WORK_GROUP_H
#define ACCEL_WORK_GROUP_H

#include "driver/handle.h"
#include "driver/memory.h"
#include "work/output.h"
#include "driver/queue.h"

#define GROUP_STACK_HEADROOM (UINT64_C(64) << 10)

struct handler {
	accel_interrupt_handler function;
	void *data;
};

struct accel_interrupt {
	struct accel_core *core;
	TAILQ_ENTRY(accel_interrupt) link; /* in the group's untaken ones */
	enum accel_interrupt_type kind;
	uint32_t code;
	bool taken; /* a handler or a polling thread has it, and has not cleared it */
	pthread_t taker;
};

struct accel_core {
	struct accel_device *device;
	struct accel_group *group;
	unsigned int index;
	enum accel_core_state state;
	struct handler handler;
	struct accel_interrupt interrupt; /* a core has one at a time */
};

enum group_state {
	GROUP_IDLE,
	GROUP_RUNNING,
	GROUP_ABORTING, /* the queue has failed, and its fault event is still to come */
	GROUP_FINISHING, /* the group's thread has seen the last event */
};

/* A thread that waits for the kernel that is running now, whatever is started after it. */
struct group_waiter {
	LIST_ENTRY(group_waiter) link;
	bool done;
	struct failure failure;
};

struct accel_group {
	struct accel_device *device;
	LIST_ENTRY(accel_group) link;
	struct accel_group_options options;
	struct queue queue;
	struct rvaccel_mailbox *mailboxes;
	struct memory stacks;
	pthread_t thread;
	pthread_cond_t woken;
	bool may_pause; /* waiters are polling its kernels, so the thread may sleep */
	bool is_paused;
	struct output output;
	int poll_fd; /* negative until it is asked for */
	bool poll_fd_readable;

	enum group_state state;
	bool growing_stacks; /* a start has dropped the lock for that */
	const struct accel_kernel *kernel; /* with a reference to its program, unless idle */
	struct accel_stream *stream; /* where the last kernel was started, if anywhere */
	struct point after; /* the end of that stream's earlier work */
	struct point idle; /* what that stream waits for: the host signals it, after the handlers */
	bool quiet; /* no handler, poll(), stream or output needs the kernel's events */
	unsigned int cores_ended;
	unsigned int stale_ends; /* end events in the ring, of kernels that a waiter polled */
	struct failure failure;
	struct handler handler;
	TAILQ_HEAD(, accel_interrupt) untaken;
	LIST_HEAD(, group_waiter) waiters;
	const struct accel_group *handler_awaits; /* the group that a handler is waiting for */
	bool free_deferred; /* freed from a handler while busy, and torn down later */

	unsigned int core_count;
	struct accel_core cores[];
};

/* A handle's groups. */
struct groups {
	LIST_HEAD(, accel_group) all;
	pthread_cond_t changed; /* the state or interrupts of any of them */
};

/* group.c */

int groups_init(struct accel_device *device);
void groups_fini(struct accel_device *device);
void groups_free_all(struct accel_device *device);
/* Gives each core a new stack of this size. Nobody may start the group meanwhile. */
int group_replace_stacks(struct accel_group *group, uint64_t size);

/* group_state.c */

/* The group whose thread this is, or NULL. */
extern _Thread_local struct accel_group *own_group;
/* Whether the caller is a handler of any of the handle's groups. */
bool caller_is_group_handler(const struct accel_device *device);
void groups_cancel_on_stream(const struct accel_stream *stream);

/* The rest of group_state.c needs the device's lock. */

/* Wakes whoever waits on the group's state or interrupts. */
void group_notify(struct accel_group *group);
/* Waits for group_notify(), and returns false once the deadline has passed. */
bool group_await_change(struct accel_group *group, int64_t deadline);
/* Ends a pause of the group's thread, so that events are read at once. */
void group_wake_thread(struct accel_group *group);
/* For a handler or a poll() that comes while a kernel may be running. */
void group_end_quiet(struct accel_group *group);
/* Whether the group cannot go on until the caller, a handler, returns. */
bool group_awaits_caller(const struct accel_group *group);
/* -EDEADLK if a wait for the group until the deadline could only hang. */
int group_check_can_finish(const struct accel_group *group, int64_t deadline);
int group_fail_timeout(const struct accel_group *group);
/* Stops a running kernel whose failure has been set. */
int group_stop(struct accel_group *group);
/* Stops the kernel, if one is running, as the user's abort. */
int group_cancel(struct accel_group *group);
/* Marks all cores idle and forgets the interrupts that nobody has taken. */
void group_drop_interrupts(struct accel_group *group);
/* Passes the failure of a group that is being freed on to the device's next wait. */
void group_orphan_failure(struct accel_group *group);
/* The first of a handle's groups that is not idle, on the stream if one is given; or NULL. */
struct accel_group *groups_find_busy(struct accel_device *device,
				     const struct accel_stream *stream);
/* Marks the failures of a stream's groups as collected, since the stream reports the same. */
void groups_collect_on_stream(const struct accel_stream *stream);
void groups_leave_stream(const struct accel_stream *stream);

/* group_thread.c */

/* The thread ends when the group's queue is destroyed. */
int group_start_thread(struct accel_group *group);
/* Finishes a quiet kernel if it ends during a short spin. Needs the lock, and drops it meanwhile. */
void group_try_to_finish(struct accel_group *group, int64_t deadline);

/* group_wait.c */

/* Waits for the groups that were started on a stream or, with no stream, for all. */
int groups_wait(struct accel_device *device, const struct accel_stream *stream, int64_t deadline);
/* Collects one failure: of a stream or group that has been freed, or else of an idle group. */
int groups_collect_failure(struct accel_device *device);

static inline uint64_t group_stack_size(const struct accel_group *group)
{
	return group->stacks.range.size / group->core_count;
}

static inline const struct handler *core_handler(const struct accel_core *core)
{
	return core->handler.function ? &core->handler : &core->group->handler;
}

/* Gives an interrupt to the calling thread, to clear. */
static inline void interrupt_take(struct accel_interrupt *interrupt)
{
	interrupt->taken = true;
	interrupt->taker = pthread_self();
}

#endif
