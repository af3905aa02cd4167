// SPDX-License-Identifier: MIT
/* The model's life: its parts, its threads, and the host's pauses and resets. */
#include <signal.h>

#include "control/control.h"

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
	const int error = pthread_create(&model->control->thread, NULL, control_main, model);

	if (error)
		return error;
	model->control->has_thread = true;
	pthread_setname_np(model->control->thread, "rvaccel-control");
	return workers_start(model, worker_main);
}

bool model_start_threads(struct model *model, GError **error)
{
	sigset_t all, saved;
	int problem;

	if (model->control->has_thread)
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
	workers_join(model);
	unlock_and_continue(model);

	if (model->control->has_thread)
		pthread_join(model->control->thread, NULL);

	pthread_mutex_lock(&model->lock);
	model->control->has_thread = false;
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
	model->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	pthread_cond_init(&model->changed, NULL);
	model->vector_count = 1;
	model->engine = rv_engine_new(config_engine_mode(&resolved));
	model->notify_lists = notify_lists_new(resolved.vectors);
	model->workers = workers_new(resolved.threads);
	model->timers = timers_new();
	model->bus = bus_new(resolved.threads);
	model->physical_cores = g_new0(struct physical_cores, 1);
	model->state_port = state_port_new();
	model->control = g_new0(struct control, 1);

	if (!model_start_threads(model, error))
		g_clear_pointer(&model, model_free);
	return model;
}

void model_free(struct model *model)
{
	model_stop_threads(model);
	control_free_objects(model);
	g_free(model->control);
	g_free(model->state_port);
	g_free(model->physical_cores);
	g_free(model->bus);
	g_free(model->timers);
	workers_free(model->workers);
	g_free(model->notify_lists);
	rv_engine_free(model->engine);
	pthread_cond_destroy(&model->changed);
	pthread_mutex_destroy(&model->lock);
	g_free(model);
}

bool model_has_vanished(struct model *model)
{
	bool vanished;

	pthread_mutex_lock(&model->lock);
	vanished = device_is_gone(model);
	pthread_mutex_unlock(&model->lock);
	return vanished;
}
