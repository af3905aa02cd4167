// SPDX-License-Identifier: MIT
/* Preemption, and stopping work that would never end. */
#include "fixture.h"

DEVICE_FIXTURE(stopping, CORES)

static void hang(struct rig_queue *queue)
{
	launch(queue, KERNEL_HANG, 0, 0);
	for (int core = 0; core < CORES; core++)
		AWAIT(LOAD(queue->mailboxes[core].params[0]));
}

/* Returns with the big lock held, and a worker waiting for it. */
static void trap_a_worker(struct rig_queue *queue)
{
	unsigned int mappings;

	launch(queue, KERNEL_POLL, DATA, 0);
	AWAIT(LOAD(queue->mailboxes[0].params[2]));
	pthread_mutex_lock(&rig.big_lock);
	mappings = rig.mappings;
	model_revoke(rig.model, NOT_RAM, NOT_RAM);
	AWAIT(rig.mappings != mappings || (model_revoke(rig.model, NOT_RAM, NOT_RAM), false));
}

TEST_F(stopping, spinning_cores_leave_time_for_others)
{
	struct rig_queue spinners[4], queue;
	struct rig_space other;

	for (size_t i = 0; i < ARRAY_SIZE(spinners); i++) {
		spinners[i] = queue_open(&self->space, CORES, 2);
		hang(&spinners[i]);
	}
	space_open(&other);
	queue = queue_open(&other, 1, 2);
	EXPECT_EQ(0, run_kernel(&queue, KERNEL_BARRIER, DATA, 1000));
	EXPECT_EQ(0, run_kernel(&self->queue, KERNEL_BARRIER, DATA, 100));
}

TEST_F(stopping, other_queues_release_a_spinning_kernel)
{
	const struct rvaccel_descriptor releases[] = { fill(DATA, 1, "x", 1), copy(DATA, CODE, 4),
						       start(&self->queue, KERNEL_STORE) };
	struct rig_queue other = queue_open(&self->space, CORES, 2);

	for (size_t i = 0; i < ARRAY_SIZE(releases); i++) {
		self->space.data[0] = 0;
		self->queue.mailboxes[0].params[0] = 0;
		launch(&self->queue, KERNEL_AWAIT, DATA, 0);
		AWAIT(LOAD(self->queue.mailboxes[0].params[0]));
		EXPECT_FALSE(is_finished(&self->queue));
		submit(&other, releases[i], (uint64_t[]){ DATA, 1 });
		EXPECT_EQ(0, finish(&self->queue));
		EXPECT_EQ(0, finish(&other));
	}
}

TEST_F(stopping, a_low_priority_is_never_starved)
{
	struct rig_queue high, low;
	struct rvaccel_command command = queue_prepare(&high, &self->space, CORES, 2);

	command.queue_create.priority = RVACCEL_PRIORITY_HIGH;
	ASSERT_EQ(RVACCEL_RESULT_OK, run_command(command));
	command = queue_prepare(&low, &self->space, CORES, 2);
	command.queue_create.priority = RVACCEL_PRIORITY_LOW;
	ASSERT_EQ(RVACCEL_RESULT_OK, run_command(command));
	hang(&high);
	hang(&low);
}

TEST_F(stopping, a_long_copy_is_preempted_and_aborted)
{
	struct rig_queue copier = queue_open(&self->space, 0, 2);

	submit(&copier, copy(FREE_ADDRESS, FREE_ADDRESS + 1, map_endless(&self->space) - 1), NULL);
	hang(&self->queue);
	EXPECT_FALSE(is_finished(&copier));
	ASSERT_EQ(RVACCEL_RESULT_OK, queue_command(&copier, RVACCEL_COMMAND_QUEUE_ABORT));
	EXPECT_EQ(RVACCEL_ERROR_CANCELLED, finish(&copier));
}

TEST_F(stopping, abort_ends_a_spinning_kernel)
{
	hang(&self->queue);
	ASSERT_EQ(RVACCEL_RESULT_OK, queue_command(&self->queue, RVACCEL_COMMAND_QUEUE_ABORT));
	EXPECT_TRUE(is_finished(&self->queue));
	EXPECT_EQ(1, next_event(&self->queue).point);
	EXPECT_EQ(RVACCEL_ERROR_CANCELLED, recover(&self->queue).error);
	EXPECT_EQ(0, run_kernel(&self->queue, KERNEL_BARRIER, DATA, 10));
}

TEST_F(stopping, abort_can_report_a_timeout)
{
	struct rvaccel_command abort = { .opcode = RVACCEL_COMMAND_QUEUE_ABORT, .words = { 0 } };

	hang(&self->queue);
	abort.abort.error = RVACCEL_ERROR_BUS;
	EXPECT_EQ(RVACCEL_RESULT_BAD_FIELD, run_command(abort));
	EXPECT_FALSE(is_finished(&self->queue));
	abort.abort.error = RVACCEL_ERROR_TIMEOUT;
	ASSERT_EQ(RVACCEL_RESULT_OK, run_command(abort));
	EXPECT_EQ(RVACCEL_ERROR_TIMEOUT, finish(&self->queue));
	EXPECT_EQ(CODE + KERNEL_HANG, recover(&self->queue).pc & -64ULL);
}

TEST_F(stopping, destroy_ends_a_spinning_kernel)
{
	hang(&self->queue);
	ASSERT_EQ(RVACCEL_RESULT_OK, queue_command(&self->queue, RVACCEL_COMMAND_QUEUE_DESTROY));
	EXPECT_TRUE(is_finished(&self->queue));
	EXPECT_EQ(RVACCEL_ERROR_CANCELLED, finish(&self->queue));
}

TEST_F(stopping, reset_ends_a_spinning_kernel)
{
	hang(&self->queue);
	rig_reset();
	EXPECT_FALSE(is_finished(&self->queue));
	rig_enable(1);
	space_open(&self->space);
	self->queue = queue_open(&self->space, CORES, 2);
	EXPECT_EQ(0, run_kernel(&self->queue, KERNEL_BARRIER, DATA, 10));
}

TEST_F(stopping, reset_does_not_wait_for_a_worker_that_wants_the_big_lock)
{
	trap_a_worker(&self->queue);
	model_reset(rig.model);
	EXPECT_EQ(RVACCEL_STATUS_RESETTING, model_read(rig.model, RVACCEL_REG_STATUS));
	pthread_mutex_unlock(&rig.big_lock);
	AWAIT(!reg_read(RVACCEL_REG_STATUS));
}

TEST_F(stopping, a_paused_device_touches_nothing_and_then_goes_on)
{
	__u64 *count = &self->queue.mailboxes[0].params[2];
	uint64_t before;

	trap_a_worker(&self->queue);
	model_set_paused(rig.model, true);
	before = LOAD(*count);
	pthread_mutex_unlock(&rig.big_lock);
	for (int core = 0; core < CORES; core++)
		STORE(self->queue.mailboxes[core].params[1], 1);
	g_usleep(20000);
	EXPECT_EQ(before, LOAD(*count));
	EXPECT_FALSE(is_finished(&self->queue));

	model_set_paused(rig.model, false);
	EXPECT_EQ(0, finish(&self->queue));
}

TEST_F(stopping, work_survives_its_memory_moving)
{
	const uint64_t counter = ram_alloc(PAGE), buffer = ram_alloc(DATA_SIZE);
	struct rig_queue copier = queue_open(&self->space, 0, 2);

	map_pages(&self->space, FREE_ADDRESS, RVACCEL_TARGET_HOST, counter, PAGE + DATA_SIZE,
		  R | W);
	for (uint64_t round = 1; round <= 20; round++) {
		STORE(*(uint64_t *)ram_at(counter), 0);
		memset(self->space.data, (int)round, DATA_SIZE);
		launch(&self->queue, KERNEL_BARRIER, FREE_ADDRESS, 500);
		submit(&copier, copy(FREE_ADDRESS + PAGE, DATA, DATA_SIZE), NULL);
		for (int move = 0; move < 3; move++) {
			g_usleep(20 * round);
			ram_move();
		}
		ASSERT_EQ(0, finish(&self->queue));
		ASSERT_EQ(0, finish(&copier));
		ASSERT_EQ(0, memcmp(ram_at(buffer), self->space.data, DATA_SIZE));
	}
}

TEST_F(stopping, losing_a_ring_is_fatal)
{
	hang(&self->queue);
	pthread_mutex_lock(&rig.big_lock);
	rig.hole = RAM_BASE + (((uint8_t *)self->queue.ring - rig.ram) & -PAGE);
	model_revoke(rig.model, rig.hole, rig.hole + PAGE - 1);
	pthread_mutex_unlock(&rig.big_lock);
	AWAIT(reg_read(RVACCEL_REG_STATUS) & RVACCEL_STATUS_FATAL);
	EXPECT_EQ(1, rig.guest_errors);
	rig_reset();
}

TEST_F(stopping, memory_may_be_out_of_reach_during_a_pause)
{
	unsigned int mappings;

	pthread_mutex_lock(&rig.big_lock);
	mappings = rig.mappings;
	model_revoke(rig.model, 0, UINT64_MAX);
	AWAIT(rig.mappings != mappings);
	model_set_paused(rig.model, true);
	rig.unreachable = true;
	pthread_mutex_unlock(&rig.big_lock);
	g_usleep(20000);

	pthread_mutex_lock(&rig.big_lock);
	rig.unreachable = false;
	model_set_paused(rig.model, false);
	pthread_mutex_unlock(&rig.big_lock);
	ASSERT_EQ(RVACCEL_STATUS_ENABLED, reg_read(RVACCEL_REG_STATUS));
	EXPECT_EQ(0, run_kernel(&self->queue, KERNEL_BARRIER, DATA, 10));
}

/* Every walk outlasts a turn, and the whole sweep fits in one step of the core's budget. */
TEST(slow_walks_end_a_turn_and_still_make_progress)
{
	const uint64_t pages = 1000;
	struct rig_queue sweeper, other;
	struct rig_space space;
	unsigned int mappings;

	rig_create(1, "interpreter", true);
	rig_enable(1);
	space_open(&space);
	sweeper = queue_open(&space, 1, 2);
	other = queue_open(&space, 0, 2);
	map_pages(&space, FREE_ADDRESS, RVACCEL_TARGET_HOST, ram_alloc(pages * PAGE), pages * PAGE,
		  R);

	mappings = rig.mappings;
	rig.map_delay_us = 1500;
	launch(&sweeper, KERNEL_SWEEP, FREE_ADDRESS, pages);
	AWAIT(rig.mappings > mappings + 50);
	EXPECT_EQ(0, run_descriptor(&other, nop(), NULL));
	EXPECT_LT(rig.mappings, mappings + pages);
	rig.map_delay_us = 0;
	EXPECT_EQ(0, finish(&sweeper));
	rig_destroy();
}

TEST_F(stopping, a_warm_start_asks_the_host_for_nothing)
{
	unsigned int mappings;
	struct rig_queue queue = queue_open(&self->space, 1, 2);

	ASSERT_EQ(0, run_kernel(&queue, KERNEL_NEIGHBOUR, 0, 0));
	mappings = rig.mappings;
	/* With no tables left, a walk would fault. */
	memset(ram_at(self->space.root), 0, PAGE);
	for (int i = 0; i < 100; i++)
		ASSERT_EQ(0, run_kernel(&queue, KERNEL_NEIGHBOUR, 0, 0));
	EXPECT_EQ(mappings, rig.mappings);
}

TEST_HARNESS_MAIN
