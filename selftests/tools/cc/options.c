// SPDX-License-Identifier: MIT
/* accel-cc's command line. */
#include <kselftest_harness.h>
#include <sys/stat.h>

#include "program.h"

#define SOURCE INCLUDE "ACCEL_KERNEL void k(int *p) { *p = 1; }\n"
#define SIGNATURE "k(POINTER p@0+8)\n"

/* Prints the embedded program, having checked its alignment. */
#define HOST_SOURCE                                                  \
	"#include <stdint.h>\n#include <stdio.h>\n"                  \
	"extern const struct { uint64_t size; char elf[]; } NAME;\n" \
	"int main(void) { const void *volatile p = &NAME;"           \
	"return (uintptr_t)p % 8 || !fwrite(NAME.elf, NAME.size, 1, stdout); }\n"

SETUP_FIXTURE(options)
{
	enter_new_directory();
	write_file("k.c", SOURCE);
}

TEST_F(options, help_and_version)
{
	EXPECT_CONTAINS(ACCEL_CC("--help").out, "Usage: accel-cc");
	EXPECT_STREQ("accel-cc " RVACCEL_VERSION "\n", ACCEL_CC("--version").out);
}

TEST_F(options, code_is_optimised_unless_told_otherwise)
{
	EXPECT_CONTAINS(ACCEL_CC("-E", "-dM", "k.c").out, "__OPTIMIZE__");
	EXPECT_CONTAINS(ACCEL_CC("-E", "-dM", "-O0", "k.c").out, "__NO_INLINE__");
}

TEST_F(options, flags_reach_the_compiler)
{
	ASSERT_EQ(0, mkdir("my headers", 0700));
	write_file("my headers/name.h", "#define NAME named\n");
	write_file("a.c",
		   INCLUDE "#include <name.h>\n_Static_assert(__STDC_VERSION__ == 201112, \"\");"
			   "ACCEL_KERNEL void NAME(TYPE x, char c) {}");
	write_file("b.cc", "static_assert(__cplusplus == 202002);");
	ASSERT_COMPILES("-I", "my headers", "-D", "TYPE=unsigned short", "-std=c11", "-std=c++20",
			"-funsigned-char", "a.c", "b.cc", "-lm", "-ok.elf");
	EXPECT_STREQ("named(UNSIGNED x@0+2, CHAR c@2+1)\n", signatures("k.elf"));
	EXPECT_CONTAINS(ACCEL_CC("-Imy headers", "-DTYPE=int", "-std=c11", "-Wextra", "-Werror",
				 "a.c", "-o", "k.elf")
				.err,
			"error: unused parameter 'x'");
}

TEST_F(options, headers_are_clean_in_strict_modes)
{
	write_file("k.cc",
		   "#include <cassert>\n#include <cfloat>\n#include <climits>\n"
		   "#include <cmath>\n#include <cstddef>\n#include <cstdint>\n"
		   "#include <cstdio>\n#include <cstdlib>\n#include <cstring>\n"
		   "#include <new>\n#include <stdatomic.h>\n" INCLUDE
		   "static_assert(sizeof(std::sin(1.f)) == 4 && sizeof(std::sin(1)) == 8);\n");
	ASSERT_COMPILES("-std=c99", "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "k.c", "k.cc",
			"-o", "k.elf");
}

TEST_F(options, debugging_information_stays_only_on_request)
{
	for (const char *const *flag =
		     ARGV("-g", "-gdwarf-4", "-gline-tables-only", "-gsplit-dwarf", "-g0", "-flto");
	     *flag; flag++) {
		ASSERT_COMPILES(*flag, "k.c", "-o", "k.elf");
		EXPECT_STREQ(SIGNATURE, signatures("k.elf"));
		EXPECT_EQ(strcmp(*flag, "-g0") && strcmp(*flag, "-flto"),
			  has_section("k.elf", ".debug_line"));
	}
}

TEST_F(options, objects_and_archives_link)
{
	write_file("a.c",
		   INCLUDE "int helper(void); ACCEL_KERNEL void a(int *q) { *q = helper(); }");
	write_file("helper.c", "int helper(void) { return 1; }");
	ASSERT_COMPILES("-c", "k.c", "a.c", "helper.c");
	ASSERT_EQ(0, process_run(ARGV("ar", "rcs", "libhelper.a", "helper.o")).status);
	ASSERT_COMPILES("k.o", "a.o", "libhelper.a", "-o", "k.elf");
	EXPECT_STREQ("a(POINTER q@0+8)\n" SIGNATURE, signatures("k.elf"));
	ASSERT_COMPILES("a.o", "-L.", "-lhelper", "-Wl,-Map,k.map", "-o", "k.elf");
	EXPECT_CONTAINS(read_file("k.map"), "libhelper.a(helper.o)");
}

TEST_F(options, assembly_and_preprocessed_output_compile)
{
	ASSERT_COMPILES("-S", "k.c");
	ASSERT_COMPILES("k.s", "-o", "s.elf");
	EXPECT_STREQ(SIGNATURE, signatures("s.elf"));
	ASSERT_COMPILES("-E", "k.c", "-o", "k.i");
	ASSERT_COMPILES("k.i", "-o", "i.elf");
	EXPECT_STREQ(SIGNATURE, signatures("i.elf"));
}

TEST_F(options, source_comes_from_standard_input)
{
	EXPECT_EQ(0, process_run_with_input(ARGV("accel-cc", "-x", "c", "-", "-o", "k.elf"), SOURCE,
					    strlen(SOURCE))
			     .status);
	EXPECT_STREQ(SIGNATURE, signatures("k.elf"));
}

TEST_F(options, dependencies_cover_every_source)
{
	write_file("extra.h", "");
	write_file("b.c", "#include \"extra.h\"\n");
	ASSERT_COMPILES("-MD", "k.c", "b.c", "-o", "my k.elf");
	EXPECT_CONTAINS(read_file("my k.d"), "my\\ k.elf: k.c");
	EXPECT_CONTAINS(read_file("my k.d"), "accel/device.h");
	EXPECT_CONTAINS(read_file("my k.d"), "my\\ k.elf: b.c extra.h");
	ASSERT_COMPILES("-MMD", "-MF", "rules", "-MT", "goal", "-c", "b.c");
	EXPECT_STREQ("goal: b.c extra.h\n", read_file("rules"));
}

TEST_F(options, files_are_taken_as_people_save_them)
{
	for (const char *const *name = ARGV("my $(kernel); 'é'.c", "-k.c"); *name; name++) {
		write_file(*name, "\xef\xbb\xbf#include <accel/device.h>\r\n#define ONE \\\r\n1\r\n"
				  "ACCEL_KERNEL void k(int *p)\r\n{\r\n*p = ONE;\r\n}\r\n");
		ASSERT_COMPILES("-o", "my k.elf", "--", *name);
		EXPECT_STREQ(SIGNATURE, signatures("my k.elf"));
	}
	write_file("k.S",
		   "\xef\xbb\xbf#include <accel/device.h>\r\nACCEL_KERNEL(k, ptr p)\r\nret\r\n");
	ASSERT_COMPILES("k.S", "-o", "k.elf");
	EXPECT_STREQ(SIGNATURE, signatures("k.elf"));
}

TEST_F(options, a_link_as_output_is_followed)
{
	write_file("target", "");
	ASSERT_EQ(0, symlink("target", "link"));
	ASSERT_COMPILES("k.c", "-o", "link");
	EXPECT_STREQ(SIGNATURE, signatures("target"));
}

TEST_F(options, a_program_takes_two_processes)
{
	char **lines = g_strsplit(ACCEL_CC("-v", "k.c", "-o", "k.elf").err, "\n", -1);

	ASSERT_EQ(3, g_strv_length(lines));
	EXPECT_CONTAINS(lines[0], "clang");
	EXPECT_CONTAINS(lines[1], "ld.lld");
}

TEST_F(options, embedded_programs_equal_the_file)
{
	static const struct {
		const char *flag, *output, *name;
	} cases[] = {
		{ "--embed", "my-kernels.o", "-DNAME=my_kernels" },
		{ "--embed=chosen", "out.o", "-DNAME=chosen" },
		{ "--embed", "source.c", "-DNAME=source" },
	};
	char *program;
	size_t size;

	write_file("host.c", HOST_SOURCE);
	ASSERT_COMPILES("k.c", "-o", "k.elf");
	ASSERT_TRUE(g_file_get_contents("k.elf", &program, &size, NULL));
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct result result;

		ASSERT_COMPILES(cases[i].flag, "k.c", "-o", cases[i].output);
		result = process_run(ARGV("cc", "-Wall", cases[i].name, "host.c", cases[i].output));
		ASSERT_STREQ("", result.err);
		result = process_run(ARGV("./a.out"));
		ASSERT_EQ(0, result.status);
		ASSERT_EQ(size, result.out_size);
		EXPECT_EQ(0, memcmp(program, result.out, size));
	}
}

TEST_HARNESS_MAIN
