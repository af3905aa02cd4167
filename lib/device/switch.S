/* SPDX-License-Identifier: MIT */
/* Switching between threads' stacks, and setting up a new stack. thread.h has the declarations. */
#include <accel/device.h>

#include "thread.h"

/* ra, gp, s0 to s11, and fs0 to fs11. */
#define SAVED_SIZE (26 * 8)

.macro function name
	.section .text.\name, "ax"
	.balign 2
	.globl \name
	.type \name, @function
\name:
.endm

.macro each_saved integer, float
	\integer ra, 0(sp)
	\integer gp, 8(sp)
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	\integer s\n, (2 + \n) * 8(sp)
	\float fs\n, (14 + \n) * 8(sp)
	.endr
.endm

.macro suspend
	addi	sp, sp, -SAVED_SIZE
	each_saved sd, fsd
	srli	t0, sp, STACK_SHIFT
	slli	t0, t0, STACK_SHIFT
	li	t1, THREAD_OFFSET
	add	t0, t0, t1
	sd	sp, THREAD_SP(t0)
.endm

function __accel_switch
	suspend
	mv	sp, a0
	each_saved ld, fld
	addi	sp, sp, SAVED_SIZE
	ret
	.size __accel_switch, . - __accel_switch

/* accel-cc looks this function up by name: a kernel that cannot reach it needs only one stack. */
function __accel_start_stack
	suspend
	addi	sp, a0, -BLOCK_PLACE_SIZE
	li	ra, 0
	tail	__accel_run_stack
	.size __accel_start_stack, . - __accel_start_stack

/* A kernel's entries jump to these with an empty stack. */
.irp way, group_on_stacks, grid_on_stacks, group_as_loops, grid_as_loops
function __accel_enter_\way
	addi	sp, sp, -(THREAD_SIZE + BLOCK_SIZE)
	call	__accel_run_\way
	ACCEL_INSN(EXIT, zero, zero, zero)
	.size __accel_enter_\way, . - __accel_enter_\way
.endr
