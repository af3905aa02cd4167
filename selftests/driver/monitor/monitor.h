/* SPDX-License-Identifier: MIT */
/* What the monitoring tests share. A function that cannot do its job fails the test. */
#ifndef MONITOR_H
#define MONITOR_H

#include "sharing.h"
#include "sleep.h"
#include "system.h"

#define WORK_NS (20 * MILLISECOND)
/* KERNEL_WORK cannot tell the shortest gaps between its turns from running. */
#define WORK_AT_LEAST(ns) ((ns) * 9 / 10)

/* How many times the formatted text occurs in another. */
__attribute__((format(printf, 2, 3))) unsigned int occurrences(const char *text, const char *format,
							       ...);

const char *fdinfo_text(const struct client *client);
/* The value of a key, in bytes if it has a unit of size. */
uint64_t fdinfo_number(const struct client *client, const char *key);

/* Runs KERNEL_WORK on all the stream's cores, and waits for it. */
void stream_work(struct stream *stream, uint64_t nanoseconds);
/* The device's clock, by a timestamp operation. */
uint64_t stream_clock(struct stream *stream);

void device_reset(void);
/* Returns once the idle device is in runtime suspend. */
void device_autosuspend(void);
void device_restore_delay(void);

#endif
