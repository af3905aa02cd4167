// SPDX-License-Identifier: MIT
/*
 * Endurance. One kernel computes for 30 seconds on a second device, in a process of its own, while
 * the other cases run.
 */
#include <err.h>
#include <stdatomic.h>

#include "census.h"
#include "field.h"

#define LONG_DEVICE 1
#define LONG_KERNEL (30 * SECOND)
#define LONG_WAIT (5 * SECOND)

#define MUST(call)                                                    \
	do {                                                          \
		if (ACCEL_CHECK(call) < 0)                            \
			errx(EXIT_FAILURE, "%s", accel_last_error()); \
	} while (0)

/* What became of the long kernel. */
static struct {
	atomic_bool started, finished;
	int wait_result;
	int64_t wait_time, wait_cpu_time;
	int64_t kernel_time;
	uint64_t terms, sum;
} *long_run;

static struct accel_stream *launch_long_kernel(uint64_t **out)
{
	struct accel_launch_config config = accel_launch_global(ACCEL_1D(1));
	struct accel_program *program;
	struct accel_device *device;
	struct accel_buffer *buffer;
	struct accel_kernel *kernel;

	MUST(accel_device_open_index(LONG_DEVICE, NULL, &device));
	MUST(accel_program_load_file(device, FIELD_KERNELS_PATH, NULL, &program));
	MUST(accel_program_find_kernel(program, "sum_squares_for", &kernel));
	MUST(accel_buffer_alloc(device, 2 * sizeof(**out), ACCEL_MEM_HOST, NULL, &buffer));
	MUST(accel_buffer_map(buffer, (void **)out));
	MUST(accel_stream_create(device, NULL, &config.stream));
	MUST(accel_launch(kernel, &config,
			  ARGS(ACCEL_ARG_BUFFER(buffer), ACCEL_ARG_U64(LONG_KERNEL))));
	return config.stream;
}

/* Frees nothing until the end, so that the other cases' counts of objects do not change. */
static void run_long_kernel(void)
{
	const int64_t start = now();
	int64_t wait_start, cpu_start;
	uint64_t *out;
	struct accel_stream *stream = launch_long_kernel(&out);

	/* The first wait pays for loading and translating its code. */
	accel_stream_wait(stream, MILLISECOND);
	long_run->started = true;

	wait_start = now();
	cpu_start = read_clock(CLOCK_PROCESS_CPUTIME_ID);
	long_run->wait_result = accel_stream_wait(stream, LONG_WAIT);
	long_run->wait_cpu_time = read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;
	long_run->wait_time = now() - wait_start;

	MUST(accel_stream_wait(stream, ACCEL_FOREVER));
	long_run->kernel_time = now() - start;
	long_run->terms = out[0];
	long_run->sum = out[1];
	long_run->finished = true;
	pause();
}

static void await_long_kernel(void)
{
	const int64_t deadline = now() + LONG_KERNEL + PATIENCE;

	while (!long_run->finished) {
		ASSERT_LT(now(), deadline);
		usleep(100000);
	}
}

FIELD_FIXTURE(endurance);

static void expect_census(const struct census *before)
{
	struct census after;

	/* TTM may delete a buffer in the background. */
	EVENTUALLY((after = take_census()).buffers <= before->buffers);
	EXPECT_EQ(before->descriptors, after.descriptors);
	EXPECT_EQ(before->mappings, after.mappings);
	EXPECT_EQ(before->dma_bufs, after.dma_bufs);
	EXPECT_EQ(before->pinned_pages, after.pinned_pages);
}

static uint64_t instructions_run(struct rig *rig)
{
	const struct accel_counters counters = rig_counters(rig);

	return counters.interpreted_instructions + counters.translated_instructions;
}

/* Has a kernel that is blocked, one that runs, and copies under way, until it is killed. */
static void be_busy(int ready_fd)
{
	const size_t size = MIB;
	struct accel_group *blocked;
	struct accel_interrupt *irq;
	struct accel_stream *stream;
	void *data = malloc(size);
	struct rig rig = rig_open(NULL);
	struct accel_buffer *buffer = rig_buffer(&rig, size, ACCEL_MEM_DEVICE);

	ASSERT_OK(accel_stream_create(rig.device, NULL, &stream));
	blocked = rig_group(&rig, 1);
	ASSERT_OK(rig_start(&rig, blocked, "interrupt", ARGS(ACCEL_ARG_U32(1))));
	ASSERT_OK(accel_group_take_interrupt(blocked, PATIENCE, &irq));
	ASSERT_OK(accel_buffer_read_async(buffer, 0, data, size, stream));
	rig_spinning_group(&rig, 1);
	for (unsigned int copies = 0;; copies++) {
		ASSERT_OK(accel_buffer_read_async(buffer, 0, data, size, stream));
		if (copies == 2)
			ASSERT_EQ(1, write(ready_fd, "", 1));
	}
}

/* A reset would show, since it would fail this process's own handle. */
TEST_F(endurance, a_hundred_kills_leave_nothing_and_need_no_reset)
{
	struct accel_group *group = rig_group(rig, 2);
	uint64_t available, instructions;
	struct census before;

	rig_check_group(rig, group);
	available = rig_free_memory(rig);
	before = take_census();
	for (int round = 0; round < 100; round++) {
		int ready[2];
		pid_t child;
		char byte;

		ASSERT_EQ(0, pipe(ready));
		child = fork_tied();
		if (!child)
			be_busy(ready[1]);
		close(ready[1]);
		ASSERT_EQ(1, read(ready[0], &byte, 1));
		close(ready[0]);
		ASSERT_GT(available, rig_free_memory(rig));
		usleep(round % 10 * 200);
		kill(child, SIGKILL);
		ASSERT_EQ(-SIGKILL, process_wait(child));

		EVENTUALLY(rig_free_memory(rig) == available);
		instructions = instructions_run(rig);
		usleep(2000);
		ASSERT_EQ(instructions, instructions_run(rig));
	}
	expect_census(&before);
	rig_check_group(rig, group);
}

/* Either the buffer or its descriptor goes first. */
static void cycle(struct rig *rig, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		struct accel_buffer *buffer = rig_buffer(rig, 4 * KIB, ACCEL_MEM_HOST);
		int fd;

		ASSERT_OK(accel_buffer_export(buffer, 0, &fd));
		if (i & 1)
			close(fd);
		accel_buffer_free(buffer);
		if (!(i & 1))
			close(fd);
	}
}

TEST_F(endurance, ten_thousand_exports_leave_every_count_flat)
{
	const unsigned int count = 10000;
	struct census before;
	uint64_t heap;

	cycle(rig, 2);
	before = take_census();
	heap = heap_in_use();
	cycle(rig, count);
	/* Any leak would cost more than a byte a round. */
	EXPECT_GT(heap + count, heap_in_use());
	expect_census(&before);
}

TEST_F(endurance, a_five_second_wait_takes_under_two_percent_of_a_cpu)
{
	await_long_kernel();
	EXPECT_EQ(-ETIMEDOUT, long_run->wait_result);
	EXPECT_LE(LONG_WAIT, long_run->wait_time);
	EXPECT_GT(LONG_WAIT / 50, long_run->wait_cpu_time);
}

TEST_F(endurance, a_kernel_may_take_thirty_seconds_but_not_pass_a_limit)
{
	struct accel_stream *stream;
	struct field other;
	__uint128_t terms;

	await_long_kernel();
	/* The device's clock and the guest's are calibrated apart. */
	EXPECT_LE(LONG_KERNEL - SECOND, long_run->kernel_time);
	terms = long_run->terms;
	EXPECT_LT(0, long_run->terms);
	EXPECT_EQ((uint64_t)((terms - 1) * terms * (2 * terms - 1) / 6), long_run->sum);

	field_open(&other, LONG_DEVICE);
	stream = rig_non_blocking_stream(&other.rig, 100 * MILLISECOND);
	field_launch(&other, stream, "endless", 1, NO_ARGS);
	EXPECT_ERROR(ETIME, "kernel 'endless'", accel_stream_wait(stream, PATIENCE));
	EXPECT_ERROR_HAS("time limit");
}

int main(int argc, char **argv)
{
	pid_t child;

	long_run = share_memory(sizeof(*long_run));
	child = fork_tied();
	if (!child) {
		run_long_kernel();
		return EXIT_SUCCESS;
	}
	while (!long_run->started) {
		if (waitpid(child, NULL, WNOHANG))
			errx(EXIT_FAILURE, "the long kernel did not start");
		usleep(10000);
	}
	return test_harness_run(argc, argv);
}
