/* SPDX-License-Identifier: MIT */
/* Events, and the memory that the device writes their timestamps to. */
#ifndef ACCEL_EVENT_H
#define ACCEL_EVENT_H

#include <accel.h>

void events_free_all(struct accel_device *device);
/* Lets go of the timelines of events that have succeeded, which may be all that keeps them. */
void events_release_timelines(struct accel_device *device);

#endif
