/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_CC_CODE_H
#define ACCEL_CC_CODE_H

#include "elf_file.h"

struct code;

struct code *analyse_code(const struct elf_file *program);
bool code_reads_fp_flags(const struct code *code);
bool code_prints(const struct code *code);
/* For the calls by pointer that the caller accounts for. */
void code_ignore_indirect_calls(struct code *code, uint64_t address);
void code_ignore_pointers_to(struct code *code, uint64_t address);

/* Of all the functions that one can reach. */
struct code_reach {
	uint64_t stack_size;
	bool prints;
	bool has_sought;
};

struct code_reach code_walk(struct code *code, uint64_t entry, uint64_t sought);

#endif
