/* SPDX-License-Identifier: MIT */
/* The device as the driver sees it: registers, commands and reset, and the threads' main loops. */
#ifndef RVACCEL_CONTROL_H
#define RVACCEL_CONTROL_H

#include "save/area.h"

struct command_ring {
	struct window window;
	uint32_t doorbell;
	uint32_t completed;
	bool active; /* command has been read and has not completed */
	struct rvaccel_command command;
};

struct control {
	pthread_t thread;
	bool has_thread;
	struct command_ring commands;

	/* Registers that no other part holds. */
	uint64_t command_ring; /* its bus address */
	uint32_t counter_high[RVACCEL_COUNTER_COUNT];
};

/* command.c */
void command_doorbell(struct model *model, uint32_t value);
bool command_step(struct model *model);
void device_fail(struct model *model, const char *reason);

/* control.c */
void *control_main(void *opaque);
void control_free_objects(struct model *model);
void device_reset(struct model *model);
bool device_is_gone(struct model *model);

/* worker.c */
void *worker_main(void *opaque);

#endif
