/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_IOCTL_H
#define RVACCEL_IOCTL_H

#include <linux/poll.h>

#include <drm/drm_ioctl.h>

#include "rvaccel_file.h"

#define RVACCEL_IOCTL_COUNT (DRM_RVACCEL_CORE_RESUME + 1)

extern const struct drm_ioctl_desc rvaccel_ioctls[RVACCEL_IOCTL_COUNT];

long rvaccel_ioctl(struct file *filp, unsigned int cmd, unsigned long arg);
long rvaccel_compat_ioctl(struct file *filp, unsigned int cmd, unsigned long arg);

/* rvaccel_query.c */
int rvaccel_query_ioctl(struct drm_device *drm, void *data, struct drm_file *drm_file);

/* rvaccel_submit.c */
int rvaccel_queue_submit_ioctl(struct rvaccel_file *file, struct drm_rvaccel_queue_submit *args);
int rvaccel_submit_fault_in(struct rvaccel_file *file, const struct drm_rvaccel_queue_submit *args);
void rvaccel_submit_fault_in_job(struct rvaccel_file *file,
				 const struct drm_rvaccel_queue_submit *args);

/* rvaccel_event.c */
int rvaccel_read_events_ioctl(struct rvaccel_file *file, struct drm_rvaccel_read_events *args);
__poll_t rvaccel_poll(struct file *filp, struct poll_table_struct *table);

#endif
