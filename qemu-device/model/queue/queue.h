/* SPDX-License-Identifier: MIT */
/* A queue: its rings in the host's memory, its cores, and how far it has got. */
#ifndef RVACCEL_QUEUE_H
#define RVACCEL_QUEUE_H

#include "vcore/vcore.h"

#define SLOT_SIZE sizeof(struct rvaccel_descriptor)

/* A pointer to a member of a queue's status, which may lie across two pages. */
#define STATUS_FIELD(queue, member)                                    \
	((__typeof__(((struct rvaccel_queue_status *)NULL)->member) *) \
		 window_at(&(queue)->status, offsetof(struct rvaccel_queue_status, member)))

/* All that a queue has done so far, apart from its cores' progress, channels and VMEM. */
struct queue_progress {
	uint32_t doorbell;
	uint64_t completed;
	bool miscounts; /* by injection: the status block overstates completed */

	bool active; /* the descriptor has been read and has not completed */
	struct rvaccel_descriptor descriptor;
	uint32_t slots;
	uint32_t vector; /* for its completion */
	bool dma_done; /* dma or the sequence has finished */
	struct rvaccel_fault dma_fault;
	struct dma_progress dma;
	struct sequence sequence;
	struct launch_progress launch;

	struct rvaccel_event fault; /* its kind is zero unless the queue has failed */
	bool fault_posted;

	uint32_t event_head;
	uint32_t event_tail;
};

struct queue {
	struct model *model;
	struct space *space;
	uint32_t index;
	uint32_t event_count;
	struct window ring;
	struct window events;
	struct window status;
	struct window mailboxes;
	struct queue_progress progress;
	bool restored;
	bool owes_interrupt; /* an event has been posted without an interrupt */

	struct sched_queue sched;
	struct task ring_task;
	struct task dma_task;
	struct waiter waiter;
	struct timer timer; /* for a launch's time limit, or a sequence's */
	struct debugger *debugger; /* NULL until a kernel has a debug block */

	uint32_t core_count;
	struct vcore cores[];
};

static inline struct queue *task_queue(const struct task *task)
{
	return container_of(task->queue, struct queue, sched);
}

static inline bool queue_has_failed(const struct queue *queue)
{
	return queue->progress.fault.kind;
}

/* What the descriptor under way signals, or zero. */
static inline uint64_t queue_point(const struct queue *queue)
{
	const struct rvaccel_descriptor *descriptor = &queue->progress.descriptor;

	return queue->progress.active && descriptor->signal_timeline != RVACCEL_NO_TIMELINE ?
		       descriptor->signal_value :
		       0;
}

/* Adds to one of the times in a queue's status, which only the device writes. */
static inline void status_add(__u64 *total, uint64_t ns)
{
	__atomic_store_n(total, __atomic_load_n(total, __ATOMIC_RELAXED) + ns, __ATOMIC_RELAXED);
}

static inline uint32_t queue_filled_slots(const struct queue *queue)
{
	return queue->progress.doorbell - (uint32_t)queue->progress.completed;
}

static inline void queue_wake_cores(struct queue *queue, enum rvaccel_core_state state)
{
	for (uint32_t i = 0; i < queue->core_count; i++)
		if (queue->cores[i].progress.state == state)
			vcore_wake(&queue->cores[i]);
}

/* queue.c */
enum rvaccel_command_result queue_create(struct space *space,
					 const struct rvaccel_command *command);
void queue_free(struct queue *queue);
void queue_forget_progress(struct queue *queue);
void queue_set_stopped(struct queue *queue, bool stopped);
void queue_doorbell(struct queue *queue, uint32_t value);
void queue_read_slots(const struct queue *queue, uint32_t slot, void *bytes, size_t size);
void queue_fail(struct queue *queue, uint32_t core, const struct rvaccel_fault *fault);
void queue_time_out(struct queue *queue);

/* event.c */
void event_init(const struct queue *queue, struct rvaccel_event *event, uint8_t kind,
		uint32_t core);
void event_notify(struct queue *queue, const struct rvaccel_event *event);
bool event_has_room(const struct queue *queue, uint8_t kind);
bool event_post(struct queue *queue, const struct rvaccel_event *event);
void event_set_tail(struct queue *queue, uint32_t value);

#endif
