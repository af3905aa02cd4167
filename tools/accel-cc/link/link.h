/* SPDX-License-Identifier: MIT */
/* All that driver/ uses of link/. */
#ifndef ACCEL_CC_LINK_H
#define ACCEL_CC_LINK_H

#include "system.h"

/* Each list ends with NULL. */
struct link_request {
	char **objects; /* paths of objects and archives */
	char **names; /* what messages call each of them */
	char **flags; /* for lld */
	const char *output; /* only for messages */
	bool keep_debug;
	bool verbose;
};

/* Fails unless the file is an object for the cores, or an archive. */
void check_object(const char *path, const char *name);
GByteArray *link_program(const struct link_request *request);
/* archives.c: each path that an -l could name in any -L, and each flag that is a file's path. */
char **linker_inputs(char **flags);
/* Fails if one of those is large, and is neither an object nor an archive. */
void check_linker_inputs(char **flags);
/* extensions.c: lists the extensions in a string such as "rv64gcv" that the cores lack, or NULL. */
char *unsupported_extensions(const char *architecture);
/* embed.c */
GByteArray *embed_as_object(const char *name, const GByteArray *program);
GByteArray *embed_as_source(const char *name, const GByteArray *program);

#endif
