// SPDX-License-Identifier: MIT
/* Shares of time, with a made-up clock so that the figures are exact. */
#include <kselftest_harness.h>

#include "scheduler/scheduler.h"

#define SPACES 100
#define QUEUES 100
#define TASKS 64

FIXTURE(scheduler)
{
	struct runqueue runnable;
	struct sched_space *spaces;
	struct sched_queue queues[QUEUES];
	struct task *tasks;
	uint64_t cost[QUEUES]; /* of a turn */
	uint64_t time[QUEUES];
	uint32_t count;
};

FIXTURE_SETUP(scheduler)
{
	self->spaces = g_new0(struct sched_space, SPACES);
	self->tasks = g_new0(struct task, (size_t)QUEUES * TASKS);
	runqueue_init(&self->runnable);
	for (int i = 0; i < SPACES; i++) {
		self->spaces[i].parent = &self->runnable;
		runqueue_init(&self->spaces[i].queues);
	}
}

FIXTURE_TEARDOWN(scheduler)
{
	for (int i = 0; i < SPACES; i++)
		runqueue_fini(&self->spaces[i].queues);
	runqueue_fini(&self->runnable);
	g_free(self->tasks);
	g_free(self->spaces);
}

/* Adds a queue whose tasks never end, and returns its index. */
static uint32_t add(FIXTURE_DATA(scheduler) * self, uint32_t space, uint32_t tasks,
		    uint32_t priority)
{
	const uint32_t index = self->count++;
	struct sched_queue *queue = &self->queues[index];

	queue->space = &self->spaces[space];
	queue->priority = priority;
	TAILQ_INIT(&queue->tasks);
	self->cost[index] = TIME_SLICE_NS;
	for (uint32_t i = 0; i < tasks; i++) {
		struct task *task = &self->tasks[index * TASKS + i];

		task->queue = queue;
		scheduler_add(task);
	}
	return index;
}

static void run_for(FIXTURE_DATA(scheduler) * self, uint64_t slices)
{
	memset(self->time, 0, sizeof(self->time));
	for (uint64_t now = 0; now < slices * TIME_SLICE_NS;) {
		struct task *task = scheduler_take(&self->runnable);
		const uint32_t index = task->queue - self->queues;

		scheduler_add(task);
		scheduler_charge(task->queue, self->cost[index]);
		self->time[index] += self->cost[index];
		now += self->cost[index];
	}
}

#define EXPECT_SLICES(expected, queue) \
	EXPECT_GE(4, labs((long)(self->time[queue] / TIME_SLICE_NS) - (expected)))

TEST_F(scheduler, spaces_share_equally_whatever_they_hold)
{
	const uint32_t lone = add(self, 0, 1, RVACCEL_PRIORITY_NORMAL);

	for (int i = 0; i < 10; i++)
		add(self, 1, TASKS, RVACCEL_PRIORITY_NORMAL);
	run_for(self, 2000);
	EXPECT_SLICES(1000, lone);
	for (uint32_t queue = 1; queue <= 10; queue++)
		EXPECT_SLICES(100, queue);
}

/* Two threads end their turns alternately, and the host stalls each in turn for three of them. */
TEST_F(scheduler, a_lone_core_keeps_its_share_of_two_threads)
{
	const uint32_t lone = add(self, 0, 1, RVACCEL_PRIORITY_NORMAL);
	const char threads[] = "0101000101011101";
	struct task *running[2];
	uint32_t lone_turns = 0;

	add(self, 1, TASKS, RVACCEL_PRIORITY_NORMAL);
	for (int i = 0; i < 2; i++)
		running[i] = scheduler_take(&self->runnable);
	for (uint32_t turn = 0; turn < 1600; turn++) {
		struct task **task = &running[threads[turn % 16] - '0'];
		struct sched_queue *queue = (*task)->queue;

		queue->space->share.between_turns = true;
		scheduler_add(*task);
		queue->space->share.between_turns = false;
		scheduler_charge(queue, TIME_SLICE_NS + turn % 7);
		lone_turns += queue == &self->queues[lone];
		*task = scheduler_take(&self->runnable);
	}
	EXPECT_GE(20, labs((long)lone_turns - 800));
}

TEST_F(scheduler, short_turns_get_as_much_time_as_long_ones)
{
	for (uint32_t space = 0; space < SPACES; space++)
		self->cost[add(self, space, 1, RVACCEL_PRIORITY_NORMAL)] /= space % 10 + 1;
	run_for(self, 100ULL * SPACES);
	for (uint32_t queue = 0; queue < SPACES; queue++)
		EXPECT_SLICES(100, queue);
}

TEST_F(scheduler, each_priority_gets_four_times_the_one_below)
{
	const uint32_t low = add(self, 0, 2, RVACCEL_PRIORITY_LOW);
	const uint32_t normal = add(self, 1, 2, RVACCEL_PRIORITY_NORMAL);
	const uint32_t high = add(self, 2, 2, RVACCEL_PRIORITY_HIGH);

	run_for(self, 100);
	run_for(self, 2100);
	EXPECT_SLICES(100, low);
	EXPECT_SLICES(400, normal);
	EXPECT_SLICES(1600, high);
}

TEST_F(scheduler, a_high_priority_overtakes_its_own_space)
{
	uint32_t high;

	for (int i = 0; i < 4; i++)
		add(self, 0, TASKS, RVACCEL_PRIORITY_NORMAL);
	run_for(self, 1000);
	high = add(self, 0, TASKS, RVACCEL_PRIORITY_HIGH);
	run_for(self, 50);
	EXPECT_EQ(50 * TIME_SLICE_NS, self->time[high]);

	run_for(self, 100);
	run_for(self, 400);
	EXPECT_SLICES(320, high);
	EXPECT_SLICES(20, 0);
}

TEST_F(scheduler, a_newcomer_goes_first_but_is_owed_nothing)
{
	uint32_t newcomer;

	for (uint32_t space = 0; space < 9; space++)
		add(self, space, TASKS, RVACCEL_PRIORITY_NORMAL);
	run_for(self, 10000);
	newcomer = add(self, 9, 1, RVACCEL_PRIORITY_NORMAL);
	run_for(self, 1);
	EXPECT_EQ(TIME_SLICE_NS, self->time[newcomer]);
	run_for(self, 1000);
	EXPECT_SLICES(100, newcomer);
}

TEST_F(scheduler, a_held_space_gets_no_turn)
{
	for (uint32_t space = 0; space < 20; space++)
		add(self, space, 2, RVACCEL_PRIORITY_NORMAL);
	run_for(self, 30);
	for (uint32_t space = 0; space < 20; space += 2)
		scheduler_block(&self->spaces[space], true);
	run_for(self, 1000);
	for (uint32_t queue = 0; queue < 20; queue++)
		EXPECT_SLICES(queue % 2 ? 100 : 0, queue);
}

TEST_HARNESS_MAIN
