// SPDX-License-Identifier: MIT
/* Sequences as libaccel never sends them, and memory that changes under one. */
#include "fixture.h"
#include "rvaccel_sequence.h"

DEVICE_FIXTURE(sequences, 1)

#define TABLE DATA
#define SCRIPT (DATA + 2 * PAGE)
#define SOURCE (DATA + 4 * PAGE)
#define DESTINATION (DATA + 8 * PAGE)
#define VMEM RVACCEL_APERTURE_VMEM

/* What KERNEL_DMA reads. The first channel that it opens is 1. */
struct instruction {
	uint64_t operation;
	uint64_t rs1;
	uint64_t rs2;
};

#define DMA(name, ...) ((struct instruction){ RVACCEL_INSN_DMA_##name, __VA_ARGS__ })
#define OPEN(length) DMA(OPEN, TABLE, length)
#define TRIGGER DMA(TRIGGER, 1, 0)
#define SYNC DMA(SYNC, 1, 0)
#define CLOSE DMA(CLOSE, 1, 0)

#define LAUNCH_SCRIPT(...)                                                     \
	do {                                                                   \
		const struct instruction script[] = { __VA_ARGS__ };           \
                                                                               \
		memcpy(data_at(&self->space, SCRIPT), script, sizeof(script)); \
		launch(&self->queue, KERNEL_DMA, SCRIPT, ARRAY_SIZE(script));  \
	} while (0)

#define EXPECT_FAULT(expected_error, expected_address, expected_transfer) \
	do {                                                              \
		const struct rvaccel_fault fault = recover(&self->queue); \
                                                                          \
		EXPECT_EQ(RVACCEL_ERROR_##expected_error, fault.error);   \
		EXPECT_EQ(expected_address, fault.address);               \
		EXPECT_EQ(expected_transfer, fault.transfer);             \
	} while (0)

static void *data_at(const struct rig_space *space, uint64_t address)
{
	return (uint8_t *)space->data + (address - DATA);
}

static struct rvaccel_transfer row(uint64_t destination, uint64_t source, uint16_t width)
{
	return (struct rvaccel_transfer){
		.width = width,
		.height = 1,
		.source = { .address = source, .counts = { 1, 1, 1 } },
		.destination = { .address = destination, .counts = { 1, 1, 1 } },
	};
}

TEST_F(sequences, malformed_descriptors_are_refused)
{
	const struct rvaccel_descriptor good = pass(TABLE, RVACCEL_MAX_TRANSFERS);
	struct rvaccel_transfer *table = data_at(&self->space, TABLE);

	for (int i = 0; i < RVACCEL_MAX_TRANSFERS; i++)
		table[i] = row(DESTINATION + i + 1, DESTINATION + i, 1);
	EXPECT_REFUSED(sequence.transfer_count, 0);
	EXPECT_REFUSED(sequence.transfer_count, RVACCEL_MAX_TRANSFERS + 1);
	EXPECT_REFUSED(sequence.reserved, 1);
	EXPECT_REFUSED(words[3], 1);

	strcpy(data_at(&self->space, DESTINATION), "x");
	ASSERT_EQ(0, run_descriptor(&self->queue, good, NULL));
	EXPECT_STREQ("x", data_at(&self->space, DESTINATION + RVACCEL_MAX_TRANSFERS));
}

/* Spoils the second transfer, for a descriptor and then for a core. */
#define EXPECT_MALFORMED(member, value, reason)                       \
	do {                                                          \
		table[1] = table[0];                                  \
		table[1].member = (value);                            \
		submit(&self->queue, pass(TABLE, 2), NULL);           \
		EXPECT_FAULT(SEQUENCE, RVACCEL_SEQUENCE_##reason, 2); \
		LAUNCH_SCRIPT(OPEN(2), TRIGGER, SYNC, CLOSE);         \
		EXPECT_FAULT(SEQUENCE, RVACCEL_SEQUENCE_##reason, 2); \
	} while (0)

TEST_F(sequences, a_malformed_table_moves_nothing)
{
	struct rvaccel_transfer *table = data_at(&self->space, TABLE);

	strcpy(data_at(&self->space, SOURCE), "x");
	table[0] = row(DESTINATION, SOURCE, 1);
	EXPECT_MALFORMED(flags, 2, BAD_RESERVED);
	EXPECT_MALFORMED(source.reserved, 1, BAD_RESERVED);
	EXPECT_MALFORMED(destination.reserved, 1, BAD_RESERVED);
	EXPECT_MALFORMED(width, 0, BAD_TILE);
	EXPECT_MALFORMED(height, 0, BAD_TILE);
	EXPECT_MALFORMED(source.counts[0], 0, BAD_COUNT);
	EXPECT_MALFORMED(destination.counts[2], 257, BAD_COUNT);
	EXPECT_MALFORMED(source.counts[1], 2, UNEQUAL_TOTALS);
	EXPECT_MALFORMED(mode, 5, BAD_MODE);
	EXPECT_MALFORMED(mode, RVACCEL_MODE_TILE, BAD_MODE);
	EXPECT_STREQ("", data_at(&self->space, DESTINATION));
}

TEST_F(sequences, a_table_out_of_reach_faults)
{
	submit(&self->queue, pass(DATA + DATA_SIZE - 1, 1), NULL);
	EXPECT_FAULT(UNMAPPED, DATA + DATA_SIZE, 0);
	LAUNCH_SCRIPT(DMA(OPEN, DATA + DATA_SIZE - 1, 1));
	EXPECT_FAULT(UNMAPPED, DATA + DATA_SIZE, 0);
}

TEST_F(sequences, operands_are_checked_in_full)
{
	const uint64_t bad_field = (RVACCEL_FIELD_HEIGHT + 1ULL) << RVACCEL_UPDATE_FIELD_SHIFT;
	const uint64_t width = (uint64_t)RVACCEL_FIELD_WIDTH << RVACCEL_UPDATE_FIELD_SHIFT;

	*(struct rvaccel_transfer *)data_at(&self->space, TABLE) = row(DESTINATION, SOURCE, 1);
	LAUNCH_SCRIPT(OPEN(0));
	EXPECT_FAULT(SEQUENCE, RVACCEL_SEQUENCE_BAD_LENGTH, 0);
	LAUNCH_SCRIPT(OPEN(RVACCEL_MAX_TRANSFERS + 1));
	EXPECT_FAULT(SEQUENCE, RVACCEL_SEQUENCE_BAD_LENGTH, 0);
	LAUNCH_SCRIPT(OPEN(1ULL << 32 | 1));
	EXPECT_FAULT(SEQUENCE, RVACCEL_SEQUENCE_BAD_LENGTH, 0);
	LAUNCH_SCRIPT(OPEN(1), DMA(TRIGGER, 1ULL << 32 | 1, 0));
	EXPECT_FAULT(SEQUENCE, RVACCEL_SEQUENCE_NOT_OPEN, 0);
	LAUNCH_SCRIPT(OPEN(1), DMA(UPDATE, bad_field | 1, 0));
	EXPECT_FAULT(SEQUENCE, RVACCEL_SEQUENCE_BAD_INDEX, 1);
	LAUNCH_SCRIPT(OPEN(1), DMA(UPDATE, width | 1, 1ULL << 32));
	EXPECT_FAULT(SEQUENCE, RVACCEL_SEQUENCE_BAD_TILE, 1);
	/* The last kernel faulted with this channel open. */
	LAUNCH_SCRIPT(TRIGGER);
	EXPECT_FAULT(SEQUENCE, RVACCEL_SEQUENCE_NOT_OPEN, 0);
}

TEST_F(sequences, only_a_core_reaches_vmem_and_nothing_reaches_other_apertures)
{
	const uint64_t outside[] = { VMEM + RVACCEL_VMEM_SIZE, RVACCEL_APERTURE_ARGS,
				     STACK_TOP(0) - 1, UINT64_MAX };
	struct rvaccel_transfer *table = data_at(&self->space, TABLE);

	strcpy(data_at(&self->space, SOURCE), "x");
	table[0] = row(VMEM + RVACCEL_VMEM_SIZE - 1, SOURCE, 1);
	table[1] = row(DESTINATION, VMEM + RVACCEL_VMEM_SIZE - 1, 1);
	submit(&self->queue, pass(TABLE, 2), NULL);
	EXPECT_FAULT(UNMAPPED, VMEM + RVACCEL_VMEM_SIZE - 1, 1);
	LAUNCH_SCRIPT(OPEN(2), TRIGGER, SYNC, CLOSE);
	ASSERT_EQ(0, finish(&self->queue));
	EXPECT_STREQ("x", data_at(&self->space, DESTINATION));

	for (size_t i = 0; i < ARRAY_SIZE(outside); i++) {
		table[1].source.address = outside[i];
		LAUNCH_SCRIPT(OPEN(2), TRIGGER, SYNC, CLOSE);
		EXPECT_FAULT(UNMAPPED, outside[i], 2);
	}
}

TEST_F(sequences, a_core_forgets_an_invalidated_translation)
{
	struct rvaccel_transfer *table = data_at(&self->space, TABLE);

	table[0] = row(DESTINATION, SOURCE, 1);
	LAUNCH_SCRIPT(OPEN(1), TRIGGER, SYNC, CLOSE);
	ASSERT_EQ(0, finish(&self->queue));
	map_pages(&self->space, DESTINATION, RVACCEL_TARGET_DRAM, FREE_DRAM, PAGE, R);
	invalidate(&self->space, DESTINATION, PAGE);
	LAUNCH_SCRIPT(OPEN(1), TRIGGER, SYNC, CLOSE);
	EXPECT_FAULT(PROTECTION, DESTINATION, 1);
}

/* Reverses the rows of a megabyte of the host's memory, with poison, and the table there too. */
TEST_F(sequences, a_step_loses_nothing_to_revocations)
{
	const uint64_t rows = 256, size = rows * PAGE, bus = ram_alloc(2 * size + PAGE);
	uint8_t *source = ram_at(bus), *destination = source + size;
	struct rvaccel_transfer *table = ram_at(bus + 2 * size);
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	map_pages(&self->space, FREE_ADDRESS, RVACCEL_TARGET_HOST, bus, 2 * size + PAGE, R | W);
	*table = row(FREE_ADDRESS + 2 * size - PAGE, FREE_ADDRESS, PAGE);
	table->flags = RVACCEL_TRANSFER_POISON;
	table->source.counts[0] = table->destination.counts[0] = rows;
	table->source.advances[0] = PAGE;
	table->destination.advances[0] = -(int32_t)PAGE;

	for (int by_core = 0; by_core < 2; by_core++) {
		randomise(random, source, size);
		rig.map_delay_us = 100;
		if (by_core)
			LAUNCH_SCRIPT(DMA(OPEN, FREE_ADDRESS + 2 * size, 1), DMA(FLUSH, 1, 0), SYNC,
				      CLOSE);
		else
			submit(&self->queue, pass(FREE_ADDRESS + 2 * size, 1), NULL);
		for (int moves = 0; moves < 40 && !is_finished(&self->queue); moves++) {
			const unsigned int mappings = rig.mappings;

			AWAIT(rig.mappings > mappings + 30 || is_finished(&self->queue));
			ram_move();
		}
		rig.map_delay_us = 0;
		ASSERT_EQ(0, finish(&self->queue));
		for (uint64_t i = 0; i < rows; i++)
			ASSERT_EQ(0, memcmp(destination + size - (i + 1) * PAGE, source + i * PAGE,
					    PAGE));
	}
}

/* Every tile goes to the same place, so that it needs almost no memory. */
static struct rvaccel_transfer longest(uint16_t size, uint16_t flags)
{
	struct rvaccel_transfer transfer = row(DESTINATION + 16 * PAGE, SOURCE, size);

	transfer.height = size;
	transfer.flags = flags;
	for (int dim = 0; dim < RVACCEL_TRANSFER_DIMS; dim++)
		transfer.source.counts[dim] = transfer.destination.counts[dim] = 256;
	return transfer;
}

TEST_F(sequences, the_longest_steps_are_preempted_and_aborted)
{
	const struct rvaccel_transfer transfers[] = { longest(1, 0), longest(65535, 0),
						      longest(65535, RVACCEL_TRANSFER_POISON) };
	struct rvaccel_transfer *table = data_at(&self->space, TABLE);
	uint8_t *written = data_at(&self->space, transfers[0].destination.address);
	struct rig_queue other = queue_open(&self->space, 1, 2);

	strcpy(data_at(&self->space, SOURCE), "x");
	for (size_t i = 0; i < 2 * ARRAY_SIZE(transfers); i++) {
		const bool by_core = i % 2;

		for (int index = 0; index < RVACCEL_MAX_TRANSFERS; index++)
			table[index] = transfers[i / 2];
		*written = 0;
		if (by_core)
			LAUNCH_SCRIPT(OPEN(RVACCEL_MAX_TRANSFERS), TRIGGER, SYNC, CLOSE);
		else
			submit(&self->queue, pass(TABLE, RVACCEL_MAX_TRANSFERS), NULL);
		AWAIT(LOAD(*written));
		EXPECT_EQ(by_core && table->flags ? RVACCEL_POISON : 'x', LOAD(*written));
		EXPECT_EQ(0, run_kernel(&other, KERNEL_EMPTY, 0, 0));
		queue_command(&self->queue, RVACCEL_COMMAND_QUEUE_ABORT);
		EXPECT_FAULT(CANCELLED, 0, 0);
	}
}

TEST_HARNESS_MAIN
