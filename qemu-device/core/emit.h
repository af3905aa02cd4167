/* SPDX-License-Identifier: MIT */
/*
 * Turns a region into LLVM IR.
 *
 * Registers are read from SSA values, which flow between blocks. Writes also go to the hart, as
 * late as they can: a block stores what it wrote when it ends, unless the next block overwrites it
 * first. So a way out costs only the stores that its own block owes, and a dead value ties up no
 * host register.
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
};

/* What is known at one point of a block. */
struct emit_state {
	struct emit_register registers[RV_REGISTERS];
	uint64_t known;
	uint64_t dirty; /* newer than in the hart */
};

struct emit_group {
	struct rv_check check;
	LLVMValueRef variable; /* carries host into each iteration, if the group is hoisted */
	LLVMValueRef host;
};

struct emitter {
	struct ir *ir;
	const struct rv_region *region;
	unsigned int (*next_site)[RV_SITE_CLASSES];

	LLVMValueRef variables[RV_REGISTERS][VIEW_COUNT];
	LLVMValueRef budget, next; /* variables; next is the offset for the three blocks below */
	LLVMBasicBlockRef to_caller, to_other_region, to_case;
	LLVMBasicBlockRef heads[RV_REGION_BLOCKS]; /* expect live registers in their variables */
	LLVMBasicBlockRef entries[RV_REGION_BLOCKS]; /* load them from the hart first */

	const struct rv_block *block;
	LLVMBasicBlockRef body; /* after the block's hoisted checks */
	LLVMValueRef floor; /* the block may repeat from its body while the budget is above this */
	struct emit_state state;
	struct emit_group groups[RV_REGION_INSNS];
};

/* Defines the translation. next_site has a counter for each direction and class. */
void emit_region(struct ir *ir, const struct rv_region *region, const char *name,
		 unsigned int (*next_site)[RV_SITE_CLASSES]);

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
/* Takes registers from the hart. */
void emit_reload(struct emitter *e, uint64_t registers);
/* Hands registers to the blocks that follow. */
void emit_pass_on(struct emitter *e, uint64_t registers);
/* Stores those of the registers that are dirty in the hart. */
void emit_flush(struct emitter *e, uint64_t registers);
/* Stores all that the interpreter would need, on a side path: e->state stays as it is. */
void emit_save_aside(struct emitter *e);

/* emit_integer.c */
void emit_arithmetic(struct emitter *e, struct rv_insn insn);
LLVMValueRef emit_branch_condition(struct emitter *e, struct rv_insn insn);

/* emit_float.c */
void emit_float(struct emitter *e, const struct rv_step *step);

/* emit_memory.c */
void emit_assign_sites(struct emitter *e);
/*
 * Checks the hoisted groups. Gives how many iterations after the first the strided ones allow,
 * or NULL if there is no limit.
 */
LLVMValueRef emit_first_checks(struct emitter *e);
/* Moves the hoisted groups on to the next iteration. */
void emit_next_checks(struct emitter *e);
void emit_access(struct emitter *e, const struct rv_step *step);
void emit_fence(struct emitter *e, struct rv_insn insn);
/* Abandons the step to the interpreter unless the condition holds. */
void emit_guard(struct emitter *e, const struct rv_step *step, LLVMValueRef condition);

#define EVERY_REGISTER UINT64_MAX

#endif
