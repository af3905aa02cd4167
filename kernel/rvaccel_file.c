// SPDX-License-Identifier: GPL-2.0
/* Opens and closes files. Closing, a reset and removal all detach a file in the same way. */

#include "rvaccel_file.h"
#include "rvaccel_trace.h"

static int rvaccel_file_attach(struct rvaccel_file *file)
{
	struct rvaccel_device *rdev = file->rdev;
	int err;

	/* Wait for a scheduled reset, which would otherwise lose the new file at once. */
	flush_work(&rdev->reset_work);

	guard(rwsem_read)(&rdev->reset_lock);

	if (rdev->removed)
		return -ENODEV;
	file->reset_count = READ_ONCE(rdev->reset_count);

	err = rvaccel_timelines_init(file);
	if (err)
		return err;
	file->vm = rvaccel_vm_create(file);
	if (IS_ERR(file->vm)) {
		rvaccel_timelines_fini(file);
		return PTR_ERR(file->vm);
	}

	mutex_lock(&rdev->files_lock);
	list_add(&file->node, &rdev->files);
	mutex_unlock(&rdev->files_lock);
	trace_rvaccel_attach(file);
	return 0;
}

int rvaccel_file_open(struct drm_device *drm, struct drm_file *drm_file)
{
	struct rvaccel_file *file;
	int err;

	file = kzalloc(sizeof(*file), RVACCEL_GFP);
	if (!file)
		return -ENOMEM;
	file->usage = rvaccel_usage_create();
	if (!file->usage) {
		kfree(file);
		return -ENOMEM;
	}
	file->rdev = to_rvaccel_device(drm);
	file->drm = drm_file;
	init_rwsem(&file->ioctl_lock);
	init_waitqueue_head(&file->event_wait);
	rvaccel_watchlist_init(&file->watchlist);
	rvaccel_queues_init(file);

	rvaccel_pm_get(file->rdev);
	err = rvaccel_file_attach(file);
	rvaccel_pm_put(file->rdev);
	if (err) {
		rvaccel_usage_put(file->usage);
		kfree(file);
		return err;
	}
	drm_file->driver_priv = file;
	return 0;
}

/* Tells userspace that the device has stopped, and wakes the file's sleeping ioctls. */
void rvaccel_file_mark_lost(struct rvaccel_file *file)
{
	rvaccel_timelines_mark_lost(file);
	rvaccel_watchlist_close(&file->watchlist);
	rvaccel_queues_wake_readers(file);
}

/* Ends the file's work and frees all that it has on the device, except buffers with handles. */
void rvaccel_file_detach(struct rvaccel_file *file)
{
	struct rvaccel_device *rdev = file->rdev;

	lockdep_assert_held(&rdev->reset_lock);

	guard(rwsem_write)(&file->ioctl_lock);

	rvaccel_queues_destroy_all(file);
	rvaccel_watchlist_close(&file->watchlist);
	rvaccel_deferred_flush(&rdev->deferred);
	trace_rvaccel_detach(file);
	rvaccel_vm_destroy(file->vm);
	file->vm = NULL;

	mutex_lock(&rdev->files_lock);
	list_del(&file->node);
	mutex_unlock(&rdev->files_lock);
}

void rvaccel_file_close(struct drm_device *drm, struct drm_file *drm_file)
{
	struct rvaccel_file *file = drm_file->driver_priv;

	rvaccel_pm_get(file->rdev);
	down_read(&file->rdev->reset_lock);
	if (file->vm)
		rvaccel_file_detach(file);
	up_read(&file->rdev->reset_lock);
	rvaccel_pm_put(file->rdev);

	rvaccel_timelines_fini(file);
	rvaccel_usage_put(file->usage);
	kfree(file);
}
