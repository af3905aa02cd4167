// SPDX-License-Identifier: MIT
/* Creates, aborts, recovers and destroys queues, and reads their events. */
#include "emu.h"

struct emu_queue *emu_queue_find(struct emu_file *file, uint32_t handle)
{
	return g_hash_table_lookup(file->queues, GUINT_TO_POINTER(handle));
}

static void queue_clear(void *opaque)
{
	struct emu_queue *queue = opaque;

	emu_memory_put(queue->mailboxes);
	g_aligned_free(queue->status);
	g_aligned_free(queue->ring);
	g_aligned_free(queue->events);
	g_free(queue->segments);
	g_free(queue->last_use);
	pthread_cond_destroy(&queue->event_posted);
}

void emu_queue_put(struct emu_queue *queue)
{
	g_rc_box_release_full(queue, queue_clear);
}

/* As emu_device_watch(). */
bool emu_queue_watch(struct emu_queue *queue, uint64_t position)
{
	return emu_device_watch(&queue->status->completed, &queue->status->wake_at, position);
}

static struct emu_queue *queue_new(struct emu_file *file, uint32_t cores)
{
	const struct emu_device *device = file->device;
	struct emu_queue *queue = g_rc_box_new0(struct emu_queue);

	queue->file = file;
	queue->handle = emu_new_handle(file, file->queues);
	while (device->queues[queue->id])
		queue->id++;
	queue->cores = cores;
	queue->status = shared_alloc(1, sizeof(*queue->status));
	queue->status->wake_at = RVACCEL_WAKE_NEVER;
	queue->ring = shared_alloc(device->config.ring_size, sizeof(*queue->ring));
	queue->events = shared_alloc(EVENT_COUNT, sizeof(*queue->events));
	queue->segments = g_new(struct rvaccel_segment, device->config.ring_size);
	queue->last_use = g_new0(uint64_t, RVACCEL_FILE_TIMELINES);
	pthread_cond_init(&queue->event_posted, NULL);
	return queue;
}

static int create_on_device(struct emu_queue *queue, uint16_t priority)
{
	struct rvaccel_command command = { .opcode = RVACCEL_COMMAND_QUEUE_CREATE, .words = { 0 } };

	if (queue->cores) {
		queue->mailboxes = emu_memory_new(queue->file,
						  queue->cores * sizeof(struct rvaccel_mailbox),
						  DRM_RVACCEL_PLACEMENT_HOST);
		if (!queue->mailboxes)
			return -ENOMEM;
		command.queue_create.mailboxes = bus_address(queue->mailboxes->pointer);
	}
	command.space = queue->file->space;
	command.queue = queue->id;
	command.queue_create.ring = bus_address(queue->ring);
	command.queue_create.events = bus_address(queue->events);
	command.queue_create.status = bus_address(queue->status);
	command.queue_create.event_count = EVENT_COUNT;
	command.queue_create.cores = queue->cores;
	command.queue_create.priority = priority;
	return emu_device_run(queue->file->device, &command);
}

/* High priority needs no privilege, since the device serves no other process. */
int emu_queue_create(struct emu_file *file, struct drm_rvaccel_queue_create *args)
{
	struct emu_device *device = file->device;
	struct emu_queue *queue;
	int ret;

	if (args->flags & DRM_RVACCEL_QUEUE_FENCED)
		return -EOPNOTSUPP;
	if (g_hash_table_size(file->queues) == RVACCEL_FILE_QUEUES ||
	    file->cores + args->cores > RVACCEL_FILE_CORES ||
	    device->queue_count == RVACCEL_MAX_QUEUES ||
	    device->virtual_cores + args->cores > RVACCEL_MAX_VIRTUAL_CORES)
		return -ENOSPC;

	queue = queue_new(file, args->cores);
	ret = create_on_device(queue, args->priority);
	if (ret) {
		emu_queue_put(queue);
		return ret;
	}
	g_hash_table_insert(file->queues, GUINT_TO_POINTER(queue->handle), queue);
	device->queues[queue->id] = queue;
	device->queue_count++;
	device->virtual_cores += queue->cores;
	file->cores += queue->cores;
	args->queue = queue->handle;
	args->mailboxes_offset = queue->mailboxes ? bus_address(queue->mailboxes->pointer) : 0;
	return 0;
}

static int command_queue(struct emu_queue *queue, enum rvaccel_command_opcode opcode)
{
	return emu_device_run(queue->file->device, &(struct rvaccel_command){ .opcode = opcode,
									      .queue = queue->id,
									      .words = { 0 } });
}

/* The caller has removed the queue from its file's table. */
static void destroy(struct emu_queue *queue)
{
	struct emu_device *device = queue->file->device;

	command_queue(queue, RVACCEL_COMMAND_QUEUE_DESTROY);
	device->queues[queue->id] = NULL;
	device->queue_count--;
	device->virtual_cores -= queue->cores;
	queue->file->cores -= queue->cores;
	queue->destroyed = true;
	pthread_cond_broadcast(&queue->file->progressed);
	pthread_cond_broadcast(&queue->event_posted);
	emu_queue_put(queue);
}

int emu_queue_destroy(struct emu_file *file, const struct drm_rvaccel_queue *args)
{
	struct emu_queue *queue = emu_queue_find(file, args->queue);

	if (!queue)
		return -ENOENT;
	g_hash_table_remove(file->queues, GUINT_TO_POINTER(args->queue));
	destroy(queue);
	return 0;
}

void emu_queues_destroy_all(struct emu_file *file)
{
	struct emu_queue *queue;
	GHashTableIter iterator;

	g_hash_table_iter_init(&iterator, file->queues);
	while (g_hash_table_iter_next(&iterator, NULL, (void **)&queue)) {
		g_hash_table_iter_remove(&iterator);
		destroy(queue);
	}
}

int emu_queue_abort(struct emu_file *file, const struct drm_rvaccel_queue *args)
{
	struct emu_queue *queue = emu_queue_find(file, args->queue);

	return queue ? command_queue(queue, RVACCEL_COMMAND_QUEUE_ABORT) : -ENOENT;
}

int emu_queue_recover(struct emu_file *file, struct drm_rvaccel_queue_recover *args)
{
	struct emu_queue *queue = emu_queue_find(file, args->queue);

	if (!queue)
		return -ENOENT;
	memset(&args->fault, 0, sizeof(args->fault));
	if (!__atomic_load_n(&queue->status->fault.kind, __ATOMIC_ACQUIRE))
		return 0;
	args->fault = queue->status->fault;
	return command_queue(queue, RVACCEL_COMMAND_QUEUE_RECOVER);
}

int emu_core_resume(struct emu_file *file, const struct drm_rvaccel_core_resume *args)
{
	const struct emu_queue *queue = emu_queue_find(file, args->queue);
	const uint32_t core = args->flags & DRM_RVACCEL_RESUME_DEBUGGER ? RVACCEL_RESUME_DEBUGGER :
									  args->core;

	if (!queue)
		return -ENOENT;
	if (args->core >= queue->cores)
		return -EINVAL;
	model_write(file->device->model, RVACCEL_REG_RESUME,
		    rvaccel_resume_encode(queue->id, core));
	return 0;
}

static void take_events(struct emu_queue *queue, struct drm_rvaccel_read_events *args)
{
	for (; args->count < args->events.count && emu_queue_has_events(queue); args->count++) {
		struct drm_rvaccel_event *item =
			memset(array_at(&args->events, args->count), 0, args->events.stride);

		item->queue = queue->handle;
		item->event = queue->events[queue->event_tail++ % EVENT_COUNT];
	}
	model_write(queue->file->device->model, RVACCEL_REG_EVENT_TAIL(queue->id),
		    queue->event_tail);
}

/* With DRM_RVACCEL_READ_NOTHING the array is empty. libaccel never reads all queues at once. */
int emu_read_events(struct emu_file *file, struct drm_rvaccel_read_events *args)
{
	struct emu_queue *queue = emu_queue_find(file, args->queue);
	int ret = 0;

	args->count = 0;
	if (!queue)
		return args->queue ? -ENOENT : -EOPNOTSUPP;

	g_rc_box_acquire(queue);
	while (!ret && !queue->destroyed && !emu_queue_has_events(queue))
		ret = emu_device_sleep(file->device, &queue->event_posted, args->deadline);
	if (queue->destroyed)
		ret = -ENOENT;
	if (!ret)
		take_events(queue, args);
	emu_queue_put(queue);
	return ret;
}
