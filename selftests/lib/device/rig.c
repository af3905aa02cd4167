// SPDX-License-Identifier: MIT
#include "rig.h"

static void collect(const char *line, size_t length, void *data)
{
	struct rig *rig = data;

	g_string_append_len(rig->output, line, length);
	rig->lines++;
}

int rig_open(struct rig *rig, const char *program)
{
	*rig = (struct rig){ .output = g_string_new(NULL) };
	return accel_device_open(NULL, &rig->device)					  ?:
		       accel_device_set_print_handler(rig->device, collect, rig)	  ?:
		       accel_program_load_file(rig->device, program, NULL, &rig->program) ?:
		       accel_buffer_alloc(rig->device, RIG_MEMORY_SIZE, ACCEL_MEM_HOST, NULL, &rig->buffer) ?:
		       accel_buffer_map(rig->buffer, &rig->memory) ?:
		       rig_resize_group(rig, accel_device_core_count(rig->device));
}

void rig_close(struct rig *rig)
{
	accel_group_free(rig->group);
	accel_buffer_free(rig->buffer);
	accel_program_free(rig->program);
	accel_device_close(rig->device);
}

int rig_resize_group(struct rig *rig, unsigned int cores)
{
	accel_group_free(rig->group);
	rig->group = NULL;
	return accel_group_alloc(rig->device, cores, NULL, &rig->group);
}

int rig_start(struct rig *rig, const char *name, const struct accel_arg *args, size_t count)
{
	struct accel_kernel *kernel;

	return accel_program_find_kernel(rig->program, name, &kernel) ?:
		       accel_group_start(rig->group, kernel, args, count, NULL);
}

static int run_block(struct rig *rig, const char *name, const struct accel_arg *args, size_t count)
{
	struct accel_launch_config config =
		accel_launch_grid(ACCEL_1D(1), ACCEL_1D(rig->grid_threads));
	struct accel_kernel *kernel;

	config.flags = ACCEL_LAUNCH_WAIT;
	return accel_program_find_kernel(rig->program, name, &kernel) ?:
		       accel_launch(kernel, &config, args, count);
}

int rig_run(struct rig *rig, const char *name, const struct accel_arg *args, size_t count)
{
	if (rig->grid_threads)
		return run_block(rig, name, args, count);
	return rig_start(rig, name, args, count) ?: accel_group_wait(rig->group, RIG_TIMEOUT);
}
