// SPDX-License-Identifier: MIT
/* Moves the bytes of every copy, fill and sequence, in batches of equally spaced pieces. */
#include "dma.h"

/* Cost is measured in bytes moved. A copy can be preempted after this much. */
#define STEP_COST (512U << 10)
#define LOOKUP_COST RVACCEL_PAGE_SIZE
#define BATCH_COST 256
#define MIN_PIECE_COST 16

/* A fill copies from this much of its pattern, which stays in the host's fastest cache. */
#define PATTERN_BUFFER_SIZE 8192

/* A fill's pattern, repeated. */
struct pattern_buffer {
	uint64_t size; /* whole patterns; this much can follow any offset in the first */
	uint8_t bytes[PATTERN_BUFFER_SIZE + RVACCEL_MAX_PATTERN_SIZE];
};

static bool find_range(struct dma_engine *engine, struct side *side, struct recent_ranges *recent)
{
	const uint64_t address = walk_address(&side->walk);
	struct rv_range range;
	uint32_t error;

	for (recent->current = 0; recent->current < RECENT_RANGES; recent->current++)
		if (range_holds(&recent->ranges[recent->current], address))
			return true;

	recent->current = recent->victim++ % RECENT_RANGES;
	engine->cost += LOOKUP_COST;
	error = side_translate(engine, side, &range);
	if (error)
		return dma_fail(engine, error, side->access, address);
	recent->ranges[recent->current] = range;
	return true;
}

/* Finds the side's next byte, and lowers size to what follows it in the run and in the range. */
static uint8_t *locate(struct dma_engine *engine, struct side *side, struct recent_ranges *recent,
		       uint64_t *size)
{
	const uint64_t address = walk_address(&side->walk);
	const struct rv_range *range;

	if (!range_holds(&recent->ranges[recent->current], address) &&
	    !find_range(engine, side, recent))
		return NULL;
	range = &recent->ranges[recent->current];
	*size = MIN(*size, MIN(walk_run_left(&side->walk), range_left(range, address)));
	return range_pointer(range, address);
}

static uint64_t distance(int64_t stride)
{
	return stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
}

/* The side's next pieces of a size that locate() allowed, as far as they lie in the range. */
static struct pieces pieces_in_range(const struct side *side, const struct recent_ranges *recent,
				     uint64_t size)
{
	const struct rv_range *range = &recent->ranges[recent->current];
	const uint64_t address = walk_address(&side->walk);
	struct pieces pieces = walk_pieces(&side->walk, size);
	const uint64_t room = pieces.stride < 0 ? address - range->start :
						  range_left(range, address) - size;

	if (pieces.count > 1 && pieces.stride)
		pieces.count = MIN(pieces.count, room / distance(pieces.stride) + 1);
	return pieces;
}

struct batch {
	uint8_t *to;
	const uint8_t *from;
	int64_t to_stride;
	int64_t from_stride;
	int64_t count;
};

static inline __attribute__((always_inline)) void move_sized(struct batch batch, size_t size)
{
	for (int64_t i = 0; i < batch.count; i++)
		memmove(batch.to + i * batch.to_stride, batch.from + i * batch.from_stride, size);
}

/* With a constant size, a piece is one load and one store. */
static void move(struct batch batch, size_t size)
{
	switch (size) {
	case 1:
		move_sized(batch, 1);
		break;
	case 2:
		move_sized(batch, 2);
		break;
	case 4:
		move_sized(batch, 4);
		break;
	case 8:
		move_sized(batch, 8);
		break;
	case 16:
		move_sized(batch, 16);
		break;
	default:
		move_sized(batch, size);
		break;
	}
}

/* A small piece costs the memory around it too: a cache line, or a page that is new to the host. */
static uint64_t piece_cost(uint64_t size, uint64_t stride)
{
	return MAX(size, CLAMP(stride, MIN_PIECE_COST, RVACCEL_PAGE_SIZE));
}

static bool move_batch(struct dma_engine *engine, struct dma_progress *dma,
		       const struct pattern_buffer *pattern)
{
	struct pieces from = { .count = UINT64_MAX }, to;
	uint64_t size = MIN(dma->left, pattern ? pattern->size : STEP_COST), cost, count;
	struct batch batch;

	if (pattern)
		batch.from = pattern->bytes + dma->destination.walk.offset % dma->pattern_size;
	else
		batch.from = locate(engine, &dma->source, &engine->sources, &size);
	if (!batch.from)
		return false;
	batch.to = locate(engine, &dma->destination, &engine->destinations, &size);
	if (!batch.to)
		return false;

	/* A fill's piece that is not whole patterns ends its run or its range, so none follows. */
	if (!pattern)
		from = pieces_in_range(&dma->source, &engine->sources, size);
	to = pieces_in_range(&dma->destination, &engine->destinations, size);
	cost = piece_cost(size, MAX(distance(from.stride), distance(to.stride)));
	count = MIN(MIN(from.count, to.count), MIN(STEP_COST / cost, dma->left / size));
	batch.from_stride = from.stride;
	batch.to_stride = to.stride;
	batch.count = (int64_t)count;
	move(batch, size);

	if (engine->traffic) {
		if (!pattern)
			engine->traffic->read[dma_memory_kind(engine, batch.from)] += size * count;
		engine->traffic->written[dma_memory_kind(engine, batch.to)] += size * count;
	}
	if (!pattern)
		walk_advance(&dma->source.walk, size, count);
	walk_advance(&dma->destination.walk, size, count);
	dma->left -= size * count;
	engine->cost += BATCH_COST + cost * count;
	return true;
}

static bool move_batches(struct dma_engine *engine, struct dma_progress *dma,
			 const struct pattern_buffer *pattern)
{
	engine->cost += BATCH_COST;
	do {
		if (engine->cost >= STEP_COST) {
			engine->cost = 0;
			if (!worker_may_continue(engine->worker))
				return false;
		}
		if (!dma->left)
			return true;
	} while (move_batch(engine, dma, pattern));
	return false;
}

static bool fill(struct dma_engine *engine, struct dma_progress *dma)
{
	const uint64_t most = MIN(dma->destination.walk.run_size, PATTERN_BUFFER_SIZE);
	struct pattern_buffer pattern;
	uint64_t laid;

	pattern.size = most - most % dma->pattern_size;
	laid = pattern.size + dma->pattern_size;
	memcpy(pattern.bytes, dma->pattern, dma->pattern_size);
	for (uint64_t done = dma->pattern_size; done < laid; done *= 2)
		memcpy(pattern.bytes + done, pattern.bytes, MIN(done, laid - done));
	return move_batches(engine, dma, &pattern);
}

/* Moves dma->left bytes. */
bool dma_run(struct dma_engine *engine, struct dma_progress *dma)
{
	return dma->pattern_size && dma->left ? fill(engine, dma) : move_batches(engine, dma, NULL);
}

/* Records a fault, unless the error only asks for a retry. Returns false. */
bool dma_fail(struct dma_engine *engine, uint32_t error, uint32_t access, uint64_t address)
{
	if (error != RV_ERROR_RETRY)
		engine->fault = (struct rvaccel_fault){ .error = error,
							.access = access,
							.address = address };
	return false;
}

enum rvaccel_memory_kind dma_memory_kind(const struct dma_engine *engine, const uint8_t *host)
{
	const struct model *model = engine->space->model;

	if ((uintptr_t)host - (uintptr_t)engine->vmem.host < engine->vmem.size)
		return RVACCEL_MEMORY_VMEM;
	if ((uintptr_t)host - (uintptr_t)model->host.dram < model->config.dram_size)
		return RVACCEL_MEMORY_DRAM;
	if ((uintptr_t)host - (uintptr_t)model->host.sram < RVACCEL_SRAM_SIZE)
		return RVACCEL_MEMORY_SRAM;
	return RVACCEL_MEMORY_HOST;
}
