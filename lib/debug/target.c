// SPDX-License-Identifier: MIT
/* Starts the server when it is asked for, and keeps track of the programs and queues. */
#include "target.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../device.h"
#include "../thread.h"

static struct target the_target = {
	.lock = PTHREAD_MUTEX_INITIALIZER,
	.changed = PTHREAD_COND_INITIALIZER,
	.debuggees = TAILQ_HEAD_INITIALIZER(the_target.debuggees),
	.next_thread = IDLE_THREAD + 1,
	.catches = true,
};

/* GDB can hear of the exit only once it has resumed. */
static void report_exit(int status, void *opaque)
{
	struct target *target = opaque;

	if (target->owner != getpid())
		return;
	link_remove_socket(&target->link);
	pthread_mutex_lock(&target->lock);
	target->exits = true;
	target->exit_status = status;
	while (target->attached)
		pthread_cond_wait(&target->changed, &target->lock);
	pthread_mutex_unlock(&target->lock);
}

static int start_server(struct target *target, const char *place)
{
	const char *stop = getenv("ACCEL_GDB_STOP");
	pthread_t server;
	int ret;

	target->awaits_gdb = !stop || !*stop || !strcmp(stop, "start");
	if (!target->awaits_gdb && strcmp(stop, "fault") != 0)
		return fail(EINVAL, "ACCEL_GDB_STOP is '%s', not 'start' or 'fault'", stop);
	target->runs_new_kernels = !target->awaits_gdb;
	ret = link_listen(&target->link, place);
	if (ret)
		return ret;
	ret = thread_start(&server, "accel-gdb", server_main, target);
	if (ret) {
		link_unlisten(&target->link);
		return ret;
	}
	pthread_detach(server);
	__atomic_store_n(&target->owner, getpid(), __ATOMIC_RELAXED);
	on_exit(report_exit, target);
	return 0;
}

static int check_support(struct accel_device *device)
{
	struct drm_rvaccel_counters counters;
	struct drm_rvaccel_query query = { DRM_RVACCEL_QUERY_COUNTERS, sizeof(counters),
					   (uintptr_t)&counters };
	const int ret = device_ioctl(device, DRM_IOCTL_RVACCEL_QUERY, &query);

	if (ret)
		return device_fail(device, ret, "prepare for GDB");
	if (!counters.clock_ns)
		return fail(EOPNOTSUPP, "ACCEL_GDB needs hardware 1.2, and a driver that knows it");
	return 0;
}

int debug_add_device(struct accel_device *device)
{
	struct target *target = &the_target;
	const pid_t owner = __atomic_load_n(&target->owner, __ATOMIC_RELAXED);
	const char *place = secure_getenv("ACCEL_GDB");
	int ret;

	/* A forked child has no server. */
	if (!place || !*place || (owner && owner != getpid()))
		return 0;
	ret = check_support(device);
	pthread_mutex_lock(&target->lock);
	if (!ret && !target->owner)
		ret = start_server(target, place);
	pthread_mutex_unlock(&target->lock);
	device->debugged = !ret;
	return ret;
}

void debug_add_program(struct accel_program *program)
{
	struct target *target = &the_target;

	pthread_mutex_lock(&target->lock);
	program->debugged = (struct debugged_program){ .program = program,
						       .serial = ++target->programs_loaded };
	LIST_INSERT_HEAD(&target->programs, &program->debugged, link);
	target->programs_changed = true;
	/* GDB must set its breakpoints in the program before any of it runs. */
	if (target->awaits_stop && target->resumes_all)
		control_request_halt(target);
	pthread_mutex_unlock(&target->lock);
}

void debug_remove_program(struct accel_program *program)
{
	struct target *target = &the_target;

	pthread_mutex_lock(&target->lock);
	control_drop_breakpoints(target, program);
	LIST_REMOVE(&program->debugged, link);
	pthread_mutex_unlock(&target->lock);
}

static struct debuggee *find_debuggee(struct target *target, const struct queue *queue)
{
	struct debuggee *debuggee;

	TAILQ_FOREACH(debuggee, &target->debuggees, link) {
		if (debuggee->queue == queue)
			break;
	}
	return debuggee;
}

static void add_debuggee(struct target *target, struct debuggee *debuggee)
{
	debuggee->first_thread = target->next_thread;
	target->next_thread += RVACCEL_MAX_CORES;
	TAILQ_INSERT_TAIL(&target->debuggees, debuggee, link);
	control_adopt(target, debuggee);
}

/* The request was for a kernel that has failed, or been aborted while it waited for GDB. */
static bool has_outlived_request(const struct target *target, const struct debuggee *debuggee)
{
	if (debuggee->passes_fault)
		return !debuggee_shown(debuggee);
	return target->runs_new_kernels && debuggee_has_answered(debuggee) &&
	       !debuggee_start_under_way(debuggee);
}

int debug_add_start(struct queue *queue, struct drm_rvaccel_op *op)
{
	struct target *target = &the_target;
	struct debuggee *debuggee;
	int ret = 0;

	pthread_mutex_lock(&target->lock);
	debuggee = find_debuggee(target, queue);
	if (!debuggee) {
		ret = debuggee_new(queue, &debuggee);
		if (!ret)
			add_debuggee(target, debuggee);
	} else if (has_outlived_request(target, debuggee)) {
		control_adopt(target, debuggee);
	}
	if (!ret)
		ret = debuggee_add_start(debuggee, op);
	pthread_mutex_unlock(&target->lock);
	return ret;
}

void debug_cancel_start(struct queue *queue)
{
	struct target *target = &the_target;

	pthread_mutex_lock(&target->lock);
	debuggee_cancel_start(find_debuggee(target, queue));
	pthread_mutex_unlock(&target->lock);
}

void debug_remove_queue(struct queue *queue)
{
	struct target *target = &the_target;
	struct debuggee *debuggee;

	pthread_mutex_lock(&target->lock);
	debuggee = find_debuggee(target, queue);
	if (debuggee) {
		TAILQ_REMOVE(&target->debuggees, debuggee, link);
		debuggee_free(debuggee);
	}
	pthread_mutex_unlock(&target->lock);
}

bool target_next_thread(struct target *target, struct thread *thread)
{
	if (thread->debuggee)
		thread->core++;
	else
		*thread = (struct thread){ TAILQ_FIRST(&target->debuggees), 0 };
	while (thread->debuggee && !debuggee_has_thread(thread->debuggee, thread->core))
		if (++thread->core >= RVACCEL_MAX_CORES)
			*thread = (struct thread){ TAILQ_NEXT(thread->debuggee, link), 0 };
	return thread->debuggee;
}

struct thread target_find_thread(struct target *target, uint64_t id)
{
	struct thread thread = { 0 };

	while (target_next_thread(target, &thread) && thread_id(thread) != id)
		continue;
	return thread;
}

struct thread target_prefer_thread(struct target *target, uint64_t id)
{
	struct thread thread = target_find_thread(target, id);

	if (!thread.debuggee)
		target_next_thread(target, &thread);
	return thread;
}

const struct accel_program *target_find_program(const struct target *target, uint64_t address)
{
	const struct debugged_program *listed;

	LIST_FOREACH(listed, &target->programs, link) {
		if (address - listed->program->address < listed->program->image.size)
			return listed->program;
	}
	return NULL;
}
