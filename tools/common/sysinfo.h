/* SPDX-License-Identifier: MIT */
/* What /proc, /sys, CPUID and the environment say. The caller frees each string that is not const. */
#ifndef TOOLS_SYSINFO_H
#define TOOLS_SYSINFO_H

#include <glib.h>
#include <stdbool.h>

/* Takes a path's format. Returns the file's text without surrounding white space, or NULL. */
char *read_attribute(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Returns NULL for an empty variable too, as libaccel treats that as unset. */
const char *get_variable(const char *name);
char *executable_path(void);
char *path_beside_executable(const char *name);
bool is_under_kvm(void);

#endif
