/* SPDX-License-Identifier: MIT */
#include "kernels.h"
#include "rvaccel_isa.h"

#define CUSTOM(name, rd, rs1, rs2) .insn r RVACCEL_OPCODE_CUSTOM, 0, RVACCEL_INSN_##name, rd, rs1, rs2
#define EXIT CUSTOM(EXIT, zero, zero, zero)

#define PLANTED 3, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define EVERY 0, 1, 2, 4, 10, PLANTED

	.option norelax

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
