/* SPDX-License-Identifier: MIT */
/* Chooses device addresses. They are unique in the process, so an address names its handle too. */
#ifndef ACCEL_DRIVER_ADDRESS_H
#define ACCEL_DRIVER_ADDRESS_H

#include <accel.h>

#include "base/align.h"

struct memory;

struct address_range {
	uint64_t start;
	uint64_t size;
	struct accel_device *device;
	struct memory *memory; /* NULL for a handle's code region */
};

struct address_pool {
	/* What address_reserve() chooses from. */
	uint64_t start;
	uint64_t end;
	uint64_t next;
	void *tree;
};

/* Holds buffers and code regions. */
extern struct address_pool address_space;
/* Holds the CPU's addresses of the buffers that the user has mapped. */
extern struct address_pool mapped_buffers;

void address_pool_init(struct address_pool *pool, uint64_t start, uint64_t end);
/* Sets range->start. Ranges get a page of guard, and addresses are reused as late as possible. */
int address_reserve(struct address_pool *pool, struct address_range *range, uint64_t alignment);
/* Reserves exactly that range. On -EEXIST, which sets no message, *other is what is in the way. */
int address_reserve_at(struct address_pool *pool, struct address_range *range,
		       struct address_range *other);
void address_release(struct address_pool *pool, struct address_range *range);
/* The handle's memory that holds an address, or NULL. */
struct memory *address_find(struct address_pool *pool, const struct accel_device *device,
			    uint64_t address);
/* The handle that has a device address, or NULL. */
struct accel_device *address_owner(uint64_t address);
/* The memory of the mapped buffer that holds a pointer, or NULL. */
struct memory *address_find_mapped(uint64_t pointer);

#endif
