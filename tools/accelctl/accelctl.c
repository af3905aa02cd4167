// SPDX-License-Identifier: MIT
/* Looks at rvaccel devices, and makes them fail. Each command has a file of its own. */
#include "accelctl.h"

#include <accel.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
	const char *name;
	bool (*run)(int argc, char **argv);
	const char *help;
} commands[] = {
	{ "info", run_info, "  info           print each device's properties\n" },
	{ "backends", run_backends, "  backends       list the backends, and say which is used\n" },
	{ "dump", run_dump,
	  "  dump [FILE]    print a crash dump, or with no FILE the kernel's (needs root)\n"
	  "    --save         move the kernel's to the current directory\n"
	  "    --output FILE  move it there instead\n" },
	{ "inject", run_inject,
	  "  inject KIND    make the device fail (needs root): drop-interrupt, fail-dma,\n"
	  "                 hang-core, wedge, corrupt-completion or vanish\n"
	  "    --skip N       let N occasions pass first (default 0)\n"
	  "    --count N      fail on N occasions (default 1); 0 cancels\n"
	  "    --device N     the device, as info numbers them (default 0)\n" },
};

static void print_usage(FILE *out)
{
	fputs("Usage: accelctl COMMAND [OPTION...]\n"
	      "Look at rvaccel devices, and make them fail.\n\n",
	      out);
	for (size_t i = 0; i < ACCEL_COUNT(commands); i++)
		fputs(commands[i].help, out);
	fputs("  --help         print this text\n"
	      "  --version      print the version\n",
	      out);
}

static bool run_command(int argc, char **argv)
{
	for (size_t i = 0; i < ACCEL_COUNT(commands); i++)
		if (!strcmp(argv[0], commands[i].name))
			return commands[i].run(argc, argv);
	errx(EXIT_USAGE, "there is no command '%s'; see accelctl --help", argv[0]);
}

int main(int argc, char **argv)
{
	bool ok = true;

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[argc - 1], "--help"))
		print_usage(stdout);
	else if (!strcmp(argv[1], "--version"))
		printf("accelctl %s\n", accel_version());
	else
		ok = run_command(argc - 1, argv + 1);

	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
