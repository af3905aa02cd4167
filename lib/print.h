/* SPDX-License-Identifier: MIT */
/* Joins the pieces of text that a core sends into whole lines. */
#ifndef ACCEL_PRINT_H
#define ACCEL_PRINT_H

#include <accel.h>

#include "rvaccel_abi.h"

struct line {
	char *text;
	size_t length;
	size_t capacity;
};

/* These call the user's handler, so the device's lock must not be held. */
void print_event(struct accel_device *device, struct line *line, const struct rvaccel_event *event);
/* Ends a line that is unfinished. */
void print_flush(struct accel_device *device, struct line *line);

#endif
