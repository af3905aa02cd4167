/* SPDX-License-Identifier: MIT */
/*
 * A thread's place in its grid, and what a block's threads share. <accel/device.h> includes this.
 *
 * In a group, each core is a block of one thread.
 */
#ifndef ACCEL_GRID_H
#define ACCEL_GRID_H

#include <libaccel/shapes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define __ACCEL_IN_SHARED __attribute__((section(__ACCEL_STRING(__ACCEL_SHARED_SECTION))))

/**
 * define ACCEL_SHARED - Declares a variable that a block's threads share, in or out of a function.
 *
 * It is in VMEM, and its contents are undefined when a block starts.
 */
#define ACCEL_SHARED static __thread __ACCEL_IN_SHARED

#ifdef __cplusplus
extern "C" {
#endif

/* accel-cc replaces calls of these. */
__attribute__((const)) size_t __accel_thread_index(unsigned int axis);
__attribute__((const)) size_t __accel_block_index(unsigned int axis);
__attribute__((const)) size_t __accel_block_origin(unsigned int axis);
__attribute__((const)) size_t __accel_block_size(unsigned int axis);
__attribute__((const)) size_t __accel_grid_size(unsigned int axis);
__attribute__((const)) size_t __accel_global_size(unsigned int axis);
__attribute__((const)) size_t __accel_global_offset(unsigned int axis);
__attribute__((const)) size_t __accel_thread_rank(void);
__attribute__((const)) size_t __accel_dynamic_shared_size(void);

#define __ACCEL_DIM3(along)                  \
	__extension__(struct accel_dim3)     \
	{                                    \
		along(0), along(1), along(2) \
	}

/**
 * accel_thread_index() - This thread's place in its block.
 *
 * Return: Below accel_block_size() along each axis.
 */
static inline struct accel_dim3 accel_thread_index(void)
{
	return __ACCEL_DIM3(__accel_thread_index);
}

/**
 * accel_block_index() - This block's place in the grid.
 *
 * Return: Below accel_grid_size() along each axis.
 */
static inline struct accel_dim3 accel_block_index(void)
{
	return __ACCEL_DIM3(__accel_block_index);
}

/**
 * accel_block_size() - The size of a block.
 *
 * Return: Threads along each axis, even if the launch's global size cuts this block short.
 */
static inline struct accel_dim3 accel_block_size(void)
{
	return __ACCEL_DIM3(__accel_block_size);
}

/**
 * accel_grid_size() - The size of the grid.
 *
 * Return: Blocks along each axis.
 */
static inline struct accel_dim3 accel_grid_size(void)
{
	return __ACCEL_DIM3(__accel_grid_size);
}

/**
 * accel_global_size() - The size of the launch.
 *
 * Return: Threads that run along each axis.
 */
static inline struct accel_dim3 accel_global_size(void)
{
	return __ACCEL_DIM3(__accel_global_size);
}

/**
 * accel_global_offset() - The launch's global offset.
 *
 * Return: The global index of its first thread.
 */
static inline struct accel_dim3 accel_global_offset(void)
{
	return __ACCEL_DIM3(__accel_global_offset);
}

/**
 * accel_global_index() - This thread's place among all threads.
 *
 * Return: The block's index times its size, plus the thread's index and the global offset.
 */
static inline struct accel_dim3 accel_global_index(void)
{
	struct accel_dim3 index = __ACCEL_DIM3(__accel_block_origin);

	index.x += accel_thread_index().x;
	index.y += accel_thread_index().y;
	index.z += accel_thread_index().z;
	return index;
}

/**
 * accel_thread_rank() - This thread's number in its block, with x varying fastest.
 *
 * Return: Below accel_block_threads().
 */
static inline uint32_t accel_thread_rank(void)
{
	return (uint32_t)__accel_thread_rank();
}

/**
 * accel_block_threads() - Count the threads of a block.
 *
 * Return: The product of accel_block_size().
 */
static inline uint32_t accel_block_threads(void)
{
	return (uint32_t)(accel_block_size().x * accel_block_size().y * accel_block_size().z);
}

/**
 * accel_dynamic_shared() - The block's dynamic shared memory, which follows the static shared
 * memory.
 *
 * Its contents are undefined when a block starts.
 *
 * Return: Its address, aligned to 16 bytes.
 */
static inline void *accel_dynamic_shared(void)
{
	return accel_vmem_scratch();
}

/**
 * accel_dynamic_shared_size() - The size of accel_dynamic_shared().
 *
 * Return: The launch's shared_size, or in a group accel_vmem_scratch_size().
 */
static inline size_t accel_dynamic_shared_size(void)
{
	return __accel_dynamic_shared_size();
}

/**
 * accel_block_barrier() - Wait until every thread of the block has arrived or returned.
 *
 * What any of them wrote before the barrier is visible to all after it.
 */
void accel_block_barrier(void);

/**
 * accel_block_barrier_count() - accel_block_barrier(), with a vote.
 * @predicate: This thread's vote.
 *
 * Return: How many of the threads that arrived voted true.
 */
uint32_t accel_block_barrier_count(bool predicate);

/**
 * accel_block_barrier_and() - accel_block_barrier(), with a vote.
 * @predicate: This thread's vote.
 *
 * Return: Whether all the threads that arrived voted true.
 */
static inline bool accel_block_barrier_and(bool predicate)
{
	return !accel_block_barrier_count(!predicate);
}

/**
 * accel_block_barrier_or() - accel_block_barrier(), with a vote.
 * @predicate: This thread's vote.
 *
 * Return: Whether any thread voted true.
 */
static inline bool accel_block_barrier_or(bool predicate)
{
	return accel_block_barrier_count(predicate) != 0;
}

/**
 * accel_block_fence() - Order this thread's loads and stores, for its own block only.
 */
static inline void accel_block_fence(void)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/**
 * accel_yield() - Let the block's other threads run, and other work have the physical core.
 *
 * A loop that polls ends without it, but wastes less time with it.
 */
void accel_yield(void);

/**
 * accel_interleave() - Spread the indices of a shared array, as code for banked memory does.
 * @index: An index.
 *
 * Return: The index, with one element skipped after every %ACCEL_SHARED_BANKS.
 */
static inline size_t accel_interleave(size_t index)
{
	return index + index / ACCEL_SHARED_BANKS;
}

/**
 * define accel_load_read_only - Load a value of any type that nothing writes during the kernel.
 * @address: Where it is.
 */
#define accel_load_read_only(address) (*(const __typeof__(*(address)) *)(address))

#ifdef __cplusplus
}
#endif

#endif
