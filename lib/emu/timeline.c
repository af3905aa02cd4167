// SPDX-License-Identifier: MIT
/* Timelines: slots in an array that the device writes. */
#include "emu.h"

static struct rvaccel_timeline *timeline_at(const struct emu_file *file, uint32_t index)
{
	struct rvaccel_timeline *timelines = file->timelines->pointer;

	return &timelines[index];
}

bool emu_timeline_is_live(const struct emu_file *file, uint32_t index)
{
	return index < RVACCEL_FILE_TIMELINES && file->timeline_live[index];
}

/*
 * Whether the timeline is destroyed and no work uses it. Asks for an interrupt at that work's end.
 */
bool emu_timeline_is_abandoned(struct emu_file *file, uint32_t index)
{
	struct emu_queue *queue;
	GHashTableIter iterator;

	if (emu_timeline_is_live(file, index))
		return false;
	g_hash_table_iter_init(&iterator, file->queues);
	while (g_hash_table_iter_next(&iterator, NULL, (void **)&queue)) {
		if (!emu_queue_watch(queue, queue->last_use[index]))
			return false;
	}
	return true;
}

/* As emu_device_watch(). */
bool emu_timeline_watch(struct emu_file *file, const struct drm_rvaccel_point *point)
{
	struct rvaccel_timeline *timeline = timeline_at(file, point->timeline);

	return emu_device_watch(&timeline->value, &timeline->wake_at, point->value);
}

int emu_timeline_check_points(const struct emu_file *file, const struct drm_rvaccel_array *points)
{
	for (uint32_t i = 0; i < points->count; i++) {
		const struct drm_rvaccel_point *point = array_at(points, i);
		const int ret = check_element(points, i, sizeof(*point));

		if (ret || rvaccel_check_point(point))
			return ret ?: -EINVAL;
		if (!emu_timeline_is_live(file, point->timeline))
			return -ENOENT;
	}
	return 0;
}

int emu_timeline_create(struct emu_file *file, struct drm_rvaccel_timeline *args)
{
	emu_device_flush_writes(file->device);
	for (uint32_t tried = 1; tried < RVACCEL_FILE_TIMELINES; tried++) {
		const uint32_t index = file->last_timeline % (RVACCEL_FILE_TIMELINES - 1) + 1;

		file->last_timeline = index;
		if (!emu_timeline_is_abandoned(file, index))
			continue;
		/* Unbinds are ordered by value, so none may stay listed under the old timeline. */
		emu_finish_unbinds(file->device);
		file->timeline_generation[index]++;
		*timeline_at(file, index) =
			(struct rvaccel_timeline){ .wake_at = RVACCEL_WAKE_NEVER };
		file->timeline_live[index] = true;
		args->timeline = index;
		return 0;
	}
	return -ENOSPC;
}

int emu_timeline_destroy(struct emu_file *file, const struct drm_rvaccel_timeline *args)
{
	if (!emu_timeline_is_live(file, args->timeline))
		return -ENOENT;
	file->timeline_live[args->timeline] = false;
	pthread_cond_broadcast(&file->progressed);
	return 0;
}

int emu_timeline_signal(struct emu_file *file, const struct drm_rvaccel_timeline_signal *args)
{
	struct rvaccel_command command = { .opcode = RVACCEL_COMMAND_SIGNAL, .words = { 0 } };

	if (!emu_timeline_is_live(file, args->timeline))
		return -ENOENT;
	command.space = file->space;
	command.signal.timeline = args->timeline;
	command.signal.value = args->value;
	if (args->flags & DRM_RVACCEL_SIGNAL_FAILED)
		command.signal.error = RVACCEL_ERROR_CANCELLED;
	/* Waiters wake only when the lock is dropped, which is after the command. */
	pthread_cond_broadcast(&file->progressed);
	return emu_device_run(file->device, &command);
}

/* Returns how many of the points are reached, or -ENOENT. Fills in the index and the error. */
static int watch_points(struct emu_file *file, struct drm_rvaccel_timeline_wait *args)
{
	int reached = 0;

	for (uint32_t i = 0; i < args->points.count; i++) {
		const struct drm_rvaccel_point *point = array_at(&args->points, i);
		/* Checked before the value, so that the last work's signal is not missed. */
		const bool abandoned = emu_timeline_is_abandoned(file, point->timeline);
		uint32_t error;

		if (!emu_timeline_watch(file, point)) {
			if (abandoned)
				return -ENOENT;
			continue;
		}
		error = rvaccel_point_error(timeline_at(file, point->timeline), point->value);
		if (!reached++ || (error && !args->error)) {
			args->index = i;
			args->error = error;
		}
	}
	return reached;
}

/* Cancels the points' interrupts. Other waiters wake, and ask again for those that they need. */
static void stop_watching(struct emu_file *file, const struct drm_rvaccel_array *points)
{
	for (uint32_t i = 0; i < points->count; i++) {
		const struct drm_rvaccel_point *point = array_at(points, i);

		__atomic_store_n(&timeline_at(file, point->timeline)->wake_at, RVACCEL_WAKE_NEVER,
				 __ATOMIC_RELAXED);
	}
	pthread_cond_broadcast(&file->progressed);
}

int emu_timeline_wait(struct emu_file *file, struct drm_rvaccel_timeline_wait *args)
{
	const int needed = args->flags & DRM_RVACCEL_WAIT_ANY ? 1 : (int)args->points.count;
	int ret = emu_timeline_check_points(file, &args->points);

	if (ret)
		return ret;
	do {
		ret = watch_points(file, args);
		if (ret < 0 || ret >= needed)
			break;
		ret = emu_device_sleep(file->device, &file->progressed, args->deadline);
	} while (!ret);
	stop_watching(file, &args->points);
	return MIN(ret, 0);
}
