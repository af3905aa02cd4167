// SPDX-License-Identifier: MIT
/* A file's address space, and the unbinds that wait for work. */
#include "emu.h"

struct awaited_point {
	struct drm_rvaccel_point point;
	uint32_t generation; /* of its timeline's slot, which may be reused meanwhile */
};

struct binding {
	uint64_t address;
	uint64_t size;
	struct emu_memory *memory;
	/* While it is being unbound, the points still to wait for. Only the last is watched. */
	GArray *awaited;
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

static const struct awaited_point *watched(const struct binding *binding)
{
	return &g_array_index(binding->awaited, struct awaited_point, binding->awaited->len - 1);
}

/* Orders unbinds by the timeline that each watches, and then by value. */
static int compare_unbinds(const void *left, const void *right)
{
	const struct drm_rvaccel_point *a = &watched(left)->point, *b = &watched(right)->point;

	if (a->timeline != b->timeline)
		return a->timeline < b->timeline ? -1 : 1;
	if (a->value != b->value)
		return a->value < b->value ? -1 : 1;
	return compare_bindings(left, right, NULL);
}

static struct drm_rvaccel_unbinds *totals_of(const struct binding *binding)
{
	return &binding->memory->file->device->unbinds[binding->memory->placement];
}

static void binding_free(void *opaque)
{
	struct binding *binding = opaque;

	if (binding->awaited) {
		totals_of(binding)->count--;
		totals_of(binding)->size -= binding->size;
		g_array_unref(binding->awaited);
	}
	emu_memory_put(binding->memory);
	g_free(binding);
}

int emu_vm_create(struct emu_file *file)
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
	file->unbinds = g_tree_new(compare_unbinds);
	device->files[file->space] = file;
	return 0;
}

/* The file has no queues. */
void emu_vm_destroy(struct emu_file *file)
{
	struct emu_device *device = file->device;

	emu_device_run(device, &(struct rvaccel_command){ .opcode = RVACCEL_COMMAND_SPACE_DESTROY,
							  .space = file->space,
							  .words = { 0 } });
	device->files[file->space] = NULL;
	g_queue_remove(&device->unbinding_files, file);
	g_tree_unref(file->unbinds);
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

int emu_vm_bind(struct emu_file *file, const struct drm_rvaccel_vm_bind *args)
{
	struct emu_memory *memory =
		g_hash_table_lookup(file->buffers, GUINT_TO_POINTER(args->handle));
	struct binding *binding;
	int ret;

	if (!memory)
		return -ENOENT;
	ret = rvaccel_check_bind_range(args, memory->size) ?:
		      check_vacant(file, args->address, args->size);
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

/* Whether the wait for a point is over. If it is not, this asks for an interrupt. */
static bool is_over(struct emu_file *file, const struct awaited_point *awaited)
{
	const struct drm_rvaccel_point *point = &awaited->point;

	return awaited->generation != file->timeline_generation[point->timeline] ||
	       emu_timeline_watch(file, point) || emu_timeline_is_abandoned(file, point->timeline);
}

/* Lists the unbind under the next point that it waits for, or else finishes it. */
static void advance_unbind(struct emu_file *file, struct binding *binding)
{
	while (binding->awaited->len && is_over(file, watched(binding)))
		g_array_set_size(binding->awaited, binding->awaited->len - 1);
	if (binding->awaited->len)
		g_tree_insert(file->unbinds, binding, binding);
	else
		remove_binding(file, binding);
}

/* libaccel always names the points to wait for. */
int emu_vm_unbind(struct emu_file *file, const struct drm_rvaccel_vm_unbind *args)
{
	struct binding *binding =
		g_tree_lookup(file->bindings,
			      &(struct binding){ .address = args->address, .size = 1 });
	int ret;

	if (!(args->flags & DRM_RVACCEL_UNBIND_AFTER_POINTS))
		return -EOPNOTSUPP;
	if (!binding || binding->address != args->address || binding->size != args->size ||
	    binding->awaited)
		return -ENOENT;
	ret = emu_timeline_check_points(file, &args->points);
	if (ret)
		return ret;

	binding->awaited = g_array_new(false, false, sizeof(struct awaited_point));
	for (uint32_t i = 0; i < args->points.count; i++) {
		const struct drm_rvaccel_point *point = array_at(&args->points, i);
		const struct awaited_point awaited = { *point,
						       file->timeline_generation[point->timeline] };

		g_array_append_val(binding->awaited, awaited);
	}
	totals_of(binding)->count++;
	totals_of(binding)->size += binding->size;
	advance_unbind(file, binding);
	if (!g_queue_find(&file->device->unbinding_files, file))
		g_queue_push_tail(&file->device->unbinding_files, file);
	return 0;
}

/* The unbind with the lowest point on this timeline, or else on the next that has any; or NULL. */
static struct binding *first_unbind_from(struct emu_file *file, uint32_t timeline)
{
	struct awaited_point lowest = { .point.timeline = timeline };
	const struct binding key = { .awaited = &(GArray){ (char *)&lowest, 1 } };
	GTreeNode *node = g_tree_lower_bound(file->unbinds, &key);

	return node ? g_tree_node_value(node) : NULL;
}

/* Returns whether the file has no unbinds left. */
static bool finish_unbinds(struct emu_file *file)
{
	struct binding *binding;

	for (uint32_t timeline = 0; (binding = first_unbind_from(file, timeline));) {
		timeline = watched(binding)->point.timeline;
		if (is_over(file, watched(binding))) {
			g_tree_remove(file->unbinds, binding);
			advance_unbind(file, binding);
		} else {
			timeline++;
		}
	}
	return !g_tree_nnodes(file->unbinds);
}

/* Finishes every unbind that has nothing left to wait for. */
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
