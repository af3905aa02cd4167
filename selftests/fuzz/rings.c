// SPDX-License-Identifier: MIT
/* Descriptors: copies, lists, fills, sequences and kernels, in a fixed space. */
#include "arena.h"
#include "work.h"

#define MAX_SEGMENTS 6

/* Pages that join and pages that do not, a hole, and pages that cannot be written or read. */
static const struct {
	uint8_t patch, page, access;
} window[WINDOW_PAGES] = {
	{ 2, 0, R | W }, { 2, 1, R | W }, { 2, 2, R | W }, { 0, 1, R | W }, { 0, 2, R | W },
	{ 3, 3, R | W }, { 3, 1, R | W }, { 5, 3, R | W }, { 1, 3, R | W }, { 4, 0, R | W },
	{ 4, 1, R },	 { 0, 0, 0 },	  { 1, 1, W },	   { 5, 1, R },
};

struct list {
	uint64_t address;
	struct rvaccel_segment good[MAX_SEGMENTS];
};

static void map_window(void)
{
	for (size_t i = 0; i < WINDOW_PAGES; i++) {
		const struct patch *patch = &patches[window[i].patch];

		if (window[i].access)
			map_pages(&bench.space, FREE_ADDRESS + i * PAGE, patch->target,
				  patch->address + window[i].page * PAGE, PAGE, window[i].access);
	}
}

static struct rvaccel_segment take_segment(struct input *input)
{
	const uint64_t patch = patches[take_below(input, HOST_PATCHES)].address;
	const uint32_t offset = take_below(input, PATCH_SIZE);
	const uint32_t most = take_one_in(input, 2) ? PATCH_SIZE : 64;

	return (struct rvaccel_segment){
		.address = (take_one_in(input, 32) ? NOT_RAM : patch) + offset,
		.size = take_below(input, most),
	};
}

static struct rvaccel_segment take_defect(struct input *input, uint64_t here)
{
	const struct rvaccel_segment defects[] = {
		{ here, 0, RVACCEL_SEGMENT_LINK },
		{ here, 1, RVACCEL_SEGMENT_LINK },
		{ NOT_RAM, 0, RVACCEL_SEGMENT_LINK },
		{ here, 0, RVACCEL_SEGMENT_LINK | RVACCEL_SEGMENT_LAST },
		{ patches[0].address, PAGE, 1U << 31 },
		{ UINT64_MAX - 8, PAGE, 0 },
	};

	return TAKE_FROM(input, defects);
}

static uint64_t append(uint64_t address, struct rvaccel_segment segment)
{
	memcpy(ram_at(address), &segment, sizeof(segment));
	return address + sizeof(segment);
}

/* Perhaps turns the side into a list, which starts at any alignment near the end of a page. */
static struct place take_place(struct input *input, struct rvaccel_copy_side *side,
			       struct list *list)
{
	struct place place = { 0 };
	uint64_t next;
	bool defective;

	if (!take_one_in(input, 2))
		return place;
	place = (struct place){ list->good, 1 + take_below(input, MAX_SEGMENTS) };
	defective = take_one_in(input, 4);
	side->address = take_mostly_below(input, 128);
	side->list = next = list->address + PAGE - take_below(input, 64);

	for (size_t i = 0; i < place.segment_count; i++) {
		list->good[i] = take_segment(input);
		if (i == place.segment_count - 1 && !defective)
			list->good[i].flags = RVACCEL_SEGMENT_LAST;
		if (take_one_in(input, 4)) {
			const uint64_t link = next;

			next += sizeof(struct rvaccel_segment) + take_below(input, 64);
			append(link, (struct rvaccel_segment){ next, 0, RVACCEL_SEGMENT_LINK });
		}
		next = append(next, list->good[i]);
	}
	if (defective)
		append(next, take_defect(input, next));
	return place;
}

static void step(struct input *input, struct list *lists)
{
	struct rvaccel_descriptor descriptor;
	struct place to, from;
	struct work work;

	switch (take_below(input, 5)) {
	case 0:
		descriptor = take_copy(input);
		to = take_place(input, &descriptor.copy.destination, &lists[0]);
		from = take_place(input, &descriptor.copy.source, &lists[1]);
		predict_copy(&descriptor, &to, &from);
		break;
	case 1:
		descriptor = take_fill(input);
		predict_fill(&descriptor.fill);
		break;
	case 2:
		descriptor = take_pass(input);
		predict_pass((void *)bench.space.data, descriptor.sequence.transfer_count);
		break;
	default:
		take_work(input, &bench.queue, &work);
		arena_check_confined(work.descriptor, work.args);
		return;
	}
	arena_check(descriptor, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	struct list lists[2];

	bench_begin(&input);
	arena_begin();
	map_window();
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		lists[i].address = ram_alloc(2 * PAGE);
	for (int steps = 0; input.left && steps < MAX_STEPS; steps++)
		step(&input, lists);
	rig_reset();
	return 0;
}
