// SPDX-License-Identifier: MIT
/* Mixed work that is saved, reset and restored at random moments, and areas that are then forged. */
#include "save/area.h"
#include "fixture.h"

#define MIX_CORES 3
#define MIX_ROUNDS 12
#define SHIFTS 60

/*
 * Each kind of DMA shifts a line of its own down by a byte, many times, through a buffer with gaps.
 * So a byte that is ever skipped, or moved from the wrong place, shows at the end.
 */
#define LINE_SIZE 0x10000
#define LINE(queue) (DATA + 0x10000 + 0x40000 * (queue))
#define SPREAD(queue) (LINE(queue) + 0x11000)
#define TABLE(queue) (DATA + 0x1000 + 0x100 * (queue))
#define SCRIPT (DATA + 0xd0000)

enum {
	COPIER,
	PASSER,
	CHANNELLER,
	MIXER,
	FOLLOWER,
	QUEUES
};

/* Where a save can find work. The lower bits are for an enum rvaccel_core_state each. */
enum moment {
	MID_COPY = 1 << RVACCEL_CORE_HUNG,
	MID_PASS = MID_COPY << 1,
	MID_STEP = MID_COPY << 2,
	MID_POISON = MID_COPY << 3,
	WAITING = MID_COPY << 4,
	EVERY_MOMENT = (MID_COPY << 5) - 1,
};

static const uint16_t core_counts[QUEUES] = { [CHANNELLER] = 1, [MIXER] = MIX_CORES };

struct work {
	GRand *random;
	struct rig_space space;
	struct rig_queue queues[QUEUES];
	struct rig_area areas[QUEUES];
	uint8_t line[LINE_SIZE + 1];
	uint32_t shifts[PASSER + 1];
	uint32_t interrupts[MIX_CORES];
	uint32_t texts[MIX_CORES];
	uint32_t moments;
};

static void *at(const struct work *work, uint64_t address)
{
	return rig.dram + work->space.dram + address;
}

static void write_table(const struct work *work, uint32_t queue, uint64_t spread)
{
	const struct rvaccel_transfer_side packed = { LINE(queue),
						      { 256, 4096 },
						      { 16, 16, 1 },
						      1,
						      0 };
	const struct rvaccel_transfer_side gapped = { spread, { 520, 8400 }, { 16, 16, 1 }, 2, 0 };
	struct rvaccel_transfer *table = at(work, TABLE(queue));
	const bool steps = queue == CHANNELLER;

	table[0] = (struct rvaccel_transfer){
		1, 256, steps ? RVACCEL_MODE_DIM2 : 0, RVACCEL_TRANSFER_POISON, packed, gapped
	};
	table[1] = (struct rvaccel_transfer){
		1, 256, steps ? RVACCEL_MODE_DIM1 : 0, RVACCEL_TRANSFER_POISON, gapped, packed
	};
	/* The channel gets its byte of offset by an update. */
	table[0].source.address += !steps;
}

static void add_step(GArray *script, uint64_t operation, uint64_t rs1, uint64_t rs2)
{
	g_array_append_vals(script, ((uint64_t[]){ operation, rs1, rs2 }), 3);
}

/* Passes take turns to shift and not to, by an update that is held during the pass before. */
static void launch_channeller(struct work *work)
{
	g_autoptr(GArray) script = g_array_new(false, false, sizeof(uint64_t));

	add_step(script, RVACCEL_INSN_DMA_OPEN, TABLE(CHANNELLER), 2);
	for (uint32_t i = 0; i < 2 * SHIFTS; i++) {
		add_step(script, RVACCEL_INSN_DMA_FLUSH, 1, 0);
		add_step(script, RVACCEL_INSN_DMA_UPDATE, 1, LINE(CHANNELLER) + !(i % 2));
		for (uint32_t step = 0; step < 16; step++) {
			add_step(script, RVACCEL_INSN_DMA_SYNC, 1, 0);
			add_step(script, RVACCEL_INSN_DMA_TRIGGER, 1, 0);
		}
		add_step(script, RVACCEL_INSN_DMA_SYNC, 1, 0);
	}
	add_step(script, RVACCEL_INSN_DMA_CLOSE, 1, 0);
	memcpy(at(work, SCRIPT), script->data, script->len * sizeof(uint64_t));
	launch(&work->queues[CHANNELLER], KERNEL_DMA, SCRIPT, script->len / 3);
}

static void begin(struct work *work)
{
	struct rig_queue *queues = work->queues;

	rig_reset();
	rig_enable(CORES + 1);
	*work = (struct work){ .random = work->random, .moments = work->moments };
	space_open(&work->space);
	for (uint32_t i = 0; i < QUEUES; i++) {
		queues[i] = queue_open(&work->space, core_counts[i], 4);
		work->areas[i] = area_alloc(core_counts[i]);
	}
	randomise(work->random, work->line, sizeof(work->line));
	for (uint32_t i = COPIER; i <= CHANNELLER; i++)
		memcpy(at(work, LINE(i)), work->line, sizeof(work->line));
	write_table(work, PASSER, SPREAD(PASSER));
	write_table(work, CHANNELLER, RVACCEL_APERTURE_VMEM);

	launch_channeller(work);
	launch(&queues[MIXER], KERNEL_MIX, DATA, MIX_ROUNDS);
	submit(&queues[FOLLOWER], wait_for(queues[MIXER].timeline, 1), NULL);
	submit(&queues[FOLLOWER], copy(DATA + PAGE / 2, DATA, PAGE / 2), NULL);
}

static bool has_room(const struct rig_queue *queue)
{
	return queue->doorbell + 2 - (uint32_t)LOAD(queue->status->completed) <= RING_SIZE;
}

static void submit_shifts(struct work *work)
{
	struct rvaccel_descriptor out = copy(SPREAD(COPIER), LINE(COPIER) + 1, 1);
	struct rvaccel_descriptor back = copy(LINE(COPIER), SPREAD(COPIER), 1);

	out.copy.repeat = back.copy.repeat = (struct rvaccel_repeat){ 256, 256 };
	out.copy.source_pitches = back.copy.destination_pitches =
		(struct rvaccel_pitches){ 1, 256 };
	out.copy.destination_pitches = back.copy.source_pitches =
		(struct rvaccel_pitches){ 2, 520 };
	for (; work->shifts[COPIER] < SHIFTS && has_room(&work->queues[COPIER]);
	     work->shifts[COPIER]++) {
		submit(&work->queues[COPIER], out, NULL);
		submit(&work->queues[COPIER], back, NULL);
	}
	for (; work->shifts[PASSER] < SHIFTS && has_room(&work->queues[PASSER]);
	     work->shifts[PASSER]++)
		submit(&work->queues[PASSER], pass(TABLE(PASSER), 2), NULL);
}

static uint64_t mix_sum(uint64_t core, uint32_t rounds)
{
	uint64_t state = core, sum = 0;

	while (rounds--) {
		for (uint32_t i = 0; i < MIX_STEPS; i++)
			state = 5 * state + 1;
		sum += state;
	}
	return sum;
}

static void take_events(struct work *work)
{
	struct rig_queue *queue = &work->queues[MIXER];

	while (has_event(queue)) {
		const struct rvaccel_event event = next_event(queue);
		uint64_t sum;

		if (event.kind == RVACCEL_EVENT_SOFTWARE) {
			g_assert_cmpuint(event.code, ==,
					 MIX_ROUNDS - work->interrupts[event.core]++);
			reg_write(RVACCEL_REG_RESUME,
				  rvaccel_resume_encode(queue->index, event.core));
			continue;
		}
		g_assert_cmpuint(event.kind, ==, RVACCEL_EVENT_TEXT);
		g_assert_cmpuint(++work->texts[event.core], ==, work->interrupts[event.core]);
		memcpy(&sum, event.text, sizeof(sum));
		g_assert_cmpuint(sum, ==, mix_sum(event.core, work->texts[event.core]));
	}
}

static struct area parts(const struct work *work, uint32_t queue)
{
	return area_parts(core_counts[queue], work->areas[queue].queue);
}

static void note_moments(struct work *work)
{
	const struct area_channel *channel = &parts(work, CHANNELLER).cores[0].channels[0];
	const uint64_t left = parts(work, COPIER).queue->dma_left;

	for (uint32_t i = 0; i < MIX_CORES; i++)
		work->moments |= 1 << work->areas[MIXER].cores[i].state;
	if (left && left < LINE_SIZE)
		work->moments |= MID_COPY;
	if (parts(work, PASSER).queue->sequence.cursor.left % LINE_SIZE)
		work->moments |= MID_PASS;
	if (channel->sequence.cursor.in_part)
		work->moments |= MID_STEP;
	if (channel->state == CHANNEL_POISONING)
		work->moments |= MID_POISON;
	if (work->areas[FOLLOWER].queue->flags & RVACCEL_SAVED_ACTIVE)
		work->moments |= WAITING;
}

static void for_all(struct work *work, uint32_t operation, bool with_area)
{
	for (uint32_t i = 0; i < QUEUES; i++)
		must_state(operation, &work->queues[i], with_area ? &work->areas[i] : NULL);
}

/* Registers are written while the queues are stopped, both before the save and after the restore. */
static void suspend(struct work *work)
{
	for_all(work, RVACCEL_STATE_SAVE, false);
	if (below(work->random, 2))
		take_events(work);
	for_all(work, RVACCEL_STATE_SAVE, true);
	note_moments(work);
	power_cycle(&work->space, work->queues, QUEUES);
	for_all(work, RVACCEL_STATE_RESTORE, true);
	submit_shifts(work);
	for_all(work, RVACCEL_STATE_RUN, false);
}

static bool is_done(const struct work *work)
{
	for (uint32_t i = 0; i < QUEUES; i++)
		if (!is_finished(&work->queues[i]))
			return false;
	return work->shifts[COPIER] == SHIFTS && work->shifts[PASSER] == SHIFTS;
}

static void check_results(struct work *work)
{
	const uint64_t *results = at(work, DATA + PAGE / 2);
	const uint64_t claims = (uint64_t)MIX_CORES * MIX_ROUNDS;
	uint64_t claimed = 0;

	for (uint32_t i = 0; i < QUEUES; i++)
		g_assert_cmpuint(finish(&work->queues[i]), ==, 0);
	for (uint32_t i = 0; i < SHIFTS; i++)
		memmove(work->line, work->line + 1, LINE_SIZE);
	for (uint32_t i = COPIER; i <= CHANNELLER; i++)
		g_assert_cmpmem(at(work, LINE(i)), LINE_SIZE, work->line, LINE_SIZE);

	for (uint32_t core = 0; core < MIX_CORES; core++, results += MIX_RESULTS) {
		g_assert_cmpuint(work->interrupts[core], ==, MIX_ROUNDS);
		g_assert_cmpuint(results[0], ==, mix_sum(core, MIX_ROUNDS));
		g_assert_cmpuint(results[1], ==, MIX_ROUNDS);
		g_assert_cmpuint(results[2], ==, 1);
		claimed += results[3];
	}
	g_assert_cmpuint(claimed, ==, claims * (claims - 1) / 2);
}

FIXTURE(suspend)
{
	struct work work;
};

FIXTURE_VARIANT(suspend)
{
	uint32_t threads;
	bool scattered;
};

FIXTURE_VARIANT_ADD(suspend, flat_three_threads){ 3, false };
FIXTURE_VARIANT_ADD(suspend, scattered_one_thread){ 1, true };

FIXTURE_SETUP(suspend)
{
	rig_create(variant->threads, NULL, variant->scattered);
	self->work.random = g_rand_new_with_seed(variant->threads);
}

FIXTURE_TEARDOWN(suspend)
{
	g_rand_free(self->work.random);
	rig_destroy();
}

/* The work is repeated until saves have found it at every kind of moment. */
TEST_F(suspend, results_are_exact)
{
	struct work *work = &self->work;

	while (work->moments != EVERY_MOMENT) {
		begin(work);
		while (!is_done(work)) {
			submit_shifts(work);
			g_usleep(below(work->random, 500));
			if (below(work->random, 2))
				take_events(work);
			else
				suspend(work);
		}
		check_results(work);
	}
}

/* Changes a byte of the head, most often one that means something. */
static void forge(struct work *work, uint32_t queue)
{
	const size_t size = AREA_QUEUE_SIZE + core_counts[queue] * AREA_CORE_HEAD_SIZE;
	uint8_t *head = (uint8_t *)work->areas[queue].queue;
	size_t offset = below(work->random, size);

	while (!head[offset] && below(work->random, 20000))
		offset = below(work->random, size);
	head[offset] ^= 1 << below(work->random, 8);
}

TEST_F(suspend, forged_areas_are_refused_or_run_and_can_be_destroyed)
{
	struct work *work = &self->work;
	uint32_t accepted = 0, refused = 0;

	while (accepted < 40 || refused < 40) {
		begin(work);
		submit_shifts(work);
		g_usleep(below(work->random, 3000));
		for_all(work, RVACCEL_STATE_SAVE, true);
		power_cycle(&work->space, work->queues, QUEUES);
		for (uint32_t i = 0; i < QUEUES; i++) {
			uint32_t result;

			forge(work, i);
			result = state_run(RVACCEL_STATE_RESTORE, i, &work->areas[i]);
			ASSERT_TRUE(result == RVACCEL_RESULT_OK ||
				    result == RVACCEL_RESULT_BAD_FIELD);
			accepted += result == RVACCEL_RESULT_OK;
			refused += result != RVACCEL_RESULT_OK;
		}
		for_all(work, RVACCEL_STATE_RUN, false);
		g_usleep(3000);
		for (uint32_t i = 0; i < QUEUES; i++)
			ASSERT_EQ(RVACCEL_RESULT_OK,
				  queue_command(&work->queues[i], RVACCEL_COMMAND_QUEUE_DESTROY));
	}
}

TEST_HARNESS_MAIN
