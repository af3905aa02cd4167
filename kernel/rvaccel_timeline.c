// SPDX-License-Identifier: GPL-2.0
/* Timelines: slots in an array that the device writes and userspace reads. */

#include <linux/sort.h>

#include <drm/drm_managed.h>

#include "rvaccel_file.h"
#include "rvaccel_timeline.h"
#include "rvaccel_uaccess.h"

/* A wait for this many points needs no allocation. */
#define RVACCEL_WAIT_STACK_POINTS 4

struct rvaccel_timeline_slot {
	struct rvaccel_file *file;
	u32 index;
	struct rvaccel_seqno seqno;
	/* For the driver's own timelines, the last point that submitted work will signal. */
	u64 limit;
	/* Once the timeline is destroyed, waits for the work that may still use it. */
	struct rvaccel_waiter users;
};

static struct rvaccel_timeline *rvaccel_timeline_at(struct rvaccel_file *file, u32 index)
{
	struct rvaccel_timeline *array = file->timelines.array.cpu;

	return &array[index];
}

/* Does what the device would on a failed signal of the highest value. */
static void rvaccel_timeline_mark_lost(struct rvaccel_timeline *timeline)
{
	if (!timeline->error && timeline->value != U64_MAX) {
		timeline->failed_from = timeline->value + 1;
		/* Pairs with rvaccel_point_error(). */
		smp_store_release(&timeline->error, RVACCEL_ERROR_DEVICE_LOST);
	}
	/* Readers load the value and then the error. */
	smp_store_release(&timeline->value, U64_MAX);
}

/* Fails every point that is not yet reached. The device must have stopped. */
void rvaccel_timelines_mark_lost(struct rvaccel_file *file)
{
	guard(mutex)(&file->timelines.lock);

	for (u32 index = 0; index < RVACCEL_FILE_TIMELINES; index++)
		rvaccel_timeline_mark_lost(rvaccel_timeline_at(file, index));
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
		rvaccel_timeline_mark_lost(&timelines[i]);
	return drmm_add_action_or_reset(&rdev->drm, rvaccel_timelines_device_fini,
					rdev->lost_timelines);
}

int rvaccel_timelines_init(struct rvaccel_file *file)
{
	struct rvaccel_timelines *timelines = &file->timelines;

	mutex_init(&timelines->lock);
	xa_init_flags(&timelines->slots, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	return rvaccel_kernel_bo_init(&timelines->array, file->drm,
				      RVACCEL_FILE_TIMELINES * sizeof(struct rvaccel_timeline),
				      file->rdev->lost_timelines);
}

/* Nothing may still be watching the timelines. */
void rvaccel_timelines_fini(struct rvaccel_file *file)
{
	struct rvaccel_timelines *timelines = &file->timelines;
	struct rvaccel_timeline_slot *slot;
	unsigned long index;

	xa_for_each(&timelines->slots, index, slot)
		kfree(slot);
	xa_destroy(&timelines->slots);
	rvaccel_kernel_bo_fini(&timelines->array, file->drm);
	mutex_destroy(&timelines->lock);
}

static int rvaccel_timeline_slot_install(struct rvaccel_file *file,
					 struct rvaccel_timeline_slot *slot, u32 *index)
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
	rvaccel_seqno_init_timeline(&slot->seqno, file, timeline);
	return 0;
}

/* Allocates a timeline. Userspace cannot use it until its bit in &rvaccel_timelines.live is set. */
int rvaccel_timeline_reserve(struct rvaccel_file *file, u32 *timeline)
{
	struct rvaccel_timeline_slot *slot = kzalloc(sizeof(*slot), RVACCEL_GFP);
	int err;

	if (!slot)
		return -ENOMEM;

	err = rvaccel_timeline_slot_install(file, slot, timeline);
	if (err == -ENOSPC) {
		rvaccel_retire_completed(file->rdev);
		err = rvaccel_timeline_slot_install(file, slot, timeline);
	}
	if (err)
		kfree(slot);
	return err;
}

/*
 * Watches a reserved timeline's next point. Call this before submitting the work that signals it.
 */
void rvaccel_timeline_watch(struct rvaccel_file *file, struct rvaccel_waiter *waiter, u32 timeline,
			    u64 value)
{
	struct rvaccel_timeline_slot *slot = xa_load(&file->timelines.slots, timeline);

	WRITE_ONCE(slot->limit, value);
	WRITE_ONCE(slot->seqno.limit, &slot->limit);
	rvaccel_waiter_add(waiter, &slot->seqno, value);
}

/* Frees a timeline that no work uses, and ends its watches. Accepts %RVACCEL_NO_TIMELINE. */
void rvaccel_timeline_release(struct rvaccel_file *file, u32 timeline)
{
	struct rvaccel_timeline_slot *slot;

	guard(mutex)(&file->timelines.lock);

	if (timeline == RVACCEL_NO_TIMELINE)
		return;
	slot = xa_erase(&file->timelines.slots, timeline);
	rvaccel_seqno_fini(&slot->seqno);
	rvaccel_waiter_free(&slot->users);
	kfree(slot);
}

int rvaccel_timeline_create_ioctl(struct rvaccel_file *file, struct drm_rvaccel_timeline *args)
{
	int err;

	err = rvaccel_timeline_reserve(file, &args->timeline);
	if (!err)
		set_bit(args->timeline, file->timelines.live);
	return err;
}

static void rvaccel_timeline_slot_release(struct rvaccel_waiter *users)
{
	struct rvaccel_timeline_slot *slot =
		container_of(users, struct rvaccel_timeline_slot, users);

	rvaccel_timeline_release(slot->file, slot->index);
}

static struct rvaccel_timeline_slot *rvaccel_timeline_slot_find(struct rvaccel_timelines *timelines,
								u32 index)
{
	lockdep_assert_held(&timelines->lock);

	return rvaccel_timeline_exists(timelines, index) ? xa_load(&timelines->slots, index) : NULL;
}

int rvaccel_timeline_destroy_ioctl(struct rvaccel_file *file,
				   const struct drm_rvaccel_timeline *args)
{
	struct rvaccel_timelines *timelines = &file->timelines;
	struct rvaccel_timeline_slot *slot;
	int err;

	mutex_lock(&timelines->lock);
	slot = rvaccel_timeline_slot_find(timelines, args->timeline);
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
	rvaccel_waiter_defer(&slot->users, rvaccel_timeline_slot_release);
	return 0;
}

/* Only the device writes a timeline, so that it can wake the queues that wait for it. */
int rvaccel_timeline_signal(struct rvaccel_file *file, u32 timeline, u64 value, bool failed)
{
	struct rvaccel_command command = { .opcode = RVACCEL_COMMAND_SIGNAL };

	command.space = file->vm->space;
	command.signal.timeline = timeline;
	command.signal.value = value;
	command.signal.error = failed ? RVACCEL_ERROR_CANCELLED : RVACCEL_ERROR_NONE;
	return rvaccel_command_run(file->rdev, &command);
}

int rvaccel_timeline_signal_ioctl(struct rvaccel_file *file,
				  const struct drm_rvaccel_timeline_signal *args)
{
	int err;

	guard(mutex)(&file->timelines.lock);

	if (!rvaccel_timeline_exists(&file->timelines, args->timeline))
		return -ENOENT;
	err = rvaccel_timeline_signal(file, args->timeline, args->value,
				      args->flags & DRM_RVACCEL_SIGNAL_FAILED);
	rvaccel_watchlist_check(&file->watchlist, NULL);
	return err;
}

static int rvaccel_point_read(const struct drm_rvaccel_array *array, u32 index,
			      struct drm_rvaccel_point *point)
{
	return rvaccel_array_read(array, index, point, sizeof(*point)) ?:
									 rvaccel_check_point(point);
}

static int rvaccel_point_watch(struct rvaccel_timelines *timelines, struct rvaccel_waiter *waiter,
			       const struct drm_rvaccel_point *point)
{
	struct rvaccel_timeline_slot *slot;

	guard(mutex)(&timelines->lock);

	slot = rvaccel_timeline_slot_find(timelines, point->timeline);
	if (!slot)
		return -ENOENT;
	rvaccel_waiter_add(waiter, &slot->seqno, point->value);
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

	err = rvaccel_waiter_alloc(waiter, &file->watchlist, count);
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

int rvaccel_timeline_wait_ioctl(struct rvaccel_file *file, struct drm_rvaccel_timeline_wait *args)
{
	struct rvaccel_watch on_stack[RVACCEL_WAIT_STACK_POINTS];
	u32 count = args->points.count;
	struct rvaccel_waiter waiter;
	int err = 0;

	if (count <= ARRAY_SIZE(on_stack))
		rvaccel_waiter_init(&waiter, &file->watchlist, on_stack);
	else
		err = rvaccel_waiter_alloc(&waiter, &file->watchlist, count);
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
