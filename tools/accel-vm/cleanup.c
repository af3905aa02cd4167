// SPDX-License-Identifier: MIT
#include <glib.h>
#include <stdio.h>

#include "cleanup.h"

/* The newest is first, so a directory comes after its files. */
static GSList *paths;

void cleanup_add(const char *path)
{
	paths = g_slist_prepend(paths, g_strdup(path));
}

void cleanup_run(void)
{
	terminal_restore();
	for (; paths; paths = g_slist_delete_link(paths, paths)) {
		remove(paths->data);
		g_free(paths->data);
	}
}
