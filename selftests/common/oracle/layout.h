/* SPDX-License-Identifier: MIT */
/* Where tests put things, and what they exchange with the program that runs in qemu-riscv64. */
#ifndef LAYOUT_H
#define LAYOUT_H

#include <stdint.h>

/* Far from any address that an edge value or a jump could name by chance. */
#define CODE_ADDRESS 0x15a5a00000
#define DATA_ADDRESS 0x16b6b00000

#define ORACLE_CODE_SIZE 4096
#define ORACLE_DATA_SIZE 8192

/* In the order of Linux's signal frame. */
struct oracle_registers {
	uint64_t x[32]; /* x[0] is the pc */
	uint64_t f[32];
	uint32_t fcsr;
};

struct oracle_request {
	struct oracle_registers registers;
	uint8_t code[ORACLE_CODE_SIZE];
};

struct oracle_reply {
	struct oracle_registers registers;
	uint64_t signal;
	uint64_t data_hash;
};

/* Sets the data that each request starts with. */
static inline void oracle_fill(uint64_t *data)
{
	for (uint64_t i = 0; i < ORACLE_DATA_SIZE / 8; i++)
		data[i] = i % 7 ? (i + 1) * 0x9e3779b97f4a7c15 : 0xfff00001ff800001 + i;
}

static inline uint64_t oracle_hash(const uint64_t *data)
{
	uint64_t hash = 0;

	for (uint64_t i = 0; i < ORACLE_DATA_SIZE / 8; i++)
		hash = (hash ^ hash >> 32) * 0x100000001b3 + data[i];
	return hash;
}

#endif
