// SPDX-License-Identifier: MIT
#include "driver/unbind.h"

#include <stdlib.h>

#include "driver/handle.h"
#include "driver/queue.h"

/* No other lock is taken under this one. */
struct unbinder {
	pthread_mutex_t lock;
	_Atomic uint64_t serial; /* counts submissions */
	LIST_HEAD(, latest_work) work; /* the newest first */
	size_t work_count;
	/* Unbinds that the driver had no room for, and their totals by placement. */
	SLIST_HEAD(, unbind) backlog;
	struct drm_rvaccel_unbinds backlog_totals[DRM_RVACCEL_PLACEMENT_SRAM + 1];
	atomic_bool has_backlog;
};

struct unbind {
	SLIST_ENTRY(unbind) link;
	struct binding binding;
	size_t count;
	struct point points[]; /* with references */
};

static void unlist_work(struct unbinder *unbinder, struct latest_work *work)
{
	if (!work->serial)
		return;
	LIST_REMOVE(work, link);
	work->serial = 0;
	unbinder->work_count--;
}

uint64_t unbinder_serial(const struct unbinder *unbinder)
{
	return unbinder->serial;
}

void unbinder_note_work(struct unbinder *unbinder, struct latest_work *work, struct point end)
{
	pthread_mutex_lock(&unbinder->lock);
	unlist_work(unbinder, work);
	work->serial = ++unbinder->serial;
	work->end = end;
	LIST_INSERT_HEAD(&unbinder->work, work, link);
	unbinder->work_count++;
	pthread_mutex_unlock(&unbinder->lock);
}

void unbinder_forget_work(struct unbinder *unbinder, struct latest_work *work)
{
	pthread_mutex_lock(&unbinder->lock);
	unlist_work(unbinder, work);
	pthread_mutex_unlock(&unbinder->lock);
}

/* Returns false if the driver has no room for the unbind at present. */
static bool offer(struct accel_device *device, struct binding binding, const struct point *points,
		  size_t count)
{
	struct drm_rvaccel_point awaited[count + 1];
	struct drm_rvaccel_vm_unbind args = {
		.address = binding.address,
		.size = binding.size,
		.points = DRM_ARRAY(awaited, 0),
		.flags = DRM_RVACCEL_UNBIND_AFTER_POINTS,
	};
	int ret;

	for (size_t i = 0; i < count; i++) {
		if (!point_is_reached(points[i]))
			awaited[args.points.count++] = point_wait_op(points[i]).wait;
	}
	ret = device_ioctl(device, DRM_IOCTL_RVACCEL_VM_UNBIND, &args);
	return ret != -ENOSPC && ret != -ENOMEM;
}

/* This and the next need the lock. */
static void offer_or_keep(struct accel_device *device, struct binding binding,
			  const struct point *points, size_t count)
{
	struct unbinder *unbinder = device->unbinder;
	struct unbind *unbind;

	if (offer(device, binding, points, count))
		return;
	unbind = malloc(sizeof(*unbind) + count * sizeof(*points));
	if (!unbind)
		return;
	unbind->binding = binding;
	unbind->count = count;
	for (size_t i = 0; i < count; i++)
		unbind->points[i] = point_copy(points[i]);
	SLIST_INSERT_HEAD(&unbinder->backlog, unbind, link);
	unbinder->backlog_totals[binding.placement].count++;
	unbinder->backlog_totals[binding.placement].size += binding.size;
	unbinder->has_backlog = true;
}

static void drop_unbind(struct unbinder *unbinder, struct unbind **place)
{
	struct unbind *unbind = *place;

	*place = SLIST_NEXT(unbind, link);
	unbinder->backlog_totals[unbind->binding.placement].count--;
	unbinder->backlog_totals[unbind->binding.placement].size -= unbind->binding.size;
	for (size_t i = 0; i < unbind->count; i++)
		point_release(&unbind->points[i]);
	free(unbind);
}

void unbind_after_points(struct accel_device *device, struct binding binding,
			 const struct point *points, size_t count)
{
	pthread_mutex_lock(&device->unbinder->lock);
	offer_or_keep(device, binding, points, count);
	pthread_mutex_unlock(&device->unbinder->lock);
}

static void offer_after_work_since(struct accel_device *device, struct binding binding,
				   uint64_t serial)
{
	struct unbinder *unbinder = device->unbinder;
	struct point points[unbinder->work_count + 1];
	struct latest_work *work, *next;
	size_t count = 0;

	for (work = LIST_FIRST(&unbinder->work); work && work->serial > serial; work = next) {
		next = LIST_NEXT(work, link);
		if (point_is_reached(work->end))
			unlist_work(unbinder, work);
		else
			points[count++] = work->end;
	}
	offer_or_keep(device, binding, points, count);
}

void unbind_after_work_since(struct accel_device *device, struct binding binding, uint64_t serial)
{
	pthread_mutex_lock(&device->unbinder->lock);
	offer_after_work_since(device, binding, serial);
	pthread_mutex_unlock(&device->unbinder->lock);
}

static bool has_pending_points(const struct unbind *unbind)
{
	for (size_t i = 0; i < unbind->count; i++) {
		if (!point_is_reached(unbind->points[i]))
			return true;
	}
	return false;
}

void unbinder_retry(struct accel_device *device)
{
	struct unbinder *unbinder = device->unbinder;
	bool driver_has_room = true;

	if (!unbinder->has_backlog)
		return;
	pthread_mutex_lock(&unbinder->lock);
	for (struct unbind **place = &SLIST_FIRST(&unbinder->backlog); *place;) {
		struct unbind *unbind = *place;

		if ((driver_has_room || !has_pending_points(unbind)) &&
		    offer(device, unbind->binding, unbind->points, unbind->count)) {
			drop_unbind(unbinder, place);
		} else {
			driver_has_room = false;
			place = &SLIST_NEXT(unbind, link);
		}
	}
	unbinder->has_backlog = !SLIST_EMPTY(&unbinder->backlog);
	pthread_mutex_unlock(&unbinder->lock);
}

struct drm_rvaccel_unbinds unbinder_backlog(struct unbinder *unbinder,
					    enum drm_rvaccel_placement placement)
{
	struct drm_rvaccel_unbinds totals;

	pthread_mutex_lock(&unbinder->lock);
	totals = unbinder->backlog_totals[placement];
	pthread_mutex_unlock(&unbinder->lock);
	return totals;
}

int unbinder_init(struct accel_device *device)
{
	return allocate_zeroed(device->unbinder) ?:
						   pthread_mutex_init(&device->unbinder->lock, NULL);
}

void unbinder_fini(struct accel_device *device)
{
	struct unbinder *unbinder = device->unbinder;

	while (!SLIST_EMPTY(&unbinder->backlog))
		drop_unbind(unbinder, &SLIST_FIRST(&unbinder->backlog));
	free(unbinder);
}
