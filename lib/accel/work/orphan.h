/* SPDX-License-Identifier: MIT */
/*
 * The uncollected failures of streams and groups that have been freed. All but the first two
 * functions need the device's lock.
 */
#ifndef ACCEL_WORK_ORPHAN_H
#define ACCEL_WORK_ORPHAN_H

#include "driver/timeline.h"

struct orphans;

int orphans_init(struct accel_device *device);
void orphans_fini(struct accel_device *device);

/* Keeps a copy, unless the failure is the program's own abort. */
void orphans_add(struct orphans *orphans, const struct failure *failure, struct point end);
/* Returns the oldest as failure_return() does, or zero. */
int orphans_peek(const struct orphans *orphans);
/* As orphans_peek(), and removes it. */
int orphans_collect(struct orphans *orphans);

/* The end of an orphan's work that the default stream has not yet waited for, or NULL. */
const struct point *orphans_take_ahead_of_default(struct orphans *orphans);
/* Makes the default stream wait for every orphan again. */
void orphans_forget_order(struct orphans *orphans);

#endif
