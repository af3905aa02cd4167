/* SPDX-License-Identifier: MIT */
/* Passes kernels' lines to the user on a thread of its own, since the user's end may block. */
#ifndef ACCEL_PRINTER_H
#define ACCEL_PRINTER_H

#include <accel.h>
#include <pthread.h>
#include <sys/queue.h>

struct printer {
	pthread_mutex_t lock; /* guards the rest; nothing is taken under it */
	pthread_cond_t changed;
	accel_print_handler handler;
	void *data;
	STAILQ_HEAD(, queued_line) lines;
	size_t queued_bytes;
	/* Lines ever queued and printed. A line's ticket is the first just after it is queued. */
	_Atomic uint64_t queued;
	uint64_t printed;
	bool stalled; /* the line being printed has taken too long to wait for */
	bool closing;
	bool has_thread;
	pthread_t thread;
};

void printer_init(struct printer *printer);
/* Before a kernel that may print starts. It has a sentence. */
int printer_start(struct printer *printer);
/* Prints all that is queued first. */
void printer_fini(struct printer *printer);

/* Returns the line's ticket. It never waits, so readers of events call printer_await_room(). */
uint64_t printer_add(struct printer *printer, const char *text, size_t length);
/*
 * Whether the source whose last line has this ticket may add more, within a moment. While it may
 * not, its events stay unread, which makes its kernel wait.
 */
bool printer_await_room(struct printer *printer, uint64_t ticket);
/* Waits until a ticket's line is printed, or the printer stalls. */
void printer_catch_up(struct printer *printer, uint64_t ticket);
/* Waits until it is printed, or the deadline. */
void printer_wait(struct printer *printer, uint64_t ticket, int64_t deadline);

/* Whether the caller is its print handler. */
bool printer_is_caller(const struct printer *printer);

#endif
