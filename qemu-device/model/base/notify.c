// SPDX-License-Identifier: MIT
/* Interrupts, and reports of the guest's errors. */
#include "base.h"

#define NOTIFY_SOURCES (RVACCEL_NOTIFY_COMMANDS + 1)

/* The sources that want attention on one vector, oldest first. */
struct notify_list {
	uint32_t first;
	uint32_t count;
	bool silent; /* its interrupt was dropped, by injection */
	uint16_t sources[NOTIFY_SOURCES];
	bool listed[NOTIFY_SOURCES];
};

struct notify_list *notify_lists_new(uint32_t vectors)
{
	return g_new0(struct notify_list, vectors);
}

void notify_raise(struct model *model, uint32_t vector, uint32_t source)
{
	struct notify_list *list = &model->notify_lists[vector];

	if (list->listed[source] || model->vanished)
		return;
	list->listed[source] = true;
	list->sources[(list->first + list->count) % NOTIFY_SOURCES] = source;
	if (list->count++)
		return;
	list->silent = inject_is_due(model, RVACCEL_INJECT_DROP_INTERRUPT);
	if (!list->silent)
		model->host.interrupt(model->host.opaque, vector);
}

uint32_t notify_take(struct model *model, uint32_t vector)
{
	struct notify_list *list = &model->notify_lists[vector];
	uint32_t source;

	if (!list->count)
		return 0;
	source = list->sources[list->first];
	list->listed[source] = false;
	list->first = (list->first + 1) % NOTIFY_SOURCES;
	list->count--;
	return RVACCEL_NOTIFY_VALID | (list->count ? RVACCEL_NOTIFY_MORE : 0) | source;
}

bool model_interrupt_pending(struct model *model, uint32_t vector)
{
	const struct notify_list *list = &model->notify_lists[vector];
	bool pending;

	pthread_mutex_lock(&model->lock);
	pending = list->count && !list->silent && !model->vanished;
	pthread_mutex_unlock(&model->lock);
	return pending;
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
