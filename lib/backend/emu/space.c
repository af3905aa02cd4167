// SPDX-License-Identifier: MIT
/* A file's address space, and the unbinds that wait for work. */
#include "emu.h"

#define ADDRESS_LIMIT (UINT64_C(1) << RVACCEL_ADDRESS_BITS)

struct binding {
	uint64_t address;
	uint64_t size;
	struct emu_memory *memory;
	/* Once it is being unbound, the struct work or the points that it still waits for. */
	GArray *awaited;
};

/* What had been submitted to a queue. */
struct work {
	uint32_t queue;
	uint64_t position;
};

static struct rvaccel_table *alloc_table(struct rvaccel_page_table *tables, __u32 size)
{
	struct rvaccel_table *table = g_malloc0(size);

	table->entries = g_aligned_alloc0(1, RVACCEL_PAGE_SIZE, RVACCEL_PAGE_SIZE);
	table->bus = bus_address(table->entries);
	return table;
}

static void free_table(struct rvaccel_page_table *tables, struct rvaccel_table *table)
{
	g_aligned_free(table->entries);
	g_free(table);
}

/* Ranges that overlap are equal. */
static int compare_bindings(const void *left, const void *right, void *unused)
{
	const struct binding *a = left, *b = right;

	return (a->address >= b->address + b->size) - (b->address >= a->address + a->size);
}

static void binding_free(void *opaque)
{
	struct binding *binding = opaque;

	g_clear_pointer(&binding->awaited, g_array_unref);
	emu_memory_put(binding->memory);
	g_free(binding);
}

static struct binding *find_overlap(struct emu_file *file, uint64_t address, uint64_t size)
{
	return g_tree_lookup(file->bindings, &(struct binding){ .address = address, .size = size });
}

int emu_space_create(struct emu_file *file)
{
	struct rvaccel_command command = { .opcode = RVACCEL_COMMAND_SPACE_CREATE, .words = { 0 } };
	struct emu_device *device = file->device;
	int ret;

	while (device->files[file->space]) {
		if (++file->space == RVACCEL_MAX_SPACES)
			return -ENOSPC;
	}
	file->tables.alloc_table = alloc_table;
	file->tables.free_table = free_table;
	rvaccel_page_table_init(&file->tables);

	command.space = file->space;
	command.space_create.page_table = file->tables.root->bus;
	command.space_create.timelines = bus_address(file->timelines->pointer);
	command.space_create.timeline_count = RVACCEL_FILE_TIMELINES;
	ret = emu_device_run(device, &command);
	if (ret) {
		rvaccel_page_table_fini(&file->tables);
		return ret;
	}
	file->bindings = g_tree_new_full(compare_bindings, NULL, NULL, binding_free);
	device->files[file->space] = file;
	return 0;
}

/* The file has no queues. */
void emu_space_destroy(struct emu_file *file)
{
	struct emu_device *device = file->device;

	emu_device_run(device, &(struct rvaccel_command){ .opcode = RVACCEL_COMMAND_SPACE_DESTROY,
							  .space = file->space,
							  .words = { 0 } });
	device->files[file->space] = NULL;
	g_queue_remove(&device->unbinding_files, file);
	g_queue_clear(&file->unbinds_after_work);
	g_queue_clear(&file->unbinds_after_points);
	g_tree_unref(file->bindings);
	rvaccel_page_table_fini(&file->tables);
}

static int check_vacant(struct emu_file *file, uint64_t address, uint64_t size)
{
	const struct binding first_byte = { .address = address, .size = 1 };
	int ret = 0;

	for (GTreeNode *node = g_tree_lower_bound(file->bindings, &first_byte); node;
	     node = g_tree_node_next(node)) {
		const struct binding *binding = g_tree_node_value(node);

		if (binding->address >= address + size)
			break;
		if (!binding->awaited)
			return -EEXIST;
		ret = -EBUSY;
	}
	return ret;
}

int emu_space_bind(struct emu_file *file, const struct drm_rvaccel_vm_bind *args)
{
	struct emu_memory *memory =
		g_hash_table_lookup(file->buffers, GUINT_TO_POINTER(args->handle));
	struct binding *binding;
	int ret;

	if (!memory)
		return -ENOENT;
	if (args->flags || !args->size || !args->address ||
	    (args->address | args->offset | args->size) % RVACCEL_PAGE_SIZE ||
	    args->offset > memory->size || args->size > memory->size - args->offset ||
	    args->address > ADDRESS_LIMIT - args->size)
		return -EINVAL;
	ret = check_vacant(file, args->address, args->size);
	if (ret)
		return ret;

	binding = g_new(struct binding, 1);
	*binding = (struct binding){ args->address, args->size, g_rc_box_acquire(memory), NULL };
	g_tree_insert(file->bindings, binding, binding);
	rvaccel_page_table_map(&file->tables, args->address, args->size,
			       rvaccel_pte_page(RVACCEL_TARGET_HOST,
						bus_address(memory->pointer) + args->offset,
						args->access));
	return 0;
}

static void remove_binding(struct emu_file *file, struct binding *binding)
{
	struct rvaccel_command command = { .opcode = RVACCEL_COMMAND_INVALIDATE, .words = { 0 } };

	command.space = file->space;
	command.range.start = binding->address;
	command.range.size = binding->size;
	rvaccel_page_table_unmap(&file->tables, binding->address, binding->size);
	emu_device_run(file->device, &command);
	rvaccel_page_table_collect(&file->tables);
	g_tree_remove(file->bindings, binding);
}

static GArray *list_unfinished_work(struct emu_file *file)
{
	GArray *list = g_array_new(false, false, sizeof(struct work));
	struct emu_queue *queue;
	GHashTableIter iterator;

	g_hash_table_iter_init(&iterator, file->queues);
	while (g_hash_table_iter_next(&iterator, NULL, (void **)&queue)) {
		const struct work work = { queue->handle, queue->filled };

		if (!emu_queue_has_completed(queue, work.position))
			g_array_append_val(list, work);
	}
	return list;
}

/* It only lists the unbind. emu_finish_unbinds() follows every ioctl. */
int emu_space_unbind(struct emu_file *file, const struct drm_rvaccel_vm_unbind *args)
{
	const struct drm_rvaccel_point *points =
		ARRAY_AT(args->points, struct drm_rvaccel_point, 0);
	struct binding *binding = find_overlap(file, args->address, 1);

	if (!binding || binding->address != args->address || binding->size != args->size ||
	    binding->awaited)
		return -ENOENT;
	for (uint32_t i = 0; i < args->points.count; i++) {
		if (!emu_timeline_is_live(file, points[i].timeline))
			return -ENOENT;
	}

	if (args->flags & DRM_RVACCEL_UNBIND_AFTER_POINTS) {
		binding->awaited = g_array_new(false, false, sizeof(*points));
		g_array_append_vals(binding->awaited, points, args->points.count);
		g_queue_push_tail(&file->unbinds_after_points, binding);
	} else {
		binding->awaited = list_unfinished_work(file);
		g_queue_push_tail(&file->unbinds_after_work, binding);
	}
	if (!g_queue_find(&file->device->unbinding_files, file))
		g_queue_push_tail(&file->device->unbinding_files, file);
	return 0;
}

/* These two forget what is over, and ask for an interrupt about the first thing that is not. */
static bool watch_work(struct emu_file *file, GArray *list)
{
	for (; list->len; g_array_set_size(list, list->len - 1)) {
		const struct work *work = &g_array_index(list, struct work, list->len - 1);
		struct emu_queue *queue = emu_queue_find(file, work->queue);

		if (queue && !emu_queue_watch(queue, work->position))
			return false;
	}
	return true;
}

static bool watch_points(struct emu_file *file, GArray *list)
{
	for (; list->len; g_array_set_size(list, list->len - 1)) {
		const struct drm_rvaccel_point *point =
			&g_array_index(list, struct drm_rvaccel_point, list->len - 1);

		if (!emu_timeline_watch(file, point) &&
		    !emu_timeline_is_abandoned(file, point->timeline))
			return false;
	}
	return true;
}

/* Returns whether none is left. */
static bool finish_unbinds(struct emu_file *file)
{
	struct binding *binding;

	while ((binding = g_queue_peek_head(&file->unbinds_after_work)) &&
	       watch_work(file, binding->awaited))
		remove_binding(file, g_queue_pop_head(&file->unbinds_after_work));

	for (GList *link = file->unbinds_after_points.head, *next; link; link = next) {
		next = link->next;
		binding = link->data;
		if (watch_points(file, binding->awaited)) {
			g_queue_delete_link(&file->unbinds_after_points, link);
			remove_binding(file, binding);
		}
	}
	return !file->unbinds_after_work.length && !file->unbinds_after_points.length;
}

/* Finishes those that have nothing left to wait for. */
void emu_finish_unbinds(struct emu_device *device)
{
	if (device->unbinding_files.length)
		emu_device_flush_writes(device);
	for (GList *link = device->unbinding_files.head, *next; link; link = next) {
		next = link->next;
		if (finish_unbinds(link->data))
			g_queue_delete_link(&device->unbinding_files, link);
	}
}
