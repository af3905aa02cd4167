/* SPDX-License-Identifier: MIT */
/* Noticing, cheaply enough for every launch, that a file which a build depends on has changed. */
#ifndef ACCEL_LAUNCH_WATCH_H
#define ACCEL_LAUNCH_WATCH_H

#include <stdbool.h>
#include <stddef.h>

struct watch;

/* Copies a list of inputs, as rvaccel_build.h describes it. */
int watch_create(const char *inputs, size_t size, struct watch **watch);
void watch_free(struct watch *watch);
/* Whether every file is as the build found it. Calls must not overlap. */
bool watch_is_unchanged(struct watch *watch);

#endif
