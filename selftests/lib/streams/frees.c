// SPDX-License-Identifier: MIT
/* Freed memory comes back, and grids get the stacks that they need. The device is small. */
#include <pthread.h>

#include "stream_rig.h"

#define LARGE (40 * MIB) /* the device has room for only one */

STAGE_FIXTURE(frees);

static int allocate(struct stage *stage, size_t size, enum accel_memory kind,
		    struct accel_buffer **buffer)
{
	return accel_buffer_alloc(stage->rig.device, size, kind, NULL, buffer);
}

/* Starts a kernel that stores to a new buffer once the gate opens, and frees the buffer. */
static void free_behind_gate(struct stage *stage, struct accel_stream *stream, size_t size,
			     uint32_t gate)
{
	struct accel_buffer *buffer = rig_buffer(&stage->rig, size, ACCEL_MEM_DEVICE);
	struct accel_launch_config config = accel_launch_grid(ACCEL_1D(1), ACCEL_1D(1));

	config.stream = stream;
	ASSERT_OK(accel_launch(rig_kernel(&stage->rig, "await_gate_and_store"), &config,
			       ARGS(ACCEL_ARG_BUFFER(stage->buffer), ACCEL_ARG_U32(gate),
				    ACCEL_ARG_BUFFER(buffer))));
	accel_buffer_free(buffer);
}

static void start_endless_kernels(struct stage *stage)
{
	stage_launch(stage, stage_stream(stage, ACCEL_STREAM_NON_BLOCKING), "await_gate", 3);
	ASSERT_OK(stage_start(stage, rig_group(&stage->rig, 1), NULL, "await_gate", 3));
}

TEST_F(frees, temporaries_fit_beside_older_kernels_that_never_end)
{
	const struct {
		enum accel_memory kind;
		size_t size;
	} temporaries[] = { { ACCEL_MEM_DEVICE, LARGE }, { ACCEL_MEM_SRAM, 3 * MIB } };

	start_endless_kernels(stage);
	for (int frame = 0; frame < 8; frame++) {
		struct accel_buffer *buffer;

		ASSERT_OK(allocate(stage, temporaries[frame / 4].size, temporaries[frame / 4].kind,
				   &buffer));
		stage_launch(stage, NULL, "take_milliseconds", 20);
		ASSERT_OK(accel_fill_async(accel_buffer_address(buffer), 1, "x", 1, NULL));
		accel_buffer_free(buffer);
	}
	ASSERT_OK(accel_stream_wait(rig_default_stream(rig), PATIENCE));
}

TEST_F(frees, each_is_held_by_the_work_of_its_own_life)
{
	struct accel_stream *first = stage_stream(stage, ACCEL_STREAM_NON_BLOCKING);
	struct accel_stream *second = stage_stream(stage, ACCEL_STREAM_NON_BLOCKING);
	uint64_t available;

	/* Each stream gets its stacks now. */
	stage->board->gates[3] = 1;
	free_behind_gate(stage, first, MIB, 3);
	free_behind_gate(stage, second, MIB, 3);
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	available = rig_free_memory(rig);
	free_behind_gate(stage, first, MIB, 0);
	free_behind_gate(stage, second, 2 * MIB, 1);
	/* An event's record reaches no buffer, so it holds none. */
	{
		struct accel_buffer *unused = rig_buffer(rig, 4 * MIB, ACCEL_MEM_DEVICE);

		stage_record(stage, first);
		accel_buffer_free(unused);
	}
	EXPECT_EQ(available - 3 * MIB, rig_free_memory(rig));

	stage->board->gates[1] = 1;
	ASSERT_OK(accel_stream_wait(second, PATIENCE));
	EXPECT_EQ(available - MIB, rig_free_memory(rig));
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_stream_wait(first, PATIENCE));
	EXPECT_EQ(available, rig_free_memory(rig));
}

TEST_F(frees, a_freed_program_comes_back_with_no_call_on_its_handle)
{
	struct accel_buffer *buffer;
	uint64_t available;
	struct stage other = stage_open();

	stage_launch(&other, NULL, "take_milliseconds", 50);
	ASSERT_OK(stage_start(&other, rig_group(&other.rig, 1), NULL, "take_milliseconds", 100));
	available = rig_free_memory(rig) + accel_program_size(other.rig.program);
	accel_program_free(other.rig.program);
	ASSERT_OK(allocate(stage, available, ACCEL_MEM_DEVICE, &buffer));
	ASSERT_OK(accel_device_wait_idle(other.rig.device, PATIENCE));
}

TEST_F(frees, locked_pages_come_back_as_zeroes)
{
	struct accel_buffer *buffer = rig_buffer(rig, 4 * KIB, ACCEL_MEM_DEVICE);
	char *bytes = rig_map(buffer);

	bytes[100] = 1;
	ASSERT_EQ(0, mlock(bytes, 4 * KIB));
	accel_buffer_free(buffer);
	bytes = rig_map(rig_buffer(rig, 4 * KIB, ACCEL_MEM_DEVICE));
	EXPECT_EQ(0, bytes[100]);
}

TEST_F(frees, work_that_fails_lets_go_too)
{
	struct accel_stream *stream = stage_stream(stage, 0);
	struct accel_buffer *buffer;

	free_behind_gate(stage, stream, LARGE, 0);
	ASSERT_OK(accel_stream_abort(stream));
	ASSERT_OK(allocate(stage, LARGE, ACCEL_MEM_DEVICE, &buffer));
}

static void *open_gate_soon(void *stage)
{
	usleep(100000);
	((struct stage *)stage)->board->gates[0] = 1;
	return NULL;
}

TEST_F(frees, an_allocation_waits_for_another_handles)
{
	struct accel_buffer *buffer;
	pthread_t thread;
	struct stage other = stage_open();

	free_behind_gate(&other, NULL, LARGE, 0);
	ASSERT_EQ(0, pthread_create(&thread, NULL, open_gate_soon, &other));
	ASSERT_OK(allocate(stage, LARGE, ACCEL_MEM_DEVICE, &buffer));
	pthread_join(thread, NULL);
	ASSERT_OK(accel_device_wait_idle(other.rig.device, PATIENCE));
}

TEST_F_SLOW(frees, the_wait_is_bounded_and_its_error_names_them)
{
	struct accel_buffer *buffer;
	int64_t start;

	free_behind_gate(stage, NULL, LARGE / 2, 0);
	free_behind_gate(stage, NULL, LARGE / 2, 0);
	rig_buffer(rig, 8 * MIB, ACCEL_MEM_DEVICE);

	/* The pending frees cannot make room for this size, so it fails without waiting. */
	start = now();
	EXPECT_EQ(-ENOMEM, allocate(stage, 60 * MIB, ACCEL_MEM_DEVICE, &buffer));
	EXPECT_LT(now() - start, ACCEL_MAX_ALLOC_WAIT);
	EXPECT_ERROR(ENOMEM, "pending frees of 419",
		     allocate(stage, LARGE, ACCEL_MEM_DEVICE, &buffer));
	EXPECT_GE(now() - start, ACCEL_MAX_ALLOC_WAIT);
}

static void resume(struct accel_interrupt *interrupt, void *unused)
{
	if (accel_interrupt_kind(interrupt) == ACCEL_INTERRUPT_SOFTWARE)
		accel_interrupt_clear_and_resume(interrupt);
	else
		accel_interrupt_clear(interrupt);
}

TEST_F(frees, handlers_run_while_a_groups_start_waits_for_its_stacks)
{
	struct accel_stream *stream = stage_stream(stage, 0);
	struct accel_group *served = rig_group(rig, 1), *deep = rig_group(rig, 1);
	struct accel_buffer *buffer = rig_buffer(rig, LARGE, ACCEL_MEM_DEVICE);

	ASSERT_OK(accel_group_set_handler(served, resume, NULL));
	stage_launch(stage, stream, "take_milliseconds", 100);
	ASSERT_OK(stage_start(stage, served, stream, "interrupt", 1));
	accel_buffer_free(buffer);
	ASSERT_OK(rig_run(rig, deep, "use_a_large_stack", NO_ARGS));
}

TEST_F(frees, a_sequences_captures_go_beside_an_older_kernel_that_never_ends)
{
	struct accel_buffer *buffer = rig_buffer(rig, 4096, ACCEL_MEM_DEVICE);
	struct accel_tile_transfer transfer = { .size = sizeof(transfer), .width = 1 };
	struct accel_sequence *sequence;
	struct accel_buffer *too_large;

	transfer.source.address = accel_buffer_address(buffer);
	ASSERT_OK(accel_sequence_create(rig->device, NULL, &sequence));
	ASSERT_OK(accel_sequence_add(sequence, NULL));
	start_endless_kernels(stage);
	for (int i = 1; i <= 20; i++) {
		transfer.destination.address = transfer.source.address + i;
		ASSERT_OK(accel_sequence_set(sequence, 0, &transfer));
		ASSERT_OK(accel_sequence_submit(sequence, NULL));
	}
	/* The error of any allocation counts the pending frees of its kind. */
	stage_launch(stage, NULL, "await_gate", 0);
	accel_sequence_free(sequence);
	EVENTUALLY(stage->board->waiting == 3);
	EXPECT_ERROR(ENOMEM, "; 1 pending free of 4096 bytes",
		     allocate(stage, SIZE_MAX / 2, ACCEL_MEM_HOST, &too_large));
}

static int launch_meeting(struct stage *stage, struct accel_stream *stream, size_t blocks,
			  size_t stack_size)
{
	struct accel_launch_config config = accel_launch_grid(ACCEL_1D(blocks), ACCEL_1D(64));

	config.stream = stream;
	config.stack_size = stack_size;
	return accel_launch(rig_kernel(&stage->rig, "meet_other_blocks"), &config,
			    ARGS(ACCEL_ARG_BUFFER(stage->buffer)));
}

TEST_F(frees, streams_give_up_the_stacks_that_they_keep)
{
	const uint64_t available = rig_free_memory(rig);
	struct accel_buffer *buffer;

	for (int i = 0; i < 8; i++)
		ASSERT_OK(launch_meeting(stage, stage_stream(stage, 0), 1, 32 * KIB));
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	ASSERT_EQ(available - 16 * MIB, rig_free_memory(rig));
	ASSERT_OK(allocate(stage, available, ACCEL_MEM_DEVICE, &buffer));
}

TEST_F(frees, large_stacks_go_after_a_read_or_an_events_wait)
{
	const uint64_t available = rig_free_memory(rig);
	char byte;

	ASSERT_OK(launch_meeting(stage, NULL, 1, 256 * KIB));
	ASSERT_OK(accel_buffer_read(stage->buffer, 0, &byte, 1));
	EXPECT_EQ(available, rig_free_memory(rig));
	ASSERT_OK(launch_meeting(stage, NULL, 1, 256 * KIB));
	ASSERT_OK(accel_event_wait(stage_record(stage, NULL), PATIENCE));
	EXPECT_EQ(available, rig_free_memory(rig));
}

TEST_F(frees, a_block_for_each_core_runs_at_once_when_memory_is_short)
{
	const unsigned int cores = accel_device_core_count(rig->device);

	rig_buffer(rig, rig_free_memory(rig) - 2 * MIB, ACCEL_MEM_DEVICE);
	/* The stream's cached stacks are in use, and are enough for only one block. */
	stage_launch(stage, NULL, "await_gate", 0);
	ASSERT_OK(launch_meeting(stage, NULL, 1, 16 * KIB));
	ASSERT_OK(accel_fill_async(ACCEL_HOST(&stage->board->waiting), 4, "", 1, NULL));
	ASSERT_OK(launch_meeting(stage, NULL, cores, 16 * KIB));
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	EXPECT_EQ(cores, stage->board->waiting);
}

TEST_F(frees, a_block_for_each_core_runs_if_a_pending_free_has_room_for_one)
{
	free_behind_gate(stage, NULL, 2 * MIB, 0);
	rig_buffer(rig, rig_free_memory(rig), ACCEL_MEM_DEVICE);
	ASSERT_OK(launch_meeting(stage, NULL, accel_device_core_count(rig->device), 16 * KIB));
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
}

TEST_F(frees, more_blocks_than_cores_run_on_fewer_when_memory_is_short)
{
	const unsigned int blocks = accel_device_core_count(rig->device) + 1;
	struct accel_launch_config config = accel_launch_grid(ACCEL_1D(blocks), ACCEL_1D(64));

	rig_buffer(rig, rig_free_memory(rig) - 3 * MIB, ACCEL_MEM_DEVICE);
	config.stack_size = 16 * KIB;
	ASSERT_OK(rig_launch(rig, "use_stack", config,
			     ARGS(ACCEL_ARG_BUFFER(stage->buffer), ACCEL_ARG_U32(100))));
	EXPECT_EQ(2 * blocks * 64, stage->board->gates[0]);
	EXPECT_EQ(MIB, rig_free_memory(rig));
}

TEST_F(frees, a_block_for_each_core_is_refused_if_its_stacks_are_too_large)
{
	EXPECT_ERROR(ENOMEM, "blocks at once",
		     launch_meeting(stage, NULL, accel_device_core_count(rig->device), 1024 * MIB));
}

TEST_HARNESS_MAIN
