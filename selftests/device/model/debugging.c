// SPDX-License-Identifier: MIT
/* Debug blocks as GDB's stub never uses them, and across a loss of power. */
#include "fixture.h"
#include "rvaccel_debug.h"

DEVICE_FIXTURE(debugging, 2)

#define BLOCK (DATA + 16 * PAGE)
/* Bytes of the prologue that every kernel of kernels.S starts with. */
#define PROLOGUE 14

static struct rvaccel_debug *block_of(const struct rig_queue *queue)
{
	return (void *)((uint8_t *)queue->space->data + (BLOCK - DATA));
}

static void launch_at(struct rig_queue *queue, uint64_t block, uint64_t kernel, uint64_t a,
		      uint64_t b)
{
	struct rvaccel_descriptor descriptor = start(queue, kernel);

	descriptor.start.debug = block;
	submit(queue, descriptor, (uint64_t[]){ a, b });
}

static void request(struct rig_queue *queue, uint32_t command)
{
	struct rvaccel_debug *block = block_of(queue);

	STORE(block->request.command, command);
	STORE(block->requested, block->requested + 1);
	reg_write(RVACCEL_REG_RESUME, rvaccel_resume_encode(queue->index, RVACCEL_RESUME_DEBUGGER));
}

static uint32_t ask(struct rig_queue *queue, uint32_t command)
{
	struct rvaccel_debug *block = block_of(queue);

	request(queue, command);
	AWAIT(LOAD(block->answered) == block->requested);
	return block->answer.error;
}

static void let_run(struct rig_queue *queue, uint32_t first, uint32_t second)
{
	block_of(queue)->request.controls[0].flags = first;
	block_of(queue)->request.controls[1].flags = second;
}

static void lose_power(struct rig_queue *queue, const struct rig_area *area)
{
	must_state(RVACCEL_STATE_SAVE, queue, area);
	power_cycle(queue->space, queue, 1);
	must_state(RVACCEL_STATE_RESTORE, queue, area);
	must_state(RVACCEL_STATE_RUN, queue, NULL);
}

#define RUNS RVACCEL_DEBUG_CORE_RUNS

TEST_F(debugging, a_halted_kernel_stays_so_through_a_save_and_holds_up_no_other)
{
	struct rvaccel_debug *block = block_of(&self->queue);
	const struct rig_area area = area_alloc(2);
	struct rig_queue other;

	launch_at(&self->queue, BLOCK, KERNEL_STORE, DATA, 5);
	let_run(&self->queue, RUNS, RUNS);
	block->request.trigger_count = 1;
	block->request.triggers[0] = (struct rvaccel_trigger){ DATA + 7, 1, W };
	ASSERT_EQ(0, ask(&self->queue, RVACCEL_DEBUG_RUN));
	EXPECT_EQ(self->queue.point, block->answer.point);
	EXPECT_TRUE(block->cores[0].cause.address == DATA + 7 ||
		    block->cores[1].cause.address == DATA + 7);

	EXPECT_EQ(block->requested, block->answer.run);

	lose_power(&self->queue, &area);
	ASSERT_EQ(0, ask(&self->queue, RVACCEL_DEBUG_READ));
	EXPECT_TRUE(block->cores[0].stop || block->cores[1].stop);
	other = queue_open(&self->space, 2, 8);
	EXPECT_EQ(0, run_kernel(&other, KERNEL_BARRIER, DATA + 8, 100));
	EXPECT_EQ(0, LOAD(self->space.data[0]));

	block->request.trigger_count = 0;
	request(&self->queue, RVACCEL_DEBUG_RUN);
	EXPECT_EQ(0, finish(&self->queue));
	EXPECT_EQ(5, self->space.data[0]);
}

TEST_F(debugging, a_run_goes_on_through_a_save_and_a_jump_to_itself_is_a_step)
{
	struct rvaccel_debug *block = block_of(&self->queue);
	const struct rig_area area = area_alloc(2);
	const uint64_t loop = CODE + KERNEL_HANG + PROLOGUE + 4;

	let_run(&self->queue, RUNS, 0);
	request(&self->queue, RVACCEL_DEBUG_RUN);
	launch_at(&self->queue, BLOCK, KERNEL_HANG, 0, 0);
	lose_power(&self->queue, &area);
	AWAIT(LOAD(self->queue.mailboxes[0].params[0]));
	ASSERT_EQ(0, ask(&self->queue, RVACCEL_DEBUG_HALT));
	EXPECT_EQ(loop, block->cores[0].registers.pc);
	EXPECT_EQ(CODE + KERNEL_HANG, block->cores[1].registers.pc);

	block->request.controls[0] = (struct rvaccel_debug_control){ loop, 1, RUNS };
	ASSERT_EQ(0, ask(&self->queue, RVACCEL_DEBUG_RUN));
	EXPECT_EQ(RVACCEL_STOP_STEP, block->cores[0].stop);
	EXPECT_EQ(RVACCEL_RESULT_OK, queue_command(&self->queue, RVACCEL_COMMAND_QUEUE_ABORT));
	EXPECT_EQ(RVACCEL_ERROR_CANCELLED, recover(&self->queue).error);
	EXPECT_EQ(0, run_kernel(&self->queue, KERNEL_BARRIER, DATA, 3));
}

TEST_F(debugging, a_run_is_answered_when_it_needs_a_core_that_is_held)
{
	const struct rvaccel_debug *block = block_of(&self->queue);

	launch_at(&self->queue, BLOCK, KERNEL_BARRIER, DATA, 1);
	let_run(&self->queue, 0, RUNS);
	ASSERT_EQ(0, ask(&self->queue, RVACCEL_DEBUG_RUN));
	EXPECT_EQ(RVACCEL_CORE_RUNNABLE, block->cores[0].registers.state);
	EXPECT_EQ(RVACCEL_CORE_AT_BARRIER, block->cores[1].registers.state);
	EXPECT_EQ(1, LOAD(self->space.data[0]));
}

TEST_F(debugging, halts_change_no_result)
{
	launch_at(&self->queue, BLOCK, KERNEL_BARRIER, DATA, 3000);
	let_run(&self->queue, RUNS, RUNS);
	for (uint32_t i = 0; !is_finished(&self->queue); i++) {
		request(&self->queue, i % 3 ? RVACCEL_DEBUG_RUN : RVACCEL_DEBUG_HALT);
		g_usleep(i % 100);
	}
	EXPECT_EQ(0, finish(&self->queue));
	EXPECT_EQ(6000, self->space.data[0]);
}

TEST_F(debugging, memory_is_reached_only_as_the_core_reaches_it)
{
	struct rvaccel_debug *block = block_of(&self->queue);

	launch_at(&self->queue, BLOCK, KERNEL_EMPTY, 0, 0);
	block->request.size = 16;
	block->request.address = CODE;
	EXPECT_EQ(RVACCEL_ERROR_PROTECTION, ask(&self->queue, RVACCEL_DEBUG_WRITE));
	block->request.address = RVACCEL_APERTURE_VMEM + RVACCEL_VMEM_SIZE - 3;
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, ask(&self->queue, RVACCEL_DEBUG_READ));
	EXPECT_EQ(3, block->answer.size);
	block->request.address = RAM_BASE;
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, ask(&self->queue, RVACCEL_DEBUG_READ));
}

TEST_F(debugging, a_malformed_request_is_answered_and_runs_nothing)
{
	struct rvaccel_debug_request *wanted = &block_of(&self->queue)->request;
	const struct rvaccel_debug_request good = { .controls = { { .flags = RUNS } } };

	launch_at(&self->queue, BLOCK, KERNEL_STORE, DATA, 5);
	for (int flaw = 0; flaw < 5; flaw++) {
		*wanted = good;
		wanted->core = flaw == 0 ? 2 : 0;
		wanted->size = flaw == 1 ? RVACCEL_DEBUG_DATA_SIZE + 1 : 0;
		wanted->trigger_count = flaw == 2 ? RVACCEL_DEBUG_TRIGGERS + 1 : 0;
		wanted->controls[1].flags = flaw == 3 ? 4 : 0;
		EXPECT_EQ(RVACCEL_ERROR_BAD_OPERAND,
			  ask(&self->queue, flaw == 4 ? 5 : RVACCEL_DEBUG_RUN));
	}
	EXPECT_EQ(0, LOAD(self->space.data[0]));
}

TEST_F(debugging, a_block_out_of_reach_is_a_fault)
{
	const struct rvaccel_descriptor good = start(&self->queue, KERNEL_EMPTY);

	EXPECT_REFUSED(start.debug, BLOCK + 8);
	launch_at(&self->queue, CODE, KERNEL_EMPTY, 0, 0);
	EXPECT_EQ(RVACCEL_ERROR_PROTECTION, recover(&self->queue).error);
	launch_at(&self->queue, RVACCEL_APERTURE_VMEM, KERNEL_EMPTY, 0, 0);
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, recover(&self->queue).error);

	/* Only the debug block's first page is mapped. */
	self->space.data[(DATA_SIZE - PAGE) / sizeof(__u64)] = 1;
	launch_at(&self->queue, DATA + DATA_SIZE - PAGE, KERNEL_EMPTY, 0, 0);
	EXPECT_EQ(DATA + DATA_SIZE, recover(&self->queue).address);
}

TEST_HARNESS_MAIN
