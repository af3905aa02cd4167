// SPDX-License-Identifier: MIT
/* The log file, which holds the guest's console and QEMU's own messages. */
#include <fcntl.h>

#include "files.h"
#include "log.h"

/* The time, and with CONFIG_PRINTK_CALLER the task or CPU. */
#define KERNEL_PREFIX "\\[[ 0-9.]+\\](?:\\[ *[CT][0-9]+\\])? "

/* How the kernel starts a report of a bug, or says that a checker has given up. */
#define KERNEL_BUG_LINE                                                                      \
	"((?:WARNING: |BUG|kernel BUG|Oops|Kernel panic|UBSAN: |INFO: task |"                \
	"INFO: trying to register|DMA-API: .*disabl|kmemleak: .*(?:new suspected|disabled))" \
	"[^\r\n]*)"
#define KERNEL_REPORT KERNEL_PREFIX KERNEL_BUG_LINE

/* QEMU may name an option before "warning:" or "info:", and such lines are not errors. */
#define QEMU_ERROR_PREFIX "qemu-system-x86_64: (?!(?:.*: )?(?:warning|info): )"

/* What QEMU says when KVM cannot go on with the guest. */
#define KVM_FAILURE                                                                               \
	"((?:KVM internal error|KVM: entry failed|KVM: unknown exit|kvm run failed|" KVM_TOO_SLOW \
	")[^\r\n]*)"

void log_open(struct log *log)
{
	g_autofree char *directory = cache_directory("logs");

	log->path = g_build_filename(directory, "accel-vm-XXXXXX.log", NULL);
	log->fd = g_mkstemp_full(log->path, O_WRONLY | O_APPEND | O_CLOEXEC, 0666);
	if (log->fd < 0)
		fail_errno("cannot create a log in %s", directory);
}

/* Returns what the groups of a pattern's first match hold, or NULL. */
static char *log_find(const struct log *log, const char *pattern)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autofree char *text = NULL;
	g_autoptr(GMatchInfo) match = NULL;
	gsize size;

	if (!g_file_get_contents(log->path, &text, &size, NULL) ||
	    !g_regex_match_full(regex, text, (gssize)size, 0, 0, &match, NULL))
		return NULL;
	return g_match_info_expand_references(match, "\\1\\2\\3", NULL);
}

/* Returns the first line that tells why the guest stopped, without its prefix. */
char *log_find_cause(const struct log *log)
{
	char *cause = log_find(log, "^(?:" FAILURE_PREFIX "|" QEMU_ERROR_PREFIX
				    ")([^\r\n]+)|" KERNEL_REPORT "|^(.*[Aa]ssertion.*failed.*)");

	return cause ? cause : g_strdup("the guest stopped before the command ended");
}

char *log_find_kvm_failure(const struct log *log)
{
	return log_find(log, KVM_FAILURE);
}

bool log_line_is_kvm_failure(const char *line)
{
	return g_regex_match_simple(KVM_FAILURE, line, G_REGEX_RAW, 0);
}

/* Returns the first line of a report that did not stop the guest, or NULL. */
char *log_find_report(const struct log *log)
{
	return log_find(log, "^" FAILURE_PREFIX "([^\r\n]+)|" KERNEL_REPORT);
}
