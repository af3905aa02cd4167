/* SPDX-License-Identifier: MIT */
/* The library's own threads. */
#ifndef ACCEL_BASE_THREAD_H
#define ACCEL_BASE_THREAD_H

#include <pthread.h>

#include "base/export.h"

int thread_start(pthread_t *thread, const char *name, void *(*function)(void *), void *argument)
	MODULE_API(thread_start);

#endif
