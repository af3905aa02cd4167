// SPDX-License-Identifier: MIT
/* Brings the guest up, and runs the host's job. */
#include "init.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <termios.h>
#include <unistd.h>

void fail(int errnum, const char *format, ...)
{
	char message[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	dprintf(STDERR_FILENO, "\n" FAILURE_PREFIX "%s%s%s\n", message, errnum ? ": " : "",
		errnum ? strerror(errnum) : "");
	tcdrain(STDERR_FILENO);
	reboot(RB_AUTOBOOT);
	_exit(EXIT_OWN_FAILURE);
}

char *format_text(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	check(vasprintf(&text, format, args), "out of memory");
	va_end(args);
	return text;
}

void write_setting(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0 || !write_all(fd, value, strlen(value)))
		fail(errno, "cannot set %s", path);
	close(fd);
}

void start_thread(void *(*function)(void *), void *data)
{
	pthread_t thread;
	int error = pthread_create(&thread, NULL, function, data);

	if (error)
		fail(error, "cannot start a thread");
}

/* The RTC gives whole seconds only, which would put the host's newest files in the future. */
static void set_clock(uint64_t microseconds)
{
	struct timeval now = {
		.tv_sec = (time_t)(microseconds / 1000000),
		.tv_usec = (suseconds_t)(microseconds % 1000000),
	};

	check(settimeofday(&now, NULL), "cannot set the clock");
}

int main(void)
{
	int ports[PORT_COUNT];
	struct job job;

	if (getpid() != 1) {
		fputs("This is the init of accel-vm's guest, and runs nowhere else.\n", stderr);
		return EXIT_FAILURE;
	}

	umask(0);
	mount_kernel_filesystems();
	modules_load("/boot");
	for (int port = 0; port < PORT_COUNT; port++)
		ports[port] = port_open(port);
	job_receive(&job, ports[PORT_CONTROL]);
	set_clock(job_number(&job, JOB_TIME));
	if (job_number(&job, JOB_DEVICE_GDB))
		port_give(PORT_DEVICE_GDB, DEVICE_GDB_PATH, job_number(&job, JOB_UID));
	if (!job_number(&job, JOB_UID))
		mount_tracefs();

	/* The console is slow, so it takes the kernel's lesser messages only from here on. */
	write_setting("/proc/sys/kernel/printk", "7");
	write_setting("/proc/sys/kernel/dmesg_restrict", "0");
	if (job_number(&job, JOB_GDB))
		probes_hold();
	modules_load("/driver");
	if (job_number(&job, JOB_GDB))
		probes_release_after_gdb(ports[PORT_CONTROL]);
	driver_check(job_number(&job, JOB_DEVICES));

	writeback_init();
	inodes_watch(job_number(&job, JOB_SERVER_FILES));
	enter_host_root(&job);
	nodes_watch();
	command_run(&job, ports);

	/* The host ends the guest once it has all the output. */
	for (;;)
		pause();
}
