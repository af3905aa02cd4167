// SPDX-License-Identifier: MIT
/* What one process sees of another's end, on a device that they share. */
#include <signal.h>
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
