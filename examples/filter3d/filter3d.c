// SPDX-License-Identifier: MIT
/*
 * Filters a 3-D image with kernels that are built from source at run time: a box blur, and then an
 * enlargement by linear sampling. The first run compiles them, and later ones use the cache.
 */
#include <math.h>

#include "../example.h"

enum {
	WIDTH = 37,
	HEIGHT = 23,
	DEPTH = 11,
	RADIUS = 1,
	ZOOM = 2
};

static const char source[] =
	"ACCEL_KERNEL void blur(struct accel_image in, struct accel_image out)\n"
	"{\n"
	"	const struct accel_dim3 at = accel_global_index();\n"
	"	const int x = at.x, y = at.y, z = at.z, side = 2 * RADIUS + 1;\n"
	"	float sum = 0;\n"
	"\n"
	"	for (int k = z - RADIUS; k <= z + RADIUS; k++)\n"
	"		for (int j = y - RADIUS; j <= y + RADIUS; j++)\n"
	"			for (int i = x - RADIUS; i <= x + RADIUS; i++)\n"
	"				sum += accel_image_read_f32(in, i, j, k).x;\n"
	"	accel_image_write_f32(out, x, y, z, sum / (side * side * side));\n"
	"}\n"
	"\n"
	"ACCEL_KERNEL void enlarge(struct accel_image in, struct accel_image out, float zoom)\n"
	"{\n"
	"	const struct accel_dim3 at = accel_global_index();\n"
	"	const float3 p = (make_float3(at.x, at.y, at.z) + 0.5f) / zoom;\n"
	"	const float4 value = accel_image_sample_f32(in, ACCEL_SAMPLE_LINEAR, p.x, p.y, p.z);\n"
	"\n"
	"	accel_image_write_f32(out, at.x, at.y, at.z, value);\n"
	"}\n";

static uint8_t input[DEPTH][HEIGHT][WIDTH];
static float output[ZOOM * DEPTH][ZOOM * HEIGHT][ZOOM * WIDTH];

static struct accel_buffer *new_image(struct accel_device *device, enum accel_type type,
				      struct accel_dim3 extent)
{
	const struct accel_layout layout = accel_layout_make(type, 1, extent);
	struct accel_buffer *image;

	MUST(accel_buffer_alloc_image(device, &layout, ACCEL_MEM_DEVICE, NULL, &image));
	return image;
}

/* Runs one thread for each element of the extent. */
static void launch(struct accel_device *device, const char *kernel, struct accel_dim3 extent,
		   const struct accel_arg *args, size_t count)
{
	const struct accel_launch_config config = accel_launch_global(extent);
	char radius[32];
	const char *const arguments[] = { radius, NULL };
	const struct accel_build_options options = { .size = sizeof(options),
						     .arguments = arguments };

	snprintf(radius, sizeof(radius), "-DRADIUS=%d", RADIUS);
	MUST(accel_launch_source(device, source, &options, kernel, &config, args, count));
}

static void filter_on_device(struct accel_device *device)
{
	const struct accel_dim3 small = ACCEL_3D(WIDTH, HEIGHT, DEPTH);
	const struct accel_dim3 large = ACCEL_3D(ZOOM * small.x, ZOOM * small.y, ZOOM * small.z);
	struct accel_buffer *original = new_image(device, ACCEL_TYPE_U8, small);
	struct accel_buffer *blurred = new_image(device, ACCEL_TYPE_F32, small);
	struct accel_buffer *enlarged = new_image(device, ACCEL_TYPE_F32, large);
	const struct accel_arg blur[] = { ACCEL_ARG_IMAGE(original), ACCEL_ARG_IMAGE(blurred) };
	const struct accel_arg enlarge[] = { ACCEL_ARG_IMAGE(blurred), ACCEL_ARG_IMAGE(enlarged),
					     ACCEL_ARG_F32(ZOOM) };

	MUST(accel_copy_region(accel_view_buffer(original, ACCEL_ORIGIN),
			       accel_view_packed(ACCEL_HOST(input)), small));
	launch(device, "blur", small, blur, ACCEL_COUNT(blur));
	launch(device, "enlarge", large, enlarge, ACCEL_COUNT(enlarge));
	MUST(accel_device_wait_idle(device, ACCEL_FOREVER));
	MUST(accel_copy_region(accel_view_packed(ACCEL_HOST(output)),
			       accel_view_buffer(enlarged, ACCEL_ORIGIN), large));
}

static int clamp(int index, int extent)
{
	return index < 0 ? 0 : index < extent ? index : extent - 1;
}

/*
 * Both filters are separable, so this gives how much each input element along an axis adds to the
 * output element at the index.
 */
static void find_weights(int index, int extent, double *weights)
{
	const double place = (index + 0.5) / ZOOM - 0.5;
	const int below = (int)floor(place);

	for (int i = 0; i < extent; i++)
		weights[i] = 0;
	for (int tap = below; tap <= below + 1; tap++)
		for (int step = -RADIUS; step <= RADIUS; step++)
			weights[clamp(clamp(tap, extent) + step, extent)] +=
				(1 - fabs(place - tap)) / (2 * RADIUS + 1);
}

static double filter_on_cpu(int x, int y, int z)
{
	double along_x[WIDTH], along_y[HEIGHT], along_z[DEPTH], sum = 0;

	find_weights(x, WIDTH, along_x);
	find_weights(y, HEIGHT, along_y);
	find_weights(z, DEPTH, along_z);
	for (int k = 0; k < DEPTH; k++)
		for (int j = 0; along_z[k] > 0 && j < HEIGHT; j++)
			for (int i = 0; along_y[j] > 0 && i < WIDTH; i++)
				if (along_x[i] > 0)
					sum += along_z[k] * along_y[j] * along_x[i] *
					       input[k][j][i];
	return sum;
}

int main(void)
{
	struct accel_device *device;
	size_t wrong = 0;

	for (size_t i = 0; i < sizeof(input); i++)
		((uint8_t *)input)[i] = (uint8_t)(i * i * 2654435761U >> 24);

	MUST(accel_device_open(NULL, &device));
	filter_on_device(device);
	accel_device_close(device);

	for (int z = 0; z < ZOOM * DEPTH; z++)
		for (int y = 0; y < ZOOM * HEIGHT; y++)
			for (int x = 0; x < ZOOM * WIDTH; x++)
				wrong += !(fabs(output[z][y][x] - filter_on_cpu(x, y, z)) < 1e-3);
	printf("filter3d: %zu of %zu elements differ from the CPU's\n", wrong,
	       sizeof(output) / sizeof(float));
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
