// SPDX-License-Identifier: GPL-2.0
/* Address spaces, and the binding of buffers into them. */

#include <linux/dma-mapping.h>
#include <linux/seq_file.h>

#include "rvaccel_bo.h"
#include "rvaccel_compat.h"
#include "rvaccel_file.h"
#include "rvaccel_prime.h"
#include "rvaccel_trace.h"
#include "rvaccel_vm.h"

#define RVACCEL_FILE_BINDINGS 262144
/* A file may have this many page tables, plus enough to map all of DRAM in small pages. */
#define RVACCEL_FILE_TABLES 16384

struct rvaccel_binding {
	struct drm_gpuva base;
	u32 access;
	bool unbinding;
	/* The device's totals, which include this binding while it is being unbound. */
	struct rvaccel_unbinds *totals;
	/* What the unbind waits for. */
	struct rvaccel_waiter waiter;
	/* In &rvaccel_vm.unbinds. A ready unbind waits only for those before it in that list. */
	struct list_head node;
	bool ready;
};

static struct rvaccel_vm *to_rvaccel_vm(struct drm_gpuvm *base)
{
	return container_of(base, struct rvaccel_vm, base);
}

static struct rvaccel_binding *to_rvaccel_binding(struct drm_gpuva *base)
{
	return container_of(base, struct rvaccel_binding, base);
}

static struct rvaccel_table *rvaccel_vm_alloc_table(struct rvaccel_page_table *tables, u32 size)
{
	struct rvaccel_vm *vm = container_of(tables, struct rvaccel_vm, tables);
	struct rvaccel_table *table;
	dma_addr_t bus;

	if (!vm->tables_left)
		return NULL;
	table = kzalloc(size, RVACCEL_GFP);
	if (!table)
		return NULL;
	table->entries = dma_alloc_coherent(vm->base.drm->dev, PAGE_SIZE, &bus, RVACCEL_GFP);
	if (!table->entries) {
		kfree(table);
		return NULL;
	}
	table->bus = bus;
	vm->tables_left--;
	return table;
}

static void rvaccel_vm_free_table(struct rvaccel_page_table *tables, struct rvaccel_table *table)
{
	struct rvaccel_vm *vm = container_of(tables, struct rvaccel_vm, tables);

	dma_free_coherent(vm->base.drm->dev, PAGE_SIZE, table->entries, table->bus);
	kfree(table);
	vm->tables_left++;
	cond_resched();
}

/* On return the device no longer uses the memory that was mapped there. */
static void rvaccel_vm_unmap(struct rvaccel_vm *vm, u64 address, u64 size)
{
	struct rvaccel_command command = { .opcode = RVACCEL_COMMAND_INVALIDATE };

	command.space = vm->space;
	command.range.start = address;
	command.range.size = size;
	rvaccel_page_table_unmap(&vm->tables, address, size);
	rvaccel_command_run(to_rvaccel_device(vm->base.drm), &command);
	rvaccel_page_table_collect(&vm->tables);
}

static int rvaccel_vm_map(struct rvaccel_vm *vm, struct drm_gpuva *va, u32 access)
{
	for (u64 done = 0, size; done < va->va.range; done += size) {
		u64 entry = rvaccel_bo_pte(va->gem.obj, va->gem.offset + done, va->va.range - done,
					   access, &size);

		if (!rvaccel_page_table_map(&vm->tables, va->va.addr + done, size, entry)) {
			int err = vm->tables_left ? -ENOMEM : -ENOSPC;

			rvaccel_vm_unmap(vm, va->va.addr, va->va.range);
			return err;
		}
		cond_resched();
	}
	return 0;
}

/* Gives the binding a reference to its buffer. */
static int rvaccel_binding_link(struct drm_gpuva *va)
{
	struct drm_gem_object *gem = va->gem.obj;
	struct drm_gpuvm_bo *vm_bo;

	dma_resv_lock(gem->resv, NULL);
	vm_bo = drm_gpuvm_bo_obtain_locked(va->vm, gem);
	if (!IS_ERR(vm_bo)) {
		drm_gpuva_link(va, vm_bo);
		drm_gpuvm_bo_put(vm_bo);
	}
	dma_resv_unlock(gem->resv);
	return PTR_ERR_OR_ZERO(vm_bo);
}

static void rvaccel_binding_unlink(struct drm_gpuva *va)
{
	struct drm_gem_object *gem = va->gem.obj;

	/* The binding may hold the last reference, and the lock is part of the buffer. */
	drm_gem_object_get(gem);
	dma_resv_lock(gem->resv, NULL);
	drm_gpuva_unlink(va);
	dma_resv_unlock(gem->resv);
	drm_gem_object_put(gem);
}

static void rvaccel_binding_set_unbinding(struct rvaccel_binding *binding, bool unbinding)
{
	s64 change = unbinding - binding->unbinding;

	binding->unbinding = unbinding;
	atomic64_add(change, &binding->totals->count);
	atomic64_add(change * binding->base.va.range, &binding->totals->size);
}

static void rvaccel_binding_destroy(struct rvaccel_binding *binding)
{
	to_rvaccel_vm(binding->base.vm)->binding_count--;
	drm_gpuva_remove(&binding->base);
	rvaccel_binding_unlink(&binding->base);
	/* Free the memory before it leaves the totals. Pairs with rvaccel_query_state(). */
	smp_mb__before_atomic();
	rvaccel_binding_set_unbinding(binding, false);
	kfree(binding);
}

static int rvaccel_vm_check_vacant(struct rvaccel_vm *vm, u64 address, u64 size)
{
	struct drm_gpuva *va;
	int err = 0;

	drm_gpuvm_for_each_va_range(va, &vm->base, address, address + size) {
		if (!to_rvaccel_binding(va)->unbinding)
			return -EEXIST;
		err = -EBUSY;
	}
	return err;
}

static int rvaccel_vm_bind(struct rvaccel_vm *vm, struct drm_gem_object *gem,
			   const struct drm_rvaccel_vm_bind *args)
{
	struct rvaccel_binding *binding;
	struct drm_gpuva *va;
	int err;

	guard(mutex)(&vm->lock);

	err = rvaccel_vm_check_vacant(vm, args->address, args->size);
	if (err)
		return err;
	if (vm->binding_count == RVACCEL_FILE_BINDINGS)
		return -ENOSPC;

	binding = kzalloc(sizeof(*binding), RVACCEL_GFP);
	if (!binding)
		return -ENOMEM;
	binding->access = args->access;
	binding->totals = &to_rvaccel_device(gem->dev)->unbinds[rvaccel_usage_placement(gem)];
	va = &binding->base;
	va->va.addr = args->address;
	va->va.range = args->size;
	va->gem.obj = gem;
	va->gem.offset = args->offset;

	err = drm_gpuva_insert(&vm->base, va);
	if (err)
		goto free;
	err = rvaccel_binding_link(va);
	if (err)
		goto remove;
	err = rvaccel_vm_map(vm, va, args->access);
	if (err)
		goto unlink;
	vm->binding_count++;
	trace_rvaccel_bind(vm, va);
	return 0;

unlink:
	rvaccel_binding_unlink(va);
remove:
	drm_gpuva_remove(va);
free:
	kfree(binding);
	return err;
}

int rvaccel_vm_bind_ioctl(struct rvaccel_file *file, const struct drm_rvaccel_vm_bind *args)
{
	struct drm_gem_object *gem;
	int err;

	gem = drm_gem_object_lookup(file->drm, args->handle);
	if (!gem)
		return -ENOENT;

	if (rvaccel_check_bind_range(args, gem->size))
		err = -EINVAL;
	else if (args->access & RVACCEL_ACCESS_WRITE && !rvaccel_prime_is_writable(gem))
		err = -EACCES;
	else
		err = rvaccel_vm_bind(file->vm, gem, args);
	if (err == -EBUSY || err == -ENOSPC) {
		rvaccel_retire_completed(file->rdev);
		err = rvaccel_vm_bind(file->vm, gem, args);
	}
	drm_gem_object_put(gem);
	return err;
}

static void rvaccel_binding_remove(struct rvaccel_vm *vm, struct rvaccel_binding *binding)
{
	lockdep_assert_held(&vm->lock);

	rvaccel_vm_unmap(vm, binding->base.va.addr, binding->base.va.range);
	trace_rvaccel_unbind(vm, &binding->base);
	rvaccel_binding_destroy(binding);
}

static void rvaccel_unbind_finish(struct rvaccel_waiter *waiter)
{
	struct rvaccel_binding *binding = container_of(waiter, struct rvaccel_binding, waiter);
	struct rvaccel_vm *vm = to_rvaccel_vm(binding->base.vm);

	guard(mutex)(&vm->lock);

	rvaccel_waiter_free(waiter);
	rvaccel_binding_remove(vm, binding);
}

static void rvaccel_unbind_finish_in_order(struct rvaccel_waiter *waiter)
{
	struct rvaccel_binding *binding = container_of(waiter, struct rvaccel_binding, waiter);
	struct rvaccel_vm *vm = to_rvaccel_vm(binding->base.vm);
	struct rvaccel_binding *next;

	guard(mutex)(&vm->lock);

	rvaccel_waiter_free(waiter);
	binding->ready = true;
	list_for_each_entry_safe(binding, next, &vm->unbinds, node) {
		if (!binding->ready)
			break;
		list_del(&binding->node);
		rvaccel_binding_remove(vm, binding);
		cond_resched();
	}
}

/* Finds a binding and marks it as being unbound, so that no other task can unbind it. */
static struct rvaccel_binding *rvaccel_binding_claim(struct rvaccel_vm *vm, u64 address, u64 size)
{
	struct drm_gpuva *va;

	guard(mutex)(&vm->lock);

	va = drm_gpuva_find(&vm->base, address, size);
	if (!va || to_rvaccel_binding(va)->unbinding)
		return NULL;
	rvaccel_binding_set_unbinding(to_rvaccel_binding(va), true);
	return to_rvaccel_binding(va);
}

static void rvaccel_binding_unclaim(struct rvaccel_vm *vm, struct rvaccel_binding *binding)
{
	guard(mutex)(&vm->lock);

	rvaccel_binding_set_unbinding(binding, false);
}

static int rvaccel_unbind_after_points(struct rvaccel_file *file, struct rvaccel_binding *binding,
				       const struct drm_rvaccel_array *points)
{
	int err = rvaccel_timelines_watch_highest(file, &binding->waiter, points);

	if (!err)
		rvaccel_waiter_defer(&binding->waiter, rvaccel_unbind_finish);
	return err;
}

/*
 * Unbinds that wait for all earlier work finish in order. So each watches only the work submitted
 * since the previous unbind, and many unbinds behind the same work share one set of watches.
 */
static int rvaccel_unbind_after_work(struct rvaccel_file *file, struct rvaccel_binding *binding)
{
	int err;

	guard(mutex)(&file->queues.lock);

	if (rvaccel_queues_are_idle(file)) {
		rvaccel_unbind_finish(&binding->waiter);
		return 0;
	}
	err = rvaccel_queues_watch_new_work(file, &binding->waiter);
	if (err)
		return err;

	mutex_lock(&file->vm->lock);
	list_add_tail(&binding->node, &file->vm->unbinds);
	mutex_unlock(&file->vm->lock);
	rvaccel_waiter_defer(&binding->waiter, rvaccel_unbind_finish_in_order);
	return 0;
}

int rvaccel_vm_unbind_ioctl(struct rvaccel_file *file, const struct drm_rvaccel_vm_unbind *args)
{
	struct rvaccel_binding *binding;
	int err;

	binding = rvaccel_binding_claim(file->vm, args->address, args->size);
	if (!binding)
		return -ENOENT;

	if (args->flags & DRM_RVACCEL_UNBIND_AFTER_POINTS)
		err = rvaccel_unbind_after_points(file, binding, &args->points);
	else
		err = rvaccel_unbind_after_work(file, binding);
	if (err)
		rvaccel_binding_unclaim(file->vm, binding);
	return err;
}

/* For debugfs: a line for each binding. */
void rvaccel_vm_show(struct seq_file *seq, struct rvaccel_file *file)
{
	struct rvaccel_vm *vm = file->vm;
	struct drm_gpuva *va;

	guard(mutex)(&vm->lock);

	drm_gpuvm_for_each_va(va, &vm->base) {
		const struct rvaccel_binding *binding = to_rvaccel_binding(va);

		seq_printf(seq, "  address=%#llx size=%llu access=r%c%c region=%s offset=%llu",
			   va->va.addr, va->va.range,
			   binding->access & RVACCEL_ACCESS_WRITE ? 'w' : '-',
			   binding->access & RVACCEL_ACCESS_EXECUTE ? 'x' : '-',
			   rvaccel_usage_region(va->gem.obj), va->gem.offset);
		seq_printf(seq, " unbinding=%d\n", binding->unbinding);
		cond_resched();
	}
}

static void rvaccel_vm_free(struct drm_gpuvm *base)
{
	struct rvaccel_vm *vm = to_rvaccel_vm(base);

	mutex_destroy(&vm->lock);
	kfree(vm);
}

static const struct drm_gpuvm_ops rvaccel_vm_ops = {
	.vm_free = rvaccel_vm_free,
};

static struct rvaccel_vm *rvaccel_vm_alloc(struct drm_device *drm)
{
	struct drm_gem_object *resv_object;
	struct rvaccel_vm *vm;

	resv_object = drm_gpuvm_resv_object_alloc(drm);
	if (!resv_object)
		return NULL;

	vm = kzalloc(sizeof(*vm), RVACCEL_GFP);
	if (vm) {
		mutex_init(&vm->lock);
		INIT_LIST_HEAD(&vm->unbinds);
		vm->tables_left = RVACCEL_FILE_TABLES +
				  to_rvaccel_device(drm)->info.memory_size / rvaccel_level_size(1);
		vm->tables.alloc_table = rvaccel_vm_alloc_table;
		vm->tables.free_table = rvaccel_vm_free_table;
		drm_gpuvm_init(&vm->base, DRM_RVACCEL_NAME, 0, drm, resv_object, 0,
			       BIT_ULL(RVACCEL_ADDRESS_BITS), 0, 0, &rvaccel_vm_ops);
	}
	drm_gem_object_put(resv_object);
	return vm;
}

/* Returns the command that tells the device about the space. */
struct rvaccel_command rvaccel_vm_create_command(const struct rvaccel_vm *vm,
						 const struct rvaccel_file *file)
{
	struct rvaccel_command command = { .opcode = RVACCEL_COMMAND_SPACE_CREATE };

	command.space = vm->space;
	command.space_create.page_table = vm->tables.root->bus;
	command.space_create.timelines = file->timelines.array.bus;
	command.space_create.timeline_count = RVACCEL_FILE_TIMELINES;
	return command;
}

struct rvaccel_vm *rvaccel_vm_create(struct rvaccel_file *file)
{
	struct rvaccel_device *rdev = file->rdev;
	struct rvaccel_command command;
	struct rvaccel_vm *vm;
	int err;

	vm = rvaccel_vm_alloc(&rdev->drm);
	if (!vm)
		return ERR_PTR(-ENOMEM);

	err = xa_alloc(&rdev->spaces, &vm->space, vm, XA_LIMIT(0, RVACCEL_MAX_SPACES - 1),
		       GFP_KERNEL);
	if (err) {
		err = err == -EBUSY ? -ENOSPC : err;
		goto put;
	}
	if (!rvaccel_page_table_init(&vm->tables)) {
		err = -ENOMEM;
		goto erase;
	}

	command = rvaccel_vm_create_command(vm, file);
	err = rvaccel_command_run(rdev, &command);
	if (err)
		goto free_tables;
	return vm;

free_tables:
	rvaccel_page_table_fini(&vm->tables);
erase:
	xa_erase(&rdev->spaces, vm->space);
put:
	drm_gpuvm_put(&vm->base);
	return ERR_PTR(err);
}

/* The file has no queues or pending unbinds left. */
void rvaccel_vm_destroy(struct rvaccel_vm *vm)
{
	const struct rvaccel_command command = {
		.opcode = RVACCEL_COMMAND_SPACE_DESTROY,
		.space = vm->space,
	};
	struct rvaccel_device *rdev = to_rvaccel_device(vm->base.drm);
	struct drm_gpuva *va, *next;

	rvaccel_command_run(rdev, &command);
	xa_erase(&rdev->spaces, vm->space);

	rvaccel_page_table_fini(&vm->tables);
	drm_gpuvm_for_each_va_safe(va, next, &vm->base)
		rvaccel_binding_destroy(to_rvaccel_binding(va));
	drm_gpuvm_put(&vm->base);
}
