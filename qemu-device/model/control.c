// SPDX-License-Identifier: MIT
/* The control thread, which does all that must not wait for a time slice. */
#include <sys/mman.h>

#include "device.h"

/* All of the DRAM or the SRAM, from offset zero. It is empty for any other target. */
struct rv_range own_memory(const struct model *model, enum rvaccel_target target)
{
	if (target == RVACCEL_TARGET_DRAM)
		return (struct rv_range){ .size = model->config.dram_size,
					  .host = model->host.dram };
	if (target == RVACCEL_TARGET_SRAM)
		return (struct rv_range){ .size = RVACCEL_SRAM_SIZE, .host = model->host.sram };
	return (struct rv_range){ 0 };
}

/* Gives whole pages of the host's back to it, if it can: locked memory stays. */
void zero_pages(uint8_t *start, size_t size)
{
	if (madvise(start, size, MADV_DONTNEED))
		memset(start, 0, size);
}

/* Drops the lock meanwhile. The range is in whole pages. */
void own_memory_discard(struct model *model, enum rvaccel_target target, uint64_t offset,
			uint64_t size)
{
	uint8_t *start = own_memory(model, target).host + offset;

	pthread_mutex_unlock(&model->lock);
	if (model->host.discard)
		model->host.discard(model->host.opaque, start, size);
	else
		zero_pages(start, size);
	pthread_mutex_lock(&model->lock);
}

/* No turn may be under way. */
void control_free_objects(struct model *model)
{
	struct command_ring *commands = &model->commands;

	for (uint32_t i = 0; i < RVACCEL_MAX_QUEUES; i++)
		if (model->queues[i])
			queue_free(model->queues[i]);
	for (uint32_t i = 0; i < RVACCEL_MAX_SPACES; i++)
		g_clear_pointer(&model->spaces[i], space_free);
	state_reset(model);
	window_close(&commands->window);
	*commands = (struct command_ring){ .address = commands->address };
	model->next_physical_core = 0;
	model->windows_stale = false;
	model->code_full = false;
	model->translations_full = false;
}

static bool finish_reset(struct model *model)
{
	if (model->running)
		return false;
	control_free_objects(model);
	own_memory_discard(model, RVACCEL_TARGET_DRAM, 0, model->config.dram_size);
	own_memory_discard(model, RVACCEL_TARGET_SRAM, 0, RVACCEL_SRAM_SIZE);
	model->status = 0;
	return true;
}

/* Cores fetch it again, and find its translations in the cache unless they were evicted. */
static bool forget_all_code(struct model *model)
{
	if (model->running)
		return false;
	if (model->translations_full)
		space_evict_greediest(model);
	for (uint32_t i = 0; i < RVACCEL_MAX_SPACES; i++)
		if (model->spaces[i])
			space_invalidate(model->spaces[i], 0, ADDRESS_LIMIT);
	model->code_full = false;
	model->translations_full = false;
	return true;
}

/* Returns false if there is nothing to do until something changes. */
static bool step(struct model *model)
{
	if (model->quiescers)
		return false;
	if (model->status == RVACCEL_STATUS_RESETTING)
		return finish_reset(model);
	if (!model->status || model->paused || model->vanished)
		return false;
	if (model->status == RVACCEL_STATUS_ENABLED && model->windows_stale) {
		bus_restore_windows(model);
		return true;
	}
	if (model->state.result == RVACCEL_RESULT_PENDING)
		return state_step(model);
	if (model->status != RVACCEL_STATUS_ENABLED || model->wedged)
		return false;
	if (model->code_full || model->translations_full)
		return forget_all_code(model);
	return command_step(model);
}

static void sleep_until(struct model *model, int64_t deadline)
{
	const struct timespec time = {
		.tv_sec = deadline / G_USEC_PER_SEC,
		.tv_nsec = deadline % G_USEC_PER_SEC * 1000,
	};

	if (deadline)
		pthread_cond_clockwait(&model->changed, &model->lock, CLOCK_MONOTONIC, &time);
	else
		pthread_cond_wait(&model->changed, &model->lock);
}

void *control_main(void *opaque)
{
	struct model *model = opaque;

	if (model->host.thread_begin)
		model->host.thread_begin();
	pthread_mutex_lock(&model->lock);
	while (!model->exiting) {
		const bool busy = step(model);
		const int64_t deadline = timers_run(model);

		workers_wake(model);
		if (!busy)
			sleep_until(model, deadline);
	}
	pthread_mutex_unlock(&model->lock);
	if (model->host.thread_end)
		model->host.thread_end();
	return NULL;
}
