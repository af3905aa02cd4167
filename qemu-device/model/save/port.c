// SPDX-License-Identifier: MIT
/*
 * The state port, through which the driver saves and restores queues. The control thread copies an
 * area a page at a time, and drops the lock for each so that registers and a reset never wait.
 * Commands do wait, so the queue cannot be destroyed meanwhile.
 */
#include "area.h"

/* The operation under way. While it is pending, only the control thread uses it. */
struct state_job {
	uint32_t control;
	uint64_t pages;
	uint64_t room; /* bytes in those pages */
	uint64_t moved;
	uint8_t *head; /* of the area; NULL until it is needed */
	bool waits; /* for a turn to end */
	bool was_stopped;
};

struct state_port {
	uint64_t pages;
	uint32_t page_count;
	enum rvaccel_command_result result;
	struct state_job job;
};

/*
 * Drops the lock. The pointer is valid to the end of its page, until the lock is next dropped. The
 * result is pending, for a retry, if the memory or the device's state changed meanwhile.
 */
static enum rvaccel_command_result map_page(struct model *model, uint64_t address,
					    uint64_t alignment, uint32_t access, uint8_t **pointer)
{
	const uint64_t bus_epoch = model->bus_epoch, pause_epoch = model->pause_epoch;
	struct rv_range range;
	bool mapped;

	if (address % alignment)
		return RVACCEL_RESULT_BAD_FIELD;
	pthread_mutex_unlock(&model->lock);
	mapped = model->host.map(model->host.opaque, address, alignment, access, &range);
	if (mapped)
		bus_prepare_write(model, range_pointer(&range, address), alignment, access);
	pthread_mutex_lock(&model->lock);

	if (bus_epoch != model->bus_epoch || pause_epoch != model->pause_epoch ||
	    !(model->status & RVACCEL_STATUS_ENABLED) || model->vanished)
		return RVACCEL_RESULT_PENDING;
	if (!mapped)
		return RVACCEL_RESULT_BAD_FIELD;
	*pointer = range_pointer(&range, address);
	return RVACCEL_RESULT_OK;
}

static uint64_t area_size(const struct queue *queue)
{
	return AREA_QUEUE_SIZE + queue->core_count * AREA_CORE_SIZE;
}

/* Moves the page's bytes to or from the head and the VMEM. */
static void exchange(struct state_job *job, const struct queue *queue, uint8_t *page, bool saving)
{
	static const uint8_t zeroes[RVACCEL_PAGE_SIZE];
	const uint64_t head_size = area_head_size(queue);
	const uint64_t end = MIN(job->moved + RVACCEL_PAGE_SIZE, area_size(queue));

	while (job->moved < end) {
		const bool in_head = job->moved < head_size;
		const uint64_t size = (in_head ? MIN(end, head_size) : end) - job->moved;
		uint8_t *own = in_head ? job->head + job->moved :
					 queue->cores->vmem + (job->moved - head_size);

		/* The queue's VMEM is zero before a restore, and takes no memory until written. */
		if (saving)
			memcpy(page, own, size);
		else if (memcmp(page, zeroes, size) != 0)
			memcpy(own, page, size);
		page += size;
		job->moved += size;
	}
}

static enum rvaccel_command_result move_page(struct model *model, const struct queue *queue,
					     bool saving)
{
	struct state_job *job = &model->state_port->job;
	enum rvaccel_command_result result;
	uint64_t address;
	uint8_t *pointer;

	result = map_page(model, job->pages + job->moved / RVACCEL_PAGE_SIZE * sizeof(address),
			  sizeof(address), RVACCEL_ACCESS_READ, &pointer);
	if (result != RVACCEL_RESULT_OK)
		return result;
	memcpy(&address, pointer, sizeof(address));

	result = map_page(model, address, RVACCEL_PAGE_SIZE,
			  saving ? RVACCEL_ACCESS_WRITE : RVACCEL_ACCESS_READ, &pointer);
	if (result != RVACCEL_RESULT_OK)
		return result;
	exchange(job, queue, pointer, saving);
	return RVACCEL_RESULT_PENDING;
}

static enum rvaccel_command_result save(struct model *model, struct queue *queue)
{
	struct state_job *job = &model->state_port->job;

	queue_set_stopped(queue, true);
	if (queue->sched.running) {
		workers_preempt(model, NULL, &queue->sched);
		job->waits = true;
		return RVACCEL_RESULT_PENDING;
	}
	if (job->moved >= MIN(job->room, area_size(queue)))
		return RVACCEL_RESULT_OK;

	if (!job->head) {
		job->head = area_save(queue);
		if (!model->windows_stale)
			__atomic_store_n(STATUS_FIELD(queue, saved_doorbell),
					 queue->progress.doorbell, __ATOMIC_RELAXED);
	}
	return move_page(model, queue, true);
}

static bool is_unused(const struct queue *queue)
{
	return !queue->restored && !queue->progress.doorbell && !queue->progress.completed &&
	       !queue_has_failed(queue) && !queue->progress.event_head;
}

/* The queue is stopped, so work that is submitted by mistake cannot see half-restored VMEM. */
static enum rvaccel_command_result load(struct model *model, struct queue *queue)
{
	struct state_job *job = &model->state_port->job;

	if (model->status != RVACCEL_STATUS_ENABLED || !is_unused(queue))
		return RVACCEL_RESULT_BAD_STATE;
	if (job->moved < area_size(queue))
		return move_page(model, queue, false);
	return area_restore(queue, job->head) ? RVACCEL_RESULT_OK : RVACCEL_RESULT_BAD_FIELD;
}

static enum rvaccel_command_result restore(struct model *model, struct queue *queue)
{
	struct state_job *job = &model->state_port->job;
	enum rvaccel_command_result result;

	if (!job->head) {
		if (!is_unused(queue))
			return RVACCEL_RESULT_BAD_STATE;
		if (job->room < area_size(queue))
			return RVACCEL_RESULT_BAD_FIELD;
		job->head = g_malloc0(area_head_size(queue));
		job->was_stopped = queue->sched.stopped;
		queue_set_stopped(queue, true);
	}

	result = load(model, queue);
	if (result != RVACCEL_RESULT_PENDING && result != RVACCEL_RESULT_OK) {
		if (queue->core_count)
			zero_pages(queue->cores->vmem,
				   (size_t)queue->core_count * RVACCEL_VMEM_SIZE);
		queue_set_stopped(queue, job->was_stopped);
	}
	return result;
}

static enum rvaccel_command_result perform(struct model *model, uint32_t control)
{
	const uint32_t operation = control >> RVACCEL_STATE_OPERATION_SHIFT;
	const uint32_t index = control - (operation << RVACCEL_STATE_OPERATION_SHIFT);

	if (operation != RVACCEL_STATE_SAVE && operation != RVACCEL_STATE_RESTORE &&
	    operation != RVACCEL_STATE_RUN)
		return RVACCEL_RESULT_BAD_OPCODE;
	if (index >= RVACCEL_MAX_QUEUES)
		return RVACCEL_RESULT_BAD_FIELD;
	if (!model->queues[index])
		return RVACCEL_RESULT_BAD_STATE;
	if (operation == RVACCEL_STATE_SAVE)
		return save(model, model->queues[index]);
	if (operation == RVACCEL_STATE_RESTORE)
		return restore(model, model->queues[index]);
	queue_set_stopped(model->queues[index], false);
	return RVACCEL_RESULT_OK;
}

/* An operation is pending. Returns false if it has to wait. */
bool state_port_step(struct model *model)
{
	struct state_port *port = model->state_port;

	port->job.waits = false;
	port->result = perform(model, port->job.control);
	if (port->result == RVACCEL_RESULT_PENDING)
		return !port->job.waits;

	if (port->result != RVACCEL_RESULT_OK)
		device_guest_error(model, "state operation 0x%x has result %u", port->job.control,
				   port->result);
	g_clear_pointer(&port->job.head, g_free);
	return true;
}

/* Abandons any operation, at the end of a reset. */
void state_port_reset(struct state_port *port)
{
	g_free(port->job.head);
	*port = (struct state_port){ .result = RVACCEL_RESULT_BAD_STATE };
}

struct state_port *state_port_new(void)
{
	struct state_port *port = g_new0(struct state_port, 1);

	state_port_reset(port);
	return port;
}

enum rvaccel_command_result state_port_result(const struct state_port *port)
{
	return port->result;
}

static bool request(struct model *model, uint32_t control)
{
	struct state_port *port = model->state_port;

	/* While the device is not enabled, the result stays as the reset left it. */
	if (port->result == RVACCEL_RESULT_PENDING || !(model->status & RVACCEL_STATUS_ENABLED))
		return false;
	port->job = (struct state_job){ .control = control,
					.pages = port->pages,
					.room = (uint64_t)port->page_count * RVACCEL_PAGE_SIZE };
	port->result = RVACCEL_RESULT_PENDING;
	pthread_cond_broadcast(&model->changed);
	return true;
}

bool state_port_write(struct model *model, uint32_t offset, uint32_t value)
{
	struct state_port *port = model->state_port;

	switch (offset) {
	case RVACCEL_REG_STATE_PAGES_LO:
	case RVACCEL_REG_STATE_PAGES_HI:
		write_half(&port->pages, offset == RVACCEL_REG_STATE_PAGES_HI, value);
		return true;
	case RVACCEL_REG_STATE_PAGE_COUNT:
		port->page_count = value;
		return true;
	case RVACCEL_REG_STATE_CONTROL:
		return request(model, value);
	default:
		return false;
	}
}
