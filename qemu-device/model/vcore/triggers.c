// SPDX-License-Identifier: MIT
/* A debugger's hardware breakpoints, watchpoints and steps, checked around each instruction. */
#include "vcore.h"

bool triggers_are_set(const struct vcore *core)
{
	return core->debug_request->trigger_count ||
	       core->debug_request->controls[core->index].step_size;
}

static bool fires(const struct rvaccel_trigger *trigger, const struct rv_watched *step,
		  struct rvaccel_fault *cause)
{
	if (trigger->access & RVACCEL_ACCESS_EXECUTE && step->pc - trigger->address < trigger->size)
		*cause = (struct rvaccel_fault){ .access = RVACCEL_ACCESS_EXECUTE,
						 .address = step->pc };
	else if (trigger->access & step->access && trigger->size &&
		 (step->address - trigger->address < trigger->size ||
		  trigger->address - step->address < step->size))
		*cause = (struct rvaccel_fault){ .access = trigger->access & step->access,
						 .address = MAX(step->address, trigger->address) };
	else
		return false;
	return true;
}

bool triggers_before_step(struct vcore *core, const struct rv_watched *step)
{
	const struct rvaccel_debug_request *request = core->debug_request;
	const struct rvaccel_debug_control *control = &request->controls[core->index];
	struct debug_stop *stop = &core->debug_stop;

	if (control->step_size && step->pc - control->step_start >= control->step_size)
		stop->reason = RVACCEL_STOP_STEP;
	for (uint32_t i = 0; !stop->reason && i < request->trigger_count; i++)
		if (fires(&request->triggers[i], step, &stop->cause))
			stop->reason = RVACCEL_STOP_TRIGGER;
	return !stop->reason || vcore_fail(core, RV_ERROR_RETRY, 0, 0);
}

/* A single step must stop even at an instruction that jumps to itself. */
void triggers_after_step(struct vcore *core)
{
	if (core->debug_request->controls[core->index].step_size == 1)
		core->debug_stop.reason = RVACCEL_STOP_STEP;
}
