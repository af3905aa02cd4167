/* SPDX-License-Identifier: MIT */
/*
 * The threads of a block, which take turns on one core.
 *
 * One stack runs thread after thread until one of them waits. That one keeps the stack, and the
 * next stack goes on with the rest. Those that have waited then run in rounds, in order of rank.
 * Barriers complete only between rounds, when every thread that has not returned is waiting, so
 * nothing needs to count the threads that return. When all the lanes of a warp have met, they get
 * their next turns at once, while their stacks are still in the host's caches.
 */
#ifndef ACCEL_RUNTIME_THREAD_H
#define ACCEL_RUNTIME_THREAD_H

#include <accel/state.h>

/* What the first stack keeps below its thread, and what the others do. */
#define BLOCK_SIZE 976
#define BLOCK_PLACE_SIZE 160
/* Of sp in struct thread. */
#define THREAD_SP 48

#ifndef __ASSEMBLER__

#include <accel/device.h>

/* The phase of a thread that waits for other lanes. */
#define AFTER_WARP UINT64_MAX

/*
 * Runs the kernel for x and each index after it that is below the thread's row_end, which may change.
 * It keeps the thread's x and number up to date. accel-cc writes one for each kernel.
 */
typedef void kernel_row(const void *args, size_t x);

struct thread {
	struct __accel_thread place;
	void *sp; /* while it is not running */
	struct thread *next; /* of those that have waited; NULL until it has */
	uint64_t phase; /* the first of its block's in which it can run */

	/* What it asks of its warp. */
	uintptr_t operation;
	uint32_t mask, source;
	uint64_t value; /* becomes the answer */
};

/* The lanes of one warp that have asked the same, one after another. */
struct meeting {
	size_t warp;
	uintptr_t operation;
	uint32_t arrived;
	struct thread **first; /* the link to the first of them */
	uint32_t encores; /* turns that the warp has had out of order, one after another */
	struct thread *threads[ACCEL_WARP_SIZE];
	uint64_t values[ACCEL_WARP_SIZE];
	uint32_t sources[ACCEL_WARP_SIZE];
};

struct block {
	struct meeting meeting;
	size_t extent[3]; /* threads that run along each axis */
	uint64_t first_number; /* of its first thread, among the grid's */
	kernel_row *run_row;
	const void *args;

	struct thread *waited; /* and have not returned */
	struct thread *
		*turn; /* the link to the running thread, or the last if that has not waited */
	struct thread *unstarted; /* ready on the next stack, to go on with the block's threads */
	uint64_t phase; /* how many block barriers have completed */
	uint32_t count, last_count; /* of true predicates, at this barrier and at the last */
	uint32_t warp_waiters;
	bool yielded; /* in this round */
	bool has_met; /* lanes have their answers, and wait for the next round */
	struct thread *home; /* on the core's first stack */
	struct __accel_block place; /* last, so that it lies just below that thread */
};

_Static_assert(sizeof(struct thread) <= __ACCEL_THREAD_SIZE, "a thread fits above its stack");
_Static_assert(offsetof(struct thread, sp) == THREAD_SP, "switch.S saves sp there");
_Static_assert(1ULL << __ACCEL_STACK_SHIFT == RVACCEL_STACK_STRIDE, "sp names its stack");
_Static_assert(sizeof(struct block) <= BLOCK_SIZE, "a block fits below its first thread");
_Static_assert(sizeof(struct __accel_block) <= BLOCK_PLACE_SIZE, "and its place below the others");

static inline struct thread *this_thread(void)
{
	return (struct thread *)__accel_thread();
}

static inline struct block *block_of(const struct thread *thread)
{
	return (struct block *)((char *)thread->place.block - offsetof(struct block, place));
}

static inline size_t rank_of(const struct thread *thread)
{
	return thread->place.row_rank + thread->place.index[0];
}

/* These step through a box with x fastest, and return false at its end. */
static inline bool next_row(size_t *index, const size_t *size)
{
	if (++index[1] < size[1])
		return true;
	index[1] = 0;
	return ++index[2] < size[2];
}

static inline bool next_place(size_t *index, const size_t *size)
{
	if (++index[0] < size[0])
		return true;
	index[0] = 0;
	return next_row(index, size);
}

/* A fault reports gp, which tells the host the block and the thread. */
static inline void announce_thread(uint64_t number)
{
	__asm__ volatile("mv gp, %0" : : "r"(number));
}

/* switch.S. Both return when something switches back to this thread. */
void __accel_switch(void *sp);
void __accel_start_stack(struct thread *thread);

/* grid.c */
void __accel_run_threads(struct thread *thread);

/* thread.c */
void __accel_wait_slowly(struct thread *thread);
/* Takes the round back to a link, which leads to a thread that can run. */
void __accel_go_back(struct thread *thread, struct thread **link);
/* For a stack with no more threads to run. Returns, on the first stack only, when the block ends. */
void __accel_retire(struct thread *thread);

/* warp.c. Sets has_met if any thread can now run. */
void __accel_complete_warps(struct block *block);

/* The usual way through makes one visit to each of the two stacks, since a visit is what costs. */
static inline void wait_for(uint64_t phase)
{
	struct thread *thread = this_thread();
	struct block *block = block_of(thread);
	struct thread *next = thread->next;

	thread->phase = phase;
	if (next) {
		void *sp = *(void *volatile *)&next->sp;

		if (next->phase <= block->phase) {
			block->turn = &thread->next;
			__accel_switch(sp);
			return;
		}
	}
	__accel_wait_slowly(thread);
}

#endif /* __ASSEMBLER__ */
#endif
