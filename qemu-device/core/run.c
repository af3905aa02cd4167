// SPDX-License-Identifier: MIT
#include "host.h"
#include "interpret.h"

static bool find_code(struct rv_context *context)
{
	uint64_t pc = context->hart.pc;
	uint32_t error;

	if (context->code && rv_code_holds(context->code, pc - context->code_start))
		return true;
	error = context->ops.fetch(context->opaque, pc, &context->code, &context->code_start);
	if (!error && !rv_code_holds(context->code, pc - context->code_start))
		error = pc & 1 ? RVACCEL_ERROR_MISALIGNED : RVACCEL_ERROR_UNMAPPED;
	if (!error)
		return true;
	context->code = NULL;
	return rv_fault(context, error, RVACCEL_ACCESS_EXECUTE, pc);
}

void rv_run(struct rv_context *context, struct rv_hart *hart, int64_t *budget, struct rv_stop *stop)
{
	struct rv_host_float_state host = rv_host_float_enter();

	context->hart = *hart;
	context->hart.x[0] = 0;
	context->budget = *budget;
	context->stop = (struct rv_stop){ .reason = RV_STOP_BUDGET };
	context->stopped = false;
	while (context->budget > 0 && !context->stopped && find_code(context))
		rv_interpret(context);
	rv_relaxed_add(context->engine->stats.interpreted_instructions,
		       (*budget - context->budget) / RV_INTERPRETED_COST);
	*hart = context->hart;
	*budget = context->budget;
	*stop = context->stop;
	rv_host_float_leave(host);
}
