/* SPDX-License-Identifier: MIT */
/* The trace's file: a JSON array that is whole after every write, and that processes can share. */
#ifndef ACCEL_TRACE_FILE_H
#define ACCEL_TRACE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Each element follows this, and has no newline of its own. */
#define TRACE_SEPARATOR ",\n"
/* Perfetto can take even a newline after the bracket for an error. */
#define TRACE_CLOSING "\n]"

struct trace_file {
	int fd;
	dev_t device;
	ino_t inode;
};

/* Empties the file unless another process has it open. */
int trace_file_open(struct trace_file *file, const char *path);
/* A daemon closes descriptors that it does not know, and their numbers go to files of its own. */
bool trace_file_is_open(const struct trace_file *file);
/*
 * Adds elements, all or none. It changes the text, which needs room for TRACE_CLOSING after its
 * length. Returns a negative errno, and sets no message.
 */
int trace_file_append(const struct trace_file *file, char *text, size_t length);

#endif
