// SPDX-License-Identifier: MIT
/*
 * Passes a frame down a pipeline whose stages share only a dma-buf and sync files, as different
 * drivers or processes would. It needs the driver, so run it with accel-vm.
 */
#include <poll.h>
#include <unistd.h>

#include "../example.h"

#define COUNT 65536
#define STAGES 3

ACCEL_DECLARE_PROGRAM(sharing_program);

/* Works on the frame once ready_fd signals, and returns a sync file that signals after that. */
static int queue_stage(struct accel_device *device, const struct accel_kernel *kernel,
		       uint32_t digit, int frame_fd, int ready_fd)
{
	const struct accel_stream_options fenced = { .size = sizeof(fenced),
						     .flags = ACCEL_STREAM_FENCED };
	struct accel_launch_config config = accel_launch_global(ACCEL_1D(COUNT));
	struct accel_buffer *frame;
	int done_fd;

	MUST(accel_stream_create(device, &fenced, &config.stream));
	MUST(accel_buffer_import(device, frame_fd, 0, &frame));

	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(frame), ACCEL_ARG_U32(digit) };

	if (ready_fd >= 0)
		MUST(accel_stream_wait_sync_file(config.stream, ready_fd));
	MUST(accel_launch(kernel, &config, args, ACCEL_COUNT(args)));
	MUST(accel_stream_export_sync_file(config.stream, &done_fd));
	return done_fd;
}

int main(void)
{
	static uint32_t values[COUNT];
	struct pollfd last = { .fd = -1, .events = POLLIN };
	struct accel_device *owner, *stages[STAGES];
	struct accel_buffer *frame;
	size_t wrong = 0;
	int frame_fd;

	MUST(accel_device_open(NULL, &owner));
	MUST(accel_buffer_alloc(owner, sizeof(values), ACCEL_MEM_HOST, NULL, &frame));
	MUST(accel_buffer_export(frame, 0, &frame_fd));

	for (uint32_t i = 0; i < STAGES; i++) {
		const int ready_fd = last.fd;
		struct accel_program *program;
		struct accel_kernel *kernel;

		MUST(accel_device_open(NULL, &stages[i]));
		MUST(accel_program_load_embedded(stages[i], &sharing_program, NULL, &program));
		MUST(accel_program_find_kernel(program, "append", &kernel));
		last.fd = queue_stage(stages[i], kernel, i + 1, frame_fd, ready_fd);
		if (ready_fd >= 0)
			close(ready_fd);
	}
	if (poll(&last, 1, -1) < 0) {
		perror("poll");
		return EXIT_FAILURE;
	}

	MUST(accel_buffer_read(frame, 0, values, sizeof(values)));
	for (size_t i = 0; i < COUNT; i++)
		wrong += values[i] != 123;
	printf("%d values through %d stages, %zu wrong\n", COUNT, STAGES, wrong);

	close(last.fd);
	close(frame_fd);
	for (size_t i = 0; i < STAGES; i++)
		accel_device_close(stages[i]);
	accel_device_close(owner);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
