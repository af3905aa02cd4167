// SPDX-License-Identifier: MIT
/* Images and vectors in kernels, from C and from C++. */
#include <math.h>

#include "rig.h"

/* The values of <accel/image.h>, which compiled programs hold. */
enum {
	LINEAR = 0x1,
	BORDER = 0x10,
	REPEAT = 0x20,
	MIRROR = 0x30,
	NORMALISED = 0x100,
};

union vector {
	float f32[4];
	int32_t i32[4];
	uint32_t u32[4];
};

#define MAX_THREADS 256

FIXTURE(image)
{
	struct rig rig;
	struct accel_buffer *buffer;
	union vector *vectors;
};

FIXTURE_VARIANT(image)
{
	const char *path;
};

FIXTURE_VARIANT_ADD(image, c){ KERNELS_PATH };
FIXTURE_VARIANT_ADD(image, cxx){ CXX_KERNELS_PATH };

FIXTURE_SETUP(image)
{
	rig = &self->rig;
	ASSERT_OK(accel_device_open(NULL, &rig->device));
	ASSERT_OK(accel_program_load_file(rig->device, variant->path, NULL, &rig->program));
	self->buffer = rig_buffer(rig, MAX_THREADS * sizeof(union vector), ACCEL_MEM_HOST);
	self->vectors = rig_map(self->buffer);
}

CLOSING_TEARDOWN(image, rig.device);

/* The elements are packed, or NULL. */
static struct accel_buffer *make_image(struct rig *rig, enum accel_type type, uint32_t components,
				       struct accel_dim3 extent, const void *elements)
{
	const struct accel_layout layout = accel_layout_make(type, components, extent);
	struct accel_buffer *image;

	ASSERT_OK(accel_buffer_alloc_image(rig->device, &layout, ACCEL_MEM_DEVICE, NULL, &image));
	if (elements)
		ASSERT_OK(accel_copy_region(accel_view_buffer(image, ACCEL_ORIGIN),
					    accel_view_packed(ACCEL_HOST(elements)), extent));
	return image;
}

static const struct format {
	enum accel_type type;
	double least, most;
} formats[] = {
	{ ACCEL_TYPE_U8, 0, 255 },	   { ACCEL_TYPE_I8, -128, 127 },
	{ ACCEL_TYPE_U16, 0, 65535 },	   { ACCEL_TYPE_I16, -32768, 32767 },
	{ ACCEL_TYPE_U32, 0, 4294967295 }, { ACCEL_TYPE_I32, -2147483648, 2147483647 },
	{ ACCEL_TYPE_F32, 0, 0 },
};

/* The types that kernels read and write. */
static const struct access {
	const char *read, *write;
	const struct format *format;
} accesses[] = {
	{ "read_u32", "write_u32", &formats[4] },
	{ "read_i32", "write_i32", &formats[5] },
	{ "read_f32", "write_f32", &formats[6] },
};

static double component(const struct format *format, const void *array, size_t index)
{
	switch (format->type) {
	case ACCEL_TYPE_U8:
		return ((const uint8_t *)array)[index];
	case ACCEL_TYPE_I8:
		return ((const int8_t *)array)[index];
	case ACCEL_TYPE_U16:
		return ((const uint16_t *)array)[index];
	case ACCEL_TYPE_I16:
		return ((const int16_t *)array)[index];
	case ACCEL_TYPE_U32:
		return ((const uint32_t *)array)[index];
	case ACCEL_TYPE_I32:
		return ((const int32_t *)array)[index];
	default:
		return ((const float *)array)[index];
	}
}

static bool is_converted(double seen, double value, const struct format *format)
{
	if (isnan(value))
		return format->type == ACCEL_TYPE_F32 ? isnan(seen) : seen == 0;
	if (format->type == ACCEL_TYPE_F32)
		return seen == (float)value;
	return seen == (value < format->least ? format->least :
			value > format->most  ? format->most :
						trunc(value));
}

/* Of every magnitude, so that some fit each type and some do not. */
static void randomise(union vector *vectors, bool as_floats, uint64_t seed)
{
	for (size_t i = 0; i < 4 * MAX_THREADS; i++) {
		const int32_t bits = (int32_t)next_random(&seed);
		const int32_t value = bits >> next_random(&seed) % 32;

		if (as_floats)
			vectors[i / 4].f32[i % 4] = i % 29 ? (float)value * 2.375F : NAN;
		else
			vectors[i / 4].i32[i % 4] = value;
	}
}

static int clamp(int index, int extent)
{
	return index < 0 ? 0 : index < extent ? index : extent - 1;
}

enum {
	WIDTH = 5,
	HEIGHT = 3,
	DEPTH = 2,
	PITCH = 64,
	THREADS = (WIDTH + 2) * (HEIGHT + 2) * (DEPTH + 2),
};

#define EXTENT ACCEL_3D(WIDTH, HEIGHT, DEPTH)
#define WITH_MARGIN ACCEL_3D(WIDTH + 2, HEIGHT + 2, DEPTH + 2)

static size_t nearest_element(int thread)
{
	const int x = thread % (WIDTH + 2) - 1, y = thread / (WIDTH + 2) % (HEIGHT + 2) - 1;
	const int z = thread / (WIDTH + 2) / (HEIGHT + 2) - 1;

	return (clamp(z, DEPTH) * HEIGHT + clamp(y, HEIGHT)) * WIDTH + clamp(x, WIDTH);
}

#define FOR_EACH_COMBINATION(format, components, access)                                     \
	for (const struct format *format = formats; format < formats + ACCEL_COUNT(formats); \
	     format++)                                                                       \
		for (uint32_t components = 1; components <= 4; components *= 2)              \
			for (const struct access *access = accesses;                         \
			     access < accesses + ACCEL_COUNT(accesses); access++)

TEST_F(image, reads_convert_and_clamp_to_the_edge)
{
	static union vector elements[MAX_THREADS];

	FOR_EACH_COMBINATION(format, components, access)
	{
		struct accel_buffer *image;

		randomise(elements, format->type == ACCEL_TYPE_F32, components);
		image = make_image(rig, format->type, components, EXTENT, elements);
		ASSERT_OK(rig_launch(rig, access->read, accel_launch_global(WITH_MARGIN),
				     ARGS(ACCEL_ARG_IMAGE(image), ACCEL_ARG_BUFFER(self->buffer))));
		for (int i = 0; i < 4 * THREADS; i++) {
			const size_t lane = i % 4, first = nearest_element(i / 4) * components;
			const double value = lane < components ?
						     component(format, elements, first + lane) :
						     lane == 3;

			ASSERT_TRUE(is_converted(component(access->format, self->vectors, i), value,
						 access->format))
			TH_LOG("%s of type %d x %u, at %d", access->read, format->type, components,
			       i);
		}
		accel_buffer_free(image);
	}
}

TEST_F(image, writes_convert_and_stay_inside)
{
	static union vector stored[PITCH * HEIGHT * DEPTH];

	FOR_EACH_COMBINATION(format, components, access)
	{
		struct accel_buffer *image =
			make_image(rig, format->type, components, EXTENT, NULL);

		randomise(self->vectors, access->format->type == ACCEL_TYPE_F32, components);
		ASSERT_OK(rig_launch(rig, access->write, accel_launch_global(WITH_MARGIN),
				     ARGS(ACCEL_ARG_IMAGE(image), ACCEL_ARG_BUFFER(self->buffer))));
		ASSERT_OK(accel_buffer_read(image, 0, stored, accel_buffer_size(image)));
		for (size_t i = 0; i < ACCEL_COUNT(stored) * components; i++) {
			const size_t x = i / components % PITCH, row = i / components / PITCH;
			const size_t thread = ((row / HEIGHT + 1) * (HEIGHT + 2) + row % HEIGHT +
					       1) * (WIDTH + 2) +
					      x + 1;
			const double value = x < WIDTH ? component(access->format, self->vectors,
								   4 * thread + i % components) :
							 0;

			ASSERT_TRUE(is_converted(component(format, stored, i), value, format))
			TH_LOG("%s of type %d x %u, at %zu", access->write, format->type,
			       components, i);
		}
		accel_buffer_free(image);
	}
}

static union vector sample(FIXTURE_DATA(image) * self, const char *kernel,
			   struct accel_buffer *image, uint32_t sampler, float x, float y, float z)
{
	self->vectors[0] = (union vector){ { x, y, z } };
	ASSERT_OK(rig_launch(&self->rig, kernel, accel_launch_global(ACCEL_1D(1)),
			     ARGS(ACCEL_ARG_IMAGE(image), ACCEL_ARG_BUFFER(self->buffer),
				  ACCEL_ARG_U32(sampler))));
	return self->vectors[0];
}

TEST_F(image, samplers_along_one_axis)
{
	static const struct {
		uint32_t sampler;
		float at, value;
	} cases[] = {
		{ 0, 0.99F, 10 },
		{ 0, 1, 20 },
		{ 0, -7, 10 },
		{ 0, 4, 80 },
		{ 0, INFINITY, 80 },
		{ 0, -1e30F, 10 },
		{ 0, NAN, 10 },
		{ BORDER, -0.01F, 0 },
		{ BORDER, 3.99F, 80 },
		{ BORDER, 4, 0 },
		{ REPEAT, -0.5F, 80 },
		{ REPEAT, 9, 20 },
		{ REPEAT, -4, 10 },
		{ MIRROR, -0.5F, 10 },
		{ MIRROR, -1.5F, 20 },
		{ MIRROR, 5.5F, 40 },
		{ MIRROR, 8, 10 },
		{ NORMALISED, 0.5F, 40 },
		{ NORMALISED | REPEAT, 1.25F, 20 },
		{ LINEAR, 1.5F, 20 },
		{ LINEAR, 2, 30 },
		{ LINEAR, 2.75F, 50 },
		{ LINEAR, 0, 10 },
		{ LINEAR, INFINITY, 80 },
		{ LINEAR | BORDER, 0, 5 },
		{ LINEAR | BORDER, 4.25F, 20 },
		{ LINEAR | REPEAT, 0, 45 },
		{ LINEAR | MIRROR, 5, 60 },
		{ LINEAR | NORMALISED, 0.25F, 15 },
	};
	const uint8_t elements[] = { 10, 20, 40, 80 };
	const struct accel_dim3 extents[] = { ACCEL_1D(4), ACCEL_2D(1, 4), ACCEL_3D(1, 1, 4) };

	for (int axis = 0; axis < 3; axis++) {
		struct accel_buffer *image =
			make_image(rig, ACCEL_TYPE_U8, 1, extents[axis], elements);

		for (size_t i = 0; i < ACCEL_COUNT(cases); i++) {
			/* Centred on earlier axes, and far outside on those the image lacks. */
			float point[] = { 0.5F, axis ? 0.5F : -9, -9 };

			point[axis] = cases[i].at;
			EXPECT_TRUE(sample(self, "sample_f32", image, cases[i].sampler, point[0],
					   point[1], point[2])
					    .f32[0] == cases[i].value)
			TH_LOG("axis %d, case %zu: %g", axis, i, self->vectors[0].f32[0]);
		}
	}
}

/* Linear sampling gives back exactly any function that is linear along each axis. */
static float trilinear(float x, float y, float z, int lane)
{
	return (float)lane + 2 * x - 3 * y * (float)lane + 5 * z + x * y * z;
}

TEST_F(image, linear_sampling_in_three_dimensions)
{
	float elements[DEPTH][HEIGHT][WIDTH][4];
	union vector points[MAX_THREADS];
	struct accel_buffer *image;
	uint64_t seed = 1;

	for (int i = 0; i < WIDTH * HEIGHT * DEPTH * 4; i++) {
		const int x = i / 4 % WIDTH, y = i / 4 / WIDTH % HEIGHT, z = i / 4 / WIDTH / HEIGHT;

		elements[z][y][x][i % 4] = trilinear(x + 0.5F, y + 0.5F, z + 0.5F, i % 4);
	}
	image = make_image(rig, ACCEL_TYPE_F32, 4, EXTENT, elements);
	for (int i = 0; i < MAX_THREADS; i++) {
		const int extents[] = { WIDTH, HEIGHT, DEPTH };

		for (int axis = 0; axis < 3; axis++)
			points[i].f32[axis] =
				0.5F + (float)(next_random(&seed) % (16 * extents[axis] - 15)) / 16;
	}
	memcpy(self->vectors, points, sizeof(points));
	ASSERT_OK(rig_launch(rig, "sample_f32", accel_launch_global(ACCEL_1D(MAX_THREADS)),
			     ARGS(ACCEL_ARG_IMAGE(image), ACCEL_ARG_BUFFER(self->buffer),
				  ACCEL_ARG_U32(LINEAR))));
	for (int i = 0; i < 4 * MAX_THREADS; i++) {
		const float *point = points[i / 4].f32;

		ASSERT_TRUE(self->vectors[i / 4].f32[i % 4] ==
			    trilinear(point[0], point[1], point[2], i % 4));
	}
}

TEST_F(image, sampling_keeps_wide_integers_and_contains_infinities)
{
	const uint32_t wide[] = { 0xfffffffe, 0x7ffffffd };
	const float floats[] = { 3, INFINITY };
	struct accel_buffer *image = make_image(rig, ACCEL_TYPE_U32, 1, ACCEL_1D(2), wide);

	EXPECT_EQ(wide[0], sample(self, "sample_u32", image, 0, 0, 0, 0).u32[0]);
	EXPECT_EQ(wide[1], sample(self, "sample_i32", image, 0, 1, 0, 0).i32[0]);
	image = make_image(rig, ACCEL_TYPE_F32, 1, ACCEL_1D(2), floats);
	EXPECT_TRUE(sample(self, "sample_f32", image, LINEAR, 0.5F, 0, 0).f32[0] == 3);
}

TEST_F(image, a_tensor_is_an_image)
{
	const int16_t elements[2][3] = { { 1, 2, 3 }, { 4, -5, 6 } };
	const size_t shape[] = { 2, 3 };
	struct accel_buffer *tensor;

	ASSERT_OK(accel_buffer_alloc_tensor_copy(rig->device, elements, ACCEL_TYPE_I16, shape, 2,
						 ACCEL_MEM_HOST, NULL, &tensor));
	EXPECT_EQ(-5, sample(self, "sample_i32", tensor, 0, 1, 1, 0).i32[0]);
}

static int try_read(struct rig *rig, struct accel_arg first, struct accel_arg second)
{
	return rig_launch(rig, "read_f32", accel_launch_global(ACCEL_1D(1)), ARGS(first, second));
}

TEST_F(image, wrong_arguments_are_refused)
{
	const struct accel_arg out = ACCEL_ARG_BUFFER(self->buffer);
	struct rig other = rig_open(NULL);

	EXPECT_ERROR(EINVAL, "('out') of kernel 'read_f32' is a pointer, but was given an image",
		     try_read(rig, ACCEL_ARG_IMAGE(self->buffer), ACCEL_ARG_IMAGE(self->buffer)));
	EXPECT_ERROR(EINVAL, "was given a pointer", try_read(rig, out, out));
	EXPECT_ERROR(EINVAL, "NULL image", try_read(rig, ACCEL_ARG_IMAGE(NULL), out));
	EXPECT_ERROR(EINVAL, "of f64",
		     try_read(rig,
			      ACCEL_ARG_IMAGE(make_image(rig, ACCEL_TYPE_F64, 1, EXTENT, NULL)),
			      out));
	EXPECT_ERROR(EINVAL, "0 x 1 x 1",
		     try_read(rig, ACCEL_ARG_IMAGE(rig_buffer(rig, 0, ACCEL_MEM_HOST)), out));
	EXPECT_ERROR(EINVAL, "another device handle",
		     try_read(rig, ACCEL_ARG_IMAGE(rig_buffer(&other, 1, ACCEL_MEM_HOST)), out));
}

TEST_F(image, vectors_have_swizzles_and_arithmetic)
{
	const float expected[4][4] = { { 18, 26, 34, 42 },
				       { 5, 6, 7, 255 },
				       { -2, 9, 7, 0.5F },
				       { 16, 16, 4, -1 } };
	const float a[] = { 1, 2, 3, 4 };
	const uint8_t b[] = { 5, 6, 7, 255 };
	const double c[] = { 0.5, -2 };

	ASSERT_OK(rig_launch(rig, "use_vectors", accel_launch_global(ACCEL_1D(1)),
			     ARGS(ACCEL_ARG_BUFFER(self->buffer), ACCEL_ARG_VALUE(a),
				  ACCEL_ARG_VALUE(b), ACCEL_ARG_VALUE(c))));
	for (int i = 0; i < 16; i++)
		EXPECT_TRUE(self->vectors[i / 4].f32[i % 4] == expected[i / 4][i % 4]);
}

TEST_HARNESS_MAIN
