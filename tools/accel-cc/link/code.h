/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_CC_CODE_H
#define ACCEL_CC_CODE_H

#include "elf_file.h"

struct code;

struct code *analyse_code(const struct elf_file *program);
bool code_reads_fp_flags(const struct code *code);
bool code_prints(const struct code *code);
bool code_prints_from(struct code *code, uint64_t entry);
/* Ignores the function's indirect calls and those to it, which the caller accounts for. */
void code_ignore_pointers(struct code *code, uint64_t address);
uint64_t code_stack_size(struct code *code, uint64_t entry);
bool code_reaches(struct code *code, uint64_t entry, uint64_t address);

#endif
