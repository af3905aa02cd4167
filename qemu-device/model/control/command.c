// SPDX-License-Identifier: MIT
/*
 * The command ring. A handler that must wait for turns to end returns RVACCEL_RESULT_PENDING, and
 * is called again when one has.
 */
#include "control.h"

/* Where a member of the command's union ends. */
#define END_OF(member) \
	(offsetof(struct rvaccel_command, member) + G_SIZEOF_MEMBER(struct rvaccel_command, member))

static enum rvaccel_command_result create_space(struct model *model,
						const struct rvaccel_command *command)
{
	if (command->space >= RVACCEL_MAX_SPACES ||
	    command->space_create.page_table % RVACCEL_PAGE_SIZE ||
	    command->space_create.timeline_count > RVACCEL_MAX_TIMELINES)
		return RVACCEL_RESULT_BAD_FIELD;
	if (model->spaces[command->space])
		return RVACCEL_RESULT_BAD_STATE;
	model->spaces[command->space] = space_new(model, command);
	return model->spaces[command->space] ? RVACCEL_RESULT_OK : RVACCEL_RESULT_BAD_FIELD;
}

static enum rvaccel_command_result destroy_space(struct model *model,
						 const struct rvaccel_command *command)
{
	if (model->spaces[command->space]->queue_count)
		return RVACCEL_RESULT_BAD_STATE;
	g_clear_pointer(&model->spaces[command->space], space_free);
	return RVACCEL_RESULT_OK;
}

static enum rvaccel_command_result invalidate(struct model *model,
					      const struct rvaccel_command *command)
{
	struct space *space = model->spaces[command->space];

	if (command->range.size > UINT64_MAX - command->range.start)
		return RVACCEL_RESULT_BAD_FIELD;

	scheduler_block(&space->sched, space->sched.running);
	if (space->sched.running) {
		workers_preempt(model, &space->sched, NULL);
		return RVACCEL_RESULT_PENDING;
	}
	space_invalidate(space, command->range.start, command->range.size);
	return RVACCEL_RESULT_OK;
}

static enum rvaccel_command_result discard(struct model *model,
					   const struct rvaccel_command *command)
{
	const enum rvaccel_target target = command->opcode == RVACCEL_COMMAND_DISCARD_SRAM ?
						   RVACCEL_TARGET_SRAM :
						   RVACCEL_TARGET_DRAM;
	const struct rv_range memory = device_memory(model, target);
	const uint64_t start = command->range.start;
	const uint64_t size = command->range.size;

	if ((start | size) % RVACCEL_PAGE_SIZE || start > memory.size || size > memory.size - start)
		return RVACCEL_RESULT_BAD_FIELD;
	device_memory_discard(model, memory.host + start, size);
	return RVACCEL_RESULT_OK;
}

static enum rvaccel_command_result signal_timeline(struct model *model,
						   const struct rvaccel_command *command)
{
	struct space *space = model->spaces[command->space];

	if (!timeline_exists(space->timelines, command->signal.timeline))
		return RVACCEL_RESULT_BAD_FIELD;
	timeline_signal(space->timelines, command->signal.timeline, command->signal.value,
			command->signal.error);
	return RVACCEL_RESULT_OK;
}

static enum rvaccel_command_result create_queue(struct model *model,
						const struct rvaccel_command *command)
{
	const uint32_t events = command->queue_create.event_count;

	if (command->queue >= RVACCEL_MAX_QUEUES || events < 2 ||
	    events > RVACCEL_MAX_EVENT_COUNT || events & (events - 1) ||
	    command->queue_create.cores > physical_core_count(&model->config) ||
	    command->queue_create.priority > RVACCEL_PRIORITY_HIGH)
		return RVACCEL_RESULT_BAD_FIELD;
	if (model->queues[command->queue])
		return RVACCEL_RESULT_BAD_STATE;
	return queue_create(model->spaces[command->space], command);
}

/* Drains a failed queue here, since a worker might not come for a whole time slice. */
static enum rvaccel_command_result drain(struct queue *queue)
{
	ring_advance(queue);
	return queue->sched.running ? RVACCEL_RESULT_PENDING : RVACCEL_RESULT_OK;
}

static enum rvaccel_command_result abort_queue(struct model *model,
					       const struct rvaccel_command *command)
{
	const uint32_t error = command->abort.error ? command->abort.error :
						      RVACCEL_ERROR_CANCELLED;
	struct queue *queue = model->queues[command->queue];

	if (error == RVACCEL_ERROR_TIMEOUT)
		queue_time_out(queue);
	else if (error == RVACCEL_ERROR_CANCELLED)
		queue_fail(queue, RVACCEL_NO_CORE, &(struct rvaccel_fault){ .error = error });
	else
		return RVACCEL_RESULT_BAD_FIELD;
	return drain(queue);
}

static enum rvaccel_command_result destroy_queue(struct model *model,
						 const struct rvaccel_command *command)
{
	const enum rvaccel_command_result result = abort_queue(model, command);

	if (result == RVACCEL_RESULT_OK)
		queue_free(model->queues[command->queue]);
	return result;
}

static enum rvaccel_command_result recover_queue(struct model *model,
						 const struct rvaccel_command *command)
{
	struct queue *queue = model->queues[command->queue];

	if (!queue_has_failed(queue))
		return RVACCEL_RESULT_OK;
	if (drain(queue) == RVACCEL_RESULT_PENDING)
		return RVACCEL_RESULT_PENDING;
	ring_recover(queue);
	return RVACCEL_RESULT_OK;
}

enum subject {
	NO_SUBJECT,
	SPACE_SUBJECT,
	QUEUE_SUBJECT
};

static const struct command_kind {
	/* NULL if completing the command is all that there is to do. */
	enum rvaccel_command_result (*run)(struct model *model,
					   const struct rvaccel_command *command);
	enum subject subject; /* what must exist already */
	size_t end; /* the bytes from here on are zero */
} kinds[] = {
	[RVACCEL_COMMAND_SPACE_CREATE] = { create_space, NO_SUBJECT,
					   END_OF(space_create.timeline_count) },
	[RVACCEL_COMMAND_SPACE_DESTROY] = { destroy_space, SPACE_SUBJECT, END_OF(queue) },
	[RVACCEL_COMMAND_INVALIDATE] = { invalidate, SPACE_SUBJECT, END_OF(range) },
	[RVACCEL_COMMAND_DISCARD] = { discard, NO_SUBJECT, END_OF(range) },
	[RVACCEL_COMMAND_SIGNAL] = { signal_timeline, SPACE_SUBJECT, END_OF(signal) },
	[RVACCEL_COMMAND_QUEUE_CREATE] = { create_queue, SPACE_SUBJECT, END_OF(queue_create) },
	[RVACCEL_COMMAND_QUEUE_DESTROY] = { destroy_queue, QUEUE_SUBJECT, END_OF(queue) },
	[RVACCEL_COMMAND_QUEUE_ABORT] = { abort_queue, QUEUE_SUBJECT, END_OF(abort) },
	[RVACCEL_COMMAND_QUEUE_RECOVER] = { recover_queue, QUEUE_SUBJECT, END_OF(queue) },
	[RVACCEL_COMMAND_DISCARD_SRAM] = { discard, NO_SUBJECT, END_OF(range) },
	[RVACCEL_COMMAND_PING] = { NULL, NO_SUBJECT, END_OF(queue) },
};

static enum rvaccel_command_result run(struct model *model, const struct rvaccel_command *command)
{
	const struct command_kind *kind;

	if (command->opcode >= G_N_ELEMENTS(kinds) || !kinds[command->opcode].end)
		return RVACCEL_RESULT_BAD_OPCODE;
	kind = &kinds[command->opcode];

	if (!bytes_are_zero(command, kind->end, sizeof(*command)) ||
	    (kind->subject == SPACE_SUBJECT && command->space >= RVACCEL_MAX_SPACES) ||
	    (kind->subject == QUEUE_SUBJECT && command->queue >= RVACCEL_MAX_QUEUES))
		return RVACCEL_RESULT_BAD_FIELD;
	if ((kind->subject == SPACE_SUBJECT && !model->spaces[command->space]) ||
	    (kind->subject == QUEUE_SUBJECT && !model->queues[command->queue]))
		return RVACCEL_RESULT_BAD_STATE;
	return kind->run ? kind->run(model, command) : RVACCEL_RESULT_OK;
}

static struct rvaccel_command *current_slot(const struct command_ring *ring)
{
	return window_at(&ring->window, ring->completed % RVACCEL_COMMAND_RING_SIZE *
						sizeof(struct rvaccel_command));
}

/* A fatal error: no more work is done until a reset. */
void device_fail(struct model *model, const char *reason)
{
	if (model->status != RVACCEL_STATUS_ENABLED)
		return;
	device_guest_error(model, "%s", reason);
	model->status |= RVACCEL_STATUS_FATAL;
	workers_preempt(model, NULL, NULL);
	notify_raise(model, 0, RVACCEL_NOTIFY_COMMANDS);
}

static void complete(struct model *model)
{
	struct command_ring *ring = &model->control->commands;

	if (ring->command.result != RVACCEL_RESULT_OK)
		device_guest_error(model, "command %u for space %u, queue %u has result %u",
				   ring->command.opcode, ring->command.space, ring->command.queue,
				   ring->command.result);
	model_trace(model, command, &ring->command);
	__atomic_store_n(&current_slot(ring)->result, ring->command.result, __ATOMIC_RELEASE);
	ring->active = false;
	ring->completed++;
	notify_raise(model, 0, RVACCEL_NOTIFY_COMMANDS);
}

/*
 * Returns false if there is nothing to do yet. It returns after anything that may drop the lock, so
 * that the caller checks again that the windows are mapped.
 */
bool command_step(struct model *model)
{
	struct command_ring *ring = &model->control->commands;

	if (!ring->window.pages) {
		if (!window_open(model, &ring->window, model->control->command_ring,
				 RVACCEL_COMMAND_RING_SIZE * sizeof(struct rvaccel_command),
				 ACCESS_READ_WRITE))
			device_fail(model, "the command ring is misaligned or not in RAM");
		return true;
	}

	if (!ring->active) {
		if (ring->completed == ring->doorbell)
			return false;
		ring->command = *current_slot(ring);
		ring->command.result = RVACCEL_RESULT_PENDING;
		ring->active = true;
	}

	if (ring->command.result == RVACCEL_RESULT_PENDING) {
		ring->command.result = run(model, &ring->command);
		return ring->command.result != RVACCEL_RESULT_PENDING;
	}
	complete(model);
	return true;
}

void command_doorbell(struct model *model, uint32_t value)
{
	struct command_ring *ring = &model->control->commands;
	const uint32_t room = RVACCEL_COMMAND_RING_SIZE - (ring->doorbell - ring->completed);

	if (value - ring->doorbell > room) {
		device_fail(model, "the command ring was overrun");
		return;
	}
	ring->doorbell = value;
	pthread_cond_broadcast(&model->changed);
}
