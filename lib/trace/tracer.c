// SPDX-License-Identifier: MIT
/* The life of a handle's trace, and what becomes of it at fork() and exit(). */
#include "tracer.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../deadline.h"
#include "../thread.h"

/* What a process that is killed may lose. */
#define FLUSH_INTERVAL (100 * NS_PER_MS)
#define EXIT_PATIENCE_SECONDS 5

static LIST_HEAD(, tracer) tracers;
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

/* Keeps the file up to date while the program makes no calls, and sleeps while it is. */
static void *keep_up(void *argument)
{
	struct tracer *tracer = argument;

	pthread_mutex_lock(&trace_lock);
	while (!tracer->closing) {
		const int64_t deadline = deadline_after(FLUSH_INTERVAL);

		while (!tracer->closing && deadline_wait(&trace_stirred, &trace_lock, deadline))
			;
		tracer->is_asleep = !work_collect_all(tracer) && !tracer->closing;
		log_flush();
		if (tracer->is_asleep)
			pthread_cond_wait(&trace_stirred, &trace_lock);
		tracer->is_asleep = false;
	}
	pthread_mutex_unlock(&trace_lock);
	return NULL;
}

int trace_add_device(struct accel_device *device)
{
	const char *pattern = read_variable("ACCEL_TRACE");
	struct tracer *tracer;
	int ret;

	if (!pattern)
		return 0;
	tracer = calloc(1, sizeof(*tracer));
	if (!tracer)
		return fail_memory();
	tracer->device = device;
	STAILQ_INIT(&tracer->spare_work);

	pthread_mutex_lock(&trace_lock);
	ret = choose_profile(tracer) ?: clock_init(tracer);
	if (!ret)
		ret = log_open(pattern) ?:
			      thread_start(&tracer->thread, "accel-trace", keep_up, tracer);
	if (!ret) {
		tracer->number = ++handle_count;
		LIST_INSERT_HEAD(&tracers, tracer, link);
		traced_devices++;
	}
	pthread_mutex_unlock(&trace_lock);

	if (ret)
		free(tracer);
	else
		device->tracer = tracer;
	return ret;
}

void trace_remove_device(struct accel_device *device)
{
	struct tracer *tracer = device->tracer;

	pthread_mutex_lock(&trace_lock);
	tracer->closing = true;
	pthread_cond_broadcast(&trace_stirred);
	LIST_REMOVE(tracer, link);
	traced_devices--;
	log_flush();
	pthread_mutex_unlock(&trace_lock);

	pthread_join(tracer->thread, NULL);
	work_free_all(tracer);
	free(tracer);
}

static __attribute__((destructor)) void finish_at_exit(void)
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
 * A parent that has no device holds the file open, so that its children do not each start it afresh.
 * If it cannot, they report that. Other handlers of fork() hold locks that nest inside the trace's,
 * so this must not wait for it.
 */
static void share_file_with_children(void)
{
	const char *pattern = read_variable("ACCEL_TRACE");

	if (!pattern || pthread_mutex_trylock(&trace_lock))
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

static __attribute__((constructor)) void watch_for_forks(void)
{
	pthread_atfork(share_file_with_children, NULL, forget_parent);
}
