// SPDX-License-Identifier: MIT
/* What accel-cc refuses. Each refusal names the cause and leaves no file behind or changed. */
#include <kselftest_harness.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "program.h"

#define KERNEL "ACCEL_KERNEL void k(void) {}\n"
#define OUT "-o", "out.elf"

SETUP_FIXTURE(refusal)
{
	enter_new_directory();
	ASSERT_EQ(0, mkdir("tmp", 0700));
	setenv("TMPDIR", "tmp", true);
}

FIXTURE_VARIANT(refusal)
{
	const char *file, *source, *message;
	const char *argv[8];
};

#define COMMAND(name, message, ...)             \
	FIXTURE_VARIANT_ADD(refusal, name)      \
	{                                       \
		"k.c", KERNEL, message,         \
		{                               \
			"accel-cc", __VA_ARGS__ \
		}                               \
	}
#define SOURCE(name, file, source, message)   \
	FIXTURE_VARIANT_ADD(refusal, name)    \
	{                                     \
		file, source, message,        \
		{                             \
			"accel-cc", file, OUT \
		}                             \
	}

COMMAND(no_input, "no input files", OUT);
COMMAND(no_output, "no output file", "k.c");
COMMAND(missing_file, "cannot read gone.c: No such file", "gone.c", OUT);
COMMAND(directory, "cannot read tmp: Is a directory", "tmp", OUT);
COMMAND(unknown_suffix, "out.elf is not named like", "out.elf", "-o", "other.elf");
COMMAND(unknown_language, "language 'cuda'", "-x", "cuda", "k.c", OUT);
COMMAND(unknown_option, "'--frobnicate'", "--frobnicate", "k.c", OUT);
COMMAND(missing_argument, "-o needs an argument", "k.c", "-o");
COMMAND(other_target, "-mabi=lp64 cannot be used", "-mabi=lp64", "k.c", OUT);
COMMAND(other_extensions, "the cores lack: v, zba, zvl256b\n",
	"-march=rv64gcv_zba1p0_zicsr_zvl256b", "k.c", OUT);
COMMAND(output_is_input, "would overwrite the input k.c", "k.c", "-o", "./k.c");
COMMAND(unwritable_output, "cannot write gone/k.elf", "k.c", "-o", "gone/k.elf");
COMMAND(full_disk, "cannot write /dev/full: No space", "k.c", "-o", "/dev/full");
COMMAND(one_output_for_two, "cannot go with 2 inputs", "-c", "k.c", "k.c", OUT);
COMMAND(embed_bad_name, "'a-b' is not a C identifier", "--embed=a-b", "k.c", OUT);
COMMAND(embed_object, "cannot go with -c", "--embed", "-c", "k.c", OUT);
COMMAND(same_kernel_twice, "two kernels are named k, in k.c and in k.c", "k.c", "k.c", OUT);

SOURCE(syntax, "k.c", "\nint x = ;", "k.c:3:9: error");
SOURCE(at_sign, "@k.c", KERNEL, "cannot use @k.c");
SOURCE(no_kernel, "k.c", "void f(void) {}", "no kernel; mark a function with ACCEL_KERNEL");
SOURCE(not_an_object, "k.o", "", "k.o is not a 64-bit RISC-V object");
SOURCE(large_arguments, "k.c",
       "struct s { char c[4089]; }; ACCEL_KERNEL void k(long a, struct s b) {}",
       "kernel k take 4097 bytes up to parameter 2 (b); the limit is 4096");
SOURCE(large_vmem, "k.c", "ACCEL_VMEM char a[8], tile[262144];" KERNEL,
       "take 262152 bytes, but a core has 262144; the largest is tile");
SOURCE(large_stack, "k.c", "ACCEL_KERNEL void k(void) { char a[1100000000]; puts(a); }",
       "kernel k needs 11000");
SOURCE(large_once_inlined, "k.c",
       "#define F(f, g) static inline __attribute__((always_inline)) void f(long *p)"
       "{ g(p); g(p); g(p); g(p); g(p); g(p); g(p); g(p); }\n"
       "void a(long *); F(b, a) F(c, b) F(d, c) F(e, d) F(f, e) F(g, f) F(h, g)"
       "ACCEL_KERNEL void k(long *p) { h(p); }",
       "instructions of IR with its always_inline callees, which is the limit");
SOURCE(variadic, "k.c", "ACCEL_KERNEL void k(int n, ...) {}", "kernel k cannot be variadic");
SOURCE(variadic_cxx, "k.cc", "ACCEL_KERNEL void k(...) {}", "kernel k cannot be variadic");
SOURCE(old_style, "k.c", "ACCEL_KERNEL void k(x) float x; {}", "kernel k needs a prototype");
SOURCE(result, "k.c", "ACCEL_KERNEL int k(void) { return 1; }", "kernel k must return void");
SOURCE(assembly_type, "k.S", "ACCEL_KERNEL(k, int n)\nret\n",
       "parameter 1 (n): its type is none of");
SOURCE(assembly_extension, "k.S",
       ".attribute arch, \"rv64gc_zbb\"\nACCEL_KERNEL(k)\nclz a0, a0\nret\n",
       "k.S needs extensions that the cores lack: zbb;");
SOURCE(function_extension, "k.c",
       "__attribute__((target(\"arch=+zbb\"), noinline)) static int ones(long x)"
       "{ return __builtin_popcountl(x); } ACCEL_KERNEL void k(int *o) { *o = ones(*o); }",
       "the function ones has the instruction 0x60251513, of an extension that the cores lack");
SOURCE(option_extension, "k.c",
       "ACCEL_KERNEL void k(void) { __asm__(\".option push\\n.option arch,+zba\\n\""
       "\"sh1add zero, a0, a1\\n.option pop\"); }",
       "the function k has the instruction 0x20b52033,");
SOURCE(compressed_extension_after_data, "k.S",
       "ACCEL_KERNEL(k)\nj 1f\n.word -1\n.option arch,+zcb\n1: c.not a0\nret\n",
       "the function k has the instruction 0x9d75,");
SOURCE(constructor, "k.cc", "int x = rand();" KERNEL, "k.cc has a static constructor");
SOURCE(shared_initialiser, "k.cc",
       "#include <accel/cuda.h>\n__global__ void k(int *o) { __shared__ int n = o[0]; o[1] = n; }",
       "k.cc: the __shared__ variable n has an initialiser");
SOURCE(global_shared_initialiser, "k.cc",
       "#include <accel/cuda.h>\n__shared__ int n = rand(); __global__ void k(int *o) { *o = n; }",
       "k.cc: the __shared__ variable n has an initialiser");
SOURCE(half_to_bfloat, "k.c", "ACCEL_KERNEL void k(__bf16 *b, _Float16 *h) { *b = *h; }",
       "between _Float16 and __bf16, which must go through float");
SOURCE(exceptions, "k.cc", "ACCEL_KERNEL void k() { throw 1; }", "exceptions disabled");
SOURCE(undefined, "k.c", "void absent(void); ACCEL_KERNEL void k(void) { absent(); }",
       "undefined symbol: absent");
SOURCE(heap, "k.c", "ACCEL_KERNEL void k(void **p) { *p = malloc(1); }",
       "k.c uses malloc, but cores have no heap");
SOURCE(heap_cxx, "k.cc", "ACCEL_KERNEL void k(int **p) { *p = new int; }",
       "k.cc uses new or delete, but cores have no heap");
SOURCE(files, "k.c", "ACCEL_KERNEL void k(FILE **p) { *p = fopen(\"x\", \"r\"); }",
       "k.c uses fopen, but cores have no files");
SOURCE(exit, "k.c", "ACCEL_KERNEL void k(void) { exit(0); }", "k.c uses exit, but");

TEST_F(refusal, is_explained_and_harmless)
{
	char *source = g_strconcat(INCLUDE, variant->source, NULL);

	write_file(variant->file, source);
	write_file("out.elf", "earlier");
	EXPECT_REJECTED(1, variant->message, process_run(variant->argv));
	EXPECT_STREQ("earlier", read_file("out.elf"));
	EXPECT_STREQ(source, read_file(variant->file));
	EXPECT_EQ(0, rmdir("tmp"));
}

/* The passes wait for ever for their options, since nothing writes to the FIFO. */
TEST(a_signal_ends_the_passes_and_leaves_nothing)
{
	enter_new_directory();
	ASSERT_EQ(0, mkdir("tmp", 0700));
	write_file("k.c", INCLUDE KERNEL);
	ASSERT_EQ(0,
		  process_run(
			  ARGV("sh", "-c",
			       "mkfifo options; TMPDIR=tmp accel-cc k.c -o k.elf -mllvm @options & "
			       "exec 3>options && kill $! && wait $!;"
			       "test $? = 143"))
			  .status);
	EXPECT_EQ(0, rmdir("tmp"));
}

TEST(truncated_objects_are_refused)
{
	struct stat status;

	enter_new_directory();
	write_file("k.c", INCLUDE KERNEL);
	ASSERT_COMPILES("-c", "k.c");
	ASSERT_EQ(0, stat("k.o", &status));
	for (off_t size = status.st_size - 1; size; size /= 2) {
		ASSERT_EQ(0, truncate("k.o", size));
		EXPECT_FAILED(1, "accel-cc: k.o ", ACCEL_CC("k.o", OUT));
	}
}

#define ASSERT_RUNS(...) ASSERT_EQ(0, process_run(ARGV(__VA_ARGS__)).status)
#define COMPILE_FOR(architecture, name) \
	ASSERT_RUNS(CLANG, "--target=riscv64", architecture, "-mabi=lp64d", "-O2", "-c", name)

TEST(only_what_is_linked_must_do_without_other_extensions)
{
	const char *const *const ways[] = {
		ARGV("wide.o", "-L."), ARGV("lib (1).a", "-L."), ARGV("-L.", "-l:lib (1).a"),
		ARGV("-Wl,--whole-archive,lib (1).a,--no-whole-archive", "-L.")
	};
	const char *const culprits[] = { ": wide.o", "lib (1).a(wide.o)", "lib (1).a(wide.o)",
					 "options name" };

	enter_new_directory();
	write_file("k.c",
		   INCLUDE "long HELPER(long); ACCEL_KERNEL void k(long *p) { *p = HELPER(*p); }");
	write_file("wide.c", "long wide(long x) { return __builtin_popcountl(x); }");
	write_file("narrow.c", "long narrow(long x) { return x * x; }");
	COMPILE_FOR("-march=rv64gc_zbb_zicond", "wide.c");
	COMPILE_FOR("-march=rv64imfd", "narrow.c");
	ASSERT_RUNS("ar", "rcs", "lib (1).a", "narrow.o", "wide.o");

	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
		EXPECT_FAILED(1,
			      g_strconcat(culprits[i],
					  " needs extensions that the cores lack: zicond, zbb;",
					  NULL),
			      ACCEL_CC("-DHELPER=wide", "k.c", ways[i][0], ways[i][1], OUT));
	EXPECT_NE(0, access("out.elf", F_OK));
	ASSERT_COMPILES("-DHELPER=narrow", "k.c", "lib (1).a", OUT);
}

TEST(data_and_traps_among_instructions_need_no_extension)
{
	enter_new_directory();
	/* The first word is cpop. */
	write_file("k.S", INCLUDE "ACCEL_KERNEL(k)\n.word 0x60251513\nunimp\necall\nwfi\n"
				  ".option norvc\nunimp\nret\n.ascii \"text\"\n.quad -1\n");
	write_file("table.c",
		   "__attribute__((section(\".text.table\"))) const int table[] = { -1, -1 };");
	ASSERT_COMPILES("k.S", "table.c", OUT);
}

TEST(a_huge_file_that_is_no_object_is_not_read)
{
	const char *const *const ways[] = { ARGV("libhuge.a", "-L."), ARGV("-lhuge", "-L.") };
	/* If lld read the smaller file, it would take 17 times the file's size in memory. */
	const off_t sizes[] = { 1 << 30, 64 << 20 };
	struct rusage usage;

	enter_new_directory();
	write_file("k.c", INCLUDE KERNEL);
	write_file("libhuge.a", "text");
	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		ASSERT_EQ(0, truncate("libhuge.a", sizes[i]));
		EXPECT_FAILED(1, "libhuge.a is not a",
			      ACCEL_CC("k.c", ways[i][0], ways[i][1], OUT));
	}
	unlink("libhuge.a");
	getrusage(RUSAGE_CHILDREN, &usage);
	EXPECT_LT(usage.ru_maxrss, 512 << 10);
}

TEST_HARNESS_MAIN
