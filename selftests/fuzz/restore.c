// SPDX-License-Identifier: MIT
/* Save areas of queues that were stopped in the midst of work, forged and then restored. */
#include "save/area.h"
#include "rvaccel_inject.h"
#include "work.h"

#define HEAD_SIZE (AREA_QUEUE_SIZE + BENCH_CORES * AREA_CORE_HEAD_SIZE)
#define LONG_REPEAT (1U << 24)

static void lengthen_side(struct rvaccel_transfer_side *side)
{
	for (int dim = 0; dim < RVACCEL_TRANSFER_DIMS; dim++) {
		side->counts[dim] = RVACCEL_MAX_DIM_COUNT;
		side->advances[dim] = dim ? 0 : side->advances[dim] % 16;
	}
}

/* Makes the work last, so that it is still under way when it is saved. */
static void lengthen(struct input *input, struct rvaccel_descriptor *descriptor)
{
	struct rvaccel_transfer *transfer =
		(struct rvaccel_transfer *)bench.space.data + take_below(input, 2);

	if (descriptor->opcode == RVACCEL_DESCRIPTOR_COPY)
		descriptor->copy.repeat.slices = LONG_REPEAT;
	if (descriptor->opcode == RVACCEL_DESCRIPTOR_FILL)
		descriptor->fill.repeat.slices = LONG_REPEAT;
	lengthen_side(&transfer->source);
	lengthen_side(&transfer->destination);
}

static void start_work(struct input *input, struct rig_queue *queue)
{
	struct work work;

	if (take_one_in(input, 16))
		reg_write(RVACCEL_REG_INJECT,
			  rvaccel_inject_encode(RVACCEL_INJECT_HANG_CORE, 0, 1));
	take_work(input, queue, &work);
	if (!take_one_in(input, 4))
		lengthen(input, &work.descriptor);
	submit(queue, work.descriptor, work.args);
	submit(queue, nop(), NULL);
	for (uint32_t naps = take_below(input, 4); naps; naps--)
		g_usleep(50);
}

/* Changes one field, in the parts of the head that are most often in use. */
static void forge(struct input *input, void *head)
{
	const struct area area = area_parts(BENCH_CORES, head);
	const uint32_t core = take_below(input, BENCH_CORES);
	struct area_channel *channel = &area.cores[core].channels[take_one_in(input, 8)];
	struct area_sequence *sequence = take_one_in(input, 2) ? &area.queue->sequence :
								 &channel->sequence;
	const uint32_t transfer = take_below(input, 4);
	const struct {
		void *start;
		size_t size;
	} parts[] = {
		{ area.public_queue, sizeof(*area.public_queue) },
		{ &area.public_cores[core], offsetof(struct rvaccel_saved_core, x) },
		{ area.public_cores[core].x, sizeof(area.public_cores[core].x) },
		{ area.queue, offsetof(struct area_queue, sequence) },
		{ &area.cores[core], offsetof(struct area_core, channels) },
		{ channel, offsetof(struct area_channel, sequence) },
		{ &channel->poison_cursor, sizeof(channel->poison_cursor) },
		{ &channel->pending[transfer], sizeof(channel->pending[transfer]) },
		{ sequence, offsetof(struct area_sequence, transfers) },
		{ &sequence->transfers[transfer], sizeof(sequence->transfers[transfer]) },
	};
	const uint32_t part = take_below(input, G_N_ELEMENTS(parts));
	uint32_t *word = (uint32_t *)parts[part].start + take_below(input, parts[part].size / 4);

	if (take_one_in(input, 2))
		*word += take_below(input, 9) - 4;
	else
		corrupt(input, parts[part].start, parts[part].size);
}

/* As after a suspend: the queue is new, and its memory is as the save left it. */
static void recreate(const struct rig_queue *queue)
{
	const struct rvaccel_timeline timeline = bench.space.timelines[queue->timeline];
	const struct rvaccel_queue_status status = *queue->status;

	g_assert_cmpuint(queue_command(queue, RVACCEL_COMMAND_QUEUE_DESTROY), ==,
			 RVACCEL_RESULT_OK);
	*queue->status = status;
	bench.space.timelines[queue->timeline] = timeline;
	g_assert_cmpuint(run_command(queue->creation), ==, RVACCEL_RESULT_OK);
}

/* A genuine save area is always accepted, even after a forged one has been refused. */
static void restore(struct input *input, const struct rig_queue *queue, const struct rig_area *area)
{
	void *head = area->queue;
	g_autofree void *truth = g_memdup2(head, HEAD_SIZE);
	uint32_t result;

	for (uint32_t changes = take_below(input, 4); changes; changes--)
		forge(input, head);
	result = state_run(RVACCEL_STATE_RESTORE, queue->index, area);
	if (result == RVACCEL_RESULT_OK)
		return;
	g_assert_cmpuint(result, ==, RVACCEL_RESULT_BAD_FIELD);
	memcpy(head, truth, HEAD_SIZE);
	must_state(RVACCEL_STATE_RESTORE, queue, area);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint8_t zeroes[PAGE];
	struct input input = { data, size };
	struct rig_queue queue;
	struct rig_area area;

	bench_begin(&input);
	map_endless(&bench.space);
	queue = queue_open(&bench.space, BENCH_CORES, 2);
	area = area_alloc(BENCH_CORES);
	start_work(&input, &queue);

	for (uint32_t rounds = 1 + take_below(&input, 3); rounds; rounds--) {
		must_state(RVACCEL_STATE_SAVE, &queue, &area);
		recreate(&queue);
		restore(&input, &queue, &area);
		must_state(RVACCEL_STATE_RUN, &queue, &area);
		g_usleep(100);
	}
	bench_abandon(&queue);

	/* All that the work can reach is one page. */
	g_assert_cmpmem(rig.dram + FREE_DRAM - PAGE, PAGE, zeroes, PAGE);
	g_assert_cmpmem(rig.dram + FREE_DRAM + PAGE, PAGE, zeroes, PAGE);
	reg_write(RVACCEL_REG_INJECT, rvaccel_inject_encode(RVACCEL_INJECT_HANG_CORE, 0, 0));
	bench_end();
	return 0;
}
