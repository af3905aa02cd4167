// SPDX-License-Identifier: MIT
/* Brings the guest up, and runs the host's job. */
#include "init.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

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
		port_expose(PORT_DEVICE_GDB, DEVICE_GDB_PATH, job_number(&job, JOB_UID));
	if (!job_number(&job, JOB_UID))
		mount_tracefs();

	/* The console is slow, so it gets the kernel's info messages only after the boot. */
	write_setting("/proc/sys/kernel/printk", "7");
	write_setting("/proc/sys/kernel/dmesg_restrict", "0");
	if (job_number(&job, JOB_GDB))
		autoprobe_disable();
	modules_load("/driver");
	if (job_number(&job, JOB_GDB))
		probe_after_gdb(ports[PORT_CONTROL]);
	driver_check(job_number(&job, JOB_DEVICES));

	writeback_init();
	inode_cache_limit(job_number(&job, JOB_SERVER_FILES));
	enter_host_root(&job);
	nodes_watch();
	builds_offer(&job);
	command_run(&job, ports);

	/* The host ends the guest once it has all the output. */
	for (;;)
		pause();
}
