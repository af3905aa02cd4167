// SPDX-License-Identifier: MIT
/* Faults on demand: when each is due, and the two that halt the whole device. */
#include "device.h"

bool inject_write(struct model *model, uint32_t value)
{
	const uint32_t kind = value & RVACCEL_INJECT_KIND;

	if (!kind || kind >= RVACCEL_INJECT_END)
		return false;
	model->injections[kind] = (struct model_injection){
		.skip = value >> RVACCEL_INJECT_SKIP_SHIFT,
		.count = value >> RVACCEL_INJECT_COUNT_SHIFT & RVACCEL_INJECT_MAX_COUNT,
	};
	return true;
}

/* Counts one of the kind's occasions, and says whether the fault happens on it. */
bool inject_is_due(struct model *model, enum rvaccel_injection kind)
{
	struct model_injection *injection = &model->injections[kind];

	if (!injection->count)
		return false;
	if (injection->skip) {
		injection->skip--;
		return false;
	}
	injection->count--;
	return true;
}

/* At a descriptor's start. Returns whether the device has halted instead. */
bool inject_halt(struct model *model)
{
	model->wedged = inject_is_due(model, RVACCEL_INJECT_WEDGE);
	model->vanished = inject_is_due(model, RVACCEL_INJECT_VANISH);
	if (!device_has_halted(model))
		return false;
	workers_preempt(model, NULL, NULL);
	return true;
}

bool model_has_vanished(struct model *model)
{
	bool vanished;

	pthread_mutex_lock(&model->lock);
	vanished = device_is_gone(model);
	pthread_mutex_unlock(&model->lock);
	return vanished;
}
