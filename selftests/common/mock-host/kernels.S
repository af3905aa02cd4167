/* SPDX-License-Identifier: MIT */
#include "kernels.h"
#include "rvaccel_isa.h"

#define CUSTOM(name, rd, rs1, rs2) \
	.insn r RVACCEL_OPCODE_CUSTOM, 0, RVACCEL_INSN_##name, rd, rs1, rs2
#define EXIT CUSTOM(EXIT, x0, x0, x0)
#define BARRIER CUSTOM(BARRIER, x0, x0, x0)

	.option norelax
	.text

/* Starts a kernel with a1 = A, a2 = B, s0 = the core, s1 = the cores, and s2 = 1. */
.macro kernel offset
	.org \offset
	ld a1, 0(a0)
	ld a2, 8(a0)
	csrr s0, RVACCEL_CSR_CORE_INDEX
	csrr s1, RVACCEL_CSR_CORE_COUNT
	li s2, 1
.endm

	.org KERNEL_EMPTY
	EXIT

	kernel KERNEL_HANG
	CUSTOM(PARAM_WRITE, x0, x0, s2)
1:	j 1b

	kernel KERNEL_LOAD
	ld t0, 0(a1)
	CUSTOM(PARAM_WRITE, x0, x0, t0)
	EXIT

	kernel KERNEL_STORE
	sd a2, 0(a1)
	EXIT

	kernel KERNEL_JUMP
	jalr a1
	EXIT

	kernel KERNEL_POLL
	li t2, 2
1:	ld t0, 0(a1)
	CUSTOM(PARAM_WRITE, x0, x0, t0)
	addi t3, t3, 1
	CUSTOM(PARAM_WRITE, x0, t2, t3)
	CUSTOM(PARAM_READ, t1, s2, x0)
	beqz t1, 1b
	EXIT

	kernel KERNEL_PARAM
	CUSTOM(PARAM_READ, t0, a1, x0)
	addi t0, t0, 1
	CUSTOM(PARAM_WRITE, x0, a2, t0)
	EXIT

	kernel KERNEL_INTERRUPT
	slli t0, s0, 16
	add a1, a1, t0
1:	CUSTOM(INTERRUPT, x0, t0, x0)
	addi t0, t0, 1
	bne t0, a1, 1b
	EXIT

	kernel KERNEL_PRINT
1:	CUSTOM(PRINT, t0, a1, a2)
	add a1, a1, t0
	sub a2, a2, t0
	bnez a2, 1b
	EXIT

	kernel KERNEL_ABORT_ONE
1:	bne s0, s2, 1b
	CUSTOM(ABORT, x0, x0, x0)

	.org KERNEL_BAD_FUNCT7
	.insn r RVACCEL_OPCODE_CUSTOM, 0, 127, x0, x0, x0

	.org KERNEL_BAD_FUNCT3
	.insn r RVACCEL_OPCODE_CUSTOM, 1, RVACCEL_INSN_EXIT, x0, x0, x0

	kernel KERNEL_YIELD
	li t0, 77
	CUSTOM(YIELD, t0, x0, x0)
	addi t0, t0, 1
	CUSTOM(PARAM_WRITE, x0, x0, t0)
	EXIT

	kernel KERNEL_LEAVE_EARLY
	beqz s0, 1f
	BARRIER
	CUSTOM(PARAM_WRITE, x0, x0, s2)
	EXIT
1:	CUSTOM(PARAM_READ, t1, s2, x0)
	beqz t1, 1b
	EXIT

	kernel KERNEL_NEIGHBOUR
	sd s0, -8(sp)
	BARRIER
	addi t0, s0, 1
	remu t0, t0, s1
	sub t0, t0, s0
	li t1, RVACCEL_STACK_STRIDE
	mul t0, t0, t1
	add t0, t0, sp
	ld t0, -8(t0)
	CUSTOM(PARAM_WRITE, x0, x0, t0)
	EXIT

	kernel KERNEL_BARRIER
1:	amoadd.d x0, s2, (a1)
	BARRIER
	add t0, t0, s1
	ld t1, 0(a1)
	bne t0, t1, 2f
	BARRIER
	addi a2, a2, -1
	bnez a2, 1b
	EXIT
2:	CUSTOM(ABORT, x0, x0, x0)

	kernel KERNEL_SWEEP
	li t1, 4096
	mul a2, a2, t1
	add a2, a2, a1
1:	ld t0, 0(a1)
	add a1, a1, t1
	bne a1, a2, 1b
	EXIT

	kernel KERNEL_ABORT_WITH
	li gp, 77
	CUSTOM(ABORT, x0, a1, a2)

	kernel KERNEL_CLAIM
1:	CUSTOM(CLAIM, t0, a1, x0)
	add t1, t1, t0
	addi a2, a2, -1
	bnez a2, 1b
	CUSTOM(PARAM_WRITE, x0, x0, t1)
	CUSTOM(PARAM_WRITE, x0, s2, t0)
	EXIT

	kernel KERNEL_AWAIT
	CUSTOM(PARAM_WRITE, x0, x0, s2)
1:	ld t0, 0(a1)
	beqz t0, 1b
	EXIT

.macro dma_if_wanted operation
	li t3, \operation
	bne t0, t3, 2f
	.insn r RVACCEL_OPCODE_CUSTOM, 0, \operation, x0, t1, t2
2:
.endm

	kernel KERNEL_DMA
1:	ld t0, 0(a1)
	ld t1, 8(a1)
	ld t2, 16(a1)
	dma_if_wanted RVACCEL_INSN_DMA_OPEN
	dma_if_wanted RVACCEL_INSN_DMA_TRIGGER
	dma_if_wanted RVACCEL_INSN_DMA_SYNC
	dma_if_wanted RVACCEL_INSN_DMA_CLOSE
	dma_if_wanted RVACCEL_INSN_DMA_UPDATE
	dma_if_wanted RVACCEL_INSN_DMA_FLUSH
	addi a1, a1, 24
	addi a2, a2, -1
	bnez a2, 1b
	EXIT

	.org KERNEL_DUMP
.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	sd x\n, 8 * \n - DUMP_SIZE(sp)
.endr
	addi sp, sp, -DUMP_SIZE
.irp n, 0,1,2,3,4
	csrr t0, RVACCEL_CSR_FIRST + \n
	sd t0, 8 * (32 + \n)(sp)
.endr
	csrr t0, RVACCEL_CSR_CORE_INDEX
	li t1, DUMP_SIZE
	mul t0, t0, t1
	ld a1, 0(a0)
	add a1, a1, t0
	add t1, t1, sp
1:	ld t0, 0(sp)
	sd t0, 0(a1)
	addi sp, sp, 8
	addi a1, a1, 8
	bne sp, t1, 1b
	EXIT

	kernel KERNEL_MIX
	mv s3, s0
	fsrmi 1
	fcvt.d.l f1, s2
1:	li t0, MIX_STEPS
2:	slli t1, s3, 2
	add s3, s3, t1
	addi s3, s3, 1
	addi t0, t0, -1
	bnez t0, 2b
	fadd.d f0, f0, f1
	CUSTOM(CLAIM, t0, s2, x0)
	add s4, s4, t0
	/* The reservation and the argument block have to outlast the waits. */
	lr.d t1, (tp)
	BARRIER
	CUSTOM(INTERRUPT, x0, a2, x0)
	add t1, t1, s3
	sc.d t0, t1, (tp)
	li t0, 8
	CUSTOM(PRINT, x0, tp, t0)
	addi a2, a2, -1
	bnez a2, 1b
	csrr t0, RVACCEL_CSR_CORE_INDEX
	li t1, 8 * MIX_RESULTS
	mul t0, t0, t1
	ld a1, 0(a0)
	add a1, a1, t0
	ld t0, 0(tp)
	sd t0, 0(a1)
	fcvt.l.d t0, f0
	sd t0, 8(a1)
	frrm t0
	sd t0, 16(a1)
	sd s4, 24(a1)
	EXIT

	kernel KERNEL_STAIN
	li t0, RVACCEL_VMEM_SIZE
	add t0, t0, tp
1:	addi t0, t0, -8
	sd a1, 0(t0)
	bne t0, tp, 1b
	mv t6, a1
	fmv.d.x f31, a1
	fsrmi 3
	CUSTOM(CLAIM, x0, a1, x0)
	lr.d t0, (tp)
	EXIT

.macro or_words base, from, to
	li t0, \to
	li t2, \from
1:	addi t0, t0, -8
	add t1, t0, \base
	ld t1, 0(t1)
	or t6, t6, t1
	bne t0, t2, 1b
.endm

	kernel KERNEL_RESIDUE
	fmv.x.d t0, f31
	or t6, t6, t0
	frcsr t0
	or t6, t6, t0
	CUSTOM(CLAIM, t0, x0, x0)
	or t6, t6, t0
	sc.d t0, s2, (tp)
	or_words tp, 0, RVACCEL_VMEM_SIZE
	or_words a0, 16, RVACCEL_MAX_ARGS_SIZE
	CUSTOM(PARAM_WRITE, x0, x0, t6)
	EXIT
