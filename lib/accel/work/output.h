/* SPDX-License-Identifier: MIT */
/* Joins the pieces of text that a queue's cores send into whole lines. */
#ifndef ACCEL_WORK_OUTPUT_H
#define ACCEL_WORK_OUTPUT_H

#include <stdatomic.h>

#include "work/printer.h"
#include "rvaccel_abi.h"

struct line {
	char *text;
	size_t length;
	size_t capacity;
	uint64_t point; /* of the kernel that is printing it */
};

/* One thread at a time adds to it, without the device's lock. */
struct output {
	struct printer *printer;
	_Atomic uint64_t ticket; /* of its last line */
	struct line lines[RVACCEL_MAX_CORES];
};

void output_fini(struct output *output);
/* Takes any event, since each may end a line. */
void output_add(struct output *output, const struct rvaccel_event *event);
/* Ends the unfinished lines of the kernels up to a point. */
void output_finish(struct output *output, uint64_t point);

#endif
