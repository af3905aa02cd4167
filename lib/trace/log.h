/* SPDX-License-Identifier: MIT */
/* The process's events on their way to the file, in the Trace Event Format's JSON. */
#ifndef ACCEL_TRACE_LOG_H
#define ACCEL_TRACE_LOG_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * The least gap between events, in ns, that survives a viewer's rounding to microseconds in a double.
 */
#define MIN_TIME_STEP 2

/*
 * Guards all of the trace's state, and everything below needs it. It nests inside a device's lock,
 * and is never held while waiting for the device.
 */
extern pthread_mutex_t trace_lock;
/* Broadcast when there starts to be something to flush. */
extern pthread_cond_t trace_has_events;

/* A row of the timeline: a thread, a queue or a core. */
struct track {
	uint32_t id;
	unsigned int named_in; /* the log generation in which its name was last written */
	int64_t latest;
};

enum phase {
	PHASE_BEGIN = 'B',
	PHASE_END = 'E',
	PHASE_INSTANT = 'i',
	PHASE_METADATA = 'M',
	PHASE_FLOW_START = 's',
	PHASE_FLOW_FINISH = 'f',
};

/* Goes on with the file that a value of ACCEL_TRACE names, or changes to it. */
int log_open(const char *pattern);
/* Whether this process and its children would all write to one file that is not open yet. */
bool log_awaits_sharing(const char *pattern);
/* In a child of fork(), without the lock: drops what is the parent's to write. */
void log_forget_parent(void);
void log_flush(void);
/* Flushes, and writes nothing more. */
void log_close(void);

/* False until a track has been given its name in the present file. */
bool log_knows_track(const struct track *track);
void log_name_track(struct track *track, const char *name);
/* The nearest time that follows all the track's others, since viewers reorder those that tie. */
int64_t track_advance(struct track *track, int64_t time);

/* An event is log_event(), then its members, then log_end(). Times are CLOCK_MONOTONIC's. */
void log_event(enum phase phase, const struct track *track, int64_t time);
/* As log_event(), with a category and a name. The members that follow are its arguments. */
void log_named_event(enum phase phase, const struct track *track, int64_t time,
		     const char *category, const char *name);
/* A long value loses its end. */
void log_string(const char *key, const char *value);
void log_number(const char *key, int64_t value);
void log_enter(const char *key);
void log_leave(void);
void log_end(void);

/* One end of an arrow, in the slice that is open on the track at that time. */
void log_flow(enum phase phase, const struct track *track, int64_t time, uint32_t flow);

#endif
