// SPDX-License-Identifier: MIT
#include "work/printer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/deadline.h"
#include "base/thread.h"
#include "driver/handle.h"

#define MAX_QUEUED_BYTES ((size_t)16 << 20)
/* A reader that waits for room looks this often whether its queue has stopped. */
#define ROOM_WAIT_TIME (20 * NS_PER_MS)
#define STALL_TIME NS_PER_SECOND

struct queued_line {
	STAILQ_ENTRY(queued_line) link;
	size_t length;
	char text[];
};

struct printer {
	pthread_mutex_t lock; /* guards the rest; nothing is taken under it */
	pthread_cond_t changed;
	accel_print_handler handler;
	void *data;
	STAILQ_HEAD(, queued_line) lines;
	size_t queued_bytes;
	/* Lines ever queued and printed. A line's ticket is its position in that count. */
	_Atomic uint64_t queued;
	uint64_t printed;
	bool stalled; /* the line being printed has taken too long to wait for */
	bool closing;
	bool has_thread;
	pthread_t thread;
};

static _Thread_local const struct printer *own_printer;

bool printer_is_caller(const struct printer *printer)
{
	return own_printer == printer;
}

static void print_to_stdout(const char *line, size_t length, void *data)
{
	/* Flushed, so that the last words of a kernel that hangs are seen. */
	fwrite(line, 1, length, stdout);
	fflush(stdout);
}

static void *print_lines(void *argument)
{
	struct printer *printer = argument;

	own_printer = printer;
	pthread_mutex_lock(&printer->lock);
	while (!printer->closing || !STAILQ_EMPTY(&printer->lines)) {
		struct queued_line *line = STAILQ_FIRST(&printer->lines);
		const accel_print_handler handler = printer->handler ?: print_to_stdout;
		void *data = printer->data;

		if (!line) {
			pthread_cond_wait(&printer->changed, &printer->lock);
			continue;
		}
		STAILQ_REMOVE_HEAD(&printer->lines, link);
		pthread_mutex_unlock(&printer->lock);
		handler(line->text, line->length, data);
		pthread_mutex_lock(&printer->lock);
		printer->queued_bytes -= sizeof(*line) + line->length;
		printer->printed++;
		printer->stalled = false;
		pthread_cond_broadcast(&printer->changed);
		free(line);
	}
	pthread_mutex_unlock(&printer->lock);
	return NULL;
}

int printer_init(struct accel_device *device)
{
	const int ret = allocate_zeroed(device->printer);

	if (!ret)
		*device->printer = (struct printer){
			.lock = PTHREAD_MUTEX_INITIALIZER,
			.changed = PTHREAD_COND_INITIALIZER,
			.lines = STAILQ_HEAD_INITIALIZER(device->printer->lines),
		};
	return ret;
}

void printer_fini(struct accel_device *device)
{
	free(device->printer);
}

int printer_start(struct printer *printer)
{
	int ret = 0;

	pthread_mutex_lock(&printer->lock);
	if (!printer->has_thread)
		ret = thread_start(&printer->thread, "accel-print", print_lines, printer);
	printer->has_thread = !ret;
	pthread_mutex_unlock(&printer->lock);
	return ret;
}

void printer_stop(struct printer *printer)
{
	pthread_mutex_lock(&printer->lock);
	printer->closing = true;
	pthread_cond_broadcast(&printer->changed);
	pthread_mutex_unlock(&printer->lock);
	if (printer->has_thread)
		pthread_join(printer->thread, NULL);
}

/* Waits for one more line to be printed, and returns false if the printer has stalled. */
static bool await_progress(struct printer *printer)
{
	const int64_t deadline = deadline_after(STALL_TIME);
	const uint64_t printed = printer->printed;

	while (!printer->stalled && printer->printed == printed) {
		if (!deadline_wait(&printer->changed, &printer->lock, deadline))
			printer->stalled = printer->printed == printed;
	}
	return !printer->stalled;
}

uint64_t printer_add(struct printer *printer, const char *text, size_t length)
{
	struct queued_line *line;
	uint64_t ticket;

	pthread_mutex_lock(&printer->lock);
	/* There is no thread only if the program's notes wrongly say that it cannot print. */
	line = printer->has_thread ? malloc(sizeof(*line) + length + 1) : NULL;
	if (line) {
		line->length = length;
		*(char *)mempcpy(line->text, text, length) = '\0';
		STAILQ_INSERT_TAIL(&printer->lines, line, link);
		printer->queued_bytes += sizeof(*line) + length;
		printer->queued++;
		pthread_cond_broadcast(&printer->changed);
	}
	ticket = printer->queued;
	pthread_mutex_unlock(&printer->lock);
	return ticket;
}

bool printer_await_room(struct printer *printer, uint64_t ticket)
{
	bool has_room, in_time = true;
	int64_t deadline = 0;

	pthread_mutex_lock(&printer->lock);
	for (;;) {
		has_room = printer->queued_bytes <= MAX_QUEUED_BYTES || printer->printed >= ticket;
		if (has_room || !in_time)
			break;
		deadline = deadline ?: deadline_after(ROOM_WAIT_TIME);
		in_time = deadline_wait(&printer->changed, &printer->lock, deadline);
	}
	pthread_mutex_unlock(&printer->lock);
	return has_room;
}

void printer_catch_up(struct printer *printer, uint64_t ticket)
{
	pthread_mutex_lock(&printer->lock);
	while (printer->printed < ticket && await_progress(printer))
		;
	pthread_mutex_unlock(&printer->lock);
}

void printer_wait(struct printer *printer, uint64_t ticket, int64_t deadline)
{
	pthread_mutex_lock(&printer->lock);
	while (printer->printed < ticket && !printer_is_caller(printer) &&
	       deadline_wait(&printer->changed, &printer->lock, deadline))
		;
	pthread_mutex_unlock(&printer->lock);
}

void printer_flush(struct printer *printer, int64_t deadline)
{
	printer_wait(printer, printer->queued, deadline);
}

int accel_device_set_print_handler(struct accel_device *device, accel_print_handler handler,
				   void *data)
{
	int ret = device_check(device);

	if (ret)
		return ret;
	pthread_mutex_lock(&device->printer->lock);
	device->printer->handler = handler;
	device->printer->data = data;
	pthread_mutex_unlock(&device->printer->lock);
	return 0;
}
