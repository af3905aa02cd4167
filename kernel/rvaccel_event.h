/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_EVENT_H
#define RVACCEL_EVENT_H

#include <linux/poll.h>

struct drm_device;
struct drm_file;

int rvaccel_read_events_gated(struct drm_device *drm, void *data, struct drm_file *drm_file);
__poll_t rvaccel_poll(struct file *filp, struct poll_table_struct *table);

#endif
