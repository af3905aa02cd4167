// SPDX-License-Identifier: MIT
#include "print.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "device.h"

#define MAX_LINE_LENGTH 65536
#define FIRST_CAPACITY 256
/* For a newline and a NUL. */
#define ENDING_SIZE 2

int accel_device_set_print_handler(struct accel_device *device, accel_print_handler handler,
				   void *data)
{
	int ret = device_check(device);

	if (ret)
		return ret;
	device_lock(device);
	device->print_handler = handler;
	device->print_data = data;
	device_unlock(device);
	return 0;
}

static void print_to_stdout(const char *line, size_t length, void *data)
{
	/* Flushed, so that the last words of a kernel that hangs are seen. */
	fwrite(line, 1, length, stdout);
	fflush(stdout);
}

static void emit(struct accel_device *device, const char *text, size_t length)
{
	accel_print_handler handler;
	void *data;

	device_lock(device);
	handler = device->print_handler ?: print_to_stdout;
	data = device->print_data;
	device_unlock(device);
	handler(text, length, data);
}

static void end_line(struct accel_device *device, struct line *line)
{
	if (!line->length) {
		emit(device, "\n", 1);
		return;
	}
	line->text[line->length] = '\n';
	line->text[line->length + 1] = '\0';
	emit(device, line->text, line->length + 1);
	line->length = 0;
}

void print_flush(struct accel_device *device, struct line *line)
{
	if (line->length)
		end_line(device, line);
}

static bool make_room(struct line *line)
{
	size_t capacity = MAX(2 * line->capacity, FIRST_CAPACITY);
	char *text;

	if (line->length < line->capacity)
		return true;
	if (capacity > MAX_LINE_LENGTH)
		return false;
	text = realloc(line->text, capacity + ENDING_SIZE);
	if (!text)
		return false;
	line->text = text;
	line->capacity = capacity;
	return true;
}

static void add_character(struct accel_device *device, struct line *line, char character)
{
	if (character == '\n') {
		end_line(device, line);
		return;
	}
	if (!make_room(line))
		print_flush(device, line);
	if (line->capacity)
		line->text[line->length++] = character;
}

static void report_loss(struct accel_device *device, const struct rvaccel_event *event)
{
	char notice[128];
	int length =
		snprintf(notice, sizeof(notice),
			 "[core %u: %s%u bytes of output were dropped: the host was not reading]\n",
			 event->core, event->text_lost == UINT16_MAX ? "at least " : "",
			 event->text_lost);

	emit(device, notice, length);
}

void print_event(struct accel_device *device, struct line *line, const struct rvaccel_event *event)
{
	if (event->text_lost) {
		print_flush(device, line);
		report_loss(device, event);
	}
	if (event->kind != RVACCEL_EVENT_TEXT)
		return;
	for (size_t i = 0; i < MIN(event->text_size, sizeof(event->text)); i++)
		add_character(device, line, (char)event->text[i]);
}
