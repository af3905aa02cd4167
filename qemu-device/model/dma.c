// SPDX-License-Identifier: MIT
/* The DMA engine: copies, fills and timestamps. It moves batches of equally spaced pieces. */
#include "device.h"

/* Effort is in bytes moved. This much lies between chances to be preempted. */
#define STEP_EFFORT (512U << 10)
#define LOOKUP_EFFORT RVACCEL_PAGE_SIZE
#define BATCH_EFFORT 256
#define MIN_PIECE_EFFORT 16

/* A fill copies from this much of its pattern, which stays in the host's fastest cache. */
#define TILE_SIZE 8192

/* What lasts for one turn. */
struct turn {
	struct worker *worker;
	struct space *space;
	struct dma_progress *dma;
	uint64_t effort;
	struct rv_range source_range;
	struct rv_range destination_range;
	const uint8_t *tile; /* a fill's pattern, over and over; NULL for a copy */
	uint64_t tile_size; /* a multiple of the pattern's, readable from any place in the first */
};

/* Finds the side's next byte, and lowers size to what follows it in the run and in the range. */
static uint8_t *locate(struct turn *turn, struct side *side, struct rv_range *range, uint64_t *size)
{
	const uint64_t address = walk_address(&side->walk);

	if (!range_holds(range, address)) {
		const uint32_t error = side_translate(turn->worker, turn->space, side, range);

		if (error && error != RV_ERROR_RETRY)
			turn->dma->fault = (struct rvaccel_fault){ .error = error,
								   .access = side->access,
								   .address = address };
		if (error)
			return NULL;
		turn->effort += LOOKUP_EFFORT;
	}
	*size = MIN(*size, MIN(walk_run_left(&side->walk), range_left(range, address)));
	return range_pointer(range, address);
}

/* The side's next pieces of a size that locate() allowed, as far as they lie in the range. */
static struct pieces pieces_in_range(const struct side *side, const struct rv_range *range,
				     uint64_t size)
{
	const uint64_t room = range_left(range, walk_address(&side->walk)) - size;
	struct pieces pieces = walk_pieces(&side->walk, size);

	if (pieces.count > 1 && pieces.stride)
		pieces.count = MIN(pieces.count, room / pieces.stride + 1);
	return pieces;
}

struct batch {
	uint8_t *to;
	const uint8_t *from;
	uint64_t to_stride;
	uint64_t from_stride;
	uint64_t count;
};

static inline __attribute__((always_inline)) void move_sized(struct batch batch, size_t size)
{
	for (uint64_t i = 0; i < batch.count; i++)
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

/* Returns false if the turn is over. */
static bool move_batch(struct turn *turn)
{
	struct dma_progress *dma = turn->dma;
	struct pieces from = { .count = UINT64_MAX }, to;
	uint64_t size = turn->tile ? turn->tile_size : STEP_EFFORT, effort;
	struct batch batch;

	if (turn->tile)
		batch.from = turn->tile + dma->destination.walk.offset % dma->pattern_size;
	else
		batch.from = locate(turn, &dma->source, &turn->source_range, &size);
	if (!batch.from)
		return false;
	batch.to = locate(turn, &dma->destination, &turn->destination_range, &size);
	if (!batch.to)
		return false;

	/* A fill's piece that is not whole patterns ends its run or its range, so none follows. */
	if (!turn->tile)
		from = pieces_in_range(&dma->source, &turn->source_range, size);
	to = pieces_in_range(&dma->destination, &turn->destination_range, size);
	effort = piece_effort(size, MAX(from.stride, to.stride));
	batch.from_stride = from.stride;
	batch.to_stride = to.stride;
	batch.count = MIN(MIN(from.count, to.count), STEP_EFFORT / effort);
	move(batch, size);

	if (!turn->tile)
		walk_advance(&dma->source.walk, size, batch.count);
	walk_advance(&dma->destination.walk, size, batch.count);
	dma->left -= size * batch.count;
	turn->effort += BATCH_EFFORT + effort * batch.count;
	return true;
}

/* Returns the tile's size. */
static uint64_t lay_tile(const struct dma_progress *dma, uint8_t *tile)
{
	const uint64_t most = MIN(dma->destination.walk.run_size, TILE_SIZE);
	const uint64_t size = most - most % dma->pattern_size;
	const uint64_t laid = size + dma->pattern_size;

	memcpy(tile, dma->pattern, dma->pattern_size);
	for (uint64_t done = dma->pattern_size; done < laid; done *= 2)
		memcpy(tile + done, tile, MIN(done, laid - done));
	return size;
}

static void dma_run(struct worker *worker, struct task *task)
{
	struct dma_progress *dma = &task->queue->progress.dma;
	struct turn turn = { .worker = worker, .space = task->queue->space, .dma = dma };
	uint8_t tile[TILE_SIZE + RVACCEL_MAX_PATTERN_SIZE];

	if (dma->pattern_size) {
		turn.tile = tile;
		turn.tile_size = lay_tile(dma, tile);
	}
	while (dma->left && move_batch(&turn)) {
		if (turn.effort < STEP_EFFORT)
			continue;
		turn.effort = 0;
		if (!worker_may_continue(worker))
			return;
	}
}

static bool dma_is_done(struct queue *queue)
{
	return !queue->progress.dma.left;
}

static void dma_settle(struct task *task)
{
	struct queue *queue = task->queue;

	if (queue->progress.dma.fault.error)
		queue_fail(queue, RVACCEL_NO_CORE, &queue->progress.dma.fault);
	else if (!dma_is_done(queue))
		scheduler_add(task);
}

static const struct task_ops dma_ops = { .run = dma_run, .settle = dma_settle };

/* The region has a span, so its bytes can be counted. */
static void dma_start(struct queue *queue, uint64_t size, const struct rvaccel_repeat *repeat)
{
	queue->progress.dma.left = size * MAX(repeat->rows, 1) * MAX(repeat->slices, 1);
	if (size) {
		queue->dma_task = (struct task){ .queue = queue, .ops = &dma_ops };
		scheduler_add(&queue->dma_task);
	}
}

static bool copy_begin(struct queue *queue)
{
	const __auto_type copy = &queue->progress.descriptor.copy;
	struct dma_progress *dma = &queue->progress.dma;

	*dma = (struct dma_progress){ 0 };
	if (!side_init(&dma->source, &copy->source, RVACCEL_ACCESS_READ, copy->size, &copy->repeat,
		       &copy->source_pitches) ||
	    !side_init(&dma->destination, &copy->destination, RVACCEL_ACCESS_WRITE, copy->size,
		       &copy->repeat, &copy->destination_pitches))
		return false;
	dma_start(queue, copy->size, &copy->repeat);
	return true;
}

static bool start_fill(struct queue *queue, const struct rvaccel_fill *fill)
{
	const struct rvaccel_copy_side place = { .address = fill->address };
	struct dma_progress *dma = &queue->progress.dma;

	*dma = (struct dma_progress){ .pattern_size = fill->pattern_size };
	memcpy(dma->pattern, fill->pattern, sizeof(dma->pattern));
	if (!side_init(&dma->destination, &place, RVACCEL_ACCESS_WRITE, fill->size, &fill->repeat,
		       &fill->pitches))
		return false;
	dma_start(queue, fill->size, &fill->repeat);
	return true;
}

static bool fill_begin(struct queue *queue)
{
	const struct rvaccel_fill *fill = &queue->progress.descriptor.fill;

	return rvaccel_fill_is_valid(fill) && start_fill(queue, fill);
}

/* The time is that at which the queue got here, however long the write waits for its turn. */
static bool timestamp_begin(struct queue *queue)
{
	const uint64_t now = rv_time_ns();
	struct rvaccel_fill fill = { .address = queue->progress.descriptor.timestamp.address,
				     .size = sizeof(now),
				     .pattern_size = sizeof(now) };

	memcpy(fill.pattern, &now, sizeof(now));
	return !(fill.address % sizeof(now)) && start_fill(queue, &fill);
}

const struct descriptor_kind copy_descriptor = {
	.size = G_SIZEOF_MEMBER(struct rvaccel_descriptor, copy),
	.begin = copy_begin,
	.is_done = dma_is_done,
};

const struct descriptor_kind fill_descriptor = {
	.size = G_SIZEOF_MEMBER(struct rvaccel_descriptor, fill),
	.begin = fill_begin,
	.is_done = dma_is_done,
};

const struct descriptor_kind timestamp_descriptor = {
	.size = G_SIZEOF_MEMBER(struct rvaccel_descriptor, timestamp),
	.begin = timestamp_begin,
	.is_done = dma_is_done,
};
