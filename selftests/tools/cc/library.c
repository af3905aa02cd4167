// SPDX-License-Identifier: MIT
/* How C++'s standard headers mix with the device's, and what they refuse. */
#include <kselftest_harness.h>

#include "program.h"

#define CUDA "#include <accel/cuda.h>\n"
#define KERNEL(body) "ACCEL_KERNEL void k(char *p, int n) { " body " }\n"
#define STRICT "-Wall", "-Wextra", "-Wpedantic"

/* <compare> declares names that are macros in C's <math.h>, and does not include that. */
#define STANDARD_HEADERS                                                                   \
	"#include <compare>\n#include <algorithm>\n#include <cmath>\n#include <complex>\n" \
	"#include <cstring>\n#include <bitset>\n#include <numeric>\n"

DIRECTORY_FIXTURE(library)

static void check_mixture(const char *first, const char *second, const char *standard)
{
	static const char uses[] =
		"using namespace std;\n"
		"template <class T> bool tests(T x)\n"
		"{ return isnan(x) || std::isinf(x) || signbit(x) || isnormal(x) || isless(x, 1); }\n"
		"bool all() { return tests(1) || tests(1.f) || tests(1.) || tests(1.L); }\n"
		"static_assert(__is_same(float, decltype(sin(1.f) + fma(1.f, 1.f, 1.f))));\n"
		"static_assert(__is_same(double, decltype(pow(1.f, 2))));\n"
		"static_assert(__is_same(bool, decltype(isnan(1.))));\n"
		/* std::min() would give a reference. */
		"static_assert(__is_same(float, decltype(min(1.f, 2.f))));\n"
		"auto root(complex<float> z) { return sqrt(z) * abs(z) + float(max(1, 2)); }\n";

	write_file("k.cc", g_strconcat(first, second, uses, NULL));
	ASSERT_COMPILES(standard, STRICT, "-O0", "-c", "k.cc");
}

TEST_F(library, the_devices_headers_come_before_or_after)
{
	check_mixture(CUDA, STANDARD_HEADERS, "-std=c++20");
	check_mixture(STANDARD_HEADERS, CUDA, "-std=gnu++17");
}

TEST_F(library, stdatomic_h_is_cs)
{
	write_file("k.cc", "#include <algorithm>\n#include <stdatomic.h>\n#include <memory>\n"
			   "int next(atomic_int *a) { return atomic_fetch_add(a, 1); }\n");
	ASSERT_COMPILES(STRICT, "-c", "k.cc");
}

TEST_F(library, the_devices_headers_do_not_parse_libcxx)
{
	struct result result;

	write_file("k.cc", CUDA "#include <accel/sequence.h>\n");
	result = ACCEL_CC("-H", "-c", "k.cc");
	ASSERT_EQ(0, result.status);
	EXPECT_CONTAINS(result.err, "/stdlib.h");
	EXPECT_LACKS(result.err, "__config");
}

/* Release 0.2 compiled all of this, and gave the same types. */
TEST_F(library, the_global_namespace_has_cs_functions)
{
	write_file("k.cc", INCLUDE
		   "#include <cassert>\n#include <cfloat>\n#include <climits>\n#include <cmath>\n"
		   "#include <cstddef>\n#include <cstdint>\n#include <cstdio>\n#include <cstdlib>\n"
		   "#include <cstring>\n#include <new>\n#include <complex.h>\n#include <math.h>\n"
		   "float abs(float); float sqrt(float); enum { SIZE = 64 };\n"
		   "char *colon(const char *text) { return std::strchr(text, ':'); }\n"
		   "double length(_Complex double z) { return cabs(z); }\n"
		   "div_t halve(long n) { return div(n, 2L); }\n"
		   "double narrow(_Float16 x)\n"
		   "{ return exp(x) + std::exp(x) + std::pow(x, x) + std::isnan(x); }\n"
		   "double (*sine)(double) = std::sin;\n"
		   "auto cosine = cos;\n"
		   "static_assert(__is_same(double, decltype(sin(1.f))));\n"
		   "static_assert(__is_same(float, decltype(std::sin(1.f))));\n"
		   "static_assert(__is_same(double, decltype(std::sqrt(SIZE))));\n"
		   "static_assert(isnan(NAN) && isinf(-HUGE_VAL));\n");
	ASSERT_COMPILES("-Wall", "-Wextra", "-c", "k.cc");
}

TEST_F(library, std_has_cxxs_overloads_without_the_devices_headers)
{
	write_file("k.cc", "#include <math.h>\n#include <cmath>\n"
			   "static_assert(__is_same(long double, decltype(std::sin(1.L))));\n"
			   "static_assert(__is_same(float, decltype(std::abs(1.f))));\n"
			   "static_assert(__is_same(ldiv_t, decltype(std::div(1L, 1L))));\n"
			   "int kind(float x) { return std::fpclassify(x); }\n");
	ASSERT_COMPILES(STRICT, "-c", "k.cc");
}

static void expect_refusal(const char *source, const char *message)
{
	struct result result;

	write_file("k.cc", g_strconcat(INCLUDE, source, NULL));
	result = ACCEL_CC("k.cc", "-o", "k.elf");
	EXPECT_NE(0, result.status);
	EXPECT_CONTAINS(result.err, message);
}

TEST_F(library, what_needs_a_heap_is_refused)
{
	expect_refusal("#include <string>\n" KERNEL("std::string(p).append(n, 'x').copy(p, n);"),
		       "cores have no heap");
}

TEST_F(library, what_needs_an_operating_system_is_refused)
{
	expect_refusal("#include <iostream>\n",
		       "<iostream> is not available: cores have no streams");
	expect_refusal("#include <fstream>\n", "<fstream> is not available: cores have no files");
	expect_refusal("#include <thread>\n", "<thread> is not available: cores have no operating");
}

TEST_HARNESS_MAIN
