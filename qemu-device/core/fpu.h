/* SPDX-License-Identifier: MIT */
#ifndef RVACCEL_CORE_FPU_H
#define RVACCEL_CORE_FPU_H

#include "core.h"
#include "decode.h"

/* Interprets one of RV_ANY_FLOAT. It may write x[0]. Returns false if it is illegal. */
bool rv_fpu_execute(struct rv_hart *hart, struct rv_insn insn);

#endif
