/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_CC_BUILD_H
#define ACCEL_CC_BUILD_H

#include "options.h"

/* compile.c */
/* Adds clang's header search path, missing directories too. Returns false if clang fails. */
bool add_header_directories(const struct options *options, GPtrArray *directories);
/* Compiles as far as the stop flag says, without linking. */
void compile_only(const struct options *options, const struct input *input);
/* Returns the program. Appends make rules to the dependencies if the options ask for them. */
GByteArray *compile_and_link(const struct options *given, GString *dependencies);

/* ir_stage.c */
/* Loading LLVM takes a while, so this is worth calling while clang runs. */
void ir_stage_load(void);
/* The inputs are struct passes_input. */
void ir_stage_run(const struct options *options, GArray *inputs, const char *output,
		  enum passes_output output_kind);

/* libaccel_mode.c */
bool is_libaccel_mode(int argc, char **argv);
void build_for_libaccel(char **argv);

/* on_host.c */
/* In a guest whose host runs the command, exits as that did. Otherwise returns. */
void try_on_host(char **argv, const struct options *options);

#endif
