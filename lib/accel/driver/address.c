// SPDX-License-Identifier: MIT
#include "driver/address.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>

#include "driver/handle.h"
#include "driver/memory.h"

/* The upper half, which x86-64 keeps from user programs. */
#define SPACE_END (UINT64_C(1) << RVACCEL_ADDRESS_BITS)
#define SPACE_START (SPACE_END / 2)

struct address_pool address_space = { SPACE_START, SPACE_END, SPACE_START, NULL };
struct address_pool mapped_buffers;

/* Guards every pool. Nothing is taken under it. */
static pthread_mutex_t pools_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_pools(void)
{
	pthread_mutex_lock(&pools_lock);
}

static void unlock_pools(void)
{
	pthread_mutex_unlock(&pools_lock);
}

/* A child has none of the mappings, and may get other memory at their addresses. */
static void unlock_pools_in_child(void)
{
	mapped_buffers.tree = NULL;
	unlock_pools();
}

/* A child may open a device, so it must not inherit the lock from another thread. */
static __attribute__((constructor)) void hold_pools_across_fork(void)
{
	pthread_atfork(lock_pools, unlock_pools, unlock_pools_in_child);
}

bool accel_is_device_address(uint64_t address)
{
	return address >= SPACE_START && address < SPACE_END;
}

/* Ranges that overlap are equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct address_range *a = left, *b = right;

	if (a->start + a->size <= b->start)
		return -1;
	return b->start + b->size <= a->start;
}

static const struct address_range *find_overlap(struct address_pool *pool, uint64_t start,
						uint64_t size)
{
	const struct address_range key = { .start = start, .size = size };
	struct address_range **found =
		(struct address_range **)tfind(&key, &pool->tree, compare_ranges);

	return found ? *found : NULL;
}

static int insert(struct address_pool *pool, struct address_range *range)
{
	return tsearch(range, &pool->tree, compare_ranges) ? 0 : fail_memory();
}

static bool find_gap(struct address_pool *pool, uint64_t from, struct address_range *range,
		     uint64_t alignment)
{
	const uint64_t guard = RVACCEL_PAGE_SIZE;

	for (;;) {
		const struct address_range *other;

		range->start = align_up(from + guard, alignment);
		if (!range_fits(range->start, range->size, pool->end))
			return false;
		other = find_overlap(pool, range->start - guard, range->size + 2 * guard);
		if (!other)
			return true;
		from = other->start + other->size;
	}
}

void address_pool_init(struct address_pool *pool, uint64_t start, uint64_t end)
{
	*pool = (struct address_pool){ .start = start, .end = end, .next = start };
}

int address_reserve(struct address_pool *pool, struct address_range *range, uint64_t alignment)
{
	int ret;

	lock_pools();
	if (find_gap(pool, pool->next, range, alignment) ||
	    find_gap(pool, pool->start, range, alignment)) {
		pool->next = range->start + range->size;
		ret = insert(pool, range);
	} else {
		ret = fail(ENOMEM, "no range of %" PRIu64 " device addresses is free", range->size);
	}
	unlock_pools();
	return ret;
}

int address_reserve_at(struct address_pool *pool, struct address_range *range,
		       struct address_range *other)
{
	const struct address_range *overlap;
	int ret = -EEXIST;

	lock_pools();
	overlap = find_overlap(pool, range->start, range->size);
	if (overlap)
		*other = *overlap;
	else
		ret = insert(pool, range);
	unlock_pools();
	return ret;
}

void address_release(struct address_pool *pool, struct address_range *range)
{
	lock_pools();
	tdelete(range, &pool->tree, compare_ranges);
	unlock_pools();
}

/* A copy of the range that holds an address, or zeroes. */
static struct address_range look_up(struct address_pool *pool, uint64_t address)
{
	struct address_range found = { 0 };
	const struct address_range *range;

	lock_pools();
	range = address < SPACE_END ? find_overlap(pool, address, 1) : NULL;
	if (range)
		found = *range;
	unlock_pools();
	return found;
}

struct memory *address_find(struct address_pool *pool, const struct accel_device *device,
			    uint64_t address)
{
	const struct address_range range = look_up(pool, address);

	return range.device == device ? range.memory : NULL;
}

struct accel_device *address_owner(uint64_t address)
{
	return look_up(&address_space, address).device;
}

struct memory *address_find_mapped(uint64_t pointer)
{
	return look_up(&mapped_buffers, pointer).memory;
}
