// SPDX-License-Identifier: MIT
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "rig.h"

RIG_FIXTURE(process);

/* Holds memory, a spinning kernel and a blocked one, and copies until it is killed. */
static void be_busy(struct __test_metadata *_metadata, int ready_fd)
{
	void *data = calloc(1, 8 * MIB);
	struct accel_buffer *buffer;
	struct rig rig;

	rig_open(_metadata, &rig, NULL);
	buffer = rig_buffer(&rig, 512 * MIB, ACCEL_MEM_DEVICE);
	rig_map(&rig, buffer);
	rig_spinning_group(&rig, 2);
	ASSERT_OK(rig_start(&rig, rig_group(&rig, 2), "interrupt", ARGS(ACCEL_ARG_U32(1))));
	ASSERT_EQ(1, write(ready_fd, "", 1));
	for (;;)
		ASSERT_OK(accel_buffer_read(buffer, 0, data, 8 * MIB));
}

TEST_F(process, killing_frees_all_it_held)
{
	uint64_t available = rig_free_memory(&self->rig);

	for (int i = 0; i < 10; i++) {
		int ready[2], status;
		pid_t child;
		char byte;

		ASSERT_EQ(0, pipe(ready));
		child = fork();
		if (!child)
			be_busy(_metadata, ready[1]);
		close(ready[1]);
		ASSERT_EQ(1, read(ready[0], &byte, 1));
		close(ready[0]);
		EXPECT_LT(rig_free_memory(&self->rig), available - 512 * MIB);
		usleep(i * 1000);
		kill(child, SIGKILL);
		ASSERT_EQ(child, waitpid(child, &status, 0));
		ASSERT_EQ(SIGKILL, WTERMSIG(status));
		EVENTUALLY(rig_free_memory(&self->rig) == available);
	}
	rig_check_group(&self->rig, rig_group(&self->rig, 8));
}

TEST_F(process, child_cannot_use_or_harm_inherited_handles)
{
	struct accel_group *group = rig_spinning_group(&self->rig, 1);
	struct accel_buffer *buffer = rig_buffer(&self->rig, 4, ACCEL_MEM_DEVICE);
	pid_t child = fork();
	int status;

	if (!child) {
		struct rig own;

		EXPECT_ERROR(EBADF, "before fork()", accel_buffer_write(buffer, 0, "abc", 4));
		EXPECT_EQ(-EBADF, accel_group_abort(group));
		accel_group_free(group);
		accel_buffer_free(buffer);
		accel_device_close(self->rig.device);
		rig_open(_metadata, &own, NULL);
		rig_check_group(&own, rig_group(&own, 2));
		_exit(_metadata->exit_code);
	}
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, status);
	EXPECT_EQ(-ETIMEDOUT, accel_group_wait(group, 0));
	rig_set_params(&self->rig, group, PARAM_RELEASE, 1);
	ASSERT_OK(accel_group_wait(group, PATIENCE));
	ASSERT_OK(accel_buffer_write(buffer, 0, "abc", 4));
}

static volatile sig_atomic_t signals;

static void count_signal(int number)
{
	signals++;
}

TEST_F(process, timer_signals_disturb_nothing)
{
	const struct sigaction action = { .sa_handler = count_signal };
	const struct itimerval period = { { 0, 2000 }, { 0, 2000 } }, stop = { 0 };
	struct accel_group *spinning = rig_spinning_group(&self->rig, 1);
	struct accel_group *group = rig_group(&self->rig, 2);

	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &period, NULL);
	EXPECT_EQ(-ETIMEDOUT, accel_group_wait(spinning, 100 * MILLISECOND));
	for (int i = 0; i < 30; i++)
		rig_check_group(&self->rig, group);
	setitimer(ITIMER_REAL, &stop, NULL);
	EXPECT_GT(signals, 0);
}

TEST_F(process, child_keeps_nothing_of_a_dead_parent_alive)
{
	uint64_t available = rig_free_memory(&self->rig);
	int release[2], status;
	pid_t parent;
	char byte;

	ASSERT_EQ(0, pipe(release));
	parent = fork();
	if (!parent) {
		struct rig rig;

		close(release[1]);
		rig_open(_metadata, &rig, NULL);
		rig_map(&rig, rig_buffer(&rig, 64 * MIB, ACCEL_MEM_DEVICE));
		rig_spinning_group(&rig, 1);
		_exit(fork() ? 0 : read(release[0], &byte, 1));
	}
	ASSERT_EQ(parent, waitpid(parent, &status, 0));
	ASSERT_EQ(0, status);
	EVENTUALLY(rig_free_memory(&self->rig) == available);
	close(release[1]);
}

TEST_HARNESS_MAIN
