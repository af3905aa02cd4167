// SPDX-License-Identifier: MIT
/* Moves the bytes of every copy, fill and sequence, in batches of equally spaced pieces. */
#include "device.h"

/* Effort is in bytes moved. This much lies between chances to be preempted. */
#define STEP_EFFORT (512U << 10)
#define LOOKUP_EFFORT RVACCEL_PAGE_SIZE
#define BATCH_EFFORT 256
#define MIN_PIECE_EFFORT 16

/* A fill copies from this much of its pattern, which stays in the host's fastest cache. */
#define SWATCH_SIZE 8192

/* A fill's pattern, over and over. */
struct swatch {
	uint64_t size; /* a multiple of the pattern's, readable from any place in the first */
	uint8_t bytes[SWATCH_SIZE + RVACCEL_MAX_PATTERN_SIZE];
};

static bool find_range(struct mover *mover, struct side *side, struct recent_ranges *recent)
{
	const uint64_t address = walk_address(&side->walk);
	struct rv_range range;
	uint32_t error;

	for (recent->current = 0; recent->current < RECENT_RANGES; recent->current++)
		if (range_holds(&recent->ranges[recent->current], address))
			return true;

	recent->current = recent->victim++ % RECENT_RANGES;
	mover->effort += LOOKUP_EFFORT;
	error = side_translate(mover, side, &range);
	if (error)
		return mover_fail(mover, error, side->access, address);
	recent->ranges[recent->current] = range;
	return true;
}

/* Finds the side's next byte, and lowers size to what follows it in the run and in the range. */
static uint8_t *locate(struct mover *mover, struct side *side, struct recent_ranges *recent,
		       uint64_t *size)
{
	const uint64_t address = walk_address(&side->walk);
	const struct rv_range *range;

	if (!range_holds(&recent->ranges[recent->current], address) &&
	    !find_range(mover, side, recent))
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
static uint64_t piece_effort(uint64_t size, uint64_t stride)
{
	return MAX(size, CLAMP(stride, MIN_PIECE_EFFORT, RVACCEL_PAGE_SIZE));
}

static bool move_batch(struct mover *mover, struct dma_progress *dma, const struct swatch *swatch)
{
	struct pieces from = { .count = UINT64_MAX }, to;
	uint64_t size = MIN(dma->left, swatch ? swatch->size : STEP_EFFORT), effort, count;
	struct batch batch;

	if (swatch)
		batch.from = swatch->bytes + dma->destination.walk.offset % dma->pattern_size;
	else
		batch.from = locate(mover, &dma->source, &mover->sources, &size);
	if (!batch.from)
		return false;
	batch.to = locate(mover, &dma->destination, &mover->destinations, &size);
	if (!batch.to)
		return false;

	/* A fill's piece that is not whole patterns ends its run or its range, so none follows. */
	if (!swatch)
		from = pieces_in_range(&dma->source, &mover->sources, size);
	to = pieces_in_range(&dma->destination, &mover->destinations, size);
	effort = piece_effort(size, MAX(distance(from.stride), distance(to.stride)));
	count = MIN(MIN(from.count, to.count), MIN(STEP_EFFORT / effort, dma->left / size));
	batch.from_stride = from.stride;
	batch.to_stride = to.stride;
	batch.count = (int64_t)count;
	move(batch, size);

	if (mover->traffic) {
		if (!swatch)
			mover->traffic->read[profile_memory_kind(mover, batch.from)] +=
				size * count;
		mover->traffic->written[profile_memory_kind(mover, batch.to)] += size * count;
	}
	if (!swatch)
		walk_advance(&dma->source.walk, size, count);
	walk_advance(&dma->destination.walk, size, count);
	dma->left -= size * count;
	mover->effort += BATCH_EFFORT + effort * count;
	return true;
}

static bool move_batches(struct mover *mover, struct dma_progress *dma, const struct swatch *swatch)
{
	mover->effort += BATCH_EFFORT;
	do {
		if (mover->effort >= STEP_EFFORT) {
			mover->effort = 0;
			if (!worker_may_continue(mover->worker))
				return false;
		}
		if (!dma->left)
			return true;
	} while (move_batch(mover, dma, swatch));
	return false;
}

static bool fill(struct mover *mover, struct dma_progress *dma)
{
	const uint64_t most = MIN(dma->destination.walk.run_size, SWATCH_SIZE);
	struct swatch swatch;
	uint64_t laid;

	swatch.size = most - most % dma->pattern_size;
	laid = swatch.size + dma->pattern_size;
	memcpy(swatch.bytes, dma->pattern, dma->pattern_size);
	for (uint64_t done = dma->pattern_size; done < laid; done *= 2)
		memcpy(swatch.bytes + done, swatch.bytes, MIN(done, laid - done));
	return move_batches(mover, dma, &swatch);
}

/* Moves dma->left bytes. */
bool mover_run(struct mover *mover, struct dma_progress *dma)
{
	return dma->pattern_size && dma->left ? fill(mover, dma) : move_batches(mover, dma, NULL);
}

/* Takes an error from a translation. */
bool mover_fail(struct mover *mover, uint32_t error, uint32_t access, uint64_t address)
{
	if (error != RV_ERROR_RETRY)
		mover->fault = (struct rvaccel_fault){ .error = error,
						       .access = access,
						       .address = address };
	return false;
}
