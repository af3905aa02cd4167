// SPDX-License-Identifier: MIT
/* Where threads run, and in what groups. Needs two devices. A guest builds slowly: tests are few. */
#include "il_rig.h"

/* Wider than a group and than one unit of pitch. */
#define WIDTH 70
#define HEIGHT 5
#define PITCH 128

static const char positions[] = "dcl_input_usage(wincoord) vWinCoord0\n"
				"dclpi v0\n"
				"dcl_input_usage(generic) i0\n"
				"dcl_output_usage(pos) o0\n"
				"dcl_output_usage(color) o1\n"
				"dcl_output o2\n"
				"dcl_output o3\n"
				"dcl_output o4\n"
				"mov o0, vWinCoord0\n"
				"iadd o1, vaTid, i0\n"
				"mov o2, vTid\n"
				"mov o3, v0\n"
				"mov o4.y, vaTid.x\n"
				"if_logicalz vaTid.y\n"
				"mov o4.w, 9\n"
				"endif\n"
				"mov g[0], vaTid\n";

IL_FIXTURE(domains);

static bool contains(struct accel_il_domain domain, size_t x, size_t y)
{
	return x >= domain.begin_x && x < domain.end_x && y >= domain.begin_y && y < domain.end_y;
}

/* Runs the stream of positions, on the default stream if none is given, and checks every element. */
static void check_domain(struct accel_il *code, struct accel_device *device,
			 struct accel_stream *stream, struct accel_il_domain domain)
{
	const struct image window = image_bind(code, "o0", device, WIDTH, HEIGHT);
	const struct image sum = image_bind(code, "o1", device, WIDTH, HEIGHT);
	const struct image place = image_bind(code, "o2", device, WIDTH, HEIGHT);
	const struct image alias = image_bind(code, "o3", device, WIDTH, HEIGHT);
	const struct image partial = image_bind(code, "o4", device, WIDTH, HEIGHT);

	/* Of another pitch, and smaller than the outputs. */
	image_bind(code, "i0", device, 10, 2);
	image_bind(code, "g", device, 1, 1);
	ASSERT_EQ(PITCH, accel_buffer_pitch(window.buffer));
	if (stream) {
		ASSERT_OK(accel_il_launch(code, stream, domain));
		ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	} else {
		ASSERT_OK(accel_il_run(code, device, domain));
	}

	for (uint32_t y = 0; y < HEIGHT; y++)
		for (uint32_t x = 0; x < PITCH; x++) {
			const uint32_t input = x < 10 && y < 2 ? FILL : 0;
			const uint32_t number = (x - domain.begin_x) % 64;

			if (x >= WIDTH || !contains(domain, x, y)) {
				EXPECT_LANES(image_at(window, x, y), FILL, FILL, FILL, FILL);
				EXPECT_LANES(image_at(partial, x, y), FILL, FILL, FILL, FILL);
				continue;
			}
			EXPECT_LANES(image_at(window, x, y), float_bits(x + 0.5f),
				     float_bits(y + 0.5f), 0, 0);
			EXPECT_LANES(image_at(sum, x, y), x + input, y + input, input, input);
			EXPECT_LANES(image_at(place, x, y), number, 0, 0, number);
			EXPECT_LANES(image_at(partial, x, y), FILL, x, FILL, y ? FILL : 9);
		}
	EXPECT_EQ(0, memcmp(window.data, alias.data, accel_buffer_size(window.buffer)));
}

static void check_last_position(struct accel_il *code, struct accel_device *device)
{
	const size_t end = ACCEL_IL_MAX_COORDINATE;
	const struct image global = image_bind(code, "g", device, 1, 1);

	ASSERT_OK(accel_il_run(code, device, ACCEL_IL_DOMAIN(end - 1, end - 1, end, end)));
	EXPECT_LANES(image_at(global, 0, 0), end - 1, end - 1, 0, 0);
}

/* The second launch reads what the first wrote, and both outlive their stream of instructions. */
static void check_local_chain(struct accel_il *code, struct accel_stream *stream)
{
	const struct accel_il_domain domain = ACCEL_IL_DOMAIN(0, 0, WIDTH, HEIGHT);
	static uint32_t rows[HEIGHT][PITCH][2];
	struct accel_buffer *local[3];

	for (size_t i = 0; i < ACCEL_COUNT(local); i++) {
		ASSERT_OK(accel_il_alloc_local(accel_stream_device(stream), ACCEL_TYPE_I32, 2,
					       WIDTH, HEIGHT, &local[i]));
		ASSERT_EQ(ACCEL_MEM_DEVICE, accel_buffer_memory(local[i]));
		ASSERT_OK(accel_buffer_write(local[i], 0, rows, sizeof(rows)));
	}
	for (size_t i = 0; i < 2; i++) {
		ASSERT_OK(accel_il_bind(code, "i0", local[i]));
		ASSERT_OK(accel_il_bind(code, "o1", local[i + 1]));
		ASSERT_OK(accel_il_launch(code, stream, domain));
	}
	accel_il_free(code);
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));

	ASSERT_OK(accel_buffer_read(local[2], 0, rows, sizeof(rows)));
	for (uint32_t y = 0; y < HEIGHT; y++)
		for (uint32_t x = 0; x < WIDTH; x++) {
			ASSERT_EQ(2 * x, rows[y][x][0]);
			ASSERT_EQ(2 * y, rows[y][x][1]);
		}
}

TEST_F(domains, any_domain_on_either_device_and_any_stream)
{
	const struct accel_il_domain domains[] = {
		{ 0, 0, WIDTH, HEIGHT },
		/* Away from the origin. */
		{ 3, 1, 69, 4 },
		{ 65, 4, 66, 5 },
		/* Larger than the outputs, and clear of them. */
		{ 0, 0, 300, 9 },
		{ WIDTH, 0, 200, HEIGHT },
		/* Taller than a grid can be. */
		{ 2, 3, 3, ACCEL_MAX_GRID_Y + 10 },
		/* Empty. */
		{ 4, 0, 4, HEIGHT },
		{ 0, 2, WIDTH, 2 },
	};
	struct accel_stream *stream;
	struct accel_device *other;
	struct accel_il *code;

	ASSERT_OK(accel_il_create(&code));
	ASSERT_OK(accel_il_emit(code, "%s", positions));
	ASSERT_OK(accel_device_open_index(1, NULL, &other));
	check_domain(code, other, NULL, domains[1]);
	accel_device_close(other);

	for (size_t i = 0; i < ACCEL_COUNT(domains); i++) {
		check_domain(code, self->device, NULL, domains[i]);
		forbid_builds();
	}
	check_last_position(code, self->device);

	ASSERT_OK(accel_stream_create(self->device, NULL, &stream));
	check_domain(code, self->device, stream, domains[1]);
	check_local_chain(code, stream);
}

/* Groups of two warps. Thread N of each shares (X, Y, 0, N), and (N, 1, 2, 3) after it. */
static const char sharing[] = "dcl_num_thread_per_group 16, 4\n"
			      "dcl_lds_size_per_thread 8\n"
			      "dclpi_import(00*1) vWinCoord0\n"
			      "dcl_output o0\n"
			      "dcl_output o1\n"
			      "dcl_output o2\n"
			      "dcl_output o3\n"
			      "dcl_output o4\n"
			      "dcl_output o5\n"
			      "mov o0, vTid\n"
			      "mov o0.z, vWinCoord0.w\n"
			      "lds_write_vec mem, vaTid\n"
			      "lds_write_vec mem.w, vTid\n"
			      "lds_write_vec_offset(4) mem, (0, 1, 2, 3)\n"
			      "lds_write_vec_offset(4) mem.x, vTid.w\n"
			      "iadd r1, vTid.w, 1\n"
			      "mov g[vTid.w], r1\n"
			      "fence_lds\n"
			      "fence_memory\n"
			      "fence_threads\n"
			      "ixor r0, vTid.w, 63\n"
			      "lds_read_vec o1, r0.x0\n"
			      "mov o5, g[r0]\n"
			      "lds_read_vec_sharing(rel) o2, (5, 7)\n"
			      "lds_read_vec_sharing(abs) o3, (64, 0)\n"
			      "lds_read_vec r1, (-1, 0)\n"
			      "lds_read_vec r2, (0, 8)\n"
			      "lds_read_vec r3, (1, -4)\n"
			      "lds_read_vec_sharing(rel) r4, (32, 0)\n"
			      "ior r1, r1, r2\n"
			      "ior r3, r3, r4\n"
			      "ior o3, o3, r1\n"
			      "ior o3, o3, r3\n"
			      "fence\n"
			      "; Thread 0 ends, and the rest do not wait for it.\n"
			      "if_logicalz vTid.w\n"
			      "ret\n"
			      "endif\n"
			      "lds_write_vec mem, -7\n"
			      "fence_threads_lds_memory\n"
			      "lds_read_vec o4, (63, 0)\n";

TEST_F(domains, groups_tile_the_domain_and_share_memory)
{
	const struct accel_il_domain domain = { 3, 1, 35, 9 };
	struct image outputs[6];

	ASSERT_OK(accel_il_emit(self->code, "%s", sharing));
	for (size_t i = 0; i < ACCEL_COUNT(outputs); i++) {
		g_autofree char *name = g_strdup_printf("o%zu", i);

		outputs[i] = image_bind(self->code, name, self->device, domain.end_x, domain.end_y);
	}
	image_bind(self->code, "g", self->device, 64, 1);
	ASSERT_OK(accel_il_run(self->code, self->device, domain));

	for (uint32_t y = domain.begin_y; y < domain.end_y; y++)
		for (uint32_t x = domain.begin_x; x < domain.end_x; x++) {
			const uint32_t column = (x - domain.begin_x) % 16,
				       row = (y - domain.begin_y) % 4;
			const uint32_t number = 16 * row + column, last = number ? -7 : FILL;
			const uint32_t global = 64 - number;

			EXPECT_LANES(image_at(outputs[0], x, y), column, row, float_bits(1),
				     number);
			EXPECT_LANES(image_at(outputs[1], x, y), x + 15 - 2 * column,
				     y + 3 - 2 * row, 0, 63 - number);
			EXPECT_LANES(image_at(outputs[2], x, y), number < 32 ? 5 : 37, 1, 2, 3);
			EXPECT_LANES(image_at(outputs[3], x, y), 0, 0, 0, 0);
			EXPECT_LANES(image_at(outputs[4], x, y), last, last, last, last);
			EXPECT_LANES(image_at(outputs[5], x, y), global, global, global, global);
		}

	/* Groups that the domain only partly covers still pass their fences. */
	memset(outputs[0].data, FILL_BYTE, accel_buffer_size(outputs[0].buffer));
	ASSERT_OK(accel_il_run(self->code, self->device, ACCEL_IL_DOMAIN(0, 0, 17, 5)));
	EXPECT_LANES(image_at(outputs[0], 16, 4), 0, 0, float_bits(1), 0);
	EXPECT_LANES(image_at(outputs[0], 17, 4), FILL, FILL, FILL, FILL);
	EXPECT_LANES(image_at(outputs[0], 16, 5), FILL, FILL, FILL, FILL);
}

TEST_HARNESS_MAIN
