// SPDX-License-Identifier: MIT
/* Queues: reading descriptors, completing them, and failing. */
#include "device.h"

#define SLOT_SIZE sizeof(struct rvaccel_descriptor)
/* Far more than any ring holds, in 32 bits too. */
#define MISCOUNT (1U << 30)

static const struct descriptor_kind nop_descriptor;

static const struct descriptor_kind *const kinds[] = {
	[RVACCEL_DESCRIPTOR_NOP] = &nop_descriptor,
	[RVACCEL_DESCRIPTOR_WAIT] = &wait_descriptor,
	[RVACCEL_DESCRIPTOR_COPY] = &copy_descriptor,
	[RVACCEL_DESCRIPTOR_START] = &start_descriptor,
	[RVACCEL_DESCRIPTOR_FILL] = &fill_descriptor,
	[RVACCEL_DESCRIPTOR_TIMESTAMP] = &timestamp_descriptor,
	[RVACCEL_DESCRIPTOR_SEQUENCE] = &sequence_descriptor,
};

static const struct rvaccel_fault bad_descriptor = { .error = RVACCEL_ERROR_BAD_DESCRIPTOR };

/* NULL if the queue has no descriptor, or one that it does not know. */
static const struct descriptor_kind *current_kind(const struct queue *queue)
{
	const uint32_t opcode = queue->progress.descriptor.opcode;

	return queue->progress.active && opcode < G_N_ELEMENTS(kinds) ? kinds[opcode] : NULL;
}

static void cancel_work(struct queue *queue)
{
	const struct descriptor_kind *kind = current_kind(queue);

	if (kind && kind->cancel)
		kind->cancel(queue);
	scheduler_remove_tasks(queue);
}

static bool open_windows(struct queue *queue, const struct rvaccel_command *command)
{
	struct model *model = queue->model;

	return window_open(model, &queue->ring, command->queue_create.ring,
			   model->config.ring_size * SLOT_SIZE, RVACCEL_ACCESS_READ) &&
	       window_open(model, &queue->events, command->queue_create.events,
			   queue->event_count * sizeof(struct rvaccel_event),
			   RVACCEL_ACCESS_WRITE) &&
	       window_open(model, &queue->status, command->queue_create.status,
			   sizeof(struct rvaccel_queue_status), ACCESS_READ_WRITE) &&
	       window_open(model, &queue->mailboxes, command->queue_create.mailboxes,
			   queue->core_count * sizeof(struct rvaccel_mailbox), ACCESS_READ_WRITE);
}

/* Drops the lock meanwhile. */
enum rvaccel_command_result queue_create(struct space *space, const struct rvaccel_command *command)
{
	const uint32_t cores = command->queue_create.cores;
	struct queue *queue = g_malloc0(sizeof(*queue) + cores * sizeof(struct core));
	enum rvaccel_command_result result = RVACCEL_RESULT_OK;

	queue->model = space->model;
	queue->space = space;
	queue->index = command->queue;
	queue->priority = command->queue_create.priority;
	queue->event_count = command->queue_create.event_count;
	queue->core_count = cores;
	queue->ring_task.queue = queue;
	TAILQ_INIT(&queue->tasks);
	space->queue_count++;

	if (!open_windows(queue, command))
		result = RVACCEL_RESULT_BAD_FIELD;
	else if (!cores_create(queue))
		result = RVACCEL_RESULT_NO_MEMORY;

	if (result == RVACCEL_RESULT_OK)
		queue->model->queues[queue->index] = queue;
	else
		queue_free(queue);
	return result;
}

/* None of the queue's turns may be under way. */
void queue_free(struct queue *queue)
{
	cancel_work(queue);
	cores_free(queue);
	window_close(&queue->mailboxes);
	window_close(&queue->status);
	window_close(&queue->events);
	window_close(&queue->ring);
	queue->space->queue_count--;
	queue->model->queues[queue->index] = NULL;
	g_free(queue->debugger);
	g_free(queue);
}

/* Makes a stopped queue as it was when it was created, but for its VMEM. */
void queue_forget_progress(struct queue *queue)
{
	cancel_work(queue);
	memset(&queue->progress, 0, sizeof(queue->progress));
	for (uint32_t i = 0; i < queue->core_count; i++)
		core_forget_progress(&queue->cores[i]);
}

/* Turns that are under way go on. */
void queue_set_stopped(struct queue *queue, bool stopped)
{
	if (queue->stopped == stopped)
		return;
	queue->stopped = stopped;
	timer_set_stopped(&queue->kernel_timer, stopped);
	scheduler_update(queue);
}

uint32_t queue_filled_slots(const struct queue *queue)
{
	return queue->progress.doorbell - (uint32_t)queue->progress.completed;
}

void queue_doorbell(struct queue *queue, uint32_t value)
{
	struct queue_progress *progress = &queue->progress;

	if (value - progress->doorbell >
	    queue->model->config.ring_size - queue_filled_slots(queue)) {
		device_guest_error(queue->model, "queue %u's doorbell jumped from %u to %u",
				   queue->index, progress->doorbell, value);
		queue_fail(queue, RVACCEL_NO_CORE, &bad_descriptor);
		return;
	}
	progress->doorbell = value;
	if (!progress->active)
		scheduler_add(&queue->ring_task);
}

/* Slot 0 is the oldest that has not completed. */
void queue_read_slots(const struct queue *queue, uint32_t slot, void *bytes, size_t size)
{
	window_read(&queue->ring, (queue->progress.completed + slot) * SLOT_SIZE, bytes, size);
}

/* Only the first fault counts. queue_advance() reports it once the queue's turns have ended. */
void queue_fail(struct queue *queue, uint32_t core, const struct rvaccel_fault *fault)
{
	if (queue_has_failed(queue))
		return;
	event_init(queue, &queue->progress.fault, RVACCEL_EVENT_FAULT, core);
	queue->progress.fault.fault = *fault;
	cancel_work(queue);
	workers_preempt(queue->model, NULL, queue);
	scheduler_add(&queue->ring_task);
}

static void publish_fault(struct queue *queue)
{
	const struct rvaccel_event *fault = &queue->progress.fault;
	struct rvaccel_event *published = STATUS_FIELD(queue, fault);
	const size_t rest = offsetof(struct rvaccel_event, text_size);

	/* A reader that sees a kind sees the whole fault, both as it is set and as it is cleared. */
	__atomic_store_n(&published->kind, 0, __ATOMIC_SEQ_CST);
	memcpy((uint8_t *)published + rest, (const uint8_t *)fault + rest, sizeof(*fault) - rest);
	__atomic_store_n(&published->kind, fault->kind, __ATOMIC_RELEASE);
}

/* The queue has failed and drained. */
void queue_recover(struct queue *queue)
{
	memset(&queue->progress.fault, 0, sizeof(queue->progress.fault));
	queue->progress.fault_posted = false;
	publish_fault(queue);
}

static bool begin_descriptor(struct queue *queue)
{
	const struct rvaccel_descriptor *descriptor = &queue->progress.descriptor;
	const struct descriptor_kind *kind = current_kind(queue);

	return kind && queue->progress.slots == rvaccel_descriptor_slots(descriptor) &&
	       bytes_are_zero(descriptor->words, kind->size, sizeof(descriptor->words)) &&
	       (descriptor->signal_timeline == RVACCEL_NO_TIMELINE ||
		timeline_exists(queue->space, descriptor->signal_timeline)) &&
	       (!kind->begin || kind->begin(queue));
}

/* Begins the oldest descriptor, unless the queue has failed. Returns false if it is malformed. */
bool queue_read_descriptor(struct queue *queue)
{
	struct queue_progress *progress = &queue->progress;

	queue_read_slots(queue, 0, &progress->descriptor, SLOT_SIZE);
	progress->slots =
		MIN(rvaccel_descriptor_slots(&progress->descriptor), queue_filled_slots(queue));
	progress->vector = 0;
	progress->active = true;
	model_trace(queue->model, descriptor, queue->index, &progress->descriptor);
	return queue_has_failed(queue) || begin_descriptor(queue);
}

static void take_descriptor(struct queue *queue)
{
	if (!queue_read_descriptor(queue))
		queue_fail(queue, RVACCEL_NO_CORE, &bad_descriptor);
	else if (!queue_has_failed(queue) && current_kind(queue)->inject)
		current_kind(queue)->inject(queue);
}

static void complete_descriptor(struct queue *queue)
{
	struct queue_progress *progress = &queue->progress;
	const struct rvaccel_descriptor *descriptor = &progress->descriptor;
	bool wanted = false;

	model_trace(queue->model, completion, queue->index, descriptor,
		    progress->fault.fault.error);
	if (timeline_exists(queue->space, descriptor->signal_timeline))
		wanted = timeline_signal(queue->space, descriptor->signal_timeline,
					 descriptor->signal_value, progress->fault.fault.error);

	progress->active = false;
	progress->completed += progress->slots;
	if (inject_is_due(queue->model, RVACCEL_INJECT_CORRUPT_COMPLETION))
		progress->miscounts = true;
	__atomic_store_n(STATUS_FIELD(queue, completed),
			 progress->completed + (progress->miscounts ? MISCOUNT : 0),
			 __ATOMIC_SEQ_CST);
	if (wanted || progress->miscounts ||
	    progress->completed >= __atomic_load_n(STATUS_FIELD(queue, wake_at), __ATOMIC_SEQ_CST))
		notify_raise(queue->model, progress->vector, queue->index);
}

static bool descriptor_is_done(struct queue *queue)
{
	const struct descriptor_kind *kind = current_kind(queue);

	return queue_has_failed(queue) || !kind->is_done || kind->is_done(queue);
}

/* Goes through the ring until it is empty or a descriptor has to wait. */
void queue_advance(struct queue *queue)
{
	struct queue_progress *progress = &queue->progress;

	while (!queue->running && !device_has_halted(queue->model)) {
		if (queue_has_failed(queue) && !progress->fault_posted) {
			kernel_locate_fault(queue);
			publish_fault(queue);
			if (!event_post(queue, &progress->fault))
				event_notify(queue, &progress->fault);
			progress->fault_posted = true;
		}

		if (!progress->active) {
			if (!queue_filled_slots(queue))
				return;
			if (!queue_has_failed(queue) && inject_halt(queue->model))
				return;
			take_descriptor(queue);
		}
		if (!descriptor_is_done(queue))
			return;
		/* A new fault is posted before its descriptor signals. */
		if (!queue_has_failed(queue) || progress->fault_posted)
			complete_descriptor(queue);
	}
}
