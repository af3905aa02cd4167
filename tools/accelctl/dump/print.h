/* SPDX-License-Identifier: MIT */
/* Prints a dump's records. Their sizes have been checked, but not their values. */
#ifndef ACCELCTL_PRINT_H
#define ACCELCTL_PRINT_H

#include <stdint.h>
#include <stdio.h>

#include "rvaccel_dump.h"

/* For text that another process chose, which could hold terminal escape sequences. */
void print_escaped(FILE *out, const void *text, size_t length);

void print_reason(FILE *out, const struct rvaccel_dump_reason *reason);
void print_device(FILE *out, const struct rvaccel_dump_device *device);
void print_queue(FILE *out, const struct rvaccel_dump_queue *queue);
void print_core(FILE *out, const struct rvaccel_dump_core *core);
void print_events(FILE *out, const struct rvaccel_dump_queue *queue,
		  const struct rvaccel_dump_ring *part, const uint8_t *entries);
void print_slots(FILE *out, const struct rvaccel_dump_queue *queue,
		 const struct rvaccel_dump_ring *part, const uint8_t *entries);

#endif
