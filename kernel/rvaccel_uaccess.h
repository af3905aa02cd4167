/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_UACCESS_H
#define RVACCEL_UACCESS_H

#include "shared/rvaccel_args.h"

int rvaccel_array_read(const struct drm_rvaccel_array *array, u32 index, void *item, size_t size);
int rvaccel_array_write(const struct drm_rvaccel_array *array, u32 index, const void *item,
			size_t size);
int rvaccel_array_fault_in(const struct drm_rvaccel_array *array);
int rvaccel_array_fault_in_writeable(const struct drm_rvaccel_array *array, u32 index);
int rvaccel_copy_struct_to_user(void __user *to, size_t room, const void *from, size_t size);

#endif
