/* SPDX-License-Identifier: MIT */
/* The interpreter: the reference engine, which runs cold code. */
#ifndef RVACCEL_CORE_INTERPRET_H
#define RVACCEL_CORE_INTERPRET_H

#include "state/context.h"

/*
 * Interprets from the pc, which context->code holds: at least one instruction, then on until a
 * branch or jump has run, the budget is spent, the code ends or the hart stops.
 */
void rv_interpret(struct rv_context *context);

/* Carries out one instruction. Returns false if the hart stops there. */
bool rv_interpret_one(struct rv_context *context, uint32_t offset);

/* Carries out the instruction at the pc, which context->code holds, if the watcher lets it. */
void rv_interpret_watched(struct rv_context *context);

/* These may write x[0]. They return false for an illegal instruction or, for an atomic, a fault. */
bool rv_fpu_execute(struct rv_hart *hart, struct rv_insn insn);
bool rv_csr_execute(struct rv_hart *hart, struct rv_insn insn);
bool rv_atomic_execute(struct rv_context *context, struct rv_insn insn);

/* Whether the instruction, one of RV_ANY_CSR, can change frm; and only reads hart->csr[]. */
bool rv_csr_sets_rounding(struct rv_insn insn);
bool rv_csr_reads_constant(struct rv_insn insn);

#endif
