/* SPDX-License-Identifier: MIT */
/* Each kernel's offset in kernels.S, and what it does with its 64-bit arguments. */
#ifndef KERNELS_H
#define KERNELS_H

/* (out, value): out[core] = value + core. */
#define KERNEL_STORE 0x000
/* Never ends. */
#define KERNEL_SPIN 0x040
/* Waits until parameter 0 is not zero, and puts one more than it in parameter 1. */
#define KERNEL_MAILBOX 0x080
/* (count): interrupts the host that many times, with codes from zero up. */
#define KERNEL_INTERRUPT 0x0c0
/* (size, text...): prints the text. */
#define KERNEL_PRINT 0x100
/* (out, size, ...): copies that much of its argument block to out. */
#define KERNEL_ECHO 0x140

/*
 * (nanoseconds): ends once it has seen that much of the device's clock go by in short steps. A
 * longer step may be time off the core, so it has run for about that long or more.
 */
#define KERNEL_WORK 0x180
#define WORK_LONGEST_STEP_NS 10000

/* (nanoseconds): ends once that much of the device's clock has gone by, on the core or off it. */
#define KERNEL_DELAY 0x1c0

/*
 * (out): counts in every place that a core has state, until parameter 0 is not zero. Parameter 1
 * follows the count. Each core has COUNT_SIZE bytes of out, for the words below.
 */
#define KERNEL_COUNT 0x200
#define COUNT_SIZE 64

/* After n rounds: n, n (n + 1) / 2, n from a float register, 3 n from VMEM, and 5 n from out. */
#define COUNT_ROUNDS 0
#define COUNT_SUM 1
#define COUNT_FLOAT 2
#define COUNT_VMEM 3
#define COUNT_MEMORY 4

/*
 * (out): stores its registers, untouched since its start, in the top of its stack. Then copies its
 * VMEM to out + core * RVACCEL_VMEM_SIZE.
 */
#define KERNEL_REVEAL 0x300
/*
 * (out, word): puts the word in all its VMEM, its stack, parameter 0, and every register but ra,
 * sp, tp and a0. Then it waits until parameter 1 is set, and goes on as KERNEL_REVEAL.
 */
#define KERNEL_PLANT 0x600
/* (to, from): copies a word. */
#define KERNEL_MOVE 0x800
/* (to, word, size): stores the word every HAMMER_STRIDE bytes of that range, for ever. */
#define KERNEL_HAMMER 0x840
/* (transfer): runs a DMA sequence of that one transfer. */
#define KERNEL_TRANSFER 0x880

/* Integer register n is word n of these bytes, and floating-point register n is word 32 + n. */
#define REVEALED_REGISTERS_SIZE 512
#define PLANTED_STACK_SIZE 4096
#define HAMMER_STRIDE 0x10000

#endif
