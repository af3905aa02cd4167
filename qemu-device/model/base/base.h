/* SPDX-License-Identifier: MIT */
/*
 * What every part of the model shares: the lock, the device's status, and a pointer to each part.
 *
 * One lock guards everything. A function expects it to be held, unless it runs in a turn: the time
 * slice for which a worker thread drops the lock and runs a task. Only the control thread creates
 * and frees spaces and queues.
 */
#ifndef RVACCEL_BASE_H
#define RVACCEL_BASE_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "model.h"

#define DEVICE_VERSION \
	(RVACCEL_VERSION_MAJOR << RVACCEL_VERSION_MAJOR_SHIFT | RVACCEL_VERSION_MINOR)

#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

#define model_trace(model, what, ...)                                                  \
	do {                                                                           \
		if ((model)->host.tracer)                                              \
			(model)->host.tracer->what((model)->host.opaque, __VA_ARGS__); \
	} while (0)

struct model {
	struct model_config config; /* its injections count down */
	struct model_host host;
	struct rv_engine *engine;

	pthread_mutex_t lock;
	pthread_cond_t changed; /* for the control thread, and callers that wait for turns to end */

	/* No turn begins unless the status is just "enabled" and the eight after it are clear. */
	uint32_t status;
	bool paused;
	bool wedged;
	bool vanished;
	bool exiting;
	bool windows_stale;
	bool code_full;
	bool translations_full;
	uint32_t quiescers;

	uint32_t vector_count;
	uint64_t bus_epoch; /* rises with each revocation */
	uint64_t pause_epoch; /* rises when a pause begins or ends */
	atomic_size_t code_bytes; /* in all spaces' snapshots */

	struct notify_list *notify_lists;
	struct worker_pool *workers;
	struct timers *timers;
	struct bus *bus;
	struct physical_cores *physical_cores;
	struct state_port *state_port;
	struct control *control;
	struct space *spaces[RVACCEL_MAX_SPACES];
	struct queue *queues[RVACCEL_MAX_QUEUES];
};

static inline bool device_has_halted(const struct model *model)
{
	return model->wedged || model->vanished;
}

static inline uint32_t physical_core_count(const struct model_config *config)
{
	return config->clusters * config->cluster_cores;
}

static inline bool bytes_are_zero(const void *bytes, size_t from, size_t to)
{
	uint8_t seen = 0;

	for (size_t i = from; i < to; i++)
		seen |= ((const uint8_t *)bytes)[i];
	return !seen;
}

/* A write to one of the two 32-bit registers of a 64-bit value. */
static inline void write_half(uint64_t *whole, bool high, uint32_t half)
{
	*whole = high ? (uint64_t)half << 32 | (uint32_t)*whole : *whole >> 32 << 32 | half;
}

/* config.c */
enum rv_engine_mode config_engine_mode(const struct model_config *config);

/* inject.c */
bool inject_write(struct model *model, uint32_t value);
bool inject_is_due(struct model *model, enum rvaccel_injection kind);

/* notify.c: what the device tells the host. */
struct notify_list *notify_lists_new(uint32_t vectors);
void notify_raise(struct model *model, uint32_t vector, uint32_t source);
uint32_t notify_take(struct model *model, uint32_t vector);
G_GNUC_PRINTF(2, 3) void device_guest_error(struct model *model, const char *format, ...);

#endif
