// SPDX-License-Identifier: MIT
/* accelctl inject: asks the device for a fault, through the driver's file in debugfs. */
#include <accel.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "accelctl.h"
#include "rvaccel_inject.h"

#define DEBUGFS "/sys/kernel/debug"

static const char *const names[RVACCEL_INJECT_END] = RVACCEL_INJECTION_NAMES;

static enum rvaccel_injection parse_kind(const char *name)
{
	for (int kind = 1; name && kind < RVACCEL_INJECT_END; kind++)
		if (!strcmp(name, names[kind]))
			return kind;

	if (name)
		warnx("inject has no kind '%s'; there are:", name);
	else
		warnx("inject needs one of these kinds:");
	for (int kind = 1; kind < RVACCEL_INJECT_END; kind++)
		fprintf(stderr, "  %s\n", names[kind]);
	exit(EXIT_USAGE);
}

static void explain_open(const char *path)
{
	const int error = errno;

	if (error == EACCES || (error == EPERM && geteuid()))
		warnx("inject needs root, to write %s: " NEEDS_ROOT, path);
	else if (error == EPERM)
		warnx("%s is refused, as it is under kernel lockdown: use the device's inject property on QEMU's command line",
		      path);
	else if (error == ENOENT && access(DEBUGFS "/accel", F_OK))
		warnx("inject needs debugfs: mount -t debugfs none " DEBUGFS);
	else
		warnx("cannot open %s: %s", path, strerror(error));
}

static bool inject(unsigned int index, uint32_t request)
{
	struct accel_device_info info = { .size = sizeof(info) };
	char path[PATH_MAX];
	bool ok;
	int fd;

	if (accel_device_describe(index, &info)) {
		warnx("%s", accel_last_error());
		return false;
	}
	if (info.type != ACCEL_DEVICE_PCI) {
		warnx("device %u is emulated within each process: give that process ACCEL_EMU_DEVICES=inject=KIND, or use accel-vm --root",
		      index);
		return false;
	}

	snprintf(path, sizeof(path), DEBUGFS "/accel/%s/inject", info.bus_id);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0) {
		explain_open(path);
		return false;
	}
	ok = dprintf(fd, "%u\n", request) > 0;
	if (!ok)
		warn("device %u refuses the fault", index);
	close(fd);
	return ok;
}

bool run_inject(int argc, char **argv)
{
	static const struct option options[] = {
		{ "skip", required_argument, NULL, 's' },
		{ "count", required_argument, NULL, 'c' },
		{ "device", required_argument, NULL, 'd' },
		{ 0 },
	};
	unsigned int skip = 0, count = 1, device = 0;
	int option;

	while ((option = next_option(argc, argv, options)) != -1) {
		if (option == 's')
			skip = parse_number("--skip", optarg, RVACCEL_INJECT_MAX_SKIP);
		else if (option == 'c')
			count = parse_number("--count", optarg, RVACCEL_INJECT_MAX_COUNT);
		else
			device = parse_number("--device", optarg, INT_MAX);
	}
	return inject(device,
		      rvaccel_inject_encode(parse_kind(only_operand(argc, argv)), skip, count));
}
