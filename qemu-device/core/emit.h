/* SPDX-License-Identifier: MIT */
/*
 * Turns a region into LLVM IR.
 *
 * Registers are SSA values, loaded from the hart when first read. One that has been written is
 * dirty until it is stored there, which is put off while it is likely to be written again. Every way
 * out stores what is dirty, so the hart is exact whenever anything else can see it.
 */
#ifndef RVACCEL_CORE_EMIT_H
#define RVACCEL_CORE_EMIT_H

#include "region.h"
#include "runtime.h"

/* The forms in which a register flows between blocks. LLVM drops those that nothing reads. */
enum emit_view {
	VIEW_BITS,
	VIEW_SINGLE,
	VIEW_DOUBLE,
	VIEW_COUNT
};

struct emit_register {
	/* As a single or double, any NaN may stand for any other. */
	LLVMValueRef views[VIEW_COUNT];
	/* If not zero, only the view of this size is set, and the others are derived when read. */
	unsigned int float_size;
	/* With float_size: the exact value, or NULL if any NaN means the canonical one. */
	LLVMValueRef exact;

	/*
	 * A float that was carried in is stored from the view that its form names, since making its
	 * bits in each iteration would cost more than the arithmetic. On paths where it is clean and
	 * may not fit that form, its home is not the hart's registers but a place that nothing reads.
	 */
	struct rv_form carried;
	LLVMValueRef home;
};

/* What is known at one point of a block. */
struct emit_state {
	struct emit_register registers[RV_REGISTERS];
	uint64_t known;
	uint64_t dirty; /* newer than in the hart */
	unsigned int debt; /* of the budget, not yet subtracted */
};

/* An edge within a scope, which ends once all the others to its block are known. */
struct emit_arrival {
	LLVMBasicBlockRef from;
	struct emit_state state;
};

struct emit_group {
	struct rv_check check;
	LLVMValueRef variable, stride; /* if it is hoisted, they move host on at each iteration */
	LLVMValueRef host;
};

struct emit_head {
	LLVMBasicBlockRef entry; /* takes its handover from the hart */
	LLVMBasicBlockRef checks; /* expects that in the variables */
	LLVMBasicBlockRef body; /* likewise, after the hoisted checks */
	LLVMValueRef floor; /* the loop may repeat from its body while the budget is above this */
};

struct emitter {
	struct ir *ir;
	const struct rv_region *region;
	unsigned int (*next_site)[RV_SITE_CLASSES];
	LLVMValueRef code_start;

	LLVMValueRef variables[RV_REGISTERS][VIEW_COUNT], homes[RV_REGISTERS - RV_FIRST_F];
	LLVMValueRef budget, next; /* variables; next is the offset for the two blocks below */
	LLVMBasicBlockRef to_caller, to_other_region;
	struct emit_head heads[RV_REGION_BLOCKS];
	GArray *arrivals[RV_REGION_BLOCKS];
	struct emit_group groups[RV_REGION_INSNS];
	LLVMValueRef recalled[RV_REGION_INSNS]; /* what a step stored, or read ahead of its loop */

	/* While the checks ahead of a loop are emitted. */
	LLVMValueRef repeats; /* how many iterations after the first they allow, or NULL for any */
	LLVMBasicBlockRef to_general_loop;

	const struct rv_block *block;
	struct emit_state state;
};

/* emit.c: defines the translation. next_site has a counter for each direction and class. */
void emit_region(struct ir *ir, const struct rv_region *region, const char *name,
		 unsigned int (*next_site)[RV_SITE_CLASSES]);

/* emit_edge.c */
LLVMValueRef emit_budget(struct emitter *e);
/* Subtracts the debt from the budget. */
void emit_charge(struct emitter *e);
void emit_require_budget(struct emitter *e, LLVMBasicBlockRef otherwise);
/* Goes on at an offset, by e->to_caller or e->to_other_region. */
void emit_leave(struct emitter *e, LLVMValueRef offset, LLVMBasicBlockRef way);
void emit_follow(struct emitter *e, const struct rv_edge *edge);
void emit_branch(struct emitter *e, LLVMValueRef taken);
/* Starts e->block, which is no head, where its arrivals meet. */
void emit_merge(struct emitter *e);

/* emit_jump.c */
/* Ends a block with its jal or jalr. */
void emit_jump(struct emitter *e, const struct rv_step *step);
void emit_ways_out(struct emitter *e);

/* emit_register.c */
LLVMValueRef emit_read(struct emitter *e, unsigned int reg, enum emit_view view);
LLVMValueRef emit_read_x(struct emitter *e, unsigned int number);
/* An operand of arithmetic: unboxed, but any NaN may stand for any other. */
LLVMValueRef emit_read_float(struct emitter *e, unsigned int number, unsigned int size);
/* The same, exact to the bit. */
LLVMValueRef emit_read_exact(struct emitter *e, unsigned int number, unsigned int size);
/* The register's low bytes whatever its box, as an integer or a float. */
LLVMValueRef emit_read_low(struct emitter *e, unsigned int reg, unsigned int size);
/* Sign-extends the value. */
void emit_write_x(struct emitter *e, unsigned int number, LLVMValueRef value);
void emit_write_float(struct emitter *e, unsigned int number, unsigned int size, LLVMValueRef value,
		      LLVMValueRef exact);
void emit_move_float(struct emitter *e, unsigned int to, unsigned int from, unsigned int size);
/* Stores those of the registers that are dirty in the hart. */
void emit_flush(struct emitter *e, uint64_t registers);
/* Stores all that the interpreter would need, on a side path: e->state stays as it is. */
void emit_save_aside(struct emitter *e);
struct rv_form emit_form(const struct emit_register *dirty_float);
/* Passes registers on in the variables, and stores the others unless they are spared. */
void emit_hand_over(struct emitter *e, const struct rv_handover *handover, uint64_t spared);
/* Starts afresh at a place, with what was passed on. */
void emit_take_over(struct emitter *e, const struct rv_handover *handover, LLVMBasicBlockRef place);

/* emit_integer.c */
/* Gives what an instruction of RV_ANY_ARITHMETIC would write, from whole registers. */
LLVMValueRef emit_compute(struct ir *ir, struct rv_insn insn, LLVMValueRef a, LLVMValueRef b);
void emit_arithmetic(struct emitter *e, struct rv_insn insn);
LLVMValueRef emit_compare(struct ir *ir, struct rv_insn branch, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef emit_branch_condition(struct emitter *e, struct rv_insn insn);

/* emit_float.c */
void emit_float(struct emitter *e, const struct rv_step *step);

/* emit_check.c */
void emit_assign_sites(struct emitter *e);
/* As an iteration starts. */
LLVMValueRef emit_evaluate(struct emitter *e, const struct rv_sum *sum);
/* Lowers e->repeats, so that a value with this stride rises or falls by no more than these. */
void emit_limit_repeats(struct emitter *e, LLVMValueRef stride, LLVMValueRef ahead,
			LLVMValueRef behind);
/* Checks the groups that e->block hoists, and all that it assumes. Sets e->repeats. */
void emit_first_checks(struct emitter *e);
/* Moves the hoisted groups of e->block's loop on to the next iteration. */
void emit_next_checks(struct emitter *e);
/* Where an access is on the host. */
LLVMValueRef emit_host_address(struct emitter *e, const struct rv_step *step);
/* Abandons the step to the interpreter unless the condition holds. */
void emit_guard(struct emitter *e, const struct rv_step *step, LLVMValueRef condition);

/* emit_special.c, in the order that they are needed. Each is for the special loop of e->block. */
void emit_way_to_general_loop(struct emitter *e);
/* Makes the loads of a group, which has been checked, whose values never change. */
void emit_recall(struct emitter *e, const struct rv_group *group, LLVMValueRef host);
void emit_assumptions(struct emitter *e);
void emit_alias_checks(struct emitter *e);

/* emit_memory.c */
LLVMValueRef emit_as_guest_access(LLVMValueRef access);
void emit_access(struct emitter *e, const struct rv_step *step);
void emit_fence(struct emitter *e, struct rv_insn insn);

static inline LLVMValueRef emit_address(struct emitter *e, int64_t offset)
{
	return IR(e->ir, Add, e->code_start, ir_u64(e->ir, offset));
}

#endif
