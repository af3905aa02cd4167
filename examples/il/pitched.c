// SPDX-License-Identifier: MIT
/*
 * Smooths a picture twice with one stream of instructions: from remote memory to local, and then,
 * bound again, back to remote. The width is no multiple of 64, so each row ends in padding.
 */
#include <accel-il.h>
#include <string.h>

#include "../example.h"

#define WIDTH 100
#define HEIGHT 37

/* Each element becomes the mean of its four neighbours. Sampling clamps at the edges. */
static void emit_smooth(struct accel_il *code)
{
	accel_il_emit(code, "dcl_input v0\n"
			    "dcl_resource_id(0)_type(2d, unnorm)_fmt(float)\n"
			    "dcl_output o0\n"
			    "sample_resource(0)_offset(-1, 0) r0, v0\n"
			    "sample_resource(0)_offset(1, 0) r1, v0\n"
			    "sample_resource(0)_offset(0, -1) r2, v0\n"
			    "sample_resource(0)_offset(0, 1) r3, v0\n"
			    "add r0, r0, r1\n"
			    "add r2, r2, r3\n"
			    "add_d4 o0.x, r0, r2");
}

static void smooth_on_cpu(float picture[HEIGHT][WIDTH])
{
	static float old[HEIGHT][WIDTH];

	memcpy(old, picture, sizeof(old));
	for (int y = 0; y < HEIGHT; y++) {
		for (int x = 0; x < WIDTH; x++) {
			const float left = old[y][x - (x > 0)], right = old[y][x + (x < WIDTH - 1)];
			const float up = old[y - (y > 0)][x], down = old[y + (y < HEIGHT - 1)][x];

			picture[y][x] = (left + right + up + down) / 4;
		}
	}
}

int main(void)
{
	const struct accel_il_domain domain = ACCEL_IL_DOMAIN(0, 0, WIDTH, HEIGHT);
	static float expected[HEIGHT][WIDTH];
	struct accel_buffer *remote, *local;
	struct accel_device *device;
	struct accel_stream *stream;
	struct accel_il *code;
	size_t pitch, wrong = 0;
	float *picture;

	MUST(accel_device_open(NULL, &device));
	MUST(accel_stream_default(device, &stream));
	MUST(accel_il_alloc_remote(device, ACCEL_TYPE_F32, 1, WIDTH, HEIGHT, &remote,
				   (void **)&picture));
	MUST(accel_il_alloc_local(device, ACCEL_TYPE_F32, 1, WIDTH, HEIGHT, &local));
	pitch = accel_buffer_pitch(remote);
	/* Small whole numbers, whose means are exact. */
	for (size_t y = 0; y < HEIGHT; y++) {
		for (size_t x = 0; x < WIDTH; x++)
			picture[x + y * pitch] = expected[y][x] = (float)(random() % 256);
	}

	MUST(accel_il_create(&code));
	emit_smooth(code);
	accel_il_bind(code, "i0", remote);
	accel_il_bind(code, "o0", local);
	MUST(accel_il_launch(code, stream, domain));
	accel_il_bind(code, "i0", local);
	accel_il_bind(code, "o0", remote);
	MUST(accel_il_launch(code, stream, domain));

	smooth_on_cpu(expected);
	smooth_on_cpu(expected);
	MUST(accel_stream_wait(stream, ACCEL_FOREVER));
	for (size_t y = 0; y < HEIGHT; y++) {
		for (size_t x = 0; x < pitch; x++)
			wrong += picture[x + y * pitch] != (x < WIDTH ? expected[y][x] : 0);
	}
	printf("%d x %d with a pitch of %zu, %zu wrong\n", WIDTH, HEIGHT, pitch, wrong);

	accel_il_free(code);
	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
