/* SPDX-License-Identifier: MIT */
/*
 * What a core adds to RV64GC. Compiled programs depend on every number here, so none changes.
 * Macros only: assembly includes this file too.
 */
#ifndef RVACCEL_ISA_H
#define RVACCEL_ISA_H

/* The standard extensions, one bit a letter as in misa: I, M, A, F, D and C. */
#define RVACCEL_ISA_RV64GC 0x112d

/*
 * Custom instructions are R-type in the custom-0 opcode, with funct3 zero and the operation in
 * funct7. Those with no result write zero to rd. Any other encoding is an illegal instruction.
 */
#define RVACCEL_OPCODE_CUSTOM 0x0b

/* Ends the kernel on this core. */
#define RVACCEL_INSN_EXIT 0
/* Faults for the reason in rs1, with rs2 as the fault's address. An unknown reason means 0. */
#define RVACCEL_INSN_ABORT 1
#define RVACCEL_ABORT_KERNEL 0 /* RVACCEL_ERROR_KERNEL_ABORT */
#define RVACCEL_ABORT_BAD_OPERAND 1 /* RVACCEL_ERROR_BAD_OPERAND */
#define RVACCEL_ABORT_DEADLOCK 2 /* RVACCEL_ERROR_BARRIER_DEADLOCK */
/* Waits until every core of the group has arrived or ended. A full memory fence. */
#define RVACCEL_INSN_BARRIER 2
/* Interrupts the host with the low 32 bits of rs1 and waits to be resumed. A full memory fence. */
#define RVACCEL_INSN_INTERRUPT 3
/* rd = parameter register rs1, with acquire order. A bad index is RVACCEL_ERROR_BAD_OPERAND. */
#define RVACCEL_INSN_PARAM_READ 4
/* Parameter register rs1 = rs2, with release order. */
#define RVACCEL_INSN_PARAM_WRITE 5
/* Sends the host up to rs2 bytes of text from address rs1. rd = how many were sent. */
#define RVACCEL_INSN_PRINT 6
/* Gives up the rest of the time slice. */
#define RVACCEL_INSN_YIELD 7
/* Adds rs1 to a counter that the kernel's cores share and that starts at 0. rd = the old value. */
#define RVACCEL_INSN_CLAIM 8

/*
 * DMA sequences: see rvaccel_sequence.h. In all but DMA_OPEN, rs1 is a channel. Breaking their
 * rules is RVACCEL_ERROR_SEQUENCE.
 */

/* Reads the rs2 transfers at address rs1 into a free channel. rd = the channel, never zero. */
#define RVACCEL_INSN_DMA_OPEN 9
/* Starts the next step. Its data moves at any time up to the sync. */
#define RVACCEL_INSN_DMA_TRIGGER 10
/* Waits until the step's data has moved. A full memory fence. */
#define RVACCEL_INSN_DMA_SYNC 11
#define RVACCEL_INSN_DMA_CLOSE 12
/* Stages rs2 as the new value of the transfer and field in rs1's high bits, for the next flush. */
#define RVACCEL_INSN_DMA_UPDATE 13
/* Between passes only: applies the staged updates, and then triggers. */
#define RVACCEL_INSN_DMA_FLUSH 14

#define RVACCEL_DMA_CHANNELS 8
#define RVACCEL_MAX_TRANSFERS 64

/* Read-only CSRs, from the custom user range. They are constant while a kernel runs. */
#define RVACCEL_CSR_FIRST 0xcc0
#define RVACCEL_CSR_CORE_INDEX 0xcc0
#define RVACCEL_CSR_CORE_COUNT 0xcc1
#define RVACCEL_CSR_CLUSTER_CORES 0xcc2
#define RVACCEL_CSR_VMEM_SIZE 0xcc3
/* Bytes at the start of VMEM that hold the program's variables. */
#define RVACCEL_CSR_VMEM_USED 0xcc4
#define RVACCEL_CSR_COUNT 5

/* Bytes of VMEM in each core. A later device may have more, never less. */
#define RVACCEL_VMEM_SIZE 0x40000

/* Parameter registers of each virtual core, 64 bits each. */
#define RVACCEL_PARAM_COUNT 32

/* Page tables translate addresses below 1 << RVACCEL_ADDRESS_BITS. Apertures lie above. */
#define RVACCEL_ADDRESS_BITS 48

/* The running core's own VMEM. A kernel starts with tp here, so thread-local data is VMEM. */
#define RVACCEL_APERTURE_VMEM 0x0001000000000000
/* The argument block, read-only. A kernel starts with a0 here. */
#define RVACCEL_APERTURE_ARGS 0x0002000000000000
/*
 * Stacks. Stack n has its top at RVACCEL_APERTURE_STACK + n * RVACCEL_STACK_STRIDE +
 * RVACCEL_STACK_TOP, and the rest of its stride is guard, which no frame can step over. Each core
 * has one or more consecutive stacks, and starts with sp at the top of its first.
 */
#define RVACCEL_APERTURE_STACK 0x0003000000000000
#define RVACCEL_STACK_STRIDE 0x100000000
#define RVACCEL_STACK_TOP 0xf0000000
#define RVACCEL_MAX_STACK_SIZE 0x40000000

#define RVACCEL_MAX_CORE_STACKS 1024

/* A kernel's parameters, and the whole argument block, which has room for a grid's shape too. */
#define RVACCEL_MAX_PARAMS_SIZE 4096
#define RVACCEL_MAX_ARGS_SIZE (RVACCEL_MAX_PARAMS_SIZE + 256)

#endif
