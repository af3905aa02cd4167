// SPDX-License-Identifier: MIT
/* The table of commands, their help, and main(). */
#include "accelctl.h"

#include <accel.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const struct command {
	const char *name;
	bool (*run)(int argc, char **argv);
	const char *summary;
	const char *operands;
	const char *details;
} commands[] = {
	{ "info", run_info, "print each device's properties", " [--json]",
	  "    --json              print them as one JSON object\n" },
	{ "backends", run_backends, "list the backends, and say which is used", "", "" },
	{ "doctor", run_doctor, "check the set-up, and name the remedy for each fault",
	  " [OPTION...]",
	  "    --no-kernel         do not build and run the trial kernel\n"
	  "    --timeout SECONDS   the limit to build it, and for each run (default 120)\n" },
	{ "top", run_top, "show each process's and each core's use, live", " [OPTION...]",
	  "    --interval SECONDS  the time between frames (default 1)\n"
	  "    --count N           end after N frames (default 0: never)\n"
	  "    --json              print each frame as a line of JSON\n" },
	{ "dump", run_dump, "print a crash dump: a FILE, or as root the kernel's",
	  " [FILE | --save | --output FILE]",
	  "    --save              move the kernel's to the current directory\n"
	  "    --output FILE       move it there instead\n" },
	{ "inject", run_inject, "make the device fail (needs root)", " KIND [OPTION...]",
	  "    KIND                drop-interrupt, fail-dma, hang-core, wedge,\n"
	  "                        corrupt-completion or vanish\n"
	  "    --skip N            let N occasions pass first (default 0)\n"
	  "    --count N           fail on N occasions (default 1); 0 cancels\n"
	  "    --device N          the device, as info numbers them (default 0)\n" },
};

static const char common_options[] =
	"  --help                print this text, or after a COMMAND its own\n"
	"  --version             print the version\n";

static void print_usage(FILE *out)
{
	fputs("Usage: accelctl COMMAND [OPTION...]\n"
	      "Look at rvaccel devices, check their set-up, and make them fail.\n\n",
	      out);
	for (size_t i = 0; i < ACCEL_COUNT(commands); i++)
		fprintf(out, "  %-21s %s\n%s", commands[i].name, commands[i].summary,
			commands[i].details);
	fputs(common_options, out);
}

static void print_command_usage(const struct command *command)
{
	printf("Usage: accelctl %s%s\n%c%s.\n%s%s", command->name, command->operands,
	       toupper(*command->summary), command->summary + 1, *command->details ? "\n" : "",
	       command->details);
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ACCEL_COUNT(commands); i++)
		if (!strcmp(name, commands[i].name))
			return &commands[i];
	fail_usage("there is no command '%s'; see accelctl --help", name);
}

static bool has_option(char **argv, const char *option)
{
	for (; *argv && strcmp(*argv, "--") != 0; argv++)
		if (!strcmp(*argv, option))
			return true;
	return false;
}

int main(int argc, char **argv)
{
	bool ok = true;

	/* These variables are meant for the user's program. Leave its trace and socket alone. */
	unsetenv("ACCEL_TRACE");
	unsetenv("ACCEL_GDB");

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--help"))
		print_usage(stdout);
	else if (has_option(argv + 1, "--version"))
		printf("accelctl %s\n", accel_version());
	else if (has_option(argv + 1, "--help"))
		print_command_usage(find_command(argv[1]));
	else
		ok = find_command(argv[1])->run(argc - 1, argv + 1);

	flush_output();
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
