/* SPDX-License-Identifier: MIT */
/*
 * What translated code calls, and how it is called.
 *
 * A translation takes a context, the offset of one of its entries and a budget. It returns the
 * offset at which to go on, and the budget left. The hart's registers are in the context whenever
 * control passes between translations, so any frame may simply return, or be abandoned.
 */
#ifndef RVACCEL_CORE_RUNTIME_H
#define RVACCEL_CORE_RUNTIME_H

#include "ir.h"

/* The symbol of the trampoline from C into a translation, which is an rv_enter_fn. */
#define RV_ENTER_SYMBOL "rvaccel_enter"

/* Defines the functions that all translations share. */
void rv_runtime_define(struct ir *ir);

LLVMTypeRef rv_translation_type(struct ir *ir);
LLVMValueRef rv_translation_call(struct ir *ir, LLVMValueRef translation, LLVMValueRef offset,
				 LLVMValueRef budget);

/* One check of `span` bytes. */
struct rv_check {
	enum rv_direction direction;
	bool on_stack;
	unsigned int class, site;
	unsigned int span;
	uint32_t offset; /* where the interpreter takes over if it fails */
};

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

#endif
