// SPDX-License-Identifier: MIT
#include "debug.h"

int debug_add_device(struct accel_device *device)
{
	return 0;
}

void debug_add_program(struct accel_program *program)
{
}

void debug_remove_program(struct accel_program *program)
{
}

int debug_add_start(struct queue *queue, struct drm_rvaccel_op *op)
{
	return 0;
}

void debug_remove_queue(struct queue *queue)
{
}
