/* SPDX-License-Identifier: MIT */
/* Events, and the memory that the device writes their timestamps to. */
#ifndef ACCEL_WORK_EVENT_H
#define ACCEL_WORK_EVENT_H

#include <accel.h>

int events_init(struct accel_device *device);
void events_fini(struct accel_device *device);
/* Drops the references that events which have succeeded hold, to make room for new timelines. */
void events_release_timelines(struct accel_device *device);

#endif
