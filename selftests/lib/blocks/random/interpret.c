// SPDX-License-Identifier: MIT
/*
 * The reference. Each step runs one instruction for the lanes of a warp that are least far through
 * the source and do not wait, so lanes reconverge as early as the source allows.
 */
#include "program.h"

#define for_each_lane(lane, set)                                    \
	for (unsigned int lane = 0; lane < ACCEL_WARP_SIZE; lane++) \
		if ((set) >> lane & 1)

struct frame {
	const struct function *function;
	unsigned int next; /* stays at a call or a wait until that is over */
	uint32_t variables[MAX_VARIABLES], own[PRIVATE_WORDS], *outer, *pointed;
};

struct thread {
	uint32_t rank, by_value[PRIVATE_WORDS];
	uint32_t value, operand, mask; /* of the current instruction */
	struct frame frames[MAX_CALL_DEPTH + 1], *frame;
};

struct warp {
	uint32_t alive, waiting;
	struct thread lanes[ACCEL_WARP_SIZE];
};

struct block {
	struct arguments arguments;
	struct accel_dim3 size;
	uint32_t index, threads, warp_count, *output;
	uint32_t shared[SHARED_ARRAYS][ACCEL_MAX_BLOCK_THREADS];
	struct warp *warps;
};

static uint32_t evaluate(struct block *block, struct thread *thread, const struct expression *e);

static uint32_t *locate(struct block *block, struct thread *thread, const struct expression *e)
{
	const uint32_t index = evaluate(block, thread, e->operands[0]);

	if (e->term == VARIABLE)
		return &thread->frame->variables[e->number];
	switch (e->number) {
	case INPUT:
		return &block->arguments.input[index];
	case OUTPUT:
		return &block->output[thread->rank];
	case OWN:
		return &thread->frame->own[index];
	case OUTER:
		return &thread->frame->outer[index];
	case POINTED:
		return &thread->frame->pointed[index];
	default:
		return &block->shared[e->number][index];
	}
}

/* An operand that is absent is zero. */
static uint32_t evaluate(struct block *block, struct thread *thread, const struct expression *e)
{
	uint32_t a, b;

	if (!e)
		return 0;
	if (e->term == VARIABLE || e->term == ELEMENT)
		return *locate(block, thread, e);
	a = evaluate(block, thread, e->operands[0]);
	b = evaluate(block, thread, e->operands[1]);
	switch (e->term) {
	case ARGUMENT:
		return block->arguments.scalar;
	case BLOCK:
		return block->index;
	case THREADS:
		return block->threads;
	case WARP:
		return thread->rank / ACCEL_WARP_SIZE;
	case RANK:
		return thread->rank;
	case LANE:
		return thread->rank % ACCEL_WARP_SIZE;
	case INDEX_X:
		return thread->rank % block->size.x;
	case INDEX_Y:
		return thread->rank / block->size.x % block->size.y;
	case INDEX_Z:
		return thread->rank / block->size.x / block->size.y;
	case ADD:
		return a + b;
	case SUBTRACT:
		return a - b;
	case MULTIPLY:
		return a * b;
	case XOR:
		return a ^ b;
	case OR:
		return a | b;
	case AND:
		return a & b;
	case DIVIDE:
		return a / b;
	case REMAINDER:
		return a % b;
	case SHIFT_RIGHT:
		return a >> b;
	case LESS:
		return a < b;
	case EQUAL:
		return a == b;
	case BOTH:
		return a && b;
	case EITHER:
		return a || b;
	case CHOICE:
		return a ? b : evaluate(block, thread, e->operands[2]);
	default:
		return e->number;
	}
}

static const struct instruction *current(const struct thread *thread)
{
	return &g_array_index(thread->frame->function->instructions, struct instruction,
			      thread->frame->next);
}

static void finish(struct block *block, struct thread *thread, uint32_t result)
{
	if (current(thread)->result)
		*locate(block, thread, current(thread)->result) = result;
	thread->frame->next++;
}

static void jump(struct thread *thread, unsigned int label)
{
	thread->frame->next = g_array_index(thread->frame->function->labels, unsigned int, label);
}

static void enter(struct thread *thread, struct frame *frame, const struct function *function,
		  uint32_t *outer)
{
	*frame = (struct frame){ .function = function,
				 .variables = { thread->value, thread->operand },
				 .outer = outer,
				 .pointed = frame->own };
	thread->frame = frame;
}

static void execute(struct block *block, struct warp *warp, unsigned int lane, uint32_t together)
{
	struct thread *thread = &warp->lanes[lane];
	struct frame *frame = thread->frame;
	const struct instruction *instruction = current(thread);

	switch (instruction->operation) {
	case ASSIGN:
		finish(block, thread, thread->value);
		break;
	case ATOMIC_ADD:
		block->shared[LANE_ARRAY][thread->operand] += thread->value;
		frame->next++;
		break;
	case POINT:
		frame->pointed = thread->value ? frame->own : frame->outer;
		frame->next++;
		break;
	case JUMP_UNLESS:
		if (thread->value)
			frame->next++;
		else
			jump(thread, instruction->label);
		break;
	case JUMP:
	case SWITCH:
		jump(thread, instruction->label + thread->value);
		break;
	case CALL:
		enter(thread, frame + 1, instruction->callee, frame->own);
		break;
	case RETURN:
		if (frame == thread->frames) {
			warp->alive &= ~(1U << lane);
		} else {
			thread->frame--;
			finish(block, thread, thread->value);
		}
		break;
	case ACTIVE_MASK:
		finish(block, thread, together);
		break;
	default:
		warp->waiting |= 1U << lane;
	}
}

/* Negative if the first thread is less far through the source than the second. */
static int compare_progress(const struct thread *first, const struct thread *second)
{
	const struct frame *a = first->frames, *b = second->frames;

	while (a->next == b->next && a != first->frame && b != second->frame)
		a++, b++;
	if (a->next != b->next)
		return a->next < b->next ? -1 : 1;
	return (a != first->frame) - (b != second->frame);
}

static void step(struct block *block, struct warp *warp)
{
	const struct thread *last = NULL;
	uint32_t together = 0;

	for_each_lane(lane, warp->alive & ~warp->waiting) {
		const int order = last ? compare_progress(&warp->lanes[lane], last) : -1;

		if (order < 0) {
			last = &warp->lanes[lane];
			together = 0;
		}
		together |= (uint32_t)(order <= 0) << lane;
	}
	/* All the lanes read before any writes. */
	for_each_lane(lane, together) {
		struct thread *thread = &warp->lanes[lane];

		thread->value = evaluate(block, thread, current(thread)->value);
		thread->operand = evaluate(block, thread, current(thread)->operand);
		thread->mask = evaluate(block, thread, current(thread)->mask);
	}
	for_each_lane(lane, together)
		execute(block, warp, lane, together);
}

static uint32_t warp_result(const struct warp *warp, uint32_t members, int lane)
{
	const struct instruction *instruction = current(&warp->lanes[lane]);
	const int width = instruction->width, operand = warp->lanes[lane].operand;
	const int start = lane / width * width;
	uint32_t ballot = 0;
	int source;

	for_each_lane(voter, members)
		ballot |= (uint32_t)(warp->lanes[voter].value != 0) << voter;
	switch (instruction->operation) {
	case ANY:
		return ballot != 0;
	case ALL:
		return ballot == members;
	case SHUFFLE:
		source = start + operand % width;
		break;
	case SHUFFLE_UP:
		source = lane - operand >= start ? lane - operand : lane;
		break;
	case SHUFFLE_DOWN:
		source = lane + operand;
		break;
	case SHUFFLE_XOR:
		source = lane ^ operand;
		break;
	default:
		return ballot;
	}
	return warp->lanes[source < start + width && members >> source & 1 ? source : lane].value;
}

/* Completes the leader's warp call, if all the lanes that it waits for have made the same one. */
static void meet_in_warp(struct block *block, struct warp *warp, const struct thread *leader)
{
	const enum operation operation = current(leader)->operation;
	const uint32_t members = leader->mask & warp->alive;

	if (operation < WARP_BARRIER || members & ~warp->waiting)
		return;
	for_each_lane(lane, members)
		if (current(&warp->lanes[lane])->operation != operation ||
		    warp->lanes[lane].mask != leader->mask)
			return;
	for_each_lane(lane, members)
		finish(block, &warp->lanes[lane], warp_result(warp, members, lane));
	warp->waiting &= ~members;
}

static void run_warp(struct block *block, struct warp *warp)
{
	while (warp->alive & ~warp->waiting) {
		step(block, warp);
		for_each_lane(lane, warp->waiting)
			meet_in_warp(block, warp, &warp->lanes[lane]);
	}
}

/* Completes the block barrier. Returns whether any thread was there. */
static bool meet_in_block(struct block *block)
{
	struct warp *const end = block->warps + block->warp_count;
	uint32_t arrived = 0, count = 0;

	for (struct warp *warp = block->warps; warp < end; warp++) {
		for_each_lane(lane, warp->waiting) {
			/* Otherwise the generator has made a kernel that deadlocks. */
			g_assert(current(&warp->lanes[lane])->operation < WARP_BARRIER);
			count += warp->lanes[lane].value != 0;
			arrived++;
		}
	}
	for (struct warp *warp = block->warps; warp < end; warp++) {
		for_each_lane(lane, warp->waiting) {
			const enum operation operation = current(&warp->lanes[lane])->operation;

			finish(block, &warp->lanes[lane],
			       operation == BLOCK_AND ? count == arrived :
			       operation == BLOCK_OR  ? count != 0 :
							count);
		}
		warp->waiting = 0;
	}
	return arrived;
}

void interpret_block(const struct kernel *kernel, const struct arguments *arguments, uint32_t index,
		     struct accel_dim3 size, struct accel_dim3 extent, uint32_t *output)
{
	struct block block = { .arguments = *arguments,
			       .size = size,
			       .index = index,
			       .threads = size.x * size.y * size.z,
			       .output = output };

	block.warp_count = (block.threads + ACCEL_WARP_SIZE - 1) / ACCEL_WARP_SIZE;
	block.warps = g_new0(struct warp, block.warp_count);
	for (uint32_t rank = 0; rank < block.threads; rank++) {
		struct warp *warp = &block.warps[rank / ACCEL_WARP_SIZE];
		struct thread *thread = &warp->lanes[rank % ACCEL_WARP_SIZE];

		if (rank % size.x >= extent.x || rank / size.x % size.y >= extent.y ||
		    rank / size.x / size.y >= extent.z)
			continue;
		warp->alive |= 1U << rank % ACCEL_WARP_SIZE;
		thread->rank = rank;
		memcpy(thread->by_value, arguments->by_value, sizeof(thread->by_value));
		enter(thread, thread->frames, kernel->function, thread->by_value);
	}
	do {
		for (uint32_t i = 0; i < block.warp_count; i++)
			run_warp(&block, &block.warps[i]);
	} while (meet_in_block(&block));
	g_free(block.warps);
}
