// SPDX-License-Identifier: MIT
/* The debugger's hooks: they start the server, and keep track of the programs and queues. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/thread.h"
#include "driver/hooks.h"
#include "target.h"

static struct target target = {
	.lock = PTHREAD_MUTEX_INITIALIZER,
	.changed = PTHREAD_COND_INITIALIZER,
	.debuggees = TAILQ_HEAD_INITIALIZER(target.debuggees),
	.next_thread = IDLE_THREAD + 1,
	.stops_on_fault = true,
};

/* GDB can hear of the exit only once it has resumed. */
static void report_exit(int status, void *unused)
{
	if (target.owner != getpid())
		return;
	connection_remove_socket(&target.connection);
	pthread_mutex_lock(&target.lock);
	target.exits = true;
	target.exit_status = status;
	while (target.attached)
		pthread_cond_wait(&target.changed, &target.lock);
	pthread_mutex_unlock(&target.lock);
}

static int start_server(const char *place)
{
	const char *stop = getenv("ACCEL_GDB_STOP");
	pthread_t server;
	int ret;

	target.awaits_gdb = !stop || !*stop || !strcmp(stop, "start");
	if (!target.awaits_gdb && strcmp(stop, "fault") != 0)
		return fail(EINVAL, "ACCEL_GDB_STOP is '%s', not 'start' or 'fault'", stop);
	target.runs_new_kernels = !target.awaits_gdb;
	ret = connection_listen(&target.connection, place);
	if (ret)
		return ret;
	ret = thread_start(&server, "accel-gdb", server_main, &target);
	if (ret) {
		connection_unlisten(&target.connection);
		return ret;
	}
	pthread_detach(server);
	__atomic_store_n(&target.owner, getpid(), __ATOMIC_RELAXED);
	on_exit(report_exit, NULL);
	return 0;
}

static int add_device(struct accel_device *device)
{
	const pid_t owner = __atomic_load_n(&target.owner, __ATOMIC_RELAXED);
	int ret = 0;

	/* A forked child has no server. */
	if (owner && owner != getpid())
		return HOOKS_DECLINED;
	pthread_mutex_lock(&target.lock);
	if (!target.owner)
		ret = start_server(secure_getenv("ACCEL_GDB"));
	pthread_mutex_unlock(&target.lock);
	return ret;
}

static int add_program(const struct accel_program *program)
{
	struct debugged_program *listed;
	const int ret = allocate_zeroed(listed);

	if (ret)
		return ret;
	pthread_mutex_lock(&target.lock);
	listed->program = program;
	listed->serial = ++target.programs_loaded;
	LIST_INSERT_HEAD(&target.programs, listed, link);
	target.programs_changed = true;
	/* GDB must set its breakpoints in the program before any of it runs. */
	if (target.awaits_stop && target.resumes_all)
		control_request_halt(&target);
	pthread_mutex_unlock(&target.lock);
	return 0;
}

static void remove_program(const struct accel_program *program)
{
	struct debugged_program *listed;

	pthread_mutex_lock(&target.lock);
	LIST_FOREACH(listed, &target.programs, link) {
		if (listed->program == program) {
			control_drop_breakpoints(&target, program);
			LIST_REMOVE(listed, link);
			break;
		}
	}
	pthread_mutex_unlock(&target.lock);
	free(listed);
}

static struct debuggee *find_debuggee(const struct queue *queue)
{
	struct debuggee *debuggee;

	TAILQ_FOREACH(debuggee, &target.debuggees, link) {
		if (debuggee->queue == queue)
			break;
	}
	return debuggee;
}

static void add_debuggee(struct debuggee *debuggee)
{
	debuggee->first_thread = target.next_thread;
	target.next_thread += RVACCEL_MAX_CORES;
	TAILQ_INSERT_TAIL(&target.debuggees, debuggee, link);
	control_adopt(&target, debuggee);
}

/* The request was for a kernel that has failed, or been aborted while it waited for GDB. */
static bool has_outlived_request(const struct debuggee *debuggee)
{
	if (debuggee->passes_fault)
		return !debuggee_shown(debuggee);
	return target.runs_new_kernels && debuggee_has_answered(debuggee) &&
	       !debuggee_start_under_way(debuggee);
}

static int prepare_start(struct queue *queue, struct drm_rvaccel_op *op)
{
	struct debuggee *debuggee;
	int ret = 0;

	pthread_mutex_lock(&target.lock);
	debuggee = find_debuggee(queue);
	if (!debuggee) {
		ret = debuggee_new(queue, &debuggee);
		if (!ret)
			add_debuggee(debuggee);
	} else if (has_outlived_request(debuggee)) {
		control_adopt(&target, debuggee);
	}
	if (!ret)
		ret = debuggee_add_start(debuggee, op);
	pthread_mutex_unlock(&target.lock);
	return ret;
}

static void cancel_start(struct queue *queue)
{
	pthread_mutex_lock(&target.lock);
	debuggee_cancel_start(find_debuggee(queue));
	pthread_mutex_unlock(&target.lock);
}

static void remove_queue(struct queue *queue)
{
	struct debuggee *debuggee;

	pthread_mutex_lock(&target.lock);
	debuggee = find_debuggee(queue);
	if (debuggee) {
		TAILQ_REMOVE(&target.debuggees, debuggee, link);
		debuggee_free(debuggee);
	}
	pthread_mutex_unlock(&target.lock);
}

__attribute__((visibility("default"))) const struct hooks accel_hooks = {
	.version = RVACCEL_VERSION,
	.add_device = add_device,
	.add_program = add_program,
	.remove_program = remove_program,
	.remove_queue = remove_queue,
	.prepare_start = prepare_start,
	.cancel_start = cancel_start,
};
