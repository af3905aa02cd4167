// SPDX-License-Identifier: GPL-2.0
/* Timelines: slots in an array that the device writes and userspace reads. */

#include <linux/sort.h>

#include <drm/drm_managed.h>

#include "rvaccel_array.h"
#include "rvaccel_file.h"
#include "rvaccel_timeline.h"

/* A wait for this many points needs no allocation. */
#define RVACCEL_WAIT_STACK_POINTS 4

struct rvaccel_slot {
	struct rvaccel_file *file;
	u32 index;
	struct rvaccel_progress progress;
	/* For one of the driver's own, the last point that work has been given to signal. */
	u64 limit;
	/* The work that may still name the timeline once it is destroyed. */
	struct rvaccel_waiter users;
};

static struct rvaccel_timeline *rvaccel_timeline_at(struct rvaccel_file *file, u32 index)
{
	struct rvaccel_timeline *array = file->timelines.array.cpu;

	return &array[index];
}

/* Does what the device would on a failed signal of the highest value. */
static void rvaccel_timeline_lose(struct rvaccel_timeline *timeline)
{
	if (!timeline->error && timeline->value != U64_MAX) {
		timeline->failed_from = timeline->value + 1;
		/* Pairs with rvaccel_point_error(). */
		smp_store_release(&timeline->error, RVACCEL_ERROR_DEVICE_LOST);
	}
	/* Readers load the value first. */
	smp_store_release(&timeline->value, U64_MAX);
}

/* The device has stopped. */
void rvaccel_timelines_lose(struct rvaccel_file *file)
{
	guard(mutex)(&file->timelines.lock);

	for (u32 index = 0; index < RVACCEL_FILE_TIMELINES; index++)
		rvaccel_timeline_lose(rvaccel_timeline_at(file, index));
}

static void rvaccel_timelines_device_fini(struct drm_device *drm, void *page)
{
	__free_page(page);
}

int rvaccel_timelines_device_init(struct rvaccel_device *rdev)
{
	struct rvaccel_timeline *timelines;

	rdev->lost_timelines = alloc_page(GFP_KERNEL | __GFP_ZERO);
	if (!rdev->lost_timelines)
		return -ENOMEM;

	timelines = page_address(rdev->lost_timelines);
	for (u32 i = 0; i < PAGE_SIZE / sizeof(*timelines); i++)
		rvaccel_timeline_lose(&timelines[i]);
	return drmm_add_action_or_reset(&rdev->drm, rvaccel_timelines_device_fini,
					rdev->lost_timelines);
}

int rvaccel_timelines_init(struct rvaccel_file *file)
{
	struct rvaccel_timelines *timelines = &file->timelines;

	mutex_init(&timelines->lock);
	xa_init_flags(&timelines->slots, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	return rvaccel_shared_init(&timelines->array, file->drm,
				   RVACCEL_FILE_TIMELINES * sizeof(struct rvaccel_timeline),
				   file->rdev->lost_timelines);
}

/* Nothing watches them any more. */
void rvaccel_timelines_fini(struct rvaccel_file *file)
{
	struct rvaccel_timelines *timelines = &file->timelines;
	struct rvaccel_slot *slot;
	unsigned long index;

	xa_for_each(&timelines->slots, index, slot)
		kfree(slot);
	xa_destroy(&timelines->slots);
	rvaccel_shared_fini(&timelines->array, file->drm);
	mutex_destroy(&timelines->lock);
}

static int rvaccel_slot_install(struct rvaccel_file *file, struct rvaccel_slot *slot, u32 *index)
{
	struct rvaccel_timelines *timelines = &file->timelines;
	struct rvaccel_timeline *timeline;
	int err;

	guard(mutex)(&timelines->lock);

	/* A lost file's slots must stay at their highest value. */
	err = rvaccel_file_error(file);
	if (err)
		return err;

	err = xa_alloc_cyclic(&timelines->slots, index, slot,
			      XA_LIMIT(1, RVACCEL_FILE_TIMELINES - 1), &timelines->next,
			      GFP_KERNEL);
	if (err < 0)
		return err == -EBUSY ? -ENOSPC : err;

	slot->file = file;
	slot->index = *index;
	timeline = rvaccel_timeline_at(file, *index);
	memset(timeline, 0, sizeof(*timeline));
	rvaccel_progress_init_timeline(&slot->progress, file, timeline);
	return 0;
}

/* Makes a timeline that userspace cannot name. */
int rvaccel_timeline_reserve(struct rvaccel_file *file, u32 *timeline)
{
	struct rvaccel_slot *slot = kzalloc(sizeof(*slot), RVACCEL_GFP);
	int err;

	if (!slot)
		return -ENOMEM;

	err = rvaccel_slot_install(file, slot, timeline);
	if (err == -ENOSPC) {
		rvaccel_device_catch_up(file->rdev);
		err = rvaccel_slot_install(file, slot, timeline);
	}
	if (err)
		kfree(slot);
	return err;
}

/* For a reserved timeline's next point, before the device gets the work that signals it. */
void rvaccel_timeline_watch(struct rvaccel_file *file, struct rvaccel_waiter *waiter, u32 timeline,
			    u64 value)
{
	struct rvaccel_slot *slot = xa_load(&file->timelines.slots, timeline);

	WRITE_ONCE(slot->limit, value);
	WRITE_ONCE(slot->progress.limit, &slot->limit);
	rvaccel_waiter_add(waiter, &slot->progress, value);
}

/* Nothing can signal it now, so whatever waits for it stops. Accepts %RVACCEL_NO_TIMELINE. */
void rvaccel_timeline_release(struct rvaccel_file *file, u32 timeline)
{
	struct rvaccel_slot *slot;

	guard(mutex)(&file->timelines.lock);

	if (timeline == RVACCEL_NO_TIMELINE)
		return;
	slot = xa_erase(&file->timelines.slots, timeline);
	rvaccel_progress_fini(&file->monitor, &slot->progress);
	rvaccel_waiter_free(&slot->users);
	kfree(slot);
}

int rvaccel_timeline_create_ioctl(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct rvaccel_file *file = drm_file->driver_priv;
	struct drm_rvaccel_timeline *args = data;
	int err;

	if (args->flags)
		return -EINVAL;

	err = rvaccel_timeline_reserve(file, &args->timeline);
	if (!err)
		set_bit(args->timeline, file->timelines.live);
	return err;
}

static void rvaccel_slot_release(struct rvaccel_waiter *users)
{
	struct rvaccel_slot *slot = container_of(users, struct rvaccel_slot, users);

	rvaccel_timeline_release(slot->file, slot->index);
}

static struct rvaccel_slot *rvaccel_slot_find(struct rvaccel_timelines *timelines, u32 index)
{
	lockdep_assert_held(&timelines->lock);

	return rvaccel_timeline_exists(timelines, index) ? xa_load(&timelines->slots, index) : NULL;
}

int rvaccel_timeline_destroy_ioctl(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct rvaccel_file *file = drm_file->driver_priv;
	struct rvaccel_timelines *timelines = &file->timelines;
	struct drm_rvaccel_timeline *args = data;
	struct rvaccel_slot *slot;
	int err;

	if (args->flags)
		return -EINVAL;

	mutex_lock(&timelines->lock);
	slot = rvaccel_slot_find(timelines, args->timeline);
	if (slot)
		clear_bit(slot->index, timelines->live);
	mutex_unlock(&timelines->lock);
	if (!slot)
		return -ENOENT;

	err = rvaccel_queues_watch_users(file, &slot->users, slot->index);
	if (err) {
		set_bit(slot->index, timelines->live);
		return err;
	}
	rvaccel_waiter_defer(&slot->users, rvaccel_slot_release);
	return 0;
}

int rvaccel_timeline_signal_ioctl(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct rvaccel_command command = { .opcode = RVACCEL_COMMAND_SIGNAL };
	struct rvaccel_file *file = drm_file->driver_priv;
	struct drm_rvaccel_timeline_signal *args = data;
	int err;

	if (args->flags & ~DRM_RVACCEL_SIGNAL_FAILED)
		return -EINVAL;

	guard(mutex)(&file->timelines.lock);

	if (!rvaccel_timeline_exists(&file->timelines, args->timeline))
		return -ENOENT;

	/* Only the device writes a timeline, so that it can wake the queues that wait for it. */
	command.space = file->vm->space;
	command.signal.timeline = args->timeline;
	command.signal.value = args->value;
	if (args->flags & DRM_RVACCEL_SIGNAL_FAILED)
		command.signal.error = RVACCEL_ERROR_CANCELLED;
	err = rvaccel_command_run(file->rdev, &command);

	rvaccel_monitor_check(&file->monitor, NULL);
	return err;
}

static int rvaccel_point_read(const struct drm_rvaccel_array *array, u32 index,
			      struct drm_rvaccel_point *point)
{
	int err = rvaccel_array_read(array, index, point, sizeof(*point));

	if (err)
		return err;
	return point->reserved ? -EINVAL : 0;
}

static int rvaccel_point_watch(struct rvaccel_timelines *timelines, struct rvaccel_waiter *waiter,
			       const struct drm_rvaccel_point *point)
{
	struct rvaccel_slot *slot;

	guard(mutex)(&timelines->lock);

	slot = rvaccel_slot_find(timelines, point->timeline);
	if (!slot)
		return -ENOENT;
	rvaccel_waiter_add(waiter, &slot->progress, point->value);
	return 0;
}

/* Adds a watch for each of the caller's points. If that fails, it cancels the waiter. */
static int rvaccel_timelines_watch(struct rvaccel_file *file, struct rvaccel_waiter *waiter,
				   const struct drm_rvaccel_array *points)
{
	int err = 0;

	for (u32 i = 0; i < points->count && !err; i++) {
		struct drm_rvaccel_point point;

		err = rvaccel_point_read(points, i, &point);
		if (!err)
			err = rvaccel_point_watch(&file->timelines, waiter, &point);
	}
	if (err)
		rvaccel_waiter_cancel(waiter);
	return err;
}

static int rvaccel_point_compare(const void *left, const void *right)
{
	const struct drm_rvaccel_point *a = left, *b = right;

	if (a->timeline != b->timeline)
		return a->timeline < b->timeline ? -1 : 1;
	return (a->value > b->value) - (a->value < b->value);
}

/* Moves the highest point of each timeline to the front, and returns how many there are. */
static u32 rvaccel_points_keep_highest(struct drm_rvaccel_point *points, u32 count)
{
	u32 kept = 0;

	sort(points, count, sizeof(*points), rvaccel_point_compare, NULL);
	for (u32 i = 0; i < count; i++)
		if (i + 1 == count || points[i].timeline != points[i + 1].timeline)
			points[kept++] = points[i];
	return kept;
}

/* Allocates a waiter for all of the caller's points, with one watch for each timeline. */
int rvaccel_timelines_watch_highest(struct rvaccel_file *file, struct rvaccel_waiter *waiter,
				    const struct drm_rvaccel_array *array)
{
	struct drm_rvaccel_point *points __free(kvfree) =
		kvmalloc_array(array->count, sizeof(*points), RVACCEL_GFP);
	u32 count;
	int err;

	if (!points)
		return -ENOMEM;
	for (u32 i = 0; i < array->count; i++) {
		err = rvaccel_point_read(array, i, &points[i]);
		if (err)
			return err;
	}
	count = rvaccel_points_keep_highest(points, array->count);

	err = rvaccel_waiter_alloc(waiter, &file->monitor, count);
	if (err)
		return err;
	for (u32 i = 0; i < count && !err; i++)
		err = rvaccel_point_watch(&file->timelines, waiter, &points[i]);
	if (err) {
		rvaccel_waiter_cancel(waiter);
		rvaccel_waiter_free(waiter);
	}
	return err;
}

static void rvaccel_wait_report(const struct rvaccel_waiter *waiter,
				struct drm_rvaccel_timeline_wait *args)
{
	const struct rvaccel_watch *best = NULL;

	for (u32 i = 0; i < waiter->count; i++) {
		const struct rvaccel_watch *watch = &waiter->watches[i];

		if (watch->reached && (!best || (watch->error && !best->error)))
			best = watch;
	}
	args->index = best - waiter->watches;
	args->error = best->error;
}

int rvaccel_timeline_wait_fault_in(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	const struct drm_rvaccel_timeline_wait *args = data;

	return rvaccel_array_fault_in(&args->points);
}

int rvaccel_timeline_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct rvaccel_watch on_stack[RVACCEL_WAIT_STACK_POINTS];
	struct rvaccel_file *file = drm_file->driver_priv;
	struct drm_rvaccel_timeline_wait *args = data;
	u32 count = args->points.count;
	struct rvaccel_waiter waiter;
	int err;

	if ((args->flags & ~DRM_RVACCEL_WAIT_ANY) || args->reserved || !count)
		return -EINVAL;
	err = rvaccel_array_check(&args->points, RVACCEL_POINT_MIN_SIZE);
	if (err)
		return err;

	if (count <= ARRAY_SIZE(on_stack))
		rvaccel_waiter_init(&waiter, &file->monitor, on_stack);
	else
		err = rvaccel_waiter_alloc(&waiter, &file->monitor, count);
	if (err)
		return err;

	err = rvaccel_timelines_watch(file, &waiter, &args->points);
	if (!err)
		err = rvaccel_waiter_sleep(&waiter, args->flags & DRM_RVACCEL_WAIT_ANY ? 1 : count,
					   args->deadline);
	if (!err)
		rvaccel_wait_report(&waiter, args);

	rvaccel_waiter_free(&waiter);
	return rvaccel_file_error(file) ?: err;
}
