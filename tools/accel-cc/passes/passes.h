/* SPDX-License-Identifier: MIT */
/*
 * All that driver/ uses of passes/, which turns IR into one object. It is a
 * module, so that a build that the cache answers never loads LLVM.
 */
#ifndef ACCEL_CC_PASSES_H
#define ACCEL_CC_PASSES_H

#include <stdbool.h>
#include <stddef.h>

enum passes_input_kind {
  PASSES_IR,      /* bitcode or text */
  PASSES_BINARY,  /* an object or an archive, which may hold IR too */
  PASSES_NATIVE,  /* the same, but the linker takes it as it is */
  PASSES_LIBRARY, /* the runtime or one of the C libraries */
};

struct passes_input {
  const char *path;
  const char *name; /* for messages */
  enum passes_input_kind kind;
  unsigned int level; /* of optimisation, for PASSES_IR */
  bool is_merged;     /* set if the output takes this file's place */
};

enum passes_output {
  PASSES_PROGRAM, /* an object with all of a program's IR */
  PASSES_OBJECT,  /* for -c: code for one input, and its IR */
  PASSES_ASSEMBLY,
};

enum passes_loops {
  PASSES_LOOPS_BY_DEFAULT, /* unless the kernel is built for debugging */
  PASSES_LOOPS,
  PASSES_NO_LOOPS,
};

struct passes_request {
  struct passes_input *inputs;
  size_t input_count;
  const char *output;
  enum passes_output output_kind;
  enum passes_loops loops;
  char **llvm_options; /* ends with NULL */
  bool keep_debug;
  bool explain_stacks;
};

#ifdef __cplusplus
extern "C" {
#endif

/* Exits with a message if it fails. */
__attribute__((visibility("default"))) void
run_passes(const struct passes_request *Request);

#ifdef __cplusplus
}
#endif

#endif
