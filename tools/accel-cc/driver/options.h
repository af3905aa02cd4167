/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_CC_OPTIONS_H
#define ACCEL_CC_OPTIONS_H

#include "system.h"

enum language {
	LANGUAGE_OBJECT,
	LANGUAGE_C,
	LANGUAGE_CXX,
	LANGUAGE_ASSEMBLY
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
	const char *c_standard;
	const char *cxx_standard;
	const char *dependency_file; /* NULL unless linking: otherwise clang writes the file */
	bool names_dependency_target;
	bool keep_debug;
	bool verbose;
};

void parse_options(int argc, char **argv, struct options *options);

#endif
