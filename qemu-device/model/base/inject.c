// SPDX-License-Identifier: MIT
/* Fault injection: counts down to each fault that has been asked for. */
#include "base.h"

bool inject_write(struct model *model, uint32_t value)
{
	const uint32_t kind = value & RVACCEL_INJECT_KIND;

	if (!kind || kind >= RVACCEL_INJECT_END)
		return false;
	model->config.injections[kind] = (struct model_injection){
		.skip = value >> RVACCEL_INJECT_SKIP_SHIFT,
		.count = value >> RVACCEL_INJECT_COUNT_SHIFT & RVACCEL_INJECT_MAX_COUNT,
	};
	return true;
}

/* Counts an opportunity for the fault, and returns whether the fault happens now. */
bool inject_is_due(struct model *model, enum rvaccel_injection kind)
{
	struct model_injection *injection = &model->config.injections[kind];

	if (!injection->count)
		return false;
	if (injection->skip) {
		injection->skip--;
		return false;
	}
	injection->count--;
	return true;
}
