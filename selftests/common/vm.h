/* SPDX-License-Identifier: MIT */
/* What the tests of accel-vm share. */
#ifndef VM_H
#define VM_H

#include <kselftest_harness.h>
#include <sys/stat.h>

#include "process.h"

#define VM(...) ARGV("accel-vm", __VA_ARGS__)

/* QEMU writes its id to the file "pid", and never runs the guest. */
#define PAUSED VM("--qemu-arg=-S", "--qemu-arg=-pidfile", "--qemu-arg=pid", "--", "true")

#define EXPECT_REFUSED(argv, message) EXPECT_REJECTED(125, message, process_run(argv))

/* Starts PAUSED, and returns once its QEMU is up. */
static inline pid_t start_paused(void)
{
	const pid_t vm = process_start(PAUSED, -1, -1, -1);

	while (!*read_file("pid"))
		usleep(10000);
	return vm;
}

#endif
