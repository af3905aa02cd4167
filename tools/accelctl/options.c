// SPDX-License-Identifier: MIT
/* Option parsing that the commands share. */
#include <glib.h>

#include "accelctl.h"

#define MIN_SECONDS 0.01
#define MAX_SECONDS 86400.0

void refuse_arguments(int argc, char **argv)
{
	if (optind < argc)
		fail_usage("%s takes no argument, but was given '%s'", argv[0], argv[optind]);
}

int next_option(int argc, char **argv, const struct option *options)
{
	int option = getopt_long(argc, argv, ":", options, NULL);

	if (option == ':')
		fail_usage("%s needs a value", argv[optind - 1]);
	if (option == '?')
		fail_usage("%s has no option '%s'; see accelctl %s --help", argv[0],
			   optopt && argv[optind - 1][1] != '-' ? (char[]){ '-', (char)optopt, 0 } :
								  argv[optind - 1],
			   argv[0]);
	return option;
}

const char *only_operand(int argc, char **argv)
{
	if (optind + 1 < argc)
		fail_usage("%s takes one argument, but was also given '%s'", argv[0],
			   argv[optind + 1]);
	return argv[optind];
}

unsigned int parse_number(const char *option, const char *text, unsigned int most)
{
	guint64 value;

	if (!g_ascii_string_to_unsigned(text, 10, 0, most, &value, NULL))
		fail_usage("%s must be from 0 to %u, not '%s'", option, most, text);
	return value;
}

int64_t parse_seconds(const char *option, const char *text)
{
	char *end;
	const double seconds = strtod(text, &end);

	if (*end || !(seconds >= MIN_SECONDS && seconds <= MAX_SECONDS))
		fail_usage("%s must be from %g to %g seconds, not '%s'", option, MIN_SECONDS,
			   MAX_SECONDS, text);
	return (int64_t)(seconds * G_USEC_PER_SEC);
}
