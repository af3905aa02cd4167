// SPDX-License-Identifier: MIT
/* Processes, threads and signals that get in each other's way. */
#include <stdatomic.h>
#include <sys/time.h>

#include "field.h"

#define BYSTANDERS 3
#define THREADS 8
#define THREAD_ROUNDS 12

enum fate {
	FAULTS,
	HANGS,
	IS_KILLED,
};

struct crowd {
	atomic_uint rounds[BYSTANDERS];
	atomic_bool culprit_ran, over;
};

FIXTURE(four)
{
	struct crowd *crowd;
};

FIXTURE_VARIANT(four)
{
	enum fate fate;
};

FIXTURE_VARIANT_ADD(four, one_faults){ FAULTS };
FIXTURE_VARIANT_ADD(four, one_hangs){ HANGS };
FIXTURE_VARIANT_ADD(four, one_is_killed){ IS_KILLED };

FIXTURE_SETUP(four)
{
	self->crowd = share_memory(sizeof(*self->crowd));
}

FIXTURE_TEARDOWN(four)
{
	self->crowd->over = true;
}

static void be_bystander(struct crowd *crowd, unsigned int index)
{
	struct accel_stream *stream;
	uint32_t result[SCALE_WORDS];
	struct field field;

	field_open(&field, 0);
	stream = rig_non_blocking_stream(&field.rig, 0);
	for (uint32_t seed = index << 24; !crowd->over; seed++) {
		field_queue_scale(&field, stream, seed, result);
		ASSERT_OK(accel_stream_wait(stream, PATIENCE));
		ASSERT_TRUE(is_scaled(result, seed));
		crowd->rounds[index]++;
	}
	_exit(0);
}

/* Spins on every core. */
static void be_culprit(struct crowd *crowd, enum fate fate)
{
	struct rig rig = rig_open(NULL);
	struct accel_group *group = rig_group(&rig, accel_device_core_count(rig.device));

	if (fate == FAULTS) {
		ASSERT_EQ(-EFAULT, rig_run(&rig, group, "misbehave",
					   ARGS(ACCEL_ARG_U32(5), ACCEL_ARG_U32(MISCHIEF_STORE),
						ACCEL_ARG_U64(8))));
	} else {
		ASSERT_OK(rig_start(&rig, group, "spin", NO_ARGS));
		rig_await_running(group);
	}
	crowd->culprit_ran = true;
	while (!crowd->over)
		usleep(10000);
	ASSERT_EQ(fate == FAULTS ? 0 : -ETIMEDOUT, accel_group_wait(group, 0));
	_exit(0);
}

static void await_progress(struct crowd *crowd)
{
	for (unsigned int i = 0; i < BYSTANDERS; i++) {
		const unsigned int goal = crowd->rounds[i] + 3;

		EVENTUALLY(crowd->rounds[i] >= goal);
	}
}

TEST_F(four, and_the_other_three_get_exact_results)
{
	pid_t bystanders[BYSTANDERS], culprit;
	struct crowd *crowd = self->crowd;

	for (unsigned int i = 0; i < BYSTANDERS; i++) {
		bystanders[i] = fork_tied();
		if (!bystanders[i])
			be_bystander(crowd, i);
	}
	await_progress(crowd);

	culprit = fork_tied();
	if (!culprit)
		be_culprit(crowd, variant->fate);
	EVENTUALLY(crowd->culprit_ran);
	if (variant->fate == IS_KILLED) {
		kill(culprit, SIGKILL);
		EXPECT_EQ(-SIGKILL, process_wait(culprit));
	}
	await_progress(crowd);

	crowd->over = true;
	for (unsigned int i = 0; i < BYSTANDERS; i++)
		EXPECT_EQ(0, process_wait(bystanders[i]));
	if (variant->fate != IS_KILLED)
		EXPECT_EQ(0, process_wait(culprit));
}

FIELD_FIXTURE(crowd);

/* Half of the rounds are certainly freed before they run. The others race. */
static void *launch_and_free(void *data)
{
	static atomic_uint next_seed;
	const uint32_t seed = atomic_fetch_add(&next_seed, THREAD_ROUNDS);
	struct field *field = data;
	struct accel_stream *stream = rig_non_blocking_stream(&field->rig, 0);
	volatile uint32_t *flag = field_hold(field, stream);
	uint32_t results[THREAD_ROUNDS][SCALE_WORDS];

	for (uint32_t round = 0; round < THREAD_ROUNDS; round++) {
		*flag = round >= THREAD_ROUNDS / 2;
		field_queue_scale(field, stream, seed + round, results[round]);
	}
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	for (uint32_t round = 0; round < THREAD_ROUNDS; round++)
		EXPECT_TRUE(is_scaled(results[round], seed + round));
	accel_stream_free(stream);
	return NULL;
}

TEST_F(crowd, eight_threads_free_their_buffers_before_their_work_is_done)
{
	EXPECT_EQ(0, run_threads(THREADS, launch_and_free, field));
}

TEST_F(crowd, fork_with_copies_in_flight_leaves_the_parent_its_data)
{
	struct accel_stream *stream = rig_non_blocking_stream(rig, 0);
	struct accel_buffer *buffer = rig_buffer(rig, MIB, ACCEL_MEM_DEVICE);
	uint8_t *source = random_bytes(MIB, 1), *destination = calloc(1, MIB + 1);
	volatile uint32_t *flag = field_hold(field, stream);
	pid_t child;

	ASSERT_OK(accel_buffer_write_async(buffer, 0, source, MIB, stream));
	ASSERT_OK(accel_buffer_read_async(buffer, 0, destination, MIB, stream));
	child = fork_tied();
	if (!child) {
		struct rig own;

		memset(source, 0xcc, MIB);
		memset(destination, 0xcc, MIB);
		EXPECT_ERROR(EBADF, "before fork()", accel_stream_wait(stream, 0));
		EXPECT_ERROR(EBADF, "before fork()", accel_buffer_write(buffer, 0, source, MIB));
		accel_device_close(rig->device);
		own = rig_open(NULL);
		rig_check_group(&own, rig_group(&own, 2));
		exit(_metadata->exit_code);
	}
	/* This would move the parent off a pinned page, if the child had been left sharing it. */
	destination[MIB] = 1;
	EXPECT_EQ(0, process_wait(child));

	EXPECT_EQ(-ETIMEDOUT, accel_stream_wait(stream, 0));
	*flag = 1;
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	EXPECT_EQ(0, memcmp(destination, random_bytes(MIB, 1), MIB));
}

static volatile uint32_t *flag_to_set;
static atomic_uint launched;

/* Lets the stream go once the launches have been stuck on its full ring for many signals. */
static void on_timer(int number)
{
	static unsigned int last, stuck;

	stuck = launched && launched == last ? stuck + 1 : 0;
	last = launched;
	if (stuck == 50)
		*flag_to_set = 1;
}

TEST_F(crowd, timer_signals_neither_cut_a_wait_short_nor_repeat_a_launch)
{
	const struct itimerval period = { { 0, 2000 }, { 0, 2000 } }, stop = { 0 };
	struct accel_stream *stream = rig_non_blocking_stream(rig, 0);
	struct accel_buffer *counter = rig_buffer(rig, sizeof(uint32_t), ACCEL_MEM_HOST);
	int64_t start;
	const struct accel_device_info info = device_info(rig->device);

	flag_to_set = field_hold(field, stream);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_timer }, NULL);
	setitimer(ITIMER_REAL, &period, NULL);

	start = now();
	EXPECT_EQ(-ETIMEDOUT, accel_stream_wait(stream, 200 * MILLISECOND));
	EXPECT_LE(start + 200 * MILLISECOND, now());

	for (; launched < 2 * info.ring_size; launched++)
		field_launch(field, stream, "count", 1, ARGS(ACCEL_ARG_BUFFER(counter)));
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	setitimer(ITIMER_REAL, &stop, NULL);
	EXPECT_EQ(2 * info.ring_size, *(uint32_t *)rig_map(counter));
}

TEST_HARNESS_MAIN
