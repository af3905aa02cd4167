/* SPDX-License-Identifier: MIT */
#include "kernels.h"
#include "rvaccel_isa.h"

#define CUSTOM(name, rd, rs1, rs2) .insn r RVACCEL_OPCODE_CUSTOM, 0, RVACCEL_INSN_##name, rd, rs1, rs2
#define EXIT CUSTOM(EXIT, zero, zero, zero)

	.option norelax

	.org KERNEL_STORE
	ld t0, 0(a0)
	ld t1, 8(a0)
	csrr t2, RVACCEL_CSR_CORE_INDEX
	add t1, t1, t2
	slli t2, t2, 3
	add t0, t0, t2
	sd t1, 0(t0)
	EXIT

	.org KERNEL_SPIN
1:	j 1b

	.org KERNEL_MAILBOX
1:	CUSTOM(YIELD, zero, zero, zero)
	CUSTOM(PARAM_READ, t0, zero, zero)
	beqz t0, 1b
	addi t0, t0, 1
	li t1, 1
	CUSTOM(PARAM_WRITE, zero, t1, t0)
	EXIT

	.org KERNEL_INTERRUPT
	ld t0, 0(a0)
	li t1, 0
1:	CUSTOM(INTERRUPT, zero, t1, zero)
	addi t1, t1, 1
	bltu t1, t0, 1b
	EXIT

	.org KERNEL_PRINT
	ld t0, 0(a0)
	addi t1, a0, 8
1:	CUSTOM(PRINT, t2, t1, t0)
	add t1, t1, t2
	sub t0, t0, t2
	bnez t0, 1b
	EXIT

	.org KERNEL_ECHO
	ld t0, 0(a0)
	ld t1, 8(a0)
	add t1, t1, a0
1:	lbu t2, 0(a0)
	sb t2, 0(t0)
	addi a0, a0, 1
	addi t0, t0, 1
	bltu a0, t1, 1b
	EXIT
