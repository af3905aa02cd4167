/* SPDX-License-Identifier: MIT */
/* Passes kernels' lines to the user on a thread of its own, since the print handler may block. */
#ifndef ACCEL_WORK_PRINTER_H
#define ACCEL_WORK_PRINTER_H

#include <accel.h>

struct printer;

int printer_init(struct accel_device *device);
void printer_fini(struct accel_device *device);

/* Starts the thread, before a kernel that may print. */
int printer_start(struct printer *printer);
/* Prints all that is queued, and ends the thread. */
void printer_stop(struct printer *printer);

/* Returns the line's ticket. It never waits, so readers of events call printer_await_room(). */
uint64_t printer_add(struct printer *printer, const char *text, size_t length);
/*
 * Waits briefly for room, and returns whether the queue whose last line has this ticket may add more.
 * Until then its events stay unread, which makes its kernel wait.
 */
bool printer_await_room(struct printer *printer, uint64_t ticket);
/* Waits until a ticket's line is printed, or the printer stalls. */
void printer_catch_up(struct printer *printer, uint64_t ticket);
/* Waits until a ticket's line is printed, or the deadline. */
void printer_wait(struct printer *printer, uint64_t ticket, int64_t deadline);
/* As printer_wait(), for every line that is queued now. */
void printer_flush(struct printer *printer, int64_t deadline);

/* Whether the caller is the print handler. */
bool printer_is_caller(const struct printer *printer);

#endif
