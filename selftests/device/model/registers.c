// SPDX-License-Identifier: MIT
/* The registers, and the state of the device as a whole. */
#include "fixture.h"

FIXTURE(registers){};

FIXTURE_SETUP(registers)
{
	rig_create(3, "interpreter", false);
}

FIXTURE_TEARDOWN(registers)
{
	rig_destroy();
}

TEST_F(registers, describe_the_device)
{
	EXPECT_EQ(0x43415652, reg_read(RVACCEL_REG_MAGIC));
	EXPECT_EQ(0x10003, reg_read(RVACCEL_REG_VERSION));
	EXPECT_EQ(0x112d, reg_read(RVACCEL_REG_ISA));
	EXPECT_EQ(2, reg_read(RVACCEL_REG_CLUSTERS));
	EXPECT_EQ(4, reg_read(RVACCEL_REG_CLUSTER_CORES));
	EXPECT_EQ(256 * 1024, reg_read(RVACCEL_REG_VMEM_SIZE));
	EXPECT_EQ(DRAM_SIZE, reg_read(RVACCEL_REG_DRAM_SIZE_LO));
	EXPECT_EQ(0, reg_read(RVACCEL_REG_DRAM_SIZE_HI));
	EXPECT_EQ(SRAM_SIZE, reg_read(RVACCEL_REG_SRAM_SIZE));
	EXPECT_EQ(RING_SIZE, reg_read(RVACCEL_REG_RING_SIZE));
	EXPECT_EQ(3, reg_read(RVACCEL_REG_HOST_THREADS));
	EXPECT_EQ(0, reg_read(RVACCEL_REG_CONTROL));
	EXPECT_EQ(0, reg_read(RVACCEL_REG_STATUS));
	EXPECT_EQ(1, reg_read(RVACCEL_REG_VECTOR_COUNT));
	EXPECT_EQ(0, rig.guest_errors);
}

TEST_F(registers, bad_accesses_are_ignored_and_reported)
{
	reg_write(RVACCEL_REG_MAGIC, 0);
	reg_write(RVACCEL_REG_CONTROL, RVACCEL_CONTROL_ENABLE | 4);
	reg_write(RVACCEL_REG_VECTOR_COUNT, 0);
	reg_write(RVACCEL_REG_VECTOR_COUNT, CORES + 2);
	reg_write(RVACCEL_REG_COMMAND_DOORBELL, 1);
	EXPECT_EQ(0, reg_read(0xfffc));
	EXPECT_EQ(0, reg_read(RVACCEL_REG_NOTIFY(CORES + 1)));
	EXPECT_EQ(7, rig.guest_errors);
	EXPECT_EQ(RVACCEL_MAGIC, reg_read(RVACCEL_REG_MAGIC));
	EXPECT_EQ(0, reg_read(RVACCEL_REG_STATUS));
	EXPECT_EQ(1, reg_read(RVACCEL_REG_VECTOR_COUNT));
}

TEST_F(registers, enabling_fixes_the_set_up_until_a_reset)
{
	rig_enable(3);
	reg_write(RVACCEL_REG_VECTOR_COUNT, 2);
	reg_write(RVACCEL_REG_COMMAND_RING_HI, 7);
	reg_write(RVACCEL_REG_CONTROL, 0);
	EXPECT_EQ(RVACCEL_STATUS_ENABLED, reg_read(RVACCEL_REG_STATUS));
	EXPECT_EQ(RVACCEL_CONTROL_ENABLE, reg_read(RVACCEL_REG_CONTROL));
	EXPECT_EQ(3, reg_read(RVACCEL_REG_VECTOR_COUNT));
	EXPECT_EQ(RAM_BASE >> 32, reg_read(RVACCEL_REG_COMMAND_RING_HI));

	rig_reset();
	EXPECT_EQ(1, reg_read(RVACCEL_REG_VECTOR_COUNT));
	EXPECT_EQ(0, reg_read(RVACCEL_REG_COMMAND_RING_HI));
}

TEST_F(registers, an_unreachable_command_ring_is_fatal)
{
	const uint64_t rings[] = { NOT_RAM, RAM_BASE + 8, RAM_BASE + RAM_SIZE - 64, -64ULL };

	for (size_t i = 0; i < ARRAY_SIZE(rings); i++) {
		reg_write(RVACCEL_REG_COMMAND_RING_LO, (uint32_t)rings[i]);
		reg_write(RVACCEL_REG_COMMAND_RING_HI, rings[i] >> 32);
		reg_write(RVACCEL_REG_CONTROL, RVACCEL_CONTROL_ENABLE);
		AWAIT(reg_read(RVACCEL_REG_STATUS) & RVACCEL_STATUS_FATAL);
		EXPECT_EQ(i + 1, rig.interrupts[0]);
		rig_reset();
	}
}

TEST_F(registers, an_overrun_command_ring_is_fatal_until_a_reset)
{
	struct rig_space space;

	rig_enable(1);
	reg_write(RVACCEL_REG_COMMAND_DOORBELL, RVACCEL_COMMAND_RING_SIZE + 1);
	EXPECT_EQ(RVACCEL_STATUS_ENABLED | RVACCEL_STATUS_FATAL, reg_read(RVACCEL_REG_STATUS));
	EXPECT_TRUE(model_interrupt_pending(rig.model, 0));

	rig_reset();
	EXPECT_FALSE(model_interrupt_pending(rig.model, 0));
	rig_enable(1);
	space_open(&space);
}

TEST_F(registers, a_vector_lists_each_source_once_in_order)
{
	struct rig_space space;
	struct rig_queue queue;

	rig_enable(1);
	space_open(&space);
	queue = queue_open(&space, 0, 2);
	STORE(queue.status->wake_at, 0);
	submit(&queue, nop(), NULL);
	run_descriptor(&queue, nop(), NULL);

	EXPECT_EQ(1, rig.interrupts[0]);
	EXPECT_EQ(RVACCEL_NOTIFY_VALID | RVACCEL_NOTIFY_MORE | RVACCEL_NOTIFY_COMMANDS,
		  reg_read(RVACCEL_REG_NOTIFY(0)));
	EXPECT_EQ(RVACCEL_NOTIFY_VALID | queue.index, reg_read(RVACCEL_REG_NOTIFY(0)));
	EXPECT_EQ(0, reg_read(RVACCEL_REG_NOTIFY(0)));
	EXPECT_FALSE(model_interrupt_pending(rig.model, 0));

	run_descriptor(&queue, nop(), NULL);
	EXPECT_EQ(2, rig.interrupts[0]);
}

TEST_F(registers, counters_count_and_outlast_a_reset)
{
	struct rig_space space;
	struct rig_queue queue;

	rig_enable(1);
	space_open(&space);
	queue = queue_open(&space, 1, 2);
	EXPECT_EQ(0, read_counter(RVACCEL_COUNTER_INTERPRETED_INSTRUCTIONS));
	ASSERT_EQ(0, run_kernel(&queue, KERNEL_BARRIER, DATA, 100));
	rig_reset();

	/* A round has six standard instructions and two custom ones. */
	EXPECT_LE(600, read_counter(RVACCEL_COUNTER_INTERPRETED_INSTRUCTIONS));
	EXPECT_GE(810, read_counter(RVACCEL_COUNTER_INTERPRETED_INSTRUCTIONS));
	EXPECT_EQ(0, read_counter(RVACCEL_COUNTER_TRANSLATED_INSTRUCTIONS));
	EXPECT_EQ(0, read_counter(RVACCEL_COUNTER_TRANSLATION_NS));
	EXPECT_EQ(0, read_counter(RVACCEL_COUNTER_CORE_NS - 1));
	EXPECT_EQ(0, rig.guest_errors);
}

TEST(counters_show_translated_code)
{
	struct rig_space space;
	struct rig_queue queue;

	rig_create(2, "translator", false);
	rig_enable(1);
	space_open(&space);
	queue = queue_open(&space, CORES, 2);
	EXPECT_EQ(0, run_kernel(&queue, KERNEL_BARRIER, DATA, 100));
	EXPECT_LT(0, read_counter(RVACCEL_COUNTER_TRANSLATED_INSTRUCTIONS));
	EXPECT_LT(0, read_counter(RVACCEL_COUNTER_TRANSLATION_NS));
	rig_destroy();
}

TEST_HARNESS_MAIN
