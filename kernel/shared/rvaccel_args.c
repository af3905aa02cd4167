// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The checks of ioctl arguments that need none of a file's state. */

#include "rvaccel_args.h"

/* The size that each kind of array element had in its first release. */
#define RVACCEL_POINT_MIN_SIZE 16
#define RVACCEL_OP_MIN_SIZE 128
#define RVACCEL_EVENT_MIN_SIZE 72

int rvaccel_check_array(const struct drm_rvaccel_array *array, size_t min_stride)
{
	if (array->count > DRM_RVACCEL_MAX_ARRAY_COUNT)
		return -E2BIG;
	if (array->count && (array->stride < min_stride || array->stride > RVACCEL_PAGE_SIZE))
		return -EINVAL;
	return 0;
}

int rvaccel_check_bind_range(const struct drm_rvaccel_vm_bind *args, __u64 buffer_size)
{
	return args->offset > buffer_size || args->size > buffer_size - args->offset ? -EINVAL : 0;
}

static int rvaccel_check_flags(__u32 flags, __u32 known, __u32 reserved)
{
	return (flags & ~known) || reserved ? -EINVAL : 0;
}

static int rvaccel_check_bo_create(const struct drm_rvaccel_bo_create *args)
{
	if (!args->size || args->placement >= RVACCEL_PLACEMENT_COUNT)
		return -EINVAL;
	return rvaccel_check_flags(args->flags, 0, args->reserved);
}

static int rvaccel_check_vm_bind(const struct drm_rvaccel_vm_bind *args)
{
	const __u64 end = 1ULL << RVACCEL_ADDRESS_BITS;

	if (args->access != RVACCEL_ACCESS_READ &&
	    args->access != (RVACCEL_ACCESS_READ | RVACCEL_ACCESS_WRITE) &&
	    args->access != (RVACCEL_ACCESS_READ | RVACCEL_ACCESS_EXECUTE))
		return -EINVAL;
	if (!args->size || (args->address | args->offset | args->size) % RVACCEL_PAGE_SIZE)
		return -EINVAL;
	/* The first page stays unmapped, so that a null pointer faults. */
	if (!args->address || args->address > end || args->size > end - args->address)
		return -EINVAL;
	return rvaccel_check_flags(args->flags, 0, args->reserved);
}

static int rvaccel_check_vm_unbind(const struct drm_rvaccel_vm_unbind *args)
{
	if (args->points.count && !(args->flags & DRM_RVACCEL_UNBIND_AFTER_POINTS))
		return -EINVAL;
	return rvaccel_check_flags(args->flags, DRM_RVACCEL_UNBIND_AFTER_POINTS, args->reserved) ?:
		       rvaccel_check_array(&args->points, RVACCEL_POINT_MIN_SIZE);
}

static int rvaccel_check_timeline_wait(const struct drm_rvaccel_timeline_wait *args)
{
	if (!args->points.count)
		return -EINVAL;
	return rvaccel_check_flags(args->flags, DRM_RVACCEL_WAIT_ANY, args->reserved) ?:
		       rvaccel_check_array(&args->points, RVACCEL_POINT_MIN_SIZE);
}

static int rvaccel_check_queue_create(const struct drm_rvaccel_queue_create *args, __u32 cores)
{
	if (args->timeout > (args->flags & DRM_RVACCEL_QUEUE_FENCED ? DRM_RVACCEL_MAX_TIMEOUT : 0))
		return -EINVAL;
	if (args->cores > cores || args->priority > RVACCEL_PRIORITY_HIGH)
		return -EINVAL;
	return rvaccel_check_flags(args->flags, DRM_RVACCEL_QUEUE_FENCED, 0);
}

static int rvaccel_check_queue_submit(const struct drm_rvaccel_queue_submit *args)
{
	if (args->taken > args->ops.count)
		return -EINVAL;
	return rvaccel_check_flags(args->flags, 0, args->reserved) ?:
		       rvaccel_check_array(&args->ops, RVACCEL_OP_MIN_SIZE);
}

static int rvaccel_check_read_events(const struct drm_rvaccel_read_events *args)
{
	const struct drm_rvaccel_array *events = &args->events;

	if (rvaccel_check_flags(args->flags, DRM_RVACCEL_READ_NOTHING, args->reserved))
		return -EINVAL;
	if (args->flags & DRM_RVACCEL_READ_NOTHING)
		return events->pointer || events->count || events->stride ? -EINVAL : 0;
	return events->count ? rvaccel_check_array(events, RVACCEL_EVENT_MIN_SIZE) : -EINVAL;
}

static int rvaccel_check_core_resume(const struct drm_rvaccel_core_resume *args)
{
	return rvaccel_check_flags(args->flags, DRM_RVACCEL_RESUME_DEBUGGER, args->reserved);
}

/* For the structures that have only flags to check. */
#define RVACCEL_CHECK_FLAGS(type, args, known) \
	rvaccel_check_flags(((const struct drm_rvaccel_##type *)(args))->flags, known, 0)

/* Returns 0, -EINVAL or -E2BIG. It follows no pointer in @args. */
int rvaccel_check_args(unsigned long cmd, const void *args, __u32 device_cores)
{
	switch (cmd) {
	case DRM_IOCTL_RVACCEL_BO_CREATE:
		return rvaccel_check_bo_create(args);
	case DRM_IOCTL_RVACCEL_BO_MMAP_OFFSET:
		return RVACCEL_CHECK_FLAGS(bo_mmap_offset, args, 0);
	case DRM_IOCTL_RVACCEL_VM_BIND:
		return rvaccel_check_vm_bind(args);
	case DRM_IOCTL_RVACCEL_VM_UNBIND:
		return rvaccel_check_vm_unbind(args);
	case DRM_IOCTL_RVACCEL_TIMELINE_CREATE:
	case DRM_IOCTL_RVACCEL_TIMELINE_DESTROY:
		return RVACCEL_CHECK_FLAGS(timeline, args, 0);
	case DRM_IOCTL_RVACCEL_TIMELINE_SIGNAL:
		return RVACCEL_CHECK_FLAGS(timeline_signal, args, DRM_RVACCEL_SIGNAL_FAILED);
	case DRM_IOCTL_RVACCEL_TIMELINE_WAIT:
		return rvaccel_check_timeline_wait(args);
	case DRM_IOCTL_RVACCEL_QUEUE_CREATE:
		return rvaccel_check_queue_create(args, device_cores);
	case DRM_IOCTL_RVACCEL_QUEUE_DESTROY:
	case DRM_IOCTL_RVACCEL_QUEUE_ABORT:
		return RVACCEL_CHECK_FLAGS(queue, args, 0);
	case DRM_IOCTL_RVACCEL_QUEUE_SUBMIT:
		return rvaccel_check_queue_submit(args);
	case DRM_IOCTL_RVACCEL_QUEUE_RECOVER:
		return RVACCEL_CHECK_FLAGS(queue_recover, args, 0);
	case DRM_IOCTL_RVACCEL_READ_EVENTS:
		return rvaccel_check_read_events(args);
	case DRM_IOCTL_RVACCEL_CORE_RESUME:
		return rvaccel_check_core_resume(args);
	default:
		return 0;
	}
}
