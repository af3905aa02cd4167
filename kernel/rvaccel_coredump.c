// SPDX-License-Identifier: GPL-2.0
/*
 * Takes crash dumps and gives them to devcoredump, which keeps one for each device, even after the
 * module or the device has gone.
 *
 * A dump is written under &rvaccel_commands.lock, which keeps the device running and stops a
 * queue's id from being reused. Nothing is allocated under that lock.
 */

#include <linux/devcoredump.h>
#include <linux/pid.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include <drm/drm_managed.h>

#include "rvaccel_coredump.h"
#include "rvaccel_dump.h"
#include "rvaccel_file.h"
#include "rvaccel_health.h"

/* Twice what a core needs now, so that the registers of a later device still fit. */
#define RVACCEL_COREDUMP_CORE_BYTES (2 * sizeof(struct rvaccel_saved_core))
#define RVACCEL_COREDUMP_GFP (GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN)

/* The most that a dump can hold. The largest queue takes about a seventh. */
#define RVACCEL_COREDUMP_SIZE SZ_512K
/* How much of each ring is dumped. Up to half of the slots are ones that have completed. */
#define RVACCEL_COREDUMP_SLOTS 256
#define RVACCEL_COREDUMP_EVENTS 32

struct rvaccel_coredump {
	/* Held to dump a fault, and to publish any dump. Guards last_was_reset. */
	struct mutex lock;
	bool last_was_reset;
	/* Receives the cores' registers. &rvaccel_commands.lock guards it. */
	struct rvaccel_save_area area;
	/* Allocated at probe, since fences wait for a reset. Its size is zero while unused. */
	struct rvaccel_dump_header *reset_dump;
};

/* Returns a new record's zeroed contents, or NULL if the dump is full. */
static void *rvaccel_coredump_add_record(struct rvaccel_dump_header *dump,
					 enum rvaccel_dump_type type, u32 size)
{
	struct rvaccel_dump_record *record = (void *)dump + dump->size;

	/* After a dropped record, later records would seem to be about the wrong queue. */
	if (sizeof(*record) + size > RVACCEL_COREDUMP_SIZE - dump->size)
		dump->flags |= RVACCEL_DUMP_PARTIAL;
	if (dump->flags & RVACCEL_DUMP_PARTIAL)
		return NULL;

	*record = (struct rvaccel_dump_record){ .type = type, .size = size };
	dump->size += sizeof(*record) + size;
	return memset((void *)dump + dump->size - size, 0, size);
}

static void rvaccel_coredump_begin(struct rvaccel_device *rdev, struct rvaccel_dump_header *dump,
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

	reason = rvaccel_coredump_add_record(dump, RVACCEL_DUMP_REASON, sizeof(*reason));
	reason->cause = cause;
	reason->status = rvaccel_read(rdev, RVACCEL_REG_STATUS);
	reason->time = ktime_get_real_ns();
	strscpy(reason->text, text);

	device = rvaccel_coredump_add_record(dump, RVACCEL_DUMP_DEVICE, sizeof(*device));
	strscpy(device->bus_id, dev_name(rdev->drm.dev));
	device->hardware_version = rdev->info.hardware_version;
	device->clusters = rdev->info.clusters;
	device->cluster_cores = rdev->info.cluster_cores;
	device->ring_size = rdev->info.ring_size;
}

static void rvaccel_coredump_add_ring(struct rvaccel_dump_header *dump, enum rvaccel_dump_type type,
				      const void *entries, u32 ring_size,
				      struct rvaccel_dump_ring part)
{
	void *to = rvaccel_coredump_add_record(dump, type,
					       sizeof(part) + part.count * part.entry_size);

	if (!to)
		return;
	memcpy(to, &part, sizeof(part));
	to += sizeof(part);
	for (u32 i = 0; i < part.count; i++, to += part.entry_size)
		memcpy(to, entries + ((part.first + i) & (ring_size - 1)) * part.entry_size,
		       part.entry_size);
}

static void rvaccel_coredump_add_rings(struct rvaccel_dump_header *dump,
				       struct rvaccel_queue *queue,
				       const struct rvaccel_dump_queue *record)
{
	struct rvaccel_dump_ring slots = { .entry_size = sizeof(*queue->ring) };
	struct rvaccel_dump_ring events = { .entry_size = sizeof(*queue->events) };
	u64 oldest = record->submitted - min_t(u64, record->submitted, queue->ring_size);
	u32 head = record->status.event_head;

	slots.first = record->completed - min_t(u64, record->completed, RVACCEL_COREDUMP_SLOTS / 2);
	slots.first = max(slots.first, oldest);
	slots.count = min_t(u64, record->submitted - slots.first, RVACCEL_COREDUMP_SLOTS);
	rvaccel_coredump_add_ring(dump, RVACCEL_DUMP_SLOTS, queue->ring, queue->ring_size, slots);

	events.count = min_t(u32, head, RVACCEL_COREDUMP_EVENTS);
	events.first = head - events.count;
	rvaccel_coredump_add_ring(dump, RVACCEL_DUMP_EVENTS, queue->events, queue->event_count,
				  events);
}

static void rvaccel_coredump_set_process(struct rvaccel_dump_queue *record,
					 struct drm_file *drm_file)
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

/* Adds the driver's view of a queue that is busy or has failed. Returns NULL for other queues. */
static struct rvaccel_dump_queue *
rvaccel_coredump_add_driver_state(struct rvaccel_dump_header *dump, struct rvaccel_queue *queue)
{
	u64 completed = rvaccel_seqno_read(&queue->seqno);
	u64 submitted = READ_ONCE(queue->submitted);
	struct rvaccel_queue_status status = *queue->status;
	struct rvaccel_dump_queue *record;

	if (completed == submitted && status.completed == submitted && !status.fault.kind)
		return NULL;
	record = rvaccel_coredump_add_record(dump, RVACCEL_DUMP_QUEUE, sizeof(*record));
	if (!record)
		return NULL;

	record->id = queue->id;
	record->handle = queue->handle;
	record->cores = queue->cores;
	record->submitted = submitted;
	record->completed = completed;
	record->event_tail = READ_ONCE(queue->event_tail);
	record->status = status;
	rvaccel_coredump_set_process(record, queue->file->drm);
	rvaccel_coredump_add_rings(dump, queue, record);
	return record;
}

/* The device wrote @area, so nothing in it is trusted, but can no longer change it. */
static void rvaccel_coredump_add_cores(struct rvaccel_dump_header *dump,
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

		record = rvaccel_coredump_add_record(dump, RVACCEL_DUMP_CORE, sizeof(*record));
		if (!record)
			return;
		record->index = index;
		record->saved = core;
	}
}

/* Returns whether the queue was added. @stopped says whether saving its cores has stopped it. */
static bool rvaccel_coredump_add_queue(struct rvaccel_device *rdev,
				       struct rvaccel_dump_header *dump, u32 id, bool *stopped)
{
	struct rvaccel_save_area *area = &rdev->coredump->area;
	struct rvaccel_dump_queue *record;
	struct rvaccel_queue *queue;

	xa_lock_irq(&rdev->queues);
	queue = xa_load(&rdev->queues, id);
	record = queue ? rvaccel_coredump_add_driver_state(dump, queue) : NULL;
	xa_unlock_irq(&rdev->queues);

	/* A device that refuses the area (-EINVAL) has still stopped the queue. */
	*stopped = false;
	if (record && record->cores) {
		int err;

		/* Another process's registers must not end up in this dump. */
		memset(area->cpu, 0, PFN_PHYS(area->page_count));
		err = rvaccel_state_port_save(rdev, id, area);
		*stopped = !err || err == -EINVAL;
		if (!err)
			rvaccel_coredump_add_cores(dump, area, record->cores);
	}
	return record;
}

/* Dumps a queue that has failed. Returns false if it, or the device, is no longer there. */
static bool rvaccel_coredump_write_fault(struct rvaccel_device *rdev,
					 struct rvaccel_dump_header *dump, u32 id)
{
	bool added, stopped;

	guard(mutex)(&rdev->commands.lock);

	if (!rdev->commands.running || rdev->commands.paused)
		return false;
	rvaccel_coredump_begin(rdev, dump, RVACCEL_DUMP_CAUSE_FAULT, "");
	added = rvaccel_coredump_add_queue(rdev, dump, id, &stopped);
	if (stopped && rvaccel_state_port_run(rdev, id))
		rvaccel_health_request_reset(rdev, "it does not let a stopped queue go on");
	return added;
}

/* Whether the queue has a new fault of its own, and not one that the host or other work caused. */
bool rvaccel_coredump_is_due(const struct rvaccel_queue *queue)
{
	const struct rvaccel_event *event = &queue->status->fault;
	u32 error;

	if (!READ_ONCE(event->kind) || READ_ONCE(queue->fault_dumped))
		return false;
	/* The device writes the kind last. */
	dma_rmb();
	error = READ_ONCE(event->fault.error);
	return error != RVACCEL_ERROR_CANCELLED && error != RVACCEL_ERROR_DEPENDENCY;
}

/* devcoredump discards new dumps while the device still has a link to an earlier dump. */
static bool rvaccel_coredump_exists(struct rvaccel_device *rdev)
{
	struct kernfs_node *link = sysfs_get_dirent(rdev->drm.dev->kobj.sd, "devcoredump");

	sysfs_put(link);
	return link;
}

static void rvaccel_coredump_publish(struct rvaccel_device *rdev, struct rvaccel_dump_header *dump,
				     bool is_reset)
{
	void *copy = __vmalloc(dump->size, RVACCEL_COREDUMP_GFP);

	lockdep_assert_held(&rdev->coredump->lock);

	if (!copy)
		return;
	dump->checksum = rvaccel_dump_checksum((u8 *)(dump + 1), dump->size - sizeof(*dump));
	memcpy(copy, dump, dump->size);

	/* A reset's dump replaces a fault's, which any program can cause. */
	if (is_reset && !rdev->coredump->last_was_reset)
		dev_coredump_put(rdev->drm.dev);
	rdev->coredump->last_was_reset = is_reset;
	dev_coredumpv(rdev->drm.dev, copy, dump->size, RVACCEL_COREDUMP_GFP);
}

/* Marks a queue's fault as dumped, if a dump is due. Takes an id, as the queue may have gone. */
static bool rvaccel_coredump_claim(struct rvaccel_device *rdev, u32 id)
{
	struct rvaccel_queue *queue;
	bool due;

	xa_lock_irq(&rdev->queues);
	queue = xa_load(&rdev->queues, id);
	due = queue && rvaccel_coredump_is_due(queue);
	if (due)
		WRITE_ONCE(queue->fault_dumped, true);
	xa_unlock_irq(&rdev->queues);
	return due;
}

static void rvaccel_coredump_queue(struct rvaccel_device *rdev, u32 id)
{
	struct rvaccel_dump_header *dump;

	guard(mutex)(&rdev->coredump->lock);

	if (!rvaccel_coredump_claim(rdev, id) || rvaccel_coredump_exists(rdev))
		return;
	dump = __vmalloc(RVACCEL_COREDUMP_SIZE, RVACCEL_COREDUMP_GFP);
	if (dump && rvaccel_coredump_write_fault(rdev, dump, id))
		rvaccel_coredump_publish(rdev, dump, false);
	vfree(dump);
}

/* Call this before recovering or destroying a queue, which loses what a dump would hold. */
void rvaccel_coredump_fault(struct rvaccel_queue *queue)
{
	/* If the watchdog is dumping this fault already, this waits for the dump. */
	if (READ_ONCE(queue->status->fault.kind))
		rvaccel_coredump_queue(queue->file->rdev, queue->id);
}

void rvaccel_coredump_all_faults(struct rvaccel_device *rdev)
{
	struct rvaccel_queue *queue;
	unsigned long id;

	xa_for_each(&rdev->queues, id, queue)
		rvaccel_coredump_queue(rdev, id);
}

/* Dumps a failed device just before it is stopped, and leaves its queues stopped. */
void rvaccel_coredump_take_reset(struct rvaccel_device *rdev)
{
	struct rvaccel_dump_header *dump = rdev->coredump->reset_dump;
	struct rvaccel_queue *queue;
	unsigned long id;
	bool stopped;

	rvaccel_coredump_begin(rdev, dump,
			       READ_ONCE(rdev->removed) ? RVACCEL_DUMP_CAUSE_VANISHED :
							  RVACCEL_DUMP_CAUSE_RESET,
			       READ_ONCE(rdev->reset_reason) ?: "");
	xa_for_each(&rdev->queues, id, queue)
		rvaccel_coredump_add_queue(rdev, dump, id, &stopped);
}

/* The device is stopped. Does nothing unless rvaccel_coredump_take_reset() was called. */
void rvaccel_coredump_publish_reset(struct rvaccel_device *rdev)
{
	struct rvaccel_dump_header *dump = rdev->coredump->reset_dump;

	guard(mutex)(&rdev->coredump->lock);

	if (dump->size) {
		rvaccel_coredump_publish(rdev, dump, true);
		dump->size = 0;
	}
}

static void rvaccel_coredump_fini(void *data)
{
	struct rvaccel_device *rdev = data;

	rvaccel_save_area_free(rdev, &rdev->coredump->area);
	vfree(rdev->coredump->reset_dump);
}

int rvaccel_coredump_init(struct rvaccel_device *rdev)
{
	struct rvaccel_coredump *coredump = drmm_kzalloc(&rdev->drm, sizeof(*coredump), GFP_KERNEL);
	size_t size = SZ_1K + rvaccel_core_count(rdev) * RVACCEL_COREDUMP_CORE_BYTES;
	int err;

	if (!coredump)
		return -ENOMEM;
	rdev->coredump = coredump;
	mutex_init(&coredump->lock);
	err = devm_add_action(rdev->drm.dev, rvaccel_coredump_fini, rdev);
	if (err)
		return err;
	coredump->reset_dump = vzalloc(RVACCEL_COREDUMP_SIZE);
	if (!coredump->reset_dump)
		return -ENOMEM;
	return rvaccel_save_area_alloc(rdev, &coredump->area, size, GFP_KERNEL);
}
