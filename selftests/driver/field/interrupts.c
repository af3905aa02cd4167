// SPDX-License-Identifier: MIT
/* The interrupts of 64 cores, on the device and with the vectors that meson.build names. */
#include <poll.h>
#include <stdatomic.h>

#include "field.h"

#define CORES 64
#define EACH 4

FIXTURE(cores)
{
	struct field field;
	struct accel_group *group;
};

FIXTURE_SETUP(cores)
{
	field_open(&self->field, atoi(getenv("TEST_DEVICE")));
	rig = &self->field.rig;
	self->group = rig_group(rig, CORES);
}

CLOSING_TEARDOWN(cores, field.rig.device);

struct tally {
	unsigned int core;
	atomic_uint software, ends, strays;
};

static void count(struct accel_interrupt *irq, void *data)
{
	struct tally *tally = data;

	if (accel_core_index(accel_interrupt_core(irq)) != tally->core)
		tally->strays++;
	else if (accel_interrupt_kind(irq) == ACCEL_INTERRUPT_END_OF_KERNEL)
		tally->ends++;
	else if (accel_interrupt_code(irq) != 1000 * tally->core + tally->software++)
		tally->strays++;

	if (accel_interrupt_kind(irq) == ACCEL_INTERRUPT_SOFTWARE)
		accel_interrupt_clear_and_resume(irq);
	else
		accel_interrupt_clear(irq);
}

TEST_F(cores, every_interrupt_reaches_its_own_cores_handler)
{
	static struct tally tallies[CORES];
	const struct accel_device_info info = device_info(rig->device);

	ASSERT_EQ(atoi(getenv("TEST_VECTORS")), info.interrupt_vectors);
	ASSERT_TRUE(
		g_regex_match_simple(g_strdup_printf("%s.*rvaccel-0@%s",
						     getenv("TEST_INTERRUPT_CHIP"), info.bus_id),
				     read_file("/proc/interrupts"), 0, 0));

	for (unsigned int i = 0; i < CORES; i++) {
		tallies[i].core = i;
		ASSERT_OK(accel_core_set_handler(accel_group_core(self->group, i), count,
						 &tallies[i]));
	}
	ASSERT_OK(rig_run(rig, self->group, "interrupt", ARGS(ACCEL_ARG_U32(EACH))));
	for (unsigned int i = 0; i < CORES; i++) {
		EXPECT_EQ(EACH, (unsigned int)tallies[i].software);
		EXPECT_EQ(1, (unsigned int)tallies[i].ends);
		EXPECT_EQ(0, (unsigned int)tallies[i].strays);
	}
}

/* The cores stay blocked on their last interrupts, since an idle group polls as readable. */
TEST_F(cores, exactly_those_raised_arrive_and_then_poll_blocks)
{
	struct pollfd fd = { .fd = accel_group_poll_fd(self->group), .events = POLLIN };
	unsigned int counts[CORES] = { 0 };
	struct accel_interrupt *irq;

	ASSERT_OK(rig_start(rig, self->group, "interrupt", ARGS(ACCEL_ARG_U32(EACH))));
	for (unsigned int i = 0; i < CORES; i++)
		EVENTUALLY(accel_core_get_state(accel_group_core(self->group, i)) ==
			   ACCEL_CORE_INTERRUPTED);

	for (unsigned int taken = 0; taken < CORES * EACH; taken++) {
		unsigned int core;

		ASSERT_EQ(1, poll(&fd, 1, PATIENCE / MILLISECOND));
		ASSERT_OK(accel_group_take_interrupt(self->group, 0, &irq));
		ASSERT_NE(NULL, irq);
		core = accel_core_index(accel_interrupt_core(irq));
		ASSERT_EQ(1000 * core + counts[core]++, accel_interrupt_code(irq));
		ASSERT_OK(counts[core] < EACH ? accel_interrupt_clear_and_resume(irq) :
						accel_interrupt_clear(irq));
	}
	EXPECT_EQ(0, poll(&fd, 1, 50));

	for (unsigned int i = 0; i < CORES; i++)
		ASSERT_OK(accel_core_resume(accel_group_core(self->group, i)));
	ASSERT_OK(accel_group_take_interrupt(self->group, PATIENCE, &irq));
	EXPECT_EQ(NULL, irq);
}

TEST_HARNESS_MAIN
