// SPDX-License-Identifier: MIT
/* Each fault that the device makes on demand. */
#include "fixture.h"

#define QUIET_US 20000

DEVICE_FIXTURE(injection, 2)

static void inject(enum rvaccel_injection kind, uint32_t skip, uint32_t count)
{
	reg_write(RVACCEL_REG_INJECT, rvaccel_inject_encode(kind, skip, count));
}

static uint16_t ping(void)
{
	return run_command((struct rvaccel_command){ .opcode = RVACCEL_COMMAND_PING });
}

TEST_F(injection, a_dropped_interrupt_leaves_its_source_listed)
{
	uint32_t sent;

	AWAIT(!reg_read(RVACCEL_REG_NOTIFY(0)));
	sent = rig.interrupts[0];
	inject(RVACCEL_INJECT_DROP_INTERRUPT, 0, 1);
	EXPECT_EQ(RVACCEL_RESULT_OK, ping());
	EXPECT_EQ(sent, rig.interrupts[0]);
	EXPECT_FALSE(model_interrupt_pending(rig.model, 0));
	EXPECT_EQ(RVACCEL_NOTIFY_VALID | RVACCEL_NOTIFY_COMMANDS, reg_read(RVACCEL_REG_NOTIFY(0)));
	ping();
	EXPECT_EQ(sent + 1, rig.interrupts[0]);
	EXPECT_TRUE(model_interrupt_pending(rig.model, 0));
}

TEST_F(injection, dma_fails_on_the_chosen_occasions)
{
	const struct rvaccel_descriptor moves[] = { copy(DATA, CODE, 8), fill(DATA, 8, "x", 1),
						    pass(DATA + PAGE, 1) };

	inject(RVACCEL_INJECT_FAIL_DMA, 1, ARRAY_SIZE(moves));
	submit(&self->queue, timestamp(DATA + 8), NULL);
	EXPECT_EQ(0, run_descriptor(&self->queue, fill(DATA + 8, 8, "x", 1), NULL));
	for (size_t i = 0; i < ARRAY_SIZE(moves); i++) {
		submit(&self->queue, moves[i], NULL);
		EXPECT_EQ(RVACCEL_ERROR_BUS, recover(&self->queue).error);
	}
	EXPECT_EQ(0, self->space.data[0]);
	EXPECT_EQ(0, run_descriptor(&self->queue, moves[0], NULL));
}

TEST_F(injection, it_outlasts_a_reset_and_can_be_cancelled)
{
	inject(RVACCEL_INJECT_FAIL_DMA, 0, 200);
	power_cycle(&self->space, &self->queue, 1);
	submit(&self->queue, copy(DATA, CODE, 8), NULL);
	EXPECT_EQ(RVACCEL_ERROR_BUS, recover(&self->queue).error);
	inject(RVACCEL_INJECT_FAIL_DMA, 0, 0);
	EXPECT_EQ(0, run_descriptor(&self->queue, copy(DATA, CODE, 8), NULL));

	inject(RVACCEL_INJECT_END, 0, 1);
	EXPECT_EQ(1, rig.guest_errors);
}

TEST_F(injection, a_hung_core_stays_hung_until_its_queue_fails)
{
	const struct rig_area area = area_alloc(2);
	struct rvaccel_command time_out = { .opcode = RVACCEL_COMMAND_QUEUE_ABORT, .words = { 0 } };

	inject(RVACCEL_INJECT_HANG_CORE, 0, 1);
	launch(&self->queue, KERNEL_EMPTY, 0, 0);
	await_core_state(&self->queue, &area, 0, RVACCEL_CORE_HUNG);
	power_cycle(&self->space, &self->queue, 1);
	must_state(RVACCEL_STATE_RESTORE, &self->queue, &area);
	must_state(RVACCEL_STATE_RUN, &self->queue, NULL);
	await_core_state(&self->queue, &area, 1, RVACCEL_CORE_ENDED);
	must_state(RVACCEL_STATE_RUN, &self->queue, NULL);
	EXPECT_FALSE(is_finished(&self->queue));

	time_out.abort.error = RVACCEL_ERROR_TIMEOUT;
	EXPECT_EQ(RVACCEL_RESULT_OK, run_command(time_out));
	EXPECT_EQ(0, self->queue.status->fault.core);
	EXPECT_EQ(CODE + KERNEL_EMPTY, recover(&self->queue).pc);
	EXPECT_EQ(0, run_kernel(&self->queue, KERNEL_EMPTY, 0, 0));
}

TEST_F(injection, a_wedged_device_only_saves_and_resets)
{
	const struct rig_area area = area_alloc(2);
	struct rvaccel_command *slot = &rig.commands[rig.command_count];

	inject(RVACCEL_INJECT_WEDGE, 1, 1);
	submit(&self->queue, nop(), NULL);
	launch(&self->queue, KERNEL_STORE, DATA, 5);
	/* Pings are answered until a worker has come to the second descriptor. */
	AWAIT(LOAD(self->queue.status->completed));
	for (;; slot = &rig.commands[rig.command_count % RVACCEL_COMMAND_RING_SIZE]) {
		*slot = (struct rvaccel_command){ .opcode = RVACCEL_COMMAND_PING };
		reg_write(RVACCEL_REG_COMMAND_DOORBELL, ++rig.command_count);
		/* After two answers here, the control thread has had its chance at the ping. */
		must_state(RVACCEL_STATE_RUN, &self->queue, NULL);
		must_state(RVACCEL_STATE_RUN, &self->queue, NULL);
		if (LOAD(slot->result) == RVACCEL_RESULT_PENDING)
			break;
	}
	EXPECT_EQ(RVACCEL_STATUS_ENABLED, reg_read(RVACCEL_REG_STATUS));
	must_state(RVACCEL_STATE_SAVE, &self->queue, &area);
	EXPECT_EQ(1, area.queue->completed);
	EXPECT_EQ(0, self->space.data[0]);

	power_cycle(&self->space, &self->queue, 1);
	must_state(RVACCEL_STATE_RESTORE, &self->queue, &area);
	must_state(RVACCEL_STATE_RUN, &self->queue, NULL);
	EXPECT_EQ(0, finish(&self->queue));
	EXPECT_EQ(5, self->space.data[0]);
}

TEST_F(injection, a_corrupt_completion_overstates_the_count)
{
	AWAIT(!reg_read(RVACCEL_REG_NOTIFY(0)));
	inject(RVACCEL_INJECT_CORRUPT_COMPLETION, 1, 1);
	run_descriptor(&self->queue, nop(), NULL);
	EXPECT_EQ(1, self->queue.status->completed);
	run_descriptor(&self->queue, nop(), NULL);
	EXPECT_LT(2 + RVACCEL_MAX_RING_SIZE, self->queue.status->completed);
	EXPECT_EQ(RVACCEL_NOTIFY_VALID | self->queue.index, reg_read(RVACCEL_REG_NOTIFY(0)));
}

TEST_F(injection, a_vanished_device_is_silent_until_its_bus_is_reset)
{
	const __u64 *count = &self->queue.mailboxes[0].params[2];
	uint64_t last;
	struct rig_queue other = queue_open(&self->space, 0, 2);

	launch(&self->queue, KERNEL_POLL, DATA, 0);
	AWAIT(LOAD(*count));
	inject(RVACCEL_INJECT_VANISH, 0, 1);
	submit(&other, nop(), NULL);
	AWAIT(reg_read(RVACCEL_REG_MAGIC) == UINT32_MAX);
	last = LOAD(*count);

	reg_write(RVACCEL_REG_CONTROL, RVACCEL_CONTROL_RESET);
	g_usleep(QUIET_US);
	EXPECT_EQ(UINT32_MAX, reg_read(RVACCEL_REG_STATUS));
	EXPECT_EQ(last, LOAD(*count));
	EXPECT_FALSE(is_finished(&other));
	EXPECT_FALSE(model_interrupt_pending(rig.model, 0));

	model_reset(rig.model);
	rig_reset();
	rig_enable(1);
	EXPECT_EQ(RVACCEL_RESULT_OK, ping());
}

TEST(the_property_gives_each_kind_its_occasions)
{
	struct model_config config = { .clusters = 1,
				       .cluster_cores = 1,
				       .dram_size = 2 * MIB,
				       .threads = 1,
				       .vectors = 1,
				       .ring_size = RING_SIZE };

	config.inject = "wedge+fail-dma:7+hang-core:65535:255";
	ASSERT_TRUE(model_config_resolve(&config, NULL));
	EXPECT_EQ(0, config.injections[RVACCEL_INJECT_WEDGE].skip);
	EXPECT_EQ(1, config.injections[RVACCEL_INJECT_WEDGE].count);
	EXPECT_EQ(7, config.injections[RVACCEL_INJECT_FAIL_DMA].skip);
	EXPECT_EQ(1, config.injections[RVACCEL_INJECT_FAIL_DMA].count);
	EXPECT_EQ(65535, config.injections[RVACCEL_INJECT_HANG_CORE].skip);
	EXPECT_EQ(255, config.injections[RVACCEL_INJECT_HANG_CORE].count);
	EXPECT_EQ(0, config.injections[RVACCEL_INJECT_VANISH].count);
}

TEST_HARNESS_MAIN
