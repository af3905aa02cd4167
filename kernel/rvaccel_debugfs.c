// SPDX-License-Identifier: GPL-2.0
/* The debugfs files: lists of queues and bindings, and fault injection. */

#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "rvaccel_debugfs.h"
#include "rvaccel_file.h"
#include "rvaccel_inject.h"

typedef void rvaccel_file_show_t(struct seq_file *seq, struct rvaccel_file *file);

static void rvaccel_debugfs_show_owner(struct seq_file *seq, struct rvaccel_file *file)
{
	guard(rcu)();

	seq_printf(seq, "space=%u client=%llu pid=%d\n", file->vm->space, file->drm->client_id,
		   pid_vnr(rcu_dereference(file->drm->pid)));
}

static int rvaccel_debugfs_show_files(struct seq_file *seq, rvaccel_file_show_t *show)
{
	struct rvaccel_device *rdev = seq->private;
	struct rvaccel_file *file;

	mutex_lock(&rdev->files_lock);
	list_for_each_entry(file, &rdev->files, node) {
		/* The lock keeps the file in the list. Its only writer is detaching the file. */
		if (!down_read_trylock(&file->ioctl_lock))
			continue;
		/* show() may wait for a command, and so for a resume, which takes files_lock. */
		mutex_unlock(&rdev->files_lock);
		rvaccel_debugfs_show_owner(seq, file);
		show(seq, file);
		mutex_lock(&rdev->files_lock);
		up_read(&file->ioctl_lock);
	}
	mutex_unlock(&rdev->files_lock);
	return 0;
}

static void rvaccel_debugfs_show_queue(struct seq_file *seq, struct rvaccel_queue *queue)
{
	const struct rvaccel_queue_status *status = queue->status;

	rvaccel_usage_collect(queue);
	seq_printf(seq, "  queue=%u handle=%u cores=%u priority=%u fenced=%d", queue->id,
		   queue->handle, queue->cores, queue->priority, !!queue->timeout);
	seq_printf(seq, " submitted=%llu completed=%llu events=%u error=%u",
		   READ_ONCE(queue->submitted), rvaccel_seqno_read(&queue->seqno),
		   READ_ONCE(status->event_head) - READ_ONCE(queue->event_tail),
		   READ_ONCE(status->fault.fault.error));
	seq_printf(seq, " compute_ns=%llu copy_ns=%llu\n", queue->busy.core_ns, queue->busy.dma_ns);
}

static void rvaccel_debugfs_show_queues(struct seq_file *seq, struct rvaccel_file *file)
{
	struct xarray *handles = &file->queues.handles;
	struct rvaccel_queue *queue;
	unsigned long handle;

	xa_lock(handles);
	xa_for_each(handles, handle, queue)
		rvaccel_debugfs_show_queue(seq, queue);
	xa_unlock(handles);
}

static int rvaccel_debugfs_queues_show(struct seq_file *seq, void *unused)
{
	return rvaccel_debugfs_show_files(seq, rvaccel_debugfs_show_queues);
}
DEFINE_SHOW_ATTRIBUTE(rvaccel_debugfs_queues);

static int rvaccel_debugfs_bindings_show(struct seq_file *seq, void *unused)
{
	return rvaccel_debugfs_show_files(seq, rvaccel_vm_show);
}
DEFINE_SHOW_ATTRIBUTE(rvaccel_debugfs_bindings);

/* @value is from rvaccel_inject_encode(). debugfs makes removal wait for this function. */
static int rvaccel_debugfs_inject(void *data, u64 value)
{
	struct rvaccel_device *rdev = data;
	u32 kind = value & RVACCEL_INJECT_KIND;

	if (value > U32_MAX || !kind || kind >= RVACCEL_INJECT_END)
		return -EINVAL;
	if (READ_ONCE(rdev->removed))
		return -ENODEV;

	rvaccel_pm_get(rdev);
	rvaccel_write(rdev, RVACCEL_REG_INJECT, value);
	rvaccel_pm_put(rdev);
	return 0;
}

DEFINE_DEBUGFS_ATTRIBUTE(rvaccel_debugfs_inject_fops, NULL, rvaccel_debugfs_inject, "%llu\n");

/* DRM removes the directory. */
void rvaccel_debugfs_init(struct rvaccel_device *rdev)
{
	struct dentry *root = rdev->drm.debugfs_root;

	debugfs_create_file("queues", 0400, root, rdev, &rvaccel_debugfs_queues_fops);
	debugfs_create_file("bindings", 0400, root, rdev, &rvaccel_debugfs_bindings_fops);
	debugfs_create_file_unsafe("inject", 0200, root, rdev, &rvaccel_debugfs_inject_fops);
}
