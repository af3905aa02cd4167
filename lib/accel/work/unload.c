// SPDX-License-Identifier: MIT
/* Freeing a program whose kernels may still be running. */
#include "driver/hooks.h"
#include "program/program.h"
#include "work/group.h"
#include "work/stream.h"

/* The end of the stream's last launch from the program, if it has one. */
static bool find_launch(const struct accel_stream *stream, const struct accel_program *program,
			struct point *end)
{
	const struct pending *pending;

	TAILQ_FOREACH_REVERSE(pending, &stream->pending, pending_list, link) {
		if (pending->kernel && pending->kernel->program == program) {
			*end = (struct point){ stream->last.timeline, pending->point };
			return true;
		}
	}
	return false;
}

/* Needs the device's lock. The driver then takes the memory back with no further call. */
static void free_after_kernels(struct accel_program *program)
{
	const struct accel_device *device = program->device;
	struct point ends[device->limits.max_queues];
	const struct accel_stream *stream;
	const struct accel_group *group;
	size_t count = 0;

	for (size_t i = 0; i < ACCEL_COUNT(device->streams->active); i++) {
		TAILQ_FOREACH(stream, &device->streams->active[i], active_link)
			count += find_launch(stream, program, &ends[count]);
	}
	LIST_FOREACH(group, &device->groups->all, link) {
		if (group->kernel && group->kernel->program == program)
			ends[count++] = group->queue.last;
	}
	program_free_memory(program, ends, count);
}

void accel_program_free(struct accel_program *program)
{
	TRACE_VOID_CALL(accel_program_free, program);
	if (!program || device_is_inherited(program->device))
		return;
	device_lock(program->device);
	if (program->references > 1)
		free_after_kernels(program);
	device_unlock(program->device);
	device_free_child(program->device, &program->child);
}
