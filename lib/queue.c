// SPDX-License-Identifier: MIT
#include "queue.h"

#include "device.h"

/* Short work ends sooner than a thread can sleep and be woken. */
#define POLLS_BEFORE_SLEEP 4096

int queue_init(struct queue *queue, struct accel_device *device, uint32_t cores)
{
	struct drm_rvaccel_queue_create args = { .cores = cores };
	int ret = device_ioctl(device, DRM_IOCTL_RVACCEL_QUEUE_CREATE, &args);

	if (ret == -ENOSPC)
		return fail(
			ENOSPC,
			"there are too many queues: a handle has at most %u, one for each group and some for copies",
			device->limits.max_queues);
	if (ret)
		return device_fail(device, ret, "create a queue");
	*queue = (struct queue){
		.device = device,
		.handle = args.queue,
		.mailboxes_offset = args.mailboxes_offset,
	};
	return 0;
}

static void drop_timeline(struct queue *queue)
{
	struct drm_rvaccel_timeline args = { .timeline = queue->timeline };

	if (queue->timeline != RVACCEL_NO_TIMELINE)
		device_ioctl(queue->device, DRM_IOCTL_RVACCEL_TIMELINE_DESTROY, &args);
	queue->timeline = RVACCEL_NO_TIMELINE;
	queue->submitted = 0;
}

void queue_fini(struct queue *queue)
{
	struct drm_rvaccel_queue args = { .queue = queue->handle };

	device_ioctl(queue->device, DRM_IOCTL_RVACCEL_QUEUE_DESTROY, &args);
	drop_timeline(queue);
}

static int ensure_timeline(struct queue *queue)
{
	struct drm_rvaccel_timeline args = { 0 };
	int ret;

	if (queue->timeline != RVACCEL_NO_TIMELINE)
		return 0;
	ret = device_ioctl(queue->device, DRM_IOCTL_RVACCEL_TIMELINE_CREATE, &args);
	if (!ret)
		queue->timeline = args.timeline;
	return ret;
}

int queue_submit(struct queue *queue, struct drm_rvaccel_op *op)
{
	struct drm_rvaccel_queue_submit args = {
		.ops = DRM_ARRAY(op, 1),
		.deadline = DRM_RVACCEL_NO_DEADLINE,
		.queue = queue->handle,
	};
	int ret = ensure_timeline(queue);

	if (ret)
		return ret;
	op->signal.timeline = queue->timeline;
	op->signal.value = queue->submitted + 1;
	ret = device_ioctl(queue->device, DRM_IOCTL_RVACCEL_QUEUE_SUBMIT, &args);
	queue->submitted += args.taken;
	return ret;
}

int queue_wait(struct queue *queue, uint64_t point)
{
	const struct rvaccel_timeline *timeline = &queue->device->timelines[queue->timeline];
	struct drm_rvaccel_point target = { .value = point, .timeline = queue->timeline };
	struct drm_rvaccel_timeline_wait args = {
		.points = DRM_ARRAY(&target, 1),
		.deadline = DRM_RVACCEL_NO_DEADLINE,
	};

	if (!point)
		return RVACCEL_ERROR_NONE;
	for (int i = 0; i < POLLS_BEFORE_SLEEP; i++) {
		if (__atomic_load_n(&timeline->value, __ATOMIC_ACQUIRE) >= point)
			return (int)rvaccel_point_error(timeline, point);
	}
	return device_ioctl(queue->device, DRM_IOCTL_RVACCEL_TIMELINE_WAIT, &args) ?:
										     (int)args.error;
}

int queue_abort(struct queue *queue)
{
	struct drm_rvaccel_queue args = { .queue = queue->handle };

	return device_ioctl(queue->device, DRM_IOCTL_RVACCEL_QUEUE_ABORT, &args);
}

int queue_recover(struct queue *queue, struct rvaccel_event *fault)
{
	struct drm_rvaccel_queue_recover args = { .queue = queue->handle };
	int ret = device_ioctl(queue->device, DRM_IOCTL_RVACCEL_QUEUE_RECOVER, &args);

	*fault = args.fault;
	drop_timeline(queue);
	return ret;
}
