// SPDX-License-Identifier: MIT
#include <signal.h>
#include <sys/time.h>

#include "rig.h"

RIG_FIXTURE(process);

TEST_F(process, child_cannot_use_or_harm_inherited_handles)
{
	struct accel_group *group = rig_spinning_group(rig, 1);
	struct accel_buffer *buffer = rig_buffer(rig, 4, ACCEL_MEM_DEVICE);
	pid_t child = fork();

	if (!child) {
		struct rig own;

		EXPECT_ERROR(EBADF, "before fork()", accel_buffer_write(buffer, 0, "abc", 4));
		EXPECT_EQ(-EBADF, accel_group_abort(group));
		accel_group_free(group);
		accel_buffer_free(buffer);
		accel_device_close(rig->device);
		own = rig_open(NULL);
		rig_check_group(&own, rig_group(&own, 2));
		_exit(_metadata->exit_code);
	}
	EXPECT_EQ(0, process_wait(child));
	EXPECT_EQ(-ETIMEDOUT, accel_group_wait(group, 0));
	rig_set_params(group, PARAM_RELEASE, 1);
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
	struct accel_group *spinning = rig_spinning_group(rig, 1);
	struct accel_group *group = rig_group(rig, 2);

	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &period, NULL);
	EXPECT_EQ(-ETIMEDOUT, accel_group_wait(spinning, 100 * MILLISECOND));
	for (int i = 0; i < 30; i++)
		rig_check_group(rig, group);
	setitimer(ITIMER_REAL, &stop, NULL);
	EXPECT_GT(signals, 0);
}

TEST_HARNESS_MAIN
