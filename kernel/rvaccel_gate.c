// SPDX-License-Identifier: GPL-2.0
/*
 * Runs an ioctl inside its file's gate, which a reset or removal waits for. A fault on the caller's
 * memory can last as long as userspace likes (FUSE, userfaultfd), so none is served in there.
 */

#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "rvaccel_file.h"
#include "rvaccel_gate.h"

static int rvaccel_gate_try(struct drm_device *drm, void *data, struct drm_file *drm_file,
			    drm_ioctl_t *ioctl)
{
	struct rvaccel_file *file = drm_file->driver_priv;
	int err;

	guard(rwsem_read)(&file->gate);

	pagefault_disable();
	err = rvaccel_file_error(file) ?: ioctl(drm, data, drm_file);
	pagefault_enable();
	return err;
}

/**
 * rvaccel_gate_call() - Run an ioctl, unless its file has lost the device.
 * @drm: The device.
 * @data: The kernel's copy of the argument.
 * @drm_file: The file.
 * @ioctl: The ioctl. After -EFAULT, it must be able to carry on from @data.
 * @fault_in: Brings in the memory that @ioctl needs next, or fails if that cannot be done. It runs
 *            outside the gate. NULL if the argument points to nothing.
 *
 * Return: The result of @ioctl, or an error of @fault_in.
 */
int rvaccel_gate_call(struct drm_device *drm, void *data, struct drm_file *drm_file,
		      drm_ioctl_t *ioctl, drm_ioctl_t *fault_in)
{
	for (bool again = false;; again = true) {
		int err = rvaccel_gate_try(drm, data, drm_file, ioctl);

		if (err != -EFAULT || !fault_in)
			return err;
		err = fault_in(drm, data, drm_file);
		if (err)
			return err;
		/* One fault is no wait, but pages that keep going must not block the freezer. */
		if (again && signal_pending(current))
			return -ERESTARTSYS;
		cond_resched();
	}
}
