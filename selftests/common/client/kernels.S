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

	.org KERNEL_WORK
	ld s0, 0(a0)
	li s1, WORK_LONGEST_STEP_NS
	rdtime t1
1:	mv t0, t1
	rdtime t1
	sub t2, t1, t0
	bgtu t2, s1, 1b
	sub s0, s0, t2
	bgtz s0, 1b
	EXIT

	.org KERNEL_DELAY
	ld t0, 0(a0)
	rdtime t1
	add t0, t0, t1
1:	CUSTOM(YIELD, zero, zero, zero)
	rdtime t1
	bltu t1, t0, 1b
	EXIT

	.org KERNEL_COUNT
	ld s0, 0(a0)
	csrr t0, RVACCEL_CSR_CORE_INDEX
	li t1, COUNT_SIZE
	mul t0, t0, t1
	add s0, s0, t0
	li s1, 1
	fcvt.d.l f1, s1
1:	addi s2, s2, 1
	add s3, s3, s2
	fadd.d f0, f0, f1
	ld t0, 0(tp)
	addi t0, t0, 3
	sd t0, 0(tp)
	ld t0, 8 * COUNT_MEMORY(s0)
	addi t0, t0, 5
	sd t0, 8 * COUNT_MEMORY(s0)
	CUSTOM(PARAM_WRITE, zero, s1, s2)
	CUSTOM(PARAM_READ, t0, zero, zero)
	beqz t0, 1b

	sd s2, 8 * COUNT_ROUNDS(s0)
	sd s3, 8 * COUNT_SUM(s0)
	fcvt.l.d t0, f0
	sd t0, 8 * COUNT_FLOAT(s0)
	ld t0, 0(tp)
	sd t0, 8 * COUNT_VMEM(s0)
	EXIT

#define PLANTED 3, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define EVERY 0, 1, 2, 4, 10, PLANTED

/* Stores t0 from t1 up to t2. */
.macro fill
1:	sd t0, 0(t1)
	addi t1, t1, 8
	bltu t1, t2, 1b
.endm

	.org KERNEL_REVEAL
reveal:
	.irp n, EVERY
	sd x\n, 8 * \n - REVEALED_REGISTERS_SIZE(sp)
	fsd f\n, 8 * (32 + \n) - REVEALED_REGISTERS_SIZE(sp)
	.endr
	ld t0, 0(a0)
	csrr t1, RVACCEL_CSR_CORE_INDEX
	li t2, RVACCEL_VMEM_SIZE
	mul t1, t1, t2
	add t0, t0, t1
	add t2, t2, tp
1:	ld t1, 0(tp)
	sd t1, 0(t0)
	addi tp, tp, 8
	addi t0, t0, 8
	bltu tp, t2, 1b
	EXIT

	.org KERNEL_PLANT
	ld t0, 8(a0)
	mv t1, tp
	li t2, RVACCEL_VMEM_SIZE
	add t2, t2, tp
	fill
	li t1, -PLANTED_STACK_SIZE
	add t1, t1, sp
	mv t2, sp
	fill
	.irp n, EVERY
	fmv.d.x f\n, t0
	.endr
	.irp n, PLANTED
	mv x\n, t0
	.endr
	CUSTOM(PARAM_WRITE, zero, zero, t0)
2:	CUSTOM(YIELD, zero, zero, zero)
	li ra, 1
	CUSTOM(PARAM_READ, ra, ra, zero)
	beqz ra, 2b
	j reveal

	.org KERNEL_MOVE
	ld t0, 0(a0)
	ld t1, 8(a0)
	ld t1, 0(t1)
	sd t1, 0(t0)
	EXIT

	.org KERNEL_HAMMER
	ld t0, 8(a0)
	ld t2, 16(a0)
	ld t3, 0(a0)
	add t2, t2, t3
	li t4, HAMMER_STRIDE
1:	mv t1, t3
2:	sd t0, 0(t1)
	add t1, t1, t4
	bltu t1, t2, 2b
	j 1b

	.org KERNEL_TRANSFER
	ld t0, 0(a0)
	li t1, 1
	CUSTOM(DMA_OPEN, t0, t0, t1)
	CUSTOM(DMA_TRIGGER, zero, t0, zero)
	CUSTOM(DMA_SYNC, zero, t0, zero)
	CUSTOM(DMA_CLOSE, zero, t0, zero)
	EXIT
