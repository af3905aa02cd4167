// SPDX-License-Identifier: MIT
/* Reads a queue's descriptors in order, begins each, and signals its completion. */
#include "descriptors.h"

/* What an injected corruption adds to the count: far more than any ring holds, in 32 bits too. */
#define MISCOUNT (1U << 30)

/* Whether the descriptor is zero after that member of its union. */
#define ENDS_AFTER(descriptor, member)                                    \
	bytes_are_zero((descriptor)->words, sizeof((descriptor)->member), \
		       sizeof((descriptor)->words))

/* Adds the faulting core's registers, which are stable only once the queue's turns have ended. */
static void locate_fault(struct queue *queue)
{
	struct rvaccel_event *event = &queue->progress.fault;
	const struct core_progress *core;

	if (event->core == RVACCEL_NO_CORE)
		return;
	core = &queue->cores[event->core].progress;
	if (event->fault.error == RVACCEL_ERROR_TIMEOUT && !core->begun) {
		event->core = RVACCEL_NO_CORE;
		return;
	}
	event->fault.pc = core->hart.pc;
	event->fault.return_address = core->hart.x[REGISTER_RA];
	event->fault.thread = core->hart.x[REGISTER_GP];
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
void ring_recover(struct queue *queue)
{
	memset(&queue->progress.fault, 0, sizeof(queue->progress.fault));
	queue->progress.fault_posted = false;
	publish_fault(queue);
}

static bool begin_descriptor(struct queue *queue)
{
	const struct rvaccel_descriptor *descriptor = &queue->progress.descriptor;

	if (queue->progress.slots != rvaccel_descriptor_slots(descriptor) ||
	    (descriptor->signal_timeline != RVACCEL_NO_TIMELINE &&
	     !timeline_exists(queue->space->timelines, descriptor->signal_timeline)))
		return false;

	switch (descriptor->opcode) {
	case RVACCEL_DESCRIPTOR_NOP:
		return bytes_are_zero(descriptor->words, 0, sizeof(descriptor->words));
	case RVACCEL_DESCRIPTOR_WAIT:
		queue->waiter.timeline = descriptor->wait.timeline;
		queue->waiter.point = descriptor->wait.value;
		return ENDS_AFTER(descriptor, wait) &&
		       timeline_exists(queue->space->timelines, descriptor->wait.timeline) &&
		       !(descriptor->wait.flags & ~RVACCEL_WAIT_IGNORE_ERROR);
	case RVACCEL_DESCRIPTOR_COPY:
		return ENDS_AFTER(descriptor, copy) && copy_begin(queue);
	case RVACCEL_DESCRIPTOR_START:
		return ENDS_AFTER(descriptor, start) && launch_begin(queue);
	case RVACCEL_DESCRIPTOR_FILL:
		return ENDS_AFTER(descriptor, fill) && rvaccel_fill_is_valid(&descriptor->fill) &&
		       fill_begin(queue, &descriptor->fill);
	case RVACCEL_DESCRIPTOR_TIMESTAMP:
		return ENDS_AFTER(descriptor, timestamp) && timestamp_begin(queue);
	case RVACCEL_DESCRIPTOR_SEQUENCE:
		return ENDS_AFTER(descriptor, sequence) && sequence_begin(queue);
	default:
		return false;
	}
}

/* Begins the oldest descriptor, unless the queue has failed. Returns false if it is malformed. */
bool ring_read_descriptor(struct queue *queue)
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

/* Comes before each descriptor. Returns whether an injected fault has halted the device. */
static bool inject_halt(struct model *model)
{
	model->wedged = inject_is_due(model, RVACCEL_INJECT_WEDGE);
	model->vanished = inject_is_due(model, RVACCEL_INJECT_VANISH);
	if (!device_has_halted(model))
		return false;
	workers_preempt(model, NULL, NULL);
	return true;
}

/* Injects any fault that is due in a descriptor that has just begun. */
static void inject_fault(struct queue *queue)
{
	const uint32_t opcode = queue->progress.descriptor.opcode;
	const bool is_dma = opcode == RVACCEL_DESCRIPTOR_COPY ||
			    opcode == RVACCEL_DESCRIPTOR_FILL ||
			    opcode == RVACCEL_DESCRIPTOR_SEQUENCE;

	if (opcode == RVACCEL_DESCRIPTOR_START)
		queue->cores[0].progress.hangs =
			inject_is_due(queue->model, RVACCEL_INJECT_HANG_CORE);
	else if (is_dma && inject_is_due(queue->model, RVACCEL_INJECT_FAIL_DMA))
		queue_fail(queue, RVACCEL_NO_CORE,
			   &(struct rvaccel_fault){ .error = RVACCEL_ERROR_BUS });
}

static void take_descriptor(struct queue *queue)
{
	if (!ring_read_descriptor(queue))
		queue_fail(queue, RVACCEL_NO_CORE,
			   &(struct rvaccel_fault){ .error = RVACCEL_ERROR_BAD_DESCRIPTOR });
	else if (!queue_has_failed(queue))
		inject_fault(queue);
}

static bool wait_is_done(struct queue *queue)
{
	uint32_t error;

	if (!timeline_poll(queue->space->timelines, &queue->waiter, &error))
		return false;
	if (error && !(queue->progress.descriptor.wait.flags & RVACCEL_WAIT_IGNORE_ERROR))
		queue_fail(queue, RVACCEL_NO_CORE,
			   &(struct rvaccel_fault){ .error = RVACCEL_ERROR_DEPENDENCY,
						    .address = queue->waiter.timeline });
	return true;
}

/* Asked between the queue's turns. It may fail the queue. */
static bool descriptor_is_done(struct queue *queue)
{
	switch (queue->progress.descriptor.opcode) {
	case RVACCEL_DESCRIPTOR_NOP:
		return true;
	case RVACCEL_DESCRIPTOR_WAIT:
		return wait_is_done(queue);
	case RVACCEL_DESCRIPTOR_START:
		return launch_is_done(queue);
	default:
		return queue->progress.dma_done;
	}
}

static void complete_descriptor(struct queue *queue)
{
	struct queue_progress *progress = &queue->progress;
	const struct rvaccel_descriptor *descriptor = &progress->descriptor;
	bool wanted = false;

	model_trace(queue->model, completion, queue->index, descriptor,
		    progress->fault.fault.error);
	if (timeline_exists(queue->space->timelines, descriptor->signal_timeline))
		wanted = timeline_signal(queue->space->timelines, descriptor->signal_timeline,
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

/* Goes through the ring until it is empty or a descriptor has to wait. */
void ring_advance(struct queue *queue)
{
	struct queue_progress *progress = &queue->progress;

	while (!queue->sched.running && !device_has_halted(queue->model)) {
		if (queue_has_failed(queue) && !progress->fault_posted) {
			locate_fault(queue);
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
		if (!queue_has_failed(queue) && !descriptor_is_done(queue))
			return;
		/* A new fault is posted before its descriptor signals. */
		if (!queue_has_failed(queue) || progress->fault_posted)
			complete_descriptor(queue);
	}
}
