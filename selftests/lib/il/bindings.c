// SPDX-License-Identifier: MIT
/* Allocation, and the bindings and domains that a run refuses. Nothing here is built. */
#include "il_rig.h"

#define ONE_THREAD ACCEL_IL_DOMAIN(0, 0, 1, 1)
#define RUN() accel_il_run(self->code, self->device, ONE_THREAD)

IL_FIXTURE(bindings);

TEST_F(bindings, the_pitch_is_the_width_rounded_up_to_64_elements)
{
	static const size_t sizes[][2] = { { 1, 64 }, { 64, 64 }, { 65, 128 }, { 1000, 1024 } };

	for (size_t i = 0; i < ACCEL_COUNT(sizes); i++) {
		struct accel_buffer *local, *remote;

		ASSERT_OK(accel_il_alloc_local(self->device, ACCEL_TYPE_U16, 2, sizes[i][0], 3,
					       &local));
		ASSERT_OK(accel_il_alloc_remote(self->device, ACCEL_TYPE_F32, 4, sizes[i][0], 3,
						&remote, NULL));
		EXPECT_EQ(sizes[i][1], accel_buffer_pitch(local));
		EXPECT_EQ(sizes[i][1], accel_buffer_pitch(remote));
		EXPECT_EQ(sizes[i][1] * 3 * 4, accel_buffer_size(local));
		EXPECT_EQ(sizes[i][1] * 3 * 16, accel_buffer_size(remote));
		EXPECT_EQ(ACCEL_MEM_DEVICE, accel_buffer_memory(local));
		EXPECT_EQ(ACCEL_MEM_HOST, accel_buffer_memory(remote));
	}
}

TEST_F(bindings, bad_allocations_are_refused)
{
	struct accel_buffer *buffer;

	EXPECT_ERROR(EINVAL, "3",
		     accel_il_alloc_local(self->device, ACCEL_TYPE_F32, 3, 1, 1, &buffer));
	EXPECT_ERROR(EINVAL, "99", accel_il_alloc_remote(self->device, 99, 1, 1, 1, &buffer, NULL));
	EXPECT_GT(0, accel_il_alloc_local(self->device, ACCEL_TYPE_F32, 4, SIZE_MAX, 2, &buffer));
}

TEST_F(bindings, a_name_that_cannot_be_bound_sticks)
{
	static const char *const names[] = { "r0", "x0", "l0",	 "i16",	   "o16",   "cb16",
					     "g0", "i",	 "i0.x", "cb0[1]", "o0 o1", "" };

	for (size_t i = 0; i < ACCEL_COUNT(names); i++) {
		g_autoptr(code_t) code = code_new();

		EXPECT_ERROR(EINVAL, names[i], accel_il_bind(code, names[i], NULL));
		EXPECT_ERROR(EINVAL, names[i], accel_il_run(code, self->device, ONE_THREAD));
	}
}

TEST_F(bindings, an_unbound_memory_is_named_with_its_instruction)
{
	static const char *const names[] = { "i3", "i4", "o2", "cb1", "g" };
	const struct image image = image_alloc(self->device, ACCEL_TYPE_F32, LANES, 1, 1);

	ASSERT_OK(accel_il_emit(self->code, "dcl_input i3\ndcl_resource_id(4)_type(1d)\n"
					    "dcl_output o2\ndcl_cb cb1[1]\nmov r0, g[0]"));
	for (size_t unbound = 0; unbound < ACCEL_COUNT(names); unbound++) {
		for (size_t i = 0; i < ACCEL_COUNT(names); i++)
			ASSERT_OK(accel_il_bind(self->code, names[i],
						i == unbound ? NULL : image.buffer));
		EXPECT_ERROR(ENOENT, names[unbound], RUN());
		EXPECT_TRUE(error_names_instruction(unbound + 1));
		EXPECT_EQ(0, accel_il_check(self->code));
	}
}

TEST_F(bindings, a_freed_buffer_is_refused_even_if_another_has_its_place)
{
	ASSERT_OK(accel_il_emit(self->code, "dcl_output o0"));
	accel_buffer_free(image_bind(self->code, "o0", self->device, 1, 1).buffer);
	EXPECT_ERROR(ENOENT, "o0", RUN());
	image_alloc(self->device, ACCEL_TYPE_U32, LANES, 1, 1);
	EXPECT_ERROR(ENOENT, "o0", RUN());
}

TEST_F(bindings, an_empty_buffer_is_refused)
{
	struct accel_buffer *empty;

	ASSERT_OK(accel_buffer_alloc(self->device, 0, ACCEL_MEM_DEVICE, NULL, &empty));
	ASSERT_OK(accel_il_emit(self->code, "dcl_input i0"));
	ASSERT_OK(accel_il_bind(self->code, "i0", empty));
	EXPECT_ERROR(ENOENT, "empty", RUN());
}

TEST_F(bindings, another_handles_buffer_is_refused)
{
	struct accel_device *other;

	ASSERT_OK(accel_device_open(NULL, &other));
	ASSERT_OK(accel_il_emit(self->code, "dcl_output o0"));
	image_alloc(self->device, ACCEL_TYPE_U32, LANES, 1, 1);
	image_bind(self->code, "o0", other, 1, 1);
	EXPECT_ERROR(ENOENT, "o0", RUN());
	accel_device_close(other);
	EXPECT_ERROR(ENOENT, "o0", RUN());
}

TEST_F(bindings, a_buffer_must_suit_its_declaration)
{
	static const struct {
		const char *declaration;
		const char *name;
		enum accel_type type;
		uint32_t components;
	} cases[] = {
		{ "dcl_resource_id(0)_type(2d)_fmt(float)", "i0", ACCEL_TYPE_U32, 4 },
		{ "dcl_resource_id(0)_type(2d)_fmt(float)", "i0", ACCEL_TYPE_F64, 1 },
		{ "dcl_resource_id(0)_type(2d)_fmt(uint)", "i0", ACCEL_TYPE_I16, 1 },
		{ "dcl_resource_id(0)_type(2d)_fmt(uint)", "i0", ACCEL_TYPE_U64, 1 },
		{ "dcl_resource_id(0)_type(2d)_fmt(sint)", "i0", ACCEL_TYPE_F32, 2 },
		{ "dcl_resource_id(0)_type(2d)_fmt(unorm)", "i0", ACCEL_TYPE_U32, 4 },
		{ "dcl_resource_id(0)_type(2d)_fmt(unorm)", "i0", ACCEL_TYPE_I8, 4 },
		{ "dcl_resource_id(0)_type(2d)_fmt(snorm)", "i0", ACCEL_TYPE_U8, 4 },
		{ "dcl_resource_id(0)_type(2d)_fmt(uint)_fmty(float)", "i0", ACCEL_TYPE_U8, 2 },
		{ "dcl_resource_id(0)_type(2d)_fmt(uint)_fmty(float)", "i0", ACCEL_TYPE_F32, 1 },
		{ "dcl_input i0", "i0", ACCEL_TYPE_F64, 4 },
		{ "dcl_output o0", "o0", ACCEL_TYPE_I64, 4 },
		{ "mov r0, g[0]", "g", ACCEL_TYPE_U64, 4 },
		{ "dcl_cb cb0[65]", "cb0", ACCEL_TYPE_F32, 4 },
	};

	for (size_t i = 0; i < ACCEL_COUNT(cases); i++) {
		const struct image image =
			image_alloc(self->device, cases[i].type, cases[i].components, 64, 1);
		g_autoptr(code_t) code = code_new();

		ASSERT_OK(accel_il_emit(code, "mov r0, 0\n%s", cases[i].declaration));
		ASSERT_OK(accel_il_bind(code, cases[i].name, image.buffer));
		EXPECT_TRUE(accel_il_run(code, self->device, ONE_THREAD) == -EINVAL &&
			    error_names_instruction(2))
		TH_LOG("case %zu, %s: %s", i, cases[i].declaration, accel_last_error());
		EXPECT_EQ(0, accel_il_check(code));
	}
}

TEST_F(bindings, a_buffer_of_three_dimensions_is_refused)
{
	const struct accel_layout layout = accel_layout_make(ACCEL_TYPE_F32, 1, ACCEL_3D(2, 2, 2));
	struct accel_buffer *buffer;

	ASSERT_OK(accel_buffer_alloc_image(self->device, &layout, ACCEL_MEM_DEVICE, NULL, &buffer));
	ASSERT_OK(accel_il_emit(self->code, "dcl_output o0"));
	EXPECT_ERROR(EINVAL, "o0", accel_il_bind(self->code, "o0", buffer) ?: RUN());
}

TEST_F(bindings, a_bad_domain_is_refused_and_does_not_stick)
{
	const size_t beyond = ACCEL_IL_MAX_COORDINATE + 1;
	const struct accel_il_domain domains[] = { { 2, 0, 1, 1 },
						   { 0, 2, 1, 1 },
						   { 0, 0, beyond, 1 },
						   { 0, 0, 1, beyond },
						   { 0, 0, SIZE_MAX, SIZE_MAX } };

	ASSERT_OK(accel_il_emit(self->code, "mov r0, 0"));
	for (size_t i = 0; i < ACCEL_COUNT(domains); i++)
		EXPECT_ERROR(EINVAL, "domain", accel_il_run(self->code, self->device, domains[i]));
	EXPECT_EQ(-EINVAL, accel_il_launch(self->code, NULL, ONE_THREAD));
	EXPECT_EQ(0, accel_il_check(self->code));
}

TEST_HARNESS_MAIN
