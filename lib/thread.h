/* SPDX-License-Identifier: MIT */
/* The library's own threads. */
#ifndef ACCEL_THREAD_H
#define ACCEL_THREAD_H

#include <pthread.h>

int thread_start(pthread_t *thread, const char *name, void *(*function)(void *), void *argument);

#endif
