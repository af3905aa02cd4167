/* SPDX-License-Identifier: MIT */
/* The stacks of a grid's threads, which a stream keeps for its next launch. */
#ifndef ACCEL_WORK_STREAM_STACKS_H
#define ACCEL_WORK_STREAM_STACKS_H

#include "work/stream.h"

/*
 * Gives a start its stacks. Where memory is short it lowers start->cores, unless all of them must
 * run at once. Needs stream_begin().
 */
int stacks_reserve(struct accel_stream *stream, struct rvaccel_start *start, bool all_at_once);
/* Frees an idle stream's stacks if they are too large to keep. */
void stacks_trim(struct accel_stream *stream);
/* Frees a stream's stacks once its work is over. */
void stacks_release(struct accel_stream *stream);

#endif
