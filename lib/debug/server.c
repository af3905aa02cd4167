// SPDX-License-Identifier: MIT
/* The thread that talks to GDB, one connection at a time. */
#include <sys/param.h>
#include <unistd.h>

#include "target.h"

/* The debug blocks are polled: at first often, so that stepping is quick. */
#define EAGER_POLLS 50
#define EAGER_POLL_US 100
#define POLL_MS 5

static void list_features(struct target *target, const char *text, struct packet *reply)
{
	packet_printf(reply,
		      "PacketSize=%x;QStartNoAckMode+;vContSupported+;no-resumed+;swbreak+;"
		      "qXfer:features:read+;qXfer:threads:read+;qXfer:libraries:read+;"
		      "qXfer:exec-file:read+",
		      PACKET_SIZE);
}

static void stop_acknowledging(struct target *target, const char *text, struct packet *reply)
{
	target->connection.acknowledges = false;
	packet_add_outcome(reply, true);
}

static void select_thread(struct target *target, const char *text, struct packet *reply)
{
	uint64_t id;

	if (scan_number(&text, &id) && id)
		target->selected_thread = id;
	packet_add_outcome(reply, true);
}

static void check_thread(struct target *target, const char *text, struct packet *reply)
{
	uint64_t id;

	packet_add_outcome(reply, scan_number(&text, &id) && id &&
					  (id == target->stepping_thread ||
					   thread_id(target_prefer_thread(target, id)) == id));
}

static void detach(struct target *target, const char *text, struct packet *reply)
{
	target->trigger_count = 0;
	target->attached = false;
	target->stops_on_fault = false;
	control_run_all(target);
	packet_add_outcome(reply, true);
}

/* GDB's kill aborts the kernels, not the host program, whose waits report the abort. */
static void kill_kernels(struct target *target, const char *text, struct packet *reply)
{
	struct debuggee *debuggee;

	TAILQ_FOREACH(debuggee, &target->debuggees, link) {
		if (debuggee_shown(debuggee))
			queue_abort(debuggee->queue);
	}
	detach(target, text, reply);
}

static const struct command {
	const char *name;
	packet_handler *handle;
	const char *answer; /* if it needs no handler */
} commands[] = {
	{ "?", control_report, NULL },
	{ "D", detach, NULL },
	{ "g", inspect_read_registers, NULL },
	{ "Hc", NULL, "OK" },
	{ "Hg", select_thread, NULL },
	{ "m", inspect_read_memory, NULL },
	{ "M", inspect_write_memory, NULL },
	{ "P", inspect_write_register, NULL },
	{ "qAttached", NULL, "1" },
	{ "QStartNoAckMode", stop_acknowledging, NULL },
	{ "qSupported", list_features, NULL },
	{ "qXfer:", xfer_read, NULL },
	{ "T", check_thread, NULL },
	{ "vCont?", NULL, "vCont;c;C;s;S;r" },
	{ "vCont", control_resume, NULL },
	{ "vFile:", xfer_access_file, NULL },
	{ "vKill", kill_kernels, NULL },
	{ "Z", control_add_trigger, NULL },
	{ "z", control_remove_trigger, NULL },
};

/* An unknown packet gets an empty answer. */
static void handle(struct target *target, const char *text, struct packet *reply)
{
	for (size_t i = 0; i < ACCEL_COUNT(commands); i++) {
		if (!scan_word(&text, commands[i].name))
			continue;
		if (commands[i].handle)
			commands[i].handle(target, text, reply);
		else
			packet_printf(reply, "%s", commands[i].answer);
		return;
	}
}

static bool find_stop(struct target *target, bool interrupted, struct packet *reply)
{
	if (!target->exits)
		return control_poll(target, interrupted, reply);
	target->attached = false;
	packet_printf(reply, "W%02x", target->exit_status & UINT8_MAX);
	return true;
}

static void act(struct target *target, enum connection_event event, const struct packet *request)
{
	struct packet reply;

	reply.length = 0;
	if (target->awaits_stop) {
		if (!find_stop(target, event == CONNECTION_INTERRUPT, &reply))
			return;
		target->awaits_stop = false;
	} else if (event == CONNECTION_PACKET) {
		handle(target, request->text, &reply);
	} else {
		return;
	}
	if (!target->awaits_stop)
		connection_send(&target->connection, &reply);
	pthread_cond_broadcast(&target->changed);
}

/* Only this thread changes awaits_stop. */
static void serve_connection(struct target *target)
{
	unsigned int polls = 0;
	struct packet request;

	for (;;) {
		const int timeout_ms = polls < EAGER_POLLS ? 0 : POLL_MS;
		const enum connection_event event =
			connection_receive(&target->connection, &request,
					   target->awaits_stop ? timeout_ms : -1);

		if (event == CONNECTION_CLOSED)
			return;
		pthread_mutex_lock(&target->lock);
		act(target, event, &request);
		pthread_mutex_unlock(&target->lock);
		polls = target->awaits_stop ? MIN(polls + 1, EAGER_POLLS) : 0;
		if (polls && polls < EAGER_POLLS)
			usleep(EAGER_POLL_US);
	}
}

static bool has_kernel(struct target *target)
{
	struct debuggee *debuggee;

	TAILQ_FOREACH(debuggee, &target->debuggees, link) {
		if (debuggee_has_answered(debuggee))
			return true;
	}
	return false;
}

/* GDB is kept waiting for the first kernel, so that it starts with symbols to set breakpoints by. */
static void attach(struct target *target)
{
	pthread_mutex_lock(&target->lock);
	while (target->awaits_gdb && !has_kernel(target)) {
		pthread_mutex_unlock(&target->lock);
		usleep(POLL_MS * 1000);
		pthread_mutex_lock(&target->lock);
	}
	target->awaits_gdb = false;
	pthread_mutex_unlock(&target->lock);
}

/* Without a detach, what was halted stays so for the next connection, and what ran goes on. */
static void disconnect(struct target *target)
{
	pthread_mutex_lock(&target->lock);
	target->trigger_count = 0;
	if (target->awaits_stop) {
		control_halt(target);
		control_run_all(target);
	}
	target->awaits_stop = false;
	target->attached = false;
	pthread_cond_broadcast(&target->changed);
	pthread_mutex_unlock(&target->lock);
}

void *server_main(void *opaque)
{
	struct target *target = opaque;

	for (;;) {
		connection_accept(&target->connection);
		attach(target);
		serve_connection(target);
		disconnect(target);
		connection_close(&target->connection);
	}
	return NULL;
}
