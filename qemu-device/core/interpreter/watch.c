// SPDX-License-Identifier: MIT
/* Interpreting one instruction at a time, for a debugger or a profile. */
#include "interpret.h"

static struct rv_watched describe(const struct rv_hart *hart, struct rv_insn insn)
{
	struct rv_watched step = { .pc = hart->pc, .address = hart->x[insn.rs1] + insn.imm };

	switch (rv_insn_operation(insn)) {
	case RV_LOAD:
	case RV_LOADU:
	case RV_LR:
		step.access = RVACCEL_ACCESS_READ;
		break;
	case RV_STORE:
	case RV_SC:
		step.access = RVACCEL_ACCESS_WRITE;
		break;
	case RV_ANY_AMO:
		step.access = RVACCEL_ACCESS_READ | RVACCEL_ACCESS_WRITE;
		break;
	case RV_JAL:
	case RV_JALR:
		step.jumps = true;
		break;
	default:
		break;
	}
	step.size = step.access ? rv_insn_size(insn) : 0;
	return step;
}

void rv_interpret_watched(struct rv_context *context)
{
	const uint32_t offset = context->hart.pc - context->code_start;
	struct rv_insn insn = rv_insn_load(&context->code->insns[offset / 2]);
	struct rv_watched step;

	if (insn.opcode == RV_OP_UNDECODED)
		insn = rv_code_decode(context->code, offset);
	step = describe(&context->hart, insn);
	if (!context->watcher->before(context->opaque, &step, &context->stop)) {
		context->stopped = true;
		return;
	}
	context->budget -= RV_WATCHED_COST;
	context->interpreted_cost += RV_INTERPRETED_COST;
	context->waiting_cost += RV_WATCHED_COST - RV_INTERPRETED_COST;
	if (!rv_interpret_one(context, offset))
		return;
	if (step.access)
		step.host = rv_tlb_lookup(context,
					  step.access & RVACCEL_ACCESS_WRITE ? RV_READ_WRITE :
									       RV_READ_ONLY,
					  step.address, 1);
	context->watcher->after(context->opaque, &step);
}
