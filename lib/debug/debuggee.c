// SPDX-License-Identifier: MIT
#include "debuggee.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/deadline.h"
#include "driver/handle.h"

/* Only a device that has wedged takes this long. */
#define ANSWER_TIMEOUT (30 * NS_PER_SECOND)
#define ANSWER_POLL_US 50

int debuggee_new(struct queue *queue, struct debuggee **debuggee)
{
	const size_t size = sizeof(struct rvaccel_debug) +
			    RVACCEL_MAX_CORES * sizeof(struct rvaccel_debug_core);
	struct debuggee *made = calloc(1, sizeof(*made));
	int ret;

	if (!made)
		return -ENOMEM;
	made->queue = queue;
	TAILQ_INIT(&made->starts);
	ret = memory_alloc_mapped(&made->memory, queue->device, size);
	if (ret) {
		free(made);
		return ret;
	}
	made->block = made->memory.mapping;
	*debuggee = made;
	return 0;
}

static bool is_reached(const struct debuggee *debuggee, uint64_t value)
{
	return point_is_reached((struct point){ debuggee->timeline, value });
}

static void forget_start(struct debuggee *debuggee, struct debugged_start *start)
{
	TAILQ_REMOVE(&debuggee->starts, start, link);
	free(start);
}

static void forget_starts(struct debuggee *debuggee, bool all)
{
	for (struct debugged_start *start = TAILQ_FIRST(&debuggee->starts), *next;
	     start && (all || is_reached(debuggee, start->point)); start = next) {
		next = TAILQ_NEXT(start, link);
		forget_start(debuggee, start);
	}
}

static void change_timeline(struct debuggee *debuggee, struct timeline *timeline)
{
	forget_starts(debuggee, true);
	timeline_put(debuggee->timeline);
	debuggee->timeline = timeline_get(timeline);
	debuggee->shown_point = 0;
}

void debuggee_free(struct debuggee *debuggee)
{
	change_timeline(debuggee, NULL);
	memory_free_unused(&debuggee->memory);
	free(debuggee);
}

int debuggee_add_start(struct debuggee *debuggee, struct drm_rvaccel_op *op)
{
	struct debugged_start *start = malloc(sizeof(*start));

	if (!start)
		return -ENOMEM;
	if (debuggee->timeline != debuggee->queue->last.timeline)
		change_timeline(debuggee, debuggee->queue->last.timeline);
	else
		forget_starts(debuggee, false);

	*start = (struct debugged_start){ .point = op->signal.value,
					  .entry = op->start.kernel.entry };
	TAILQ_INSERT_TAIL(&debuggee->starts, start, link);
	op->start.kernel.debug = debuggee->memory.range.start;
	/* The limit would run on while the user thinks. */
	op->start.kernel.time_limit = 0;
	return 0;
}

void debuggee_cancel_start(struct debuggee *debuggee)
{
	forget_start(debuggee, TAILQ_LAST(&debuggee->starts, debugged_starts));
}

void debuggee_request(struct debuggee *debuggee, enum rvaccel_debug_command command)
{
	struct drm_rvaccel_core_resume args = { .queue = debuggee->queue->handle,
						.flags = DRM_RVACCEL_RESUME_DEBUGGER };
	struct rvaccel_debug *block = debuggee->block;

	__atomic_store_n(&block->request.command, command, __ATOMIC_RELEASE);
	__atomic_store_n(&block->requested, block->requested + 1, __ATOMIC_RELEASE);
	/* If the queue or the device has gone, its timeline shows that. */
	device_ioctl(debuggee->queue->device, DRM_IOCTL_RVACCEL_CORE_RESUME, &args);
}

bool debuggee_has_answered(const struct debuggee *debuggee)
{
	return __atomic_load_n(&debuggee->block->answered, __ATOMIC_ACQUIRE) ==
	       debuggee->block->requested;
}

const struct debugged_start *debuggee_start_under_way(const struct debuggee *debuggee)
{
	const struct debugged_start *start;

	TAILQ_FOREACH(start, &debuggee->starts, link) {
		if (!is_reached(debuggee, start->point))
			return is_reached(debuggee, start->point - 1) ? start : NULL;
	}
	return NULL;
}

bool debuggee_await_answer(const struct debuggee *debuggee)
{
	const int64_t deadline = deadline_after(ANSWER_TIMEOUT);

	while (!debuggee_has_answered(debuggee)) {
		if (!debuggee_start_under_way(debuggee) || deadline_after(1) > deadline)
			return false;
		usleep(ANSWER_POLL_US);
	}
	return true;
}

const struct debugged_start *debuggee_shown(const struct debuggee *debuggee)
{
	const struct debugged_start *start = debuggee_start_under_way(debuggee);

	return start && start->point == debuggee->shown_point ? start : NULL;
}

bool debuggee_has_thread(const struct debuggee *debuggee, uint32_t core)
{
	const struct rvaccel_debug *block = debuggee->block;

	return debuggee_shown(debuggee) && core < MIN(block->answer.cores, RVACCEL_MAX_CORES) &&
	       block->cores[core].registers.state != RVACCEL_CORE_ENDED;
}

static bool ask(struct debuggee *debuggee, uint32_t core, enum rvaccel_debug_command command)
{
	debuggee->block->request.core = core;
	debuggee_request(debuggee, command);
	return debuggee_await_answer(debuggee);
}

size_t debuggee_access(struct debuggee *debuggee, uint32_t core, uint64_t address, void *bytes,
		       size_t size, enum rvaccel_debug_command command)
{
	struct rvaccel_debug *block = debuggee->block;

	size = MIN(size, sizeof(block->data));
	block->request.address = address;
	block->request.size = size;
	if (command == RVACCEL_DEBUG_WRITE)
		memcpy(block->data, bytes, size);
	if (!ask(debuggee, core, command))
		return 0;
	size = MIN(size, block->answer.size);
	if (command == RVACCEL_DEBUG_READ)
		memcpy(bytes, block->data, size);
	return size;
}

bool debuggee_set_registers(struct debuggee *debuggee, uint32_t core)
{
	return ask(debuggee, core, RVACCEL_DEBUG_SET_REGISTERS) && !debuggee->block->answer.error;
}
