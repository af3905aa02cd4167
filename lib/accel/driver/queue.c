// SPDX-License-Identifier: MIT
#include "driver/queue.h"

#include "driver/hooks.h"

int queue_init(struct queue *queue, struct accel_device *device, enum queue_role role,
	       struct drm_rvaccel_queue_create kind)
{
	int ret = device_ioctl(device, DRM_IOCTL_RVACCEL_QUEUE_CREATE, &kind);

	if (ret == -ENOSPC)
		return fail(
			ENOSPC,
			"there are too many queues or virtual cores, in the handle or on the device: a handle has at most %u queues, one for each group or stream and some for copies",
			device->limits.max_queues);
	if (ret == -EACCES)
		return fail(EACCES, "high priority needs CAP_SYS_NICE");
	if (ret == -EOPNOTSUPP)
		return fail(EOPNOTSUPP, "this backend has no fenced streams");
	if (ret)
		return device_fail(device, ret, "create a queue");
	*queue = (struct queue){
		.device = device,
		.handle = kind.queue,
		.role = role,
		.mailboxes_offset = kind.mailboxes_offset,
	};
	ret = TRY_HOOKS(device, add_queue, queue);
	if (ret)
		queue_fini(queue);
	return ret;
}

static void drop_timeline(struct queue *queue)
{
	unbinder_forget_work(queue->device->unbinder, &queue->latest_work);
	point_release(&queue->last);
}

void queue_fini(struct queue *queue)
{
	struct drm_rvaccel_queue args = { .queue = queue->handle };

	device_ioctl(queue->device, DRM_IOCTL_RVACCEL_QUEUE_DESTROY, &args);
	CALL_HOOKS(queue->device, remove_queue, queue);
	drop_timeline(queue);
}

int queue_ensure_timeline(struct queue *queue)
{
	return queue->last.timeline ? 0 : timeline_create(queue->device, &queue->last.timeline);
}

inline int queue_send(struct queue *queue, const struct drm_rvaccel_op *ops, uint32_t count,
		      struct drm_rvaccel_queue_submit *args)
{
	int ret;

	args->ops = DRM_ARRAY(ops, count);
	args->deadline = DRM_RVACCEL_NO_DEADLINE;
	args->queue = queue->handle;
	ret = device_ioctl(queue->device, DRM_IOCTL_RVACCEL_QUEUE_SUBMIT, args);
	if (args->taken && ops[args->taken - 1].signal.value)
		queue->last.value = ops[args->taken - 1].signal.value;
	return ret;
}

static __attribute__((cold)) int send_with_hooks(struct queue *queue, struct drm_rvaccel_op *op,
						 struct drm_rvaccel_queue_submit *args)
{
	const bool is_start = op->type == DRM_RVACCEL_OP_START;
	const struct hooks *const *sender = queue->device->hooks;
	int ret = is_start ? TRY_HOOKS(queue->device, prepare_start, queue, op) : 0;

	if (ret)
		return ret;
	while (*sender && !(*sender)->send)
		sender++;
	ret = *sender ? (*sender)->send(queue, op, args) : queue_send(queue, op, 1, args);
	if (is_start && !args->taken)
		CALL_HOOKS(queue->device, cancel_start, queue);
	return ret;
}

int queue_submit_with(struct queue *queue, struct drm_rvaccel_op *op,
		      struct drm_rvaccel_queue_submit args)
{
	int ret = queue_ensure_timeline(queue);

	if (ret)
		return ret;
	op->signal.timeline = queue->last.timeline->index;
	op->signal.value = queue->last.value + 1;
	ret = queue->device->hooks[0] ? send_with_hooks(queue, op, &args) :
					queue_send(queue, op, 1, &args);
	/* A copy queue's work is over before its call returns, so no free needs to wait for it. */
	if (args.taken && op_is_work(op) && queue->role != QUEUE_COPY)
		unbinder_note_work(queue->device->unbinder, &queue->latest_work, queue->last);
	return ret;
}

int queue_submit(struct queue *queue, struct drm_rvaccel_op *op)
{
	return queue_submit_with(queue, op, (struct drm_rvaccel_queue_submit){ 0 });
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
	CALL_HOOKS(queue->device, recover_queue, queue);
	drop_timeline(queue);
	return ret;
}

int queue_read_events(struct queue *queue, struct drm_rvaccel_event *events, uint32_t room,
		      int64_t deadline)
{
	struct drm_rvaccel_read_events args = {
		.events = DRM_ARRAY(events, room),
		.deadline = deadline,
		.queue = queue->handle,
	};

	return device_ioctl(queue->device, DRM_IOCTL_RVACCEL_READ_EVENTS, &args) ?: (int)args.count;
}
