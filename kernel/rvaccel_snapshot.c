// SPDX-License-Identifier: GPL-2.0
/*
 * Writes crash dumps, without allocating. Holding the commands' lock keeps the device started, and
 * keeps a queue's number from passing to another.
 */

#include <linux/pid.h>

#include "rvaccel_dump.h"
#include "rvaccel_file.h"
#include "rvaccel_reset.h"
#include "rvaccel_snapshot.h"

/* How much of each ring is kept. Up to half of the slots are ones that have completed. */
#define RVACCEL_SNAPSHOT_SLOTS 256
#define RVACCEL_SNAPSHOT_EVENTS 32

/* Returns a new record's zeroed contents, or NULL if the dump is full. */
static void *rvaccel_snapshot_add(struct rvaccel_dump_header *dump, enum rvaccel_dump_type type,
				  u32 size)
{
	struct rvaccel_dump_record *record = (void *)dump + dump->size;

	/* Nothing follows a gap, where it would seem to be about the wrong queue. */
	if (sizeof(*record) + size > RVACCEL_SNAPSHOT_SIZE - dump->size)
		dump->flags |= RVACCEL_DUMP_PARTIAL;
	if (dump->flags & RVACCEL_DUMP_PARTIAL)
		return NULL;

	*record = (struct rvaccel_dump_record){ .type = type, .size = size };
	dump->size += sizeof(*record) + size;
	return memset((void *)dump + dump->size - size, 0, size);
}

static void rvaccel_snapshot_begin(struct rvaccel_device *rdev, struct rvaccel_dump_header *dump,
				   enum rvaccel_dump_cause cause, const char *text)
{
	struct rvaccel_dump_reason *reason;
	struct rvaccel_dump_device *device;

	lockdep_assert_held(&rdev->commands.lock);

	*dump = (struct rvaccel_dump_header){
		.magic = RVACCEL_DUMP_MAGIC,
		.version = RVACCEL_DUMP_VERSION,
		.header_size = sizeof(*dump),
		.size = sizeof(*dump),
	};

	reason = rvaccel_snapshot_add(dump, RVACCEL_DUMP_REASON, sizeof(*reason));
	reason->cause = cause;
	reason->status = rvaccel_read(rdev, RVACCEL_REG_STATUS);
	reason->time = ktime_get_real_ns();
	strscpy(reason->text, text);

	device = rvaccel_snapshot_add(dump, RVACCEL_DUMP_DEVICE, sizeof(*device));
	strscpy(device->bus_id, dev_name(rdev->drm.dev));
	device->hardware_version = rdev->info.hardware_version;
	device->clusters = rdev->info.clusters;
	device->cluster_cores = rdev->info.cluster_cores;
	device->ring_size = rdev->info.ring_size;
}

static void rvaccel_snapshot_ring(struct rvaccel_dump_header *dump, enum rvaccel_dump_type type,
				  const void *entries, u32 ring_size, struct rvaccel_dump_ring part)
{
	void *to = rvaccel_snapshot_add(dump, type, sizeof(part) + part.count * part.entry_size);

	if (!to)
		return;
	memcpy(to, &part, sizeof(part));
	to += sizeof(part);
	for (u32 i = 0; i < part.count; i++, to += part.entry_size)
		memcpy(to, entries + ((part.first + i) & (ring_size - 1)) * part.entry_size,
		       part.entry_size);
}

static void rvaccel_snapshot_rings(struct rvaccel_dump_header *dump, struct rvaccel_queue *queue,
				   const struct rvaccel_dump_queue *record)
{
	struct rvaccel_dump_ring slots = { .entry_size = sizeof(*queue->ring) };
	struct rvaccel_dump_ring events = { .entry_size = sizeof(*queue->events) };
	u64 oldest = record->submitted - min_t(u64, record->submitted, queue->ring_size);
	u32 head = record->status.event_head;

	slots.first = record->completed - min_t(u64, record->completed, RVACCEL_SNAPSHOT_SLOTS / 2);
	slots.first = max(slots.first, oldest);
	slots.count = min_t(u64, record->submitted - slots.first, RVACCEL_SNAPSHOT_SLOTS);
	rvaccel_snapshot_ring(dump, RVACCEL_DUMP_SLOTS, queue->ring, queue->ring_size, slots);

	events.count = min_t(u32, head, RVACCEL_SNAPSHOT_EVENTS);
	events.first = head - events.count;
	rvaccel_snapshot_ring(dump, RVACCEL_DUMP_EVENTS, queue->events, queue->event_count, events);
}

static void rvaccel_snapshot_process(struct rvaccel_dump_queue *record, struct drm_file *drm_file)
{
	struct task_struct *task;
	struct pid *pid;

	guard(rcu)();

	pid = rcu_dereference(drm_file->pid);
	record->pid = pid_nr(pid);
	task = pid_task(pid, PIDTYPE_TGID);
	if (task)
		strscpy(record->process, task->comm);
}

/* Adds what the host knows of a queue, if it is busy or has failed. Otherwise returns NULL. */
static struct rvaccel_dump_queue *rvaccel_snapshot_host_side(struct rvaccel_dump_header *dump,
							     struct rvaccel_queue *queue)
{
	u64 completed = rvaccel_progress_read(&queue->progress);
	u64 submitted = READ_ONCE(queue->submitted);
	struct rvaccel_queue_status status = *queue->status;
	struct rvaccel_dump_queue *record;

	if (completed == submitted && status.completed == submitted && !status.fault.kind)
		return NULL;
	record = rvaccel_snapshot_add(dump, RVACCEL_DUMP_QUEUE, sizeof(*record));
	if (!record)
		return NULL;

	record->id = queue->id;
	record->handle = queue->handle;
	record->cores = queue->cores;
	record->submitted = submitted;
	record->completed = completed;
	record->event_tail = READ_ONCE(queue->event_tail);
	record->status = status;
	rvaccel_snapshot_process(record, queue->file->drm);
	rvaccel_snapshot_rings(dump, queue, record);
	return record;
}

/* The device wrote the area, and can no longer reach it. */
static void rvaccel_snapshot_cores(struct rvaccel_dump_header *dump,
				   const struct rvaccel_save_area *area, u32 cores)
{
	const struct rvaccel_saved_queue saved = *(struct rvaccel_saved_queue *)area->cpu;

	if (saved.magic != RVACCEL_SAVE_MAGIC || saved.queue_size < sizeof(saved) ||
	    saved.core_size < sizeof(struct rvaccel_saved_core))
		return;

	for (u32 index = 0; index < min(cores, saved.cores); index++) {
		u64 offset = saved.queue_size + (u64)index * saved.core_size;
		struct rvaccel_saved_core core;
		struct rvaccel_dump_core *record;

		if (offset + sizeof(core) > PFN_PHYS(area->page_count))
			return;
		memcpy(&core, area->cpu + offset, sizeof(core));
		if (!(core.flags & RVACCEL_SAVED_BEGUN))
			continue;

		record = rvaccel_snapshot_add(dump, RVACCEL_DUMP_CORE, sizeof(*record));
		if (!record)
			return;
		record->index = index;
		record->saved = core;
	}
}

/* Returns whether it added the queue. @stopped says whether that has stopped it. */
static bool rvaccel_snapshot_add_queue(struct rvaccel_device *rdev,
				       struct rvaccel_dump_header *dump, u32 id, bool *stopped)
{
	struct rvaccel_save_area *area = &rdev->coredump.area;
	struct rvaccel_dump_queue *record;
	struct rvaccel_queue *queue;

	xa_lock_irq(&rdev->queues);
	queue = xa_load(&rdev->queues, id);
	record = queue ? rvaccel_snapshot_host_side(dump, queue) : NULL;
	xa_unlock_irq(&rdev->queues);

	/* A device that refuses the area has stopped the queue all the same. */
	*stopped = false;
	if (record && record->cores) {
		int err;

		/* What another process's queue left there must not pass for this one's. */
		memset(area->cpu, 0, PFN_PHYS(area->page_count));
		err = rvaccel_state_save(rdev, id, area);
		*stopped = !err || err == -EINVAL;
		if (!err)
			rvaccel_snapshot_cores(dump, area, record->cores);
	}
	return record;
}

/* Dumps a queue that has failed. Returns false if it, or the device, is no longer there. */
bool rvaccel_snapshot_queue(struct rvaccel_device *rdev, struct rvaccel_dump_header *dump, u32 id)
{
	bool added, stopped;

	guard(mutex)(&rdev->commands.lock);

	if (!rdev->commands.running || rdev->commands.paused)
		return false;
	rvaccel_snapshot_begin(rdev, dump, RVACCEL_DUMP_CAUSE_FAULT, "");
	added = rvaccel_snapshot_add_queue(rdev, dump, id, &stopped);
	if (stopped && rvaccel_state_run(rdev, id))
		rvaccel_reset_request(rdev, "it does not let a stopped queue go on");
	return added;
}

/* Dumps a device that is about to be reset, and leaves its queues stopped. */
void rvaccel_snapshot_device(struct rvaccel_device *rdev, struct rvaccel_dump_header *dump)
{
	struct rvaccel_queue *queue;
	unsigned long id;
	bool stopped;

	rvaccel_snapshot_begin(rdev, dump,
			       READ_ONCE(rdev->removed) ? RVACCEL_DUMP_CAUSE_VANISHED :
							  RVACCEL_DUMP_CAUSE_RESET,
			       READ_ONCE(rdev->reset_reason) ?: "");
	xa_for_each(&rdev->queues, id, queue)
		rvaccel_snapshot_add_queue(rdev, dump, id, &stopped);
}
