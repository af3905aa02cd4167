// SPDX-License-Identifier: MIT
/* The host's threads in the trace: their calls, and the handlers that they run. */
#include <sys/prctl.h>
#include <unistd.h>

#include "base/deadline.h"
#include "tracer.h"

#define THREAD_NAME_SIZE 16

static _Thread_local struct track thread_track;
static _Thread_local bool in_call;

/* Needs the lock. */
static struct track *own_track(void)
{
	if (!thread_track.id || !log_knows_track(&thread_track)) {
		char name[THREAD_NAME_SIZE] = "";

		prctl(PR_GET_NAME, name);
		thread_track.id = gettid();
		log_name_track(&thread_track, name);
	}
	return &thread_track;
}

int64_t call_time(void)
{
	return track_advance(&thread_track, deadline_after(0));
}

void calls_forget_parent(void)
{
	thread_track.id = 0;
}

uint32_t call_start_flow(int64_t time)
{
	static uint32_t last_flow;

	if (!in_call)
		return 0;
	last_flow = last_flow + 1 ?: 1;
	log_flow(PHASE_FLOW_START, own_track(), time, last_flow);
	return last_flow;
}

static void begin_call(const char *name, int64_t time)
{
	pthread_mutex_lock(&trace_lock);
	log_named_event(PHASE_BEGIN, own_track(), time, "call", name);
	log_end();
	pthread_mutex_unlock(&trace_lock);
}

static void end_slice(int result)
{
	const int64_t time = call_time();

	pthread_mutex_lock(&trace_lock);
	log_event(PHASE_END, own_track(), time);
	if (result < 0) {
		log_enter("args");
		log_number("result", result);
		log_string("error", accel_last_error());
	}
	log_end();
	/* Once the last handle has closed, there is no thread to flush this later. */
	if (LIST_EMPTY(&tracers))
		log_flush();
	pthread_mutex_unlock(&trace_lock);
}

bool trace_enter_call(const char *name)
{
	if (in_call)
		return false;
	in_call = true;
	begin_call(name, call_time());
	return true;
}

void trace_leave_call(int result)
{
	in_call = false;
	/* Otherwise this is a child that a callback forked, and the slice is its parent's. */
	if (thread_track.id)
		end_slice(result);
}

void trace_finish_open(int64_t start)
{
	if (in_call)
		return;
	begin_call("accel_device_open", track_advance(&thread_track, start));
	end_slice(0);
}

void trace_enter_handler(const struct accel_interrupt *interrupt)
{
	static const char *const names[] = {
		[ACCEL_INTERRUPT_END_OF_KERNEL] = "end-of-kernel handler",
		[ACCEL_INTERRUPT_SOFTWARE] = "interrupt handler",
		[ACCEL_INTERRUPT_FAULT] = "fault handler",
	};
	const int64_t time = call_time();

	pthread_mutex_lock(&trace_lock);
	log_named_event(PHASE_BEGIN, own_track(), time, "handler",
			names[accel_interrupt_kind(interrupt)]);
	log_number("core", accel_core_index(accel_interrupt_core(interrupt)));
	log_number("code", accel_interrupt_code(interrupt));
	log_end();
	pthread_mutex_unlock(&trace_lock);
}

void trace_leave_handler(const struct accel_interrupt *interrupt)
{
	end_slice(0);
}
