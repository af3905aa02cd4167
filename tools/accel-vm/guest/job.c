// SPDX-License-Identifier: MIT
/* Reads the host's description of the command. */
#include <stdlib.h>
#include <string.h>

#include "init.h"

void job_receive(struct job *job, int control)
{
	struct message message;

	if (!message_send(control, MESSAGE_READY, 0) || !message_receive(control, &message))
		fail(errno, "the host sent no job");
	job->size = message.value;
	job->fields = malloc(job->size);
	if (!job->fields || !read_all(control, job->fields, job->size))
		fail(errno, "cannot read a job of %zu bytes", job->size);
}

/* Returns the field's next value after previous, which is NULL at first, or NULL at the end. */
static char *next_value(const struct job *job, enum job_field field, char *previous)
{
	char *text = previous ? strchr(previous, 0) + 1 : job->fields;

	for (; text < job->fields + job->size; text = strchr(text, 0) + 1)
		if (*text == (char)field)
			return text + 1;
	return NULL;
}

char **job_list(const struct job *job, enum job_field field)
{
	char *value = NULL;
	size_t count = 0;
	char **list;

	while ((value = next_value(job, field, value)))
		count++;
	list = calloc(count + 1, sizeof(*list));
	if (!list)
		fail(errno, "cannot list %zu values", count);
	for (size_t i = 0; i < count; i++) {
		value = next_value(job, field, value);
		list[i] = value;
	}
	return list;
}

const char *job_text(const struct job *job, enum job_field field)
{
	const char *value = next_value(job, field, NULL);

	if (!value)
		fail(0, "the job has no field '%c'", field);
	return value;
}

uint64_t job_number(const struct job *job, enum job_field field)
{
	return strtoull(job_text(job, field), NULL, 10);
}
