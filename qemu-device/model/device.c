// SPDX-License-Identifier: MIT
/* The device's life: creation, pausing, reset and failure. */
#include <signal.h>

#include "device.h"

bool device_is_running(const struct model *model)
{
	return model->status == RVACCEL_STATUS_ENABLED && !model->paused && !model->exiting &&
	       !model->windows_stale && !model->code_full && !model->translations_full &&
	       !model->quiescers && !device_has_halted(model);
}

/* Whoever learns that the device has vanished can rely on its DMA having ended. */
bool device_is_gone(struct model *model)
{
	if (!model->vanished)
		return false;
	workers_quiesce(model);
	pthread_cond_broadcast(&model->changed);
	return true;
}

void device_guest_error(struct model *model, const char *format, ...)
{
	char message[160];
	va_list args;

	if (!model->host.guest_error)
		return;
	va_start(args, format);
	g_vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	model->host.guest_error(model->host.opaque, message);
}

void device_fail(struct model *model, const char *reason)
{
	if (model->status != RVACCEL_STATUS_ENABLED)
		return;
	device_guest_error(model, "%s", reason);
	model->status |= RVACCEL_STATUS_FATAL;
	workers_preempt(model, NULL, NULL);
	notify_raise(model, 0, RVACCEL_NOTIFY_COMMANDS);
}

/* The control thread does the rest, because a worker may be waiting for our caller's lock. */
void device_reset(struct model *model)
{
	model->status = RVACCEL_STATUS_RESETTING;
	workers_quiesce(model);
	model->wedged = false;
	model->vector_count = 1;
	model->commands.address = 0;
	for (uint32_t vector = 0; vector < model->config.vectors; vector++)
		while (notify_take(model, vector))
			continue;
	pthread_cond_broadcast(&model->changed);
}

void model_reset(struct model *model)
{
	pthread_mutex_lock(&model->lock);
	device_reset(model);
	model->vanished = false;
	pthread_mutex_unlock(&model->lock);
}

static void unlock_and_continue(struct model *model)
{
	pthread_cond_broadcast(&model->changed);
	workers_wake(model);
	pthread_mutex_unlock(&model->lock);
}

void model_set_paused(struct model *model, bool paused)
{
	pthread_mutex_lock(&model->lock);
	if (model->paused != paused)
		timers_set_paused(model, paused);
	model->paused = paused;
	model->pause_epoch++;
	if (paused)
		workers_quiesce(model);
	unlock_and_continue(model);
}

void model_set_translating(struct model *model, bool translating)
{
	rv_engine_set_translating(model->engine, translating);
}

void model_revoke(struct model *model, uint64_t first, uint64_t last)
{
	pthread_mutex_lock(&model->lock);
	workers_quiesce(model);
	bus_revoke(model, first, last);
	unlock_and_continue(model);
}

static int create_threads(struct model *model)
{
	struct worker_pool *pool = &model->pool;
	int error;

	error = pthread_create(&model->control_thread, NULL, control_main, model);
	if (error)
		return error;
	model->has_control_thread = true;
	pthread_setname_np(model->control_thread, "rvaccel-control");

	while (pool->count < model->config.threads) {
		struct worker *worker = &pool->workers[pool->count];

		worker->model = model;
		error = pthread_create(&worker->thread, NULL, worker_main, worker);
		if (error)
			return error;
		pool->count++;
		pthread_setname_np(worker->thread, "rvaccel-worker");
	}
	return 0;
}

bool model_start_threads(struct model *model, GError **error)
{
	sigset_t all, saved;
	int problem;

	if (model->has_control_thread)
		return true;

	/* Signals are for the host's own threads. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &saved);
	pthread_mutex_lock(&model->lock);
	problem = create_threads(model);
	pthread_mutex_unlock(&model->lock);
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	if (problem) {
		g_set_error(error, G_THREAD_ERROR, G_THREAD_ERROR_AGAIN,
			    "cannot start the device's threads: %s", g_strerror(problem));
		model_stop_threads(model);
	}
	return !problem;
}

void model_stop_threads(struct model *model)
{
	pthread_mutex_lock(&model->lock);
	model->exiting = true;
	workers_preempt(model, NULL, NULL);
	pthread_cond_broadcast(&model->pool.wake);
	unlock_and_continue(model);

	for (uint32_t i = 0; i < model->pool.count; i++)
		pthread_join(model->pool.workers[i].thread, NULL);
	if (model->has_control_thread)
		pthread_join(model->control_thread, NULL);

	pthread_mutex_lock(&model->lock);
	model->pool.count = 0;
	model->has_control_thread = false;
	model->exiting = false;
	pthread_mutex_unlock(&model->lock);
}

struct model *model_new(const struct model_config *config, const struct model_host *host,
			GError **error)
{
	struct model_config resolved = *config;
	struct model *model;

	if (!model_config_resolve(&resolved, error))
		return NULL;

	model = g_new0(struct model, 1);
	model->config = resolved;
	model->host = *host;
	memcpy(model->injections, resolved.injections, sizeof(model->injections));
	model->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	pthread_cond_init(&model->changed, NULL);
	pthread_cond_init(&model->pool.wake, NULL);
	model->vector_count = 1;
	state_reset(model);
	model->notify_lists = g_new0(struct notify_list, resolved.vectors);
	model->pool.workers = g_new0(struct worker, resolved.threads);
	TAILQ_INIT(&model->timers.running);
	runqueue_init(&model->runnable_spaces);
	model->engine = rv_engine_new(config_engine_mode(&resolved));

	if (!model_start_threads(model, error))
		g_clear_pointer(&model, model_free);
	return model;
}

void model_free(struct model *model)
{
	model_stop_threads(model);
	control_free_objects(model);
	rv_engine_free(model->engine);
	runqueue_fini(&model->runnable_spaces);
	pthread_cond_destroy(&model->pool.wake);
	pthread_cond_destroy(&model->changed);
	pthread_mutex_destroy(&model->lock);
	g_free(model->pool.workers);
	g_free(model->notify_lists);
	g_free(model);
}
