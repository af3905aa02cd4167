/* SPDX-License-Identifier: MIT */
/* The few RISC-V encodings that accel-cc writes in stubs and looks for in linked code. */
#ifndef ACCEL_CC_RISCV_H
#define ACCEL_CC_RISCV_H

enum opcode {
	OP_LOAD = 0x03,
	OP_LOAD_FP = 0x07,
	OP_IMM = 0x13,
	OP_AUIPC = 0x17,
	OP_IMM_32 = 0x1b,
	OP_STORE = 0x23,
	OP_STORE_FP = 0x27,
	OP_REG = 0x33,
	OP_LUI = 0x37,
	OP_MADD = 0x43,
	OP_MSUB = 0x47,
	OP_NMSUB = 0x4b,
	OP_NMADD = 0x4f,
	OP_FP = 0x53,
	OP_BRANCH = 0x63,
	OP_JALR = 0x67,
	OP_JAL = 0x6f,
	OP_SYSTEM = 0x73,
};

/* Of OP_IMM and OP_REG. */
enum {
	FUNCT3_ADD = 0,
	FUNCT3_SLL = 1,
	FUNCT3_SRL = 5,
	FUNCT3_OR = 6,
	FUNCT3_AND = 7
};

/* Of OP_BRANCH. */
#define FUNCT3_BLTU 6

enum {
	FUNCT7_SUB = 0x20,
	FUNCT7_FMV_W_X = 0x78
};

enum reg {
	ZERO,
	RA,
	SP,
	GP,
	T0 = 5,
	T1,
	T2,
	S0,
	A0 = 10,
	A1,
	A2,
	S2 = 18,
	S8 = 24,
	S9,
	S10,
	S11,
	T3,
	REGISTER_COUNT = 32
};

#define STACK_ALIGNMENT 16

#endif
