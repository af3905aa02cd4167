// SPDX-License-Identifier: MIT
/* The guest's root can load modules. */
#include <kselftest_harness.h>
#include <sys/stat.h>

#include "process.h"

TEST(stock_modules_are_found)
{
	EXPECT_EQ(0, process_run(ARGV("/sbin/modprobe", "vgem")).status);
	EXPECT_EQ(0, access("/sys/module/vgem", F_OK));
}

TEST(tracefs_is_mounted_if_the_kernel_has_it)
{
	EXPECT_EQ(!!strstr(read_file("/proc/filesystems"), "\ttracefs\n"),
		  !access("/sys/kernel/tracing/available_events", R_OK));
}

TEST(the_driver_reloads)
{
	EXPECT_EQ(0, process_run(ARGV("/sbin/modprobe", "-r", "rvaccel")).status);
	EXPECT_EQ(-1, access("/dev/accel/accel0", F_OK));
	EXPECT_EQ(0, process_run(ARGV("/sbin/modprobe", "rvaccel")).status);
	/* Later programs in this boot expect the node as accel-vm left it. */
	EXPECT_EQ(0, chmod("/dev/accel/accel0", 0666));
}

TEST_HARNESS_MAIN
