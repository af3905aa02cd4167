// SPDX-License-Identifier: MIT
/* accelctl doctor in a guest that is broken in each way, and mended. Runs as root. */
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "doctor.h"

#define NODE "/dev/accel/accel0"
#define DRIVER "/sys/bus/pci/drivers/rvaccel"
#define UNNAMED_GROUP 54321

TEST(a_good_guest_passes)
{
	struct result result;

	unsetenv("ACCEL_BACKEND");
	unsetenv("ACCEL_EMU_DEVICES");
	result = QUICK_DOCTOR();
	EXPECT_EQ(0, result.status);
	EXPECT_CONTAINS(result.out, "drm, since the driver has a device");
	EXPECT_MATCHES(result.out, "accel0 is hardware .* 2 cores and 64 MiB");
	EXPECT_MATCHES(result.out, "accel1 is hardware .* 64 cores");
	EXPECT_CONTAINS(result.out, "Nothing is wrong");
}

TEST(emulated_devices_are_ignored)
{
	setenv("ACCEL_EMU_DEVICES", "cores=2", 1);
	EXPECT_WARNING(QUICK_DOCTOR(), "drm ignores it", "accel-vm --device");
}

/* Leaves this test a /dev/accel without the first node, and returns that one's number. */
static dev_t remove_node(void)
{
	struct stat first, second;

	g_assert_true(!stat(NODE, &first) && !stat("/dev/accel/accel1", &second));
	hide_directory("/dev/accel");
	umask(0);
	g_assert_no_errno(mknod("/dev/accel/accel1", S_IFCHR | 0666, second.st_rdev));
	return first.st_rdev;
}

TEST(missing_or_wrong_node)
{
	const dev_t number = remove_node();
	const char *mknod_command = FORMAT("mknod " NODE " c %u %u$", major(number), minor(number));

	EXPECT_FAILURE(QUICK_DOCTOR(), "there is no " NODE, mknod_command);
	ASSERT_EQ(0, link("/dev/accel/accel1", NODE));
	EXPECT_FAILURE(QUICK_DOCTOR(), NODE " is not the node of", mknod_command);
}

TEST(forbidden_node)
{
	ASSERT_EQ(0, mknod(NODE, S_IFCHR | 0600, remove_node()));
	pretend("nobody");
	EXPECT_FAILURE(QUICK_DOCTOR(), "may not open " NODE ", of group root and mode 0600",
		       "udev rule.*70-rvaccel.rules");

	ASSERT_EQ(0, chown(NODE, 0, UNNAMED_GROUP) || chmod(NODE, 0660));
	EXPECT_FAILURE(QUICK_DOCTOR(), "of group 54321", "usermod -aG '54321' 'nobody'");

	write_file("/dev/accel/group", "crew:x:54321:nobody\n");
	ASSERT_EQ(0, mount("/dev/accel/group", "/etc/group", NULL, MS_BIND, NULL));
	EXPECT_FAILURE(QUICK_DOCTOR(), "of group crew", "log in again: this session began before");

	ASSERT_EQ(0, chmod("/dev/accel", 0700));
	EXPECT_FAILURE(QUICK_DOCTOR(), "may not look in /dev/accel", "chmod 755");
}

TEST(memlock_limit)
{
	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 64 << 10, RLIM_INFINITY }));
	/* The limit does not apply to root. */
	EXPECT_MATCHES(QUICK_DOCTOR().out, "^ok +memlock");
	pretend("nobody");
	EXPECT_WARNING(QUICK_DOCTOR(), "RLIMIT_MEMLOCK is 64 KiB", "ulimit -l hard");
	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 8 << 20, 8 << 20 }));
	EXPECT_WARNING(QUICK_DOCTOR(), "RLIMIT_MEMLOCK is 8192 KiB",
		       "'nobody - memlock unlimited'");
}

TEST(other_versions)
{
	pretend("driver 1.2");
	EXPECT_FAILURE(QUICK_DOCTOR(), "has driver 1.2", "dkms install.*\nok +hardware");
	pretend("driver 2.x");
	EXPECT_FAILURE(QUICK_DOCTOR(), "has driver 2\\..* needs 1.x", "dkms install");
	pretend("hardware 1.0");
	EXPECT_FAILURE(QUICK_DOCTOR(), "is hardware 1.0", "QEMU device");
}

TEST(missing_toolchain)
{
	struct result result;

	hide_directory("/usr/lib/picolibc");
	hide_directory("/usr/lib/gcc");
	hide_directory("/usr/lib/llvm-19/bin");
	hide_directory("/usr/lib/llvm-19/include");
	result = DOCTOR();
	EXPECT_FAILURE(result, "clang", "install .*clang-19");
	EXPECT_FAILURE(result, "lld", "install .*lld-19");
	EXPECT_FAILURE(result, "libc.a", "install .*picolibc-riscv64-unknown-elf");
	EXPECT_FAILURE(result, "wasm32-wasi", "install .*-19-dev-wasm32");
	EXPECT_FAILURE(result, "libgcc.a", "install .*gcc-riscv64-unknown-elf");
}

FIXTURE(driver)
{
	char *address;
	char *override;
};

FIXTURE_SETUP(driver)
{
	self->address = pci_address(1);
	self->override = FORMAT("/sys/bus/pci/devices/%s/driver_override", self->address);
}

FIXTURE_TEARDOWN(driver)
{
	EXPECT_TRUE(write_attribute(self->override, "\n"));
	if (access(DRIVER, F_OK))
		process_run(ARGV("/sbin/modprobe", "rvaccel"));
	write_attribute(DRIVER "/bind", self->address);
	EXPECT_STREQ(self->address, pci_address(1));
}

TEST_F(driver, unbound)
{
	ASSERT_TRUE(write_attribute(DRIVER "/unbind", self->address));
	EXPECT_FAILURE(QUICK_DOCTOR(), FORMAT("%s is not bound", self->address),
		       FORMAT("echo %s . sudo tee " DRIVER "/bind.*older.*QEMU device",
			      self->address));
	ASSERT_TRUE(write_attribute(self->override, "vfio-pci"));
	EXPECT_FAILURE(QUICK_DOCTOR(), "kept for vfio-pci", self->override);
}

TEST_F(driver, unloaded)
{
	struct result result;

	ASSERT_EQ(0, process_run(ARGV("/sbin/rmmod", "rvaccel")).status);
	EXPECT_FAILURE(QUICK_DOCTOR(), "the module is not loaded", "sudo modprobe rvaccel");

	/* modprobe finds the module by a rule that accel-vm puts in this directory. */
	hide_directory("/lib/modprobe.d");
	EXPECT_FAILURE(QUICK_DOCTOR(), "not installed for Linux", "dkms install");
	EXPECT_EQ(0, umount("/lib/modprobe.d"));

	/* Programs would now fall back on emu without a word. */
	unsetenv("ACCEL_BACKEND");
	personality(PER_LINUX | UNAME26);
	result = QUICK_DOCTOR();
	personality(PER_LINUX);
	EXPECT_FAILURE(result, "Linux 2\\.6.* is too old", "boot Linux 6.12");
	EXPECT_CONTAINS(result.out, "emu, since the driver has no device");
}

TEST_HARNESS_MAIN
