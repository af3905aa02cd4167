// SPDX-License-Identifier: MIT
/* What needs a build of its own and does not depend on the backend. */
#include "il_rig.h"

#define RUN(width) accel_il_run(self->code, self->device, ACCEL_IL_DOMAIN(0, 0, width, 1))

IL_FIXTURE(running);

static bool is_filled(struct image image)
{
	for (size_t i = 0; i < accel_buffer_size(image.buffer); i++)
		if (((const uint8_t *)image.data)[i] != FILL_BYTE)
			return false;
	return true;
}

TEST_F(running, an_index_outside_a_buffer_reaches_no_other)
{
	const struct image before = image_alloc(self->device, ACCEL_TYPE_U32, LANES, 64, 4);
	const struct image global = image_bind(self->code, "g", self->device, 64, 4);
	const struct image after = image_alloc(self->device, ACCEL_TYPE_U32, LANES, 64, 4);
	const int64_t base = accel_buffer_address(global.buffer),
		      element = LANES * sizeof(uint32_t);
	const int32_t indices[] = { -1,
				    256,
				    257,
				    1 << 28,
				    INT32_MAX,
				    INT32_MIN,
				    ((int64_t)accel_buffer_address(before.buffer) - base) / element,
				    ((int64_t)accel_buffer_address(after.buffer) - base) /
					    element };
	const struct image input =
		image_bind(self->code, "i0", self->device, ACCEL_COUNT(indices), 1);
	const struct image output =
		image_bind(self->code, "o0", self->device, ACCEL_COUNT(indices), 1);

	accel_il_bind(self->code, "cb0", global.buffer);
	accel_il_bind(self->code, "i1", global.buffer);
	accel_il_emit(self->code, "dcl_input i0\n"
				  "dcl_input i1\n"
				  "dcl_output o0\n"
				  "dcl_cb cb0[256]\n"
				  "dcl_indexed_temp_array x0[256]\n"
				  "mov r0, i0\n"
				  "load_resource(1) r1, r0.x0\n"
				  "ior r1, r1, g[r0]\n"
				  "ior r1, r1, cb0[r0]\n"
				  "mov x0[r0], 1\n"
				  "ior o0, r1, x0[r0]\n"
				  "mov g[r0], 1\n");
	for (size_t i = 0; i < ACCEL_COUNT(indices); i++)
		image_at(input, i, 0)[0] = indices[i];
	ASSERT_OK(RUN(ACCEL_COUNT(indices)));

	for (size_t i = 0; i < ACCEL_COUNT(indices); i++)
		EXPECT_LANES(image_at(output, i, 0), 0, 0, 0, 0);
	EXPECT_TRUE(is_filled(before));
	EXPECT_TRUE(is_filled(global));
	EXPECT_TRUE(is_filled(after));
}

TEST_F(running, plain_tensors_can_be_bound)
{
	int16_t matrix[2][3] = { { 1, -2, 3 }, { 4, 5, -6 } };
	uint8_t bytes[5] = { 0 };
	struct accel_buffer *input, *global;

	ASSERT_OK(accel_buffer_alloc_tensor_copy(self->device, matrix, ACCEL_TYPE_I16,
						 (size_t[]){ 2, 3 }, 2, ACCEL_MEM_DEVICE, NULL,
						 &input));
	ASSERT_OK(accel_buffer_alloc_copy(self->device, bytes, sizeof(bytes), ACCEL_MEM_DEVICE,
					  NULL, &global));
	accel_il_emit(self->code, "dcl_input i0\n"
				  "imad r0, vaTid.y, 3, vaTid.x\n"
				  "mov g[r0], i0\n");
	accel_il_bind(self->code, "i0", input);
	accel_il_bind(self->code, "g", global);
	ASSERT_OK(accel_il_run(self->code, self->device, ACCEL_IL_DOMAIN(0, 0, 3, 2)));
	ASSERT_OK(accel_buffer_read(global, 0, bytes, sizeof(bytes)));
	EXPECT_EQ(0, memcmp(bytes, (uint8_t[]){ 1, 0xfe, 3, 4, 5 }, sizeof(bytes)));
}

TEST_F(running, acquired_registers_and_literals_hold_their_values)
{
	const struct image global = image_bind(self->code, "g", self->device, 3, 1);
	const char *first = accel_il_acquire(self->code), *second = accel_il_acquire(self->code);

	accel_il_emit(self->code, "mov %s, %s", first,
		      accel_il_literal_float(self->code, 0.1f, -0.0f, 0x1p-149f, 4));
	accel_il_emit(self->code, "mov %s, %s", second,
		      accel_il_literal_int(self->code, 1, -2, 0x7f800001, 4));
	accel_il_emit(self->code, "mov g[0], %s\nmov g[1], %s\nmov g[2], %a", first, second, 0.1f);
	ASSERT_OK(RUN(1));
	EXPECT_LANES(image_at(global, 0, 0), 0x3dcccccd, 0x80000000, 1, 0x40800000);
	EXPECT_LANES(image_at(global, 1, 0), 1, -2, 0x7f800001, 4);
	EXPECT_LANES(image_at(global, 2, 0), 0x3dcccccd, 0x3dcccccd, 0x3dcccccd, 0x3dcccccd);
}

TEST_F(running, a_matrix_is_acquired_whole)
{
	const struct image global = image_bind(self->code, "g", self->device, 2, 1);
	const char *gap = accel_il_acquire(self->code), *single = accel_il_acquire(self->code);
	const char *rows[LANES];

	accel_il_release(self->code, gap);
	ASSERT_OK(accel_il_acquire_matrix(self->code, rows));
	for (int row = 0; row < LANES; row++)
		accel_il_emit(self->code, "iadd %s, (0, 1, 2, 3), %d", rows[row], 10 * row);
	accel_il_emit(self->code, "mov %s, 7\ntranspose %s, %s", single, rows[0], rows[0]);
	accel_il_emit(self->code, "mov g[0], %s\nmov g[1], %s", rows[3], single);
	ASSERT_OK(RUN(1));
	EXPECT_LANES(image_at(global, 0, 0), 3, 13, 23, 33);
	EXPECT_LANES(image_at(global, 1, 0), 7, 7, 7, 7);
	EXPECT_ERROR(EINVAL, "as a matrix", accel_il_emit(self->code, "transpose %s, r0", single));
}

TEST_F(running, an_inner_loop_can_count_by_the_outer_counter)
{
	const struct image global = image_bind(self->code, "g", self->device, 1, 1);

	accel_il_emit(self->code, "loop (3, 1, 1)\nloop aL\niadd r0, r0, 1\nendloop\nendloop\n"
				  "mov g[0], r0");
	ASSERT_OK(RUN(1));
	EXPECT_LANES(image_at(global, 0, 0), 6, 6, 6, 6);
}

TEST_F(running, a_long_stream_reaches_memory_as_a_short_one_does)
{
	const struct image global = image_bind(self->code, "g", self->device, 2, 1);

	accel_il_emit(self->code, "mov g[0], (1, 2, 3, 4)");
	for (int i = 0; i < 2100; i++)
		accel_il_emit(self->code, i % 10 ? "iadd r0, r0, 1" : "iadd r0, r0, g[0]");
	accel_il_emit(self->code, "mov g[1], r0");
	ASSERT_OK(RUN(1));
	EXPECT_LANES(image_at(global, 1, 0), 1890 + 210, 1890 + 420, 1890 + 630, 1890 + 840);
}

TEST_F(running, a_stream_can_be_mended_and_extended_between_runs)
{
	struct image output;

	accel_il_emit(self->code, "dcl_output o0\niadd r0, r0, 1\nmov o0, r0");
	EXPECT_ERROR(ENOENT, "o0", RUN(1));
	output = image_bind(self->code, "o0", self->device, 1, 1);
	/* Registers start at zero each time. */
	for (int i = 0; i < 2; i++) {
		ASSERT_OK(RUN(1));
		EXPECT_LANES(image_at(output, 0, 0), 1, 1, 1, 1);
	}

	accel_il_emit(self->code, "loop 2\niadd r0, r0, r0");
	EXPECT_EQ(-EINVAL, RUN(1));
	accel_il_emit(self->code, "endloop\nmov o0.y, r0");
	ASSERT_OK(RUN(1));
	EXPECT_LANES(image_at(output, 0, 0), 1, 4, 1, 1);

	/* Other tests rely on this to show that nothing was built. */
	forbid_builds();
	accel_il_emit(self->code, "mov o0.z, 2");
	EXPECT_EQ(-ENOEXEC, RUN(1));
}

TEST_F(running, the_empty_stream_runs)
{
	EXPECT_EQ(0, RUN(1));
}

TEST_F(running, the_largest_declarations_run)
{
	const struct image output = image_bind(self->code, "o0", self->device, 1024, 1);

	accel_il_emit(self->code,
		      "dcl_output o0\n"
		      "dcl_num_thread_per_group 1024\n"
		      "dcl_lds_size_per_thread 64\n"
		      "dcl_indexed_temp_array x0[%d]\n"
		      "mov x0[vTid.w + 3072], vTid.w\n"
		      "lds_write_vec_offset(60) mem, x0[vaTid.x + 3072]\n"
		      "fence\n"
		      "ixor r0, vTid.w, 1023\n"
		      "mov r0.y, 60\n"
		      "lds_read_vec o0.x, r0\n"
		      "mov o0.y, x0[vTid.x + 3072]\n",
		      ACCEL_IL_MAX_ELEMENTS);
	ASSERT_OK(RUN(1024));
	for (uint32_t x = 0; x < 1024; x++)
		EXPECT_LANES(image_at(output, x, 0), 1023 - x, x, FILL, FILL);
}

TEST_F(running, the_deepest_nesting_runs)
{
	const struct image global = image_bind(self->code, "g", self->device, 1, 1);

	for (int i = 0; i < ACCEL_IL_MAX_NESTING; i++)
		accel_il_emit(self->code, "loop (1, %d)\niadd r0, r0, aL", i);
	for (int i = 0; i < ACCEL_IL_MAX_NESTING; i++)
		accel_il_emit(self->code, "endloop");
	accel_il_emit(self->code, "mov g[0].x, r0");
	ASSERT_OK(RUN(1));
	EXPECT_EQ(63 * 64 / 2, image_at(global, 0, 0)[0]);
}

TEST_F(running, padding_does_not_count_towards_a_constant_buffer)
{
	accel_il_emit(self->code, "dcl_cb cb0[16]");
	image_bind(self->code, "cb0", self->device, 4, 1);
	EXPECT_ERROR(EINVAL, "has 4 elements", RUN(1));
}

TEST_HARNESS_MAIN
