// SPDX-License-Identifier: MIT
/*
 * The turn that reads a debug block's request and answers it. No other turn of the queue is under
 * way, so it may use the cores' registers. It is safe to repeat from the start.
 */
#include "debug.h"

#define CONTROL_FLAGS (RVACCEL_DEBUG_CORE_RUNS | RVACCEL_DEBUG_CORE_CATCHES)
#define AT(member) offsetof(struct rvaccel_debug, member)

struct session {
	struct worker *worker;
	struct queue *queue;
	struct debugger *debugger;
	struct rvaccel_debug_answer answer;
};

/* A function below that fails has set the debugger's fault. */

static uint8_t *locate(struct session *session, uint64_t offset, uint64_t *size)
{
	const uint64_t address = session->queue->progress.descriptor.start.debug + offset;
	struct rv_range range;
	const uint32_t error = space_translate(session->worker, session->queue->space, address,
					       ACCESS_READ_WRITE, &range);

	if (error) {
		session->debugger->fault = (struct rvaccel_fault){ .error = error,
								   .access = RVACCEL_ACCESS_WRITE,
								   .address = address };
		return NULL;
	}
	*size = MIN(*size, range_left(&range, address));
	return range_pointer(&range, address);
}

static bool transfer(struct session *session, uint64_t offset, void *bytes, size_t size,
		     uint32_t access)
{
	for (uint64_t done = 0, piece; done < size; done += piece) {
		uint8_t *ours = (uint8_t *)bytes + done, *theirs;

		piece = size - done;
		theirs = locate(session, offset + done, &piece);
		if (!theirs)
			return false;
		if (access == RVACCEL_ACCESS_WRITE)
			memcpy(theirs, ours, piece);
		else
			memcpy(ours, theirs, piece);
	}
	return true;
}

static bool may_go_on(struct session *session, const struct vcore *core)
{
	if (core->stop.reason == RV_STOP_FAULT && core->stop.error == RV_ERROR_RETRY)
		session->debugger->fault.error = RV_ERROR_RETRY;
	return !session->debugger->fault.error;
}

/* Gives registers to a kernel halted at its start. A core that cannot begin faults later. */
static bool begin_cores(struct session *session)
{
	for (uint32_t i = 0; i < session->answer.cores; i++) {
		struct vcore *core = &session->queue->cores[i];

		core->worker = session->worker;
		if (!core->progress.begun && !core->progress.hangs && !vcore_begin(core) &&
		    !may_go_on(session, core))
			return false;
	}
	return true;
}

static bool access_memory(struct session *session, struct vcore *core, uint32_t access)
{
	const struct rvaccel_debug_request *request = &session->debugger->request;
	uint8_t data[RVACCEL_DEBUG_DATA_SIZE];

	if (access == RVACCEL_ACCESS_WRITE &&
	    !transfer(session, AT(data), data, request->size, RVACCEL_ACCESS_READ))
		return false;
	session->answer.size = vcore_access(core, request->address, data, request->size, access);
	if (session->answer.size < request->size) {
		if (!may_go_on(session, core))
			return false;
		session->answer.error = core->stop.error;
	}
	return access == RVACCEL_ACCESS_WRITE ||
	       transfer(session, AT(data), data, session->answer.size, RVACCEL_ACCESS_WRITE);
}

static uint64_t core_offset(uint32_t index)
{
	return AT(cores) + index * sizeof(struct rvaccel_debug_core);
}

static bool set_registers(struct session *session, struct vcore *core)
{
	struct rv_hart *hart = &core->progress.hart;
	struct rvaccel_debug_core slot;

	if (!transfer(session, core_offset(core->index), &slot, sizeof(slot), RVACCEL_ACCESS_READ))
		return false;
	if (!core->progress.begun || !vcore_load_registers(hart, &slot.registers))
		session->answer.error = RVACCEL_ERROR_BAD_OPERAND;
	else if (!hart->exact_fflags)
		hart->fflags = 0;
	return true;
}

static bool is_valid(const struct rvaccel_debug_request *request, uint32_t cores)
{
	for (uint32_t i = 0; i < cores; i++)
		if (request->controls[i].flags & ~CONTROL_FLAGS)
			return false;
	return request->command <= RVACCEL_DEBUG_SET_REGISTERS && request->core < cores &&
	       request->size <= RVACCEL_DEBUG_DATA_SIZE &&
	       request->trigger_count <= RVACCEL_DEBUG_TRIGGERS;
}

static bool carry_out(struct session *session)
{
	const struct rvaccel_debug_request *request = &session->debugger->request;
	struct vcore *core = &session->queue->cores[request->core];

	switch (request->command) {
	case RVACCEL_DEBUG_READ:
		return access_memory(session, core, RVACCEL_ACCESS_READ);
	case RVACCEL_DEBUG_WRITE:
		return access_memory(session, core, RVACCEL_ACCESS_WRITE);
	case RVACCEL_DEBUG_SET_REGISTERS:
		return set_registers(session, core);
	default:
		return true;
	}
}

static bool write_answer(struct session *session)
{
	pthread_mutex_t *lock = &session->worker->model->lock;
	/* A restore forgets the stops, which the host still needs while it inspects the cores. */
	const size_t skipped = session->debugger->request.command <= RVACCEL_DEBUG_RUN ?
				       0 :
				       offsetof(struct rvaccel_debug_core, registers);

	for (uint32_t i = 0; i < session->answer.cores; i++) {
		const struct debug_stop *stop = &session->queue->cores[i].debug_stop;
		struct rvaccel_debug_core slot = { .stop = stop->reason, .cause = stop->cause };

		/* The host can resume a core at any time. */
		pthread_mutex_lock(lock);
		vcore_save_registers(&slot.registers, &session->queue->cores[i].progress);
		pthread_mutex_unlock(lock);
		if (!transfer(session, core_offset(i) + skipped, (uint8_t *)&slot + skipped,
			      sizeof(slot) - skipped, RVACCEL_ACCESS_WRITE))
			return false;
	}
	return transfer(session, AT(answer), &session->answer, sizeof(session->answer),
			RVACCEL_ACCESS_WRITE);
}

void debug_block_serve(struct worker *worker, struct queue *queue)
{
	struct debugger *debugger = queue->debugger;
	struct session session = {
		.worker = worker,
		.queue = queue,
		.debugger = debugger,
		.answer = { .point = queue_point(queue),
			    .cores = queue->progress.launch.cores,
			    .run = debugger->run_number },
	};
	uint64_t size = AT(request);
	struct rvaccel_debug *block;
	uint32_t number;
	bool valid;

	debugger->fault = (struct rvaccel_fault){ 0 };
	debugger->runs = false;
	block = (struct rvaccel_debug *)locate(&session, 0, &size);
	if (!block)
		return;
	number = __atomic_load_n(&block->requested, __ATOMIC_ACQUIRE);
	if (number == __atomic_load_n(&block->answered, __ATOMIC_RELAXED) ||
	    !transfer(&session, AT(request), &debugger->request, sizeof(debugger->request),
		      RVACCEL_ACCESS_READ))
		return;

	valid = is_valid(&debugger->request, session.answer.cores);
	if (!valid) {
		session.answer.error = RVACCEL_ERROR_BAD_OPERAND;
	} else if (debugger->request.command == RVACCEL_DEBUG_RUN &&
		   !(debugger->has_stopped && number == debugger->run_number)) {
		debugger->runs = true;
		debugger->run_number = number;
		debugger->has_stopped = false;
		for (uint32_t i = 0; i < queue->core_count; i++)
			queue->cores[i].debug_stop = (struct debug_stop){ 0 };
		return;
	}
	if (begin_cores(&session) && (!valid || carry_out(&session)) && write_answer(&session))
		__atomic_store_n(&block->answered, number, __ATOMIC_RELEASE);
}
