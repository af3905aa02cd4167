// SPDX-License-Identifier: GPL-2.0
/* The one ioctl that a lost file can still use. */

#include <drm/drm_drv.h>

#include "rvaccel_array.h"
#include "rvaccel_file.h"
#include "rvaccel_query.h"
#include "rvaccel_userptr.h"

static int rvaccel_query_answer(struct drm_rvaccel_query *args, const void *answer, size_t size)
{
	int err = rvaccel_copy_struct_to_user(u64_to_user_ptr(args->pointer), args->size, answer,
					      size);

	if (!err)
		args->size = size;
	return err;
}

static int rvaccel_query_info(struct rvaccel_file *file, struct drm_rvaccel_query *args)
{
	struct drm_rvaccel_info info = file->rdev->info;

	info.timelines_offset = file->timelines.array.mmap_offset;
	info.max_user_copy = RVACCEL_MAX_USER_COPY;
	info.max_queues = RVACCEL_FILE_QUEUES;
	info.max_timelines = RVACCEL_FILE_TIMELINES;
	return rvaccel_query_answer(args, &info, sizeof(info));
}

static int rvaccel_query_state(struct rvaccel_file *file, struct drm_rvaccel_query *args)
{
	struct rvaccel_device *rdev = file->rdev;
	struct drm_rvaccel_state state = {};

	rvaccel_device_catch_up(rdev);
	state.memory_free = rvaccel_pool_available(&rdev->dram);
	state.sram_free = rvaccel_pool_available(&rdev->sram);
	state.queues = atomic_read(&rdev->queue_count);
	if (rvaccel_file_error(file))
		state.flags |= DRM_RVACCEL_STATE_LOST;
	return rvaccel_query_answer(args, &state, sizeof(state));
}

static int rvaccel_query_counters(struct rvaccel_device *rdev, struct drm_rvaccel_query *args)
{
	struct drm_rvaccel_counters counters = {};
	u32 magic;
	int cookie;

	if (!drm_dev_enter(&rdev->drm, &cookie))
		return -ENODEV;
	counters.interpreted_instructions =
		rvaccel_device_counter(rdev, RVACCEL_COUNTER_INTERPRETED_INSTRUCTIONS);
	counters.translated_instructions =
		rvaccel_device_counter(rdev, RVACCEL_COUNTER_TRANSLATED_INSTRUCTIONS);
	counters.translation_ns = rvaccel_device_counter(rdev, RVACCEL_COUNTER_TRANSLATION_NS);
	magic = rvaccel_read(rdev, RVACCEL_REG_MAGIC);
	drm_dev_exit(cookie);

	/* It has vanished, and the watchdog has yet to notice. */
	if (rvaccel_device_is_gone(rdev, magic))
		return -ENODEV;
	return rvaccel_query_answer(args, &counters, sizeof(counters));
}

int rvaccel_query_ioctl(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct rvaccel_file *file = drm_file->driver_priv;
	struct drm_rvaccel_query *args = data;

	if (READ_ONCE(file->rdev->removed))
		return -ENODEV;

	switch (args->type) {
	case DRM_RVACCEL_QUERY_INFO:
		return rvaccel_query_info(file, args);
	case DRM_RVACCEL_QUERY_STATE:
		return rvaccel_query_state(file, args);
	case DRM_RVACCEL_QUERY_COUNTERS:
		return rvaccel_query_counters(file->rdev, args);
	default:
		return -EINVAL;
	}
}
