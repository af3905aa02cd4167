// SPDX-License-Identifier: MIT
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "rig.h"

#define MAX_CORES 64

RIG_FIXTURE(irq);

struct tally {
	unsigned int software[MAX_CORES];
	unsigned int ends[MAX_CORES];
	unsigned int errors;
};

static void count(struct accel_interrupt *irq, void *data)
{
	unsigned int core = accel_core_index(accel_interrupt_core(irq));
	struct tally *tally = data;

	if (accel_interrupt_kind(irq) == ACCEL_INTERRUPT_SOFTWARE) {
		tally->errors += accel_interrupt_code(irq) != core * 1000 + tally->software[core]++;
		tally->errors += accel_interrupt_clear_and_resume(irq) != 0;
	} else {
		tally->errors += accel_interrupt_kind(irq) != ACCEL_INTERRUPT_END_OF_KERNEL;
		tally->ends[core]++;
		tally->errors += accel_interrupt_clear(irq) != 0;
	}
}

static void only_clear(struct accel_interrupt *irq, void *data)
{
	accel_interrupt_clear(irq);
}

static int start_interrupting(struct rig *rig, struct accel_group *group, uint32_t times)
{
	return rig_start(rig, group, "interrupt", ARGS(ACCEL_ARG_U32(times)));
}

static int run_with_handler(struct rig *rig, struct accel_group *group, uint32_t times,
			    accel_interrupt_handler handler, void *data)
{
	int ret = accel_group_set_handler(group, handler, data) ?:
			  start_interrupting(rig, group, times);

	return ret ?: accel_group_wait(group, ACCEL_FOREVER);
}

TEST_F(irq, each_arrives_once_in_order_with_its_core_and_code)
{
	unsigned int cores = accel_device_core_count(rig->device);
	struct tally tally = { 0 };

	ASSERT_OK(run_with_handler(rig, rig_group(rig, cores), 50, count, &tally));
	EXPECT_EQ(0, tally.errors);
	for (unsigned int i = 0; i < cores; i++) {
		EXPECT_EQ(50, tally.software[i]);
		EXPECT_EQ(1, tally.ends[i]);
	}
}

TEST_F(irq, core_handler_wins_over_the_groups)
{
	struct accel_group *group = rig_group(rig, 2);
	struct tally by_group = { 0 }, by_core = { 0 };

	ASSERT_OK(accel_core_set_handler(accel_group_core(group, 1), count, &by_core));
	ASSERT_OK(run_with_handler(rig, group, 3, count, &by_group));
	EXPECT_TRUE(by_group.software[0] == 3 && by_group.software[1] == 0 && !by_group.ends[1]);
	EXPECT_TRUE(by_core.software[0] == 0 && by_core.software[1] == 3 && by_core.ends[1] == 1);

	ASSERT_OK(accel_core_set_handler(accel_group_core(group, 1), NULL, NULL));
	ASSERT_OK(run_with_handler(rig, group, 0, count, &by_group));
	EXPECT_EQ(1, by_group.ends[1]);
}

static void double_value(struct accel_interrupt *irq, void *buffer)
{
	size_t offset = accel_core_index(accel_interrupt_core(irq)) * sizeof(uint32_t);
	uint32_t value = 0;

	if (accel_interrupt_kind(irq) != ACCEL_INTERRUPT_SOFTWARE) {
		accel_interrupt_clear(irq);
		return;
	}
	accel_buffer_read(buffer, offset, &value, sizeof(value));
	value *= 2;
	accel_buffer_write(buffer, offset, &value, sizeof(value));
	accel_interrupt_clear_and_resume(irq);
}

TEST_F(irq, handler_sees_the_cores_writes_and_may_copy)
{
	struct accel_buffer *buffer = rig_buffer(rig, 16, ACCEL_MEM_DEVICE);
	const uint32_t *values = rig_map(buffer);
	struct accel_group *group = rig_group(rig, 4);

	ASSERT_OK(accel_group_set_handler(group, double_value, buffer));
	ASSERT_OK(rig_run(rig, group, "ask_host", ARGS(ACCEL_ARG_BUFFER(buffer))));
	for (uint32_t i = 0; i < 4; i++)
		EXPECT_EQ(201 + 2 * i, values[i]);
}

static void dawdle(struct accel_interrupt *irq, void *returned)
{
	accel_interrupt_clear(irq);
	usleep(100000);
	*(bool *)returned = true;
}

TEST_F(irq, wait_outlasts_the_handlers)
{
	bool returned = false;

	ASSERT_OK(run_with_handler(rig, rig_group(rig, 1), 0, dawdle, &returned));
	EXPECT_TRUE(returned);
}

static void ignore(struct accel_interrupt *irq, void *data)
{
}

TEST_F(irq, handler_that_does_not_clear_fails_the_group)
{
	struct accel_group *group = rig_group(rig, 3);
	struct tally tally = { 0 };

	for (uint32_t software = 0; software <= 1; software++) {
		ASSERT_OK(accel_core_set_handler(accel_group_core(group, 2), ignore, NULL));
		EXPECT_ERROR(EPROTO, "core 2 of kernel 'interrupt' returned without clearing",
			     run_with_handler(rig, group, software, count, &tally));
		ASSERT_OK(accel_core_set_handler(accel_group_core(group, 2), NULL, NULL));
		rig_check_group(rig, group);
	}
}

static void misuse(struct accel_interrupt *irq, void *data)
{
	struct accel_group *group = accel_core_group(accel_interrupt_core(irq));
	struct rig *rig = data;
	struct accel_interrupt *next;

	EXPECT_ERROR(EDEADLK, "own group", accel_group_wait(group, PATIENCE));
	EXPECT_ERROR(EDEADLK, "own device", accel_device_wait_idle(rig->device, PATIENCE));
	EXPECT_EQ(-EDEADLK, accel_group_take_interrupt(group, PATIENCE, &next));
	EXPECT_ERROR(EINVAL, "after the end of its kernel", accel_interrupt_clear_and_resume(irq));
	EXPECT_EQ(0, accel_interrupt_clear(irq));
	EXPECT_ERROR(EINVAL, "clear already", accel_interrupt_clear(irq));
	accel_core_write_param_u32(accel_interrupt_core(irq), PARAM_OUT, 99);
}

TEST_F(irq, handlers_mistakes_are_errors)
{
	struct accel_group *group = rig_group(rig, 1);

	ASSERT_OK(run_with_handler(rig, group, 0, misuse, rig));
	EXPECT_EQ(99, rig_param(group, 0, PARAM_OUT));
}

static void run_another_group(struct accel_interrupt *irq, void *rig)
{
	struct accel_group *group = rig_group(rig, 2);

	rig_check_group(rig, group);
	accel_group_free(group);
	accel_interrupt_clear(irq);
}

TEST_F(irq, handler_may_wait_for_another_group)
{
	ASSERT_OK(run_with_handler(rig, rig_group(rig, 1), 0, run_another_group, rig));
}

static void abort_group(struct accel_interrupt *irq, void *calls)
{
	++*(unsigned int *)calls;
	accel_group_abort(accel_core_group(accel_interrupt_core(irq)));
}

TEST_F(irq, handler_may_abort_and_hears_no_more)
{
	unsigned int calls = 0;

	EXPECT_EQ(-ECANCELED, run_with_handler(rig, rig_group(rig, 4), 1, abort_group, &calls));
	EXPECT_EQ(1, calls);
}

TEST_F(irq, cleared_core_stays_parked_until_resumed)
{
	struct accel_group *group = rig_group(rig, 1);
	struct accel_core *core = accel_group_core(group, 0);

	EXPECT_ERROR(EINVAL, "not parked", accel_core_resume(core));
	ASSERT_OK(accel_group_set_handler(group, only_clear, NULL));
	ASSERT_OK(start_interrupting(rig, group, 1));
	EVENTUALLY(accel_core_get_state(core) == ACCEL_CORE_PARKED);
	EXPECT_EQ(-ETIMEDOUT, accel_group_wait(group, 50 * MILLISECOND));
	EXPECT_EQ(0, rig_param(group, 0, PARAM_OUT));
	ASSERT_OK(accel_core_resume(core));
	ASSERT_OK(accel_group_wait(group, PATIENCE));
	EXPECT_EQ(1, rig_param(group, 0, PARAM_OUT));

	ASSERT_OK(start_interrupting(rig, group, 1));
	EVENTUALLY(accel_core_get_state(core) == ACCEL_CORE_PARKED);
	ASSERT_OK(accel_group_abort(group));
	rig_check_group(rig, group);
}

struct poller {
	struct accel_group *group;
	struct tally tally;
};

static void *poll_until_idle(void *data)
{
	struct poller *poller = data;
	struct accel_interrupt *irq;

	while (!accel_group_take_interrupt(poller->group, PATIENCE, &irq) && irq)
		count(irq, &poller->tally);
	return NULL;
}

TEST_F(irq, are_taken_by_polling_when_there_is_no_handler)
{
	struct poller poller = { .group = rig_group(rig, 3) };

	ASSERT_OK(start_interrupting(rig, poller.group, 20));
	poll_until_idle(&poller);
	ASSERT_OK(accel_group_wait(poller.group, 0));
	EXPECT_EQ(0, poller.tally.errors);
	for (unsigned int i = 0; i < 3; i++)
		EXPECT_TRUE(poller.tally.software[i] == 20 && !poller.tally.ends[i]);
}

TEST_F(irq, wait_that_could_only_hang_says_so)
{
	struct accel_group *group = rig_group(rig, 1);
	struct accel_interrupt *irq;

	ASSERT_OK(start_interrupting(rig, group, 1));
	EXPECT_ERROR(EDEADLK, "core 0 of kernel 'interrupt' has software interrupt 0",
		     accel_group_wait(group, ACCEL_FOREVER));
	EXPECT_EQ(-EDEADLK, accel_device_wait_idle(rig->device, ACCEL_FOREVER));
	EXPECT_ERROR(ETIMEDOUT, "no handler", accel_group_wait(group, 0));
	EXPECT_EQ(ACCEL_CORE_INTERRUPTED, accel_core_get_state(accel_group_core(group, 0)));
	ASSERT_OK(accel_group_take_interrupt(group, 0, &irq));
	EXPECT_EQ(-EDEADLK, accel_group_wait(group, ACCEL_FOREVER));
	ASSERT_OK(accel_interrupt_clear_and_resume(irq));
	ASSERT_OK(accel_group_wait(group, ACCEL_FOREVER));
}

TEST_F(irq, another_thread_may_poll_during_a_wait)
{
	struct accel_group_options options = { .size = sizeof(options),
					       .flags = ACCEL_GROUP_POLLED_ELSEWHERE };
	struct poller poller = { 0 };
	pthread_t thread;

	ASSERT_OK(accel_group_alloc(rig->device, 2, &options, &poller.group));
	ASSERT_OK(start_interrupting(rig, poller.group, 30));
	ASSERT_EQ(0, pthread_create(&thread, NULL, poll_until_idle, &poller));
	ASSERT_OK(accel_group_wait(poller.group, ACCEL_FOREVER));
	pthread_join(thread, NULL);
	EXPECT_EQ(30, poller.tally.software[1]);
}

TEST_F(irq, late_handler_gets_what_is_pending)
{
	struct accel_group *group = rig_group(rig, 1);
	struct tally tally = { 0 };

	ASSERT_OK(start_interrupting(rig, group, 2));
	ASSERT_EQ(-EDEADLK, accel_group_wait(group, ACCEL_FOREVER));
	ASSERT_OK(accel_group_set_handler(group, count, &tally));
	ASSERT_OK(accel_group_wait(group, ACCEL_FOREVER));
	EXPECT_EQ(2, tally.software[0]);
}

TEST_F(irq, descriptor_is_readable_only_when_taking_would_not_wait)
{
	struct accel_group *group = rig_group(rig, 1);
	struct pollfd fd = { .fd = accel_group_poll_fd(group), .events = POLLIN };
	struct accel_interrupt *irq, *none;

	ASSERT_OK(start_interrupting(rig, group, 1));
	ASSERT_EQ(1, poll(&fd, 1, PATIENCE / MILLISECOND));
	ASSERT_OK(accel_group_take_interrupt(group, 0, &irq));
	ASSERT_NE(NULL, irq);
	EXPECT_EQ(0, poll(&fd, 1, 20));
	EXPECT_EQ(-ETIMEDOUT, accel_group_take_interrupt(group, 0, &none));
	ASSERT_OK(accel_interrupt_clear_and_resume(irq));
	ASSERT_EQ(1, poll(&fd, 1, PATIENCE / MILLISECOND));
	ASSERT_OK(accel_group_take_interrupt(group, 0, &irq));
	EXPECT_EQ(NULL, irq);
}

struct rivals {
	struct accel_group *groups[2];
	pthread_barrier_t both_in_handlers;
	int (*act)(struct accel_group *other);
	atomic_int deadlocks;
};

static void act_on_rival(struct accel_interrupt *irq, void *data)
{
	struct rivals *rivals = data;
	bool is_first = accel_core_group(accel_interrupt_core(irq)) == rivals->groups[0];

	pthread_barrier_wait(&rivals->both_in_handlers);
	rivals->deadlocks += rivals->act(rivals->groups[is_first]) == -EDEADLK;
	accel_interrupt_clear(irq);
}

static void run_rivals(struct rig *rig, struct rivals *rivals)
{
	pthread_barrier_init(&rivals->both_in_handlers, NULL, 2);
	for (int i = 0; i < 2; i++) {
		rivals->groups[i] = rig_group(rig, 1);
		ASSERT_OK(accel_group_set_handler(rivals->groups[i], act_on_rival, rivals));
		ASSERT_OK(start_interrupting(rig, rivals->groups[i], 0));
	}
}

static int wait_for_ever(struct accel_group *group)
{
	return accel_group_wait(group, ACCEL_FOREVER);
}

TEST_F(irq, handlers_may_abort_each_other)
{
	struct rivals rivals = { .act = accel_group_abort };

	run_rivals(rig, &rivals);
	EXPECT_EQ(-ECANCELED, accel_device_wait_idle(rig->device, PATIENCE));
}

TEST_F(irq, handlers_that_wait_for_each_other_are_told)
{
	struct rivals rivals = { .act = wait_for_ever };

	run_rivals(rig, &rivals);
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	EXPECT_EQ(1, rivals.deadlocks);
}

static void free_group(struct accel_interrupt *irq, void *data)
{
	accel_group_free(accel_core_group(accel_interrupt_core(irq)));
}

TEST_F(irq, handler_may_free_its_group)
{
	uint64_t available = rig_free_memory(rig);
	struct accel_group *group = rig_group(rig, 2);

	ASSERT_OK(accel_group_set_handler(group, free_group, NULL));
	ASSERT_OK(start_interrupting(rig, group, 1));
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	accel_group_free(rig_group(rig, 1));
	EXPECT_EQ(available, rig_free_memory(rig));
}

static void block_printing(const char *line, size_t length, void *gate)
{
	sem_wait(gate);
	sem_post(gate);
}

TEST_F(irq, blocked_output_holds_up_neither_the_kernel_nor_an_abort)
{
	struct accel_group *group = rig_group(rig, 1);
	struct tally tally = { 0 };
	static sem_t gate;

	sem_init(&gate, 0, 0);
	ASSERT_OK(accel_device_set_print_handler(rig->device, block_printing, &gate));
	ASSERT_OK(accel_group_set_handler(group, count, &tally));
	ASSERT_OK(rig_start(rig, group, "print_interrupt_and_spin", NO_ARGS));
	rig_await_running(group);
	ASSERT_OK(accel_group_abort(group));
	sem_post(&gate);
}

TEST_HARNESS_MAIN
