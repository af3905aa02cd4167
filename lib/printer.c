// SPDX-License-Identifier: MIT
#include "printer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "deadline.h"
#include "device.h"
#include "thread.h"

#define MAX_QUEUED_BYTES ((size_t)16 << 20)
#define STALL_TIME NS_PER_SECOND

struct queued_line {
	STAILQ_ENTRY(queued_line) link;
	size_t length;
	char text[];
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

/* Called with the lock, which it drops meanwhile. */
static void call_handler(struct printer *printer, const char *text, size_t length)
{
	const accel_print_handler handler = printer->handler ?: print_to_stdout;
	void *data = printer->data;

	pthread_mutex_unlock(&printer->lock);
	handler(text, length, data);
	pthread_mutex_lock(&printer->lock);
}

static void report_dropped(struct printer *printer)
{
	char notice[128];
	int length = snprintf(notice, sizeof(notice),
			      "[%zu lines of output were dropped: the host was not reading]\n",
			      printer->dropped);

	printer->dropped = 0;
	call_handler(printer, notice, length);
}

static void *print_lines(void *argument)
{
	struct printer *printer = argument;

	own_printer = printer;
	pthread_mutex_lock(&printer->lock);
	while (!printer->closing || !STAILQ_EMPTY(&printer->lines)) {
		struct queued_line *line = STAILQ_FIRST(&printer->lines);

		if (!line) {
			pthread_cond_wait(&printer->changed, &printer->lock);
			continue;
		}
		STAILQ_REMOVE_HEAD(&printer->lines, link);
		call_handler(printer, line->text, line->length);
		if (printer->dropped && STAILQ_EMPTY(&printer->lines))
			report_dropped(printer);
		printer->queued_bytes -= sizeof(*line) + line->length;
		printer->printed++;
		printer->stalled = false;
		pthread_cond_broadcast(&printer->changed);
		free(line);
	}
	pthread_mutex_unlock(&printer->lock);
	return NULL;
}

void printer_init(struct printer *printer)
{
	*printer = (struct printer){ .lock = PTHREAD_MUTEX_INITIALIZER,
				     .changed = PTHREAD_COND_INITIALIZER };
	STAILQ_INIT(&printer->lines);
}

void printer_fini(struct printer *printer)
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
	struct queued_line *line = NULL;
	uint64_t ticket;

	pthread_mutex_lock(&printer->lock);
	if (!printer->has_thread)
		printer->has_thread =
			!thread_start(&printer->thread, "accel-print", print_lines, printer);
	while (printer->queued_bytes > MAX_QUEUED_BYTES && await_progress(printer))
		;
	if (printer->has_thread && printer->queued_bytes <= MAX_QUEUED_BYTES)
		line = malloc(sizeof(*line) + length + 1);
	if (line) {
		line->length = length;
		*(char *)mempcpy(line->text, text, length) = '\0';
		STAILQ_INSERT_TAIL(&printer->lines, line, link);
		printer->queued_bytes += sizeof(*line) + length;
		printer->queued++;
		pthread_cond_broadcast(&printer->changed);
	} else {
		printer->dropped++;
	}
	ticket = printer->queued;
	pthread_mutex_unlock(&printer->lock);
	return ticket;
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

int accel_device_set_print_handler(struct accel_device *device, accel_print_handler handler,
				   void *data)
{
	int ret = device_check(device);

	if (ret)
		return ret;
	pthread_mutex_lock(&device->printer.lock);
	device->printer.handler = handler;
	device->printer.data = data;
	pthread_mutex_unlock(&device->printer.lock);
	return 0;
}
