/* SPDX-License-Identifier: MIT */
/* Offsets of the kernels in kernels.S. Arguments are 64-bit words: A, B. */
#ifndef KERNELS_H
#define KERNELS_H

#define KERNEL_EMPTY 0x000
#define KERNEL_HANG 0x040 /* sets parameter 0, then loops for ever */
#define KERNEL_LOAD 0x080 /* parameter 0 = *A */
#define KERNEL_STORE 0x0c0 /* *A = B */
#define KERNEL_JUMP 0x100 /* calls A */
#define KERNEL_POLL 0x140 /* parameter 0 = *A, and 2 counts, until 1 is set */
#define KERNEL_PARAM 0x180 /* parameter B = parameter A + 1 */
#define KERNEL_INTERRUPT 0x1c0 /* A times, with the code core << 16 | count */
#define KERNEL_PRINT 0x200 /* the B bytes at A */
#define KERNEL_ABORT_ONE 0x240 /* core 1 aborts, and the others loop for ever */
#define KERNEL_BAD_FUNCT7 0x280
#define KERNEL_BAD_FUNCT3 0x2c0
#define KERNEL_YIELD 0x300 /* parameter 0 = 1 + the result of a yield */
#define KERNEL_LEAVE_EARLY 0x340 /* core 0 ends once parameter 1 is set; others meet, and set 0 */
#define KERNEL_NEIGHBOUR 0x380 /* parameter 0 = the index that the next core left on its stack */
#define KERNEL_BARRIER 0x400 /* B rounds of counting in *A; aborts if a count is short */
#define KERNEL_SWEEP 0x480 /* loads from each of the B pages at A */
#define KERNEL_ABORT_WITH 0x4c0 /* sets gp to 77, and aborts for reason A with address B */
#define KERNEL_CLAIM 0x500 /* claims A at a time, B times; parameters 0 and 1 = the sum, the last */
#define KERNEL_AWAIT 0x540 /* spins until *A is not zero */
#define KERNEL_DMA 0x580 /* runs the B DMA instructions at A: each is funct7, rs1 and rs2 */
#define KERNEL_DUMP 0x600 /* x0 to x31, then the custom CSRs, to A + DUMP_SIZE * core */
#define KERNEL_MIX 0x700 /* B rounds of everything that has state; MIX_RESULTS words a core to A */
#define KERNEL_STAIN 0x800 /* puts A in all of VMEM and in registers of each kind */
#define KERNEL_RESIDUE 0x900 /* parameter 0 = all of those, and the unused arguments, ored */

#define MIX_STEPS 5000
#define MIX_RESULTS 4
#define DUMP_SIZE 512

#endif
