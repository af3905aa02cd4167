/* SPDX-License-Identifier: MIT */
/*
 * The threads of a block, when they take turns on stacks. loops.h has the other way.
 *
 * A stack runs thread after thread until a thread waits. That thread keeps the stack, and the next
 * stack goes on with the remaining threads. The threads that have waited form a list in order of
 * rank; a round gives each runnable thread in that list one turn. Barriers complete only between
 * rounds, when every thread that has not returned is waiting, so nothing needs to count the threads
 * that return. When all the lanes of a warp have reached a warp operation, they get their next
 * turns at once, while their stacks are still in the host's caches.
 *
 * Profiles tell barrier time by the names of the out-of-line functions in thread.c and warp.c, also
 * in programs that are already compiled, so those functions and files keep their names.
 */
#ifndef ACCEL_RUNTIME_THREAD_H
#define ACCEL_RUNTIME_THREAD_H

#include "state.h"

/* Bytes below struct thread: a struct block on the first stack, a block_place on the others. */
#define BLOCK_SIZE 992
#define BLOCK_PLACE_SIZE 160
/* The offset of sp in struct thread. */
#define THREAD_SP 56

#ifndef __ASSEMBLER__

#include "meeting.h"

/* The phase of a thread that waits for other lanes. */
#define WAITING_FOR_WARP UINT64_MAX

struct thread {
	struct thread_place place;
	void *sp; /* while it is not running */
	struct thread *next; /* in the list of waiters; NULL until this thread has waited */
	uint64_t phase; /* the thread can run once its block reaches this phase */

	/* The warp operation that the thread waits in. */
	enum wait_kind operation;
	uint32_t mask, source;
	uint64_t value; /* the operand, and then the result */
};

/* The lanes of one warp that have reached the same warp operation in consecutive turns. */
struct meeting {
	size_t warp;
	enum wait_kind operation;
	uint32_t arrived;
	struct thread **first; /* the link to the first lane that arrived */
	uint32_t extra_turns; /* consecutive turns that the warp has had ahead of the round */
	struct thread *threads[ACCEL_WARP_SIZE];
	uint64_t values[ACCEL_WARP_SIZE];
	uint32_t sources[ACCEL_WARP_SIZE];
};

struct block {
	struct meeting meeting;
	size_t extent[3]; /* threads that run along each axis */
	uint64_t first_number; /* the grid-wide number of the block's first thread */
	kernel_row *run_row;
	const void *args;

	struct thread *waiters; /* the list of threads that have waited and not yet returned */
	/* The link to the running thread, or the list's last link if it has not waited yet. */
	struct thread **turn;
	struct thread *unstarted; /* ready on the next stack to run the remaining threads */
	uint64_t phase; /* how many block barriers have completed */
	uint32_t count, last_count; /* true predicates at this barrier, and at the previous one */
	uint32_t warp_waiters;
	uint32_t polls;
	bool polled, yielded; /* some thread has, in this round */
	bool warp_completed; /* some lanes have their results, and wait for the next round */
	struct thread *first_thread; /* the thread on the core's first stack */
	struct block_place place; /* last, so that it lies just below first_thread */
};

_Static_assert(sizeof(struct thread) <= THREAD_SIZE, "a thread fits above its stack");
_Static_assert(offsetof(struct thread, sp) == THREAD_SP, "switch.S saves sp there");
_Static_assert(1ULL << STACK_SHIFT == RVACCEL_STACK_STRIDE, "sp names its stack");
_Static_assert(sizeof(struct block) <= BLOCK_SIZE, "a block fits below its first thread");
_Static_assert(sizeof(struct block_place) <= BLOCK_PLACE_SIZE, "and its place below the others");

static inline struct thread *this_thread(void)
{
	struct thread *thread;

	__asm__("srli %0, sp, %1; slli %0, %0, %1; add %0, %0, %2"
		: "=&r"(thread)
		: "i"(STACK_SHIFT), "r"((uintptr_t)THREAD_OFFSET));
	return thread;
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

static inline bool next_index(size_t *index, const size_t *size)
{
	if (++index[0] < size[0])
		return true;
	index[0] = 0;
	return next_row(index, size);
}

/* switch.S. Both return when something switches back to this thread. */
void __accel_switch(void *sp);
void __accel_start_stack(struct thread *thread);

/* grid.c */
void __accel_run_threads(struct thread *thread);

/* thread.c */
void __accel_wait_slowly(struct thread *thread);
/* Rewinds the round to a link, which must point to a runnable thread. */
void __accel_go_back(struct thread *thread, struct thread **link);
/* For a stack with no more threads to run. Returns, on the first stack only, when the block ends. */
void __accel_retire(struct thread *thread);

/* warp.c. Sets warp_completed if any thread can now run. */
void __accel_complete_warps(struct block *block);

/* The fast path touches each of the two stacks once, since touching a stack is the main cost. */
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
