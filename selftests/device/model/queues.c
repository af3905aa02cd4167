// SPDX-License-Identifier: MIT
/* Descriptor rings, timelines and failure. */
#include "fixture.h"

DEVICE_FIXTURE(queues, 1)

#define SPARE_TIMELINE (TIMELINES - 1)

/* Returns once the device has looked at all that was submitted to any queue of the space. */
static void let_the_device_catch_up(struct rig_space *space)
{
	struct rig_queue queue = queue_open(space, 0, 2);

	for (int i = 0; i < 10; i++) {
		run_descriptor(&queue, nop(), NULL);
	}
}

static bool interrupts(struct rig_queue *queue)
{
	while (reg_read(RVACCEL_REG_NOTIFY(0)))
		continue;
	run_descriptor(queue, nop(), NULL);
	return reg_read(RVACCEL_REG_NOTIFY(0)) == (RVACCEL_NOTIFY_VALID | queue->index);
}

TEST_F(queues, descriptors_run_in_order_round_the_ring)
{
	self->space.data[0] = 42;
	for (uint64_t i = 0; i < 1000; i++)
		submit(&self->queue, copy(DATA + 8 * (i + 1), DATA + 8 * i, 8), NULL);
	EXPECT_EQ(0, finish(&self->queue));
	EXPECT_EQ(42, self->space.data[1000]);
	EXPECT_EQ(1000, self->queue.status->completed);
}

TEST_F(queues, unknown_and_untidy_descriptors_are_refused)
{
	const struct rvaccel_descriptor good = nop();

	EXPECT_REFUSED(opcode, 0);
	EXPECT_REFUSED(opcode, 7);
	EXPECT_REFUSED(opcode, UINT32_MAX);
	EXPECT_REFUSED(words[0], 1);
	EXPECT_REFUSED(words[13], 1ULL << 63);
}

TEST_F(queues, bad_waits_are_refused)
{
	const struct rvaccel_descriptor good = wait_for(SPARE_TIMELINE, 0);

	EXPECT_REFUSED(wait.timeline, RVACCEL_NO_TIMELINE);
	EXPECT_REFUSED(wait.timeline, TIMELINES);
	EXPECT_REFUSED(wait.flags, 2);
	EXPECT_REFUSED(words[2], 1);
	EXPECT_EQ(0, run_descriptor(&self->queue, good, NULL));
}

TEST_F(queues, bad_starts_are_refused)
{
	const struct rvaccel_descriptor good = start(&self->queue, KERNEL_EMPTY);

	EXPECT_REFUSED(start.entry, CODE + 1);
	EXPECT_REFUSED(start.stacks, STACKS + 8);
	EXPECT_REFUSED(start.vmem_data_size, 1);
	EXPECT_REFUSED(start.vmem_used, RVACCEL_VMEM_SIZE + 1);
	EXPECT_REFUSED(start.stack_size, 0);
	EXPECT_REFUSED(start.stack_size, PAGE + 8);
	EXPECT_REFUSED(start.stack_size, RVACCEL_MAX_STACK_SIZE + PAGE);
	EXPECT_REFUSED(start.args_size, RVACCEL_MAX_ARGS_SIZE + 1);
	EXPECT_REFUSED(start.cluster_cores, 0);
	EXPECT_REFUSED(start.cluster_cores, RVACCEL_MAX_CORES + 1);
	EXPECT_REFUSED(start.flags, 1U << 31);
	EXPECT_REFUSED(start.cores, 2);
	EXPECT_REFUSED(start.core_stacks, RVACCEL_MAX_CORE_STACKS + 1);
	EXPECT_REFUSED(words[8], 1);
	EXPECT_EQ(0, run_descriptor(&self->queue, good, NULL));
}

TEST_F(queues, a_start_needs_cores)
{
	struct rig_queue queue = queue_open(&self->space, 0, 2);

	EXPECT_EQ(RVACCEL_ERROR_BAD_DESCRIPTOR, run_kernel(&queue, KERNEL_EMPTY, 0, 0));
}

TEST_F(queues, a_signal_needs_a_timeline)
{
	struct rvaccel_descriptor descriptor = nop();

	descriptor.signal_timeline = TIMELINES;
	submit_raw(&self->queue, &descriptor, NULL);
	EXPECT_EQ(RVACCEL_ERROR_BAD_DESCRIPTOR, next_event(&self->queue).fault.error);
	EXPECT_EQ(1, self->queue.status->completed);
}

TEST_F(queues, a_doorbell_may_not_split_a_descriptor)
{
	self->queue.ring[0] = start(&self->queue, KERNEL_EMPTY);
	reg_write(RVACCEL_REG_DOORBELL(self->queue.index), 1);
	EXPECT_EQ(RVACCEL_ERROR_BAD_DESCRIPTOR, next_event(&self->queue).fault.error);
	EXPECT_EQ(1, self->queue.status->completed);
}

TEST_F(queues, a_doorbell_may_not_overrun_or_go_back)
{
	const uint32_t values[] = { RING_SIZE + 1, UINT32_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		reg_write(RVACCEL_REG_DOORBELL(self->queue.index), values[i]);
		EXPECT_EQ(RVACCEL_ERROR_BAD_DESCRIPTOR, next_event(&self->queue).fault.error);
		EXPECT_EQ(0, self->queue.status->completed);
		recover(&self->queue);
	}
}

TEST_F(queues, a_wait_holds_until_its_own_point)
{
	submit(&self->queue, wait_for(SPARE_TIMELINE, 10), NULL);
	host_signal(&self->space, SPARE_TIMELINE, 9, 0);
	host_signal(&self->space, SPARE_TIMELINE - 256, 10, 0);
	let_the_device_catch_up(&self->space);
	EXPECT_FALSE(is_finished(&self->queue));

	host_signal(&self->space, SPARE_TIMELINE, 10, 0);
	EXPECT_EQ(0, finish(&self->queue));
}

TEST_F(queues, queues_wait_for_each_other)
{
	struct rig_queue chain[20];
	const struct rig_queue *previous = &self->queue;

	for (size_t i = 0; i < ARRAY_SIZE(chain); previous = &chain[i++]) {
		chain[i] = queue_open(&self->space, 0, 2);
		submit(&chain[i], wait_for(previous->timeline, i ? 2 : 1), NULL);
		submit(&chain[i], copy(DATA + 8 * (i + 1), DATA + 8 * i, 8), NULL);
	}
	launch(&self->queue, KERNEL_STORE, DATA, 42);
	EXPECT_EQ(0, finish(previous));
	EXPECT_EQ(42, self->space.data[ARRAY_SIZE(chain)]);
}

TEST_F(queues, a_timeline_never_falls_and_keeps_its_first_error)
{
	const struct rvaccel_timeline *timeline = &self->space.timelines[SPARE_TIMELINE];

	host_signal(&self->space, SPARE_TIMELINE, 5, 0);
	host_signal(&self->space, SPARE_TIMELINE, 3, 0);
	EXPECT_EQ(5, timeline->value);
	host_signal(&self->space, SPARE_TIMELINE, 8, RVACCEL_ERROR_CANCELLED);
	host_signal(&self->space, SPARE_TIMELINE, 9, RVACCEL_ERROR_BUS);
	EXPECT_EQ(9, timeline->value);
	EXPECT_EQ(6, timeline->failed_from);
	EXPECT_EQ(RVACCEL_ERROR_CANCELLED, timeline->error);

	EXPECT_EQ(0, run_descriptor(&self->queue, wait_for(SPARE_TIMELINE, 5), NULL));
	submit(&self->queue, wait_for(SPARE_TIMELINE, 6), NULL);
	EXPECT_EQ(RVACCEL_ERROR_DEPENDENCY, finish(&self->queue));
}

TEST_F(queues, a_wait_that_ignores_errors_only_orders)
{
	struct rvaccel_descriptor wait = wait_for(SPARE_TIMELINE, 1);

	wait.wait.flags = RVACCEL_WAIT_IGNORE_ERROR;
	submit(&self->queue, wait, NULL);
	let_the_device_catch_up(&self->space);
	EXPECT_FALSE(is_finished(&self->queue));
	host_signal(&self->space, SPARE_TIMELINE, 1, RVACCEL_ERROR_CANCELLED);
	EXPECT_EQ(0, finish(&self->queue));
}

TEST_F(queues, a_timestamp_is_taken_when_the_queue_reaches_it)
{
	const uint64_t submitted = rv_time_ns();
	uint64_t released;

	ASSERT_EQ(0, run_descriptor(&self->queue, timestamp(DATA), NULL));
	submit(&self->queue, wait_for(SPARE_TIMELINE, 1), NULL);
	submit(&self->queue, timestamp(DATA + 8), NULL);
	let_the_device_catch_up(&self->space);
	released = rv_time_ns();
	host_signal(&self->space, SPARE_TIMELINE, 1, 0);
	ASSERT_EQ(0, finish(&self->queue));

	EXPECT_LE(submitted, self->space.data[0]);
	EXPECT_LE(self->space.data[0], released);
	EXPECT_LE(released, self->space.data[1]);
	EXPECT_LE(self->space.data[1], rv_time_ns());
	EXPECT_EQ(0, self->space.data[2]);
}

TEST_F(queues, a_timestamp_needs_an_aligned_writable_word)
{
	const struct rvaccel_descriptor good = timestamp(CODE);

	EXPECT_REFUSED(timestamp.address, DATA + 4);
	EXPECT_REFUSED(words[1], 1);
	EXPECT_EQ(RVACCEL_ERROR_PROTECTION, run_descriptor(&self->queue, good, NULL));
}

TEST_F(queues, work_that_depends_on_two_failures_reports_one)
{
	struct rig_queue failing[2];
	struct rvaccel_event event;

	for (size_t i = 0; i < ARRAY_SIZE(failing); i++) {
		failing[i] = queue_open(&self->space, 0, 2);
		submit(&self->queue, wait_for(failing[i].timeline, 1), NULL);
	}
	launch(&self->queue, KERNEL_STORE, DATA, 42);
	for (size_t i = 0; i < ARRAY_SIZE(failing); i++)
		submit(&failing[i], copy(0, 0, 1), NULL);

	EXPECT_EQ(RVACCEL_ERROR_DEPENDENCY, finish(&self->queue));
	EXPECT_EQ(0, self->space.data[0]);
	event = next_event(&self->queue);
	EXPECT_EQ(failing[0].timeline, event.fault.address);
	EXPECT_EQ(RVACCEL_NO_CORE, event.core);
	EXPECT_FALSE(has_event(&self->queue));
}

TEST_F(queues, a_failed_queue_drains_until_it_recovers)
{
	struct rig_queue *queue = &self->queue;
	struct rvaccel_event event;

	submit(queue, nop(), NULL);
	submit(queue, copy(0, DATA, 1), NULL);
	AWAIT(is_finished(queue));
	EXPECT_TRUE(has_event(queue));
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, run_kernel(queue, KERNEL_STORE, DATA, 42));
	EXPECT_EQ(0, self->space.data[0]);
	EXPECT_EQ(2, self->space.timelines[queue->timeline].failed_from);
	EXPECT_EQ(4, queue->status->completed);

	event = next_event(queue);
	EXPECT_EQ(RVACCEL_EVENT_FAULT, event.kind);
	EXPECT_EQ(2, event.point);
	EXPECT_EQ(0, memcmp(&event, &queue->status->fault, sizeof(event)));

	recover(queue);
	EXPECT_EQ(0, queue->status->fault.kind);
	EXPECT_EQ(0, run_kernel(queue, KERNEL_STORE, DATA, 42));
	EXPECT_EQ(42, self->space.data[0]);
}

TEST_F(queues, a_fault_interrupts_even_when_the_event_ring_is_full)
{
	struct rig_queue queue = queue_open(&self->space, 0, 2);

	for (uint32_t faults = 1; faults <= 3; faults++) {
		bool notified = false;
		uint32_t entry;

		run_descriptor(&queue, copy(0, DATA, 1), NULL);
		while ((entry = reg_read(RVACCEL_REG_NOTIFY(0))))
			notified |= (uint16_t)entry == queue.index;
		EXPECT_TRUE(notified);
		EXPECT_EQ(MIN(faults, 2), queue.status->event_head);
		ASSERT_EQ(RVACCEL_RESULT_OK, queue_command(&queue, RVACCEL_COMMAND_QUEUE_RECOVER));
	}
}

TEST_F(queues, abort_ends_a_wait_and_keeps_an_earlier_fault)
{
	struct rig_queue *queue = &self->queue;

	submit(queue, wait_for(SPARE_TIMELINE, 1), NULL);
	submit(queue, nop(), NULL);
	let_the_device_catch_up(&self->space);
	ASSERT_EQ(RVACCEL_RESULT_OK, queue_command(queue, RVACCEL_COMMAND_QUEUE_ABORT));
	EXPECT_EQ(2, queue->status->completed);
	EXPECT_EQ(RVACCEL_ERROR_CANCELLED, next_event(queue).fault.error);
	recover(queue);

	run_descriptor(queue, copy(0, 0, 1), NULL);
	ASSERT_EQ(RVACCEL_RESULT_OK, queue_command(queue, RVACCEL_COMMAND_QUEUE_ABORT));
	EXPECT_EQ(1, queue->status->event_head - queue->event_tail);
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, recover(queue).error);
}

TEST_F(queues, completions_interrupt_only_when_asked)
{
	struct rig_queue *queue = &self->queue;
	struct rvaccel_timeline *timeline = &self->space.timelines[queue->timeline];

	STORE(timeline->wake_at, 2);
	EXPECT_FALSE(interrupts(queue));
	EXPECT_TRUE(interrupts(queue));
	EXPECT_TRUE(interrupts(queue));

	STORE(timeline->wake_at, UINT64_MAX);
	STORE(queue->status->wake_at, 5);
	EXPECT_FALSE(interrupts(queue));
	EXPECT_TRUE(interrupts(queue));
}

TEST_HARNESS_MAIN
