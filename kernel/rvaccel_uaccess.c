// SPDX-License-Identifier: GPL-2.0
/* Copies structures to and from userspace, whose version of them may be older or newer. */

#include <linux/kernel.h>
#include <linux/pagemap.h>
#include <linux/uaccess.h>

#include "rvaccel_uaccess.h"

static void __user *rvaccel_array_item(const struct drm_rvaccel_array *array, u32 index)
{
	return u64_to_user_ptr(array->pointer) + (size_t)index * array->stride;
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

/* Faults in the whole array, for reading. */
int rvaccel_array_fault_in(const struct drm_rvaccel_array *array)
{
	int err = rvaccel_check_array(array, 0);

	if (err)
		return err;
	return fault_in_readable(rvaccel_array_item(array, 0), array->count * array->stride) ?
		       -EFAULT :
		       0;
}

/* Faults in one item of a checked array, for writing. This may overwrite the item. */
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
