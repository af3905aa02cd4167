// SPDX-License-Identifier: MIT
/* The state port's rules. */
#include "fixture.h"

#define MS 1000000ULL

DEVICE_FIXTURE(saving, 2)

static void suspend(struct rig_queue *queue, const struct rig_area *area)
{
	must_state(RVACCEL_STATE_SAVE, queue, area);
	power_cycle(queue->space, queue, 1);
	must_state(RVACCEL_STATE_RESTORE, queue, area);
}

TEST_F(saving, the_public_part_has_the_registers)
{
	const struct rig_area area = area_alloc(2);

	launch(&self->queue, KERNEL_INTERRUPT, 1, 1234);
	await_core_state(&self->queue, &area, 1, RVACCEL_CORE_INTERRUPTING);
	EXPECT_EQ(RVACCEL_SAVE_MAGIC, area.queue->magic);
	EXPECT_EQ(sizeof(*area.queue), area.queue->queue_size);
	EXPECT_EQ(sizeof(*area.cores), area.queue->core_size);
	EXPECT_EQ(2, area.queue->cores);
	EXPECT_EQ(RVACCEL_SAVED_ACTIVE, area.queue->flags);
	EXPECT_EQ(2, area.queue->doorbell);
	EXPECT_EQ(CODE + KERNEL_INTERRUPT, area.cores[1].pc & -64ULL);
	EXPECT_EQ(STACK_TOP(1), area.cores[1].x[2]);
	EXPECT_EQ(1234, area.cores[1].x[12]);
}

TEST_F(saving, an_edited_register_takes_effect)
{
	const struct rig_area area = area_alloc(2);

	launch(&self->queue, KERNEL_AWAIT, DATA, 0);
	AWAIT(LOAD(self->queue.mailboxes[0].params[0]) && LOAD(self->queue.mailboxes[1].params[0]));
	must_state(RVACCEL_STATE_SAVE, &self->queue, &area);
	power_cycle(&self->space, &self->queue, 1);
	area.cores[0].x[11] = area.cores[1].x[11] = CODE;
	must_state(RVACCEL_STATE_RESTORE, &self->queue, &area);
	must_state(RVACCEL_STATE_RUN, &self->queue, NULL);
	EXPECT_EQ(0, finish(&self->queue));
}

TEST_F(saving, a_stopped_queue_holds_its_work_and_no_other_queues)
{
	struct rig_queue other = queue_open(&self->space, 1, 2);

	must_state(RVACCEL_STATE_SAVE, &self->queue, NULL);
	launch(&self->queue, KERNEL_STORE, DATA, 5);
	EXPECT_EQ(0, run_kernel(&other, KERNEL_BARRIER, DATA + 8, 100));
	EXPECT_EQ(0, LOAD(self->space.data[0]));
	must_state(RVACCEL_STATE_RUN, &self->queue, NULL);
	EXPECT_EQ(0, finish(&self->queue));
	EXPECT_EQ(5, self->space.data[0]);

	launch(&self->queue, KERNEL_HANG, 0, 0);
	must_state(RVACCEL_STATE_SAVE, &self->queue, NULL);
	EXPECT_EQ(RVACCEL_RESULT_OK, queue_command(&self->queue, RVACCEL_COMMAND_QUEUE_ABORT));
	EXPECT_EQ(RVACCEL_ERROR_CANCELLED, finish(&self->queue));
}

TEST_F(saving, a_failed_queue_keeps_its_fault_and_registers)
{
	const struct rig_area area = area_alloc(2);

	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, run_kernel(&self->queue, KERNEL_LOAD, FREE_ADDRESS, 0));
	suspend(&self->queue, &area);
	ASSERT_GT(2, area.queue->fault.core);
	EXPECT_EQ(FREE_ADDRESS, area.cores[area.queue->fault.core].x[11]);
	must_state(RVACCEL_STATE_RUN, &self->queue, NULL);
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, run_kernel(&self->queue, KERNEL_STORE, DATA, 5));
	EXPECT_EQ(0, self->space.data[0]);
	EXPECT_EQ(1, self->queue.status->event_head);
	EXPECT_EQ(FREE_ADDRESS, recover(&self->queue).address);
	EXPECT_EQ(0, run_kernel(&self->queue, KERNEL_STORE, DATA, 5));
}

/* No one stretch of running is as long as the limit, so it ends only if the stretches add up. */
TEST_F(saving, a_time_limit_keeps_what_was_left)
{
	struct rvaccel_descriptor limited = start(&self->queue, KERNEL_INTERRUPT);
	const struct rig_area area = area_alloc(2);
	uint64_t stopped = 0, before = rv_time_ns();

	limited.start.time_limit = 60 * MS;
	submit(&self->queue, limited, (uint64_t[]){ 1, 0 });
	while (!is_finished(&self->queue)) {
		uint64_t since;

		g_usleep(10000);
		must_state(RVACCEL_STATE_SAVE, &self->queue, NULL);
		since = rv_time_ns();
		g_usleep(10000);
		suspend(&self->queue, &area);
		if (!is_finished(&self->queue))
			stopped += rv_time_ns() - since;
		must_state(RVACCEL_STATE_RUN, &self->queue, NULL);
	}
	EXPECT_EQ(RVACCEL_ERROR_TIMEOUT, finish(&self->queue));
	EXPECT_LE(before + stopped + limited.start.time_limit, rv_time_ns());
}

TEST_F(saving, a_short_area_gets_what_it_holds)
{
	struct rig_area area = area_alloc(2);
	uint8_t *beyond = (uint8_t *)area.queue + PAGE;

	*beyond = 0xaa;
	area.page_count = 1;
	must_state(RVACCEL_STATE_SAVE, &self->queue, &area);
	EXPECT_EQ(RVACCEL_SAVE_MAGIC, area.queue->magic);
	EXPECT_EQ(0xaa, *beyond);
	EXPECT_EQ(RVACCEL_RESULT_BAD_FIELD, state_run(RVACCEL_STATE_RESTORE, 0, &area));
}

TEST_F(saving, bad_requests_are_refused)
{
	struct rig_area area = area_alloc(2);
	uint64_t *pages = ram_at(area.list);

	EXPECT_EQ(RVACCEL_RESULT_BAD_OPCODE, state_run(0, 0, NULL));
	EXPECT_EQ(RVACCEL_RESULT_BAD_OPCODE, state_run(RVACCEL_STATE_RUN + 1, 0, NULL));
	EXPECT_EQ(RVACCEL_RESULT_BAD_FIELD, state_run(RVACCEL_STATE_RUN, RVACCEL_MAX_QUEUES, NULL));
	EXPECT_EQ(RVACCEL_RESULT_BAD_STATE, state_run(RVACCEL_STATE_SAVE, 1, NULL));

	EXPECT_EQ(0, run_kernel(&self->queue, KERNEL_EMPTY, 0, 0));
	must_state(RVACCEL_STATE_SAVE, &self->queue, &area);
	EXPECT_EQ(RVACCEL_RESULT_BAD_STATE, state_run(RVACCEL_STATE_RESTORE, 0, &area));
	pages[1] += 64;
	EXPECT_EQ(RVACCEL_RESULT_BAD_FIELD, state_run(RVACCEL_STATE_SAVE, 0, &area));
	pages[1] = NOT_RAM;
	EXPECT_EQ(RVACCEL_RESULT_BAD_FIELD, state_run(RVACCEL_STATE_SAVE, 0, &area));
	area.list = NOT_RAM;
	EXPECT_EQ(RVACCEL_RESULT_BAD_FIELD, state_run(RVACCEL_STATE_SAVE, 0, &area));
}

#define EXPECT_FORGERY_REFUSED(place, value)                                                     \
	do {                                                                                     \
		const __typeof__(place) genuine = (place);                                       \
		(place) = (value);                                                               \
		EXPECT_EQ(RVACCEL_RESULT_BAD_FIELD, state_run(RVACCEL_STATE_RESTORE, 0, &area)); \
		(place) = genuine;                                                               \
	} while (0)

TEST_F(saving, an_impossible_state_is_refused_and_changes_nothing)
{
	const struct rig_area area = area_alloc(2);

	launch(&self->queue, KERNEL_LEAVE_EARLY, 0, 0);
	await_core_state(&self->queue, &area, 1, RVACCEL_CORE_AT_BARRIER);
	power_cycle(&self->space, &self->queue, 1);

	EXPECT_FORGERY_REFUSED(area.queue->magic, 0);
	EXPECT_FORGERY_REFUSED(area.queue->cores, 1);
	EXPECT_FORGERY_REFUSED(area.queue->flags, 0);
	/* These would make the device read the argument block, or an old slot, as a descriptor. */
	EXPECT_FORGERY_REFUSED(area.queue->completed, 1);
	EXPECT_FORGERY_REFUSED(area.queue->doorbell, 3);
	EXPECT_FORGERY_REFUSED(area.queue->fault.kind, RVACCEL_EVENT_FAULT);
	EXPECT_FORGERY_REFUSED(area.cores[0].state, RVACCEL_CORE_AT_BARRIER);
	EXPECT_FORGERY_REFUSED(area.cores[0].state, RVACCEL_CORE_ENDED);
	EXPECT_FORGERY_REFUSED(area.cores[1].state, RVACCEL_CORE_RING_FULL);
	EXPECT_FORGERY_REFUSED(area.cores[1].state, RVACCEL_CORE_HUNG);
	EXPECT_FORGERY_REFUSED(area.cores[1].state, 99);
	EXPECT_FORGERY_REFUSED(area.cores[1].pc, CODE + 1);
	EXPECT_FORGERY_REFUSED(area.cores[1].x[0], 1);
	EXPECT_FORGERY_REFUSED(area.cores[1].fcsr, 0x100);

	must_state(RVACCEL_STATE_RESTORE, &self->queue, &area);
	must_state(RVACCEL_STATE_RUN, &self->queue, NULL);
	STORE(self->queue.mailboxes[0].params[1], 1);
	EXPECT_EQ(0, finish(&self->queue));
	EXPECT_EQ(1, self->queue.mailboxes[1].params[0]);
}

TEST_F(saving, a_device_with_a_fatal_error_can_be_saved)
{
	const struct rig_area area = area_alloc(2);

	launch(&self->queue, KERNEL_HANG, 0, 0);
	AWAIT(LOAD(self->queue.mailboxes[0].params[0]));
	reg_write(RVACCEL_REG_COMMAND_DOORBELL, 1000);
	ASSERT_TRUE(reg_read(RVACCEL_REG_STATUS) & RVACCEL_STATUS_FATAL);
	must_state(RVACCEL_STATE_SAVE, &self->queue, &area);
	EXPECT_EQ(CODE + KERNEL_HANG, area.cores[0].pc & -64ULL);
}

TEST_F(saving, a_save_outlasts_moving_memory_and_ends_at_a_reset)
{
	const struct rig_area area = area_alloc(2);

	rig.map_delay_us = 100;
	state_request(RVACCEL_STATE_SAVE, 0, &area);
	for (uint32_t i = 0; i < 5; i++)
		ram_move();
	AWAIT(reg_read(RVACCEL_REG_STATE_RESULT) != RVACCEL_RESULT_PENDING);
	EXPECT_EQ(RVACCEL_RESULT_OK, reg_read(RVACCEL_REG_STATE_RESULT));

	state_request(RVACCEL_STATE_SAVE, 0, &area);
	reg_write(RVACCEL_REG_CONTROL, RVACCEL_CONTROL_RESET);
	memset(area.queue, 0xaa, area.page_count * PAGE);
	AWAIT(!reg_read(RVACCEL_REG_STATUS));
	EXPECT_EQ(RVACCEL_RESULT_BAD_STATE, reg_read(RVACCEL_REG_STATE_RESULT));
	for (uint32_t i = 0; i < area.page_count; i++)
		ASSERT_EQ(0xaa, ((uint8_t *)area.queue)[i * PAGE]);
}

TEST_HARNESS_MAIN
