// SPDX-License-Identifier: MIT
/* What is particular to a device that lives in its user's process. */
#include <pthread.h>
#include <signal.h>

#include "rig.h"

#define PAGE 4096

TEST(variable_describes_the_devices)
{
	struct accel_device_info info = { .size = sizeof(info) };

	setenv("ACCEL_EMU_DEVICES", "clusters=3, cores=5,ring-size=64,;;memory=6g,threads=7", 1);
	ASSERT_EQ(3, accel_device_count());
	ASSERT_OK(accel_device_describe(0, &info));
	EXPECT_TRUE(info.clusters == 3 && info.cluster_cores == 5 && info.ring_size == 64);
	ASSERT_OK(accel_device_describe(1, &info));
	EXPECT_TRUE(info.clusters == 2 && info.cluster_cores == 4 && info.ring_size == 256);
	EXPECT_EQ(4096 * MIB, info.memory_size);
	ASSERT_OK(accel_device_describe(2, &info));
	EXPECT_EQ(6144 * MIB, info.memory_size);
	EXPECT_EQ(7, info.host_threads);
}

TEST(bad_settings_are_named)
{
	static const char *const cases[][2] = {
		{ "cores=2;colour=red",
		  "device 1 in ACCEL_EMU_DEVICES: there is no property 'colour'" },
		{ "cores", "cores must be a count, not ''" },
		{ "cores=-1", "not '-1'" },
		{ "threads=4294967295", "not '4294967295'" },
		{ "clusters=9,cores=8", "makes 72 cores" },
		{ "memory=", "memory must be a size" },
		{ "memory=G", "not 'G'" },
		{ "memory=16777217T", "not '16777217T'" },
		{ "memory=3M", "a multiple of 2M" },
		{ "engine=steam", "not 'steam'" },
		{ "inject=melt", "no kind 'melt'" },
		{ "inject=fail-dma+wedge", "injecting wedge needs the kernel driver" },
	};
	struct accel_device *device;

	for (size_t i = 0; i < ACCEL_COUNT(cases); i++) {
		setenv("ACCEL_EMU_DEVICES", cases[i][0], 1);
		EXPECT_ERROR(EINVAL, cases[i][1], accel_device_open(NULL, &device));
	}
}

TEST(engine_can_be_chosen)
{
	struct rig rig;

	setenv("ACCEL_EMU_DEVICES", "engine=translator", 1);
	rig = rig_open(NULL);
	rig_check_group(&rig, rig_group(&rig, 1));
	EXPECT_GT(rig_counters(&rig).translation_ns, 0);
}

TEST(freed_memory_is_whole_again_however_it_was_cut)
{
	struct accel_buffer *pieces[32], *large;
	struct rig rig;

	setenv("ACCEL_EMU_DEVICES", "memory=34M", 1);
	rig = rig_open(NULL);
	for (size_t i = 0; i < ACCEL_COUNT(pieces); i++)
		pieces[i] = rig_buffer(&rig, MIB, ACCEL_MEM_DEVICE);
	EXPECT_ERROR(ENOMEM, "out of device memory",
		     accel_buffer_alloc(rig.device, 16 * MIB, ACCEL_MEM_DEVICE, NULL, &large));
	for (size_t i = 0; i < ACCEL_COUNT(pieces); i += 2)
		accel_buffer_free(pieces[i]);
	rig_buffer(&rig, 16 * MIB, ACCEL_MEM_DEVICE);
}

RIG_FIXTURE(emu);

TEST_F(emu, pages_that_a_copy_cannot_use_are_an_error)
{
	struct accel_buffer *buffer = rig_buffer(rig, 2 * PAGE, ACCEL_MEM_DEVICE);
	uint8_t *pages =
		mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ASSERT_EQ(0, mprotect(pages + PAGE, PAGE, PROT_READ));
	ASSERT_OK(accel_buffer_write(buffer, 0, pages, 2 * PAGE));
	ASSERT_OK(accel_buffer_read(buffer, 0, pages + 1, PAGE - 1));
	EXPECT_EQ(-EFAULT, accel_buffer_read(buffer, 0, pages + 1, PAGE));
	ASSERT_EQ(0, mprotect(pages + PAGE, PAGE, PROT_NONE));
	EXPECT_EQ(-EFAULT, accel_buffer_write(buffer, 0, pages + 1, PAGE));
}

static bool is_resident(void *page)
{
	unsigned char state;

	return !mincore(page, PAGE, &state) && state & 1;
}

/* No call is made between the kernel's end and the check. */
TEST_F(emu, a_buffer_freed_under_a_kernel_goes_back_when_it_ends)
{
	struct accel_buffer *buffer = rig_buffer(rig, 3 * MIB, ACCEL_MEM_DEVICE);
	char *pages = rig_map(buffer);
	struct accel_group *group = rig_spinning_group(rig, 1);

	pages[0] = 1;
	accel_buffer_free(buffer);
	EXPECT_TRUE(is_resident(pages));
	rig_set_params(group, PARAM_RELEASE, 1);
	EVENTUALLY(!is_resident(pages));
}

TEST_F(emu, fenced_streams_are_unsupported)
{
	const struct accel_stream_options options = { .size = sizeof(options),
						      .flags = ACCEL_STREAM_FENCED };
	struct accel_stream *stream;

	EXPECT_ERROR(EOPNOTSUPP, "fenced", accel_stream_create(rig->device, &options, &stream));
}

TEST_F(emu, its_threads_take_no_signals)
{
	const struct timespec patience = { .tv_sec = 20 };
	sigset_t signals;

	rig_spinning_group(rig, 2);
	EVENTUALLY(rig_counters(rig).translated_instructions);
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	kill(getpid(), SIGTERM);
	usleep(10000);
	EXPECT_EQ(SIGTERM, sigtimedwait(&signals, NULL, &patience));
}

TEST_F(emu, both_sides_of_a_fork_go_on_translating)
{
	rig_spinning_group(rig, 1);
	for (int i = 0; i < 4; i++) {
		pid_t child;

		usleep(i * 10000);
		child = fork();
		if (!child) {
			struct rig own = rig_open(NULL);

			EXPECT_EQ(0, rig_counters(&own).interpreted_instructions);
			rig_spinning_group(&own, 1);
			EVENTUALLY(rig_counters(&own).translated_instructions);
			exit(_metadata->exit_code);
		}
		EXPECT_EQ(0, process_wait(child));
	}
	EVENTUALLY(rig_counters(rig).translated_instructions);
}

/* A hang ends in SIGKILL, since emu's threads take no other signal. */
#define RUN(...) process_run(ARGV("timeout", "--signal=KILL", "20", __VA_ARGS__))

EMPTY_FIXTURE(ending);

FIXTURE_VARIANT(ending)
{
	const char *mode;
};

FIXTURE_VARIANT_ADD(ending, with_a_handle_open){ "leave" };
FIXTURE_VARIANT_ADD(ending, after_a_close){ "close" };
FIXTURE_VARIANT_ADD(ending, with_a_close_at_exit){ "close-late" };
FIXTURE_VARIANT_ADD(ending, after_another_thread_opened){ "thread-opens" };
FIXTURE_VARIANT_ADD(ending, in_another_thread){ "thread-exits" };
FIXTURE_VARIANT_ADD(ending, of_the_last_thread){ "main-ends-first" };

/* The delays spread the exit over the translator's start and its first compile. */
TEST_F(ending, is_clean)
{
	for (int ms = 0; ms < 30; ms += is_quick_run() ? 6 : 1) {
		const struct result result =
			RUN(USER_PATH, variant->mode, g_strdup_printf("%d", ms));

		ASSERT_EQ(0, result.status) TH_LOG("after %d ms: %s", ms, result.err);
	}
}

/* The errors of 0.1 as a double and as a float, times ten; and 2.5 in the five rounding modes. */
#define COMPUTED "0x1p-54 0x1p-26 22233 22233 translated\n"

#define EXPECT_COMPUTES(output, ...)                                 \
	do {                                                         \
		struct result result;                                \
                                                                     \
		setenv("ACCEL_EMU_DEVICES", "engine=translator", 1); \
		result = RUN(__VA_ARGS__);                           \
		EXPECT_EQ(0, result.status);                         \
		EXPECT_STREQ(output, result.out);                    \
		EXPECT_STREQ("", result.err);                        \
	} while (0)

TEST(an_exit_handler_can_run_kernels)
{
	EXPECT_COMPUTES(COMPUTED, USER_PATH, "compute-late");
}

TEST(the_programs_own_llvm_and_glib_are_left_alone)
{
	EXPECT_COMPUTES(COMPUTED, EXPORTING_USER_PATH, "compute");
}

TEST(an_old_cpu_translates_for_a_program_without_libm)
{
	ASSERT_EQ(NULL, strstr(RUN("ldd", USER_PATH).out, "libm.so"));
	EXPECT_COMPUTES(COMPUTED, "qemu-x86_64", "-cpu", "qemu64", USER_PATH, "compute");
}

/* The dynamic loader holds its lock while the constructor runs. */
TEST(a_plugins_constructor_can_run_kernels)
{
	struct result result;

	setenv("ACCEL_EMU_DEVICES", "engine=translator", 1);
	result = RUN(LOADER_PATH, "close", PLUGIN_PATH);
	EXPECT_EQ(0, result.status);
	EXPECT_CONTAINS(result.out, COMPUTED);
}

/* LLVM would use zlib and Zstandard only for the debugging information that translations lack. */
TEST(the_module_shares_only_the_c_library_with_the_program)
{
	const struct result result = RUN("nm", "--dynamic", MODULE_PATH);

	EXPECT_CONTAINS(result.out, " accel_backend_module\n");
	for (char **line = g_strsplit(g_strchomp(result.out), "\n", 0); *line; line++) {
		ASSERT_TRUE(g_regex_match_simple(
			"@GLIBC_| w _| U (ZSTD_|(un)?compress|crc32)| accel_backend_module$", *line,
			0, 0))
		TH_LOG("%s", *line);
	}
}

TEST(the_library_can_be_unloaded_and_loaded_again)
{
	enter_new_directory();
	ASSERT_EQ(0, RUN("cp", LIBRARY_PATH, "copy.so").status);
	ASSERT_EQ(0, symlink(MODULE_PATH, "libaccel-emu.so"));
	for (const char *const *mode = ARGV("close", "leave"); *mode; mode++) {
		const struct result result = RUN(LOADER_PATH, *mode, LIBRARY_PATH, LIBRARY_PATH,
						 "./copy.so", "./copy.so");

		EXPECT_EQ(0, result.status) TH_LOG("%s: %s", *mode, result.err);
	}
}

TEST(address_sanitizer_sees_copies_and_nothing_else)
{
	struct result result = process_run(ARGV(SANITIZED_USER_PATH, "overrun"));

	EXPECT_NE(0, result.status);
	EXPECT_CONTAINS(result.err, "heap-buffer-overflow");
	for (const char *const *mode = ARGV("leave", "close"); *mode; mode++) {
		result = process_run(ARGV(SANITIZED_USER_PATH, *mode, "300"));
		EXPECT_EQ(0, result.status);
		EXPECT_STREQ("", result.err);
	}
}

TEST_HARNESS_MAIN
