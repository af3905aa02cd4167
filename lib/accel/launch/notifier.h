/* SPDX-License-Identifier: MIT */
/* inotify on a set of paths. It reports at once what this machine changes, and nothing else. */
#ifndef ACCEL_LAUNCH_NOTIFIER_H
#define ACCEL_LAUNCH_NOTIFIER_H

#include <stdbool.h>

struct notifier;

/* NULL if the system has no room for one. */
struct notifier *notifier_create(void);
void notifier_free(struct notifier *notifier);
/* Covers the file or directory, and each directory on the way to it. */
bool notifier_add(struct notifier *notifier, const char *path);
/* Whether a path may have changed since the last call, or the current directory is another. */
bool notifier_take_events(struct notifier *notifier);

#endif
