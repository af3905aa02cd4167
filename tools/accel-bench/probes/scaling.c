// SPDX-License-Identifier: MIT
/* Whether the time per buffer, process or block stays flat with ten times as many. */
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"

/* At SCALE_SMALL. */
#define BUFFERS 500
#define PROCESSES 4
#define BLOCKS 50000

#define BUFFER_SIZE 4096

static size_t count_items(const struct trial *trial, size_t at_small_scale)
{
	return scaled(&trial->settings, at_small_scale) * trial->parameter;
}

static struct accel_buffer **alloc_buffers(const struct buffer_rig *rig, size_t count)
{
	struct accel_buffer **buffers = g_new(struct accel_buffer *, count);

	for (size_t i = 0; i < count; i++)
		buffers[i] = client_alloc(&rig->client, BUFFER_SIZE, ACCEL_MEM_DEVICE);
	return buffers;
}

static void free_buffers(struct accel_buffer **buffers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		accel_buffer_free(buffers[i]);
	g_free(buffers);
}

/* Microseconds to allocate a buffer, write to it, read that back and free it. */
static double run_buffers(void *state)
{
	const struct buffer_rig *rig = state;
	const size_t count = count_items(rig->trial, BUFFERS);
	const int64_t start = g_get_monotonic_time();
	struct accel_buffer **buffers = alloc_buffers(rig, count);

	for (size_t i = 0; i < count; i++)
		MUST(accel_buffer_write(buffers[i], 0, &i, sizeof(i)));
	for (size_t i = 0; i < count; i++) {
		size_t number;

		MUST(accel_buffer_read(buffers[i], 0, &number, sizeof(number)));
		if (number != i)
			fail("buffer %zu holds a wrong result, %zu", i, number);
	}
	free_buffers(buffers, count);
	return microseconds_since(start) / (double)count;
}

static void *open_buffers(const struct trial *trial)
{
	struct buffer_rig *rig = buffer_rig_new(trial, BUFFER_SIZE, ACCEL_MEM_DEVICE);

	run_buffers(rig);
	return rig;
}

static void store_next(void *state)
{
	struct buffer_rig *rig = state;

	client_store(&rig->client, rig->buffer, ++rig->count);
}

static double time_stores(struct buffer_rig *rig)
{
	return time_repeats(&rig->trial->settings, store_next, rig);
}

static void *open_stores(const struct trial *trial)
{
	struct buffer_rig *rig = buffer_rig_new(trial, sizeof(rig->count), ACCEL_MEM_HOST);

	time_stores(rig);
	return rig;
}

/* The buffers last for one run only, or they would also exist during the baseline's runs. */
static double run_among_buffers(void *state)
{
	struct buffer_rig *rig = state;
	const size_t count = scaled(&rig->trial->settings, rig->trial->parameter);
	struct accel_buffer **buffers = alloc_buffers(rig, count);
	double microseconds;

	/* Waits for whatever the allocations left the device to do. */
	store_next(rig);
	microseconds = time_stores(rig);
	free_buffers(buffers, count);
	MUST(accel_device_wait_idle(rig->client.device, ACCEL_FOREVER));
	return microseconds;
}

/* Nanoseconds for each block of one warp. */
static double run_blocks(void *state)
{
	const struct buffer_rig *rig = state;
	const size_t count = count_items(rig->trial, BLOCKS);
	const struct accel_arg arg = ACCEL_ARG_BUFFER(rig->buffer);
	g_autofree uint32_t *numbers = g_new(uint32_t, count);
	double microseconds;

	client_fill(&rig->client, rig->buffer, UINT8_MAX);
	microseconds = time_grid(client_kernel(&rig->client, "number_blocks"),
				 accel_launch_grid(ACCEL_1D(count), ACCEL_1D(ACCEL_WARP_SIZE)),
				 &arg, 1);
	MUST(accel_buffer_read(rig->buffer, 0, numbers, count * sizeof(*numbers)));
	for (size_t i = 0; i < count; i++) {
		if (numbers[i] != i)
			fail("block %zu gave a wrong result, %u", i, numbers[i]);
	}
	return 1000 * microseconds / (double)count;
}

static void *open_blocks(const struct trial *trial)
{
	struct buffer_rig *rig = buffer_rig_new(trial,
						count_items(trial, BLOCKS) * sizeof(uint32_t),
						ACCEL_MEM_DEVICE);

	warm_up(rig->client.device, run_blocks, rig);
	return rig;
}

static void wait_until_closed(int pipe_end)
{
	char byte;

	if (read(pipe_end, &byte, sizeof(byte)) < 0)
		fail_errno("cannot wait for other processes");
}

/* Each process closes its end of the pipe once it has launched, and stays until all have. */
static _Noreturn void run_child(const int *launched, uint64_t value)
{
	struct client client;

	client_open(&client);
	client_store(&client, client_alloc(&client, sizeof(value), ACCEL_MEM_HOST), value);
	close(launched[1]);
	wait_until_closed(launched[0]);
	accel_device_close(client.device);
	_exit(EXIT_SUCCESS);
}

/* Milliseconds for each process, from the first fork to the last exit. */
static double run_processes(void *trial)
{
	const size_t count = count_items(trial, PROCESSES);
	const int64_t start = g_get_monotonic_time();
	int launched[2], status;

	if (pipe(launched))
		fail_errno("cannot make a pipe");
	for (size_t i = 1; i <= count; i++) {
		const pid_t child = fork();

		if (child < 0)
			fail_errno("cannot start process %zu", i);
		if (!child)
			run_child(launched, i);
	}
	close(launched[0]);
	close(launched[1]);
	for (size_t i = 0; i < count; i++) {
		if (wait(&status) < 0 || status)
			fail("one of %zu processes failed", count);
	}
	return microseconds_since(start) / 1000 / (double)count;
}

static void *open_processes(const struct trial *trial)
{
	run_processes((void *)trial);
	return (void *)trial;
}

const struct probe time_per_buffer = { .name = "buffers", ON_CLIENT(open_buffers, run_buffers) };
const struct probe launch_among_buffers = { .name = "buffers",
					    ON_CLIENT(open_stores, run_among_buffers) };
const struct probe time_per_block = { .name = "blocks", ON_CLIENT(open_blocks, run_blocks) };
/* With the emu backend, each process would have a device of its own. */
const struct probe time_per_process = {
	.name = "processes",
	.place = IN_GUEST,
	.open = open_processes,
	.run = run_processes,
};
