// SPDX-License-Identifier: GPL-2.0
/* Structures in the caller's memory, which may be older or newer than the driver's. */

#include <linux/kernel.h>
#include <linux/pagemap.h>
#include <linux/uaccess.h>

#include "rvaccel_array.h"

static void __user *rvaccel_array_item(const struct drm_rvaccel_array *array, u32 index)
{
	return u64_to_user_ptr(array->pointer) + (size_t)index * array->stride;
}

int rvaccel_array_check(const struct drm_rvaccel_array *array, size_t min_stride)
{
	if (array->count > DRM_RVACCEL_MAX_ARRAY_COUNT)
		return -E2BIG;
	if (array->count && (array->stride < min_stride || array->stride > PAGE_SIZE))
		return -EINVAL;
	return 0;
}

int rvaccel_array_read(const struct drm_rvaccel_array *array, u32 index, void *item, size_t size)
{
	return copy_struct_from_user(item, size, rvaccel_array_item(array, index), array->stride);
}

int rvaccel_array_write(const struct drm_rvaccel_array *array, u32 index, const void *item,
			size_t size)
{
	return rvaccel_copy_struct_to_user(rvaccel_array_item(array, index), array->stride, item,
					   size);
}

/* Brings in all the items, for reading. */
int rvaccel_array_fault_in(const struct drm_rvaccel_array *array)
{
	int err = rvaccel_array_check(array, 0);

	if (err)
		return err;
	return fault_in_readable(rvaccel_array_item(array, 0), array->count * array->stride) ?
		       -EFAULT :
		       0;
}

/* Brings in one item of a checked array, and may spoil it. */
int rvaccel_array_fault_in_writeable(const struct drm_rvaccel_array *array, u32 index)
{
	return fault_in_writeable(rvaccel_array_item(array, index), array->stride) ? -EFAULT : 0;
}

/* Copies as much as fits, and zeroes the room that is left. */
int rvaccel_copy_struct_to_user(void __user *to, size_t room, const void *from, size_t size)
{
	if (copy_to_user(to, from, min(room, size)))
		return -EFAULT;
	if (room > size && clear_user(to + size, room - size))
		return -EFAULT;
	return 0;
}
