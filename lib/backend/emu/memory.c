// SPDX-License-Identifier: MIT
/*
 * Buffers. Each is a mapping of its own, so the host faults on one that it has freed. Those in device
 * memory and SRAM lie in arenas, which is how a profile tells the kinds apart. One that finds no gap
 * there lies elsewhere, so an allocation never fails through fragmentation.
 */
#include <sys/mman.h>
#include <sys/param.h>

#include "emu.h"

/* So that the device can use large pages. */
static uint64_t alignment_for(uint64_t size)
{
	return size >= rvaccel_level_size(1) ? rvaccel_level_size(1) : RVACCEL_PAGE_SIZE;
}

/* Anywhere, for NULL. */
static uint8_t *map_at(void *start, uint64_t size, int protection)
{
	start = mmap(start, size, protection,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (start ? MAP_FIXED : 0), -1, 0);
	return start == MAP_FAILED ? NULL : start;
}

static uint8_t *map_aligned(uint64_t size, int protection)
{
	const uint64_t slack = alignment_for(size) - RVACCEL_PAGE_SIZE;
	uint8_t *start = map_at(NULL, size + slack, protection);
	const uint64_t head = -(uintptr_t)start % alignment_for(size);

	if (!start)
		return NULL;
	if (head)
		munmap(start, head);
	if (head < slack)
		munmap(start + head + size, slack - head);
	return start + head;
}

uint8_t *emu_memory_reserve(uint64_t size)
{
	return map_aligned(size, PROT_NONE);
}

static void unmap_pages(const struct emu_memory *memory)
{
	if (!memory->arena)
		munmap(memory->pointer, memory->size);
	else if (map_at(memory->pointer, memory->size, PROT_NONE))
		emu_arena_return(memory->arena, memory->pointer, memory->size);
}

/* Sets the memory's pointer and arena. */
static bool map_pages(struct emu_memory *memory)
{
	GTree *arena = memory->file->device->arenas[memory->placement];
	const uint64_t size = memory->size;

	memory->pointer = arena ? emu_arena_take(arena, size, alignment_for(size)) : NULL;
	if (!memory->pointer) {
		memory->pointer = map_aligned(size, PROT_READ | PROT_WRITE);
	} else if (mprotect(memory->pointer, size, PROT_READ | PROT_WRITE)) {
		emu_arena_return(arena, memory->pointer, size);
		return false;
	} else {
		memory->arena = arena;
	}
	if (!memory->pointer)
		return false;
	madvise(memory->pointer, size, MADV_DONTFORK);
	/* With the host's huge pages, each scattered byte would cost 2 MiB. */
	madvise(memory->pointer, size, MADV_NOHUGEPAGE);
	return true;
}

/* Returns zeroes, or NULL if there is no room. */
struct emu_memory *emu_memory_new(struct emu_file *file, uint64_t size,
				  enum drm_rvaccel_placement placement)
{
	uint64_t *available = &file->device->memory_free[placement];
	struct emu_memory *memory;

	if (size > *available)
		return NULL;
	memory = g_rc_box_new(struct emu_memory);
	*memory = (struct emu_memory){ .file = file,
				       .placement = placement,
				       .size = roundup(size, RVACCEL_PAGE_SIZE) };
	if (!map_pages(memory)) {
		g_rc_box_release(memory);
		return NULL;
	}
	*available -= memory->size;
	g_hash_table_insert(file->mappable, memory->pointer, memory);
	return memory;
}

static void memory_clear(void *opaque)
{
	struct emu_memory *memory = opaque;

	g_hash_table_remove(memory->file->mappable, memory->pointer);
	unmap_pages(memory);
	memory->file->device->memory_free[memory->placement] += memory->size;
}

/* Accepts NULL. */
void emu_memory_put(void *memory)
{
	if (memory)
		g_rc_box_release_full(memory, memory_clear);
}

int emu_memory_map(void *opaque, uint64_t offset, size_t size, bool writable, void **pointer)
{
	struct emu_file *file = opaque;
	struct emu_memory *memory;
	int ret = -EINVAL;

	pthread_mutex_lock(&file->device->lock);
	memory = g_hash_table_lookup(file->mappable, (void *)(uintptr_t)offset);
	if (memory && size <= memory->size) {
		*pointer = g_rc_box_acquire(memory)->pointer;
		ret = 0;
	}
	pthread_mutex_unlock(&file->device->lock);
	return ret;
}

void emu_memory_unmap(void *opaque, const void *pointer, size_t size)
{
	struct emu_file *file = opaque;

	pthread_mutex_lock(&file->device->lock);
	emu_memory_put(g_hash_table_lookup(file->mappable, pointer));
	pthread_mutex_unlock(&file->device->lock);
}

int emu_buffer_create(struct emu_file *file, struct drm_rvaccel_bo_create *args)
{
	struct emu_memory *memory;

	if (!args->size || args->flags || args->placement >= PLACEMENT_COUNT)
		return -EINVAL;
	memory = emu_memory_new(file, args->size, args->placement);
	if (!memory)
		return -ENOMEM;
	args->size = memory->size;
	args->handle = emu_file_new_handle(file, file->buffers);
	g_hash_table_insert(file->buffers, GUINT_TO_POINTER(args->handle), memory);
	return 0;
}

int emu_buffer_mmap_offset(struct emu_file *file, struct drm_rvaccel_bo_mmap_offset *args)
{
	const struct emu_memory *memory =
		g_hash_table_lookup(file->buffers, GUINT_TO_POINTER(args->handle));

	if (!memory)
		return -ENOENT;
	args->offset = bus_address(memory->pointer);
	return 0;
}

int emu_buffer_close(struct emu_file *file, const struct drm_gem_close *args)
{
	return g_hash_table_remove(file->buffers, GUINT_TO_POINTER(args->handle)) ? 0 : -EINVAL;
}
