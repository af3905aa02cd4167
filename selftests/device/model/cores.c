// SPDX-License-Identifier: MIT
/* What a kernel starts with, its apertures, the custom instructions, and events. */
#include "fixture.h"

DEVICE_FIXTURE(cores, CORES)

/* What every core loads from an address, or all ones if they fail or differ. */
static uint64_t load_with(struct rig_queue *queue, struct rvaccel_descriptor descriptor,
			  uint64_t address)
{
	submit(queue, descriptor, (uint64_t[]){ address, 0 });
	if (finish(queue))
		return UINT64_MAX;
	for (int core = 1; core < CORES; core++)
		if (queue->mailboxes[core].params[0] != queue->mailboxes[0].params[0])
			return UINT64_MAX;
	return queue->mailboxes[0].params[0];
}

static uint64_t load(struct rig_queue *queue, uint64_t address)
{
	return load_with(queue, start(queue, KERNEL_LOAD), address);
}

static void resume(const struct rig_queue *queue, uint32_t core)
{
	reg_write(RVACCEL_REG_RESUME, rvaccel_resume_encode(queue->index, core));
}

TEST_F(cores, registers_start_fresh)
{
	struct rvaccel_descriptor descriptor = start(&self->queue, KERNEL_DUMP);

	descriptor.start.cluster_cores = 2;
	descriptor.start.vmem_used = 24;
	for (int run = 0; run < 2; run++)
		submit(&self->queue, descriptor, (uint64_t[]){ DATA, 0 });
	ASSERT_EQ(0, finish(&self->queue));

	for (uint64_t core = 0; core < CORES; core++) {
		const uint64_t expected[37] = {
			[2] = STACK_TOP(core),
			[4] = RVACCEL_APERTURE_VMEM,
			[10] = RVACCEL_APERTURE_ARGS,
			[32] = core,
			CORES,
			2,
			256 << 10,
			24,
		};

		for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
			EXPECT_EQ(expected[i], self->space.data[core * DUMP_SIZE / 8 + i]);
	}
}

TEST_F(cores, arguments_wrap_with_the_ring_and_leave_nothing_behind)
{
	struct rvaccel_descriptor descriptor = start(&self->queue, KERNEL_LOAD);
	uint64_t args[RVACCEL_MAX_ARGS_SIZE / 8];

	descriptor.start.args_size = sizeof(args);
	for (size_t i = 1; i < ARRAY_SIZE(args); i++)
		args[i] = 1000 + i;
	for (size_t i = ARRAY_SIZE(args) - 1; i > 50; i -= 50) {
		args[0] = RVACCEL_APERTURE_ARGS + 8 * i;
		ASSERT_EQ(0, run_descriptor(&self->queue, descriptor, args));
		EXPECT_EQ(1000 + i, self->queue.mailboxes[CORES - 1].params[0]);
	}
	EXPECT_EQ(0, load(&self->queue, RVACCEL_APERTURE_ARGS + 16));
	EXPECT_EQ(0, load(&self->queue, RVACCEL_APERTURE_ARGS + sizeof(args) - 8));
}

TEST_F(cores, vmem_is_copied_zeroed_and_kept)
{
	struct rvaccel_descriptor descriptor = start(&self->queue, KERNEL_LOAD);

	for (uint64_t offset = 0; offset < 24; offset += 8)
		launch(&self->queue, KERNEL_STORE, RVACCEL_APERTURE_VMEM + offset, 7);
	self->space.data[0] = 42;
	self->space.data[1] = 43;
	descriptor.start.vmem_data = DATA;
	descriptor.start.vmem_data_size = 8;
	descriptor.start.vmem_used = 16;
	EXPECT_EQ(42, load_with(&self->queue, descriptor, RVACCEL_APERTURE_VMEM));
	EXPECT_EQ(0, load_with(&self->queue, descriptor, RVACCEL_APERTURE_VMEM + 8));
	EXPECT_EQ(7, load_with(&self->queue, descriptor, RVACCEL_APERTURE_VMEM + 16));

	descriptor.start.vmem_data = FREE_ADDRESS;
	submit(&self->queue, descriptor, NULL);
	EXPECT_EQ(FREE_ADDRESS, recover(&self->queue).address);
}

TEST_F(cores, no_queue_sees_anothers_vmem)
{
	const uint64_t last = RVACCEL_APERTURE_VMEM + RVACCEL_VMEM_SIZE - 8;
	struct rig_queue beside, after;

	ASSERT_EQ(0, run_kernel(&self->queue, KERNEL_STORE, last, 42));
	beside = queue_open(&self->space, CORES, 2);
	EXPECT_EQ(0, load(&beside, last));
	EXPECT_EQ(42, load(&self->queue, last));

	ASSERT_EQ(RVACCEL_RESULT_OK, queue_command(&self->queue, RVACCEL_COMMAND_QUEUE_DESTROY));
	after = queue_open(&self->space, CORES, 2);
	EXPECT_EQ(0, load(&after, last));
}

TEST_F(cores, cores_reach_each_others_stacks)
{
	ASSERT_EQ(0, run_kernel(&self->queue, KERNEL_NEIGHBOUR, 0, 0));
	for (uint64_t core = 0; core < CORES; core++)
		EXPECT_EQ((core + 1) % CORES, self->queue.mailboxes[core].params[0]);
}

TEST_F(cores, stacks_follow_each_start)
{
	struct rvaccel_descriptor descriptor = start(&self->queue, KERNEL_LOAD);

	self->space.data[4 * PAGE / 8 - 1] = 42;
	EXPECT_EQ(0, load(&self->queue, STACK_TOP(1) - 8));
	descriptor.start.stacks = DATA;
	descriptor.start.stack_size = 2 * PAGE;
	EXPECT_EQ(42, load_with(&self->queue, descriptor, STACK_TOP(1) - 8));
	EXPECT_EQ(0, load_with(&self->queue, descriptor, STACK_TOP(1) - 2 * PAGE));
	EXPECT_EQ(UINT64_MAX, load(&self->queue, STACK_TOP(1) - 2 * PAGE));
}

TEST_F(cores, bad_accesses_name_their_kind_and_address)
{
	const struct {
		uint64_t kernel, address;
		uint32_t error, access;
	} cases[] = {
		{ KERNEL_LOAD, 0, RVACCEL_ERROR_UNMAPPED, R },
		{ KERNEL_LOAD, -8ULL, RVACCEL_ERROR_UNMAPPED, R },
		{ KERNEL_STORE, CODE, RVACCEL_ERROR_PROTECTION, W },
		{ KERNEL_STORE, RVACCEL_APERTURE_ARGS, RVACCEL_ERROR_PROTECTION, W },
		{ KERNEL_LOAD, RVACCEL_APERTURE_ARGS + RVACCEL_MAX_ARGS_SIZE,
		  RVACCEL_ERROR_UNMAPPED, R },
		{ KERNEL_LOAD, RVACCEL_APERTURE_VMEM + RVACCEL_VMEM_SIZE, RVACCEL_ERROR_UNMAPPED,
		  R },
		{ KERNEL_STORE, STACK_TOP(1) - PAGE - 8, RVACCEL_ERROR_STACK_OVERFLOW, W },
		{ KERNEL_LOAD, STACK_TOP(0), RVACCEL_ERROR_STACK_OVERFLOW, R },
		{ KERNEL_LOAD, STACK_TOP(CORES) - 8, RVACCEL_ERROR_UNMAPPED, R },
		{ KERNEL_JUMP, DATA, RVACCEL_ERROR_PROTECTION, X },
		{ KERNEL_JUMP, RVACCEL_APERTURE_VMEM, RVACCEL_ERROR_PROTECTION, X },
		{ KERNEL_JUMP, FREE_ADDRESS, RVACCEL_ERROR_UNMAPPED, X },
		{ KERNEL_PRINT, FREE_ADDRESS, RVACCEL_ERROR_UNMAPPED, R },
		{ KERNEL_PARAM, RVACCEL_PARAM_COUNT, RVACCEL_ERROR_BAD_OPERAND, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct rvaccel_fault fault;
		uint64_t culprit;

		launch(&self->queue, cases[i].kernel, cases[i].address, 1);
		fault = recover(&self->queue);
		EXPECT_EQ(cases[i].error, fault.error);
		EXPECT_EQ(cases[i].access, fault.access);
		EXPECT_EQ(cases[i].address, fault.address);
		culprit = cases[i].access == X ? fault.return_address : fault.pc;
		EXPECT_EQ(CODE + cases[i].kernel, culprit & -64ULL);
	}
}

TEST_F(cores, unknown_custom_instructions_are_illegal)
{
	const uint64_t cases[][2] = { { KERNEL_BAD_FUNCT7, 0xfe00000b },
				      { KERNEL_BAD_FUNCT3, 0x0000100b } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct rvaccel_fault fault;

		launch(&self->queue, cases[i][0], 0, 0);
		fault = recover(&self->queue);
		EXPECT_EQ(RVACCEL_ERROR_ILLEGAL_INSTRUCTION, fault.error);
		EXPECT_EQ(CODE + cases[i][0], fault.pc);
		EXPECT_EQ(cases[i][1], fault.address);
	}
}

TEST_F(cores, one_fault_stops_every_core)
{
	EXPECT_EQ(RVACCEL_ERROR_KERNEL_ABORT, run_kernel(&self->queue, KERNEL_ABORT_ONE, 0, 0));
	EXPECT_EQ(1, next_event(&self->queue).core);
	EXPECT_FALSE(has_event(&self->queue));
}

TEST_F(cores, each_core_has_its_own_parameters)
{
	for (uint64_t core = 0; core < CORES; core++)
		self->queue.mailboxes[core].params[31] = core << 40;
	ASSERT_EQ(0, run_kernel(&self->queue, KERNEL_PARAM, 31, 8));
	for (uint64_t core = 0; core < CORES; core++)
		EXPECT_EQ((core << 40) + 1, self->queue.mailboxes[core].params[8]);
	EXPECT_EQ(RVACCEL_ERROR_BAD_OPERAND, run_kernel(&self->queue, KERNEL_PARAM, 0, 1ULL << 32));
}

TEST_F(cores, yield_continues_with_a_zero_result)
{
	ASSERT_EQ(0, run_kernel(&self->queue, KERNEL_YIELD, 0, 0));
	EXPECT_EQ(1, self->queue.mailboxes[0].params[0]);
}

TEST_F(cores, a_barrier_waits_for_every_core)
{
	EXPECT_EQ(0, run_kernel(&self->queue, KERNEL_BARRIER, DATA, 1000));
	EXPECT_EQ(1000 * CORES, self->space.data[0]);
}

TEST_F(cores, a_core_that_ends_releases_a_barrier)
{
	struct rig_queue other = queue_open(&self->space, CORES, 2);

	launch(&self->queue, KERNEL_LEAVE_EARLY, 0, 0);
	ASSERT_EQ(0, run_kernel(&other, KERNEL_BARRIER, DATA, 1000));
	EXPECT_EQ(0, LOAD(self->queue.mailboxes[1].params[0]));

	STORE(self->queue.mailboxes[0].params[1], 1);
	ASSERT_EQ(0, finish(&self->queue));
	for (int core = 1; core < CORES; core++)
		EXPECT_EQ(1, self->queue.mailboxes[core].params[0]);
}

TEST_F(cores, an_interrupt_waits_for_its_own_resume)
{
	launch(&self->queue, KERNEL_INTERRUPT, 2, 0);
	for (int i = 0; i < CORES; i++) {
		const struct rvaccel_event event = next_event(&self->queue);

		EXPECT_EQ(RVACCEL_EVENT_SOFTWARE, event.kind);
		EXPECT_EQ((uint32_t)event.core << 16, event.code);
		EXPECT_EQ(1, event.point);
	}
	resume(&self->queue, CORES);
	for (uint32_t core = 0; core < CORES; core++) {
		resume(&self->queue, core);
		EXPECT_EQ(core << 16 | 1, next_event(&self->queue).code);
	}
	EXPECT_FALSE(is_finished(&self->queue));
	for (uint32_t core = 0; core < CORES; core++)
		resume(&self->queue, core);
	EXPECT_EQ(0, finish(&self->queue));
}

TEST_F(cores, every_vector_serves_its_share_of_the_cores)
{
	const uint32_t counts[] = { CORES + 1, 3, 2, 1 };

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		struct rvaccel_descriptor descriptor;

		rig_reset();
		rig_enable(counts[i]);
		space_open(&self->space);
		self->queue = queue_open(&self->space, 3, 2);
		self->queue = queue_open(&self->space, CORES, 64);
		reg_read(RVACCEL_REG_NOTIFY(0));

		descriptor = start(&self->queue, KERNEL_EMPTY);
		descriptor.start.flags = RVACCEL_START_REPORT_END;
		ASSERT_EQ(0, run_descriptor(&self->queue, descriptor, NULL));
		for (uint32_t vector = 0; vector <= CORES; vector++) {
			const bool used = vector < counts[i] && (vector || counts[i] == 1);

			EXPECT_EQ(used ? RVACCEL_NOTIFY_VALID | self->queue.index : 0,
				  reg_read(RVACCEL_REG_NOTIFY(vector)));
		}
	}
}

/* Empties every vector's list, and returns whether any had a source. */
static bool take_notices(void)
{
	bool any = false;

	for (uint32_t vector = 0; vector < reg_read(RVACCEL_REG_VECTOR_COUNT); vector++)
		while (reg_read(RVACCEL_REG_NOTIFY(vector)))
			any = true;
	return any;
}

TEST_F(cores, ends_behind_unread_ones_interrupt_only_once_reading_leaves_them)
{
	struct rvaccel_descriptor descriptor;
	struct rig_queue queue = queue_open(&self->space, 1, 64);

	queue.status->wake_at = UINT64_MAX;
	self->space.timelines[queue.timeline].wake_at = UINT64_MAX;
	descriptor = start(&queue, KERNEL_EMPTY);
	descriptor.start.flags = RVACCEL_START_REPORT_END;
	take_notices();
	for (int round = 0; round < 2; round++) {
		for (int unread = 0; unread < 3; unread++) {
			ASSERT_EQ(0, run_descriptor(&queue, descriptor, NULL));
			EXPECT_EQ(!unread, take_notices());
		}
		for (int read = 0; read < 3; read++) {
			EXPECT_EQ(RVACCEL_EVENT_END, next_event(&queue).kind);
			EXPECT_EQ(!read, take_notices());
		}
	}
}

TEST_F(cores, a_full_ring_loses_no_event)
{
	uint32_t seen[CORES] = { 0 };
	struct rig_queue queue = queue_open(&self->space, CORES, 2);
	struct rvaccel_descriptor descriptor = start(&queue, KERNEL_INTERRUPT);

	descriptor.start.flags = RVACCEL_START_REPORT_END;
	submit(&queue, descriptor, (uint64_t[]){ 20, 0 });
	for (int i = 0; i < 21 * CORES; i++) {
		const struct rvaccel_event event = next_event(&queue);
		const uint32_t count = seen[event.core]++;

		ASSERT_EQ(count < 20 ? RVACCEL_EVENT_SOFTWARE : RVACCEL_EVENT_END, event.kind);
		ASSERT_EQ(count < 20 ? (uint32_t)event.core << 16 | count : 0, event.code);
		resume(&queue, event.core);
	}
	EXPECT_EQ(0, finish(&queue));
	EXPECT_FALSE(has_event(&queue));
}

TEST_F(cores, only_a_fault_takes_the_last_entry)
{
	struct rig_queue queue = queue_open(&self->space, CORES, 4);

	launch(&queue, KERNEL_INTERRUPT, 1, 0);
	AWAIT(LOAD(queue.status->event_head) == 3);
	reg_write(RVACCEL_REG_EVENT_TAIL(queue.index), 4);
	EXPECT_EQ(1, rig.guest_errors);

	ASSERT_EQ(RVACCEL_RESULT_OK, queue_command(&queue, RVACCEL_COMMAND_QUEUE_ABORT));
	EXPECT_EQ(4, queue.status->event_head);
	EXPECT_EQ(RVACCEL_EVENT_FAULT, queue.events[3].kind);

	/* The cores that were waiting are gone. */
	for (uint32_t core = 0; core < CORES; core++)
		resume(&queue, core);
	recover(&queue);
	EXPECT_EQ(0, run_kernel(&queue, KERNEL_BARRIER, DATA, 10));
	EXPECT_FALSE(has_event(&queue));
}

TEST_F(cores, text_arrives_whole_through_a_small_ring)
{
	uint8_t *text = (uint8_t *)self->space.data;
	struct rig_queue queue = queue_open(&self->space, 1, 2);

	for (size_t i = 0; i < 1000; i++)
		text[i] = i % 251;
	launch(&queue, KERNEL_PRINT, DATA, 0);
	launch(&queue, KERNEL_PRINT, DATA, 1000);
	for (size_t done = 0; done < 1000; done += 48) {
		const struct rvaccel_event event = next_event(&queue);

		ASSERT_EQ(RVACCEL_EVENT_TEXT, event.kind);
		ASSERT_EQ(MIN(48, 1000 - done), event.text_size);
		EXPECT_EQ(0, memcmp(event.text, text + done, event.text_size));
	}
	EXPECT_EQ(0, finish(&queue));
}

TEST_F(cores, unread_text_keeps_its_core_waiting)
{
	struct rig_queue queue = queue_open(&self->space, 1, 2);

	launch(&queue, KERNEL_PRINT, DATA, 10 * RVACCEL_EVENT_TEXT_SIZE);
	g_usleep(1200000);
	for (int i = 0; i < 10; i++)
		ASSERT_EQ(RVACCEL_EVENT_TEXT_SIZE, next_event(&queue).text_size);
	EXPECT_EQ(0, finish(&queue));
}

TEST_HARNESS_MAIN
