/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_SUBMIT_H
#define RVACCEL_SUBMIT_H

struct drm_device;
struct drm_file;

int rvaccel_queue_submit_gated(struct drm_device *drm, void *data, struct drm_file *drm_file);

#endif
