/* SPDX-License-Identifier: MIT */
/* Files and child processes. A run is short and any error ends it, so memory is not freed. */
#ifndef ACCEL_CC_SYSTEM_H
#define ACCEL_CC_SYSTEM_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/fail.h"

/* A file of the device runtime, which is installed beside accel-cc. */
char *runtime_path(const char *name);
/* A path in a temporary directory, which is removed at exit. */
char *temporary_path(const char *name);
/* While on, a signal ends the process at once, and not after the next command or write. */
void set_interruptible(bool on);
GByteArray *read_file(const char *path);
/* Replaces the file atomically. */
void write_file(const char *path, const void *data, size_t size);
/* One command runs at a time. run() starts and finishes it. The result is whether it succeeded. */
void start_command(GStrvBuilder *command, bool verbose);
bool finish_command(void);
bool run(GStrvBuilder *command, bool verbose);

#endif
