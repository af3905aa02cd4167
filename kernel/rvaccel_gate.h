/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_GATE_H
#define RVACCEL_GATE_H

#include <drm/drm_ioctl.h>

int rvaccel_gate_call(struct drm_device *drm, void *data, struct drm_file *drm_file,
		      drm_ioctl_t *ioctl, drm_ioctl_t *fault_in);

/* Defines rvaccel_NAME_gated(), which runs rvaccel_NAME_ioctl() through rvaccel_gate_call(). */
#define RVACCEL_DEFINE_GATED(name, fault_in)                                                     \
	static int rvaccel_##name##_gated(struct drm_device *drm, void *data,                    \
					  struct drm_file *drm_file)                             \
	{                                                                                        \
		return rvaccel_gate_call(drm, data, drm_file, rvaccel_##name##_ioctl, fault_in); \
	}

#endif
