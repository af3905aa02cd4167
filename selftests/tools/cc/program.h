/* SPDX-License-Identifier: MIT */
/* Running accel-cc, and reading what it wrote. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include "process.h"
#include "rvaccel_program.h"

#define INCLUDE "#include <accel/device.h>\n"
#define ACCEL_CC(...) process_run(ARGV("accel-cc", __VA_ARGS__))

#define ASSERT_COMPILES(...)                                    \
	do {                                                    \
		struct result compiled = ACCEL_CC(__VA_ARGS__); \
		ASSERT_EQ(0, compiled.status)                   \
		TH_LOG("%s", compiled.err);                     \
		EXPECT_STREQ("", compiled.err);                 \
	} while (0)

struct rvaccel_program_note program_note(const char *path);
/* All zero if there is no such kernel. */
struct rvaccel_kernel_note kernel_note(const char *path, const char *name);
/* Each kernel as "name(KIND name@offset+size, ...)", sorted and on a line of its own. */
char *signatures(const char *path);
/* Returns 0 if the symbol is not defined. */
uint64_t symbol_address(const char *path, const char *name);
/* The PF_ flags of the loadable segment that holds the address. */
uint32_t segment_flags(const char *path, uint64_t address);
bool has_section(const char *path, const char *name);

#endif
