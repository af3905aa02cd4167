/* SPDX-License-Identifier: MIT */
/*
 * The cache of programs that libaccel builds. An entry's key covers what is known without running
 * clang: the source, the options and the toolchain. The entry lists the other files that the build
 * read or may have looked for, and is used only while none of them has changed.
 */
#ifndef ACCEL_CC_CACHE_H
#define ACCEL_CC_CACHE_H

#include "options.h"

/* For each file: its path, then its size and digest, or "" if the file does not exist. */
#define INPUTS_TYPE "a(ays)"

struct build {
	GVariant *inputs;
	GByteArray *log;
	GByteArray *program;
};

/* inputs.c */

/* Returns NULL if an option makes the result depend on something that cannot be tracked. */
char *inputs_key(const struct options *options, char **arguments, const GByteArray *source);
/*
 * start is the real time at which the build began. The list is incomplete if the result depends on
 * something untracked, or if a file has changed since then.
 */
GVariant *inputs_list(const struct options *options, const GByteArray *source, const char *rules,
		      gint64 start, bool *is_complete);
bool inputs_are_unchanged(GVariant *inputs);
/* The list in rvaccel_build.h's format, so that libaccel can check the files itself. */
GByteArray *inputs_for_libaccel(GVariant *inputs);

/* cache.c */

bool cache_load(const char *key, struct build *build);
/* A failure only prints a note. */
void cache_store(const char *key, const struct build *build);

#endif
