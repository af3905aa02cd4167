/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_QUEUE_H
#define RVACCEL_QUEUE_H

#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/xarray.h>

#include "rvaccel_bo.h"
#include "rvaccel_state_port.h"
#include "rvaccel_usage.h"
#include "rvaccel_waiter.h"

struct rvaccel_sched;

/**
 * struct rvaccel_queues - A file's queues.
 * @handles: The queues. Changes need @lock too, so either that or the array's lock allows reading.
 * @next: Where to look for a free handle.
 * @count: How many there are.
 * @cores: How many cores they have.
 */
struct rvaccel_queues {
	/** @lock: Held to create, destroy, abort or recover a queue, until the device is done. */
	struct mutex lock;
	struct xarray handles;
	u32 next;
	u32 count;
	u32 cores;
};

/**
 * struct rvaccel_queue - One of the device's queues.
 * @ref: Held by its handle and by ioctls that use it.
 * @file: Its file.
 * @handle: The file's number for it.
 * @id: The device's number for it. It is reused only after the last reference has gone, so a late
 *      register write is harmless.
 * @cores: Its virtual cores.
 * @priority: Its &enum rvaccel_priority.
 * @timeout: Nanoseconds for each job if it is fenced, and otherwise zero.
 * @sched: Its scheduler if it is fenced, until it is destroyed.
 * @on_device: The device has created it and not yet destroyed it.
 * @mailboxes: Its cores' parameter registers.
 * @status: What the device reports.
 * @status_bus: Its bus address.
 * @seqno: Its count of completed slots.
 * @watchdog_next: The completion that was due next when the watchdog last saw it busy.
 * @fault_dumped: A crash dump of its current fault has been attempted.
 * @fault_traced: Its fault has been traced. &rvaccel_watchlist.lock guards this.
 * @busy: Its time that is already counted in &rvaccel_usage.busy, under the same lock.
 * @to_watch: The completion that a waiter is being set up for, or zero. This and @unbind_watched
 *            are guarded by &rvaccel_queues.lock.
 * @unbind_watched: The last completion that an unbind has watched.
 * @saved: Its state, while the device is suspended.
 * @ring: Its descriptors.
 * @ring_bus: Their bus address.
 * @ring_size: How many there are, a power of two.
 * @filled: How many slots have been written since it was created.
 * @submitted: How many of those the doorbell has announced. Also read without the lock.
 * @destroyed: Its handle is gone. Also read without the lock.
 * @timelines_used: A bit for each timeline that its descriptors may use.
 * @event_wait: Woken when it has events or is destroyed, and when its file is lost.
 * @events: Its event ring.
 * @events_bus: The ring's bus address.
 * @event_count: The ring's size.
 * @event_tail: How many events have been read since it was created. Also read without the lock.
 */
struct rvaccel_queue {
	struct kref ref;
	struct rvaccel_file *file;
	u32 handle;
	u32 id;
	u32 cores;
	u32 priority;
	u64 timeout;
	struct rvaccel_sched *sched;
	/** @command_lock: Guards @on_device. Timeouts take it, so nothing is allocated under it. */
	struct mutex command_lock;
	bool on_device;
	struct rvaccel_kernel_bo mailboxes;
	struct rvaccel_queue_status *status;
	dma_addr_t status_bus;
	struct rvaccel_seqno seqno;
	u64 watchdog_next;
	bool fault_dumped;
	bool fault_traced;
	struct rvaccel_engine_time busy;
	u64 to_watch;
	u64 unbind_watched;
	struct rvaccel_save_area saved;

	/** @submit_lock: Guards @ring to @timelines_used. It is dropped to wait for room. */
	struct mutex submit_lock;
	struct rvaccel_descriptor *ring;
	dma_addr_t ring_bus;
	u32 ring_size;
	u64 filled;
	u64 submitted;
	bool destroyed;
	DECLARE_BITMAP(timelines_used, RVACCEL_FILE_TIMELINES);

	wait_queue_head_t event_wait;
	/** @event_lock: Guards @event_tail against other readers. */
	struct mutex event_lock;
	struct rvaccel_event *events;
	dma_addr_t events_bus;
	u32 event_count;
	u32 event_tail;
};

static inline bool rvaccel_queue_has_events(const struct rvaccel_queue *queue)
{
	return READ_ONCE(queue->status->event_head) != READ_ONCE(queue->event_tail);
}

/* Userspace indexes arrays with these members, so a faulty device must not choose them freely. */
static inline bool rvaccel_queue_event_is_valid(const struct rvaccel_queue *queue,
						const struct rvaccel_event *event)
{
	return event->text_size <= RVACCEL_EVENT_TEXT_SIZE &&
	       (event->core < queue->cores ||
		(event->core == RVACCEL_NO_CORE && event->kind != RVACCEL_EVENT_END &&
		 event->kind != RVACCEL_EVENT_SOFTWARE && event->kind != RVACCEL_EVENT_TEXT));
}

static inline struct rvaccel_descriptor *rvaccel_queue_slot(struct rvaccel_queue *queue,
							    u64 position)
{
	return &queue->ring[position & (queue->ring_size - 1)];
}

void rvaccel_queues_init(struct rvaccel_file *file);
void rvaccel_queues_destroy_all(struct rvaccel_file *file);
void rvaccel_queues_wake_readers(struct rvaccel_file *file);
bool rvaccel_queues_are_idle(struct rvaccel_file *file);
int rvaccel_queues_watch_new_work(struct rvaccel_file *file, struct rvaccel_waiter *waiter);
int rvaccel_queues_watch_users(struct rvaccel_file *file, struct rvaccel_waiter *waiter,
			       u32 timeline);

struct rvaccel_queue *rvaccel_queue_get(struct rvaccel_file *file, u32 handle);
bool rvaccel_queue_is_fenced(struct rvaccel_file *file, u32 handle);
void rvaccel_queue_put(struct rvaccel_queue *queue);
struct rvaccel_command rvaccel_queue_create_command(const struct rvaccel_queue *queue);
int rvaccel_queue_abort(struct rvaccel_queue *queue, enum rvaccel_error reason);

int rvaccel_queue_create_ioctl(struct rvaccel_file *file, struct drm_rvaccel_queue_create *args);
int rvaccel_queue_destroy_ioctl(struct rvaccel_file *file, const struct drm_rvaccel_queue *args);
int rvaccel_queue_abort_ioctl(struct rvaccel_file *file, const struct drm_rvaccel_queue *args);
int rvaccel_queue_recover_ioctl(struct rvaccel_file *file, struct drm_rvaccel_queue_recover *args);
int rvaccel_core_resume_ioctl(struct rvaccel_file *file,
			      const struct drm_rvaccel_core_resume *args);

#endif
