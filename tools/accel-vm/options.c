// SPDX-License-Identifier: MIT
/* The command line. */
#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

#include "common/sysinfo.h"
#include "options.h"

/* The default of --accel, for callers such as the test runner that pass no options on. */
#define ACCELERATOR_VARIABLE "ACCEL_VM_ACCEL"
#define MIB (UINT64_C(1) << 20)

enum {
	DEFAULT_CPUS = 2,
	MAX_CPUS = 255, /* more would need x2APIC */
	DEFAULT_MEMORY_MIB = 2048,
	MIN_MEMORY_MIB = 256,
	MAX_MEMORY_MIB = 512 * 1024,
	MAX_TIMEOUT_SECONDS = 1000000000,
	MAX_KERNEL_ARGS = 1536, /* the kernel takes 2047 bytes, ours included */
};

static void print_help(void)
{
	printf("Usage: accel-vm [OPTION...] [-- COMMAND [ARG...]]\n"
	       "Run a command of this machine's in a guest that has an rvaccel device.\n"
	       "With no command, run a shell there.\n"
	       "\n"
	       "  --cpus N                 guest CPUs (default %d)\n"
	       "  --memory SIZE            guest memory, with suffix M or G (default %dM)\n"
	       "  --device PROP=VALUE,...  a device's properties; repeat for more devices\n"
	       "  --timeout SECONDS        end the run after this long, boot included\n"
	       "  --rw DIR                 let the command write to DIR; repeatable\n"
	       "  --root                   run the command as the guest's root\n"
	       "  --tty                    give the command a terminal, as the shell has\n"
	       "  --compile-in-guest       do not run accel-cc on the host for the guest\n"
	       "  --accel auto|kvm|tcg     how to run the guest's CPUs; auto, the default, uses\n"
	       "                           KVM where a trial boot shows that it works\n"
	       "  --console                show the kernel's log on stderr\n"
	       "  --gdb                    stop before the driver's probe, and print a command\n"
	       "                           that debugs the driver with GDB\n"
	       "  --append KERNEL_ARGS     add to the kernel's command line; repeatable\n"
	       "  --iommu                  put the devices behind an IOMMU\n"
	       "  --debug-kernel           boot a kernel with run-time checkers, built on first\n"
	       "                           use, and fail if one of them reports anything\n"
	       "  --kernel DIR|newest      boot the Linux that was built in DIR, or Debian's\n"
	       "                           newest, with a driver built for it\n"
	       "  --s3                     let the guest suspend to RAM; it boots more slowly\n"
	       "  --hotplug                put each device in a PCI Express hot-plug slot\n"
	       "  --qmp SOCKET             create a Unix socket that takes QMP commands\n"
	       "  --qemu-arg ARG           pass one argument to QEMU; repeatable\n"
	       "  --help, --version\n"
	       "\n"
	       "The host's files are read-only, but for the current directory, the temporary\n"
	       "directories and the kernel cache.\n"
	       "\n"
	       "If ACCEL_GDB is a TCP port or the path of a Unix socket, GDB can connect there\n"
	       "to debug the command's device code. ACCEL_VM_ACCEL sets the default of --accel.\n"
	       "\n"
	       "The exit status is the command's, or 124 after a timeout, 125 if accel-vm or the\n"
	       "guest failed, 126 if the command cannot be run and 127 if it was not found.\n",
	       DEFAULT_CPUS, DEFAULT_MEMORY_MIB);
}

static unsigned int parse_cpus(const char *text)
{
	guint64 cpus;

	if (!g_ascii_string_to_unsigned(text, 10, 1, MAX_CPUS, &cpus, NULL))
		fail("--cpus takes a number from 1 to %d, not '%s'", MAX_CPUS, text);
	return cpus;
}

static uint64_t parse_memory(const char *text)
{
	char *suffix;
	double mib = g_ascii_strtod(text, &suffix);

	if (!g_ascii_strcasecmp(suffix, "G"))
		mib *= 1024;
	else if (*suffix && g_ascii_strcasecmp(suffix, "M") != 0)
		mib = 0;
	if (!(mib >= MIN_MEMORY_MIB && mib <= MAX_MEMORY_MIB))
		fail("--memory takes a size from %dM to %dG, not '%s'", MIN_MEMORY_MIB,
		     MAX_MEMORY_MIB / 1024, text);
	return (uint64_t)mib * MIB;
}

static int64_t parse_timeout(const char *text)
{
	char *end;
	double seconds = g_ascii_strtod(text, &end);

	if (end == text || *end || !(seconds >= 0 && seconds <= MAX_TIMEOUT_SECONDS))
		fail("--timeout takes a number of seconds, not '%s'", text);
	return seconds > 0 ? MAX((int64_t)(seconds * G_USEC_PER_SEC), 1) : 0;
}

static enum accelerator parse_accelerator(const char *origin, const char *text)
{
	static const char *const names[] = {
		[ACCELERATOR_AUTO] = "auto",
		[ACCELERATOR_KVM] = "kvm",
		[ACCELERATOR_TCG] = "tcg",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (g_str_equal(text, names[i]))
			return i;
	fail("%s takes auto, kvm or tcg, not '%s'", origin, text);
}

static void choose_shell(struct options *options)
{
	static char *command[2];

	command[0] = g_strdup(get_variable("SHELL") ?: "/bin/sh");
	options->command = command;
	options->tty |= isatty(STDIN_FILENO);
}

static void choose_kernel(struct options *options, enum kernel kernel)
{
	if (options->kernel != KERNEL_STOCK &&
	    (options->kernel == KERNEL_DEBUG) != (kernel == KERNEL_DEBUG))
		fail("--kernel and --debug-kernel exclude each other");
	options->kernel = kernel;
}

static void apply_option(struct options *options, int option, char *value)
{
	switch (option) {
	case 'c':
		options->cpus = parse_cpus(value);
		break;
	case 'm':
		options->memory = parse_memory(value);
		break;
	case 'd':
		g_ptr_array_add(options->devices, value);
		break;
	case 't':
		options->timeout = parse_timeout(value);
		break;
	case 'w':
		g_ptr_array_add(options->writable, value);
		break;
	case 'r':
		options->root = true;
		break;
	case 'y':
		options->tty = true;
		break;
	case 'G':
		options->compiles_in_guest = true;
		break;
	case 'A':
		options->accelerator = parse_accelerator("--accel", value);
		break;
	case 'C':
		options->console = true;
		break;
	case 'g':
		options->gdb = true;
		break;
	case 'a':
		g_string_append_printf(options->kernel_args, " %s", value);
		break;
	case 'i':
		options->iommu = true;
		break;
	case 'k':
		choose_kernel(options, KERNEL_DEBUG);
		break;
	case 'K':
		choose_kernel(options, g_str_equal(value, "newest") ? KERNEL_NEWEST : KERNEL_TREE);
		options->kernel_tree = value;
		break;
	case 's':
		options->s3 = true;
		break;
	case 'p':
		options->hotplug = true;
		break;
	case 'Q':
		options->qmp = value;
		break;
	case 'q':
		g_ptr_array_add(options->qemu_args, value);
		break;
	case 'h':
		print_help();
		exit(EXIT_SUCCESS);
	case 'V':
		puts("accel-vm " RVACCEL_VERSION);
		exit(EXIT_SUCCESS);
	default:
		fail("see 'accel-vm --help'");
	}
}

void options_parse(struct options *options, int argc, char **argv)
{
	static const struct option known[] = {
		{ "cpus", required_argument, NULL, 'c' },
		{ "memory", required_argument, NULL, 'm' },
		{ "device", required_argument, NULL, 'd' },
		{ "timeout", required_argument, NULL, 't' },
		{ "rw", required_argument, NULL, 'w' },
		{ "root", no_argument, NULL, 'r' },
		{ "tty", no_argument, NULL, 'y' },
		{ "compile-in-guest", no_argument, NULL, 'G' },
		{ "accel", required_argument, NULL, 'A' },
		{ "console", no_argument, NULL, 'C' },
		{ "gdb", no_argument, NULL, 'g' },
		{ "append", required_argument, NULL, 'a' },
		{ "iommu", no_argument, NULL, 'i' },
		{ "debug-kernel", no_argument, NULL, 'k' },
		{ "kernel", required_argument, NULL, 'K' },
		{ "s3", no_argument, NULL, 's' },
		{ "hotplug", no_argument, NULL, 'p' },
		{ "qmp", required_argument, NULL, 'Q' },
		{ "qemu-arg", required_argument, NULL, 'q' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{},
	};
	const char *accelerator = get_variable(ACCELERATOR_VARIABLE) ?: "auto";
	int option, parsed = 1;

	*options = (struct options){
		.cpus = DEFAULT_CPUS,
		.memory = DEFAULT_MEMORY_MIB * MIB,
		.accelerator = parse_accelerator(ACCELERATOR_VARIABLE, accelerator),
		.device_gdb = get_variable(DEVICE_GDB_VARIABLE),
		.devices = g_ptr_array_new(),
		.writable = g_ptr_array_new(),
		.qemu_args = g_ptr_array_new(),
		.kernel_args = g_string_new(NULL),
	};
	while ((option = getopt_long(argc, argv, "+h", known, NULL)) != -1) {
		apply_option(options, option, optarg);
		parsed = optind;
	}

	if (options->kernel_args->len > MAX_KERNEL_ARGS)
		fail("--append takes at most %d bytes, not %zu", MAX_KERNEL_ARGS,
		     options->kernel_args->len);
	if (options->s3 && options->kernel == KERNEL_DEBUG)
		fail("--s3 does not work with --debug-kernel");
	if (!options->devices->len)
		g_ptr_array_add(options->devices, "");
	options->command = argv + optind;
	/* In a script, an empty variable after "--" must fail, not start a shell and succeed. */
	if (optind == argc && parsed < argc)
		fail("there is no command after '--'; for a shell, leave '--' out");
	if (optind == argc)
		choose_shell(options);
}
