// SPDX-License-Identifier: MIT
/* Kernels that cannot run as loops, and some that need not. */
#include <setjmp.h>
#include <stdarg.h>

#include "kernel.h"

extern "C" {
uint32_t count_in_assembly(bool predicate);
uint32_t count_in_archive(bool predicate);
uint32_t rank_in_archive(void);
uint32_t mirror_in_archive(uint32_t value);
}

/* Most kernels give the number of odd ranks, plus their own rank. */
#define IS_ODD (RANK % 2)

NOINLINE uint32_t count_at_depth(uint32_t depth)
{
	return depth ? count_at_depth(depth - 1) * count_at_depth(0) / count_at_depth(0) :
		       accel_block_barrier_count(IS_ODD);
}

KERNEL(recursion)
{
	RESULT = count_at_depth(BLOCK % 3) + RANK;
}

static uint32_t count(bool predicate)
{
	return accel_block_barrier_count(predicate);
}

uint32_t (*counter)(bool) = count;

KERNEL(indirect_call)
{
	RESULT = counter(IS_ODD) + RANK;
}

struct Counter {
	virtual uint32_t count() const
	{
		return accel_block_barrier_count(IS_ODD);
	}
} one_counter;

Counter *any_counter = &one_counter;

KERNEL(virtual_call)
{
	RESULT = any_counter->count() + RANK;
}

KERNEL(assembly)
{
	RESULT = count_in_assembly(IS_ODD) + RANK;
}

KERNEL(archive)
{
	RESULT = count_in_archive(IS_ODD) + THREADS - 1 - mirror_in_archive(rank_in_archive());
}

KERNEL(allocation)
{
	uint32_t *words = static_cast<uint32_t *>(__builtin_alloca((RANK + 1) * sizeof(uint32_t)));

	for (uint32_t i = 0; i <= RANK; i++)
		words[i] = i;
	memory[RANK] = accel_block_barrier_count(IS_ODD);
	RESULT = memory[RANK] + words[RANK + memory[THREADS]];
}

#pragma clang diagnostic ignored "-Wvla-cxx-extension"

KERNEL(variable_length_array)
{
	uint32_t words[RANK + 1];

	for (uint32_t i = 0; i <= RANK; i++)
		words[i] = i;
	memory[RANK] = accel_block_barrier_count(IS_ODD);
	RESULT = memory[RANK] + words[RANK + memory[THREADS]];
}

KERNEL(long_jump)
{
	jmp_buf start;

	if (setjmp(start)) {
		RESULT += RANK;
		return;
	}
	RESULT = accel_block_barrier_count(IS_ODD);
	longjmp(start, 1);
}

KERNEL(static_local)
{
	static const uint32_t one = accel_atomic_add(memory, 1) + 1;

	RESULT = accel_block_barrier_count(IS_ODD) + one * RANK;
}

KERNEL(plain)
{
	RESULT = accel_block_barrier_count(IS_ODD) + RANK;
}

/* LLVM can inline neither of these two helpers. */
static uint32_t count_variadic(int first, ...)
{
	va_list arguments;
	uint32_t sum;

	va_start(arguments, first);
	sum = accel_block_barrier_count(va_arg(arguments, int));
	sum += va_arg(arguments, uint32_t);
	va_end(arguments);
	return sum;
}

KERNEL(variadic_helper)
{
	RESULT = count_variadic(0, IS_ODD, RANK);
}

static uint32_t count_after_computed_goto()
{
	static const void *const labels[] = { &&even, &&odd };

	goto *labels[IS_ODD];
even:
	return accel_block_barrier_count(false);
odd:
	return accel_block_barrier_count(true);
}

KERNEL(computed_goto)
{
	RESULT = count_after_computed_goto() + RANK;
}

ACCEL_SHARED volatile uint32_t words[ACCEL_MAX_BLOCK_THREADS];

static void scan_from(uint32_t distance)
{
	if (distance > 1)
		scan_from(distance / 2);
	if (LANE >= distance)
		words[RANK] = words[RANK] + words[RANK - distance];
}

KERNEL(lockstep_in_recursion)
{
	words[RANK] = value_of(RANK);
	scan_from(16);
	RESULT = words[RANK];
}

void (*scanner)(uint32_t) = scan_from;

KERNEL(lockstep_in_indirect_call)
{
	words[RANK] = value_of(RANK);
	scanner(16);
	RESULT = words[RANK];
}

static uint32_t mask_at_depth(uint32_t depth)
{
	return depth ? ~mask_at_depth(depth - 1) : accel_warp_active_mask();
}

KERNEL(mask_in_recursion)
{
	RESULT = mask_at_depth(LANE % 2 * 2);
	RESULT &= accel_warp_active_mask();
}
