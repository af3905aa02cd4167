/* SPDX-License-Identifier: MIT */
/* Deadlines: absolute CLOCK_MONOTONIC nanoseconds, as the driver takes them. */
#ifndef ACCEL_DEADLINE_H
#define ACCEL_DEADLINE_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND (1000 * NS_PER_MS)

int64_t deadline_after(int64_t timeout);
/* Likewise for a timeout that the caller gave, which may be bad. */
int deadline_from_timeout(int64_t timeout, int64_t *deadline);
/* Returns false once the deadline has passed. */
bool deadline_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline);

#endif
