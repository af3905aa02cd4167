/* SPDX-License-Identifier: MIT */
/* Checks of the linker's inputs and output, which fail with a message. */
#ifndef ACCEL_CC_CHECKS_H
#define ACCEL_CC_CHECKS_H

#include "elf_file.h"

/* archives.c: opens the user's archive members that lld's --why-extract reported. */
GPtrArray *extracted_members(const char *report);
/* extensions.c: fails if the program needs an extension that the cores lack, naming the object. */
void check_extensions(const struct elf_file *linked, const GPtrArray *objects);
/* instructions.c: fails if the code has an instruction that the cores lack, naming its function. */
void check_instructions(const struct elf_file *linked);

#endif
