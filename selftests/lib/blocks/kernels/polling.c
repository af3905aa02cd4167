// SPDX-License-Identifier: MIT
/* Threads that poll for each other, and never call accel_yield(). */
#include "kernel.h"

/* From the last thread to the first, which is not the order that they start in. */
#define TAKE_TURNS(name, wait)                            \
	KERNEL(name)                                      \
	{                                                 \
		volatile uint32_t *turn = &memory[BLOCK]; \
		const uint32_t own = THREADS - 1 - RANK;  \
                                                          \
		wait;                                     \
		RESULT = accel_atomic_add(turn, 1);       \
	}

BOTH_HELPERS(await, (volatile uint32_t *word, uint32_t value), {
	while (*word != value)
		continue;
	return value;
})

INLINE void await_with_goto(volatile uint32_t *word, uint32_t value)
{
	/* The loop has two entries. */
	if (value % 2)
		goto second;
first:
	if (*word == value)
		return;
second:
	if (*word != value)
		goto first;
}

INLINE void await_with_backoff(volatile uint32_t *word, uint32_t value)
{
	for (uint32_t delay = 1; *word != value; delay = delay % 3 + 1)
		for (volatile uint32_t i = 0; i < delay; i++)
			continue;
}

/* What the loop has seen reaches its exit only through memory. */
INLINE void await_with_flag(volatile uint32_t *word, uint32_t value, uint32_t *flags)
{
	while (!flags[value])
		flags[*word == value ? value : THREADS] = true;
}

TAKE_TURNS(turns_by_volatile, while (*turn != own))
TAKE_TURNS(turns_by_load, while (accel_atomic_load(turn) != own))
TAKE_TURNS(turns_by_relaxed_load, while (__atomic_load_n(turn, __ATOMIC_RELAXED) != own))
TAKE_TURNS(turns_by_add, while (accel_atomic_add(turn, 0) != own))
TAKE_TURNS(turns_by_swap, while (accel_atomic_compare_exchange(turn, own, own) != own))
TAKE_TURNS(turns_by_accessor, while (load_elsewhere(turn) != own))
TAKE_TURNS(turns_inline, await_inline(turn, own))
TAKE_TURNS(turns_noinline, await_noinline(turn, own))
TAKE_TURNS(turns_with_goto, await_with_goto(turn, own))
TAKE_TURNS(turns_with_backoff, await_with_backoff(turn, own))
TAKE_TURNS(turns_with_flag, await_with_flag(turn, own, &memory[1024 + 64 * BLOCK]))
/* Memory keeps changing, though the thread gets nowhere. */
TAKE_TURNS(turns_while_counting, while (*turn != own) accel_atomic_add(turn + 1024, 1))

/* The writer comes later in the source than the loop, so it must leave the others behind. */
KERNEL(await_later_code)
{
	ACCEL_SHARED volatile uint32_t flag;

	flag = 0;
	accel_block_barrier();
	if (RANK != THREADS - 1)
		while (!flag)
			continue;
	if (RANK == THREADS - 1)
		flag = 7;
	RESULT = flag;
}

/* The two loops poll at different times, so at any time the lanes of one are behind the writer. */
KERNEL(await_in_two_loops)
{
	volatile uint32_t *flag = &memory[BLOCK];

	if (RANK % 3 == 1)
		while (!*flag && !accel_atomic_or(flag, 0))
			continue;
	if (RANK % 3 == 2)
		while (!*flag && !accel_atomic_or(flag, 0))
			continue;
	if (!RANK)
		*flag = 7;
	RESULT = *flag;
}

/* The writer is by then at a barrier. */
KERNEL(await_before_barrier)
{
	volatile uint32_t *flag = &memory[BLOCK];

	if (RANK == THREADS - 1)
		*flag = 7;
	else if (RANK % 2)
		await_noinline(flag, 7);
	RESULT = accel_block_barrier_count(true) + *flag;
}

/* Each of two threads sends the other the next number, from an arm of its own. */
INLINE uint32_t play(volatile uint32_t *ball, uint32_t first, uint32_t second)
{
	uint32_t sum = 0;

	if (RANK == first)
		for (uint32_t i = 0; i < 20; i += 2) {
			sum += await_inline(ball, i);
			*ball = i + 1;
		}
	else if (RANK == second)
		for (uint32_t i = 1; i < 20; i += 2) {
			sum += await_inline(ball, i);
			*ball = i + 1;
		}
	return sum;
}

KERNEL(ping_pong)
{
	RESULT = play(&memory[BLOCK], THREADS - 1, 0);
}

/* Nothing is volatile or atomic, but the fence makes the loop read memory again. */
KERNEL(await_with_a_fence)
{
	uint32_t *flag = &memory[BLOCK];

	if (RANK == THREADS - 1)
		*flag = 7;
	while (!*flag)
		accel_fence();
	RESULT = *flag;
}

/* The whole warp polls, and one lane's load decides. */
KERNEL(await_with_a_vote)
{
	volatile uint32_t *flag = &memory[BLOCK];

	if (RANK == THREADS - 1)
		*flag = 7;
	while (!accel_shuffle(*flag, 0))
		continue;
	RESULT = *flag;
}

KERNEL(await_earlier_block)
{
	ACCEL_SHARED uint32_t before;
	volatile uint32_t *totals = memory;

	if (RANK == THREADS / 2) {
		while (BLOCK && !totals[BLOCK - 1])
			continue;
		before = BLOCK ? totals[BLOCK - 1] : 0;
		totals[BLOCK] = before + BLOCK + 1;
	}
	accel_block_barrier();
	RESULT = before;
}

/* Not atomic. In lockstep, lanes that were here together would get the same number. */
INLINE uint32_t take_number(volatile uint32_t *counter)
{
	uint32_t number;

	accel_fence();
	number = *counter;
	*counter = number + 1;
	accel_fence();
	return number;
}

KERNEL(lock_by_swap)
{
	while (accel_atomic_compare_exchange(&memory[0], 0, 1))
		continue;
	RESULT = take_number(&memory[1]);
	accel_atomic_store(&memory[0], 0);
}

NOINLINE void lock(volatile uint32_t *word)
{
	while (*word || accel_atomic_exchange(word, 1))
		continue;
}

KERNEL(lock_in_helper)
{
	lock(&memory[0]);
	RESULT = take_number(&memory[1]);
	store_elsewhere(&memory[0], 0);
}

/* The form for GPUs whose lanes cannot wait for each other. */
KERNEL(lock_inside_loop)
{
	for (bool is_done = false; !is_done;) {
		if (!accel_atomic_exchange(&memory[0], 1)) {
			RESULT = take_number(&memory[1]);
			accel_atomic_store(&memory[0], 0);
			is_done = true;
		}
	}
}

/* Each block has its own, since a thread waits for all that took a ticket before it. */
KERNEL(lock_by_ticket)
{
	uint32_t *next = &memory[2 + 2 * BLOCK], *served = next + 1;
	const uint32_t ticket = accel_atomic_add(next, 1);

	while (accel_atomic_load(served) != ticket)
		continue;
	lock(&memory[0]);
	RESULT = take_number(&memory[1]);
	accel_atomic_store(&memory[0], 0);
	accel_atomic_store(served, ticket + 1);
}

/* A warp barrier brings back lockstep. */
KERNEL(swap_after_polling)
{
	ACCEL_SHARED volatile uint32_t words[ACCEL_MAX_BLOCK_THREADS];

	lock(&memory[BLOCK]);
	words[RANK] = value_of(RANK);
	accel_atomic_store(&memory[BLOCK], 0);
	accel_warp_barrier(FULL);
	words[RANK] = words[RANK ^ 31];
	RESULT = words[RANK];
}

/* In shared memory, the compiler makes plain accesses of the atomic ones. */
KERNEL(lock_in_shared_memory)
{
	ACCEL_SHARED uint32_t word, counter;

	word = counter = 0;
	accel_block_barrier();
	while (accel_atomic_exchange(&word, 1))
		continue;
	RESULT = BLOCK * THREADS + take_number(&counter);
	accel_atomic_exchange(&word, 0);
}

KERNEL(retry_swap)
{
	uint32_t seen = accel_atomic_load(memory), expected;

	do {
		expected = seen;
		seen = accel_atomic_compare_exchange(memory, expected, expected + 1);
	} while (seen != expected);
	RESULT = seen;
}

KERNEL(retry_with_reload)
{
	uint32_t seen;

	do
		seen = *(volatile uint32_t *)memory;
	while (accel_atomic_compare_exchange(memory, seen, seen + 1) != seen);
	RESULT = seen;
}

KERNEL(retry_in_header)
{
	RESULT = accel_atomic_inc(memory, UINT32_MAX);
}

KERNEL(retry_in_compiler)
{
	RESULT = accel_atomic_add((float *)memory, 1.0f);
}
