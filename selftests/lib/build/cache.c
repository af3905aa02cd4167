// SPDX-License-Identifier: MIT
/* The cache on disk: when it is used, when it must not be, and what it survives. */
#include <fcntl.h>
#include <pthread.h>

#include "builder.h"

#define INCLUDING(header) "#include " header "\n" WORD_PROGRAM
#define DEFINING(word) "#define WORD \"" word "\"\n"

BUILD_FIXTURE(cache);

static GPtrArray *entries(void)
{
	GPtrArray *paths = g_ptr_array_new();
	GDir *directory = g_dir_open(CACHE, 0, NULL);
	const char *name;

	while (directory && (name = g_dir_read_name(directory)))
		g_ptr_array_add(paths, g_build_filename(CACHE, name, NULL));
	return paths;
}

/* Builds, and then shows that the same comes from the cache. */
#define EXPECT_CACHED_WORD(word, source, options)                        \
	do {                                                             \
		EXPECT_WORD(word, build(source, options));               \
		EXPECT_WORD(word, build_without_clang(source, options)); \
	} while (0)

TEST_F(cache, a_hit_gives_the_same_program_and_warnings_without_clang)
{
	const char *source = "#warning careful\n" KERNEL;
	struct built first, second;

	EXPECT_MISS(source, NULL);
	first = build(source, NULL);
	g_mkdir("elsewhere", 0777);
	ASSERT_EQ(0, chdir("elsewhere"));
	second = build_without_clang(source, NULL);
	EXPECT_BUILT(second);
	ASSERT_EQ(first.size, second.size);
	EXPECT_EQ(0, memcmp(first.data, second.data, first.size));
	EXPECT_CONTAINS(second.log, "source:1:2: warning: careful");
	EXPECT_STREQ(first.log, second.log);
}

TEST_F(cache, none_of_the_devices_headers_prevents_a_hit)
{
	const char *source = "#include <accel/cuda.h>\n#include <cmath>\n#include <stdatomic.h>\n"
			     "#include <algorithm>\n#include <functional>\n#include <complex>\n"
			     "__global__ void k(float *v) { v[threadIdx.x] = std::sqrt(2.f); }\n";
	const struct accel_build_options *cxx = OPTIONS(.language = ACCEL_LANGUAGE_CXX);

	EXPECT_BUILT(build(source, cxx));
	EXPECT_BUILT(build_without_clang(source, cxx));
}

TEST_F(cache, the_source_and_every_option_are_in_the_key)
{
	const char *const *usual = ARGV("-D", "A", "-DB", "-O3", "-Wall", "-ffp-contract=off");

	EXPECT_BUILT(build(KERNEL, OPTIONS(.arguments = usual)));
	EXPECT_BUILT(build_without_clang(KERNEL, OPTIONS(.arguments = usual)));
	EXPECT_MISS(KERNEL " ", OPTIONS(.arguments = usual));
	EXPECT_MISS(KERNEL, NULL);
	EXPECT_MISS(KERNEL, WITH("-D", "A-DB", "-O3", "-Wall", "-ffp-contract=off"));
	EXPECT_MISS(KERNEL, OPTIONS(.arguments = usual, .language = ACCEL_LANGUAGE_CXX));
	EXPECT_MISS(KERNEL, OPTIONS(.arguments = usual, .name = "other"));
	EXPECT_MISS(KERNEL, OPTIONS(.arguments = usual, .flags = ACCEL_BUILD_NO_PREAMBLE));
	EXPECT_MISS(KERNEL, OPTIONS(.arguments = usual, .flags = ACCEL_BUILD_NO_CACHE));
}

TEST_F(cache, nothing_is_kept_on_request_or_after_an_error)
{
	EXPECT_BUILT(build(KERNEL, OPTIONS(.flags = ACCEL_BUILD_NO_CACHE)));
	EXPECT_EQ(-ENOEXEC, build("broken", NULL).result);
	setenv("ACCEL_KERNEL_CACHE_MIB", "0", 1);
	EXPECT_BUILT(build(KERNEL, NULL));
	EXPECT_EQ(0, entries()->len);
}

TEST_F(cache, a_header_counts_by_its_contents)
{
	const char *inner = "odd $dir #1: \xc3\xa9/inner.h", *source = INCLUDING("<outer.h>");
	const struct accel_build_options *options = WITH("-isystem", g_path_get_dirname(inner));
	struct stat before;

	g_mkdir(g_path_get_dirname(inner), 0777);
	write_file(g_strconcat(g_path_get_dirname(inner), "/outer.h", NULL),
		   "#include \"inner.h\"\n");
	write_file(inner, DEFINING("one"));
	EXPECT_CACHED_WORD("one", source, options);

	write_file(inner, DEFINING("one"));
	EXPECT_WORD("one", build_without_clang(source, options));

	stat(inner, &before);
	write_file(inner, DEFINING("two"));
	utimensat(AT_FDCWD, inner, (struct timespec[]){ before.st_atim, before.st_mtim }, 0);
	EXPECT_CACHED_WORD("two", source, options);

	unlink(inner);
	EXPECT_REFUSED(ENOEXEC, "'inner.h' file not found", build(source, options));
}

TEST_F(cache, a_new_header_that_hides_the_old_one_is_seen)
{
	const struct accel_build_options *options = WITH("-Ifirst", "-I", "second");
	static const char *const sources[] = {
		INCLUDING("\"sub/word.h\""),
		"#define HEADER \"sub/word.h\"\n" INCLUDING("HEADER"),
	};

	g_mkdir_with_parents("second/sub", 0777);
	write_file("second/sub/word.h", DEFINING("second"));
	for (size_t i = 0; i < ACCEL_COUNT(sources); i++)
		EXPECT_CACHED_WORD("second", sources[i], options);

	g_mkdir_with_parents("first/sub", 0777);
	write_file("first/sub/word.h", DEFINING("first"));
	for (size_t i = 0; i < ACCEL_COUNT(sources); i++)
		EXPECT_CACHED_WORD("first", sources[i], options);

	g_mkdir("sub", 0777);
	write_file("sub/word.h", DEFINING("here"));
	for (size_t i = 0; i < ACCEL_COUNT(sources); i++)
		EXPECT_WORD("here", build(sources[i], options));
}

TEST_F(cache, a_header_that_was_only_asked_after_is_seen)
{
	const char *source = "#if __has_include(\"extra.h\")\n" DEFINING("yes") "#else\n" DEFINING(
		"no") "#endif\n" WORD_PROGRAM;

	EXPECT_CACHED_WORD("no", source, NULL);
	write_file("extra.h", "");
	EXPECT_CACHED_WORD("yes", source, NULL);
	unlink("extra.h");
	EXPECT_WORD("no", build(source, NULL));
}

TEST_F(cache, forced_headers_embedded_files_and_other_sources_count)
{
	const char *source = "char data[] = {\n#embed \"data\"\n};\n" WORD_PROGRAM;
	const struct accel_build_options *options = WITH("-include", "word.h", "more.c");

	write_file("word.h", DEFINING("one"));
	write_file("data", "<data one>");
	write_file("more.c", "#include \"more.h\"\n");
	write_file("more.h", "char more[] = \"<more one>\";\n");
	EXPECT_CACHED_WORD("one", source, options);
	write_file("word.h", DEFINING("two"));
	EXPECT_WORD("two", build(source, options));
	write_file("data", "<data two>");
	EXPECT_WORD("data two", build(source, options));
	write_file("more.h", "char more[] = \"<more two>\";\n");
	EXPECT_WORD("more two", build(source, options));
}

static bool make_library(const char *path, const char *word)
{
	write_file("member.c", g_strdup_printf("char word[] = \"<%s>\";\n", word));
	return !process_run(ARGV("accel-cc", "-c", "member.c")).status &&
	       !process_run(ARGV(LLVM_AR, "rcs", path, "member.o")).status;
}

TEST_F(cache, libraries_count)
{
	const char *source = "extern char word[];\nACCEL_KERNEL void k(char **p) { *p = word; }\n";
	const struct accel_build_options *options = WITH("-Lfirst", "-L.", "-lword");

	ASSERT_TRUE(make_library("libword.a", "one"));
	EXPECT_CACHED_WORD("one", source, options);
	ASSERT_TRUE(make_library("libword.a", "two"));
	EXPECT_WORD("two", build(source, options));
	g_mkdir("first", 0777);
	ASSERT_TRUE(make_library("first/libword.a", "three"));
	EXPECT_WORD("three", build(source, options));
}

TEST_F(cache, what_cannot_be_followed_is_not_kept)
{
	write_file("data", "bytes");
	write_file("flags", "");
	EXPECT_BUILT(build("char when[] = __TIME__;\n" KERNEL, NULL));
	EXPECT_BUILT(build(WORD_PROGRAM, WITH("-D", "WORD=__DATE__")));
	EXPECT_BUILT(build("asm(\".data; .incbin \\\"data\\\"; .text\");\n" KERNEL, NULL));
	EXPECT_BUILT(build(KERNEL, WITH("-Wl,@flags")));
	EXPECT_BUILT(build(KERNEL, WITH("--config=./flags")));
	EXPECT_EQ(0, entries()->len);
}

/* Opening the FIFO waits for clang, which by then has read the header. */
static void *edit_header(void *unused)
{
	FILE *gate = fopen("gate.h", "w");

	write_file("word.h", DEFINING("new"));
	write_file("gate.h", "");
	fclose(gate);
	return NULL;
}

TEST_F(cache, a_header_that_is_edited_during_the_build_is_not_trusted)
{
	const char *source = "#include \"word.h\"\n" INCLUDING("\"gate.h\"");
	pthread_t editor;

	write_file("word.h", DEFINING("old"));
	ASSERT_EQ(0, mkfifo("gate.h", 0600));
	pthread_create(&editor, NULL, edit_header, NULL);
	EXPECT_WORD("old", build(source, NULL));
	pthread_join(editor, NULL);
	EXPECT_WORD("new", build(source, NULL));
}

TEST_F(cache, a_damaged_entry_is_rebuilt)
{
	const char *source = DEFINING("sound") WORD_PROGRAM;
	char *path, *contents;
	size_t size;

	EXPECT_BUILT(build(source, NULL));
	path = entries()->pdata[0];
	ASSERT_TRUE(g_file_get_contents(path, &contents, &size, NULL));
	for (size_t kept = 0; kept < size; kept += size / 3 - 1) {
		g_file_set_contents(path, contents, kept, NULL);
		EXPECT_MISS(source, NULL);
	}
	*(char *)memmem(contents, size, "sound>", strlen("sound>")) = 'w';
	g_file_set_contents(path, contents, size, NULL);
	EXPECT_CACHED_WORD("sound", source, NULL);
}

TEST_F(cache, an_entry_under_another_name_is_not_used)
{
	EXPECT_BUILT(build(DEFINING("one") WORD_PROGRAM, NULL));
	rename(entries()->pdata[0], "one");
	EXPECT_BUILT(build(DEFINING("two") WORD_PROGRAM, NULL));
	rename("one", entries()->pdata[0]);
	EXPECT_WORD("two", build(DEFINING("two") WORD_PROGRAM, NULL));
}

TEST_F(cache, a_cache_that_cannot_be_written_still_builds)
{
	struct built built;
	char *path;

	write_file("cache", "");
	built = build(KERNEL, NULL);
	EXPECT_BUILT(built);
	EXPECT_CONTAINS(built.log, "note: the program is not cached: cannot create");

	unlink("cache");
	EXPECT_BUILT(build(KERNEL, NULL));
	path = entries()->pdata[0];
	unlink(path);
	g_mkdir(path, 0777);
	built = build(KERNEL, NULL);
	EXPECT_BUILT(built);
	EXPECT_CONTAINS(built.log, "note: the program is not cached");
	EXPECT_EQ(1, entries()->len);
}

/* Two of these fit in 1 MiB, and three do not. */
#define LARGE(word) "char large[400000] = { 1 };\n" DEFINING(word) WORD_PROGRAM

TEST_F(cache, the_least_recently_used_entry_makes_room)
{
	setenv("ACCEL_KERNEL_CACHE_MIB", "1", 1);
	EXPECT_BUILT(build(LARGE("one"), NULL));
	write_file(CACHE "/notes.txt", "not ours");
	EXPECT_BUILT(build(LARGE("two"), NULL));
	EXPECT_BUILT(build_without_clang(LARGE("one"), NULL));
	EXPECT_BUILT(build(LARGE("three"), NULL));
	EXPECT_BUILT(build("char larger[2000000] = { 1 };\n" KERNEL, NULL));

	EXPECT_BUILT(build_without_clang(LARGE("one"), NULL));
	EXPECT_MISS(LARGE("two"), NULL);
	EXPECT_BUILT(build_without_clang(LARGE("three"), NULL));
	EXPECT_STREQ("not ours", read_file(CACHE "/notes.txt"));

	setenv("ACCEL_KERNEL_CACHE_MIB", "1G", 1);
	EXPECT_REFUSED(ENOEXEC, "ACCEL_KERNEL_CACHE_MIB is '1G'", build(KERNEL, NULL));
}

/* Returns NULL if every build was good. */
static void *build_repeatedly(void *unused)
{
	bool failed = false;

	for (int i = 0; i < 3; i++) {
		const struct built built = build(LARGE("shared"), NULL);

		failed |= built.result || *built.log || !holds(built, "<shared>");
	}
	return GINT_TO_POINTER(failed);
}

TEST_F(cache, concurrent_writers_leave_one_good_entry)
{
	EXPECT_EQ(0, run_threads(4, build_repeatedly, NULL));
	EXPECT_EQ(1, entries()->len);
	EXPECT_WORD("shared", build_without_clang(LARGE("shared"), NULL));
}

static struct result build_in_copy(const char *tmpdir)
{
	return process_run(ARGV("env", "LD_LIBRARY_PATH=copy/lib",
				g_strconcat("TMPDIR=", tmpdir, NULL), BUILD_ONCE));
}

static void append_line(const char *path)
{
	FILE *file = fopen(path, "a");

	fputc('\n', file);
	fclose(file);
}

TEST_F(cache, a_moved_installation_uses_its_own_toolchain_which_is_in_the_key)
{
	static const char *const parts[] = {
		"copy/lib/rvaccel/accel-cc",
		"copy/lib/rvaccel/device/libaccel-device.a",
		"copy/lib/rvaccel/device/program.ld",
		"copy/lib/rvaccel/device/include/accel/device.h",
	};

	g_mkdir_with_parents("copy/lib/rvaccel", 0777);
	process_run(ARGV("cp", "-L", BUILD_ROOT "/lib/libaccel.so.0", "copy/lib"));
	process_run(ARGV("cp", "-RL", BUILD_ROOT "/lib/device", "copy/lib/rvaccel"));
	EXPECT_CONTAINS(build_in_copy("/tmp").err, "/copy/lib/rvaccel/accel-cc: No such");
	process_run(ARGV("cp", BUILD_ROOT "/tools/accel-cc/accel-cc", parts[0]));
	EXPECT_CONTAINS(build_in_copy("/tmp").err, "the installation is incomplete");
	g_mkdir("copy/lib/rvaccel/passes", 0777);
	process_run(ARGV("cp", BUILD_ROOT "/tools/accel-cc/passes/passes.so",
			 "copy/lib/rvaccel/passes"));
	ASSERT_EQ(0, build_in_copy("/tmp").status);

	for (size_t i = 0; i < ACCEL_COUNT(parts); i++) {
		char *contents;
		size_t size;

		EXPECT_EQ(0, build_in_copy(NO_TMPDIR).status);
		g_file_get_contents(parts[i], &contents, &size, NULL);
		append_line(parts[i]);
		EXPECT_CONTAINS(build_in_copy(NO_TMPDIR).err, "temporary directory");
		ASSERT_EQ(0, truncate(parts[i], size));
	}
}

TEST_HARNESS_MAIN
