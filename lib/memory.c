// SPDX-License-Identifier: MIT
#include "memory.h"

#include <inttypes.h>
#include <sys/param.h>

#include "device.h"

/* Memory of this size is aligned to it, so that the device can use large pages. */
#define LARGE_PAGE_SIZE (UINT64_C(2) << 20)
#define MAX_MEMORY_SIZE (UINT64_C(1) << (RVACCEL_ADDRESS_BITS - 2))
/* Addresses that we have released stay bound while older work runs, and are stepped over. */
#define MAX_BIND_ATTEMPTS 1024

static const enum drm_rvaccel_placement placements[] = {
	[ACCEL_MEM_DEVICE] = DRM_RVACCEL_PLACEMENT_DEVICE,
	[ACCEL_MEM_HOST] = DRM_RVACCEL_PLACEMENT_HOST,
	[ACCEL_MEM_SRAM] = DRM_RVACCEL_PLACEMENT_SRAM,
};

bool memory_kind_exists(enum accel_memory kind)
{
	return (size_t)kind < ACCEL_COUNT(placements);
}

static int fail_exhausted(struct accel_device *device, uint64_t size, enum accel_memory kind)
{
	const bool sram = kind == ACCEL_MEM_SRAM;
	uint64_t available;
	int ret;

	if (kind == ACCEL_MEM_HOST)
		return fail(ENOMEM, "cannot allocate %" PRIu64 " bytes: out of host memory", size);
	ret = sram ? accel_device_get_free_sram(device, &available) :
		     accel_device_get_free_memory(device, &available);
	if (ret)
		return ret;
	return fail(ENOMEM,
		    "cannot allocate %" PRIu64 " bytes: out of %s, with %" PRIu64 " of %" PRIu64
		    " bytes free",
		    size, sram ? "SRAM" : "device memory", available,
		    sram ? device->info.sram_size : device->info.memory_size);
}

int memory_create(struct memory *memory, struct accel_device *device, uint64_t size,
		  enum accel_memory kind)
{
	struct drm_rvaccel_bo_create args = {
		.size = size ?: 1, /* an empty buffer still has an address */
		.placement = placements[kind],
	};
	int ret = -ENOMEM;

	*memory = (struct memory){ 0 };
	if (size <= MAX_MEMORY_SIZE)
		ret = device_ioctl(device, DRM_IOCTL_RVACCEL_BO_CREATE, &args);
	if (ret == -ENOMEM)
		return fail_exhausted(device, size, kind);
	if (ret)
		return device_fail(device, ret, "allocate memory");
	memory->device = device;
	memory->handle = args.handle;
	memory->range = (struct address_range){ 0, args.size, device, memory };
	return 0;
}

/* Unbinds the first count segments and releases the addresses. */
static void unbind(struct memory *memory, struct address_pool *pool, size_t count, uint32_t flags)
{
	for (size_t i = 0; i < count; i++) {
		struct drm_rvaccel_vm_unbind args = {
			.address = memory->range.start + memory->segments[i].offset,
			.size = memory->segments[i].size,
			.flags = flags,
		};

		device_ioctl(memory->device, DRM_IOCTL_RVACCEL_VM_UNBIND, &args);
	}
	address_release(pool, &memory->range);
}

/* Binds at the range that has been reserved, or else releases it. Leaves no sentence. */
static int bind_reserved(struct memory *memory, struct address_pool *pool)
{
	for (size_t i = 0; i < memory->segment_count; i++) {
		const struct segment *segment = &memory->segments[i];
		struct drm_rvaccel_vm_bind args = {
			.handle = memory->handle,
			.access = segment->access,
			.offset = segment->offset,
			.address = memory->range.start + segment->offset,
			.size = segment->size,
		};
		int ret = device_ioctl(memory->device, DRM_IOCTL_RVACCEL_VM_BIND, &args);

		if (ret) {
			unbind(memory, pool, i, DRM_RVACCEL_UNBIND_AFTER_POINTS);
			return ret;
		}
	}
	memory->pool = pool;
	return 0;
}

int memory_bind(struct memory *memory, struct address_pool *pool, uint64_t alignment)
{
	uint64_t page = memory->range.size >= LARGE_PAGE_SIZE ? LARGE_PAGE_SIZE : RVACCEL_PAGE_SIZE;
	int ret = -EBUSY;

	for (int attempt = 0; ret == -EBUSY && attempt < MAX_BIND_ATTEMPTS; attempt++) {
		ret = address_reserve(pool, &memory->range, MAX(alignment, page));
		if (ret)
			return ret;
		ret = bind_reserved(memory, pool);
	}
	return ret ? device_fail(memory->device, ret, "bind memory") : 0;
}

int memory_bind_code_at(struct memory *memory, uint64_t load_offset)
{
	struct accel_device *device = memory->device;
	struct address_range other;
	int ret;

	memory->range.start = device->code_region.start + load_offset;
	ret = address_reserve_at(&device->code, &memory->range, &other);
	if (ret == -EEXIST)
		return fail(EEXIST,
			    "%" PRIu64 " bytes at load offset %#" PRIx64
			    " would overlap the program of %" PRIu64 " bytes at %#" PRIx64,
			    memory->range.size, load_offset, other.size,
			    other.start - device->code_region.start);
	if (ret)
		return ret;
	ret = bind_reserved(memory, &device->code);
	if (ret == -EBUSY)
		return fail(EBUSY,
			    "load offset %#" PRIx64
			    " still holds a program that was freed while a kernel was running",
			    load_offset);
	return ret ? device_fail(device, ret, "bind the program") : 0;
}

int memory_alloc(struct memory *memory, struct accel_device *device, uint64_t size,
		 enum accel_memory kind, uint64_t alignment)
{
	int ret = memory_create(memory, device, size, kind);

	if (ret)
		return ret;
	memory->whole.size = memory->range.size;
	memory->whole.access = RVACCEL_ACCESS_READ | RVACCEL_ACCESS_WRITE;
	memory->segments = &memory->whole;
	memory->segment_count = 1;
	ret = memory_bind(memory, &address_space, alignment);
	if (ret)
		memory_free_unused(memory);
	return ret;
}

int memory_map(struct memory *memory)
{
	struct drm_rvaccel_bo_mmap_offset args = { .handle = memory->handle };
	struct accel_device *device = memory->device;
	int ret;

	if (memory->mapping)
		return 0;
	ret = device_ioctl(device, DRM_IOCTL_RVACCEL_BO_MMAP_OFFSET, &args);
	if (!ret)
		ret = node_map(&device->node, args.offset, memory->range.size, true,
			       &memory->mapping);
	return ret ? device_fail(device, ret, "map the buffer") : 0;
}

void memory_unmap(struct memory *memory)
{
	node_unmap(&memory->device->node, memory->mapping, memory->range.size);
	memory->mapping = NULL;
}

static void release(struct memory *memory, uint32_t unbind_flags)
{
	struct drm_gem_close args = { .handle = memory->handle };

	if (!memory->device)
		return;
	memory_unmap(memory);
	if (memory->pool)
		unbind(memory, memory->pool, memory->segment_count, unbind_flags);
	device_ioctl(memory->device, DRM_IOCTL_GEM_CLOSE, &args);
	*memory = (struct memory){ 0 };
}

void memory_free(struct memory *memory)
{
	release(memory, 0);
}

void memory_free_unused(struct memory *memory)
{
	release(memory, DRM_RVACCEL_UNBIND_AFTER_POINTS);
}

struct memory *memory_find(struct accel_device *device, uint64_t address)
{
	return address_find(&address_space, device, address) ?:
		       address_find(&device->code, device, address);
}

uint32_t memory_access(const struct memory *memory, uint64_t offset, uint64_t size)
{
	uint64_t end = offset + size;
	uint32_t access = UINT32_MAX;

	/* Segments are in order. */
	for (size_t i = 0; i < memory->segment_count && offset < end; i++) {
		const struct segment *segment = &memory->segments[i];

		if (offset >= segment->offset && offset < segment->offset + segment->size) {
			access &= segment->access;
			offset = segment->offset + segment->size;
		}
	}
	return offset < end ? 0 : access;
}
