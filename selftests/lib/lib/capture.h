/* SPDX-License-Identifier: MIT */
/* Looks at other programs' output, and at this process. */
#ifndef SELFTESTS_LIB_CAPTURE_H
#define SELFTESTS_LIB_CAPTURE_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>

/* Runs a shell command, and gives its exit status. */
static inline int capture(const char *command, char *output, size_t size)
{
	FILE *pipe = popen(command, "r");

	output[fread(output, 1, size - 1, pipe)] = '\0';
	return WEXITSTATUS(pclose(pipe));
}

static inline bool process_has_mapped(const char *file)
{
	g_autofree char *maps = NULL;

	return g_file_get_contents("/proc/self/maps", &maps, NULL, NULL) && strstr(maps, file);
}

#endif
