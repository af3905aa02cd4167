// SPDX-License-Identifier: MIT
/* Choosing a backend, on the host. Each case is a new process, which has chosen none. */
#include "rig.h"

static const char *active_backend(void)
{
	const char *name;

	return accel_backend_get_active(&name) ? accel_last_error() : name;
}

static bool host_has_a_node(void)
{
	return !system("ls /sys/bus/pci/drivers/rvaccel/*/accel >/dev/null 2>&1");
}

TEST(backends_are_listed_without_loading_any)
{
	ASSERT_EQ(2, accel_backend_count());
	EXPECT_STREQ("drm", accel_backend_name(0));
	EXPECT_STREQ("emu", accel_backend_name(1));
	EXPECT_EQ(NULL, accel_backend_name(2));
	EXPECT_LACKS(read_file("/proc/self/maps"), "libaccel-emu");
	ASSERT_OK(accel_backend_check("emu"));
	EXPECT_CONTAINS(read_file("/proc/self/maps"), "libaccel-emu");
}

TEST(checking_selects_nothing)
{
	setenv("ACCEL_BACKEND", "drm", 1);
	ASSERT_OK(accel_backend_check("emu"));
	EXPECT_EQ(host_has_a_node() ? 0 : -ENODEV, accel_backend_check("drm"));
	EXPECT_STREQ("drm", active_backend());
}

TEST(default_is_emu_without_a_node)
{
	unsetenv("ACCEL_BACKEND");
	EXPECT_STREQ(host_has_a_node() ? "drm" : "emu", active_backend());
}

TEST(a_call_overrides_the_variable_and_selects_once)
{
	setenv("ACCEL_BACKEND", "drm", 1);
	ASSERT_OK(accel_backend_select("emu"));
	ASSERT_OK(accel_backend_select("emu"));
	EXPECT_ERROR(EBUSY, "already uses emu", accel_backend_select("drm"));
	EXPECT_STREQ("emu", active_backend());
}

TEST(first_use_settles_the_backend)
{
	setenv("ACCEL_BACKEND", "emu", 1);
	EXPECT_EQ(1, accel_device_count());
	setenv("ACCEL_BACKEND", "drm", 1);
	EXPECT_ERROR(EBUSY, "already uses emu", accel_backend_select("drm"));
	EXPECT_STREQ("emu", active_backend());
}

TEST(unknown_names_are_refused_and_leave_the_choice_open)
{
	struct accel_device *device;

	setenv("ACCEL_BACKEND", "cuda", 1);
	EXPECT_ERROR(EINVAL, "ACCEL_BACKEND is 'cuda'", accel_device_open(NULL, &device));
	EXPECT_ERROR(EINVAL, "'opencl', but the backends are drm and emu",
		     accel_backend_select("opencl"));
	EXPECT_ERROR(EINVAL, "'opencl'", accel_backend_check("opencl"));
	EXPECT_ERROR(EINVAL, "NULL", accel_backend_select(NULL));
	EXPECT_ERROR(EINVAL, "NULL", accel_backend_get_active(NULL));
	ASSERT_OK(accel_backend_select("emu"));
}

TEST(accelctl_lists_the_backends)
{
	struct result result =
		process_run(ARGV("env", "ACCEL_BACKEND=emu", "accelctl", "backends"));

	EXPECT_EQ(0, result.status);
	EXPECT_TRUE(g_str_has_prefix(result.out, "drm: "));
	EXPECT_CONTAINS(result.out, "\nemu (active): available\n");

	EXPECT_FAILED(1, "ACCEL_BACKEND is 'frob'",
		      process_run(ARGV("env", "ACCEL_BACKEND=frob", "accelctl", "backends")));
}

TEST(emu_is_looked_for_beside_the_library)
{
	struct result result;

	setenv("ACCEL_BACKEND", "emu", 1);
	enter_new_directory();
	ASSERT_EQ(0, process_run(ARGV("cp", LIBRARY_PATH, "libaccel.so.0")).status);
	setenv("LD_LIBRARY_PATH", ".", 1);
	result = process_run(ARGV("accelctl", "info"));
	EXPECT_FAILED(1, "cannot load the emu backend", result);
	EXPECT_CONTAINS(result.err, "libaccel-emu.so");

	ASSERT_EQ(0, symlink(MODULE_PATH, "libaccel-emu.so"));
	EXPECT_EQ(0, process_run(ARGV("accelctl", "info")).status);
}

TEST_HARNESS_MAIN
