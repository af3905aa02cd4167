// SPDX-License-Identifier: MIT
/* Which programs accel_launch_source() keeps. This builds too many for a guest. */
#include <fcntl.h>
#include <sys/resource.h>

#include "builder.h"

#define COUNTER "int calls = START;\nACCEL_KERNEL void count(int *out) { *out = ++calls; }\n"

BUILD_FIXTURE(keeping);

/* What the program's counter has reached, or a negative errno. */
static int count(struct accel_device *device, const char *source,
		 const struct accel_build_options *options)
{
	const struct accel_launch_config config = accel_launch_global(ACCEL_1D(1));
	struct accel_buffer *buffer;
	int calls, ret;

	g_assert_true(!accel_buffer_alloc(device, sizeof(calls), ACCEL_MEM_DEVICE, NULL, &buffer));
	ret = accel_launch_source(device, source, options, "count", &config,
				  (struct accel_arg[]){ ACCEL_ARG_BUFFER(buffer) }, 1);
	if (!ret)
		ret = accel_buffer_read(buffer, 0, &calls, sizeof(calls));
	accel_buffer_free(buffer);
	return ret ?: calls;
}

static struct accel_device *open_device(void)
{
	struct accel_device *device;

	setenv("ACCEL_BACKEND", "emu", 1);
	g_assert_true(!accel_device_open(NULL, &device));
	return device;
}

TEST_F(keeping, each_handle_keeps_a_program_for_each_source_and_options)
{
	const struct accel_build_options *afresh =
		OPTIONS(.arguments = ARGV("-DSTART=10"), .flags = ACCEL_BUILD_NO_CACHE);
	struct accel_device *device = open_device();

	EXPECT_EQ(11, count(device, COUNTER, WITH("-DSTART=10")));
	EXPECT_EQ(21, count(device, COUNTER, WITH("-DSTART=20")));
	EXPECT_EQ(11, count(device, COUNTER " ", WITH("-DSTART=10")));
	EXPECT_EQ(11, count(open_device(), COUNTER, WITH("-DSTART=10")));
	EXPECT_EQ(11, count(device, COUNTER, afresh));
	EXPECT_EQ(11, count(device, COUNTER, afresh));
	EXPECT_EQ(-ENOEXEC, count(device, COUNTER, NULL));
	EXPECT_CONTAINS(accel_last_error(), "source:1:13: error: use of undeclared identifier");
	EXPECT_EQ(12, count(device, g_strdup(COUNTER), WITH("-DSTART=10")));
}

TEST_F_SLOW(keeping, the_program_that_was_used_longest_ago_goes)
{
	struct accel_device *device = open_device();

	for (int i = 0; i < ACCEL_KEPT_PROGRAMS; i++)
		ASSERT_EQ(i + 1, count(device, COUNTER, WITH(g_strdup_printf("-DSTART=%d", i))));
	EXPECT_EQ(2, count(device, COUNTER, WITH("-DSTART=0")));
	EXPECT_EQ(1001, count(device, COUNTER, WITH("-DSTART=1000")));

	EXPECT_EQ(3, count(device, COUNTER, WITH("-DSTART=0")));
	EXPECT_EQ(4, count(device, COUNTER, WITH("-DSTART=2")));
	EXPECT_EQ(2, count(device, COUNTER, WITH("-DSTART=1")));
}

#define INCLUDING "#include \"start.h\"\n" COUNTER

TEST_F(keeping, a_changed_header_is_seen_by_the_next_launch)
{
	/* The second has an option that keeps builds out of the cache on disk. */
	const struct accel_build_options *const ways[] = { NULL, WITH("-Xclang", "-Wall") };
	struct accel_device *device = open_device();

	for (size_t way = 0; way < G_N_ELEMENTS(ways); way++) {
		for (int start = 10; start < 40; start += 10) {
			write_file("start.h", g_strdup_printf("#define START %d\n", start));
			EXPECT_EQ(start + 1, count(device, INCLUDING, ways[way]));
			EXPECT_EQ(start + 2, count(device, INCLUDING, ways[way]));
		}
	}
}

/* Launches until libaccel has come to trust the files' times. */
static int count_until_settled(struct accel_device *device, const char *source,
			       const struct accel_build_options *options)
{
	for (int i = 0; i < 3; i++) {
		count(device, source, options);
		g_usleep(30000);
	}
	return count(device, source, options);
}

TEST_F(keeping, an_edit_in_place_that_keeps_the_size_and_time_is_seen)
{
	struct accel_device *device = open_device();
	struct stat before;
	FILE *file;

	write_file("start.h", "#define START 10\n");
	EXPECT_EQ(14, count_until_settled(device, INCLUDING, NULL));
	stat("start.h", &before);
	file = fopen("start.h", "r+");
	fputs("#define START 2", file);
	fclose(file);
	utimensat(AT_FDCWD, "start.h", (struct timespec[]){ before.st_atim, before.st_mtim }, 0);
	EXPECT_EQ(21, count(device, INCLUDING, NULL));
}

TEST_F(keeping, a_header_that_appears_or_goes_is_seen)
{
	const struct accel_build_options *options = WITH("-Inear/er", "-Ifar");
	struct accel_device *device = open_device();

	g_mkdir("far", 0777);
	write_file("far/start.h", "#define START 10\n");
	EXPECT_EQ(14, count_until_settled(device, INCLUDING, options));
	g_mkdir_with_parents("near/er", 0777);
	EXPECT_EQ(18, count_until_settled(device, INCLUDING, options));
	write_file("near/er/start.h", "#define START 20\n");
	EXPECT_EQ(24, count_until_settled(device, INCLUDING, options));
	unlink("near/er/start.h");
	EXPECT_EQ(11, count(device, INCLUDING, options));
	unlink("far/start.h");
	EXPECT_EQ(-ENOEXEC, count(device, INCLUDING, options));
	EXPECT_CONTAINS(accel_last_error(), "'start.h' file not found");
}

TEST_F(keeping, other_sources_and_the_assemblers_files_are_watched_too)
{
	const char *source =
		"extern int base; extern char digit;\n"
		"__asm__(\".pushsection .data\\ndigit: .incbin \\\"digit\\\"\\n.popsection\");\n"
		"ACCEL_KERNEL void count(int *out) { *out = base + digit - '0'; }\n";
	struct accel_device *device = open_device();

	write_file("base.c", "int base = 10;");
	write_file("digit", "1");
	EXPECT_EQ(11, count(device, source, WITH("base.c")));
	write_file("base.c", "int base = 20;");
	EXPECT_EQ(21, count(device, source, WITH("base.c")));
	write_file("digit", "2");
	EXPECT_EQ(22, count(device, source, WITH("base.c")));
}

static long page_faults_of_children(void)
{
	struct rusage usage;

	getrusage(RUSAGE_CHILDREN, &usage);
	return usage.ru_minflt;
}

TEST_F(keeping, a_program_that_is_still_right_keeps_its_globals)
{
	struct accel_device *device = open_device();
	long faults;

	write_file("start.h", "#define START 10\n");
	EXPECT_EQ(11, count(device, INCLUDING, WITH("-I.")));
	write_file("start.h", "#define START 10 /* as before */\n");
	EXPECT_EQ(12, count(device, INCLUDING, WITH("-I.")));

	/* None of this even starts accel-cc. */
	faults = page_faults_of_children();
	EXPECT_EQ(16, count_until_settled(device, INCLUDING, WITH("-I.")));
	write_file("start.h", "#define START 10 /* as before */\n");
	write_file("results.txt", "");
	EXPECT_EQ(17, count(device, INCLUDING, WITH("-I.")));
	EXPECT_EQ(faults, page_faults_of_children());
}

TEST_F_SLOW(keeping, a_nearer_header_is_seen_however_its_directory_was_named)
{
	const struct accel_build_options *const ways[] = {
		WITH("--include-directory=near by", "--include-directory=far"),
		WITH("-Wp,-Inear by,-Ifar"),
		WITH("-Xclang", "-Inear by", "-idirafter", "far"),
	};
	struct accel_device *device = open_device();

	g_mkdir("far", 0777);
	write_file("far/start.h", "#define START 10\n");
	for (size_t way = 0; way < G_N_ELEMENTS(ways); way++) {
		long faults;

		/* The directory is missing the first time. */
		EXPECT_EQ(14, count_until_settled(device, INCLUDING, ways[way]));
		faults = page_faults_of_children();
		EXPECT_EQ(15, count(device, INCLUDING, ways[way]));
		EXPECT_EQ(faults, page_faults_of_children());

		g_mkdir("near by", 0777);
		write_file("near by/start.h", "#define START 20\n");
		EXPECT_EQ(21, count(device, INCLUDING, ways[way]));
		unlink("near by/start.h");
	}
}

TEST_F(keeping, files_that_macros_and_options_name_are_seen)
{
	const char *optional = "#define NAME \"start.h\"\n#if __has_include(NAME)\n#include NAME\n"
			       "#else\n#define START 10\n#endif\n" COUNTER;
	const char *binary =
		"#define NAME \"digit\"\nextern char digit;\n"
		"__asm__(\".pushsection .data\\ndigit: .incbin \\\"\" NAME \"\\\"\\n.popsection\");\n"
		"ACCEL_KERNEL void count(int *out) { *out = digit - '0'; }\n";
	struct accel_device *device = open_device();

	EXPECT_EQ(11, count(device, optional, NULL));
	EXPECT_EQ(12, count(device, optional, NULL));
	write_file("start.h", "#define START 20\n");
	EXPECT_EQ(21, count(device, optional, NULL));

	for (int digit = 1; digit < 3; digit++) {
		write_file("digit", g_strdup_printf("%d", digit));
		EXPECT_EQ(digit, count(device, binary, NULL));
		write_file("flags", g_strdup_printf("-DSTART=%d0", digit));
		EXPECT_EQ(10 * digit + 1, count(device, COUNTER, WITH("--config=./flags")));
	}
}

TEST_HARNESS_MAIN
