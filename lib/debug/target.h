/* SPDX-License-Identifier: MIT */
/*
 * All the process's kernels, as the one program that GDB debugs. Each core of a halted kernel is a
 * thread, and each loaded program a shared library.
 */
#ifndef ACCEL_DEBUG_TARGET_H
#define ACCEL_DEBUG_TARGET_H

#include <pthread.h>

#include "program/program.h"
#include "debuggee.h"
#include "connection.h"

/* GDB needs a thread even when no kernel is under way. */
#define IDLE_THREAD 1

/* In GDB's own numbering. */
enum gdb_signal {
	GDB_SIGNONE = 0,
	GDB_SIGINT = 2,
	GDB_SIGILL = 4,
	GDB_SIGTRAP = 5,
	GDB_SIGABRT = 6,
	GDB_SIGBUS = 10,
	GDB_SIGSEGV = 11,
};

struct debugged_program {
	LIST_ENTRY(debugged_program) link;
	const struct accel_program *program;
	uint64_t serial; /* never reused, since GDB remembers files by name */
};

struct thread {
	struct debuggee *debuggee; /* NULL for the idle thread */
	uint32_t core;
};

/* Functions that take the target need its lock. */
struct target {
	/* The device's lock may be held around this one, and none is taken under it. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	pid_t owner; /* the process that listens, or zero */
	TAILQ_HEAD(, debuggee) debuggees;
	uint32_t next_thread;
	LIST_HEAD(, debugged_program) programs;
	uint64_t programs_loaded;
	bool programs_changed; /* since GDB was told */

	bool awaits_gdb; /* the first kernel is held until it attaches */
	bool stops_on_fault;
	bool runs_new_kernels;
	bool refused_trigger; /* GDB shows no error for a refused breakpoint in a library */
	uint32_t trigger_count;
	struct rvaccel_trigger triggers[RVACCEL_DEBUG_TRIGGERS];

	bool attached;
	bool awaits_stop; /* GDB has resumed something */
	bool resumes_all; /* it has not named only some threads */
	/* A step is reported on its thread, so that stays listed until the next resume, even if it ends. */
	uint32_t stepping_thread;
	uint32_t reported_thread;
	uint32_t selected_thread;
	bool exits;
	int exit_status;

	struct connection connection; /* the server's alone */
};

static inline uint32_t thread_id(struct thread thread)
{
	return thread.debuggee ? thread.debuggee->first_thread + thread.core : IDLE_THREAD;
}

static inline struct rvaccel_debug_core *thread_core(struct thread thread)
{
	return &thread.debuggee->block->cores[thread.core];
}

/* target.c */
/* Steps from a zeroed thread through all that are cores, and returns false after the last. */
bool target_next_thread(struct target *target, struct thread *thread);
/* The idle thread, unless a core has that id. */
struct thread target_find_thread(struct target *target, uint64_t id);
/* The thread with that id, or else the first core, or else the idle thread. */
struct thread target_prefer_thread(struct target *target, uint64_t id);
const struct accel_program *target_find_program(const struct target *target, uint64_t address);

/* Answers the packet whose text follows its name. */
typedef void packet_handler(struct target *target, const char *text, struct packet *reply);

/* control.c */
/* Lets a debuggee's kernels run, or holds them, as the target does with new ones. */
void control_adopt(struct target *target, struct debuggee *debuggee);
void control_request_halt(struct target *target);
void control_halt(struct target *target);
void control_run_all(struct target *target);
/* GDB does not remove a freed program's breakpoints, and another program may be loaded there. */
void control_drop_breakpoints(struct target *target, const struct accel_program *program);
/* While GDB awaits a stop: returns whether there is one, which the reply then describes. */
bool control_poll(struct target *target, bool interrupted, struct packet *reply);
packet_handler control_report, control_resume, control_add_trigger, control_remove_trigger;

/* inspect.c */
packet_handler inspect_read_registers, inspect_write_register;
packet_handler inspect_read_memory, inspect_write_memory;

/* xfer.c */
packet_handler xfer_read, xfer_access_file;

/* server.c */
void *server_main(void *opaque);

#endif
