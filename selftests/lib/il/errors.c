// SPDX-License-Identifier: MIT
/* Bad instructions, limits, and how errors stick. Nothing here is built. */
#include "il_rig.h"

/* Instructions 1 to 5, which come before each bad one. */
static const char prologue[] = "dcl_resource_id(0)_type(2d)\n"
			       "; Neither this line nor the next counts.\n"
			       "\n"
			       "dcl_cb cb0[4]\n"
			       "dcl_indexed_temp_array x0[4]\n"
			       "dcl_literal l0, 1, 2, 3, 4\n"
			       "add r0, r0, 1.5\n";
#define PROLOGUE_LENGTH 5

IL_FIXTURE(errors);

/* The last line of each text must be refused, by its number and its text. */
static void expect_refused(const char *const *texts)
{
	for (; *texts; texts++) {
		g_auto(GStrv) lines = g_strsplit(*texts, "\n", 0);
		const unsigned int count = g_strv_length(lines);
		g_autoptr(code_t) code = code_new();
		int result;

		ASSERT_OK(accel_il_emit(code, "%s", prologue));
		result = accel_il_emit(code, "%s", *texts);
		EXPECT_TRUE(result == -EINVAL && error_names_instruction(PROLOGUE_LENGTH + count) &&
			    strstr(accel_last_error(), lines[count - 1]))
		TH_LOG("'%s' gives %d: %s", *texts, result, result ? accel_last_error() : "");
	}
}

#define EXPECT_REFUSED(...) expect_refused((const char *const[]){ __VA_ARGS__, NULL })

TEST(bad_names_and_operand_counts)
{
	EXPECT_REFUSED("frobnicate r0, r0", "movv r0, r0", "mov", "mov r0", "mov r0,", "mov r0 r1",
		       "mov r0, r1, r2", "mov r0,, r1", "add r0, r1", "mad r0, r1, r2", "ret r0",
		       "mov r0, r1 r2", "mov r0, q1", "mov r0, r", "mov r-1, r0", "mov r0, %s%n",
		       "call", "call r0");
}

TEST(bad_swizzles_and_masks)
{
	EXPECT_REFUSED("mov r0, r1.q", "mov r0, r1.", "mov r0, r1.xyzwx", "mov r0, r1.x2",
		       "mov r0, r1.x_z", "mov r0, r1.x.y", "mov r0, r1.X", "mov r0., r1",
		       "mov r0.yx, r1", "mov r0.xx, r1", "mov r0.xyzw_, r1", "mov r0.q, r1",
		       "mov r0.__y, r1");
}

TEST(bad_modifiers)
{
	EXPECT_REFUSED("mov r0, r1_frob", "mov r0, r1_divcomp(x)", "mov r0, r1_divcomp",
		       "mov r0, r1_neg(q)", "mov r0, r1_neg(x", "mov r0, r1_neg()",
		       "mov r0, r1_sat", "mov -r0, r1", "mov r0_abs, r1", "iadd r0, r1_abs, r2",
		       "iadd r0, r1, r2_x2", "itof r0, r1_bias", "dadd r0, r1_invert, r2",
		       "dadd r0, r1, r2_sign", "iadd_sat r0, r1, r2", "ftoi_x2 r0, r1",
		       "eq_sat r0, r1, r2", "dadd_d2 r0, r1, r2", "mov_x2_x4 r0, r1",
		       "mov_x3 r0, r1");
}

TEST(bad_fields)
{
	EXPECT_REFUSED("ifc r0, r1", "ifc_relop(xx) r0, r1", "ifc_relop() r0, r1",
		       "ifc_relop r0, r1", "ifc_relop(eq r0, r1", "ifc_relop(eq)_relop(ne) r0, r1",
		       "cmp r0, r1, r2, r3", "cmp_relop(eq)_cmpval(x) r0, r1, r2, r3",
		       "if_logical r0", "if_logical_logicop(gt) r0", "add_relop(eq) r0, r1, r2",
		       "sqrt_zeroop(zero) r0, r1", "div_zeroop(one) r0, r1, r2",
		       "dcl_output_usage(depth) o0", "sample r0, r1",
		       "sample_resource(0)_offset(128) r0, r1",
		       "load_resource(0)_offset(0, -129) r0, r1",
		       "load_resource(0)_offset(1, 2, 3, 4) r0, r1",
		       "lds_read_vec_sharing(all) r0, r1", "lds_write_vec_offset(2) mem, r0",
		       "lds_write_vec_offset(4) mem, r0", "lds_write_vec_offset(-4) mem, r0",
		       "fence_all", "dclpi_import(002-) v0", "dclpi_import(00---) v0");
}

TEST(bad_numbers)
{
	EXPECT_REFUSED("iadd r0, r0, 1.5", "iadd r0, r0, 4294967296", "iadd r0, r0, -2147483649",
		       "mov r0, 0x100000000", "mov r0, 99999999999999999999999", "mov r0, ()",
		       "mov r0, (1, 2, 3, 4, 5)", "mov r0, (1, 2", "mov r0, 1.0.0", "mov r0, 12abc",
		       "dcl_literal l1, r0, 1, 2, 3", "dcl_literal l1, 1, 2, 3, 4, 5");
}

TEST(bad_registers_and_indices)
{
	EXPECT_REFUSED("mov l0, r0", "mov i0, r0", "mov cb0[0], r0", "mov vaTid, r0",
		       "mov vTid, r0", "mov 1, r0", "mov a0, r0", "mova r0, r1", "mova a1, r1",
		       "loop r0\nmov aL, r0", "mov r0, aL", "whileloop\nmov r0, g[aL]",
		       "mov mem, r0", "mov r0, mem", "lds_write_vec r0, r1", "mov r0, g",
		       "mov r0, cb0", "mov r0, r1[0]", "mov r0, g[]", "mov r0, g[1",
		       "mov r0, g[1.5]", "mov r0, g[r0.xy]", "mov r0, g[r0.1]", "mov r0, g[r0 +]",
		       "mov r0, g[r0 + r1]", "mov r0, g[g[0]]", "mov r0, g[i0]", "mov r0, cb0[4]",
		       "mov r0, cb0[-1]", "mov x0[4], r0", "transpose g[0], r0",
		       "transpose r0, l0");
}

TEST(undeclared_registers)
{
	EXPECT_REFUSED("mov r0, i1", "mov o0, r0", "mov r0, cb1[0]", "mov x1[0], r0", "mov r0, l1",
		       "mov r0, g[l1.x]", "mov r0, v0", "mov r0, vWinCoord0",
		       "sample_resource(1) r0, r1", "load_resource(1) r0, r1",
		       "resinfo_resource(1) r0");
}

TEST(bad_declarations)
{
	EXPECT_REFUSED("dcl_input i0", "dcl_cb cb0[4]", "dcl_literal l0, 1, 2, 3, 4",
		       "dcl_indexed_temp_array x0[4]", "dcl_output o0\ndcl_output o0",
		       "dcl_output i1", "dcl_input o0", "dcl_input r0", "dclpi i1", "dcl_cb x1[4]",
		       "dcl_cb cb1", "dcl_cb cb1[0]", "dcl_cb cb1[r0]",
		       "dcl_literal r0, 1, 2, 3, 4", "dcl_resource_id(1)", "dcl_resource_type(2d)",
		       "dcl_resource_id(1)_type(3d)", "dcl_resource_id(1)_type(2d, wrap)",
		       "dcl_resource_id(1)_type(2d)_fmt(srgb)",
		       "dcl_resource_id(1)_type(2d)_fmtx(half)", "dcl_num_thread_per_group 0",
		       "dcl_num_thread_per_group 4, -1", "dcl_lds_size_per_thread 6");
}

TEST(unbalanced_control_flow)
{
	EXPECT_REFUSED("else", "endif", "endloop", "endswitch", "endfunc", "break", "continue",
		       "case 1", "default", "breakc_relop(eq) r0, r1", "continue_logicalz r0",
		       "if_logicalz r0\nendloop", "if_logicalz r0\nelse\nelse",
		       "if_logicalz r0\nbreak", "whileloop\nendif", "whileloop\nelse",
		       "loop r0\nif_logicalz r0\nendloop", "switch r0\ncase 1\ncontinue",
		       "switch r0\ncase 1\ncase 1", "switch r0\ncase -1\ncase 0xffffffff",
		       "switch r0\ndefault\ndefault", "switch r0\ncase 1\nif_logicalz r0\ncase 2",
		       "switch r0\ncase r1", "whileloop\nfunc 1", "func 1\nfunc 2",
		       "func 1\nendfunc\nfunc 1", "func 1\nwhileloop\nendfunc", "end\nmov r0, r1",
		       "end\nend");
}

TEST(what_is_incomplete_fails_the_check_until_it_is_mended)
{
	static const char *const texts[][2] = {
		{ "if_logicalz r0", "endif" }, { "whileloop", "endloop" },
		{ "loop r0", "endloop" },      { "switch r0", "endswitch" },
		{ "func 1", "endfunc" },       { "call 7", "func 7\nendfunc" },
	};

	for (size_t i = 0; i < ACCEL_COUNT(texts); i++) {
		g_autofree char *source = NULL;
		g_autoptr(code_t) code = code_new();

		ASSERT_OK(accel_il_emit(code, "mov r0, 1\n%s", texts[i][0]));
		EXPECT_EQ(-EINVAL, accel_il_lower(code, &source));
		EXPECT_TRUE(accel_il_check(code) == -EINVAL && error_names_instruction(2))
		TH_LOG("%s: %s", texts[i][0], accel_last_error());
		ASSERT_OK(accel_il_emit(code, "%s", texts[i][1]));
		EXPECT_EQ(0, accel_il_check(code));
	}
}

TEST(recursion_is_refused)
{
	static const char *const texts[] = {
		"func 1\ncall 1\nendfunc\ncall 1",
		"call 1\nfunc 1\ncall 2\nendfunc\nfunc 2\ncall 3\nendfunc\n"
		"func 3\ncall 1\nendfunc"
	};

	for (size_t i = 0; i < ACCEL_COUNT(texts); i++) {
		g_autoptr(code_t) code = code_new();

		accel_il_emit(code, "%s", texts[i]);
		EXPECT_ERROR(EINVAL, "instruction ", accel_il_check(code));
	}
}

TEST_F(errors, the_first_error_sticks)
{
	const char *held = accel_il_acquire(self->code);
	g_autofree char *first = NULL, *text = NULL, *source = NULL;
	struct accel_buffer *buffer;

	EXPECT_EQ(-EINVAL, accel_il_emit(self->code, "abs r0, r1\nmov r0, r1.q\nflr r0, r1"));
	first = g_strdup(accel_last_error());

	EXPECT_ERROR(EINVAL, first, accel_il_emit(self->code, "frc r0, r1"));
	EXPECT_ERROR(EINVAL, first, accel_il_emit(self->code, "nonsense"));
	EXPECT_ERROR(EINVAL, first, accel_il_bind(self->code, "g", NULL));
	EXPECT_ERROR(EINVAL, first, accel_il_release(self->code, held));
	EXPECT_ERROR(EINVAL, first, accel_il_lower(self->code, &source));
	EXPECT_NE(NULL, accel_il_acquire(self->code));
	EXPECT_NE(NULL, accel_il_literal_int(self->code, 1, 2, 3, 4));
	EXPECT_NE(NULL, accel_il_literal_float(self->code, 1, 2, 3, 4));

	/* Even after another failure has replaced the message. */
	EXPECT_GT(0, accel_il_alloc_local(self->device, ACCEL_TYPE_U8, 3, 1, 1, &buffer));
	EXPECT_ERROR(EINVAL, first, accel_il_check(self->code));
	EXPECT_ERROR(EINVAL, first,
		     accel_il_run(self->code, self->device, ACCEL_IL_DOMAIN(0, 0, 1, 1)));

	ASSERT_OK(accel_il_print(self->code, &text));
	EXPECT_NE(NULL, strstr(text, "abs"));
	EXPECT_FALSE(strstr(text, "mov") || strstr(text, "flr") || strstr(text, "frc"));
}

TEST_F(errors, a_released_register_cannot_be_named_until_it_is_acquired_again)
{
	const char *first = accel_il_acquire(self->code), *second = accel_il_acquire(self->code);

	EXPECT_STRNE(first, second);
	EXPECT_LE(ACCEL_IL_FIRST_ACQUIRED, strtol(first + 1, NULL, 10));
	ASSERT_OK(accel_il_release(self->code, first));
	EXPECT_STREQ(first, accel_il_acquire(self->code));
	ASSERT_OK(accel_il_emit(self->code, "mov %s, %s", first, second));
	ASSERT_OK(accel_il_release(self->code, second));
	EXPECT_ERROR(EINVAL, second, accel_il_emit(self->code, "mov r0, g[%s.x]", second));
	EXPECT_TRUE(error_names_instruction(2));
}

TEST_F(errors, a_register_that_the_text_names_is_not_handed_out)
{
	ASSERT_OK(accel_il_emit(self->code, "mov r1000, r0\ndcl_literal l1000, 1, 2, 3, 4"));
	EXPECT_STRNE("r1000", accel_il_acquire(self->code));
	EXPECT_STRNE("l1000", accel_il_literal_int(self->code, 5, 6, 7, 8));
}

TEST(only_a_held_register_can_be_released)
{
	static const char *const names[] = { "r0", "r1000", "r1001", "r99999999999", "l1000", "" };

	for (size_t i = 0; i < ACCEL_COUNT(names); i++) {
		g_autoptr(code_t) code = code_new();

		ASSERT_OK(accel_il_release(code, accel_il_acquire(code)));
		EXPECT_ERROR(EINVAL, names[i], accel_il_release(code, names[i]));
	}
}

/* Emits the format with 0, 1, 2 and so on: so many must be taken, and the next refused. */
static void expect_limit(const char *before, const char *after, int limit)
{
	g_autoptr(code_t) code = code_new();

	for (int i = 0; i < limit; i++)
		ASSERT_OK(accel_il_emit(code, "%s%d%s", before, i, after));
	EXPECT_ERROR(E2BIG, "instruction ", accel_il_emit(code, "%s%d%s", before, limit, after));
	EXPECT_EQ(-E2BIG, accel_il_check(code));
}

TEST(counts_are_limited)
{
	expect_limit("mov r0, g[", "]", ACCEL_IL_MAX_INSTRUCTIONS);
	expect_limit("loop ", "", ACCEL_IL_MAX_NESTING);
	expect_limit("func ", "\nendfunc", ACCEL_IL_MAX_FUNCTIONS);
	expect_limit("mov r0, ", "", ACCEL_IL_MAX_REGISTERS - ACCEL_IL_FIRST_ACQUIRED);
}

TEST_F(errors, temporaries_are_limited)
{
	for (int i = ACCEL_IL_FIRST_ACQUIRED; i < ACCEL_IL_MAX_REGISTERS; i++)
		accel_il_acquire(self->code);
	ASSERT_OK(accel_il_check(self->code));
	EXPECT_NE(NULL, accel_il_acquire(self->code));
	EXPECT_EQ(-E2BIG, accel_il_check(self->code));
}

TEST(numbers_and_sizes_are_limited)
{
	static const char *const texts[][2] = {
		{ "dcl_input i15", "dcl_input i16" },
		{ "dcl_output o15", "dcl_output o16" },
		{ "dcl_cb cb15[1]", "dcl_cb cb16[1]" },
		{ "dcl_indexed_temp_array x15[1]", "dcl_indexed_temp_array x16[1]" },
		{ "dcl_resource_id(15)_type(2d)", "dcl_resource_id(16)_type(2d)" },
		{ "dcl_input i0\nsample_resource(0)_sampler(15) r0, r0",
		  "dcl_input i0\nsample_resource(0)_sampler(16) r0, r0" },
		{ "mov r999, r0", "mov r8192, r0" },
		{ "mov r999, r0", "mov r4294967296, r0" },
		{ "dcl_literal l999, 0, 0, 0, 0", "dcl_literal l8192, 0, 0, 0, 0" },
		{ "transpose r8188, r0", "transpose r8189, r0" },
		{ "transpose r0, r8188", "transpose r0, r8189" },
		{ "dcl_cb cb0[4096]", "dcl_cb cb0[4097]" },
		{ "dcl_indexed_temp_array x0[4095]\ndcl_indexed_temp_array x1[1]",
		  "dcl_indexed_temp_array x0[4095]\ndcl_indexed_temp_array x1[2]" },
		{ "dcl_num_thread_per_group 32, 32", "dcl_num_thread_per_group 32, 33" },
		{ "dcl_num_thread_per_group 1, 1024", "dcl_num_thread_per_group 65536, 65536" },
		{ "dcl_lds_size_per_thread 64", "dcl_lds_size_per_thread 68" },
	};

	for (size_t i = 0; i < ACCEL_COUNT(texts); i++)
		for (int past = 0; past <= 1; past++) {
			g_autoptr(code_t) code = code_new();
			int result = accel_il_emit(code, "%s", texts[i][past]);

			EXPECT_TRUE(past ? result == -E2BIG || result == -EINVAL : !result)
			TH_LOG("'%s' gives %d", texts[i][past], result);
		}
}

TEST_HARNESS_MAIN
