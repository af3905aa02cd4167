// SPDX-License-Identifier: GPL-2.0
/*
 * Each ioctl but the query runs under its file's ioctl_lock, which a reset or removal waits for. A
 * page fault on the caller's memory can last as long as userspace likes (FUSE, userfaultfd), so
 * page faults are disabled under that lock.
 */

#include <linux/nospec.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "rvaccel_ioctl.h"
#include "rvaccel_uaccess.h"

/* After returning -EFAULT, a handler must be able to carry on from what it left in @args. */
typedef int rvaccel_handler_t(struct rvaccel_file *file, void *args);

static int rvaccel_ioctl_try(struct rvaccel_file *file, unsigned int cmd, void *args,
			     rvaccel_handler_t *handler)
{
	int err;

	guard(rwsem_read)(&file->ioctl_lock);

	err = rvaccel_file_error(file) ?:
		      rvaccel_check_args(cmd, args, rvaccel_core_count(file->rdev));
	if (err)
		return err;

	pagefault_disable();
	err = handler(file, args);
	pagefault_enable();
	return err;
}

/* Faults in the memory that an ioctl needs next. No lock is held. */
static int rvaccel_ioctl_fault_in(struct rvaccel_file *file, unsigned int cmd, const void *args)
{
	const struct drm_rvaccel_vm_unbind *unbind = args;
	const struct drm_rvaccel_timeline_wait *wait = args;
	const struct drm_rvaccel_read_events *read = args;

	switch (cmd) {
	case DRM_IOCTL_RVACCEL_VM_UNBIND:
		return rvaccel_array_fault_in(&unbind->points);
	case DRM_IOCTL_RVACCEL_TIMELINE_WAIT:
		return rvaccel_array_fault_in(&wait->points);
	case DRM_IOCTL_RVACCEL_READ_EVENTS:
		return rvaccel_array_fault_in_writeable(&read->events, read->count);
	case DRM_IOCTL_RVACCEL_QUEUE_SUBMIT:
		return rvaccel_submit_fault_in(file, args);
	default:
		return -EFAULT;
	}
}

static int rvaccel_ioctl_run(struct rvaccel_file *file, unsigned int cmd, void *args,
			     rvaccel_handler_t *handler)
{
	for (bool retried = false;; retried = true) {
		int err = rvaccel_ioctl_try(file, cmd, args, handler);

		if (err != -EFAULT)
			return err;
		err = rvaccel_ioctl_fault_in(file, cmd, args);
		if (err)
			return err;
		/* Pages that are reclaimed again and again must not block the freezer. */
		if (retried && signal_pending(current))
			return -ERESTARTSYS;
		cond_resched();
	}
}

/* Defines rvaccel_name_entry(), which runs rvaccel_name_ioctl() through rvaccel_ioctl_run(). */
#define RVACCEL_DEFINE_IOCTL(NAME, name)                                                        \
	static int rvaccel_##name##_handler(struct rvaccel_file *file, void *args)              \
	{                                                                                       \
		return rvaccel_##name##_ioctl(file, args);                                      \
	}                                                                                       \
	static int rvaccel_##name##_entry(struct drm_device *drm, void *args,                   \
					  struct drm_file *drm_file)                            \
	{                                                                                       \
		return rvaccel_ioctl_run(drm_file->driver_priv, DRM_IOCTL_RVACCEL_##NAME, args, \
					 rvaccel_##name##_handler);                             \
	}

RVACCEL_DEFINE_IOCTL(BO_CREATE, bo_create)
RVACCEL_DEFINE_IOCTL(BO_MMAP_OFFSET, bo_mmap_offset)
RVACCEL_DEFINE_IOCTL(VM_BIND, vm_bind)
RVACCEL_DEFINE_IOCTL(VM_UNBIND, vm_unbind)
RVACCEL_DEFINE_IOCTL(TIMELINE_CREATE, timeline_create)
RVACCEL_DEFINE_IOCTL(TIMELINE_DESTROY, timeline_destroy)
RVACCEL_DEFINE_IOCTL(TIMELINE_SIGNAL, timeline_signal)
RVACCEL_DEFINE_IOCTL(TIMELINE_WAIT, timeline_wait)
RVACCEL_DEFINE_IOCTL(QUEUE_CREATE, queue_create)
RVACCEL_DEFINE_IOCTL(QUEUE_DESTROY, queue_destroy)
RVACCEL_DEFINE_IOCTL(QUEUE_ABORT, queue_abort)
RVACCEL_DEFINE_IOCTL(QUEUE_RECOVER, queue_recover)
RVACCEL_DEFINE_IOCTL(CORE_RESUME, core_resume)
RVACCEL_DEFINE_IOCTL(QUEUE_SUBMIT, queue_submit)
RVACCEL_DEFINE_IOCTL(READ_EVENTS, read_events)

static int rvaccel_queue_submit(struct drm_device *drm, void *args, struct drm_file *drm_file)
{
	rvaccel_submit_fault_in_job(drm_file->driver_priv, args);
	return rvaccel_queue_submit_entry(drm, args, drm_file);
}

static int rvaccel_read_events(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct drm_rvaccel_read_events *args = data;
	int err;

	args->count = 0;
	err = rvaccel_read_events_entry(drm, args, drm_file);
	/* Events that have left the ring must be reported. The next call meets the error again. */
	return args->count ? 0 : err;
}

const struct drm_ioctl_desc rvaccel_ioctls[RVACCEL_IOCTL_COUNT] = {
	DRM_IOCTL_DEF_DRV(RVACCEL_QUERY, rvaccel_query_ioctl, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_BO_CREATE, rvaccel_bo_create_entry, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_BO_MMAP_OFFSET, rvaccel_bo_mmap_offset_entry, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_VM_BIND, rvaccel_vm_bind_entry, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_VM_UNBIND, rvaccel_vm_unbind_entry, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_TIMELINE_CREATE, rvaccel_timeline_create_entry, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_TIMELINE_DESTROY, rvaccel_timeline_destroy_entry, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_TIMELINE_SIGNAL, rvaccel_timeline_signal_entry, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_TIMELINE_WAIT, rvaccel_timeline_wait_entry, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_QUEUE_CREATE, rvaccel_queue_create_entry, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_QUEUE_DESTROY, rvaccel_queue_destroy_entry, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_QUEUE_SUBMIT, rvaccel_queue_submit, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_QUEUE_ABORT, rvaccel_queue_abort_entry, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_QUEUE_RECOVER, rvaccel_queue_recover_entry, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_READ_EVENTS, rvaccel_read_events, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_CORE_RESUME, rvaccel_core_resume_entry, 0),
};

/* Returns NULL for DRM's own ioctls and unknown ones. */
static const struct drm_ioctl_desc *rvaccel_ioctl_find(unsigned int cmd)
{
	unsigned int index = DRM_IOCTL_NR(cmd) - DRM_COMMAND_BASE;

	if (DRM_IOCTL_TYPE(cmd) != DRM_IOCTL_BASE || index >= ARRAY_SIZE(rvaccel_ioctls))
		return NULL;
	return &rvaccel_ioctls[array_index_nospec(index, ARRAY_SIZE(rvaccel_ioctls))];
}

/* DRM would ignore whatever a newer program asks for in members that this driver lacks. */
static int rvaccel_ioctl_check_tail(size_t known, size_t given, const void __user *arg)
{
	int zeroed;

	if (given <= known)
		return 0;
	zeroed = check_zeroed_user(arg + known, given - known);
	if (zeroed < 0)
		return zeroed;
	return zeroed ? 0 : -E2BIG;
}

/* The frequent ioctls reach the device only through a queue, which keeps it awake. */
static bool rvaccel_ioctl_needs_resume(const struct drm_ioctl_desc *ioctl)
{
	switch (ioctl->cmd) {
	case DRM_IOCTL_RVACCEL_QUEUE_SUBMIT:
	case DRM_IOCTL_RVACCEL_TIMELINE_WAIT:
	case DRM_IOCTL_RVACCEL_READ_EVENTS:
	case DRM_IOCTL_RVACCEL_CORE_RESUME:
		return false;
	default:
		return true;
	}
}

long rvaccel_ioctl(struct file *filp, unsigned int cmd, unsigned long arg)
{
	const struct drm_ioctl_desc *ioctl = rvaccel_ioctl_find(cmd);
	struct drm_file *drm_file = filp->private_data;
	struct rvaccel_file *file = drm_file->driver_priv;
	long ret;
	int err;

	if (!ioctl)
		return drm_ioctl(filp, cmd, arg);

	err = rvaccel_ioctl_check_tail(_IOC_SIZE(ioctl->cmd), _IOC_SIZE(cmd), (void __user *)arg);
	if (err)
		return err;
	if (!rvaccel_ioctl_needs_resume(ioctl))
		return drm_ioctl(filp, cmd, arg);

	rvaccel_pm_get(file->rdev);
	ret = drm_ioctl(filp, cmd, arg);
	rvaccel_pm_put(file->rdev);
	return ret;
}

#ifdef CONFIG_COMPAT
long rvaccel_compat_ioctl(struct file *filp, unsigned int cmd, unsigned long arg)
{
	if (rvaccel_ioctl_find(cmd))
		return compat_ptr_ioctl(filp, cmd, arg);
	return drm_compat_ioctl(filp, cmd, arg);
}
#endif
