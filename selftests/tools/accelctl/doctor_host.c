// SPDX-License-Identifier: MIT
/* accelctl doctor on the host, which has no PCI device. */
#include <sys/stat.h>

#include "doctor.h"

TEST(a_good_set_up_passes_and_runs_each_device)
{
	struct result result;

	unsetenv("ACCEL_BACKEND");
	setenv("ACCEL_EMU_DEVICES", "clusters=1,cores=3,memory=64M;", 1);
	setenv("ACCEL_CACHE_DIR", enter_new_directory(), 1);
	result = DOCTOR();
	EXPECT_EQ(0, result.status);
	EXPECT_STREQ("", result.err);
	EXPECT_MATCHES(result.out, "^ok +backend +emu, since there is no PCI device");
	EXPECT_CONTAINS(result.out, "emu0 has 3 cores and 64 MiB");
	EXPECT_MATCHES(result.out,
		       "^ok +run +device 0 .*\nok +run +device 1 .*\n\nNothing is wrong");
	EXPECT_EQ(0, rmdir("kernels"));
}

TEST(no_kernel_builds_nothing)
{
	const struct result result = QUICK_DOCTOR();

	EXPECT_EQ(0, result.status);
	EXPECT_CONTAINS(result.out, "emu, since ACCEL_BACKEND says so");
	EXPECT_LACKS(result.out, "built");
}

TEST(bad_backend)
{
	setenv("ACCEL_BACKEND", "cuda", 1);
	EXPECT_FAILURE(QUICK_DOCTOR(), "ACCEL_BACKEND is 'cuda'",
		       "set ACCEL_BACKEND to drm or emu");
	EXPECT_STREQ("accelctl: 1 check failed\n", QUICK_DOCTOR().err);
}

TEST(drm_without_a_device)
{
	setenv("ACCEL_BACKEND", "drm", 1);
	EXPECT_FAILURE(QUICK_DOCTOR(), "no rvaccel PCI device", "accel-vm.*-device rvaccel");
}

TEST(bad_devices_however_emu_is_chosen)
{
	setenv("ACCEL_EMU_DEVICES", "colour=red", 1);
	EXPECT_FAILURE(QUICK_DOCTOR(), "colour", "unset ACCEL_EMU_DEVICES");
	unsetenv("ACCEL_BACKEND");
	EXPECT_FAILURE(QUICK_DOCTOR(), "colour", "unset ACCEL_EMU_DEVICES");
}

TEST(library_without_its_module_and_compiler)
{
	struct result result;

	enter_new_directory();
	ASSERT_EQ(0, process_run(ARGV("cp", LIBRARY, "libaccel.so.0")).status);
	setenv("LD_LIBRARY_PATH", ".", 1);
	result = DOCTOR();
	EXPECT_FAILURE(result, "cannot load the emu backend", "libaccel-emu.so");
	EXPECT_FAILURE(result, "cannot run .*/accel-cc", "install rvaccel again");
	EXPECT_CONTAINS(result.err, "2 checks failed");
}

TEST(unwritable_cache)
{
	setenv("ACCEL_CACHE_DIR", "/dev/null/a b", 1);
	EXPECT_WARNING(QUICK_DOCTOR(), "/dev/null/a b/kernels .Not a directory", "ACCEL_CACHE_DIR");
}

TEST(no_temporary_directory)
{
	setenv("TMPDIR", "/dev/null/tmp", 1);
	EXPECT_FAILURE(DOCTOR(), "not built", "set TMPDIR");
}

/* Beside this copy of the library, accel-cc is a script. */
static void replace_compiler(const char *commands)
{
	enter_new_directory();
	g_assert_true(!process_run(ARGV("install", "-D", LIBRARY, "lib/libaccel.so.0")).status);
	g_assert_no_errno(symlink(EMU_MODULE, "lib/libaccel-emu.so"));
	g_assert_no_errno(mkdir("lib/rvaccel", 0755));
	write_script("lib/rvaccel/accel-cc", commands);
	setenv("LD_LIBRARY_PATH", "lib", 1);
}

TEST(build_that_hangs)
{
	replace_compiler("exec sleep 1000");
	EXPECT_FAILURE(DOCTOR("--timeout", "0.1"), "not built: it did not end in 0.1 s",
		       "--timeout");
}

TEST(run_that_hangs)
{
	struct result result = { .out = "" };

	setenv("ACCEL_EMU_DEVICES", "inject=hang-core", 1);
	/* The build has the same limit, and may need more on a busy machine. */
	for (int limit = 1; limit < 100 && !strstr(result.out, "built a kernel"); limit *= 3)
		result = DOCTOR("--timeout", FORMAT("%d", limit));
	EXPECT_FAILURE(result, "device 0: it did not end in", "inject=");
}

TEST(run_that_faults)
{
	struct result result;

	setenv("ACCEL_EMU_DEVICES", "inject=fail-dma:0:255;", 1);
	result = DOCTOR();
	EXPECT_FAILURE(result, "failed on device 0: .*bus", "inject= from ACCEL_EMU_DEVICES");
	EXPECT_MATCHES(result.out, "^ok +run +device 1 ");
}

TEST(run_that_is_wrong)
{
	pretend("wrong answer");
	EXPECT_FAILURE(DOCTOR(), "gave 145 as the square of 12", "install");
}

TEST(run_that_crashes)
{
	enter_new_directory();
	pretend("crash");
	EXPECT_FAILURE(DOCTOR(), "died: Aborted", "install");
}

TEST_HARNESS_MAIN
