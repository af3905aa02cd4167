// SPDX-License-Identifier: MIT
/* The vectors and overloads of <accel/cuda.h>. Much is asserted where the kernels are compiled. */
#include <float.h>
#include <math.h>

#include "rig.h"

RIG_FIXTURE(cuda);

FIXTURE_VARIANT(cuda)
{
	const char *program;
};

FIXTURE_VARIANT_ADD(cuda, alone){ KERNELS "/cuda.elf" };
FIXTURE_VARIANT_ADD(cuda, after_the_other_vectors){ KERNELS "/cuda-late.elf" };
FIXTURE_VARIANT_ADD(cuda, after_the_standard_library){ KERNELS "/cuda-library.elf" };

FIXTURE_SETUP(cuda)
{
	ASSERT_OK(rig_open(variant->program));
	rig.grid_threads = 1;
}

TEST_F(cuda, vectors_are_packed_in_memory_and_as_arguments)
{
	const uint8_t pixels[] = { 1, 2, 3, 11, 12, 13, 99 };
	const uint8_t expected[] = { 42, 96, 143, 22, 66, 133, 99 };
	const float offset[] = { 10, 20, 30 }, scale[] = { -2, 3 };
	const double bias[] = { 0, 100 };

	memcpy(rig.memory, pixels, sizeof(pixels));
	rig.grid_threads = 2;
	ASSERT_OK(RUN("shade<uchar3>", ACCEL_ARG_VALUE(offset), ACCEL_ARG_VALUE(scale),
		      ACCEL_ARG_VALUE(bias)));
	EXPECT_EQ(0, memcmp(expected, rig.memory, sizeof(expected)));
}

TEST_F(cuda, overloads_compute_in_their_arguments_type)
{
	const double x = -0.75, *out = rig.memory;
	const double expected[] = {
		0.75,	   0.75,       0x1p40,	     sqrtf(-x),	  sin(x),     cos(x),
		-0.25,	   -2,	       1 / sqrt(-x), 1 / cbrt(x), -M_SQRT1_2, -M_SQRT1_2,
		M_SQRT1_2, -M_SQRT1_2, exp10(x),     0,		  0,	      j0(x),
	};

	ASSERT_OK(RUN("compute", ACCEL_ARG_F32(x), ACCEL_ARG_I64(-0x1p40)));
	for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
		EXPECT_TRUE(fabs(out[i] - expected[i]) <= 2 * FLT_EPSILON * fabs(expected[i]))
		TH_LOG("result %zu is %a, not %a", i, out[i], expected[i]);
	}
	EXPECT_TRUE(out[3] == expected[3]);
}

TEST_F(cuda, images_take_and_give_the_structures)
{
	const struct accel_layout layout = accel_layout_make(ACCEL_TYPE_U8, 4, ACCEL_1D(3));
	const uint8_t expected[] = { 1, 2, 3, 4, 4, 3, 2, 1, 9, 9, 9, 9 };
	uint8_t pixels[sizeof(expected)];
	struct accel_buffer *image;

	ASSERT_OK(accel_buffer_alloc_image(rig.device, &layout, ACCEL_MEM_DEVICE, NULL, &image));
	ASSERT_OK(accel_buffer_write(image, 0, expected, 4));
	ASSERT_OK(RUN("swap_channels", ACCEL_ARG_IMAGE(image)));
	ASSERT_OK(accel_buffer_read(image, 0, pixels, sizeof(pixels)));
	EXPECT_EQ(0, memcmp(expected, pixels, sizeof(pixels)));
}

TEST_HARNESS_MAIN
