// SPDX-License-Identifier: MIT
/* Calls work as usual after a burst of short kernels, whose events may still be unread. */
#include <poll.h>

#include "rig.h"

/* More than an event ring holds, and no multiple of it. */
#define BURST 300

FIXTURE(burst)
{
	struct rig rig;
	struct accel_group *group;
	struct accel_buffer *buffer;
	uint32_t *counts;
};

FIXTURE_VARIANT(burst)
{
	unsigned int cores;
};

FIXTURE_VARIANT_ADD(burst, one_core){ 1 };
FIXTURE_VARIANT_ADD(burst, three_cores){ 3 };

FIXTURE_SETUP(burst)
{
	rig = &self->rig;
	ASSERT_OK(accel_device_open(NULL, &rig->device));
	ASSERT_OK(accel_program_load_file(rig->device, SILENT_KERNELS_PATH, NULL, &rig->program));
	self->group = rig_group(rig, variant->cores);
	self->buffer = rig_buffer(rig, 64, ACCEL_MEM_HOST);
	self->counts = rig_map(self->buffer);
	for (uint32_t done = 1; done <= BURST; done++) {
		ASSERT_OK(rig_run(rig, self->group, "count", ARGS(ACCEL_ARG_BUFFER(self->buffer))));
		for (unsigned int core = 0; core < variant->cores; core++)
			ASSERT_EQ(done, self->counts[core]);
	}
	self->counts[0] = 0;
}

CLOSING_TEARDOWN(burst, rig.device);

static void count_ends(struct accel_interrupt *irq, void *data)
{
	++*(unsigned int *)data;
	accel_interrupt_clear(irq);
}

static int start(FIXTURE_DATA(burst) * self, const char *kernel)
{
	return rig_start(&self->rig, self->group, kernel, ARGS(ACCEL_ARG_BUFFER(self->buffer)));
}

TEST_F(burst, old_ends_do_not_finish_the_next_kernel)
{
	ASSERT_OK(start(self, "await"));
	EXPECT_EQ(-ETIMEDOUT, accel_group_wait(self->group, 20 * MILLISECOND));
	__atomic_store_n(self->counts, 1, __ATOMIC_RELAXED);
	ASSERT_OK(accel_group_wait(self->group, PATIENCE));
}

TEST_F(burst, a_late_handler_hears_only_of_the_running_kernel)
{
	unsigned int ends = 0;

	ASSERT_OK(start(self, "await"));
	ASSERT_OK(accel_group_set_handler(self->group, count_ends, &ends));
	__atomic_store_n(self->counts, 1, __ATOMIC_RELAXED);
	ASSERT_OK(accel_group_wait(self->group, PATIENCE));
	EXPECT_EQ(variant->cores, ends);
}

TEST_F(burst, a_fault_is_reported_and_the_group_runs_again)
{
	EXPECT_EQ(-EFAULT, rig_run(rig, self->group, "count", ARGS(ACCEL_ARG_ADDRESS(0))));
	ASSERT_OK(rig_run(rig, self->group, "count", ARGS(ACCEL_ARG_BUFFER(self->buffer))));
	EXPECT_EQ(1, self->counts[0]);
}

TEST_F(burst, an_interrupt_can_be_taken)
{
	struct accel_interrupt *irq;

	ASSERT_OK(rig_start(rig, self->group, "interrupt", NO_ARGS));
	ASSERT_OK(accel_group_take_interrupt(self->group, PATIENCE, &irq));
	ASSERT_NE(NULL, irq);
	EXPECT_EQ(7, accel_interrupt_code(irq));
}

TEST_F(burst, the_descriptor_shows_the_end)
{
	struct pollfd end = { .events = POLLIN };

	ASSERT_OK(start(self, "count"));
	end.fd = accel_group_poll_fd(self->group);
	ASSERT_EQ(1, poll(&end, 1, PATIENCE / MILLISECOND));
	EXPECT_EQ(1, self->counts[0]);
}

TEST_F(burst, a_kernel_that_nobody_waits_for_leaves_the_group_idle)
{
	ASSERT_OK(start(self, "count"));
	EVENTUALLY(!start(self, "count"));
	ASSERT_OK(accel_group_wait(self->group, PATIENCE));
	EXPECT_EQ(2, self->counts[0]);
}

TEST_HARNESS_MAIN
