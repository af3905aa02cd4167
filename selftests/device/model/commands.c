// SPDX-License-Identifier: MIT
/* Each command, and each way that one is refused. */
#include "fixture.h"

DEVICE_FIXTURE(commands, 1)

/* Runs the variable `good` with one member changed. */
#define EXPECT_RESULT(result, member, value)                              \
	do {                                                              \
		struct rvaccel_command changed = good;                    \
		changed.member = (value);                                 \
		EXPECT_EQ(RVACCEL_RESULT_##result, run_command(changed)); \
	} while (0)

static size_t resident_pages(uint64_t offset, uint64_t size)
{
	g_autofree uint8_t *resident = g_malloc(size / PAGE);
	size_t count = 0;

	g_assert_no_errno(mincore(rig.dram + offset, size, resident));
	for (size_t page = 0; page < size / PAGE; page++)
		count += resident[page] & 1;
	return count;
}

TEST_F(commands, unknown_opcodes_are_refused_as_the_ring_wraps)
{
	EXPECT_EQ(RVACCEL_RESULT_BAD_OPCODE, run_command((struct rvaccel_command){ 0 }));
	for (uint16_t opcode = 12; opcode < 200; opcode++)
		EXPECT_EQ(RVACCEL_RESULT_BAD_OPCODE,
			  run_command((struct rvaccel_command){ .opcode = opcode }));
}

TEST_F(commands, a_full_ring_runs_in_order)
{
	for (uint32_t i = 0; i < RVACCEL_COMMAND_RING_SIZE; i++)
		rig.commands[rig.command_count++ % RVACCEL_COMMAND_RING_SIZE] =
			(struct rvaccel_command){ .opcode = i % 2 ? RVACCEL_COMMAND_SPACE_DESTROY :
								    RVACCEL_COMMAND_SPACE_CREATE,
						  .space = 9,
						  .words = { 0 } };
	reg_write(RVACCEL_REG_COMMAND_DOORBELL, rig.command_count);
	for (uint32_t i = 0; i < RVACCEL_COMMAND_RING_SIZE; i++) {
		AWAIT(LOAD(rig.commands[i].result));
		EXPECT_EQ(RVACCEL_RESULT_OK, rig.commands[i].result);
	}
}

TEST_F(commands, space_create)
{
	const struct rvaccel_command good = { .opcode = RVACCEL_COMMAND_SPACE_CREATE,
					      .space = RVACCEL_MAX_SPACES - 1,
					      .words = { ram_alloc(PAGE), ram_alloc(2 * MIB), 4 } };

	EXPECT_RESULT(BAD_FIELD, space, RVACCEL_MAX_SPACES);
	EXPECT_RESULT(BAD_STATE, space, self->space.index);
	EXPECT_RESULT(BAD_FIELD, space_create.page_table, RAM_BASE + 64);
	EXPECT_RESULT(BAD_FIELD, space_create.timelines, RAM_BASE + 32);
	EXPECT_RESULT(BAD_FIELD, space_create.timelines, NOT_RAM);
	EXPECT_RESULT(BAD_FIELD, space_create.timelines, RAM_BASE + RAM_SIZE - 64);
	EXPECT_RESULT(BAD_FIELD, space_create.timeline_count, RVACCEL_MAX_TIMELINES + 1);
	EXPECT_RESULT(BAD_FIELD, words[6], 1);
	EXPECT_RESULT(OK, space_create.timeline_count, RVACCEL_MAX_TIMELINES);
}

TEST_F(commands, space_destroy)
{
	const struct rvaccel_command good = { .opcode = RVACCEL_COMMAND_SPACE_DESTROY };

	EXPECT_RESULT(BAD_FIELD, space, RVACCEL_MAX_SPACES);
	EXPECT_RESULT(BAD_STATE, space, self->space.index);
	ASSERT_EQ(RVACCEL_RESULT_OK, queue_command(&self->queue, RVACCEL_COMMAND_QUEUE_DESTROY));
	EXPECT_RESULT(BAD_FIELD, words[0], 1);
	EXPECT_RESULT(OK, space, self->space.index);
	EXPECT_RESULT(BAD_STATE, space, self->space.index);
}

TEST_F(commands, invalidate)
{
	const struct rvaccel_command good = { .opcode = RVACCEL_COMMAND_INVALIDATE,
					      .words = { PAGE, PAGE } };

	EXPECT_RESULT(BAD_STATE, space, 1);
	EXPECT_RESULT(BAD_FIELD, range.size, UINT64_MAX);
	EXPECT_RESULT(OK, range.size, UINT64_MAX - PAGE);
}

TEST_F(commands, signal)
{
	const struct rvaccel_command good = { .opcode = RVACCEL_COMMAND_SIGNAL, .words = { 5, 1 } };

	EXPECT_RESULT(BAD_STATE, space, 1);
	EXPECT_RESULT(BAD_FIELD, signal.timeline, RVACCEL_NO_TIMELINE);
	EXPECT_RESULT(BAD_FIELD, signal.timeline, TIMELINES);
	EXPECT_RESULT(OK, signal.timeline, TIMELINES - 1);
	EXPECT_EQ(5, self->space.timelines[TIMELINES - 1].value);
}

TEST_F(commands, discard_zeroes_its_range_and_gives_it_back)
{
	const struct rvaccel_command good = { .opcode = RVACCEL_COMMAND_DISCARD,
					      .words = { FREE_DRAM + PAGE, 2 * PAGE } };
	uint8_t *memory = rig.dram + FREE_DRAM;

	EXPECT_EQ(0, resident_pages(FREE_DRAM, 4 * MIB));
	memset(memory, 1, 4 * PAGE);
	EXPECT_RESULT(BAD_FIELD, range.start, FREE_DRAM + 1);
	EXPECT_RESULT(BAD_FIELD, range.size, PAGE + 1);
	EXPECT_RESULT(BAD_FIELD, range.start, DRAM_SIZE - PAGE);
	EXPECT_RESULT(BAD_FIELD, range.size, -PAGE);
	EXPECT_EQ(4, resident_pages(FREE_DRAM, 4 * MIB));

	EXPECT_EQ(RVACCEL_RESULT_OK, run_command(good));
	EXPECT_EQ(2, resident_pages(FREE_DRAM, 4 * MIB));
	for (size_t i = 0; i < 4 * PAGE; i++)
		ASSERT_EQ(i < PAGE || i >= 3 * PAGE, memory[i]);
}

TEST_F(commands, discard_of_sram_zeroes_only_its_range)
{
	const uint64_t start = SRAM_SIZE - 2 * PAGE;
	const struct rvaccel_command good = { .opcode = RVACCEL_COMMAND_DISCARD_SRAM,
					      .words = { start, PAGE } };

	memset(rig.sram, 1, SRAM_SIZE);
	rig.dram[start] = 1;
	EXPECT_RESULT(BAD_FIELD, range.start, 1);
	EXPECT_RESULT(BAD_FIELD, range.start, SRAM_SIZE);
	EXPECT_RESULT(BAD_FIELD, range.size, 3 * PAGE);
	EXPECT_RESULT(BAD_FIELD, range.size, -PAGE);

	EXPECT_EQ(RVACCEL_RESULT_OK, run_command(good));
	EXPECT_EQ(1, rig.dram[start]);
	for (size_t i = 0; i < SRAM_SIZE; i++)
		ASSERT_EQ(i < start || i >= start + PAGE, rig.sram[i]);
}

TEST_F(commands, reset_clears_sram)
{
	rig.sram[0] = rig.sram[SRAM_SIZE - 1] = 1;
	rig_reset();
	EXPECT_EQ(0, rig.sram[0] | rig.sram[SRAM_SIZE - 1]);
}

TEST_F(commands, reset_gives_all_dram_back)
{
	rig.dram[DRAM_SIZE - 1] = 1;
	rig_reset();
	EXPECT_EQ(0, resident_pages(0, DRAM_SIZE));
	EXPECT_EQ(0, rig.dram[DRAM_SIZE - 1]);
}

TEST_F(commands, queue_create)
{
	struct rig_queue queue;
	const struct rvaccel_command good = queue_prepare(&queue, &self->space, CORES, 2);

	EXPECT_RESULT(BAD_STATE, space, 1);
	EXPECT_RESULT(BAD_STATE, queue, self->queue.index);
	EXPECT_RESULT(BAD_FIELD, queue, RVACCEL_MAX_QUEUES);
	EXPECT_RESULT(BAD_FIELD, queue_create.ring, NOT_RAM);
	EXPECT_RESULT(BAD_FIELD, queue_create.events, NOT_RAM);
	EXPECT_RESULT(BAD_FIELD, queue_create.status, RAM_BASE + 8);
	EXPECT_RESULT(BAD_FIELD, queue_create.mailboxes, NOT_RAM);
	EXPECT_RESULT(BAD_FIELD, queue_create.event_count, 1);
	EXPECT_RESULT(BAD_FIELD, queue_create.event_count, 3);
	EXPECT_RESULT(BAD_FIELD, queue_create.event_count, 2 * RVACCEL_MAX_EVENT_COUNT);
	EXPECT_RESULT(BAD_FIELD, queue_create.cores, CORES + 1);
	EXPECT_RESULT(BAD_FIELD, queue_create.priority, 3);
	EXPECT_RESULT(BAD_FIELD, words[5], 1);
	EXPECT_RESULT(OK, queue, RVACCEL_MAX_QUEUES - 1);
}

TEST_F(commands, virtual_cores_run_out_and_come_back)
{
	struct rig_queue queue;
	const struct rvaccel_command good = queue_prepare(&queue, &self->space, CORES, 2);
	const uint16_t fit = RVACCEL_MAX_VIRTUAL_CORES / CORES;

	for (uint16_t index = 1; index < fit; index++)
		EXPECT_RESULT(OK, queue, index);
	EXPECT_RESULT(NO_MEMORY, queue, fit);
	ASSERT_EQ(RVACCEL_RESULT_OK, queue_command(&self->queue, RVACCEL_COMMAND_QUEUE_DESTROY));
	EXPECT_RESULT(OK, queue, fit);
}

TEST_F(commands, queue_commands_need_a_queue)
{
	const uint16_t opcodes[] = { RVACCEL_COMMAND_QUEUE_RECOVER, RVACCEL_COMMAND_QUEUE_ABORT,
				     RVACCEL_COMMAND_QUEUE_DESTROY };

	for (size_t i = 0; i < ARRAY_SIZE(opcodes); i++) {
		const struct rvaccel_command good = { .opcode = opcodes[i], .words = { 0 } };

		EXPECT_RESULT(BAD_FIELD, queue, RVACCEL_MAX_QUEUES);
		EXPECT_RESULT(BAD_STATE, queue, 1);
		EXPECT_RESULT(BAD_FIELD, words[0], 1);
		EXPECT_RESULT(OK, queue, self->queue.index);
	}
}

TEST_HARNESS_MAIN
