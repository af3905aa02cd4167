// SPDX-License-Identifier: MIT
/* Sampling, loading and indexing. */
#include "cases.h"

/* Every memory is this size, and its element (x, y) is the integers (x, y, 7, 8). */
#define WIDTH 4
#define HEIGHT 3

static const struct il_case cases[] = {
	{ "sample_resource(0)_sampler(0) r0, r1", "2 1 7 8", { "2.5 1.5 nan" } },
	{ "sample_resource(0)_sampler(0) r0, r1", "1 0 7 8", { "1.0 0.999" } },
	{ "sample_resource(0)_sampler(0) r0, r1", "0 2 7 8", { "-0.5 3.0" } },
	{ "sample_resource(0)_sampler(0) r0, r1", "3 0 7 8", { "inf -inf" } },
	{ "sample_resource(0)_sampler(0) r0, r1", "3 0 7 8", { "0x1p32 -0x1p32" } },
	{ "sample_resource(0)_sampler(0) r0, r1", "0 0 7 8", { "nan" } },
	{ "sample_resource(0)_sampler(15)_offset(-1, 1) r0, r1", "1 2 7 8", { "2.5 1.5" } },
	{ "sample_resource(0)_sampler(15)_offset(-1, 1) r0, r1", "3 0 7 8", { "4.5 -0.5" } },
	{ "sample_resource(0)_sampler(15)_offset(-1, 1) r0, r1", "0 2 7 8", { "0.5 2.5" } },
	{ "sample_resource(0)_sampler(15)_offset(-1, 1) r0, r1", "0 0 7 8", { "nan" } },
	{ "sample_resource(0)_sampler(15)_offset(-1, 1) r0, r1", "3 0 7 8", { "inf -inf" } },
	{ "sample_resource(0)_sampler(0)_aoffinmi(-1, 1, 0) r0, r1", "1 2 7 8", { "2.5 1.5" } },
	{ "sample_resource(0)_offset(127, -128) r0, r1", "1 2 7 8", { "-126.0 130.0" } },
	{ "sample_resource(0)_offset(2) r0.xy_1, r1.yx", "3 0 _ 1.0", { "0.0 1.0" } },
	{ "sample_resource(1) r0, r1", "2 1 7 8", { "0.5 0.5" } },
	{ "sample_resource(1) r0, r1", "0 2 7 8", { "0.24 0.7" } },
	{ "sample_resource(1) r0, r1", "3 0 7 8", { "1.0 -0.1" } },
	{ "sample_resource(1)_offset(1, -1) r0, r1", "3 0 7 8", { "0.5 0.5" } },
	{ "sample_resource(2) r0, r1", "2 0 7 8", { "2.5 2.5" } },
	{ "sample_resource(3) r0, r1", "3 0 7 8", { "0.8 0.8" } },
	{ "sample_resource(4) r0, (1.5, 2)", "1 2 7 8" },

	{ "load_resource(0) r0, r1", "3 2 7 8", { "3 2 99" } },
	{ "load_resource(0) r0, r1", "0", { "4 0" } },
	{ "load_resource(0) r0, r1", "0", { "0 3" } },
	{ "load_resource(0) r0, r1", "0", { "-1 1" } },
	{ "load_resource(0) r0, r1", "0", { "1 -1" } },
	{ "load_resource(0) r0, r1", "0", { "0x80000000 0x7fffffff" } },
	{ "load_resource(1)_offset(-2, 1) r0, r1", "3 0 7 8", { "5 -1" } },
	{ "load_resource(1)_offset(-2, 1) r0, r1", "0", { "1 0" } },
	{ "load_resource(2) r0, r1", "2 0 7 8", { "2 0" } },
	{ "load_resource(2) r0, r1", "0", { "64 0" } },
	{ "load_resource(3)_offset(1) r0, r1.x0", "3 0 7 8", { "2" } },
	{ "load_resource(4) r0, (1, 2)", "1 2 7 8" },
	{ "resinfo_resource(0) r0", "4.0 3.0 1.0 1.0" },
	{ "resinfo_resource(1)_uint r0", "4 3 1 1" },
	{ "resinfo_resource(2) r0", "4.0 1.0" },
	{ "resinfo_resource(3)_uint r0.xy", "4 1 _" },

	{ "mov r0, cb0[2]", "2 0 7 8" },
	{ "mov r0, cb0[r1.z]", "1 0 7 8", { "0 0 1 0" } },
	/* The memory has this element, but the declaration does not. */
	{ "mov r0, cb0[r1.z]", "0", { "3" } },
	{ "mov r0, cb0[r1.z]", "0", { "-1" } },
	{ "mov r0, cb15[r1 + 64].yx", "1 2", { "2" } },
	{ "mov r0, cb0[r1.y - 2]", "2 0 7 8", { "0 4" } },
	{ "mov r0, cb0[r1.y - 2]", "0", { "0x80000001" } },
	{ "mova a0, r1\nmov r0, cb0[a0.y + 1]", "2 0 7 8", { "0.0 1.5" } },
	{ "mov r0, 0\nloop r1\niadd r0, r0, cb0[aL - 2]\nendloop", "3 0 21 24", { "5 1 1" } },
	{ "dcl_literal l2, 0, 0, 0, 2\nmov r0, cb0[l2.w]", "2 0 7 8" },

	{ "mov r0, g[129]", "1 2 7 8" },
	{ "mov r0, g[r1.x + 1]", "3 1 7 8", { "66" } },
	{ "mov r0, g[r1.x + 1]", "0 0 7 8", { "-1" } },
	{ "mov r0, g[r1.x + 1]", "0", { "-2" } },
	{ "mov r0, g[r1.x + 1]", "0", { "191" } },
	{ "mov r0, g[r1.x + 1]", "0", { "0x7fffffff" } },
	{ "mov r0, g[r1.x + 1]", "0", { "0x10000000" } },
	{ "iadd r0, -g[r1.w].wzyx, g[3]", "-5 -7 6 6", { "0 0 0 66" } },
	{ "mov r0, g[100000]", "0" },
	/* These write the last row's padding, each to elements of its own. */
	{ "mov g[r1.x - 1], r2\nmov r0, g[140]", "1 2 3 4", { "141", "1 2 3 4" } },
	{ "mov g[141], r1\nmov g[141]._y01, r2\nmov r0, g[141]", "1 9 0 1.0", { "1 2 3 4", "9" } },
	{ "add_sat g[r1], r2, r2\nmov r0, g[r1]", "0.5 1.0", { "142", "0.25 3.0" } },
	{ "add_sat g[r1], r2, r2\nmov r0, g[r1]", "0", { "192", "0.25" } },

	{ "mov r0, x0[3]", "0" },
	{ "mov x0[r1.x], r2\nmov r0, x0[r1.y + 1]", "1 2 3 4", { "3 2", "1 2 3 4" } },
	{ "mov x0[r1.x], r2\nmov r0, x0[r1.y + 1]", "0", { "3 1", "1 2 3 4" } },
	{ "mov x0[r1.x], r2\nmov r0, x0[r1.y + 1]", "0", { "4 3", "1 2 3 4" } },
	{ "mov x0[r1.x], r2\nmov r0, x0[r1.y + 1]", "0", { "-1 -2", "1 2 3 4" } },
	{ "mov x0[r1], r2\nmov x15[r1.y], r2\nior r0, x0[3], x15[0]\nior r0, r0, x0[0]\nior r0, r0, x15[1]",
	  "0",
	  { "4 -1", "5" } },
	{ "mov x0[r1], r2\nmov x15[r1.y], r2\nior r0, x0[3], x15[0]\nior r0, r0, x0[0]\nior r0, r0, x15[1]",
	  "0",
	  { "-1 2", "5" } },
	{ "mov x0[1], r1\nmov x15[1], r2\nmov x0[1].yw, x15[1].x\nmov r0, x0[1]",
	  "1 9 3 9",
	  { "1 2 3 4", "9 8" } },
	{ "loop (4, 0, 1)\nimul x0[aL], aL, aL\nendloop\nmov r0, x0[r1]", "9", { "3" } },
	/* The index is read before the register that holds it is written. */
	{ "mov r0, r1\nmov r0, g[r0.x]", "2 1 7 8", { "66" } },

	/* Loops that stay inside a memory, that just leave it, and that wrap back into it. */
	{ "mov r0, 0\nloop r1\niadd r0, r0, g[aL + 1]\nendloop", "186 6 21 24", { "3 188 1" } },
	{ "mov r0, 0\nloop r1\niadd r0, r0, g[aL + 1]\nendloop", "125 4 14 16", { "3 189 1" } },
	{ "mov r0, 0\nloop r1\niadd r0, r0, g[aL + 1]\nendloop", "3 0 21 24", { "3 1 -1" } },
	{ "mov r0, 0\nloop r1\niadd r0, r0, g[aL + 1]\nendloop", "3 0 21 24", { "4 1 -1" } },
	{ "mov r0, 0\nloop r1\niadd r0, r0, g[aL + 1]\nendloop", "1 0 14 16", { "3 -2 1" } },
	{ "mov r0, 0\nloop r1\niadd r0, r0, g[aL + 1]\nendloop",
	  "2 0 14 16",
	  { "3 0 0x80000000" } },
	{ "mov r0, 0\nloop r1\niadd r0, r0, g[aL + 1]\nendloop",
	  "2 0 14 16",
	  { "5 0 0x40000000" } },
	{ "mov r0, 0\nloop r1\niadd r0, r0, g[aL + 1]\nendloop", "0", { "0 0 1" } },
	{ "mov r0, 0\nloop r1\nload_resource(0) r4, aL.x0\niadd r0, r0, r4\nendloop",
	  "6 0 28 32",
	  { "4 0 1" } },
	{ "mov r0, 0\nloop r1\nload_resource(0) r4, aL.x0\niadd r0, r0, r4\nendloop",
	  "6 0 28 32",
	  { "5 0 1" } },
	{ "mov r0, 0\nloop r1\nload_resource(0) r4, aL.x0\niadd r0, r0, r4\nendloop",
	  "1 0 14 16",
	  { "3 -1 1" } },
	{ "mov r0, 0\nloop r1\niadd r0, r0, cb0[aL]\niadd r0, r0, g[aL + 64]\nendloop",
	  "6 3 42 48",
	  { "3 0 1" } },
	{ "mov r0, 0\nloop r1\niadd r0, r0, cb0[aL]\niadd r0, r0, g[aL + 64]\nendloop",
	  "9 4 49 56",
	  { "4 0 1" } },
	{ "loop r1\nmov x15[aL], aL\nendloop\nior r0, x0[0], x0[3]\nmov r0.x, x15[1]",
	  "1 0",
	  { "2 0 1" } },
	{ "loop r1\nmov x15[aL], aL\nendloop\nior r0, x0[0], x0[3]\nmov r0.x, x15[1]",
	  "1 0",
	  { "8 -3 1" } },
};

CASE_TABLE(memory_cases, cases);

void memory_cases_prepare(struct accel_il *code, struct accel_device *device)
{
	static const char *const names[] = { "i0", "i1", "i2", "i3", "i4", "cb0", "cb15", "g" };

	ACCEL_CHECK(accel_il_emit(code, "dcl_resource_id(0)_type(2d, unnorm)_fmt(uint)\n"
					"dcl_resource_id(1)_type(2d)\n"
					"dcl_resource_id(2)_type(1d, unnorm)\n"
					"dcl_resource_id(3)_type(buffer, norm)\n"
					"dcl_input_usage(color) i4\n"
					"dcl_cb cb0[3]\n"
					"dcl_cb cb15[68]\n"
					"dcl_indexed_temp_array x0[4]\n"
					"dcl_indexed_temp_array x15[2]"));

	for (size_t i = 0; i < ACCEL_COUNT(names); i++) {
		uint32_t(*rows)[ACCEL_PITCH_ALIGNMENT][LANES];
		struct accel_buffer *buffer;

		ACCEL_CHECK(accel_il_alloc_remote(device, ACCEL_TYPE_U32, LANES, WIDTH, HEIGHT,
						  &buffer, (void **)&rows));
		/* The padding too, so that reading it by mistake shows. */
		for (uint32_t y = 0; y < HEIGHT; y++)
			for (uint32_t x = 0; x < ACCEL_PITCH_ALIGNMENT; x++)
				memcpy(rows[y][x], (uint32_t[]){ x, y, 7, 8 }, sizeof(rows[y][x]));
		ACCEL_CHECK(accel_il_bind(code, names[i], buffer));
	}
}
