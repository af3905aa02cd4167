// SPDX-License-Identifier: MIT
/*
 * Sends an array through the device in chunks. Two streams take turns, each with a buffer of its
 * own, so that one stream's copies overlap the other's kernel. Events time it all on the device.
 */
#include "../example.h"
#include "overlap.h"

#define COUNT 2000003
#define CHUNK 131072
#define STREAMS 2

ACCEL_DECLARE_PROGRAM(overlap_program);

static uint32_t input[COUNT], output[COUNT];

/* None of these calls waits for the device. */
static void queue_chunk(const struct accel_kernel *kernel, struct accel_stream *stream,
			struct accel_buffer *buffer, size_t first)
{
	const size_t count = COUNT - first < CHUNK ? COUNT - first : CHUNK;
	struct accel_launch_config config = accel_launch_global(ACCEL_1D(count));
	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(buffer) };

	config.stream = stream;
	MUST(accel_buffer_write_async(buffer, 0, &input[first], count * sizeof(*input), stream));
	MUST(accel_launch(kernel, &config, args, ACCEL_COUNT(args)));
	MUST(accel_buffer_read_async(buffer, 0, &output[first], count * sizeof(*output), stream));
}

int main(void)
{
	struct accel_stream *streams[STREAMS];
	struct accel_buffer *buffers[STREAMS];
	struct accel_event *start, *end;
	struct accel_device *device;
	struct accel_program *program;
	struct accel_kernel *kernel;
	int64_t nanoseconds;
	size_t wrong = 0;

	for (uint32_t i = 0; i < COUNT; i++)
		input[i] = i + 1;

	MUST(accel_device_open(NULL, &device));
	MUST(accel_program_load_embedded(device, &overlap_program, NULL, &program));
	MUST(accel_program_find_kernel(program, "scramble_all", &kernel));
	MUST(accel_event_create(device, NULL, &start));
	MUST(accel_event_create(device, NULL, &end));
	for (size_t i = 0; i < STREAMS; i++) {
		MUST(accel_stream_create(device, NULL, &streams[i]));
		MUST(accel_buffer_alloc(device, CHUNK * sizeof(*input), ACCEL_MEM_DEVICE, NULL,
					&buffers[i]));
	}

	/* The default stream is ordered with both, so its events enclose all their work. */
	MUST(accel_event_record(start, NULL));
	for (size_t i = 0; i * CHUNK < COUNT; i++)
		queue_chunk(kernel, streams[i % STREAMS], buffers[i % STREAMS], i * CHUNK);
	MUST(accel_event_record(end, NULL));
	MUST(accel_device_wait_idle(device, ACCEL_FOREVER));
	MUST(accel_event_get_elapsed(start, end, &nanoseconds));

	for (size_t i = 0; i < COUNT; i++)
		wrong += output[i] != scramble(input[i]);
	printf("%d values on %d streams in %.1f ms, %zu wrong\n", COUNT, STREAMS,
	       (double)nanoseconds / 1e6, wrong);

	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
