// SPDX-License-Identifier: MIT
/* The control thread, which does the work that cannot wait for a turn, and the device's reset. */
#include "control.h"

/* Waits for DMA to end before it returns true, so that the host can rely on that. */
bool device_is_gone(struct model *model)
{
	if (!model->vanished)
		return false;
	workers_quiesce(model);
	pthread_cond_broadcast(&model->changed);
	return true;
}

/* The control thread finishes the reset, because a worker may be waiting for the caller's lock. */
void device_reset(struct model *model)
{
	model->status = RVACCEL_STATUS_RESETTING;
	workers_quiesce(model);
	model->wedged = false;
	model->vector_count = 1;
	model->control->command_ring = 0;
	for (uint32_t vector = 0; vector < model->config.vectors; vector++)
		while (notify_take(model, vector))
			continue;
	pthread_cond_broadcast(&model->changed);
}

/* No turn may be under way. */
void control_free_objects(struct model *model)
{
	for (uint32_t i = 0; i < RVACCEL_MAX_QUEUES; i++)
		if (model->queues[i])
			queue_free(model->queues[i]);
	for (uint32_t i = 0; i < RVACCEL_MAX_SPACES; i++)
		g_clear_pointer(&model->spaces[i], space_free);
	state_port_reset(model->state_port);
	window_close(&model->control->commands.window);
	model->control->commands = (struct command_ring){ 0 };
	model->physical_cores->next = 0;
	model->windows_stale = false;
	model->code_full = false;
	model->translations_full = false;
}

static bool finish_reset(struct model *model)
{
	if (!workers_are_idle(model))
		return false;
	control_free_objects(model);
	device_memory_discard(model, model->host.dram, model->config.dram_size);
	device_memory_discard(model, model->host.sram, RVACCEL_SRAM_SIZE);
	model->status = 0;
	return true;
}

/* Cores fetch their code again, and find its translations in the cache unless they were evicted. */
static bool forget_all_code(struct model *model)
{
	if (!workers_are_idle(model))
		return false;
	if (model->translations_full)
		space_evict_largest(model);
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
		if (!bus_restore_windows(model))
			device_fail(model, "a ring or array that the device holds has left RAM");
		return true;
	}
	if (state_port_result(model->state_port) == RVACCEL_RESULT_PENDING)
		return state_port_step(model);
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

static void time_out(struct timer *timer)
{
	queue_time_out(container_of(timer, struct queue, timer));
}

void *control_main(void *opaque)
{
	struct model *model = opaque;

	if (model->host.thread_begin)
		model->host.thread_begin();
	pthread_mutex_lock(&model->lock);
	while (!model->exiting) {
		const bool busy = step(model);
		const int64_t deadline = timers_run(model, time_out);

		workers_wake(model);
		if (!busy)
			sleep_until(model, deadline);
	}
	pthread_mutex_unlock(&model->lock);
	if (model->host.thread_end)
		model->host.thread_end();
	return NULL;
}
