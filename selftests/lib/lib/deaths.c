// SPDX-License-Identifier: MIT
/* What one process sees of another's end, on a device that they share. */
#include "rig.h"

RIG_FIXTURE(process);

TEST_F(process, child_keeps_nothing_of_a_dead_parent_alive)
{
	uint64_t available = rig_free_memory(&self->rig);
	int release[2];
	pid_t parent;
	char byte;

	ASSERT_EQ(0, pipe(release));
	parent = fork();
	if (!parent) {
		struct rig rig;

		close(release[1]);
		rig = rig_open(NULL);
		rig_map(rig_buffer(&rig, 64 * MIB, ACCEL_MEM_DEVICE));
		rig_spinning_group(&rig, 1);
		_exit(fork() ? 0 : read(release[0], &byte, 1));
	}
	ASSERT_EQ(0, process_wait(parent));
	EVENTUALLY(rig_free_memory(&self->rig) == available);
	close(release[1]);
}

TEST_HARNESS_MAIN
