// SPDX-License-Identifier: MIT
/* The log, which takes the guest's console and QEMU's own messages. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "accel-vm.h"

void log_open(struct log *log)
{
	g_autofree char *directory = cache_directory("logs");

	log->path = g_build_filename(directory, "accel-vm-XXXXXX.log", NULL);
	log->fd = g_mkstemp_full(log->path, O_WRONLY | O_APPEND | O_CLOEXEC, 0666);
	if (log->fd < 0)
		fail(errno, "cannot create a log in %s", directory);
}

/* Returns the first line that tells why the guest stopped, without its prefix, or NULL. */
char *log_find_cause(const struct log *log)
{
	static const char pattern[] =
		"^(?:" FAILURE_PREFIX "|qemu-system-x86_64: (?!warning))(.*?)\\s*$|"
		"^\\[[ 0-9.]+\\] ((?:WARNING: CPU|BUG|kernel BUG|Oops|Kernel panic).*?)\\s*$|"
		"^(.*[Aa]ssertion.*failed.*?)\\s*$";
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	g_autofree char *line = NULL;
	FILE *file = fopen(log->path, "re");
	char *cause = NULL;
	size_t size = 0;

	if (!file)
		return NULL;
	while (!cause && getline(&line, &size, file) > 0) {
		g_autoptr(GMatchInfo) match = NULL;

		if (g_regex_match(regex, line, 0, &match))
			cause = g_match_info_expand_references(match, "\\1\\2\\3", NULL);
	}
	fclose(file);
	return cause;
}
