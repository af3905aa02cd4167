// SPDX-License-Identifier: MIT
#include "opcodes.h"

#include <ctype.h>
#include <string.h>

#include "instruction.h"

#define ROW(text, operands, ...) { .name = text, .signature = operands, __VA_ARGS__ }
#define GIVES(type, name, sources, c, ...) \
	ROW(name, "D" sources, .result = type, .value = c, __VA_ARGS__)
#define FLOAT(...) GIVES(OPERAND_FLOAT, __VA_ARGS__, )
#define INTEGER(...) GIVES(OPERAND_INTEGER, __VA_ARGS__, )
#define DOUBLE(...) GIVES(OPERAND_DOUBLE, __VA_ARGS__, )
#define DECLARE(name, operands, ...) ROW(name, operands, .role = ROLE_DECLARE, __VA_ARGS__)
#define CONTROL(name, operands, its_role, c, ...) \
	ROW(name, operands, .role = its_role, .statement = c, __VA_ARGS__)

#define MAY(field_bits) .optional_fields = (field_bits)
#define MUST(field_bits) .required_fields = (field_bits)
#define ZEROOP MAY(BIT(FIELD_ZEROOP))
#define OFFSETS (BIT(FIELD_OFFSET_X) | BIT(FIELD_OFFSET_Y))
#define FORMATS                                                                                \
	(BIT(FIELD_FORMAT) | BIT(FIELD_FORMAT_X) | BIT(FIELD_FORMAT_Y) | BIT(FIELD_FORMAT_Z) | \
	 BIT(FIELD_FORMAT_W))
#define WINDOW (BIT(FILE_WINDOW) | BIT(FILE_V))

/* The four ways to test a condition. */
#define CONDITIONAL(name, role, c)                                                       \
	CONTROL(name "c", "ff", role, c, .value = "il_compare(relop, a.x, b.x)",         \
		MUST(BIT(FIELD_RELOP))),                                                 \
		CONTROL(name "_logicalz", "i", role, c, .value = "a.x == 0"),            \
		CONTROL(name "_logicalnz", "i", role, c, .value = "a.x != 0"),           \
		CONTROL(name "_logical", "i", role, c, .value = "(a.x != 0) == nonzero", \
			MUST(BIT(FIELD_LOGICOP)))

static const struct opcode opcodes[] = {
	DECLARE("dcl_input", "R", .files = WINDOW | BIT(FILE_INPUT), MAY(BIT(FIELD_USAGE))),
	DECLARE("dclpi", "R", .files = WINDOW, MAY(BIT(FIELD_IMPORT))),
	DECLARE("dcl_output", "R", .files = BIT(FILE_OUTPUT), MAY(BIT(FIELD_USAGE))),
	DECLARE("dcl_resource", "", MUST(BIT(FIELD_ID) | BIT(FIELD_TYPE)),
		MAY(BIT(FIELD_UNNORM) | FORMATS)),
	DECLARE("dcl_cb", "R", .files = BIT(FILE_CONSTANT)),
	DECLARE("dcl_literal", "Rllll", .files = BIT(FILE_LITERAL)),
	DECLARE("dcl_indexed_temp_array", "R", .files = BIT(FILE_ARRAY)),
	ROW("dcl_num_thread_per_group", "nn", .role = ROLE_GROUP_SIZE),
	ROW("dcl_lds_size_per_thread", "n", .role = ROLE_LDS_SIZE),

	FLOAT("sample", "f", "il_sample(input, has_rows, unnorm, a, offset_x, offset_y)",
	      MUST(BIT(FIELD_RESOURCE)), MAY(BIT(FIELD_SAMPLER) | OFFSETS)),
	FLOAT("load", "i", "il_load(input, has_rows, a, offset_x, offset_y)",
	      MUST(BIT(FIELD_RESOURCE)), MAY(OFFSETS), .role = ROLE_LOAD),
	FLOAT("resinfo", "", "il_describe(input, as_integers)", MUST(BIT(FIELD_RESOURCE)),
	      MAY(BIT(FIELD_UINT))),
	FLOAT("lds_read_vec", "i", "il_shared_read(shared, GROUP_THREADS, LDS_SLOTS, sharing, a)",
	      .role = ROLE_GROUP, MAY(BIT(FIELD_SHARING))),
	FLOAT("lds_write_vec", "b", "a", .role = ROLE_GROUP, .files = BIT(FILE_SHARED),
	      MAY(BIT(FIELD_LDS_OFFSET))),
	CONTROL("fence", "", ROLE_GROUP, "@;", .value = "il_fence(threads, lds, memory)",
		MAY(BIT(FIELD_THREADS) | BIT(FIELD_LDS) | BIT(FIELD_MEMORY))),

	FLOAT("mov", "b", "a"),
	INTEGER("mova", "f", "il_to_signed(nearest ? il_round(a) : il_floor(a))",
		.files = BIT(FILE_ADDRESS), MAY(BIT(FIELD_ROUND))),
	FLOAT("add", "ff", "a + b"),
	FLOAT("sub", "ff", "a - b"),
	FLOAT("mul", "ff", "a * b"),
	FLOAT("mad", "fff", "il_fma(a, b, c)"),
	FLOAT("div", "ff", "IL_EACH(float4, il_divide(zeroop, a[i], b[i]))", ZEROOP),
	FLOAT("mod", "ff", "IL_EACH(float4, __builtin_fmodf(a[i], b[i]))"),
	FLOAT("abs", "f", "il_abs(a)"),
	FLOAT("min", "ff", "il_min(a, b)"),
	FLOAT("max", "ff", "il_max(a, b)"),
	FLOAT("clamp", "fff", "il_min(il_max(a, b), c)"),
	FLOAT("lrp", "fff", "a * b + (1.0f - a) * c"),
	FLOAT("dp2", "ff", "il_dot(a, b, 2)"),
	FLOAT("dp3", "ff", "il_dot(a, b, 3)"),
	FLOAT("dp4", "ff", "il_dot(a, b, 4)"),
	FLOAT("crs", "ff", "a.yzxw * b.zxyw - a.zxyw * b.yzxw", .kept_lanes = BIT(LANE_W)),
	FLOAT("len", "f", "il_length(a)"),
	FLOAT("dist", "ff", "il_length(a - b)"),
	FLOAT("nrm", "f", "a * il_rsq(zeroop, il_dot(a, a, nrm4 ? 4 : 3))",
	      MAY(BIT(FIELD_NRM4) | BIT(FIELD_ZEROOP))),
	FLOAT("rcp", "f", "il_divide(zeroop, 1, a.w)", ZEROOP),
	FLOAT("rsq", "f", "il_rsq(zeroop, a.w)", ZEROOP),
	FLOAT("rsq_vec", "f", "IL_EACH(float4, il_rsq(zeroop, a[i]))", ZEROOP),
	FLOAT("sqrt", "f", "__builtin_sqrtf(a.w)"),
	FLOAT("sqrt_vec", "f", "il_sqrt(a)"),
	FLOAT("exp", "f", "__builtin_exp2f(a.w)"),
	FLOAT("exp_vec", "f", "IL_EACH(float4, __builtin_exp2f(a[i]))"),
	FLOAT("exn", "f", "__builtin_expf(a.w)"),
	FLOAT("log", "f", "il_log2(zeroop, a.w)", ZEROOP),
	FLOAT("log_vec", "f", "IL_EACH(float4, il_log2(zeroop, a[i]))", ZEROOP),
	FLOAT("ln", "f", "il_at_zero(zeroop, a.w, __builtin_logf(a.w), -1)", ZEROOP),
	FLOAT("pow", "ff", "__builtin_powf(a.w, b.w)"),
	FLOAT("sin", "f", "__builtin_sinf(a.w)"),
	FLOAT("sin_vec", "f", "IL_EACH(float4, __builtin_sinf(a[i]))"),
	FLOAT("cos", "f", "__builtin_cosf(a.w)"),
	FLOAT("cos_vec", "f", "IL_EACH(float4, __builtin_cosf(a[i]))"),
	FLOAT("sincos", "f", "make_float4(__builtin_cosf(a.w), __builtin_sinf(a.w), 0, 0)",
	      .kept_lanes = BIT(LANE_Z) | BIT(LANE_W)),
	FLOAT("tan", "f", "__builtin_tanf(a.w)"),
	FLOAT("asin", "f", "__builtin_asinf(a.w)"),
	FLOAT("acos", "f", "__builtin_acosf(a.w)"),
	FLOAT("atan", "f", "__builtin_atanf(a.w)"),
	FLOAT("flr", "f", "il_floor(a)"),
	FLOAT("frc", "f", "a - il_floor(a)"),
	FLOAT("trc", "f", "il_trunc(a)"),
	FLOAT("sgn", "f", "il_sign(a)"),
	FLOAT("round_nearest", "f", "il_round(a)"),
	FLOAT("round_neginf", "f", "il_floor(a)"),
	FLOAT("round_posinf", "f", "il_ceil(a)"),
	FLOAT("round_z", "f", "il_trunc(a)"),
	INTEGER("eq", "ff", "a == b"),
	INTEGER("ne", "ff", "a != b"),
	INTEGER("ge", "ff", "a >= b"),
	INTEGER("lt", "ff", "a < b"),
	FLOAT("cmp", "fbb", "IL_EACH(float4, il_compare(relop, a[i], cmpval) ? b[i] : c[i])",
	      MUST(BIT(FIELD_RELOP)), MAY(BIT(FIELD_CMPVAL))),
	FLOAT("cmov", "fb", "b", .condition = "a != 0.0f"),
	FLOAT("cmov_logical", "ibb", "IL_EACH(float4, a[i] ? b[i] : c[i])"),
	FLOAT("transpose", "f", "make_float4(a[row], b[row], c[row], d[row])",
	      .role = ROLE_TRANSPOSE, .files = BIT(FILE_TEMPORARY)),

	INTEGER("iadd", "ii", "a + b"),
	INTEGER("imul", "ii", "a * b"),
	INTEGER("umul", "ii", "a * b"),
	INTEGER("imul_high", "ii", "IL_EACH(uint4, (int64_t)(int32_t)a[i] * (int32_t)b[i] >> 32)"),
	INTEGER("umul_high", "ii", "IL_EACH(uint4, (uint64_t)a[i] * b[i] >> 32)"),
	INTEGER("imad", "iii", "a * b + c"),
	INTEGER("umad", "iii", "a * b + c"),
	INTEGER("imin", "ii", "il_min((int4)a, (int4)b)"),
	INTEGER("imax", "ii", "il_max((int4)a, (int4)b)"),
	INTEGER("umin", "ii", "il_min(a, b)"),
	INTEGER("umax", "ii", "il_max(a, b)"),
	INTEGER("inegate", "i", "-a"),
	INTEGER("ieq", "ii", "a == b"),
	INTEGER("ine", "ii", "a != b"),
	INTEGER("ige", "ii", "(int4)a >= (int4)b"),
	INTEGER("ilt", "ii", "(int4)a < (int4)b"),
	INTEGER("uge", "ii", "a >= b"),
	INTEGER("ult", "ii", "a < b"),
	INTEGER("iand", "ii", "a & b"),
	INTEGER("ior", "ii", "a | b"),
	INTEGER("ixor", "ii", "a ^ b"),
	INTEGER("inot", "i", "~a"),
	INTEGER("ishl", "ii", "a << (b & 31)"),
	INTEGER("ishr", "ii", "(int4)a >> (int4)(b & 31)"),
	INTEGER("ushr", "ii", "a >> (b & 31)"),
	INTEGER("udiv", "ii", "IL_EACH(uint4, b[i] ? a[i] / b[i] : UINT32_MAX)"),
	INTEGER("umod", "ii", "IL_EACH(uint4, b[i] ? a[i] % b[i] : UINT32_MAX)"),

	INTEGER("ftoi", "f", "il_to_signed(a)"),
	INTEGER("ftou", "f", "il_to_unsigned(a)"),
	FLOAT("itof", "i", "accel_convert(float4, (int4)a)"),
	FLOAT("utof", "i", "accel_convert(float4, a)"),
	DOUBLE("f2d", "f", "(double)a.x"),
	FLOAT("d2f", "d", "(float)a"),
	DOUBLE("dadd", "dd", "a + b"),
	DOUBLE("dmul", "dd", "a * b"),
	DOUBLE("dmad", "ddd", "__builtin_fma(a, b, c)"),
	DOUBLE("ddiv", "dd", "a / b"),
	INTEGER("deq", "dd", "-(a == b)"),
	INTEGER("dne", "dd", "-(a != b)"),
	INTEGER("dge", "dd", "-(a >= b)"),
	INTEGER("dlt", "dd", "-(a < b)"),
	DOUBLE("dfrac", "d", "a - __builtin_floor(a)"),
	INTEGER("dfrexp", "d", "il_frexp(a)"),
	DOUBLE("dldexp", "di", "__builtin_scalbn(a, (int32_t)b.x)"),

	CONDITIONAL("if", ROLE_IF, "if (@) {"),
	CONTROL("else", "", ROLE_ELSE, "} else {"),
	CONTROL("endif", "", ROLE_ENDIF, "}"),
	CONTROL("loop", "i", ROLE_LOOP, "IL_LOOP(@) {", .value = "il_loop_start(a)"),
	CONTROL("whileloop", "", ROLE_WHILELOOP, "for (;;) {"),
	CONTROL("endloop", "", ROLE_ENDLOOP, "}"),
	CONTROL("break", "", ROLE_BREAK, "break;"),
	CONDITIONAL("break", ROLE_BREAK, "if (@) break;"),
	CONTROL("continue", "", ROLE_CONTINUE, "continue;"),
	CONDITIONAL("continue", ROLE_CONTINUE, "if (@) continue;"),
	CONTROL("switch", "i", ROLE_SWITCH, "switch (@) {", .value = "a.x"),
	CONTROL("case", "n", ROLE_CASE, "case @u:;"),
	CONTROL("default", "", ROLE_DEFAULT, "default:;"),
	CONTROL("endswitch", "", ROLE_ENDSWITCH, "}"),
	CONTROL("func", "n", ROLE_FUNC, "static void function@(struct thread *t) {"),
	CONTROL("endfunc", "", ROLE_ENDFUNC, "end:; }"),
	CONTROL("call", "n", ROLE_CALL, "function@(t);"),
	CONTROL("ret", "", ROLE_PLAIN, "goto end;"),
	ROW("end", "", .role = ROLE_END),
};

const struct opcode *opcode_find(const char *text)
{
	const struct opcode *best = NULL;
	size_t best_length = 0;

	for (size_t i = 0; i < ACCEL_COUNT(opcodes); i++) {
		const size_t length = strlen(opcodes[i].name);

		if (length > best_length && !strncmp(text, opcodes[i].name, length) &&
		    !isalnum((unsigned char)text[length])) {
			best = &opcodes[i];
			best_length = length;
		}
	}
	return best;
}

uint32_t opcode_fields(const struct opcode *opcode)
{
	const uint32_t modifiers = BIT(FIELD_SHIFT) | BIT(FIELD_SAT);

	return opcode->required_fields | opcode->optional_fields |
	       (opcode->result == OPERAND_FLOAT ? modifiers : 0);
}
