/* SPDX-License-Identifier: MIT */
#ifndef IL_OPERAND_H
#define IL_OPERAND_H

#include "instruction.h"

/* Reads one operand, and declares a literal for an immediate. */
int parse_operand(struct accel_il *code, const char **text, enum operand_kind kind,
		  struct operand *operand);

#endif
