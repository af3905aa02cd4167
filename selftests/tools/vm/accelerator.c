// SPDX-License-Identifier: MIT
/* --accel: with this machine's KVM, whatever that does, and with mocks of each kind of machine. */
#include "vm.h"

#define COUNT_KVM "--", "sh", "-c", "dmesg | grep -c 'Hypervisor detected: KVM' || true"

static char *verdicts(void)
{
	return process_run(ARGV("sh", "-c", "cat cache/kvm/*")).out;
}

DIRECTORY_FIXTURE(vm);

TEST_F_SLOW(vm, auto_uses_this_machines_kvm_only_if_that_works)
{
	struct result forced, chosen;

	unsetenv("ACCEL_VM_ACCEL");
	setenv("ACCEL_CACHE_DIR", "cache", 1);
	forced = process_run(VM("--accel=kvm", COUNT_KVM));
	if (forced.status) {
		EXPECT_EQ(125, forced.status);
		EXPECT_CONTAINS(g_ascii_strdown(forced.err, -1), "kvm");
	} else {
		EXPECT_STREQ("1\n", forced.out);
	}

	chosen = process_run(VM(COUNT_KVM));
	EXPECT_EQ(0, chosen.status);
	EXPECT_STREQ(g_str_equal(verdicts(), "works\n") ? "1\n" : "0\n", chosen.out);
	EXPECT_STREQ("", chosen.err);
}

/* A copy of accel-vm in the current directory, with the real one's parts but for QEMU. */
static void mock_machine(const char *kvm)
{
	static const char script[] =
		"cp \"$1\" . && mkdir parts && ln -s \"${1%/*}\"/parts/* parts/ && rm parts/qemu &&"
		"mkdir -p parts/qemu/bin && ln -s \"${1%/*}/parts/qemu/firmware\" parts/qemu/ &&"
		"cp \"$2\" parts/qemu/bin/qemu-system-x86_64 && ln -s \"$3\" mock.so && touch kvm";
	const char *real = g_find_program_in_path("accel-vm");

	g_assert_false(process_run(ARGV("sh", "-c", script, "sh", real,
					SOURCE_ROOT "/selftests/tools/vm/mock-qemu.sh", MOCK_KVM))
			       .status);
	setenv("REAL_QEMU",
	       g_build_filename(g_path_get_dirname(real), "parts/qemu/bin/qemu-system-x86_64",
				NULL),
	       1);
	setenv("MOCK_KVM", kvm, 1);
	/* The loader would split a longer path at its spaces. */
	setenv("LD_PRELOAD", "./mock.so", 1);
	setenv("ACCEL_CACHE_DIR", "cache", 1);
	unsetenv("ACCEL_VM_ACCEL");
}

#define MOCKED(...) ARGV("./accel-vm", "--append=no-boot", ##__VA_ARGS__, "--", "true")

/* Returns the accelerator of each QEMU that a run starts. */
static char *starts(const char *const *argv)
{
	unlink("starts");
	process_run(argv);
	return g_strchomp(g_strdelimit(g_strdup(read_file("starts")), "\n", ' '));
}

static void age(const char *files)
{
	g_assert_false(system(g_strconcat("touch -d yesterday ", files, NULL)));
}

TEST_F(vm, a_trial_that_boots_is_remembered)
{
	mock_machine("works");
	EXPECT_STREQ("kvm kvm", starts(MOCKED()));
	EXPECT_STREQ("works\n", verdicts());
	age("cache/kvm/*");
	EXPECT_STREQ("kvm", starts(MOCKED()));

	EXPECT_STREQ("tcg", starts(MOCKED("--accel=tcg")));
	setenv("ACCEL_VM_ACCEL", "tcg", 1);
	EXPECT_STREQ("tcg", starts(MOCKED()));
	EXPECT_STREQ("kvm", starts(MOCKED("--accel=auto")));

	/* A guest can die later all the same, and QEMU then only pauses it. */
	setenv("MOCK_KVM", "dies", 1);
	EXPECT_REFUSED(MOCKED("--accel=kvm"), "cannot run the guest (KVM internal error");

	/* A user who loses access to KVM must not follow the stored verdict. */
	unlink("kvm");
	EXPECT_STREQ("tcg", starts(MOCKED("--accel=auto")));
}

TEST_F_SLOW(vm, a_trial_that_dies_is_remembered_until_qemu_changes)
{
	mock_machine("dies");
	EXPECT_STREQ("kvm tcg", starts(MOCKED()));
	EXPECT_STREQ("fails: KVM internal error. Suberror: 1\n", verdicts());
	age("cache/kvm/*");
	EXPECT_STREQ("tcg", starts(MOCKED()));
	age("parts/qemu/bin/*");
	EXPECT_STREQ("kvm tcg", starts(MOCKED()));
}

TEST_F_SLOW(vm, a_trial_that_crawls_is_a_failure)
{
	mock_machine("crawls");
	EXPECT_STREQ("kvm tcg", starts(MOCKED()));
	EXPECT_CONTAINS(verdicts(), "fails: KVM is slower than emulation");
}

TEST_F_SLOW(vm, an_unclear_trial_is_repeated_later)
{
	mock_machine("refuses");
	EXPECT_STREQ("kvm tcg", starts(MOCKED()));
	EXPECT_STREQ("tcg", starts(MOCKED()));
	age("cache/kvm/*");
	EXPECT_STREQ("kvm tcg", starts(MOCKED()));
}

TEST_F_SLOW(vm, runs_that_start_together_share_a_trial)
{
	mock_machine("dies");
	EXPECT_STREQ(
		"kvm tcg tcg tcg",
		starts(ARGV("sh", "-c",
			    "for i in 1 2 3; do ./accel-vm --append=no-boot true & done; wait")));
}

TEST_F_SLOW(vm, kvm_on_demand_fails_with_the_cause)
{
	mock_machine("dies");
	EXPECT_REFUSED(MOCKED("--accel=kvm"), "(KVM internal error. Suberror: 1); use --accel tcg");
	EXPECT_STREQ("", starts(MOCKED("--accel=kvm")));
	ASSERT_EQ(0, system("rm -r cache/kvm"));
	setenv("MOCK_KVM", "refuses", 1);
	EXPECT_REFUSED(MOCKED("--accel=kvm"), "failed to initialize kvm: Device or resource busy");
	unlink("kvm");
	EXPECT_REFUSED(MOCKED("--accel=kvm"), "cannot open /dev/kvm: No such file");
}

TEST_F(vm, a_bad_default_is_refused_by_value)
{
	setenv("ACCEL_VM_ACCEL", "xen", 1);
	EXPECT_REFUSED(VM("--", "true"), "ACCEL_VM_ACCEL takes auto, kvm or tcg, not 'xen'");
}

TEST_HARNESS_MAIN
