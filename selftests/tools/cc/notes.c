// SPDX-License-Identifier: MIT
/* What a program says of itself. The expected layouts are worked out from the RISC-V psABI. */
#include <kselftest_harness.h>
#include <elf.h>

#include "program.h"

#define ASSERT_BUILDS(file, source)                    \
	do {                                           \
		write_file(file, INCLUDE source "\n"); \
		ASSERT_COMPILES(file, "-o", "k.elf");  \
	} while (0)

#define RUNTIME_STACK 3000

DIRECTORY_FIXTURE(notes);

TEST_F(notes, describe_the_program)
{
	ASSERT_BUILDS("k.c", "ACCEL_KERNEL void k() {}");
	EXPECT_EQ(4, program_note("k.elf").version);
	EXPECT_EQ(RVACCEL_PROGRAM_SILENT, program_note("k.elf").flags);
	EXPECT_EQ(0x112d, program_note("k.elf").isa);
	EXPECT_STREQ("k()\n", signatures("k.elf"));
	EXPECT_EQ(PF_R | PF_X, segment_flags("k.elf", kernel_note("k.elf", "k").entry));
	EXPECT_EQ(symbol_address("k.elf", "k.grid"), kernel_note("k.elf", "k").grid_entry);
}

TEST_F(notes, describe_scalars)
{
	ASSERT_BUILDS("k.c", "enum sign { MINUS = -1 }; typedef const volatile uint16_t word;"
			     "ACCEL_KERNEL void k(int8_t a, word b, char c, float d, bool e,"
			     "double f, enum sign g, int h[], void (*i)(void), size_t j) {}");
	EXPECT_STREQ("k(SIGNED a@0+1, UNSIGNED b@2+2, CHAR c@4+1, FLOAT d@8+4, "
		     "UNSIGNED e@12+1, FLOAT f@16+8, SIGNED g@24+4, POINTER h@32+8, "
		     "POINTER i@40+8, UNSIGNED j@48+8)\n",
		     signatures("k.elf"));
	EXPECT_EQ(56, kernel_note("k.elf", "k").args_size);
}

TEST_F(notes, describe_the_rest_as_bytes)
{
	ASSERT_BUILDS("k.c",
		      "struct three { char c[3]; }; struct mixed { char c; double d; };"
		      "struct __attribute__((packed)) tight { char c; int i; };"
		      "struct __attribute__((aligned(64))) line { int i; };"
		      "typedef float vector __attribute__((vector_size(16)));"
		      "ACCEL_KERNEL void k(struct three a, struct tight b, struct mixed c,"
		      "long double d, struct line e, float _Complex f, vector g, __int128 h) {}");
	EXPECT_STREQ("k(BYTES a@0+3, BYTES b@3+5, BYTES c@8+16, BYTES d@32+16, BYTES e@64+64, "
		     "BYTES f@128+8, BYTES g@144+16, BYTES h@160+16)\n",
		     signatures("k.elf"));
}

TEST_F(notes, allow_exactly_4096_bytes)
{
	ASSERT_BUILDS("k.c", "struct big { char c[4088]; };"
			     "ACCEL_KERNEL void k(struct big a, long b) {}");
	EXPECT_STREQ("k(BYTES a@0+4088, SIGNED b@4088+8)\n", signatures("k.elf"));
}

TEST_F(notes, tell_apart_overloaded_and_static_kernels)
{
	write_file("a.cpp", INCLUDE "ACCEL_KERNEL void k(float *p, int n) {}"
				    "ACCEL_KERNEL void k() {}"
				    "static ACCEL_KERNEL void own() {}");
	write_file("b.c", INCLUDE "static ACCEL_KERNEL void rows(void) {}");
	write_file("c.c", INCLUDE "static ACCEL_KERNEL void rows(int n) {}");
	ASSERT_COMPILES("a.cpp", "b.c", "c.c", "-o", "k.elf");
	EXPECT_STREQ("b.c:rows()\n"
		     "c.c:rows(SIGNED n@0+4)\n"
		     "k()()\n"
		     "k(float*, int)(POINTER p@0+8, SIGNED n@8+4)\n"
		     "own()\n",
		     signatures("k.elf"));
}

TEST_F(notes, give_cxx_kernels_their_source_names)
{
	ASSERT_BUILDS("k.cpp", "namespace outer { inline namespace v1 { namespace inner {"
			       "ACCEL_KERNEL void nested(const int &r, float) {} } }"
			       "extern \"C\" ACCEL_KERNEL void plain() {}"
			       "struct Op { ACCEL_KERNEL static void member(); };"
			       "template <class T, int N> ACCEL_KERNEL void sum(T x) {} }"
			       "void outer::Op::member() {}"
			       "template void outer::sum<float, 4>(float);"
			       "template void outer::sum<unsigned char, 1>(unsigned char);"
			       "enum class Mode : short {}; ACCEL_KERNEL void global(Mode m) {}");
	EXPECT_STREQ("global(SIGNED m@0+2)\n"
		     "outer::Op::member()\n"
		     "outer::inner::nested(POINTER r@0+8, FLOAT @8+4)\n"
		     "outer::sum<float, 4>(FLOAT x@0+4)\n"
		     "outer::sum<unsigned char, 1>(UNSIGNED x@0+1)\n"
		     "plain()\n",
		     signatures("k.elf"));
}

TEST_F(notes, list_a_template_instance_once)
{
	const char *source = INCLUDE "template <class T> ACCEL_KERNEL void k(T x) {}"
				     "template void k(int);";

	write_file("a.cc", source);
	write_file("b.cc", source);
	ASSERT_COMPILES("a.cc", "b.cc", "-o", "k.elf");
	EXPECT_STREQ("k<int>(SIGNED x@0+4)\n", signatures("k.elf"));
}

TEST_F(notes, describe_a_kernel_that_another_inlines)
{
	ASSERT_BUILDS("k.c", "ACCEL_KERNEL void a(int unused, int *p) { *p = 1; }"
			     "ACCEL_KERNEL void b(int *q) { a(0, q); }");
	EXPECT_STREQ("a(SIGNED unused@0+4, POINTER p@8+8)\nb(POINTER q@0+8)\n",
		     signatures("k.elf"));
}

TEST_F(notes, describe_assembly_kernels)
{
	ASSERT_BUILDS("k.S", "ACCEL_KERNEL(a, u8 x, ptr out, i16 y, f32 z)\nret\n"
			     "ACCEL_KERNEL(b)\nret");
	EXPECT_STREQ("a(UNSIGNED x@0+1, POINTER out@8+8, SIGNED y@16+2, FLOAT z@20+4)\nb()\n",
		     signatures("k.elf"));
}

TEST_F(notes, measure_vmem)
{
	ASSERT_BUILDS("k.c", "ACCEL_VMEM long set = 1; ACCEL_VMEM char rest[256 * 1024 - 8];"
			     "ACCEL_KERNEL void k(void) {}");
	EXPECT_EQ(256 * 1024, kernel_note("k.elf", "k").vmem_size);
}

TEST_F(notes, measure_each_kernels_own_stack)
{
	static const struct {
		const char *kernel;
		uint32_t arrays;
	} cases[] = {
		{ "leaf", 0 },	     { "small", 300 },	      { "chain", 3000 + 100000 },
		{ "pointer", 7000 }, { "aligned", 2 * 8192 },
	};

	write_file(
		"k.c", INCLUDE
		"#define USE(size) char a[size]; __asm__ volatile(\"\" : : \"r\"(a) : \"memory\")\n"
		"__attribute__((noinline)) void deep(void) { USE(100000); }"
		"static void target(void) { USE(7000); } void (*hook)(void) = target;"
		"ACCEL_KERNEL void leaf(void) {}"
		"ACCEL_KERNEL void small(void) { USE(300); }"
		"ACCEL_KERNEL void chain(void) { deep(); USE(3000); }"
		"ACCEL_KERNEL void pointer(void) { hook(); }"
		"ACCEL_KERNEL void aligned(void) { _Alignas(8192) USE(8192); }");
	for (int optimised = 0; optimised < 2; optimised++) {
		ASSERT_COMPILES(optimised ? "-O2" : "-O0", "k.c", "-o", "k.elf");
		for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
			uint32_t size = kernel_note("k.elf", cases[i].kernel).stack_size;

			EXPECT_GE(size, cases[i].arrays);
			EXPECT_LE(size, cases[i].arrays * 2 + RUNTIME_STACK);
		}
	}
}

TEST_F(notes, one_stack_is_enough_only_if_no_thread_can_wait)
{
	const char *const *alone = ARGV("plain", "wide_atomic", "assembly");
	const char *const *waiting =
		ARGV("barrier", "shuffle", "yields", "calls", "pointer", "branches", "runs_on");

	write_file("k.c", INCLUDE
		   "__attribute__((noinline)) void helper(void) { accel_warp_barrier(1); }"
		   "ACCEL_KERNEL void plain(int *p) { p[accel_lane_index()] = 1; }"
		   "ACCEL_KERNEL void wide_atomic(_Atomic __int128 *p) { *p = 1; }"
		   "ACCEL_KERNEL void barrier(void) { accel_block_barrier(); }"
		   "ACCEL_KERNEL void shuffle(int *p) { *p = accel_shuffle(*p, 0); }"
		   "ACCEL_KERNEL void yields(void) { accel_yield(); }"
		   "ACCEL_KERNEL void calls(void) { helper(); }"
		   "void (*hook)(void) = helper; ACCEL_KERNEL void pointer(void) { hook(); }");
	write_file("a.S", INCLUDE "ACCEL_KERNEL(branches, u32 n)\nbnez a0, 1f\nret\n"
				  "ACCEL_KERNEL(assembly)\nret\n"
				  "ACCEL_KERNEL(runs_on)\nli a0, 1\n"
				  ".globl next\nnext:\n1: tail accel_block_barrier\n");
	ASSERT_COMPILES("-Wno-atomic-alignment", "-fno-block-loops", "k.c", "a.S", "-o", "k.elf");
	for (; *alone; alone++)
		EXPECT_NE(0, kernel_note("k.elf", *alone).flags & RVACCEL_KERNEL_ONE_STACK)
	TH_LOG("%s", *alone);
	for (; *waiting; waiting++) {
		EXPECT_NE(0, kernel_note("k.elf", *waiting).grid_entry);
		EXPECT_EQ(0, kernel_note("k.elf", *waiting).flags & RVACCEL_KERNEL_ONE_STACK)
		TH_LOG("%s", *waiting);
	}
}

TEST_F(notes, a_program_that_can_print_is_not_silent)
{
	ASSERT_BUILDS("k.c", "ACCEL_KERNEL void k(int n) { assert(n); }");
	EXPECT_EQ(0, program_note("k.elf").flags);
	ASSERT_BUILDS("k.S", "ACCEL_KERNEL(k, ptr p)\nACCEL_INSN(PRINT, a0, a0, a1)\nret");
	EXPECT_EQ(0, program_note("k.elf").flags);
}

TEST_F(notes, only_cuda_source_may_leave_shared_arrays_undefined)
{
	ASSERT_BUILDS("k.cpp",
		      "#include <accel/cuda.h>\n__shared__ char fixed[20];"
		      "__global__ void k(int *p) { extern __shared__ int s[]; *p = s[*p]; }");
	EXPECT_EQ(32, kernel_note("k.elf", "k").vmem_size);
	write_file("k.c", INCLUDE "extern ACCEL_VMEM int s; ACCEL_KERNEL void k(void) { s++; }");
	EXPECT_NE(NULL, strstr(ACCEL_CC("k.c", "-o", "k.elf").err, "undefined symbol: s"));
}

TEST_F(notes, ask_for_exact_flags_if_code_reads_them)
{
	ASSERT_BUILDS("k.c", "#include <fenv.h>\n"
			     "ACCEL_KERNEL void k(int *p) { *p = fetestexcept(FE_INEXACT); }");
	EXPECT_TRUE(program_note("k.elf").flags & RVACCEL_PROGRAM_EXACT_FP_FLAGS);
	ASSERT_BUILDS("k.S", "ACCEL_KERNEL(k, ptr p)\nfrcsr t0\nsw t0, (a0)\nret");
	EXPECT_TRUE(program_note("k.elf").flags & RVACCEL_PROGRAM_EXACT_FP_FLAGS);
	ASSERT_BUILDS("k.S", "ACCEL_KERNEL(k, ptr p)\nfsflags t0, zero\nsw t0, (a0)\nret");
	EXPECT_TRUE(program_note("k.elf").flags & RVACCEL_PROGRAM_EXACT_FP_FLAGS);
}

TEST_F(notes, do_not_ask_for_exact_flags_otherwise)
{
	GString *source = g_string_new(
		"#include <complex.h>\n#include <fenv.h>\n" INCLUDE
		"int unused(void) { return fetestexcept(FE_INEXACT); }"
		"ACCEL_KERNEL void k(double *d, float *f, long double *q, double complex *z) {"
		"fesetround(FE_UPWARD); *q = *q / *d; *z = z[1] * z[2] / z[3]; printf(\"%g\", *d);");
	char **unary =
		g_strsplit("acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp "
			   "exp2 expm1 fabs floor lgamma llrint llround log log10 log1p "
			   "log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc",
			   " ", -1);
	char **binary =
		g_strsplit("atan2 fdim fmax fmin fmod hypot nextafter pow remainder", " ", -1);

	for (; *unary; unary++)
		g_string_append_printf(source, "*d = %s(*d); *f = %sf(*f); d++, f++;", *unary,
				       *unary);
	for (; *binary; binary++)
		g_string_append_printf(source, "*d = %s(*d, d[1]); *f = %sf(*f, f[1]); d++, f++;",
				       *binary, *binary);
	write_file("k.c", g_string_append(source, "}")->str);
	ASSERT_COMPILES("k.c", "-o", "k.elf");
	EXPECT_EQ(0, program_note("k.elf").flags);
	ASSERT_COMPILES("-fno-builtin", "k.c", "-o", "k.elf");
	EXPECT_EQ(0, program_note("k.elf").flags);
}

TEST_F(notes, symbols_keep_variables_and_drop_unused_code)
{
	ASSERT_BUILDS("k.c", "int only_for_the_host; const int table[] = { 1 };"
			     "void unused(void) { puts(malloc(1)); } ACCEL_KERNEL void k(void) {}"
			     "void (*const hooks[])(void) = { k };");
	EXPECT_EQ(PF_R | PF_W,
		  segment_flags("k.elf", symbol_address("k.elf", "only_for_the_host")));
	for (const char *const *name = ARGV("k", "table", "hooks"); *name; name++) {
		EXPECT_NE(0, symbol_address("k.elf", *name));
		EXPECT_EQ(PF_R | PF_X, segment_flags("k.elf", symbol_address("k.elf", *name)));
	}
	EXPECT_EQ(0, symbol_address("k.elf", "unused"));
	EXPECT_EQ(0, symbol_address("k.elf", "vfprintf"));
}

TEST_F(notes, a_variable_in_a_named_section_is_writable)
{
	ASSERT_BUILDS("k.c", "__attribute__((section(\".mine\"))) int count = 1;"
			     "ACCEL_KERNEL void k(void) { count++; }");
	EXPECT_EQ(PF_R | PF_W, segment_flags("k.elf", symbol_address("k.elf", "count")));
}

/* Frames near multiples of 2 KiB are made in several ways, some with shifts. */
TEST_F(notes, measure_frames_of_every_form)
{
	GString *source = g_string_new(INCLUDE);
	GArray *sizes = g_array_new(false, false, sizeof(uint32_t));

	for (uint32_t base = 4096; base <= 65536; base += 7 * 2048) {
		for (uint32_t size = base - 64; size < base + 2048; size += 16) {
			g_array_append_val(sizes, size);
			g_string_append_printf(
				source,
				"ACCEL_KERNEL void k%u(void) { char a[%u];"
				"__asm__ volatile(\"\" : : \"r\"(a) : \"memory\", \"s1\"); }\n",
				size, size);
		}
	}
	write_file("k.c", source->str);
	ASSERT_COMPILES("k.c", "-o", "k.elf");
	for (guint i = 0; i < sizes->len; i++) {
		uint32_t size = g_array_index(sizes, uint32_t, i);

		ASSERT_GE(kernel_note("k.elf", g_strdup_printf("k%u", size)).stack_size, size);
	}
}

TEST_F(notes, follow_an_address_past_other_instructions)
{
	write_file("a.S",
		   INCLUDE "ACCEL_KERNEL(k)\n1: auipc a0, %pcrel_hi(waits)\n"
			   "fmadd.s fa0, fa1, fa1, fa1\nmv a1, a0\n"
			   "addi a1, a1, %pcrel_lo(1b)\njr a1\n"
			   ".size k, . - k\n.globl waits\nwaits: tail accel_block_barrier\n");
	ASSERT_COMPILES("a.S", "-o", "k.elf");
	EXPECT_EQ(0, kernel_note("k.elf", "k").flags & RVACCEL_KERNEL_ONE_STACK);
}

TEST_F(notes, a_kernel_is_silent_if_it_reaches_no_printing)
{
	write_file("k.c",
		   INCLUDE "#include <stdio.h>\n"
			   "ACCEL_KERNEL void quiet(int *p) { *p = accel_shuffle(*p, 0); }"
			   "ACCEL_KERNEL void loud(int n) { printf(\"%d\", n); }"
			   "void say(void) { puts(\"a\"); }"
			   "void (*hook)(void) = say; ACCEL_KERNEL void pointer(void) { hook(); }");
	ASSERT_COMPILES("k.c", "-o", "k.elf");
	EXPECT_NE(0, kernel_note("k.elf", "quiet").flags & RVACCEL_KERNEL_SILENT);
	EXPECT_EQ(0, kernel_note("k.elf", "loud").flags & RVACCEL_KERNEL_SILENT);
	EXPECT_EQ(0, kernel_note("k.elf", "pointer").flags & RVACCEL_KERNEL_SILENT);
}

TEST_HARNESS_MAIN
