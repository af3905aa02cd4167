/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_CC_OPTIONS_H
#define ACCEL_CC_OPTIONS_H

#include "passes/passes.h"
#include "system.h"

enum language {
	LANGUAGE_OBJECT,
	LANGUAGE_C,
	LANGUAGE_CXX,
	LANGUAGE_ASSEMBLY,
	LANGUAGE_IR
};

struct input {
	const char *path;
	const char *name; /* for messages */
	enum language language;
	const char *named_language; /* from -x, or NULL */
};

struct options {
	GArray *inputs;
	const char *output;
	const char *stop_flag; /* -c, -S, -E or the like; NULL to link */
	const char *embed_name; /* NULL unless embedding */
	GPtrArray *compiler_flags;
	GPtrArray *linker_flags;
	GPtrArray *llvm_flags;
	unsigned int level; /* of optimisation */
	enum passes_loops loops;
	bool explain_stacks;
	bool emits_ir;
	const char *c_standard;
	const char *cxx_standard;
	const char *dependency_file; /* NULL unless linking: otherwise clang writes the file */
	bool writes_dependencies;
	bool names_dependency_file;
	bool names_dependency_target;
	bool keep_debug;
	bool verbose;
};

char *without_suffix(const char *path);
/* For options with a stop flag. */
bool stops_at_machine_code(const struct options *options);
void parse_options(int argc, char **argv, struct options *options);

#endif
