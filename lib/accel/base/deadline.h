/* SPDX-License-Identifier: MIT */
/* Deadlines: absolute CLOCK_MONOTONIC nanoseconds, as the driver takes them. */
#ifndef ACCEL_BASE_DEADLINE_H
#define ACCEL_BASE_DEADLINE_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/export.h"

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND (1000 * NS_PER_MS)

int64_t deadline_after(int64_t timeout) MODULE_API(deadline_after);
/* As deadline_after(), but refuses a negative timeout from the user. */
int deadline_from_timeout(int64_t timeout, int64_t *deadline);
/* Returns false once the deadline has passed. */
bool deadline_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline)
	MODULE_API(deadline_wait);

#endif
