// SPDX-License-Identifier: MIT
/* Source, options and the log; and running accel-cc from a process in an unusual state. */
#include <fcntl.h>
#include <sys/time.h>

#include "builder.h"

BUILD_FIXTURE(compile);

TEST_F(compile, good_source_gives_a_program_and_an_empty_log)
{
	struct built built = build("float4 global;\nstruct accel_image image;\n" KERNEL, NULL);

	EXPECT_BUILT(built);
	EXPECT_EQ(0, memcmp(built.data, "\177ELF", 4));
	EXPECT_STREQ("", built.log);
}

TEST_F(compile, the_preamble_can_be_left_out_and_put_back)
{
	const struct accel_build_options *bare = OPTIONS(.flags = ACCEL_BUILD_NO_PREAMBLE);

	EXPECT_REFUSED(ENOEXEC, "source:1:1: error: unknown type name 'ACCEL_KERNEL'",
		       build(KERNEL, bare));
	EXPECT_BUILT(build(g_strconcat(accel_build_preamble(), "int2 pair;" KERNEL, NULL), bare));
	EXPECT_BUILT(build("#include <accel/device.h>\nint float4;\n" KERNEL, bare));
}

TEST_F(compile, messages_have_the_users_lines_whatever_the_editor)
{
	static const char *const sources[] = {
		"#warning \"error: not this\"\n\nint n = missing;\nint m = other;",
		"\xef\xbb\xbf#warning \"error: not this\"\r\n\r\nint n = missing;\r\nint m = other;\r\n",
	};

	for (size_t i = 0; i < ACCEL_COUNT(sources); i++) {
		struct built built = build(sources[i], OPTIONS(.name = "blur.c"));

		EXPECT_REFUSED(ENOEXEC, "cannot build blur.c: blur.c:3:9: error: use of undeclared",
			       built);
		EXPECT_CONTAINS(built.log, "blur.c:1:2: warning:");
		EXPECT_CONTAINS(built.log, "3 | int n = missing;\n");
		EXPECT_CONTAINS(built.log, "blur.c:4:9: error:");
		EXPECT_EQ(NULL, built.data);
	}
}

TEST_F(compile, a_mark_and_continued_crlf_lines_build)
{
	EXPECT_WORD("crlf",
		    build("\xef\xbb\xbf#define WORD \\\r\n\"crlf\"\r\n" WORD_PROGRAM, NULL));
}

TEST_F(compile, each_language_builds_and_numbers_its_lines)
{
	const struct accel_build_options *cxx = OPTIONS(.language = ACCEL_LANGUAGE_CXX);
	const struct accel_build_options *assembly = OPTIONS(.language = ACCEL_LANGUAGE_ASSEMBLY);
	const char *template = "template <int N> ACCEL_KERNEL void k() {}\ntemplate void k<3>();\n";
	struct built built = build(template, cxx);

	EXPECT_BUILT(built);
	EXPECT_TRUE(holds(built, "k<3>"));
	EXPECT_REFUSED(ENOEXEC, "source:1:1: error", build(template, NULL));
	EXPECT_BUILT(build("\xef\xbb\xbf"
			   "ACCEL_KERNEL(k, u32 n)\r\nret\r\n",
			   assembly));
	EXPECT_REFUSED(ENOEXEC, "source:2:", build("ACCEL_KERNEL(k, u32 n)\nnonsense\n", assembly));
}

TEST_F(compile, errors_after_compiling_are_explained)
{
	const struct accel_build_options *named = OPTIONS(.name = "mine");
	struct built built =
		build("void absent(void);\nACCEL_KERNEL void k(void) { absent(); }", named);

	EXPECT_REFUSED(ENOEXEC, "undefined symbol: absent", built);
	EXPECT_CONTAINS(built.log, "mine:2");
	EXPECT_REFUSED(ENOEXEC, "mine uses malloc, but cores have no heap",
		       build("ACCEL_KERNEL void k(void **p) { *p = malloc(1); }", named));
	EXPECT_REFUSED(ENOEXEC, "mine: kernel k must return void",
		       build("ACCEL_KERNEL int k(void) { return 0; }", named));
	EXPECT_REFUSED(ENOEXEC, "has no kernel", build("", NULL));
}

TEST_F(compile, names_and_options_stay_text)
{
	const char *name = "a \"b\" \\n ?\?/ $(c) 100%s \xc3\xa9";

	EXPECT_WORD("$(touch a); `touch a` 'x' *",
		    build(WORD_PROGRAM, WITH("-DWORD=\"$(touch a); `touch a` 'x' *\"")));
	EXPECT_NE(0, access("a", F_OK));
	EXPECT_TRUE(holds(build("#define WORD __FILE__\n" WORD_PROGRAM,
				OPTIONS(.name = name, .arguments = ARGV("-std=c11"))),
			  name));
}

TEST_F(compile, source_need_not_end_in_a_nul)
{
	EXPECT_BUILT(build(KERNEL "garbage", OPTIONS(.source_size = strlen(KERNEL))));
}

TEST_F(compile, bad_requests_are_refused)
{
	char *huge = g_strnfill(ACCEL_MAX_SOURCE_SIZE + 1, ' ');
	size_t size;

	EXPECT_REFUSED(EFBIG, "the limit is 67108864", build(huge, NULL));
	EXPECT_EQ(NULL, build(huge, NULL).log);
	EXPECT_REFUSED(E2BIG, "cannot run", build(KERNEL, WITH(huge)));
	EXPECT_REFUSED(EINVAL, "source is NULL", build(NULL, NULL));
	EXPECT_REFUSED(EINVAL, "no language 3", build(KERNEL, OPTIONS(.language = 3)));
	EXPECT_REFUSED(EINVAL, "unknown flags 0x4", build(KERNEL, OPTIONS(.flags = 4)));
	EXPECT_REFUSED(EINVAL, "more than one line", build(KERNEL, OPTIONS(.name = "a\nb")));
	EXPECT_REFUSED(ENOEXEC, "UTF-16", build("\xff\xfei\0n\0t\0", NULL));
	EXPECT_EQ(-EINVAL, accel_compile(KERNEL, NULL, NULL, &size, NULL));
}

TEST_F(compile, bad_options_are_refused)
{
	EXPECT_REFUSED(ENOEXEC, "unknown argument: '-fnonsense'",
		       build(KERNEL, WITH("-fnonsense")));
	EXPECT_REFUSED(ENOEXEC, "-D needs an argument", build(KERNEL, WITH("-D")));
	EXPECT_REFUSED(ENOEXEC, "-march=rv32i cannot", build(KERNEL, WITH("-march=rv32i")));
	EXPECT_REFUSED(ENOEXEC, "-E cannot", build(KERNEL, WITH("-E")));
	EXPECT_REFUSED(ENOEXEC, "writes no files", build(KERNEL, WITH("-o", "out")));
	EXPECT_REFUSED(ENOEXEC, "writes no files", build(KERNEL, WITH("-MMD")));
	EXPECT_REFUSED(ENOEXEC, "Usage", build(KERNEL, WITH("--help")));
	EXPECT_EQ(NULL, g_dir_read_name(g_dir_open(".", 0, NULL)));
}

TEST_F(compile, the_environment_is_not_needed_and_not_heeded)
{
	write_file("math.h", "#error the host's\n");
	setenv("CPATH", ".", 1);
	setenv("PATH", "", 1);
	EXPECT_BUILT(build(KERNEL, NULL));
}

static void reap_children(int number)
{
	const int saved = errno;

	while (waitpid(-1, NULL, WNOHANG) > 0)
		;
	errno = saved;
}

static void do_nothing(int number)
{
}

TEST_F(compile, the_programs_signals_do_not_matter)
{
	const struct itimerval often = { { 0, 1000 }, { 0, 1000 } };
	const sighandler_t habits[] = { SIG_IGN, reap_children };

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = do_nothing }, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	for (size_t i = 0; i < ACCEL_COUNT(habits); i++) {
		sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = habits[i] }, NULL);
		EXPECT_BUILT(build(KERNEL, OPTIONS(.flags = ACCEL_BUILD_NO_CACHE)));
		EXPECT_REFUSED(ENOEXEC, "error: broken", build("#error broken\n", NULL));
	}
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
}

TEST_F(compile, standard_streams_may_be_closed_and_nothing_is_left_open)
{
	int saved[3], reopened[3], unused;
	struct built built;

	for (int fd = 0; fd < 3; fd++)
		saved[fd] = dup(fd);
	unused = dup(saved[0]);
	close(unused);
	for (int fd = 0; fd < 3; fd++)
		close(fd);
	built = build("#warning seen\n" KERNEL, NULL);
	for (int fd = 0; fd < 3; fd++)
		reopened[fd] = dup(saved[fd]);

	EXPECT_BUILT(built);
	EXPECT_CONTAINS(built.log, "warning: seen");
	EXPECT_EQ(2, reopened[2]);
	for (int fd = unused; fd < unused + 8; fd++)
		EXPECT_EQ(-1, fcntl(fd, F_GETFD));
	EXPECT_EQ(-1, waitpid(-1, NULL, WNOHANG));
}

TEST_F(compile, the_preamble_has_opencls_vectors_until_cuda_h_is_included)
{
	const struct accel_build_options *cxx = OPTIONS(.language = ACCEL_LANGUAGE_CXX);

	EXPECT_BUILT(
		build("static_assert(sizeof(float3) == 16);\n"
		      "ACCEL_KERNEL void k(float4 *v) { *v = v->wzyx * make_float4(1, 2, 3, 4); }",
		      cxx));
	EXPECT_BUILT(build("#include <accel/cuda.h>\nstatic_assert(sizeof(float3) == 12);\n"
			   "__global__ void k(float3 *v) { int char1 = 1, char2 = 2;"
			   "*v = make_float3(char1, char2, 3); }",
			   cxx));
}

#define CXX(...) OPTIONS(.language = ACCEL_LANGUAGE_CXX, __VA_ARGS__)
#define CUDA "#include <accel/cuda.h>\n"

/* Whether the program has the string, and not as a part of a longer one. */
static bool has_name(struct built built, const char *name)
{
	return memmem(built.data, built.size, name, strlen(name) + 1);
}

TEST_F(compile, the_names_of_vectors_are_ordinary_names_whichever_header_comes_first)
{
	const char *source = "namespace ops { int int2 = 5;\n"
			     "ACCEL_KERNEL void double2(float4 *v)"
			     "{ auto make = make_float4; *v = make(1, 2, 3, int2); } }\n";
	const struct built ways[] = {
		build(source, CXX()),
		build(g_strconcat(CUDA, source, NULL), CXX()),
		build(g_strconcat(CUDA, source, NULL), CXX(.flags = ACCEL_BUILD_NO_PREAMBLE)),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		EXPECT_BUILT(ways[i]);
		EXPECT_TRUE(has_name(ways[i], "ops::double2"));
		EXPECT_TRUE(has_name(ways[i], "ops::int2"));
	}
}

TEST_F(compile, cudas_vectors_are_the_same_types_whichever_header_comes_first)
{
	struct built built;

	write_file("first.cpp", CUDA "float first(float3 v) { return v.x; }");
	built = build(CUDA "float first(float3);\n"
			   "template <class T> __global__ void k(T *v) { v->y = first(*v); }\n"
			   "template __global__ void k(float3 *);",
		      CXX(.arguments = ARGV("first.cpp")));
	EXPECT_BUILT(built);
	EXPECT_TRUE(has_name(built, "k<float3>"));
}

TEST_F(compile, a_program_may_define_the_functions_that_cuda_adds_to_c)
{
	const char *source = CUDA
		"static inline float exp10f(float x) { return powf(10, x); }\n"
		"static double exp10(double x) { return pow(10, x); }\n"
		"static void sincosf(float x, float *s, float *c) { *s = *c = x; }\n"
		"static int rsqrt(float) { return 1; }\n"
		"static_assert(__is_same(int, decltype(rsqrt(2))));\n"
		"__global__ void k(float *v)"
		"{ sincosf(exp10f(*v) + exp10(2.) + rsqrt(2) + j0(1), v, v + 1); }";

	EXPECT_BUILT(build(source, CXX()));
	EXPECT_BUILT(build(source, CXX(.arguments = ARGV("-std=c++17"))));
}

TEST_F(compile, shared_variables_may_be_structures_or_start_as_constants)
{
	const char *source = CUDA
		"struct Pair { int a; float2 b; }; __shared__ Pair outer[2];\n"
		"__global__ void k(float *v) { extern __shared__ float4 rest[];"
		"__shared__ float4 tile[4]; __shared__ Pair pair; __shared__ int n = 3;"
		"*v = rest->x++ + tile->y++ + pair.a++ + outer->b.x++ + n++; }";

	EXPECT_BUILT(build(source, CXX()));
	EXPECT_BUILT(build(source, CXX(.arguments = ARGV("-O0"))));
}

TEST_HARNESS_MAIN
