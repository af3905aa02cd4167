/* SPDX-License-Identifier: MIT */
/* Where each kernel lies in kernels.S, and what it does with its 64-bit arguments. */
#ifndef ISOLATION_KERNELS_H
#define ISOLATION_KERNELS_H

/*
 * (out): stores its registers, untouched since its start, in the top of its stack. Then copies its
 * VMEM to out + core * RVACCEL_VMEM_SIZE.
 */
#define KERNEL_REVEAL 0x000
/*
 * (out, word): puts the word in all its VMEM, its stack, parameter 0, and every register but ra,
 * sp, tp and a0. Then it waits until parameter 1 is set, and goes on as KERNEL_REVEAL.
 */
#define KERNEL_PLANT 0x300
/* (to, from): copies a word. */
#define KERNEL_MOVE 0x500
/* (to, word, size): stores the word every HAMMER_STRIDE bytes of that range, for ever. */
#define KERNEL_HAMMER 0x600
/* (transfer): runs a DMA sequence of that one transfer. */
#define KERNEL_TRANSFER 0x700

/* Integer register n is word n of these bytes, and floating-point register n is word 32 + n. */
#define REVEALED_REGISTERS_SIZE 512
#define PLANTED_STACK_SIZE 4096
#define HAMMER_STRIDE 0x10000

#endif
