// SPDX-License-Identifier: MIT
/* One address space must not notice what another leaves in the device, or uses up. */
#include "base/base.h"
#include "fixture.h"
#include "rvaccel_sequence.h"
#include "state/code.h"

#define CANARY 0x5ca1ab1e5ca1ab1eULL

DEVICE_FIXTURE(isolation, 1)

static uint64_t residue(struct rig_queue *queue)
{
	STORE(queue->mailboxes[0].params[0], 1);
	g_assert_cmpuint(run_kernel(queue, KERNEL_RESIDUE, 0, 0), ==, 0);
	return queue->mailboxes[0].params[0];
}

/* Leaves the canary in a channel, VMEM, registers and arguments. */
static void stain(struct rig_queue *queue)
{
	struct rvaccel_descriptor descriptor = start(queue, KERNEL_STAIN);
	const struct rvaccel_transfer_side side = { .address = CANARY, .counts = { 1, 1, 1 } };
	const uint64_t open[] = { RVACCEL_INSN_DMA_OPEN, DATA + PAGE, 1 };
	uint64_t args[RVACCEL_MAX_ARGS_SIZE / sizeof(uint64_t)];
	uint8_t *data = (uint8_t *)queue->space->data;

	memcpy(data, open, sizeof(open));
	*(struct rvaccel_transfer *)(data + PAGE) =
		(struct rvaccel_transfer){ .source = side, .destination = side };
	launch(queue, KERNEL_DMA, DATA, 1);
	g_assert_cmpuint(recover(queue).address, ==, RVACCEL_SEQUENCE_NOT_CLOSED);

	for (size_t i = 0; i < ARRAY_SIZE(args); i++)
		args[i] = CANARY;
	descriptor.start.args_size = sizeof(args);
	submit(queue, descriptor, args);
	g_assert_cmpuint(finish(queue), ==, 0);
}

TEST_F(isolation, a_queue_finds_nothing_of_another_spaces)
{
	const struct rig_area area = area_alloc(1);
	const uint64_t canary = CANARY;
	struct rig_queue beside, after;
	struct rig_space other;

	space_open(&other);
	beside = queue_open(&other, 1, 2);
	stain(&self->queue);
	EXPECT_EQ(0, residue(&beside));
	EXPECT_EQ(CANARY, residue(&self->queue));

	/* The next queue has the same number, and probably the same memory in the host. */
	stain(&self->queue);
	must_state(RVACCEL_STATE_SAVE, &self->queue, &area);
	EXPECT_NE(NULL, memmem(area.queue, area.page_count * PAGE, &canary, sizeof(canary)));
	queue_command(&self->queue, RVACCEL_COMMAND_QUEUE_DESTROY);
	rig.queue_count = self->queue.index;
	after = queue_open(&other, 1, 2);
	EXPECT_EQ(0, residue(&after));

	memcpy(other.data, (uint64_t[]){ RVACCEL_INSN_DMA_TRIGGER, 1, 0 }, 3 * sizeof(uint64_t));
	launch(&after, KERNEL_DMA, DATA, 1);
	EXPECT_EQ(RVACCEL_SEQUENCE_NOT_OPEN, recover(&after).address);
	must_state(RVACCEL_STATE_SAVE, &after, &area);
	EXPECT_EQ(NULL, memmem(area.queue, area.page_count * PAGE, &canary, sizeof(canary)));
}

TEST_F(isolation, a_refused_restore_leaves_nothing_in_the_queue)
{
	const struct rig_area area = area_alloc(1);
	struct rig_queue fresh;

	stain(&self->queue);
	must_state(RVACCEL_STATE_SAVE, &self->queue, &area);
	fresh = queue_open(&self->space, 1, 64);
	EXPECT_EQ(RVACCEL_RESULT_BAD_FIELD, state_run(RVACCEL_STATE_RESTORE, fresh.index, &area));
	EXPECT_EQ(0, residue(&fresh));
}

static struct rv_engine_stats stats(void)
{
	struct rv_engine_stats now;

	rv_engine_get_stats(rig.model->engine, &now);
	return now;
}

static void open_two(struct rig_space *spaces, struct rig_queue *queues)
{
	rig_create(1, "translator", false);
	rig_enable(1);
	for (int i = 0; i < 2; i++) {
		space_open(&spaces[i]);
		queues[i] = queue_open(&spaces[i], 1, 2);
	}
}

TEST(shared_translations_use_each_spaces_own_memory)
{
	struct rig_space spaces[2];
	struct rig_queue queues[2];
	uint64_t translations = 0;

	open_two(spaces, queues);
	for (int i = 0; i < 2; i++) {
		translations = stats().translations;
		spaces[i].data[0] = CANARY + i;
		EXPECT_EQ(0, run_kernel(&queues[i], KERNEL_LOAD, DATA, 0));
		EXPECT_EQ(CANARY + i, queues[i].mailboxes[0].params[0]);
	}
	EXPECT_LT(0, translations);
	EXPECT_EQ(translations, stats().translations);
	rig_destroy();
}

TEST(the_space_with_most_translations_makes_room)
{
	struct rig_space spaces[2];
	struct rig_queue queues[2], *greedy = &queues[0], *modest = &queues[1];
	struct rv_engine *engine;
	uint64_t translations;

	open_two(spaces, queues);
	engine = rig.model->engine;
	rig.dram[spaces[1].dram + CODE + PAGE - 1] = 1;
	EXPECT_EQ(0, run_kernel(modest, KERNEL_EMPTY, 0, 0));
	EXPECT_EQ(0, run_kernel(greedy, KERNEL_BARRIER, DATA, 2));
	EXPECT_EQ(0, run_kernel(greedy, KERNEL_CLAIM, 1, 2));
	pthread_mutex_lock(&engine->lock);
	engine->translated_limit = engine->translated_bytes;
	pthread_mutex_unlock(&engine->lock);

	/* The first run finds no room, and the second has it. */
	translations = stats().translations;
	for (int i = 0; i < 2; i++)
		EXPECT_EQ(0, run_kernel(modest, KERNEL_STORE, DATA, 5));
	EXPECT_LT(translations, stats().translations);

	translations = stats().translations;
	EXPECT_EQ(0, run_kernel(modest, KERNEL_EMPTY, 0, 0));
	EXPECT_EQ(translations, stats().translations);
	EXPECT_EQ(0, run_kernel(greedy, KERNEL_BARRIER, DATA + 8, 2));
	EXPECT_LT(translations, stats().translations);
	rig_destroy();
}

TEST_HARNESS_MAIN
