// SPDX-License-Identifier: MIT
#include "driver/memory.h"

#include <inttypes.h>
#include <sys/param.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/deadline.h"
#include "driver/handle.h"
#include "driver/unbind.h"

/* Memory of this size is aligned to it, so that the device can use large pages. */
#define LARGE_PAGE_SIZE (UINT64_C(2) << 20)
#define MAX_MEMORY_SIZE (UINT64_C(1) << (RVACCEL_ADDRESS_BITS - 2))
/* Addresses that we have released stay bound while older work runs, and are stepped over. */
#define MAX_BIND_ATTEMPTS 1024
/* How often an allocation looks for freed memory. The interval doubles up to the longest. */
#define FIRST_POLL_MICROSECONDS 100
#define LONGEST_POLL_MICROSECONDS 5000

/* Half for load offsets, half for programs that the library places. */
#define CODE_REGION_SIZE (2 * ACCEL_MAX_LOAD_OFFSET)

static const enum drm_rvaccel_placement placements[] = {
	[ACCEL_MEM_DEVICE] = DRM_RVACCEL_PLACEMENT_DEVICE,
	[ACCEL_MEM_HOST] = DRM_RVACCEL_PLACEMENT_HOST,
	[ACCEL_MEM_SRAM] = DRM_RVACCEL_PLACEMENT_SRAM,
};

int vm_init(struct accel_device *device)
{
	struct address_range *region;
	int ret = allocate_zeroed(device->vm);

	if (ret)
		return ret;
	region = &device->vm->code_region;
	*region = (struct address_range){ .size = CODE_REGION_SIZE, .device = device };
	ret = address_reserve(&address_space, region, ACCEL_MAX_LOAD_OFFSET);
	if (ret)
		free(device->vm);
	else
		address_pool_init(&device->vm->code, region->start + ACCEL_MAX_LOAD_OFFSET,
				  region->start + region->size);
	return ret;
}

void vm_fini(struct accel_device *device)
{
	address_release(&address_space, &device->vm->code_region);
	free(device->vm);
}

bool memory_kind_exists(enum accel_memory kind)
{
	return (size_t)kind < ACCEL_COUNT(placements);
}

/* What one kind of memory has to offer. */
struct room {
	uint64_t free;
	struct drm_rvaccel_unbinds pending; /* freed by any handle, and still held by its work */
};

static int measure_room(struct accel_device *device, enum accel_memory kind, struct room *room)
{
	struct drm_rvaccel_unbinds backlog;
	struct drm_rvaccel_state state = { 0 };
	int ret;

	unbinder_retry(device);
	backlog = unbinder_backlog(device->unbinder, placements[kind]);
	ret = device_query(device, DRM_RVACCEL_QUERY_STATE, &state, sizeof(state));
	if (kind == ACCEL_MEM_DEVICE)
		*room = (struct room){ state.memory_free, state.memory_unbinds };
	else if (kind == ACCEL_MEM_SRAM)
		*room = (struct room){ state.sram_free, state.sram_unbinds };
	else /* Only an attempt shows whether the host has room, so this is an upper bound. */
		*room = (struct room){ (uint64_t)get_phys_pages() * getpagesize(),
				       state.host_unbinds };
	room->pending.count += backlog.count;
	room->pending.size += backlog.size;
	return ret;
}

static int get_free(struct accel_device *device, enum accel_memory kind, uint64_t *bytes)
{
	struct room room;
	int ret = device_check(device) ?: null_check(bytes) ?: measure_room(device, kind, &room);

	if (!ret)
		*bytes = room.free;
	return ret;
}

int accel_device_get_free_memory(struct accel_device *device, uint64_t *bytes)
{
	return get_free(device, ACCEL_MEM_DEVICE, bytes);
}

int accel_device_get_free_sram(struct accel_device *device, uint64_t *bytes)
{
	return get_free(device, ACCEL_MEM_SRAM, bytes);
}

static void reclaim(struct accel_device *device, uint64_t wanted)
{
	if (wanted <= device->info.memory_size)
		device->vm->reclaim(device);
}

static bool has_room_now(struct accel_device *device, uint64_t size)
{
	struct room room;

	return !measure_room(device, ACCEL_MEM_DEVICE, &room) && room.free >= size;
}

bool memory_has_room(struct accel_device *device, uint64_t size)
{
	if (has_room_now(device, size))
		return true;
	reclaim(device, size);
	return has_room_now(device, size);
}

bool memory_will_have_room(struct accel_device *device, uint64_t size)
{
	struct room room;

	return !measure_room(device, ACCEL_MEM_DEVICE, &room) &&
	       room.free + room.pending.size >= size;
}

static int fail_exhausted(const struct accel_device *device, uint64_t size, enum accel_memory kind,
			  const struct room *room)
{
	const bool sram = kind == ACCEL_MEM_SRAM, one = room->pending.count == 1;

	if (kind == ACCEL_MEM_HOST)
		accel_set_last_error("cannot allocate %" PRIu64 " bytes: out of host memory", size);
	else
		accel_set_last_error("cannot allocate %" PRIu64 " bytes: out of %s, with %" PRIu64
				     " of %" PRIu64 " bytes free",
				     size, sram ? "SRAM" : "device memory", room->free,
				     sram ? device->info.sram_size : device->info.memory_size);
	if (!room->pending.count)
		return -ENOMEM;
	return fail(ENOMEM,
		    "%s; %" PRIu64 " pending free%s of %" PRIu64 " bytes %s for unfinished work",
		    accel_last_error(), (uint64_t)room->pending.count, one ? "" : "s",
		    (uint64_t)room->pending.size, one ? "waits" : "wait");
}

/* Sets no message for -ENOMEM. */
static int create_object(struct accel_device *device, struct drm_rvaccel_bo_create *args)
{
	int ret = -ENOMEM;

	if (args->size <= MAX_MEMORY_SIZE)
		ret = device_ioctl(device, DRM_IOCTL_RVACCEL_BO_CREATE, args);
	return ret && ret != -ENOMEM ? device_fail(device, ret, "allocate memory") : ret;
}

/* It polls, since the work that holds the memory may be another process's. */
static int create_when_freed(struct accel_device *device, struct drm_rvaccel_bo_create *args,
			     enum accel_memory kind)
{
	const int64_t deadline = deadline_after(ACCEL_MAX_ALLOC_WAIT);
	const uint64_t size = args->size;

	if (kind == ACCEL_MEM_DEVICE)
		reclaim(device, size);
	for (useconds_t pause = FIRST_POLL_MICROSECONDS;;
	     pause = MIN(2 * pause, LONGEST_POLL_MICROSECONDS)) {
		struct room room;
		int ret = measure_room(device, kind, &room);

		if (ret)
			return ret;
		ret = room.free >= size ? create_object(device, args) : -ENOMEM;
		if (ret != -ENOMEM)
			return ret;
		if (!room.pending.count || room.free + room.pending.size < size ||
		    deadline_after(0) >= deadline)
			return fail_exhausted(device, size, kind, &room);
		usleep(pause);
	}
}

int memory_create(struct memory *memory, struct accel_device *device, uint64_t size,
		  enum accel_memory kind)
{
	struct drm_rvaccel_bo_create args = {
		.size = size ?: 1, /* an empty buffer still has an address */
		.placement = placements[kind],
	};
	int ret;

	*memory = (struct memory){ 0 };
	ret = create_object(device, &args);
	if (ret == -ENOMEM)
		ret = create_when_freed(device, &args, kind);
	if (ret)
		return ret;
	memory->device = device;
	memory->handle = args.handle;
	memory->kind = kind;
	memory->range = (struct address_range){ 0, args.size, device, memory };
	return 0;
}

struct points {
	const struct point *items;
	size_t count;
};

/*
 * Unbinds the first count segments and releases the addresses. If after is NULL, the unbinds wait
 * for all the work that was submitted during the memory's life.
 */
static void unbind(struct memory *memory, struct address_pool *pool, size_t count,
		   const struct points *after)
{
	for (size_t i = 0; i < count; i++) {
		const struct binding binding = {
			.address = memory->range.start + memory->segments[i].offset,
			.size = memory->segments[i].size,
			.placement = placements[memory->kind],
		};

		if (after)
			unbind_after_points(memory->device, binding, after->items, after->count);
		else
			unbind_after_work_since(memory->device, binding, memory->bound_at);
	}
	address_release(pool, &memory->range);
}

/*
 * Binds at the range that has been reserved, or else releases it. Sets no message. Returns -EBUSY
 * if freed memory is still bound there.
 */
static int bind_reserved(struct memory *memory, struct address_pool *pool)
{
	memory->bound_at = unbinder_serial(memory->device->unbinder);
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
			unbind(memory, pool, i, &(struct points){ 0 });
			return ret == -EEXIST ? -EBUSY : ret;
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

	memory->range.start = device->vm->code_region.start + load_offset;
	ret = address_reserve_at(&device->vm->code, &memory->range, &other);
	if (ret == -EEXIST)
		return fail(EEXIST,
			    "%" PRIu64 " bytes at load offset %#" PRIx64
			    " would overlap the program of %" PRIu64 " bytes at %#" PRIx64,
			    memory->range.size, load_offset, other.size,
			    other.start - device->vm->code_region.start);
	if (ret)
		return ret;
	ret = bind_reserved(memory, &device->vm->code);
	if (ret == -EBUSY)
		return fail(EBUSY,
			    "load offset %#" PRIx64
			    " still holds a program that was freed while a kernel was running",
			    load_offset);
	return ret ? device_fail(device, ret, "bind the program") : 0;
}

static int bind_whole(struct memory *memory, uint64_t alignment)
{
	int ret;

	memory->whole.size = memory->range.size;
	memory->whole.access = RVACCEL_ACCESS_READ | (memory->read_only ? 0 : RVACCEL_ACCESS_WRITE);
	memory->segments = &memory->whole;
	memory->segment_count = 1;
	ret = memory_bind(memory, &address_space, alignment);
	if (ret)
		memory_free_unused(memory);
	return ret;
}

int memory_alloc(struct memory *memory, struct accel_device *device, uint64_t size,
		 enum accel_memory kind, uint64_t alignment)
{
	return memory_create(memory, device, size, kind) ?: bind_whole(memory, alignment);
}

int memory_alloc_mapped(struct memory *memory, struct accel_device *device, uint64_t size)
{
	const int ret = memory_alloc(memory, device, size, ACCEL_MEM_HOST, 0) ?: memory_map(memory);

	if (ret)
		memory_free_unused(memory);
	return ret;
}

int memory_import(struct memory *memory, struct accel_device *device, uint32_t handle,
		  uint64_t size, bool read_only)
{
	*memory = (struct memory){
		.device = device,
		.handle = handle,
		.kind = ACCEL_MEM_HOST,
		.read_only = read_only,
		.range = { 0, size, device, memory },
	};
	return bind_whole(memory, 0);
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
		ret = node_map(&device->node, args.offset, memory->range.size, !memory->read_only,
			       &memory->mapping);
	return ret ? device_fail(device, ret, "map the buffer") : 0;
}

void memory_unmap(struct memory *memory)
{
	node_unmap(&memory->device->node, memory->mapping, memory->range.size);
	memory->mapping = NULL;
}

static void release(struct memory *memory, const struct points *after)
{
	struct drm_gem_close args = { .handle = memory->handle };

	if (!memory->device)
		return;
	memory_unmap(memory);
	if (memory->pool)
		unbind(memory, memory->pool, memory->segment_count, after);
	device_ioctl(memory->device, DRM_IOCTL_GEM_CLOSE, &args);
	*memory = (struct memory){ 0 };
}

void memory_free(struct memory *memory)
{
	release(memory, NULL);
}

void memory_free_after(struct memory *memory, const struct point *points, size_t count)
{
	release(memory, &(struct points){ points, count });
}

void memory_free_unused(struct memory *memory)
{
	memory_free_after(memory, NULL, 0);
}

struct memory *memory_find(struct accel_device *device, uint64_t address)
{
	return address_find(&address_space, device, address) ?:
		       address_find(&device->vm->code, device, address);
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
