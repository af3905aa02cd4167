/* SPDX-License-Identifier: MIT */
/* A buffer object with its device addresses: what buffers, programs and stacks are made of. */
#ifndef ACCEL_DRIVER_MEMORY_H
#define ACCEL_DRIVER_MEMORY_H

#include "driver/address.h"
#include "driver/timeline.h"

/* Whole pages of the memory, and how the device may use them. */
struct segment {
	uint64_t offset;
	uint64_t size;
	uint32_t access;
};

struct memory {
	struct accel_device *device; /* NULL while there is no memory */
	struct accel_buffer *buffer; /* if the user holds it as one */
	uint32_t handle;
	enum accel_memory kind;
	uint64_t bound_at; /* the unbinder's serial when it was bound */
	bool read_only; /* imported from a read-only dma-buf */
	void *mapping;
	struct address_range range;
	struct address_pool *pool; /* NULL until it is bound */
	const struct segment *segments;
	size_t segment_count;
	struct segment whole;
};

/* A handle's address space. */
struct vm {
	struct address_range code_region;
	struct address_pool code; /* where the library places programs in that region */
	/* Frees device memory that is only cached, when an allocation is short. It takes the lock. */
	void (*reclaim)(struct accel_device *device);
};

int vm_init(struct accel_device *device);
void vm_fini(struct accel_device *device);

bool memory_kind_exists(enum accel_memory kind);

/* Whether an allocation in device memory would succeed without waiting. It may reclaim some. */
bool memory_has_room(struct accel_device *device, uint64_t size);
/* Whether such an allocation would succeed once the pending frees have finished. */
bool memory_will_have_room(struct accel_device *device, uint64_t size);

/*
 * Creates the object alone. The structure must stay where it is until memory_free(). If there is no
 * room, it may wait for freed memory to come back. For device memory it may also reclaim some, so
 * the caller must not hold the device's lock.
 */
int memory_create(struct memory *memory, struct accel_device *device, uint64_t size,
		  enum accel_memory kind);
/* Binds memory->segments, anywhere in a pool. */
int memory_bind(struct memory *memory, struct address_pool *pool, uint64_t alignment);
/* Binds memory->segments at an offset in the handle's code region. */
int memory_bind_code_at(struct memory *memory, uint64_t load_offset);
/* Creates the object, and binds all of it as writable data. The alignment may be zero. */
int memory_alloc(struct memory *memory, struct accel_device *device, uint64_t size,
		 enum accel_memory kind, uint64_t alignment);
/* Allocates host memory, and maps it. On failure there is nothing to free. */
int memory_alloc_mapped(struct memory *memory, struct accel_device *device, uint64_t size)
	MODULE_API(memory_alloc_mapped);
/* Takes over an imported object, and binds all of it. On failure it closes the object. */
int memory_import(struct memory *memory, struct accel_device *device, uint32_t handle,
		  uint64_t size, bool read_only);

int memory_map(struct memory *memory);
void memory_unmap(struct memory *memory);

/* The device keeps the memory until the work that was submitted during its life is over. */
void memory_free(struct memory *memory);
/* For memory that only the work up to some points uses. */
void memory_free_after(struct memory *memory, const struct point *points, size_t count);
/* For memory that no work is using, which goes back at once. */
void memory_free_unused(struct memory *memory) MODULE_API(memory_free_unused);

/* The handle's memory that holds a device address, or NULL. */
struct memory *memory_find(struct accel_device *device, uint64_t address);
/* The enum rvaccel_access bits that every byte of a range allows. */
uint32_t memory_access(const struct memory *memory, uint64_t offset, uint64_t size);

#endif
