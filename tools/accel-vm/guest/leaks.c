// SPDX-License-Identifier: MIT
/* Looks for what the driver has left behind on the debug kernel, once every process has gone. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "init.h"

#define DRIVER "/sys/bus/pci/drivers/rvaccel/"
#define KMEMLEAK "/sys/kernel/debug/kmemleak"

enum {
	/* kmemleak ignores objects younger than this. */
	LEAK_AGE_SECONDS = 5,
	UNLOAD_RETRY_US = 100000,
	UNLOAD_ATTEMPTS = 300
};

/* On unbinding, the kernel checks that no DMA mapping is left. */
static void unbind_devices(void)
{
	glob_t devices = {};

	glob(DRIVER "*:*", 0, NULL, &devices);
	for (size_t i = 0; i < devices.gl_pathc; i++)
		write_setting(DRIVER "unbind", devices.gl_pathv[i] + strlen(DRIVER));
	globfree(&devices);
}

static void report_lost_memory(void)
{
	struct timespec old_enough;
	char text[4096];
	ssize_t size;
	int fd;

	clock_gettime(CLOCK_MONOTONIC, &old_enough);
	old_enough.tv_sec += LEAK_AGE_SECONDS;
	/* An object counts as lost only if it has not changed since an earlier scan. */
	write_setting(KMEMLEAK, "scan");
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &old_enough, NULL);
	write_setting(KMEMLEAK, "scan");

	fd = open(KMEMLEAK, O_RDONLY | O_CLOEXEC);
	check(fd, "cannot open " KMEMLEAK);
	while ((size = read(fd, text, sizeof(text))) > 0)
		write_all(STDERR_FILENO, text, size);
	close(fd);
}

/* Files and fences release their references to the module asynchronously. */
static void unload_driver(void)
{
	for (int attempt = 0; attempt < UNLOAD_ATTEMPTS; attempt++) {
		if (!syscall(SYS_delete_module, "rvaccel", O_NONBLOCK) || errno == ENOENT)
			return;
		usleep(UNLOAD_RETRY_US);
	}
	dprintf(STDERR_FILENO, FAILURE_PREFIX "cannot unload the driver after the command: %m\n");
}

/* Reports on the console. The driver is unloaded last, since the reports need its symbols. */
void leaks_report(void)
{
	unbind_devices();
	report_lost_memory();
	unload_driver();
	tcdrain(STDERR_FILENO);
}
