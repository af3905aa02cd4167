// SPDX-License-Identifier: MIT
/* The C library on the cores, against the host's. */
#include <float.h>
#include <math.h>

#include "kernels/runtime.h"
#include "rig.h"

enum {
	CORES = 8,
	SAMPLES = 500
};

RIG_FIXTURE(runtime);

FIXTURE_SETUP(runtime)
{
	ASSERT_OK(rig_open(KERNELS "/runtime.elf"));
	ASSERT_OK(rig_resize_group(1));
}

/* The reference is long double, so its own error does not count. */
static const struct function {
	const char *kernel;
	double low, high, allowed;
	long double (*unary)(long double);
	long double (*binary)(long double, long double);
} functions[] = {
#define UNARY(name, ...) { "math_" #name, __VA_ARGS__, .unary = name##l },
#define BINARY(name, ...) { "math_" #name, __VA_ARGS__, .binary = name##l },
	UNARY_FUNCTIONS(UNARY) BINARY_FUNCTIONS(BINARY)
};

static bool is_close(double result, long double exact, int digits, double allowed)
{
	if (isnan(exact) || isinf(exact) || exact == 0)
		return isnan(exact) ? isnan(result) : result == exact;
	return fabsl(result - exact) <= ldexpl(fmax(allowed, 0.5), ilogbl(exact) + 1 - digits);
}

TEST_F(runtime, libm_agrees_with_the_hosts)
{
	static const double special[] = { 0, 1, -1, 0.5, 2.5, INFINITY, -INFINITY, NAN };
	struct sample *samples = rig.memory;
	GRand *random = g_rand_new_with_seed(1);

	for (const struct function *f = functions; f < functions + G_N_ELEMENTS(functions); f++) {
		for (size_t i = 0; i < SAMPLES; i++) {
			samples[i].x = (float)g_rand_double_range(random, f->low, f->high);
			samples[i].y = (float)g_rand_double_range(random, f->low, f->high);
			if (i < G_N_ELEMENTS(special))
				samples[i].x = special[i];
		}
		ASSERT_OK(RUN(f->kernel, ACCEL_ARG_U32(SAMPLES)));
		for (const struct sample *s = samples; s < samples + SAMPLES; s++) {
			long double exact = f->unary ? f->unary(s->x) : f->binary(s->x, s->y);

			EXPECT_TRUE(is_close(s->as_double, exact, DBL_MANT_DIG, f->allowed) &&
				    is_close(s->as_float, exact, FLT_MANT_DIG, f->allowed))
			TH_LOG("%s(%a, %a) gives %a and %a, not %La", f->kernel, s->x, s->y,
			       s->as_double, s->as_float, exact);
		}
	}
}

TEST_F(runtime, halves_round_as_the_hosts_do)
{
	static const double special[] = {
		0,	 -0.0,	  65504,     65519,	65520,	   1e9,		-INFINITY,
		0x1p-24, 0x1p-25, 0x1.8p-24, 0x1.002p0, 0x1.006p0, 0x1.ffep-15, 0x1.0020000001p0,
		1e-300,
	};
	struct sample *samples = rig.memory;
	GRand *random = g_rand_new_with_seed(1);

	for (size_t i = 0; i < SAMPLES; i++)
		samples[i].x = i < G_N_ELEMENTS(special) ?
				       special[i] :
				       ldexp(g_rand_double_range(random, -1, 1), (int)i % 44 - 26);
	ASSERT_OK(RUN("to_half_and_back", ACCEL_ARG_U32(SAMPLES)));
	for (const struct sample *s = samples; s < samples + SAMPLES; s++) {
		volatile float single = s->x;
		volatile _Float16 from_double = s->x, from_float = single;

		EXPECT_TRUE(s->as_double == from_double && s->as_float == from_float &&
			    !signbit(s->as_double) == !signbit(s->x))
		TH_LOG("%a gives %a and %a", s->x, s->as_double, s->as_float);
	}
}

TEST_F(runtime, memory_functions_agree_with_the_hosts)
{
	unsigned char bytes[MOVES_SIZE];

	ASSERT_OK(RUN("shuffle"));
	EXPECT_EQ(shuffle_memory(bytes), *(uint64_t *)rig.memory);
}

TEST_F(runtime, strings_format_and_parse)
{
	ASSERT_OK(RUN("use_strings", ACCEL_ARG_I32(-12)));
	EXPECT_STREQ("-25 12 apples", rig.memory);
	EXPECT_STREQ("", rig.output->str);
}

TEST_F(runtime, printf_formats_as_the_hosts_does)
{
	GString *expected = g_string_new(NULL);

#define APPEND(...) g_string_append_printf(expected, __VA_ARGS__)
	FORMATS(APPEND);
	ASSERT_OK(RUN("print_formats"));
	EXPECT_STREQ(expected->str, rig.output->str);
}

TEST_F(runtime, every_way_to_print_shares_a_line)
{
	const int *results = rig.memory;

	ASSERT_OK(RUN("print_every_way"));
	EXPECT_STREQ("one 2 three four 5 six\nunfinished\n", rig.output->str);
	EXPECT_EQ(2, rig.lines);
	EXPECT_EQ(4, results[0]);
	EXPECT_EQ('2', results[1]);
	EXPECT_LE(0, results[2]);
	EXPECT_EQ(2, results[3]);
	EXPECT_EQ(3, results[4]);
	EXPECT_LE(0, results[5]);
}

TEST_F(runtime, a_flood_from_all_cores_arrives_in_whole_lines)
{
	const uint32_t lines = 2000;
	unsigned int next[CORES] = { 0 };

	ASSERT_OK(rig_resize_group(CORES));
	ASSERT_OK(RUN("print_lines", ACCEL_ARG_U32(lines)));
	for (char *line = strtok(rig.output->str, "\n"); line; line = strtok(NULL, "\n")) {
		unsigned int core = (line[0] - '0') & (CORES - 1);

		ASSERT_STREQ(g_strdup_printf("%u %u %060u", core, next[core]++, core), line);
	}
	EXPECT_EQ(CORES * lines, rig.lines);
}

TEST_F(runtime, a_true_assertion_is_silent)
{
	ASSERT_OK(RUN("check_core", ACCEL_ARG_U32(1)));
	EXPECT_EQ(1, *(uint32_t *)rig.memory);
	EXPECT_STREQ("", rig.output->str);
}

TEST_F(runtime, a_false_assertion_says_where_and_faults)
{
	struct accel_fault fault = { .size = sizeof(fault) };

	ASSERT_OK(rig_resize_group(CORES));
	EXPECT_GT(0, RUN("check_core", ACCEL_ARG_U32(5)));
	ASSERT_OK(accel_group_get_fault(rig.group, &fault));
	EXPECT_EQ(ACCEL_FAULT_ABORT, fault.kind);
	EXPECT_EQ(5, fault.core);
	EXPECT_STREQ("checked.c:1002: check_core: assertion failed: "
		     "accel_core_index() != unwanted\n",
		     rig.output->str);
}

TEST_F(runtime, abort_faults)
{
	struct accel_fault fault = { .size = sizeof(fault) };

	EXPECT_GT(0, RUN("give_up"));
	ASSERT_OK(accel_group_get_fault(rig.group, &fault));
	EXPECT_EQ(ACCEL_FAULT_ABORT, fault.kind);
}

TEST_F(runtime, a_large_frame_gets_its_stack)
{
	ASSERT_OK(RUN("use_stack"));
	EXPECT_EQ(10, *(uint64_t *)rig.memory);
}

TEST_F(runtime, cxx_has_virtual_calls_and_statics_that_initialise_once)
{
	const uint32_t *out = rig.memory;

	ASSERT_OK(rig_resize_group(CORES));
	ASSERT_OK(RUN("shapes::measure<int>", ACCEL_ARG_I32(6)));
	EXPECT_EQ(1, out[0]);
	for (unsigned int core = 0; core < CORES; core++)
		EXPECT_EQ(100 + 18, out[1 + core]);
}

TEST(a_program_that_reads_float_flags_gets_them)
{
	float *out;

	ASSERT_OK(rig_open(KERNELS "/flags.elf"));
	ASSERT_OK(rig_resize_group(1));
	out = rig.memory;
	for (int divisor = 0; divisor < 2; divisor++) {
		out[0] = 1;
		ASSERT_OK(RUN("divide", ACCEL_ARG_F32(divisor)));
		EXPECT_EQ(!divisor, (int)out[1]);
	}
}

TEST_HARNESS_MAIN
