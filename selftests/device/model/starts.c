// SPDX-License-Identifier: MIT
/* The options of a start that grids use: some of the cores, more stacks, claims, time limits. */
#include "fixture.h"

DEVICE_FIXTURE(starts, CORES)

#define MS 1000000ULL

static struct rvaccel_descriptor start_on(const struct rig_queue *queue, uint64_t kernel,
					  uint32_t cores)
{
	struct rvaccel_descriptor descriptor = start(queue, kernel);

	descriptor.start.cores = cores;
	return descriptor;
}

static void launch_limited(struct rig_queue *queue, uint64_t kernel, uint64_t a, uint64_t limit)
{
	struct rvaccel_descriptor descriptor = start_on(queue, kernel, 1);

	descriptor.start.time_limit = limit;
	submit(queue, descriptor, (uint64_t[]){ a, 0 });
}

/* Raises the limit until the kernel gets as far as its first instruction in time. */
static struct rvaccel_fault time_out(struct rig_queue *queue, uint64_t kernel, uint64_t pc_above)
{
	struct rvaccel_fault fault = { 0 };

	for (uint64_t limit = 10 * MS; fault.pc <= CODE + pc_above; limit *= 2) {
		uint16_t core;

		launch_limited(queue, kernel, 1, limit);
		g_assert_cmpuint(finish(queue), ==, RVACCEL_ERROR_TIMEOUT);
		core = queue->status->fault.core;
		fault = recover(queue);
		g_assert_cmpuint(core, ==, fault.pc ? 0 : RVACCEL_NO_CORE);
	}
	return fault;
}

TEST_F(starts, only_the_first_cores_take_part)
{
	for (uint32_t cores = 1; cores <= CORES; cores++) {
		self->space.data[0] = 0;
		submit(&self->queue, start_on(&self->queue, KERNEL_BARRIER, cores),
		       (uint64_t[]){ DATA, 10 });
		ASSERT_EQ(0, finish(&self->queue));
		EXPECT_EQ(10 * cores, self->space.data[0]);
	}
	ASSERT_EQ(0, run_descriptor(&self->queue, start_on(&self->queue, KERNEL_YIELD, 3), NULL));
	for (int core = 0; core < CORES; core++)
		EXPECT_EQ(core < 3, self->queue.mailboxes[core].params[0]);
}

TEST_F(starts, each_core_starts_on_the_first_of_its_stacks)
{
	struct rvaccel_descriptor descriptor = start_on(&self->queue, KERNEL_DUMP, 3);

	descriptor.start.core_stacks = 5;
	ASSERT_EQ(0, run_descriptor(&self->queue, descriptor, (uint64_t[]){ DATA, 0 }));
	for (uint64_t core = 0; core < 3; core++)
		EXPECT_EQ(STACK_TOP(5 * core), self->space.data[core * DUMP_SIZE / 8 + 2]);
}

TEST_F(starts, the_last_of_many_stacks_is_there_until_a_start_has_fewer)
{
	const uint64_t stacks = CORES * RVACCEL_MAX_CORE_STACKS;
	const uint64_t args[] = { STACK_TOP(stacks - 1) - 8, 42 };
	struct rvaccel_descriptor descriptor = start(&self->queue, KERNEL_STORE);

	map_pages(&self->space, FREE_ADDRESS, RVACCEL_TARGET_DRAM, FREE_DRAM, stacks * PAGE, R | W);
	descriptor.start.stacks = FREE_ADDRESS;
	descriptor.start.core_stacks = RVACCEL_MAX_CORE_STACKS;
	ASSERT_EQ(0, run_descriptor(&self->queue, descriptor, args));
	EXPECT_EQ(42, rig.dram[FREE_DRAM + stacks * PAGE - 8]);

	descriptor.start.cores = 1;
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, run_descriptor(&self->queue, descriptor, args));
}

TEST_F(starts, a_core_that_sat_out_follows_the_stacks_too)
{
	const uint64_t args[] = { STACK_TOP(0) - 8, 0 };
	struct rvaccel_descriptor descriptor = start(&self->queue, KERNEL_LOAD);

	self->space.data[PAGE / 8 - 1] = 42;
	submit(&self->queue, descriptor, args);
	descriptor.start.stacks = DATA;
	for (uint32_t cores = 1; cores <= 2; cores++) {
		descriptor.start.cores = cores;
		submit(&self->queue, descriptor, args);
	}
	ASSERT_EQ(0, finish(&self->queue));
	EXPECT_EQ(42, self->queue.mailboxes[1].params[0]);
}

TEST_F(starts, independent_cores_may_not_wait)
{
	const uint64_t kernels[] = { KERNEL_NEIGHBOUR, KERNEL_INTERRUPT };

	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		struct rvaccel_descriptor descriptor = start(&self->queue, kernels[i]);
		struct rvaccel_fault fault;

		descriptor.start.flags = RVACCEL_START_INDEPENDENT;
		submit(&self->queue, descriptor, (uint64_t[]){ 1, 0 });
		fault = recover(&self->queue);
		EXPECT_EQ(RVACCEL_ERROR_GROUP_ONLY, fault.error);
		EXPECT_EQ(CODE + kernels[i], fault.pc & -64ULL);
	}
}

TEST_F(starts, claims_count_from_zero_without_a_repeat)
{
	const uint64_t each = 20000, all = CORES * each;

	for (uint64_t step = 1; step <= 3; step += 2) {
		uint64_t sum = 0;

		ASSERT_EQ(0, run_kernel(&self->queue, KERNEL_CLAIM, step, each));
		for (int core = 0; core < CORES; core++)
			sum += self->queue.mailboxes[core].params[0];
		EXPECT_EQ(step * all * (all - 1) / 2, sum);
	}
}

TEST_F(starts, claims_saturate)
{
	ASSERT_EQ(0, run_kernel(&self->queue, KERNEL_CLAIM, 1ULL << 63, 3));
	for (int core = 0; core < CORES; core++)
		EXPECT_EQ(UINT64_MAX, self->queue.mailboxes[core].params[1]);
}

TEST_F(starts, an_abort_gives_its_reason_address_and_thread)
{
	const uint64_t cases[][2] = {
		{ RVACCEL_ABORT_KERNEL, RVACCEL_ERROR_KERNEL_ABORT },
		{ RVACCEL_ABORT_BAD_OPERAND, RVACCEL_ERROR_BAD_OPERAND },
		{ RVACCEL_ABORT_DEADLOCK, RVACCEL_ERROR_BARRIER_DEADLOCK },
		{ 3, RVACCEL_ERROR_KERNEL_ABORT },
		{ 1ULL << 32 | RVACCEL_ABORT_DEADLOCK, RVACCEL_ERROR_KERNEL_ABORT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct rvaccel_fault fault;

		launch(&self->queue, KERNEL_ABORT_WITH, cases[i][0], 1000 + i);
		fault = recover(&self->queue);
		EXPECT_EQ(cases[i][1], fault.error);
		EXPECT_EQ(1000 + i, fault.address);
		EXPECT_EQ(77, fault.thread);
	}
}

TEST_F(starts, a_time_limit_ends_a_spinning_or_blocked_kernel)
{
	EXPECT_EQ(CODE + KERNEL_HANG, time_out(&self->queue, KERNEL_HANG, KERNEL_HANG).pc & -64ULL);
	EXPECT_EQ(CODE + KERNEL_INTERRUPT,
		  time_out(&self->queue, KERNEL_INTERRUPT, KERNEL_INTERRUPT).pc & -64ULL);
	EXPECT_EQ(0, run_kernel(&self->queue, KERNEL_BARRIER, DATA, 10));
}

TEST_F(starts, time_limits_expire_in_their_own_order)
{
	const uint64_t limits[] = { UINT64_MAX, 3600000 * MS, 30 * MS, 1, 10 * MS };
	struct rig_queue queues[ARRAY_SIZE(limits)];
	const uint64_t before = rv_time_ns();

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		queues[i] = queue_open(&self->space, 1, 2);
		launch_limited(&queues[i], KERNEL_AWAIT, DATA, limits[i]);
	}
	for (size_t i = 2; i < ARRAY_SIZE(limits); i++) {
		EXPECT_EQ(RVACCEL_ERROR_TIMEOUT, finish(&queues[i]));
		EXPECT_LE(before + limits[i], rv_time_ns());
	}
	STORE(self->space.data[0], 1);
	EXPECT_EQ(0, finish(&queues[0]));
	EXPECT_EQ(0, finish(&queues[1]));
}

/* The next two cases raise the time limit until this machine is fast enough to meet it. */
TEST_F(starts, a_time_limit_ends_with_its_kernel)
{
	uint64_t limit = 20 * MS;

	for (;; limit *= 2) {
		launch_limited(&self->queue, KERNEL_EMPTY, 0, limit);
		if (finish(&self->queue) != RVACCEL_ERROR_TIMEOUT)
			break;
		recover(&self->queue);
	}
	launch(&self->queue, KERNEL_INTERRUPT, 1, 0);
	EXPECT_EQ(RVACCEL_EVENT_SOFTWARE, next_event(&self->queue).kind);
	g_usleep(2 * limit / 1000);
	EXPECT_EQ(0, LOAD(self->queue.status->fault.kind));
}

TEST_F(starts, a_time_limit_does_not_count_a_pause)
{
	bool paused_in_time = false;

	for (uint64_t limit = 50 * MS; !paused_in_time; limit *= 2) {
		const uint64_t before = rv_time_ns();
		uint64_t pause;

		launch_limited(&self->queue, KERNEL_INTERRUPT, 1, limit);
		next_event(&self->queue);
		model_set_paused(rig.model, true);
		pause = rv_time_ns();
		paused_in_time = pause - before < limit / 2;
		g_usleep(limit / 1000);
		pause = rv_time_ns() - pause;
		model_set_paused(rig.model, false);

		EXPECT_EQ(RVACCEL_ERROR_TIMEOUT, recover(&self->queue).error);
		EXPECT_LE(before + pause + limit, rv_time_ns());
	}
}

static atomic_bool refuses_contexts;
typeof(rv_context_new) __real_rv_context_new;

struct rv_context *__wrap_rv_context_new(struct rv_engine *engine, const struct rv_memory_ops *ops,
					 void *opaque)
{
	return refuses_contexts ? NULL : __real_rv_context_new(engine, ops, opaque);
}

TEST_F(starts, a_start_fails_while_the_host_is_out_of_memory)
{
	refuses_contexts = true;
	submit(&self->queue, start(&self->queue, KERNEL_EMPTY), (uint64_t[2]){ 0 });
	EXPECT_EQ(RVACCEL_ERROR_BUS, recover(&self->queue).error);
	refuses_contexts = false;
	submit(&self->queue, start(&self->queue, KERNEL_EMPTY), (uint64_t[2]){ 0 });
	EXPECT_EQ(0, finish(&self->queue));
}

TEST_HARNESS_MAIN
