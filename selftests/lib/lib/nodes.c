// SPDX-License-Identifier: MIT
/* The driver's nodes. Runs as root, with the two devices that meson.build describes. */
#include <sys/stat.h>

#include "rig.h"

#define NOBODY 65534

TEST(nodes_are_found_by_path_and_address)
{
	struct accel_device_info info = { .size = sizeof(info) };
	char path[128];

	ASSERT_OK(accel_device_describe(1, &info));
	EXPECT_STREQ("/dev/accel/accel1", info.node);
	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/accel/accel1", info.bus_id);
	EXPECT_EQ(0, access(path, F_OK));
	EXPECT_EQ(1, accel_device_find(info.bus_id, ACCEL_DEVICE_PCI, 0));
}

TEST(default_is_drm_even_if_it_cannot_be_opened)
{
	struct accel_device *device;
	struct stat nodes;
	const char *name;

	unsetenv("ACCEL_BACKEND");
	ASSERT_EQ(0, stat("/dev/accel", &nodes));
	ASSERT_EQ(0, chmod("/dev/accel", 0700));
	ASSERT_EQ(0, seteuid(NOBODY));
	EXPECT_ERROR(EACCES, "may not open", accel_device_open(NULL, &device));
	ASSERT_EQ(0, seteuid(0));
	ASSERT_EQ(0, chmod("/dev/accel", nodes.st_mode));
	ASSERT_OK(accel_backend_get_active(&name));
	EXPECT_STREQ("drm", name);
}

TEST(drm_does_not_load_llvm)
{
	struct rig rig = rig_open(NULL);

	rig_check_group(&rig, rig_group(&rig, 2));
	EXPECT_LACKS(read_file("/proc/self/maps"), "libaccel-emu");
	EXPECT_CONTAINS(read_file("/proc/self/maps"), "libaccel.so");
}

TEST(forbidden_node_names_the_remedy)
{
	struct accel_device *device;
	struct stat node;

	ASSERT_EQ(0, stat("/dev/accel/accel0", &node));
	ASSERT_EQ(0, chmod("/dev/accel/accel0", 0));
	ASSERT_EQ(0, seteuid(NOBODY));
	EXPECT_ERROR(EACCES, "/dev/accel/accel0; join the group",
		     accel_device_open_index(0, NULL, &device));
	ASSERT_EQ(0, seteuid(0));
	ASSERT_EQ(0, chmod("/dev/accel/accel0", node.st_mode));
}

TEST(reset_fails_the_old_handle_and_not_a_new_one)
{
	struct rig rig = rig_open(NULL);
	struct accel_buffer *buffer = rig_buffer(&rig, 4, ACCEL_MEM_DEVICE);
	struct accel_group *group = rig_spinning_group(&rig, 2);

	set_attribute("/sys/class/accel/accel0/device/reset", "1");
	EXPECT_ERROR(EIO, "was reset", accel_group_wait(group, PATIENCE));
	EXPECT_ERROR(EIO, "was reset", accel_buffer_write(buffer, 0, "abc", 4));
	EXPECT_EQ(-EIO, accel_device_wait_idle(rig.device, 0));
	EXPECT_EQ(-EIO, accel_core_write_param_u32(accel_group_core(group, 0), 0, 0));
	accel_device_close(rig.device);

	rig = rig_open(NULL);
	rig_check_group(&rig, rig_group(&rig, 2));
}

TEST(removal_fails_waits)
{
	struct accel_device_options options = { .size = sizeof(options), .clusters = 8 };
	struct accel_group *group;
	struct rig rig = rig_open(&options);
	const struct accel_device_info info = device_info(rig.device);

	group = rig_spinning_group(&rig, 2);
	set_attribute("/sys/bus/pci/drivers/rvaccel/unbind", info.bus_id);
	EXPECT_ERROR(ENODEV, "was removed", accel_group_wait(group, PATIENCE));
	EXPECT_EQ(1, accel_device_count());
	accel_device_close(rig.device);
	set_attribute("/sys/bus/pci/drivers/rvaccel/bind", info.bus_id);
	EXPECT_EQ(2, accel_device_count());
}

TEST(without_a_node_drm_says_so_and_the_default_is_emu)
{
	struct result result;

	ASSERT_EQ(0, system("/sbin/rmmod rvaccel"));
	EXPECT_EQ(0, accel_device_count());
	EXPECT_FAILED(1, "run the program under accel-vm", process_run(ARGV("accelctl", "info")));
	EXPECT_ERROR(ENODEV, "no rvaccel device", accel_backend_check("drm"));
	result = process_run(ARGV("env", "ACCEL_BACKEND=", "accelctl", "info"));
	EXPECT_SUCCEEDED(result);
	EXPECT_CONTAINS(result.out, "  backend:           emu\n");
	ASSERT_EQ(0, system("/sbin/modprobe rvaccel"));
}

TEST_HARNESS_MAIN
