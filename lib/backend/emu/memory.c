// SPDX-License-Identifier: MIT
/*
 * Buffers. Each is a mapping of its own, whatever its placement, which only decides what it is
 * charged to. So device memory never fragments, and the host faults on a buffer that it has freed.
 */
#include <sys/mman.h>
#include <sys/param.h>

#include "emu.h"

/* Aligned so that the device can use large pages. */
static void *map_pages(uint64_t size)
{
	const uint64_t large_page = rvaccel_level_size(1);
	const uint64_t slack = size >= large_page ? large_page : 0;
	uint8_t *start = mmap(NULL, size + slack, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (start == MAP_FAILED)
		return NULL;
	if (slack) {
		const uint64_t head = -(uintptr_t)start % large_page;

		if (head)
			munmap(start, head);
		start += head;
		munmap(start + size, slack - head);
	}
	madvise(start, size, MADV_DONTFORK);
	/* With the host's huge pages, each scattered byte would cost 2 MiB. */
	madvise(start, size, MADV_NOHUGEPAGE);
	return start;
}

/* Returns zeroes, or NULL if there is no room. */
struct emu_memory *emu_memory_new(struct emu_file *file, uint64_t size,
				  enum drm_rvaccel_placement placement)
{
	uint64_t *available = &file->device->memory_free[placement];
	struct emu_memory *memory;
	void *pointer;

	if (size > *available)
		return NULL;
	size = roundup(size, RVACCEL_PAGE_SIZE);
	pointer = map_pages(size);
	if (!pointer)
		return NULL;

	*available -= size;
	memory = g_rc_box_new(struct emu_memory);
	*memory = (struct emu_memory){ file, placement, pointer, size };
	g_hash_table_insert(file->mappable, pointer, memory);
	return memory;
}

static void memory_clear(void *opaque)
{
	struct emu_memory *memory = opaque;

	g_hash_table_remove(memory->file->mappable, memory->pointer);
	munmap(memory->pointer, memory->size);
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
