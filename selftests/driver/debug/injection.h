/* SPDX-License-Identifier: MIT */
/* Makes one of the calling thread's allocations, or copies to or from userspace, fail. */
#ifndef INJECTION_H
#define INJECTION_H

#include <stdbool.h>

/* Sets up the kernel, once for each boot. */
void injection_init(void);
/* Only allocations made under this function fail. NULL lifts that. */
void injection_confine(const char *function);
/* Counts from 1. */
void injection_arm(unsigned int nth);
/* Returns whether the failure happened. */
bool injection_disarm(void);

#endif
