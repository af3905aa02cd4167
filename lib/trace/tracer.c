// SPDX-License-Identifier: MIT
/* The tracer's hooks, the life of a handle's trace, and what becomes of it at fork() and exit(). */
#include "tracer.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/deadline.h"
#include "base/thread.h"

/* What a process that is killed may lose. */
#define FLUSH_INTERVAL (100 * NS_PER_MS)
#define EXIT_PATIENCE_SECONDS 5

struct tracer_list tracers;
static unsigned int handle_count;

/* NULL if it is not set, or is empty. */
static const char *read_variable(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

static int choose_profile(struct tracer *tracer)
{
	const char *mode = read_variable("ACCEL_TRACE_PROFILE");

	tracer->profiles_kernels = mode;
	if (!mode || !strcmp(mode, "sample"))
		return 0;
	tracer->profile_flags = ACCEL_PROFILE_COUNT;
	if (!strcmp(mode, "count"))
		return 0;
	return fail(EINVAL, "ACCEL_TRACE_PROFILE is '%s'; it can be 'sample' or 'count'", mode);
}

/* Keeps the file up to date while the program makes no calls. With no work pending, it sleeps. */
static void *flush_periodically(void *argument)
{
	struct tracer *tracer = argument;

	pthread_mutex_lock(&trace_lock);
	while (!tracer->closing) {
		const int64_t deadline = deadline_after(FLUSH_INTERVAL);

		while (!tracer->closing && deadline_wait(&trace_has_events, &trace_lock, deadline))
			;
		tracer->is_asleep = !work_collect_all(tracer) && !tracer->closing;
		log_flush();
		if (tracer->is_asleep)
			pthread_cond_wait(&trace_has_events, &trace_lock);
		tracer->is_asleep = false;
	}
	pthread_mutex_unlock(&trace_lock);
	return NULL;
}

static int add_device(struct accel_device *device)
{
	struct tracer *tracer;
	int ret = allocate_zeroed(tracer);

	if (ret)
		return ret;
	tracer->device = device;
	STAILQ_INIT(&tracer->spare_work);

	pthread_mutex_lock(&trace_lock);
	clock_init(tracer);
	ret = choose_profile(tracer) ?: log_open(read_variable("ACCEL_TRACE"));
	if (!ret)
		ret = thread_start(&tracer->thread, "accel-trace", flush_periodically, tracer);
	if (!ret) {
		tracer->number = ++handle_count;
		LIST_INSERT_HEAD(&tracers, tracer, link);
		hooks_trace_calls(&accel_hooks);
	}
	pthread_mutex_unlock(&trace_lock);

	if (ret)
		free(tracer);
	return ret;
}

static void remove_device(struct accel_device *device)
{
	struct tracer *tracer;

	pthread_mutex_lock(&trace_lock);
	tracer = tracer_of(device);
	tracer->closing = true;
	pthread_cond_broadcast(&trace_has_events);
	LIST_REMOVE(tracer, link);
	if (LIST_EMPTY(&tracers))
		hooks_trace_calls(NULL);
	log_flush();
	pthread_mutex_unlock(&trace_lock);

	pthread_join(tracer->thread, NULL);
	work_free_all(tracer);
	free(tracer);
}

static void finish_at_exit(void)
{
	struct tracer *tracer;
	struct timespec until;

	/* A signal handler that exits may have interrupted the lock's holder. */
	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec += EXIT_PATIENCE_SECONDS;
	if (pthread_mutex_timedlock(&trace_lock, &until))
		return;
	LIST_FOREACH(tracer, &tracers, link)
		work_collect_all(tracer);
	log_close();
	pthread_mutex_unlock(&trace_lock);
}

/*
 * Opens the trace even with no device open, so that the children append to one file and do not each
 * truncate it. On failure, each child's open reports the error. Other handlers of fork() hold locks
 * that nest inside trace_lock, hence the trylock.
 */
static void share_file_with_children(void)
{
	const char *pattern = read_variable("ACCEL_TRACE");

	if (pthread_mutex_trylock(&trace_lock))
		return;
	if (log_awaits_sharing(pattern))
		log_open(pattern);
	pthread_mutex_unlock(&trace_lock);
}

static void forget_parent(void)
{
	LIST_INIT(&tracers);
	handle_count = 0;
	calls_forget_parent();
	log_forget_parent();
}

__attribute__((visibility("default"))) const struct hooks accel_hooks = {
	.version = RVACCEL_VERSION,
	.add_device = add_device,
	.remove_device = remove_device,
	.finish_open = trace_finish_open,
	.add_queue = trace_add_queue,
	.remove_queue = trace_remove_queue,
	.recover_queue = trace_drain_queue,
	.describe_start = trace_describe_start,
	.send = trace_send,
	.raise_interrupt = trace_raise_interrupt,
	.enter_handler = trace_enter_handler,
	.leave_handler = trace_leave_handler,
	.enter_call = trace_enter_call,
	.leave_call = trace_leave_call,
	.at_exit = finish_at_exit,
	.before_fork = share_file_with_children,
	.after_fork_in_child = forget_parent,
};
