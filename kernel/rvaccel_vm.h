/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_VM_H
#define RVACCEL_VM_H

#include <linux/mutex.h>

#include <drm/drm_gpuvm.h>

#include "rvaccel_drm.h"
#include "shared/rvaccel_page_table.h"

struct rvaccel_file;
struct seq_file;

/**
 * struct rvaccel_vm - A file's address space.
 * @base: Its bindings.
 * @tables: Its page tables.
 * @tables_left: How many more tables it may have.
 * @binding_count: How many bindings it has, with those that are being unbound.
 * @unbinds: The bindings whose unbinds wait for all earlier work, oldest first.
 * @space: The device's number for it.
 */
struct rvaccel_vm {
	struct drm_gpuvm base;
	/** @lock: Guards the rest and the bindings. Held until the device has seen a change. */
	struct mutex lock;
	struct rvaccel_page_table tables;
	u32 tables_left;
	u32 binding_count;
	struct list_head unbinds;
	u32 space;
};

struct rvaccel_vm *rvaccel_vm_create(struct rvaccel_file *file);
struct rvaccel_command rvaccel_vm_create_command(const struct rvaccel_vm *vm,
						 const struct rvaccel_file *file);
void rvaccel_vm_destroy(struct rvaccel_vm *vm);
void rvaccel_vm_show(struct seq_file *seq, struct rvaccel_file *file);

int rvaccel_vm_bind_ioctl(struct rvaccel_file *file, const struct drm_rvaccel_vm_bind *args);
int rvaccel_vm_unbind_ioctl(struct rvaccel_file *file, const struct drm_rvaccel_vm_unbind *args);

#endif
