// SPDX-License-Identifier: MIT
/* Profile blocks as libaccel never makes them, and the times in a queue's status. */
#include "fixture.h"
#include "rvaccel_profile.h"

DEVICE_FIXTURE(profiles, 2)

#define BLOCK (DATA + 16 * PAGE)
#define BINS (DATA + 32 * PAGE)
#define BIN_COUNT 1024

static void *data_at(const struct rig_queue *queue, uint64_t address)
{
	return (uint8_t *)queue->space->data + (address - DATA);
}

static struct rvaccel_profile *prepare(const struct rig_queue *queue, uint32_t flags)
{
	struct rvaccel_profile *block = data_at(queue, BLOCK);

	*block = (struct rvaccel_profile){ .flags = flags,
					   .bin_count = BIN_COUNT,
					   .bins = BINS,
					   .code_start = CODE };
	return block;
}

static void launch_at(struct rig_queue *queue, uint64_t block, uint64_t kernel, uint64_t a,
		      uint64_t b)
{
	struct rvaccel_descriptor descriptor = start(queue, kernel);

	descriptor.start.profile = block;
	submit(queue, descriptor, (uint64_t[]){ a, b });
}

TEST_F(profiles, counts_stay_exact_through_saves)
{
	const struct rvaccel_profile *block = prepare(&self->queue, RVACCEL_PROFILE_COUNT);
	const struct rvaccel_profile_bin *bins = data_at(&self->queue, BINS);
	const struct rig_area area = area_alloc(2);
	/* Instructions: five to begin, eight a round, and the exit. */
	const uint64_t rounds = 5000, each = 5 + 8 * rounds + 1;
	uint64_t binned = 0;

	launch_at(&self->queue, BLOCK, KERNEL_BARRIER, DATA, rounds);
	for (int i = 0; i < 20; i++) {
		g_usleep(300);
		must_state(RVACCEL_STATE_SAVE, &self->queue, &area);
		power_cycle(&self->space, &self->queue, 1);
		must_state(RVACCEL_STATE_RESTORE, &self->queue, &area);
		must_state(RVACCEL_STATE_RUN, &self->queue, NULL);
	}
	ASSERT_EQ(0, finish(&self->queue));
	for (int core = 0; core < 2; core++) {
		const struct rvaccel_core_tally *tally = &block->cores[core].tally;

		EXPECT_EQ(each, tally->instructions);
		EXPECT_EQ(16, tally->accesses.read[RVACCEL_MEMORY_STACK]);
		EXPECT_EQ(16 * rounds, tally->accesses.read[RVACCEL_MEMORY_DRAM]);
		EXPECT_EQ(8 * rounds, tally->accesses.written[RVACCEL_MEMORY_DRAM]);
		EXPECT_LE(tally->run_ns + tally->barrier_ns,
			  block->cores[core].end_ns - block->cores[core].begin_ns);
	}
	for (int i = 0; i < BIN_COUNT; i++)
		binned += bins[i].instructions;
	EXPECT_EQ(2 * each, binned);
}

TEST_F(profiles, a_bad_block_is_a_fault)
{
	const struct rvaccel_descriptor good = start(&self->queue, KERNEL_EMPTY);

	EXPECT_REFUSED(start.profile, BLOCK + 128);
	launch_at(&self->queue, FREE_ADDRESS, KERNEL_EMPTY, 0, 0);
	EXPECT_EQ(FREE_ADDRESS, recover(&self->queue).address);

	prepare(&self->queue, 4);
	launch_at(&self->queue, BLOCK, KERNEL_EMPTY, 0, 0);
	EXPECT_EQ(RVACCEL_ERROR_BAD_OPERAND, recover(&self->queue).error);

	prepare(&self->queue, RVACCEL_PROFILE_COUNT)->bins = BINS + 4;
	launch_at(&self->queue, BLOCK, KERNEL_EMPTY, 0, 0);
	EXPECT_EQ(RVACCEL_ERROR_BAD_OPERAND, recover(&self->queue).error);

	prepare(&self->queue, RVACCEL_PROFILE_COUNT)->bins = CODE;
	launch_at(&self->queue, BLOCK, KERNEL_EMPTY, 0, 0);
	EXPECT_EQ(RVACCEL_ERROR_PROTECTION, recover(&self->queue).error);
}

TEST_F(profiles, busy_time_goes_to_the_engine_and_the_cores_that_spent_it)
{
	const struct rvaccel_queue_status *status = self->queue.status;
	const uint64_t before = read_counter(RVACCEL_COUNTER_CLOCK_NS);
	uint64_t cores, elapsed;

	ASSERT_EQ(0, run_kernel(&self->queue, KERNEL_BARRIER, DATA, 1000));
	elapsed = read_counter(RVACCEL_COUNTER_CLOCK_NS) - before;
	cores = status->core_ns;
	EXPECT_GT(cores, 0);
	EXPECT_LE(cores, 2 * elapsed);
	EXPECT_EQ(cores, read_counter(RVACCEL_COUNTER_CORE_NS) +
				 read_counter(RVACCEL_COUNTER_CORE_NS + 1));
	EXPECT_EQ(0, read_counter(RVACCEL_COUNTER_CORE_NS + 2));
	EXPECT_EQ(0, status->dma_ns);

	ASSERT_EQ(0, run_descriptor(&self->queue, fill(DATA, DATA_SIZE, "x", 1), NULL));
	EXPECT_GT(status->dma_ns, 0);
	EXPECT_EQ(cores, status->core_ns);
}

TEST_HARNESS_MAIN
