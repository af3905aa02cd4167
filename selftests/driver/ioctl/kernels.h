/* SPDX-License-Identifier: MIT */
/* Where each kernel lies in kernels.S, and what it does with its 64-bit arguments. */
#ifndef KERNELS_H
#define KERNELS_H

/* (out, value): out[core] = value + core. */
#define KERNEL_STORE 0x000
/* Never ends. */
#define KERNEL_SPIN 0x100
/* Waits until parameter 0 is not zero, and puts one more than it in parameter 1. */
#define KERNEL_MAILBOX 0x200
/* (count): interrupts the host that many times, with codes from zero up. */
#define KERNEL_INTERRUPT 0x300
/* (size, text...): prints the text. */
#define KERNEL_PRINT 0x400
/* (out, size, ...): copies that much of its argument block to out. */
#define KERNEL_ECHO 0x500

#endif
