// SPDX-License-Identifier: MIT
/*
 * Buffers. Each kind of memory has an arena, which is how a profile tells the kinds apart. A buffer
 * that fits no gap in its own arena goes in system memory's, so fragmentation never fails an
 * allocation.
 */
#include <sys/param.h>

#include "emu.h"

static bool place(struct emu_memory *memory, enum drm_rvaccel_placement placement)
{
	memory->arena = memory->file->device->arenas[placement];
	memory->pointer = emu_arena_alloc(memory->arena, memory->size);
	return memory->pointer;
}

/* Returns zeroed memory, or NULL if there is no room. */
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
	if (!place(memory, placement) && !place(memory, DRM_RVACCEL_PLACEMENT_HOST)) {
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
	emu_arena_free(memory->arena, memory->pointer, memory->size);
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

/* Returns a handle that is neither zero nor in the table. Handles are not soon reused. */
uint32_t emu_new_handle(struct emu_file *file, GHashTable *table)
{
	do
		file->last_handle++;
	while (!file->last_handle ||
	       g_hash_table_contains(table, GUINT_TO_POINTER(file->last_handle)));
	return file->last_handle;
}

int emu_buffer_create(struct emu_file *file, struct drm_rvaccel_bo_create *args)
{
	struct emu_memory *memory = emu_memory_new(file, args->size, args->placement);

	if (!memory)
		return -ENOMEM;
	args->size = memory->size;
	args->handle = emu_new_handle(file, file->buffers);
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
