// SPDX-License-Identifier: MIT
/* Halting and resuming all the kernels, and telling GDB why they have stopped. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "target.h"

#define QUOTE(text) #text
#define STRING(macro) QUOTE(macro)
#define TRIGGER_LIMIT             \
	"the device has " STRING( \
		RVACCEL_DEBUG_TRIGGERS) " for all their locations and the watchpoints."

/* What a vCont packet wants of a thread. */
struct action {
	bool resumes;
	bool passes_signal;
	bool steps_once;
	uint64_t step_start, step_end;
};

static void run(struct target *target, struct debuggee *debuggee, bool with_triggers)
{
	struct rvaccel_debug_request *request = &debuggee->block->request;

	for (uint32_t core = 0; core < RVACCEL_MAX_CORES; core++) {
		request->controls[core].flags &= ~RVACCEL_DEBUG_CORE_CATCHES;
		if (target->stops_on_fault && !debuggee->passes_fault)
			request->controls[core].flags |= RVACCEL_DEBUG_CORE_CATCHES;
	}
	memcpy(request->triggers, target->triggers, sizeof(request->triggers));
	request->trigger_count = with_triggers ? target->trigger_count : 0;
	request->core = 0;
	debuggee->resumed = true;
	debuggee_request(debuggee, RVACCEL_DEBUG_RUN);
	debuggee->run = debuggee->block->requested;
}

static void run_freely(struct target *target, struct debuggee *debuggee)
{
	for (uint32_t core = 0; core < RVACCEL_MAX_CORES; core++)
		debuggee->block->request.controls[core] =
			(struct rvaccel_debug_control){ .flags = RVACCEL_DEBUG_CORE_RUNS };
	debuggee->passes_fault = false;
	run(target, debuggee, true);
}

static void request_halt(struct debuggee *debuggee)
{
	debuggee->block->request.core = 0;
	debuggee_request(debuggee, RVACCEL_DEBUG_HALT);
}

void control_adopt(struct target *target, struct debuggee *debuggee)
{
	if (target->runs_new_kernels)
		run_freely(target, debuggee);
	else
		request_halt(debuggee);
}

void control_run_all(struct target *target)
{
	struct debuggee *debuggee;

	target->runs_new_kernels = true;
	TAILQ_FOREACH(debuggee, &target->debuggees, link)
		run_freely(target, debuggee);
}

void control_request_halt(struct target *target)
{
	struct debuggee *debuggee;

	target->runs_new_kernels = false;
	TAILQ_FOREACH(debuggee, &target->debuggees, link)
		request_halt(debuggee);
}

void control_halt(struct target *target)
{
	struct debuggee *debuggee;

	control_request_halt(target);
	TAILQ_FOREACH(debuggee, &target->debuggees, link) {
		const uint64_t before = debuggee->shown_point;
		struct rvaccel_debug *block = debuggee->block;

		debuggee->shown_point = debuggee_await_answer(debuggee) ? block->answer.point : 0;
		/* Cancel any step if a different kernel is now halted. */
		for (uint32_t core = 0; debuggee->shown_point != before && core < RVACCEL_MAX_CORES;
		     core++)
			block->request.controls[core].step_size = 0;
	}
}

static struct rvaccel_debug_control *control_of(struct thread thread)
{
	return &thread.debuggee->block->request.controls[thread.core];
}

static bool was_resumed(struct thread thread)
{
	return thread.debuggee->resumed && control_of(thread)->flags & RVACCEL_DEBUG_CORE_RUNS;
}

static const struct rvaccel_trigger *find_trigger(const struct target *target,
						  const struct rvaccel_fault *cause)
{
	for (uint32_t i = 0; i < target->trigger_count; i++) {
		const struct rvaccel_trigger *trigger = &target->triggers[i];

		if (trigger->access & cause->access &&
		    cause->address - trigger->address < trigger->size)
			return trigger;
	}
	return NULL;
}

/* A step that ends at the barrier, while other cores are held, has no stop of its own. */
static bool has_stepped(struct thread thread)
{
	const struct rvaccel_debug_control *control = control_of(thread);
	const struct rvaccel_debug_core *core = thread_core(thread);

	return control->step_size &&
	       (core->stop == RVACCEL_STOP_STEP ||
		(core->stop == RVACCEL_STOP_NONE &&
		 core->registers.pc - control->step_start >= control->step_size));
}

static enum gdb_signal signal_for(uint32_t error)
{
	switch (error) {
	case RVACCEL_ERROR_UNMAPPED:
	case RVACCEL_ERROR_PROTECTION:
	case RVACCEL_ERROR_STACK_OVERFLOW:
		return GDB_SIGSEGV;
	case RVACCEL_ERROR_MISALIGNED:
	case RVACCEL_ERROR_BUS:
		return GDB_SIGBUS;
	case RVACCEL_ERROR_ILLEGAL_INSTRUCTION:
		return GDB_SIGILL;
	case RVACCEL_ERROR_BREAKPOINT:
		return GDB_SIGTRAP;
	default:
		return GDB_SIGABRT;
	}
}

static void report(struct target *target, uint32_t id, enum gdb_signal signal, struct packet *reply)
{
	target->reported_thread = target->selected_thread = id;
	packet_printf(reply, "T%02xthread:%x;", signal, id);
}

/* For a stop that no core caused. */
static void report_halt(struct target *target, enum gdb_signal signal, struct packet *reply)
{
	const struct thread selected = target_prefer_thread(target, target->selected_thread);

	report(target, target->stepping_thread ?: thread_id(selected), signal, reply);
}

static void report_trigger(struct target *target, struct thread thread,
			   const struct rvaccel_trigger *trigger, struct packet *reply)
{
	static const char *const kinds[] = {
		[RVACCEL_ACCESS_READ] = "rwatch",
		[RVACCEL_ACCESS_WRITE] = "watch",
		[RVACCEL_ACCESS_READ | RVACCEL_ACCESS_WRITE] = "awatch",
	};

	report(target, thread_id(thread), GDB_SIGTRAP, reply);
	if (trigger->access == RVACCEL_ACCESS_EXECUTE)
		packet_printf(reply, "swbreak:;");
	else
		packet_printf(reply, "%s:%" PRIx64 ";", kinds[trigger->access],
			      (uint64_t)thread_core(thread)->cause.address);
}

/* GDB's console takes a line only while it awaits a stop. */
static void print_to_gdb(struct target *target, const char *line)
{
	struct packet packet = { .length = 1, .text = "O" };

	packet_add_hex(&packet, line, strlen(line));
	packet_add_hex(&packet, "\n", 1);
	connection_send(&target->connection, &packet);
}

static void report_fault(struct target *target, struct thread thread, struct packet *reply)
{
	const struct rvaccel_fault *cause = &thread_core(thread)->cause;

	if (target->awaits_stop && cause->error != RVACCEL_ERROR_BREAKPOINT) {
		struct failure failure;
		char subject[sizeof("Core 4294967295")];

		snprintf(subject, sizeof(subject), "Core %u", thread.core);
		failure_from_fault(&failure, subject, cause);
		print_to_gdb(target, failure.message);
	}
	report(target, thread_id(thread), signal_for(cause->error), reply);
}

static bool report_own_stop(struct target *target, struct thread thread, struct packet *reply)
{
	const struct rvaccel_debug_core *core = thread_core(thread);
	const struct rvaccel_trigger *trigger = find_trigger(target, &core->cause);

	/* A function that GDB calls returns to a breakpoint on the stack, which cannot be fetched. */
	if (trigger &&
	    (core->stop == RVACCEL_STOP_TRIGGER ||
	     (core->stop == RVACCEL_STOP_FAULT && core->cause.access == RVACCEL_ACCESS_EXECUTE)))
		report_trigger(target, thread, trigger, reply);
	else if (core->stop == RVACCEL_STOP_FAULT)
		report_fault(target, thread, reply);
	else
		return false;
	return true;
}

/* A halt request can overwrite a run request before the device reads it. The stops are then stale. */
static bool has_run(struct thread thread)
{
	return was_resumed(thread) && thread.debuggee->block->answer.run == thread.debuggee->run;
}

/* Whether the stepping core has ended. It may have begun another kernel since. */
static bool step_has_ended(struct target *target)
{
	const struct thread thread = target_find_thread(target, target->stepping_thread);

	return target->stepping_thread && (!thread.debuggee || !control_of(thread)->step_size);
}

/* GDB hears of one stop at a time. The others recur when their cores go on. */
static bool report_any_stop(struct target *target, struct packet *reply)
{
	struct thread thread = { 0 };

	if (step_has_ended(target)) {
		report_halt(target, GDB_SIGTRAP, reply);
		return true;
	}
	while (target_next_thread(target, &thread)) {
		if (has_run(thread) && has_stepped(thread)) {
			report(target, thread_id(thread), GDB_SIGTRAP, reply);
			return true;
		}
	}
	while (target_next_thread(target, &thread))
		if (has_run(thread) && report_own_stop(target, thread, reply))
			return true;
	return false;
}

void control_report(struct target *target, const char *text, struct packet *reply)
{
	struct thread thread = { 0 };

	target->attached = true;
	target->stops_on_fault = true;
	target->stepping_thread = 0;
	control_halt(target);
	target->programs_changed = false;
	while (target_next_thread(target, &thread))
		if (report_own_stop(target, thread, reply))
			return;
	report(target, thread_id(target_prefer_thread(target, IDLE_THREAD)), GDB_SIGNONE, reply);
}

/* Whether a core that GDB has resumed can do anything without those that it holds. */
static bool can_go_on(struct debuggee *debuggee)
{
	for (struct thread thread = { debuggee, 0 }; thread.core < RVACCEL_MAX_CORES; thread.core++)
		if (debuggee_has_thread(debuggee, thread.core) && was_resumed(thread) &&
		    thread_core(thread)->registers.state != RVACCEL_CORE_AT_BARRIER)
			return true;
	return false;
}

/*
 * Resumes after a halt that has nothing to report. If GDB stepped one core and that waits at the
 * barrier, the other cores run too, ignoring breakpoints. Returns false if nothing that GDB resumed
 * is left.
 */
static bool resume_silently(struct target *target)
{
	struct debuggee *debuggee;
	bool any = target->resumes_all;

	target->runs_new_kernels = target->resumes_all;
	TAILQ_FOREACH(debuggee, &target->debuggees, link) {
		bool has_waiter = false;

		for (struct thread thread = { debuggee, 0 }; thread.core < RVACCEL_MAX_CORES;
		     thread.core++)
			has_waiter |= debuggee_has_thread(debuggee, thread.core) &&
				      was_resumed(thread) && control_of(thread)->step_size;
		if (target->resumes_all && !debuggee->resumed) {
			run_freely(target, debuggee);
		} else if (target->resumes_all || can_go_on(debuggee)) {
			run(target, debuggee, true);
			any = true;
		} else if (has_waiter) {
			for (uint32_t core = 0; core < RVACCEL_MAX_CORES; core++)
				debuggee->block->request.controls[core].flags |=
					RVACCEL_DEBUG_CORE_RUNS;
			run(target, debuggee, false);
			any = true;
		}
	}
	return any;
}

/* GDB has to hear of a new program before that runs, and will then resume again. */
static bool must_report_programs(const struct target *target)
{
	return target->programs_changed && target->resumes_all;
}

static bool needs_attention(struct target *target)
{
	struct debuggee *debuggee;
	bool runs = target->resumes_all;

	TAILQ_FOREACH(debuggee, &target->debuggees, link) {
		if (debuggee->resumed && debuggee_has_answered(debuggee))
			return true;
		runs |= debuggee->resumed && debuggee_shown(debuggee);
	}
	return !runs || must_report_programs(target) || step_has_ended(target);
}

bool control_poll(struct target *target, bool interrupted, struct packet *reply)
{
	if (!interrupted && !needs_attention(target))
		return false;
	control_halt(target);
	if (must_report_programs(target) && !interrupted) {
		target->programs_changed = false;
		report_halt(target, GDB_SIGTRAP, reply);
		packet_printf(reply, "library:;");
	} else if (report_any_stop(target, reply)) {
		return true;
	} else if (interrupted) {
		report_halt(target, GDB_SIGINT, reply);
	} else if (resume_silently(target)) {
		return false;
	} else {
		packet_printf(reply, "N");
	}
	return true;
}

static bool scan_action(const char **text, struct action *action)
{
	uint64_t signal = GDB_SIGNONE;

	*action = (struct action){ .resumes = true, .steps_once = **text == 's' || **text == 'S' };
	if (scan_word(text, "r"))
		return scan_pair(text, &action->step_start, &action->step_end);
	if (!scan_word(text, "c") && !scan_word(text, "s") &&
	    !((scan_word(text, "C") || scan_word(text, "S")) && scan_number(text, &signal)))
		return false;
	action->passes_signal = signal != GDB_SIGNONE;
	return true;
}

/* The first in a vCont packet that is for the thread, or for all. Returns false if it is bad. */
static bool find_action(const char *text, uint32_t id, struct action *found)
{
	*found = (struct action){ 0 };
	while (scan_word(&text, ";")) {
		struct action action;
		uint64_t named = id;

		if (!scan_action(&text, &action) ||
		    (scan_word(&text, ":") && !scan_word(&text, "-1") &&
		     !scan_number(&text, &named)))
			return false;
		if (named == id && !found->resumes)
			*found = action;
	}
	return !*text;
}

/* An ebreak in the program is there to be continued from. */
static void skip_ebreak(struct thread thread)
{
	static const uint8_t ebreak[] = { 0x73, 0x00, 0x10, 0x00 }, compressed[] = { 0x02, 0x90 };
	struct rvaccel_debug_core *core = thread_core(thread);
	uint8_t bytes[sizeof(ebreak)] = { 0 };

	if (core->stop != RVACCEL_STOP_FAULT || core->cause.error != RVACCEL_ERROR_BREAKPOINT)
		return;
	debuggee_access(thread.debuggee, thread.core, core->registers.pc, bytes, sizeof(bytes),
			RVACCEL_DEBUG_READ);
	if (!memcmp(bytes, ebreak, sizeof(ebreak)))
		core->registers.pc += sizeof(ebreak);
	else if (!memcmp(bytes, compressed, sizeof(compressed)))
		core->registers.pc += sizeof(compressed);
	debuggee_set_registers(thread.debuggee, thread.core);
}

static struct rvaccel_debug_control control_for(struct thread thread, struct action action)
{
	const uint64_t size = action.step_end - action.step_start;
	struct rvaccel_debug_control control = { .flags = RVACCEL_DEBUG_CORE_RUNS };
	const uint64_t pc = thread_core(thread)->registers.pc;

	if (size <= UINT32_MAX && pc - action.step_start < size) {
		control.step_start = action.step_start;
		control.step_size = size;
	} else if (action.steps_once || action.step_end) {
		control.step_start = pc;
		control.step_size = 1;
	}
	return control;
}

static void resume(struct target *target, struct debuggee *debuggee, const char *text)
{
	bool runs = target->resumes_all;

	/* GDB gives a signal only once, even if its resume was put off. */
	if (debuggee->resumed)
		debuggee->passes_fault = false;
	for (struct thread thread = { debuggee, 0 }; thread.core < RVACCEL_MAX_CORES;
	     thread.core++) {
		struct action action;

		*control_of(thread) = (struct rvaccel_debug_control){
			.flags = target->resumes_all ? RVACCEL_DEBUG_CORE_RUNS : 0
		};
		if (!debuggee_has_thread(debuggee, thread.core) ||
		    !find_action(text, thread_id(thread), &action) || !action.resumes)
			continue;
		if (action.passes_signal)
			debuggee->passes_fault |= thread_core(thread)->stop == RVACCEL_STOP_FAULT;
		else if (thread_id(thread) == target->reported_thread)
			skip_ebreak(thread);
		*control_of(thread) = control_for(thread, action);
		if (control_of(thread)->step_size)
			target->stepping_thread = thread_id(thread);
		runs = true;
	}
	debuggee->resumed = false;
	if (runs && !must_report_programs(target))
		run(target, debuggee, true);
}

void control_resume(struct target *target, const char *text, struct packet *reply)
{
	struct debuggee *debuggee;
	struct action of_the_rest;

	if (!find_action(text, 0, &of_the_rest)) {
		packet_add_outcome(reply, false);
		return;
	}
	target->awaits_stop = true;
	if (target->refused_trigger)
		print_to_gdb(target, "Some breakpoints were not set: " TRIGGER_LIMIT);
	target->refused_trigger = false;
	target->resumes_all = of_the_rest.resumes;
	target->stepping_thread = 0;
	target->runs_new_kernels = target->resumes_all && !must_report_programs(target);
	TAILQ_FOREACH(debuggee, &target->debuggees, link)
		resume(target, debuggee, text);
}

static bool scan_trigger(const char *text, struct rvaccel_trigger *trigger)
{
	static const uint32_t accesses[] = { RVACCEL_ACCESS_EXECUTE, RVACCEL_ACCESS_EXECUTE,
					     RVACCEL_ACCESS_WRITE, RVACCEL_ACCESS_READ,
					     RVACCEL_ACCESS_READ | RVACCEL_ACCESS_WRITE };
	uint64_t type, address, size;

	if (!scan_number(&text, &type) || type >= ACCEL_COUNT(accesses) || !scan_word(&text, ",") ||
	    !scan_pair(&text, &address, &size) || size > UINT32_MAX)
		return false;
	*trigger = (struct rvaccel_trigger){
		.address = address,
		.size = accesses[type] == RVACCEL_ACCESS_EXECUTE ? 1 : size,
		.access = accesses[type],
	};
	return true;
}

void control_add_trigger(struct target *target, const char *text, struct packet *reply)
{
	const bool added = target->trigger_count < RVACCEL_DEBUG_TRIGGERS &&
			   scan_trigger(text, &target->triggers[target->trigger_count]);

	target->refused_trigger |= target->trigger_count == RVACCEL_DEBUG_TRIGGERS;
	target->trigger_count += added;
	packet_add_outcome(reply, added);
}

void control_drop_breakpoints(struct target *target, const struct accel_program *program)
{
	for (uint32_t i = target->trigger_count; i--;)
		if (target->triggers[i].access == RVACCEL_ACCESS_EXECUTE &&
		    target_find_program(target, target->triggers[i].address) == program)
			target->triggers[i] = target->triggers[--target->trigger_count];
}

void control_remove_trigger(struct target *target, const char *text, struct packet *reply)
{
	struct rvaccel_trigger trigger;
	const bool is_valid = scan_trigger(text, &trigger);

	for (uint32_t i = 0; is_valid && i < target->trigger_count; i++) {
		if (!memcmp(&target->triggers[i], &trigger, sizeof(trigger))) {
			target->triggers[i] = target->triggers[--target->trigger_count];
			break;
		}
	}
	packet_add_outcome(reply, is_valid);
}
