// SPDX-License-Identifier: MIT
/* Guests and their host share one cache, and the host builds for its guests. */
#include <glob.h>

#include "builder.h"

#define WITHOUT_CLANG "env", "TMPDIR=" NO_TMPDIR, BUILD_ONCE
#define VM(...) ARGV("accel-vm", "--timeout", "110", __VA_ARGS__)
/* clang cannot start in so little memory, so only the host can build after this. */
#define ONLY_HOST "ulimit -v 100000;"
#define INCLUDE "#include <accel/device.h>\n"

BUILD_FIXTURE(guests);

/* So that the cache is not within the directory that the guest starts in. */
static void enter_work_directory(void)
{
	g_assert_no_errno(g_mkdir("work", 0777) ?: chdir("work"));
}

TEST_F(guests, accel_cc_gives_the_same_files_and_messages_as_on_the_host)
{
	static const char script[] =
		"mkdir out && cd out && exec >stdout 2>stderr &&"
		"accel-cc -g -MD -I.. ../k.c -o k.elf && accel-cc -c -MD -I.. ../k.c &&"
		"accel-cc --embed k.o -o embedded.c && accel-cc -E -I.. -xc - <../k.c &&"
		"! accel-cc ../k.c -o failed.elf";
	struct result result;

	write_file("k.c", "#include <a b.h>\n#warning careful\n" INCLUDE WORD_PROGRAM);
	write_file("a b.h", "#define WORD __FILE__\n");
	ASSERT_SUCCEEDED(process_run(ARGV("sh", "-c", script)));
	ASSERT_EQ(0, rename("out", "expected"));
	EXPECT_EQ(0, process_run(VM("--", "sh", "-c", FORMAT(ONLY_HOST "%s", script))).status);
	result = process_run(ARGV("diff", "-r", "expected", "out"));
	EXPECT_EQ(0, result.status) TH_LOG("%s", result.out);
}

TEST_F_SLOW(guests, what_a_guest_builds_by_itself_outlives_it)
{
	static const char script[] = "! (" ONLY_HOST "\"$0\") && \"$0\"";
	struct result result;

	enter_work_directory();
	EXPECT_NE(0, process_run(ARGV(WITHOUT_CLANG)).status);

	result = process_run(VM("--compile-in-guest", "--", "sh", "-c", script, BUILD_ONCE));
	ASSERT_SUCCEEDED(result);
	EXPECT_EQ(0, process_run(ARGV(WITHOUT_CLANG)).status);
	result = process_run(VM("--compile-in-guest", "--", WITHOUT_CLANG));
	EXPECT_SUCCEEDED(result);
}

TEST_F_SLOW(guests, the_host_neither_reads_nor_writes_what_the_guest_cannot)
{
	/* The root is read-only in a guest, wherever the checkout is. */
	static const char script[] = ONLY_HOST
		"accel-cc k.c -o /accel-vm-test.elf; accel-cc -c k.c -MD -MF root/accel-vm-test.d;"
		"accel-cc -E secret.c; accel-cc k.c -o control.elf";
	const char *secret = FORMAT("/dev/shm/guests-%d.h", getpid());
	struct result result;

	write_file("k.c", INCLUDE KERNEL);
	write_file(secret, "hidden words\n");
	write_file("secret.c", FORMAT("#include \"%s\"\n", secret));
	ASSERT_EQ(0, symlink("/", "root"));
	result = process_run(VM("--console", "--", "sh", "-c", script));
	unlink(secret);

	EXPECT_SUCCEEDED(result);
	EXPECT_LACKS(result.out, "hidden words");
	EXPECT_CONTAINS(result.err, "to the guest: the guest has its own /dev/shm");
	EXPECT_CONTAINS(result.err, "to the guest: the guest cannot write /accel-vm-test.elf");
	EXPECT_CONTAINS(result.err, "to the guest: the guest cannot write /accel-vm-test.d");
	EXPECT_NE(0, unlink("/accel-vm-test.elf"));
	EXPECT_NE(0, unlink("/accel-vm-test.d"));
}

TEST_F_SLOW(guests, the_host_runs_no_compiler_that_the_guest_has_changed)
{
	static const char script[] = ONLY_HOST
		"own/accel-cc -E k.c && echo >>own/accel-cc && ! own/accel-cc -E k.c";
	struct result result;

	g_mkdir("own", 0777);
	write_file("k.c", "");
	ASSERT_EQ(0, symlink(BUILD_ROOT "/tools/accel-cc/passes", "own/passes"));
	ASSERT_SUCCEEDED(process_run(ARGV("cp", BUILD_ROOT "/tools/accel-vm/accel-vm",
					  BUILD_ROOT "/tools/accel-cc/accel-cc", "own")));
	ASSERT_EQ(0, symlink(BUILD_ROOT "/tools/accel-vm/parts", "own/parts") ||
			     symlink(BUILD_ROOT "/lib/device", "own/device"));
	result = process_run(
		ARGV("own/accel-vm", "--timeout", "110", "--console", "--", "sh", "-c", script));
	EXPECT_SUCCEEDED(result);
	EXPECT_CONTAINS(result.err, "has changed since the guest started");
}

static bool has_temporary_files(void)
{
	return !glob("tmp/*", 0, NULL, &(glob_t){});
}

TEST_F_SLOW(guests, a_build_ends_with_its_guest_and_leaves_nothing)
{
	static const int signals[] = { SIGTERM, SIGKILL };

	g_mkdir("tmp", 0777);
	setenv("TMPDIR", g_canonicalize_filename("tmp", NULL), 1);
	write_file("endless.cc", "constexpr bool spin() { for (;;); }\nstatic_assert(spin());\n");
	for (size_t i = 0; i < ACCEL_COUNT(signals); i++) {
		const pid_t vm =
			process_start(VM("--", "accel-cc", "-fconstexpr-steps=2000000000",
					 "-Wno-invalid-constexpr", "endless.cc", "-o", "a.elf"),
				      -1, -1, -1);

		while (!has_temporary_files())
			usleep(10000);
		kill(vm, signals[i]);
		EXPECT_EQ(-signals[i], process_wait(vm));
		/* The files go once the processes have. A killed accel-vm cannot wait for that. */
		for (int tries = 0; signals[i] == SIGKILL && has_temporary_files() && tries < 1000;
		     tries++)
			usleep(10000);
		ASSERT_FALSE(has_temporary_files());
	}
}

TEST_HARNESS_MAIN
