/* SPDX-License-Identifier: MIT */
/*
 * The cache of programs that libaccel builds. An entry's key covers what is known without running
 * clang: the source, the options and the toolchain. The entry lists the other files that the build
 * read or may have looked for, and is used only while each is as it was.
 */
#ifndef ACCEL_CC_CACHE_H
#define ACCEL_CC_CACHE_H

#include "accel-cc.h"

/* For each file, its path, and its size and digest or nothing if it does not exist. */
#define INPUTS_TYPE "a(ays)"

struct build {
	GVariant *inputs;
	GByteArray *log;
	GByteArray *program;
};

/* inputs.c */

/* NULL if the options make the result depend on something that cannot be followed. */
char *inputs_key(const struct options *options, char **arguments, const GByteArray *source);
/*
 * The list is not complete if the result depends on something more, or if a file has changed since
 * the start, given in real time.
 */
GVariant *inputs_list(const struct options *options, const GByteArray *source, const char *rules,
		      gint64 start, bool *is_complete);
bool inputs_are_unchanged(GVariant *inputs);
/* The list as libaccel takes it, to watch the files itself. */
GByteArray *inputs_for_library(GVariant *inputs);

/* cache.c */

bool cache_load(const char *key, struct build *build);
/* A failure is only remarked on. */
void cache_store(const char *key, const struct build *build);

#endif
