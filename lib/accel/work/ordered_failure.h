/* SPDX-License-Identifier: MIT */
/*
 * The failures of other streams that a stream's work was ordered after, and ran in spite of. The
 * device's lock guards a list.
 */
#ifndef ACCEL_WORK_ORDERED_FAILURE_H
#define ACCEL_WORK_ORDERED_FAILURE_H

#include <sys/queue.h>

#include "driver/timeline.h"

LIST_HEAD(ordered_failures, ordered_failure);

/* Notes that the stream's work from a point on comes after failed work. */
void ordered_failures_add(struct ordered_failures *list, struct point failed, uint64_t from);
/* Copies the entries of other that apply at or before until. */
void ordered_failures_inherit(struct ordered_failures *list, const struct ordered_failures *other,
			      uint64_t until, uint64_t from);
/* An uncollected failure that applies at or before until, or an empty point. It takes no reference. */
struct point ordered_failures_find(const struct ordered_failures *list, uint64_t until);
void ordered_failures_clear(struct ordered_failures *list);

#endif
