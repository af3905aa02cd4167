// SPDX-License-Identifier: MIT
/* Prints and counts the findings. */
#include <stdio.h>
#include <unistd.h>

#include "common/fail.h"
#include "doctor.h"

#define COLUMNS "%-8s %-9s "
#define ERASE_LINE "\r\033[K"

static unsigned int counts[VERDICT_COUNT];
static bool shows_progress;

G_GNUC_PRINTF(3, 0)
static void print_line(const char *tag, const char *subject, const char *format, va_list arguments)
{
	if (shows_progress)
		fputs(ERASE_LINE, stderr);
	shows_progress = false;
	printf(COLUMNS, tag, subject);
	vprintf(format, arguments);
	putchar('\n');
	flush_output();
}

void report(enum verdict verdict, const char *subject, const char *format, ...)
{
	static const char *const tags[VERDICT_COUNT] = { "ok", "warning", "FAILED" };
	va_list arguments;

	counts[verdict]++;
	va_start(arguments, format);
	print_line(tags[verdict], subject, format, arguments);
	va_end(arguments);
}

void remedy(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line("", "remedy:", format, arguments);
	va_end(arguments);
}

void report_progress(const char *activity)
{
	shows_progress = isatty(STDERR_FILENO);
	if (shows_progress)
		fprintf(stderr, COLUMNS "%s...", "", "", activity);
}

bool report_summary(void)
{
	const unsigned int failures = counts[VERDICT_FAILURE], warnings = counts[VERDICT_WARNING];

	if (failures)
		warnx("%u %s failed", failures, failures == 1 ? "check" : "checks");
	else if (warnings)
		printf("\nNothing is broken, but see the warning%s.\n", warnings == 1 ? "" : "s");
	else
		puts("\nNothing is wrong.");
	return !failures;
}
