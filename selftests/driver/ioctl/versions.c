// SPDX-License-Identifier: MIT
/* Which versions of the hardware the driver binds to. meson.build gives each slot its version. */
#include "rvaccel_hw.h"
#include "client_test.h"

static void expect_refused(const char *address, const char *reason)
{
	const char *directory = FORMAT("/sys/bus/pci/devices/%s", address);
	const char *line = FORMAT("rvaccel %s: error -ENODEV: %s\n", address, reason);
	const struct result log = process_run(ARGV("dmesg"));

	ASSERT_SUCCEEDED(log);
	EXPECT_CONTAINS(log.out, line);
	ASSERT_EQ(0, access(directory, F_OK));
	EXPECT_EQ(-ENOENT, or_errno(access(FORMAT("%s/driver", directory), F_OK)));
	EXPECT_EQ(-ENOENT, or_errno(access(FORMAT("%s/accel", directory), F_OK)));
}

TEST(an_older_minor_version_is_refused)
{
	expect_refused("0000:00:10.0", FORMAT("hardware 1.2 is too old: 1.%d or later is needed",
					      RVACCEL_VERSION_MINOR));
}

TEST(another_major_version_is_refused_whatever_the_minor)
{
	expect_refused("0000:00:11.0", "unknown version 0x2ffff");
	expect_refused("0000:00:12.0", "unknown version 0xffff");
}

TEST(only_the_accepted_device_has_a_node)
{
	EXPECT_STREQ("accel0\n", process_run(ARGV("ls", "/dev/accel")).out);
	EXPECT_STREQ("accel0\n", process_run(ARGV("ls", device_attribute("accel"))).out);
}

CLIENT_TEST(a_newer_minor_version_runs_kernels)
{
	struct stream *stream = stream_create(client, 1);
	struct buffer out = buffer_create(client, PAGE, DEVICE);

	EXPECT_EQ(0x10100, client->info.hardware_version);
	EXPECT_STREQ("1.256\n", read_file(device_attribute("hardware_version")));
	ASSERT_EQ(0, stream_run(stream, OP_START(stream, KERNEL_STORE, out.address, 5)));
	EXPECT_EQ(5, *(uint64_t *)out.data);
}

TEST_HARNESS_MAIN
