/* SPDX-License-Identifier: MIT */
/*
 * Turns a region into LLVM IR.
 *
 * Guest registers are SSA values, loaded from the hart when first read. A written register is dirty
 * until it is stored back, and that store is delayed while another write is likely. Every exit
 * stores the dirty registers, so the hart is exact whenever other code can see it.
 */
#ifndef RVACCEL_CORE_EMIT_H
#define RVACCEL_CORE_EMIT_H

#include "ir.h"
#include "translator/analysis/region.h"

/* The types in which a register flows between blocks. LLVM drops the views that nothing reads. */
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
	 * A float carried in from another block is stored from the view that its form names, since
	 * computing its bits in each iteration would cost more than the arithmetic. home is where
	 * it is stored: the hart's registers, or the context's sink on paths where the float is
	 * clean and may not fit that form.
	 */
	struct rv_form carried;
	LLVMValueRef home;
};

/* What is known at one point of a block. */
struct emit_state {
	struct emit_register registers[RV_REGISTERS];
	uint64_t known;
	uint64_t dirty; /* newer than in the hart */
	unsigned int debt; /* budget used but not yet subtracted */
};

/* An edge within a scope. Its code is finished once all edges into its block are known. */
struct emit_arrival {
	LLVMBasicBlockRef from;
	struct emit_state state;
};

/* One check of `span` bytes. */
struct rv_check {
	enum rv_direction direction;
	bool on_stack;
	unsigned int class, site;
	unsigned int span;
	uint32_t offset; /* where the interpreter takes over if it fails */
};

struct emit_group {
	struct rv_check check;
	LLVMValueRef variable, stride; /* of a hoisted group: its host pointer, and the step */
	LLVMValueRef host;
};

struct emit_head {
	LLVMBasicBlockRef entry; /* loads the handed-over registers from the hart */
	LLVMBasicBlockRef checks; /* expects those registers in the variables */
	LLVMBasicBlockRef body; /* the same, after the hoisted checks */
	LLVMValueRef floor; /* the loop may repeat from its body while the budget is above this */
};

struct emitter {
	struct ir *ir;
	const struct rv_region *region;
	unsigned int (*next_site)[RV_SITE_CLASSES];
	LLVMValueRef code_start;

	LLVMValueRef variables[RV_REGISTERS][VIEW_COUNT], homes[RV_REGISTERS - RV_FIRST_F];
	LLVMValueRef budget, next; /* variables; next is the target offset of the two exits below */
	LLVMBasicBlockRef to_caller, to_other_region;
	struct emit_head heads[RV_REGION_BLOCKS];
	GArray *arrivals[RV_REGION_BLOCKS];
	struct emit_group groups[RV_REGION_INSNS];

	/* While the checks ahead of a loop are emitted. */
	LLVMValueRef repeats; /* how many iterations after the first they allow, or NULL for any */

	const struct rv_block *block;
	struct emit_state state;
};

/* runtime.c. This is the symbol of the trampoline from C into a translation: an rv_enter_fn. */
#define RV_ENTER_SYMBOL "rvaccel_enter"

/* Defines the functions that all translations share. */
void rv_runtime_define(struct ir *ir);

LLVMTypeRef rv_translation_type(struct ir *ir);
LLVMValueRef rv_translation_call(struct ir *ir, LLVMValueRef translation, LLVMValueRef offset,
				 LLVMValueRef budget);

/* The address of one member of the site at `site`. */
#define rv_site_field(ir, site, member) ir_offset(ir, site, offsetof(struct rv_site, member))

LLVMValueRef rv_check_site(struct ir *ir, struct rv_check check);

/* None of these returns if it fails, so the hart and the budget must be in the context. */

/* Gives a check's site the range that holds the address. */
void rv_runtime_miss(struct ir *ir, struct rv_check check, LLVMValueRef address);
/* Interprets one instruction. */
void rv_runtime_step(struct ir *ir, uint32_t offset);
/* Has the interpreter go on from offset. Ends the current block. */
void rv_runtime_abandon(struct ir *ir, uint32_t offset);

/* emit.c: defines the translation. next_site has a counter for each direction and class. */
void emit_region(struct ir *ir, const struct rv_region *region, const char *name,
		 unsigned int (*next_site)[RV_SITE_CLASSES]);

/* edges.c */
/* Subtracts the debt from the budget. */
void emit_charge(struct emitter *e);
void emit_require_budget(struct emitter *e, LLVMBasicBlockRef otherwise);
/* Leaves the region for an offset. The way is e->to_caller or e->to_other_region. */
void emit_leave(struct emitter *e, LLVMValueRef offset, LLVMBasicBlockRef way);
void emit_follow(struct emitter *e, const struct rv_edge *edge);
void emit_branch(struct emitter *e, struct rv_insn insn);
/* Starts e->block, which is not a head, by merging the edges that arrive at it. */
void emit_merge(struct emitter *e);

/* jumps.c */
/* Ends a block with its jal or jalr. */
void emit_jump(struct emitter *e, const struct rv_step *step);
void emit_ways_out(struct emitter *e);

/* registers.c */
LLVMValueRef emit_read(struct emitter *e, unsigned int reg, enum emit_view view);
LLVMValueRef emit_read_x(struct emitter *e, unsigned int number);
/* An operand of arithmetic: unboxed, but any NaN may stand for any other. */
LLVMValueRef emit_read_float(struct emitter *e, unsigned int number, unsigned int size);
/* An unboxed operand that is exact to the bit. */
LLVMValueRef emit_read_exact(struct emitter *e, unsigned int number, unsigned int size);
/* The register's low bytes whatever its box, as an integer or a float. */
LLVMValueRef emit_read_low(struct emitter *e, unsigned int reg, unsigned int size);
/* Sign-extends the value. */
void emit_write_x(struct emitter *e, unsigned int number, LLVMValueRef value);
void emit_write_float(struct emitter *e, unsigned int number, unsigned int size, LLVMValueRef value,
		      LLVMValueRef exact);
void emit_move_float(struct emitter *e, unsigned int to, unsigned int from, unsigned int size);
/* Writes back to the hart whichever of the registers are dirty. */
void emit_flush(struct emitter *e, uint64_t registers);
/* Writes back the dirty registers and the budget on a side path, leaving e->state as it is. */
void emit_side_path_stores(struct emitter *e);
struct rv_form emit_form(const struct emit_register *dirty_float);
/* Passes registers on in the variables, and stores the others unless they are spared. */
void emit_hand_over(struct emitter *e, const struct rv_handover *handover, uint64_t spared);
/* Resets e->state at a basic block, to the registers that emit_hand_over() passed on. */
void emit_take_over(struct emitter *e, const struct rv_handover *handover, LLVMBasicBlockRef place);

/* integer.c */
/* Gives what an instruction of RV_ANY_ARITHMETIC would write, from whole registers. */
LLVMValueRef emit_compute(struct ir *ir, struct rv_insn insn, LLVMValueRef a, LLVMValueRef b);
void emit_arithmetic(struct emitter *e, struct rv_insn insn);
LLVMValueRef emit_compare(struct ir *ir, struct rv_insn branch, LLVMValueRef a, LLVMValueRef b);

/* float.c */
void emit_float(struct emitter *e, const struct rv_step *step);

/* checks.c */
void emit_assign_sites(struct emitter *e);
/* Checks the groups that e->block hoists. Sets e->repeats. */
void emit_first_checks(struct emitter *e);
/* Moves the hoisted groups of e->block's loop on to the next iteration. */
void emit_next_checks(struct emitter *e);
/* Where an access is on the host. */
LLVMValueRef emit_host_address(struct emitter *e, const struct rv_step *step);
/* Abandons the step to the interpreter unless the condition holds. */
void emit_guard(struct emitter *e, const struct rv_step *step, LLVMValueRef condition);

/* memory.c */
void emit_access(struct emitter *e, const struct rv_step *step);
void emit_fence(struct emitter *e, struct rv_insn insn);

static inline LLVMValueRef emit_budget(struct emitter *e)
{
	return IR(e->ir, Load2, e->ir->i64, e->budget);
}

static inline LLVMValueRef emit_as_guest_access(LLVMValueRef access)
{
	LLVMSetVolatile(access, true);
	LLVMSetAlignment(access, 1);
	return access;
}

static inline LLVMValueRef emit_address(struct emitter *e, int64_t offset)
{
	return IR(e->ir, Add, e->code_start, ir_u64(e->ir, offset));
}

#endif
