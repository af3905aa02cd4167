// SPDX-License-Identifier: GPL-2.0
/* The query ioctl, which is the only one that works on a lost file. */

#include <linux/io-64-nonatomic-lo-hi.h>

#include <drm/drm_drv.h>

#include "rvaccel_health.h"
#include "rvaccel_ioctl.h"
#include "rvaccel_uaccess.h"

static_assert(sizeof(struct drm_rvaccel_counters) == RVACCEL_QUERY_COUNTER_COUNT * sizeof(u64));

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

static struct drm_rvaccel_unbinds rvaccel_query_unbinds(const struct rvaccel_unbinds *unbinds)
{
	return (struct drm_rvaccel_unbinds){
		.count = atomic64_read(&unbinds->count),
		.size = atomic64_read_acquire(&unbinds->size),
	};
}

static int rvaccel_query_state(struct rvaccel_file *file, struct drm_rvaccel_query *args)
{
	struct rvaccel_device *rdev = file->rdev;
	struct drm_rvaccel_state state = {};

	rvaccel_retire_completed(rdev);
	/* Read before the free memory, so that an unbind that ends meanwhile is never missed. */
	state.memory_unbinds = rvaccel_query_unbinds(&rdev->unbinds[DRM_RVACCEL_PLACEMENT_DEVICE]);
	state.host_unbinds = rvaccel_query_unbinds(&rdev->unbinds[DRM_RVACCEL_PLACEMENT_HOST]);
	state.sram_unbinds = rvaccel_query_unbinds(&rdev->unbinds[DRM_RVACCEL_PLACEMENT_SRAM]);
	state.memory_free = rvaccel_devmem_available(&rdev->dram);
	state.sram_free = rvaccel_devmem_available(&rdev->sram);
	state.queues = atomic_read(&rdev->queue_count);
	if (rvaccel_file_error(file))
		state.flags |= DRM_RVACCEL_STATE_LOST;
	return rvaccel_query_answer(args, &state, sizeof(state));
}

/* Answers with @count of the device's counters, starting at @first. */
static int rvaccel_query_counters(struct rvaccel_device *rdev, struct drm_rvaccel_query *args,
				  enum rvaccel_counter first, unsigned int count)
{
	u64 values[RVACCEL_MAX_CORES];
	u32 magic;
	int cookie;

	if (!drm_dev_enter(&rdev->drm, &cookie))
		return -ENODEV;
	mutex_lock(&rdev->counter_lock);
	for (unsigned int i = 0; i < count; i++)
		values[i] = lo_hi_readq(rdev->regs + RVACCEL_REG_COUNTER_LO(first + i));
	mutex_unlock(&rdev->counter_lock);
	magic = rvaccel_read(rdev, RVACCEL_REG_MAGIC);
	drm_dev_exit(cookie);

	/* The device may have vanished without the watchdog having noticed yet. */
	if (rvaccel_health_is_gone(rdev, magic))
		return -ENODEV;
	return rvaccel_query_answer(args, values, count * sizeof(values[0]));
}

int rvaccel_query_ioctl(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct rvaccel_file *file = drm_file->driver_priv;
	struct drm_rvaccel_query *args = data;

	if (READ_ONCE(file->rdev->removed))
		return -ENODEV;

	switch ((enum drm_rvaccel_query_type)args->type) {
	case DRM_RVACCEL_QUERY_INFO:
		return rvaccel_query_info(file, args);
	case DRM_RVACCEL_QUERY_STATE:
		return rvaccel_query_state(file, args);
	case DRM_RVACCEL_QUERY_COUNTERS:
		return rvaccel_query_counters(file->rdev, args, 0, RVACCEL_QUERY_COUNTER_COUNT);
	case DRM_RVACCEL_QUERY_CORE_TIMES:
		return rvaccel_query_counters(file->rdev, args, RVACCEL_COUNTER_CORE_NS,
					      rvaccel_core_count(file->rdev));
	}
	return -EINVAL;
}
