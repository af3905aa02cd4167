// SPDX-License-Identifier: MIT
/* libaccel-il's text: whatever it accepts it prints, and reads back as the same stream. */
#include <accel-il.h>

#include "cases.h"
#include "fuzz.h"

/* Declarations for the cases to use, and the instructions that no case has. */
static const char *const openings[] = {
	"",
	"dcl_resource_id(0)_type(2d, unnorm)_fmt(uint)\ndcl_resource_id(1)_type(1d)\n"
	"dcl_input_usage(color) i4\ndcl_cb cb0[3]\ndcl_indexed_temp_array x0[4]\n",
	"dcl_literal l0, 1, -2.5, 0x3, nan\ndclpi_import(00*1) vWinCoord0\ndcl_output o0\n"
	"mov o0, vWinCoord0\nfunc 1\nret\nendfunc\ncall 1\n",
	"dcl_num_thread_per_group 16, 4\ndcl_lds_size_per_thread 8\n"
	"lds_write_vec_offset(4) mem.x, vTid.w\nfence_lds\nlds_read_vec r1, r0.x0\n",
};

struct forms {
	char *text;
	char *source; /* NULL if the stream is incomplete */
};

/* Returns whether all of the text was accepted. */
static gboolean read_text(const char *text, struct forms *forms)
{
	struct accel_il *code;
	int error;

	g_assert_cmpint(accel_il_create(&code), ==, 0);
	error = accel_il_emit(code, "%s", text);
	if (error)
		g_assert_true(g_str_has_prefix(accel_last_error(), "instruction "));
	g_assert_cmpint(accel_il_print(code, &forms->text), ==, 0);
	if (!accel_il_check(code))
		g_assert_cmpint(accel_il_lower(code, &forms->source), ==, 0);
	accel_il_free(code);
	return !error;
}

static void forms_free(struct forms *forms)
{
	free(forms->text);
	free(forms->source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	struct forms first = { 0 }, second = { 0 };
	const gboolean accepted = read_text(text, &first);

	if (!read_text(first.text, &second))
		g_error("%s, in:\n%s", accel_last_error(), first.text);
	g_assert_cmpstr(first.text, ==, second.text);
	if (accepted)
		g_assert_cmpstr(first.source, ==, second.source);
	forms_free(&first);
	forms_free(&second);
	return 0;
}

/* Besides the usual mutations, adds the code of one of the il suite's cases after some line. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned int seed)
{
	static const struct case_table *const tables[] = { &float_cases, &integer_cases,
							   &operand_cases, &control_cases,
							   &memory_cases };
	const uint64_t noise = seed * 0x9e3779b97f4a7c15 >> 8;
	struct input input = { (const uint8_t *)&noise, sizeof(noise) };
	const struct case_table *table = TAKE_FROM(&input, tables);
	g_autoptr(GString) text = NULL;
	size_t place;

	if (!take_one_in(&input, 4))
		return LLVMFuzzerMutate(data, size, most);
	text = take_one_in(&input, 8) ? g_string_new(TAKE_FROM(&input, openings)) :
					g_string_new_len((const char *)data, size);
	place = take_one_in(&input, 2) ? text->len : seed % (text->len + 1);
	place += strcspn(text->str + place, "\n");
	g_string_insert(text, place, table->cases[take_below(&input, table->count)].code);
	g_string_insert_c(text, place, '\n');
	size = MIN(text->len, most);
	memcpy(data, text->str, size);
	return size;
}
