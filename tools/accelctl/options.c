// SPDX-License-Identifier: MIT
/* What the commands share in reading their arguments. */
#include <ctype.h>
#include <err.h>
#include <stdlib.h>

#include "accelctl.h"

void refuse_arguments(int argc, char **argv)
{
	if (argc > 1)
		errx(EXIT_USAGE, "%s takes no argument, but was given '%s'", argv[0], argv[1]);
}

int next_option(int argc, char **argv, const struct option *options)
{
	int option = getopt_long(argc, argv, ":", options, NULL);

	if (option == ':')
		errx(EXIT_USAGE, "%s needs a value", argv[optind - 1]);
	if (option == '?')
		errx(EXIT_USAGE, "%s has no option '%s'; see accelctl --help", argv[0],
		     optopt && argv[optind - 1][1] != '-' ? (char[]){ '-', (char)optopt, 0 } :
							    argv[optind - 1]);
	return option;
}

const char *only_operand(int argc, char **argv)
{
	if (optind + 1 < argc)
		errx(EXIT_USAGE, "%s takes one argument, but was also given '%s'", argv[0],
		     argv[optind + 1]);
	return argv[optind];
}

unsigned int parse_number(const char *option, const char *text, unsigned int most)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end || value > most)
		errx(EXIT_USAGE, "%s must be from 0 to %u, not '%s'", option, most, text);
	return value;
}
