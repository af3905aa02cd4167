/* SPDX-License-Identifier: MIT */
/* The host's files: accel-vm's own parts, and the directories that the guest sees. */
#ifndef ACCEL_VM_FILES_H
#define ACCEL_VM_FILES_H

#include "options.h"

#define QEMU_PART "qemu/bin/qemu-system-x86_64"

/* The host's directories that the guest mounts. All are real paths. */
struct exports {
	char *directory; /* the current directory */
	GPtrArray *paths; /* "/" is first */
	unsigned int read_only; /* this many of the first paths are read-only */
};

/* paths.c */
char *cache_directory(const char *name);
char *real_directory(const char *path);
char *real_part_path(const char *directory, const char *name);
char *part_path(const char *name);

/* exports.c */
bool path_is_within(const char *path, const char *directory);
/* These two take a real path. */
bool exports_can_write(const struct exports *exports, const char *path);
/* Whether the guest boots with something of its own there, in place of the host's file. */
bool exports_hide(const struct exports *exports, const char *path);
void exports_init(struct exports *exports, const struct options *options);

/* kernel.c */
void kernel_prepare(const struct options *options);
bool kernel_has_part(const char *name);
char *kernel_part_path(const char *name);

#endif
