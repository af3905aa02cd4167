// SPDX-License-Identifier: MIT
/* Runs each case as a thread of its own, which a switch sends to the case's code. */
#include "cases.h"

#include <float.h>
#include <kselftest.h>
#include <math.h>

#define TOLERANCE 1e-6f
#define FIRST_INPUT 12

static const uint32_t untouched[LANES] = { 0xdead0000, 0xdead0001, 0xdead0002, 0xdead0003 };

union value {
	uint32_t bits[LANES];
	float floats[LANES];
	double doubles[LANES / 2];
};

/* Returns how many lanes the word takes. */
static unsigned int parse_word(const char *word, unsigned int lane, union value *value)
{
	word += strspn(word, "~=");
	if (word[0] == 'd') {
		value->doubles[lane / 2] = strtod(word + 1, NULL);
		return 2;
	}
	if (word[0] == '_')
		value->bits[lane] = untouched[lane];
	else if (strstr(word, "max"))
		value->floats[lane] = word[0] == '-' ? -FLT_MAX : FLT_MAX;
	else if (strpbrk(word, ".np"))
		value->floats[lane] = strtof(word, NULL);
	else
		value->bits[lane] = strtoll(word, NULL, 0);
	return 1;
}

static union value parse_value(const char *text)
{
	g_auto(GStrv) words = g_strsplit(text, " ", 0);
	union value value;

	for (unsigned int lane = 0, i = 0; lane < LANES; i += !!words[i + 1])
		lane += parse_word(words[i], lane, &value);
	return value;
}

static bool word_matches(const char *word, unsigned int lane, unsigned int lanes,
			 const union value *wanted, const union value *seen)
{
	if (!strcmp(word, "dnan"))
		return isnan(seen->doubles[lane / 2]);
	if (!strcmp(word, "nan"))
		return isnan(seen->floats[lane]);
	if (word[0] == '=')
		return seen->floats[lane] == wanted->floats[lane];
	if (word[0] == '~')
		return fabsf(seen->floats[lane] - wanted->floats[lane]) <=
		       TOLERANCE * fabsf(wanted->floats[lane]);
	return !memcmp(&seen->bits[lane], &wanted->bits[lane], lanes * sizeof(uint32_t));
}

static bool matches(const char *expected, const union value *seen)
{
	g_auto(GStrv) words = g_strsplit(expected, " ", 0);
	union value wanted;

	for (unsigned int lane = 0, i = 0; lane < LANES; i += !!words[i + 1]) {
		const unsigned int lanes = parse_word(words[i], lane, &wanted);

		if (!word_matches(words[i], lane, lanes, &wanted, seen))
			return false;
		lane += lanes;
	}
	return true;
}

static void report(const struct il_case *test, const union value *seen)
{
	g_autoptr(GString) name = g_string_new(test->code);
	const bool passed = matches(test->expected, seen);

	g_string_replace(name, "\n", " | ", 0);
	for (unsigned int i = 0; i < CASE_SOURCES && test->sources[i]; i++)
		g_string_append_printf(name, " (%s)", test->sources[i]);
	if (!passed) {
		ksft_print_msg("expected %s\n", test->expected);
		for (unsigned int lane = 0; lane < LANES; lane++)
			ksft_print_msg("  %c is %#x, or %.9g\n", "xyzw"[lane], seen -> bits[lane],
				       seen -> floats[lane]);
	}
	ksft_test_result(passed, "%s\n", name->str);
}

static union value *bind_row(struct accel_il *code, struct accel_device *device, const char *name,
			     size_t width)
{
	struct accel_buffer *buffer;
	union value *row;

	ACCEL_CHECK(accel_il_alloc_remote(device, ACCEL_TYPE_U32, LANES, width, 1, &buffer,
					  (void **)&row));
	ACCEL_CHECK(accel_il_bind(code, name, buffer));
	return row;
}

void cases_run(struct accel_il *code, struct accel_device *device, const GArray *cases)
{
	const struct il_case *tests = (const struct il_case *)cases->data;
	union value *inputs[1 + CASE_SOURCES], *results;

	ksft_print_header();
	ksft_set_plan(cases->len);

	accel_il_emit(code, "dcl_output o0");
	results = bind_row(code, device, "o0", cases->len);
	for (unsigned int i = 0; i < ACCEL_COUNT(inputs); i++) {
		g_autofree char *name = g_strdup_printf("i%u", FIRST_INPUT + i);

		accel_il_emit(code, "dcl_input %s\nmov r%u, %s", name, i, name);
		inputs[i] = bind_row(code, device, name, cases->len);
	}

	accel_il_emit(code, "switch vaTid.x");
	for (unsigned int i = 0; i < cases->len; i++) {
		memcpy(inputs[0][i].bits, untouched, sizeof(untouched));
		for (unsigned int source = 0; source < CASE_SOURCES; source++)
			inputs[1 + source][i] = parse_value(tests[i].sources[source] ?: "0");

		/* Neighbours with the same code share it. */
		accel_il_emit(code, "case %u", i);
		if (i + 1 == cases->len || strcmp(tests[i].code, tests[i + 1].code) != 0)
			ACCEL_CHECK(accel_il_emit(code, "%s\nbreak", tests[i].code));
	}
	accel_il_emit(code, "endswitch\nmov o0, r0\nend");
	ACCEL_CHECK(accel_il_run(code, device, ACCEL_IL_DOMAIN(0, 0, cases->len, 1)));

	for (unsigned int i = 0; i < cases->len; i++)
		report(&tests[i], &results[i]);
	ksft_finished();
}
