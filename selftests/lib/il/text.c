// SPDX-License-Identifier: MIT
/* Reading and printing assembly. The tables of cases supply every instruction. */
#include "il_rig.h"

#define SEED 1
#define MUTANTS 20000

static const struct case_table *const tables[] = { &float_cases, &integer_cases, &operand_cases,
						   &control_cases, &memory_cases };

IL_FIXTURE(text);

static char *print(struct accel_il *code)
{
	char *text;

	ACCEL_CHECK(accel_il_print(code, &text));
	return text;
}

static char *reprint(const char *text)
{
	g_autoptr(code_t) code = code_new();

	return accel_il_emit(code, "%s", text) ? g_strdup(accel_last_error()) : print(code);
}

/* What is read back must print the same, and be the same kernel. */
static void expect_reads_back(struct accel_il *code)
{
	g_autofree char *text = print(code), *again = NULL, *source = NULL, *other = NULL;
	g_autoptr(code_t) copy = code_new();

	ASSERT_EQ(0, accel_il_emit(copy, "%s", text))
	TH_LOG("%s\n%s", accel_last_error(), text);
	again = print(copy);
	ASSERT_STREQ(text, again);
	if (!accel_il_lower(code, &source)) {
		ASSERT_OK(accel_il_lower(copy, &other));
		ASSERT_STREQ(source, other);
	}
}

TEST_F(text, every_case_reads_back)
{
	memory_cases_prepare(self->code, self->device);
	control_cases_prepare(self->code);
	accel_il_emit(self->code, "dcl_output o0");
	for (size_t table = 0; table < ACCEL_COUNT(tables); table++)
		for (size_t i = 0; i < tables[table]->count; i++)
			accel_il_emit(self->code, "%s", tables[table]->cases[i].code);
	ASSERT_OK(accel_il_check(self->code));
	expect_reads_back(self->code);
}

TEST_F(text, acquired_registers_and_literals_read_back)
{
	const char *sum = accel_il_acquire(self->code);

	accel_il_emit(self->code, "add %s, %s, 0.1", sum,
		      accel_il_literal_float(self->code, 1, 2, 3, 1e-40f));
	accel_il_emit(self->code, "mov g[%s.y], %s", sum,
		      accel_il_literal_int(self->code, -1, 0x7fc00001, 0, 1));
	ASSERT_OK(accel_il_release(self->code, sum));
	expect_reads_back(self->code);
}

TEST_F(text, equal_literals_are_declared_once)
{
	const char *ones = accel_il_literal_float(self->code, 1, 1, 1, 1);
	const uint32_t one = float_bits(1);

	EXPECT_STREQ(ones, accel_il_literal_int(self->code, one, one, one, one));
	EXPECT_STRNE(ones, accel_il_literal_int(self->code, one, one, one, 1));
	EXPECT_STRNE(accel_il_literal_float(self->code, 0, 0, 0, 0),
		     accel_il_literal_float(self->code, 0, 0, 0, -0.0f));
	for (int i = 0; i < ACCEL_IL_MAX_REGISTERS; i++)
		ASSERT_OK(accel_il_emit(self->code, "add r0, r0, 2"));
}

TEST(instructions_are_printed_with_their_numbers)
{
	g_autofree char *text = reprint("; a comment\nadd r0, r0, 1\n\nmul_sat r2.x, r0, r1.wzyx");

	EXPECT_TRUE(g_regex_match_simple(
		"^ *1: +add +r0, r0, .*\n *2: +mul_sat +r2\\.x_*, r0, r1\\.wzyx$", text,
		G_REGEX_MULTILINE, 0))
	TH_LOG("%s", text);
}

TEST(text_is_read_however_it_was_saved)
{
	static const char *const texts[] = {
		"\xef\xbb\xbf"
		"add r0, r1, g[r2.x + 1]\r\nmov r1, (1, 2)\r\n",
		"\n\n\t add\tr0 ,r1 ,  g[ r2.x+1 ] \t\n   \nmov r1,( 1,2 )",
		"; caf\xc3\xa9\r\nadd r0, r1, g[r2 + 1] ; mov r5, r6\nmov r1, (1, 2);\n;",
		"  7: add r0.xyzw, r1.xyzw, g[r2.x + 1]\n3:mov r1, (1, 2, 2, 2)\n",
	};
	g_autofree char *clean = reprint("add r0, r1, g[r2.x + 1]\nmov r1, (1, 2)\n");

	ASSERT_NE(NULL, strstr(clean, "mov"));
	for (size_t i = 0; i < ACCEL_COUNT(texts); i++) {
		g_autofree char *text = reprint(texts[i]);

		EXPECT_STREQ(clean, text);
	}
}

static void mutate(GRand *generator, GString *text)
{
	static const char *const pieces[] = { "_",    ".",     ",",	"(",	")",   "[",
					      "]",    "-",     "+",	" ",	"\n",  ";",
					      ":",    "0",     "1",	"9",	"x",   "w",
					      "\xff", "\r",    "_neg",	"_abs", "_x2", "_sat",
					      "_bx2", "0x",    "e9",	"nan",	"inf", "2147483648",
					      "aL",   "g[r0]", "l1000", "r1000" };
	const size_t place = g_rand_int_range(generator, 0, text->len + 1);
	const size_t length = g_rand_int_range(generator, 0, 3);

	g_string_erase(text, place, MIN(length, text->len - place));
	if (g_rand_int_range(generator, 0, 4))
		g_string_insert(text, place,
				pieces[g_rand_int_range(generator, 0, ACCEL_COUNT(pieces))]);
}

TEST(mutated_text_is_refused_or_reads_back)
{
	static const char *const declarations[] = {
		"dcl_resource_id(0)_type(2d, unnorm)_fmt(uint)_fmty(unorm)\n",
		"dcl_cb cb0[3]\ndcl_indexed_temp_array x0[4]\ndcl_output_usage(color) o0\n",
		"dcl_num_thread_per_group 16, 4\ndcl_lds_size_per_thread 8\ndclpi_import(00-1) v0\n",
		"lds_write_vec_offset(0) mem.xy, r0\nfence_lds\nlds_read_vec_sharing(rel) r0, r1\n",
	};
	g_autoptr(GRand) generator = g_rand_new_with_seed(SEED);
	unsigned int accepted = 0;

	for (int i = 0; i < MUTANTS; i++) {
		const struct case_table *table = tables[i % ACCEL_COUNT(tables)];
		g_autoptr(GString) text = g_string_new(declarations[i % ACCEL_COUNT(declarations)]);
		g_autoptr(code_t) code = code_new();
		int result;

		g_string_append(text,
				table->cases[g_rand_int_range(generator, 0, table->count)].code);
		do
			mutate(generator, text);
		while (!g_rand_int_range(generator, 0, 3));

		result = accel_il_emit(code, "%s", text->str);
		ASSERT_TRUE(!result || result == -EINVAL || result == -E2BIG);
		accepted += !result;
		/* After an error, this is what came before it. */
		expect_reads_back(code);
	}
	EXPECT_LT(MUTANTS / 50, accepted);
	EXPECT_GT(MUTANTS / 2, accepted);
}

TEST_HARNESS_MAIN
