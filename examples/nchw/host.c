// SPDX-License-Identifier: MIT
/* Changes a tensor's layout from NHWC to NCHW with one DMA transfer, and no kernel. */
#include "../example.h"

#define BATCH 3
#define HEIGHT 37
#define WIDTH 53
#define CHANNELS 5

static int32_t nhwc[BATCH][HEIGHT][WIDTH][CHANNELS], nchw[BATCH][CHANNELS][HEIGHT][WIDTH];

static void make_input(void)
{
	for (size_t n = 0; n < BATCH; n++) {
		for (size_t y = 0; y < HEIGHT; y++) {
			for (size_t x = 0; x < WIDTH; x++) {
				for (size_t c = 0; c < CHANNELS; c++)
					nhwc[n][y][x][c] = (int32_t)random();
			}
		}
	}
}

static size_t count_wrong(void)
{
	size_t wrong = 0;

	for (size_t n = 0; n < BATCH; n++) {
		for (size_t y = 0; y < HEIGHT; y++) {
			for (size_t x = 0; x < WIDTH; x++) {
				for (size_t c = 0; c < CHANNELS; c++)
					wrong += nchw[n][c][y][x] != nhwc[n][y][x][c];
			}
		}
	}
	return wrong;
}

/*
 * A tile is one channel of one line of pixels, stood on end: each of its rows is a single element.
 * The source's pitch skips the other channels, and the destination's packs the elements together.
 */
static void describe(struct accel_sequence *sequence, uint64_t from, uint64_t to)
{
	const int32_t element = sizeof(nhwc[0][0][0][0]);
	const struct accel_tile_transfer transfer = {
		.size = sizeof(transfer),
		.width = element,
		.height = WIDTH,
		.source = { .address = from,
			    .pitch = CHANNELS * element,
			    .dims = { { CHANNELS, element },
				      { HEIGHT, sizeof(nhwc[0][0]) },
				      { BATCH, sizeof(nhwc[0]) } } },
		.destination = { .address = to,
				 .pitch = element,
				 .dims = { { CHANNELS, sizeof(nchw[0][0]) },
					   { HEIGHT, sizeof(nchw[0][0][0]) },
					   { BATCH, sizeof(nchw[0]) } } },
	};

	MUST(accel_sequence_add(sequence, &transfer));
}

int main(void)
{
	struct accel_buffer *from, *to;
	struct accel_sequence *sequence;
	struct accel_device *device;
	struct accel_stream *stream;
	size_t wrong;

	make_input();
	MUST(accel_device_open(NULL, &device));
	MUST(accel_stream_create(device, NULL, &stream));
	MUST(accel_buffer_alloc_copy(device, nhwc, sizeof(nhwc), ACCEL_MEM_HOST, NULL, &from));
	MUST(accel_buffer_alloc(device, sizeof(nchw), ACCEL_MEM_DEVICE, NULL, &to));
	MUST(accel_sequence_create(device, NULL, &sequence));
	describe(sequence, accel_buffer_address(from), accel_buffer_address(to));

	MUST(accel_sequence_submit(sequence, stream));
	MUST(accel_stream_wait(stream, ACCEL_FOREVER));
	MUST(accel_buffer_read(to, 0, nchw, sizeof(nchw)));
	wrong = count_wrong();
	printf("%d x %d x %d x %d from NHWC to NCHW, %zu wrong\n", BATCH, HEIGHT, WIDTH, CHANNELS,
	       wrong);

	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
