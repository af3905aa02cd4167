/* SPDX-License-Identifier: MIT */
/* Carries out copies that have been checked: splits them, pins the caller's pages, or stages. */
#ifndef ACCEL_DATA_COPY_PIN_OR_STAGE_H
#define ACCEL_DATA_COPY_PIN_OR_STAGE_H

#include "data/copy/box.h"

/* Returns when the copy is complete, and waits for no stream. */
int copy_execute_now(const struct copy *copy);
/* What the stream cannot do is done by the caller, once the stream's earlier work is over. */
int copy_execute_on_stream(const struct copy *copy, struct accel_stream *stream);

/* In cpu.c: a copy by the CPU, for which a bad pointer is an error and not a crash. */
int copy_by_cpu(const struct copy *copy);

#endif
