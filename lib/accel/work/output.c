// SPDX-License-Identifier: MIT
#include "work/output.h"

#include <stdlib.h>
#include <sys/param.h>

#define MAX_LINE_LENGTH 65536
#define FIRST_CAPACITY 256

void output_fini(struct output *output)
{
	for (size_t i = 0; i < ACCEL_COUNT(output->lines); i++)
		free(output->lines[i].text);
}

static void end_line(struct output *output, struct line *line)
{
	if (line->length)
		line->text[line->length] = '\n';
	output->ticket =
		printer_add(output->printer, line->length ? line->text : "\n", line->length + 1);
	line->length = 0;
}

static void flush(struct output *output, struct line *line)
{
	if (line->length)
		end_line(output, line);
}

static bool make_room(struct line *line)
{
	size_t capacity = MAX(2 * line->capacity, FIRST_CAPACITY);
	char *text;

	if (line->length < line->capacity)
		return true;
	if (capacity > MAX_LINE_LENGTH)
		return false;
	text = realloc(line->text, capacity + 1); /* and a newline */
	if (!text)
		return false;
	line->text = text;
	line->capacity = capacity;
	return true;
}

static void add_character(struct output *output, struct line *line, char character)
{
	if (character == '\n') {
		end_line(output, line);
		return;
	}
	if (!make_room(line))
		flush(output, line);
	if (line->capacity)
		line->text[line->length++] = character;
}

void output_add(struct output *output, const struct rvaccel_event *event)
{
	struct line *line;

	if (event->core >= ACCEL_COUNT(output->lines))
		return;
	line = &output->lines[event->core];
	if (event->point != line->point || event->kind == RVACCEL_EVENT_END)
		flush(output, line);
	line->point = event->point;
	if (event->kind != RVACCEL_EVENT_TEXT)
		return;
	for (size_t i = 0; i < MIN(event->text_size, sizeof(event->text)); i++)
		add_character(output, line, (char)event->text[i]);
}

void output_finish(struct output *output, uint64_t point)
{
	for (size_t i = 0; i < ACCEL_COUNT(output->lines); i++) {
		if (output->lines[i].point <= point)
			flush(output, &output->lines[i]);
	}
}
