/* SPDX-License-Identifier: MIT */
#ifndef RVACCEL_DRM_H
#define RVACCEL_DRM_H

#ifdef __KERNEL__
#include <uapi/drm/drm.h>
#else
#include <drm.h>
#endif

#include "rvaccel_abi.h"

#if defined(__cplusplus)
extern "C" {
#endif

/**
 * DOC: Conventions
 *
 * Each open file has its own address space, buffers, timelines and queues.
 *
 * - Structures have one layout for 32-bit and 64-bit programs, with no implicit padding. They
 *   grow only at their ends or into reserved members, and zero always means the old behaviour.
 * - Unknown flags and types, and reserved members that are not zero, are -EINVAL. An argument or
 *   an array element that is longer than the driver knows must end in zeroes, or it is -E2BIG.
 * - A handle, timeline or queue that the file does not have is -ENOENT. A bad pointer is -EFAULT.
 * - Deadlines are absolute CLOCK_MONOTONIC nanoseconds, so a call that a signal interrupts can be
 *   repeated as it is. A deadline in the past polls, and %DRM_RVACCEL_NO_DEADLINE never passes. A
 *   call that reaches its deadline is -ETIME.
 * - After a device reset every call but the query is -EIO. After removal all are -ENODEV. Either
 *   way every timeline jumps to its highest value with %RVACCEL_ERROR_DEVICE_LOST, and poll()
 *   reports POLLHUP.
 * - The driver's minor version rises with each addition.
 */

#define DRM_RVACCEL_NAME "rvaccel"
/* The version of the ioctls that this header describes. */
#define DRM_RVACCEL_VERSION_MAJOR 1
#define DRM_RVACCEL_VERSION_MINOR 4
#define DRM_RVACCEL_NO_DEADLINE 0x7fffffffffffffffLL

/* An array with more elements than this is -E2BIG. */
#define DRM_RVACCEL_MAX_ARRAY_COUNT 4096

/**
 * struct drm_rvaccel_array - An array in the caller's memory.
 * @pointer: Its first element.
 * @count: How many there are.
 * @stride: An element's size: at least that of the structure's first version, and at most a page.
 */
struct drm_rvaccel_array {
	__u64 pointer;
	__u32 count;
	__u32 stride;
};

/**
 * enum drm_rvaccel_query_type - What to ask.
 * @DRM_RVACCEL_QUERY_INFO: &struct drm_rvaccel_info.
 * @DRM_RVACCEL_QUERY_STATE: &struct drm_rvaccel_state.
 * @DRM_RVACCEL_QUERY_COUNTERS: &struct drm_rvaccel_counters.
 * @DRM_RVACCEL_QUERY_CORE_TIMES: Since minor 3: a __u64 for each physical core, the nanoseconds
 *                                that it has run kernels for since the device was powered on.
 */
enum drm_rvaccel_query_type {
	DRM_RVACCEL_QUERY_INFO = 0,
	DRM_RVACCEL_QUERY_STATE = 1,
	DRM_RVACCEL_QUERY_COUNTERS = 2,
	DRM_RVACCEL_QUERY_CORE_TIMES = 3,
};

/**
 * struct drm_rvaccel_query - Argument of DRM_IOCTL_RVACCEL_QUERY.
 * @type: An &enum drm_rvaccel_query_type.
 * @size: In, the bytes available at @pointer, which may be zero; those beyond the answer are
 *        zeroed. Out, the size of the driver's whole answer.
 * @pointer: Where the answer goes.
 */
struct drm_rvaccel_query {
	__u32 type;
	__u32 size;
	__u64 pointer;
};

/**
 * struct drm_rvaccel_info - Properties that are constant while a file is open.
 * @memory_size: Bytes of device memory.
 * @timelines_offset: Where to mmap(), read-only and shared, the file's array of @max_timelines
 *                    &struct rvaccel_timeline.
 * @max_user_copy: The most bytes in one copy to or from the caller's pages.
 * @hardware_version: The major version in the high half, the minor in the low.
 * @isa: The cores' extensions, as in %RVACCEL_ISA_RV64GC.
 * @clusters: Clusters of physical cores.
 * @cluster_cores: Cores in each.
 * @vmem_size: Bytes of VMEM in each core.
 * @ring_size: Slots in a queue's ring.
 * @vectors: Interrupt vectors in use.
 * @host_threads: How many cores can make progress at the same instant.
 * @max_queues: The most queues that a file can have.
 * @max_timelines: One more than the most timelines that a file can have.
 * @sram_size: Bytes of SRAM.
 */
struct drm_rvaccel_info {
	__u64 memory_size;
	__u64 timelines_offset;
	__u64 max_user_copy;
	__u32 hardware_version;
	__u32 isa;
	__u32 clusters;
	__u32 cluster_cores;
	__u32 vmem_size;
	__u32 ring_size;
	__u32 vectors;
	__u32 host_threads;
	__u32 max_queues;
	__u32 max_timelines;
	__u64 sram_size;
};

/**
 * struct drm_rvaccel_unbinds - Pending unbinds in one placement, summed over all files.
 * @count: How many there are.
 * @size: Their bytes. A buffer that has no handle, mapping or other binding is freed with its
 *        unbind, so this is about as much as will come back.
 */
struct drm_rvaccel_unbinds {
	__u64 count;
	__u64 size;
};

/* A reset has destroyed this file's address space, buffers' contents and queues. */
#define DRM_RVACCEL_STATE_LOST (1U << 0)

/**
 * struct drm_rvaccel_state - Properties that change while a file is open.
 * @memory_free: Bytes of device memory that no buffer holds, after the driver has finished the
 *               unbinds that have nothing left to wait for.
 * @queues: Queues on the whole device.
 * @flags: %DRM_RVACCEL_STATE_LOST.
 * @sram_free: As @memory_free, for SRAM.
 * @memory_unbinds: Since minor 4: the unbinds of device memory that wait for work.
 * @host_unbinds: Since minor 4: as @memory_unbinds, for host memory.
 * @sram_unbinds: Since minor 4: as @memory_unbinds, for SRAM.
 */
struct drm_rvaccel_state {
	__u64 memory_free;
	__u32 queues;
	__u32 flags;
	__u64 sram_free;
	struct drm_rvaccel_unbinds memory_unbinds;
	struct drm_rvaccel_unbinds host_unbinds;
	struct drm_rvaccel_unbinds sram_unbinds;
};

/**
 * struct drm_rvaccel_counters - What the whole device has done since it was powered on.
 * @interpreted_instructions: Instructions that the cores interpreted.
 * @translated_instructions: An estimate of the instructions that they ran as translated code.
 * @translation_ns: Time spent translating.
 * @clock_ns: Since minor 3: the device's clock, which timestamps and profiles use.
 */
struct drm_rvaccel_counters {
	__u64 interpreted_instructions;
	__u64 translated_instructions;
	__u64 translation_ns;
	__u64 clock_ns;
};

/**
 * enum drm_rvaccel_placement - Where a buffer lives.
 * @DRM_RVACCEL_PLACEMENT_DEVICE: The device's DRAM.
 * @DRM_RVACCEL_PLACEMENT_HOST: The host's memory, which the device reaches by DMA.
 * @DRM_RVACCEL_PLACEMENT_SRAM: The device's small on-chip memory, allocated from one pool for all
 *                              files.
 */
enum drm_rvaccel_placement {
	DRM_RVACCEL_PLACEMENT_DEVICE = 0,
	DRM_RVACCEL_PLACEMENT_HOST = 1,
	DRM_RVACCEL_PLACEMENT_SRAM = 2,
};

/**
 * struct drm_rvaccel_bo_create - Argument of DRM_IOCTL_RVACCEL_BO_CREATE.
 * @size: In, bytes, not zero. Out, the size rounded up to whole pages.
 * @placement: An &enum drm_rvaccel_placement.
 * @flags: None yet.
 * @handle: Out, a GEM handle.
 * @reserved: Zero.
 *
 * The new buffer is zeroed. The call is -ENOMEM if there is no room.
 */
struct drm_rvaccel_bo_create {
	__u64 size;
	__u32 placement;
	__u32 flags;
	__u32 handle;
	__u32 reserved;
};

/**
 * struct drm_rvaccel_bo_mmap_offset - Argument of DRM_IOCTL_RVACCEL_BO_MMAP_OFFSET.
 * @handle: The buffer.
 * @flags: None yet.
 * @offset: Out, where to mmap() it, shared.
 */
struct drm_rvaccel_bo_mmap_offset {
	__u32 handle;
	__u32 flags;
	__u64 offset;
};

/**
 * struct drm_rvaccel_vm_bind - Argument of DRM_IOCTL_RVACCEL_VM_BIND.
 * @handle: The buffer. The binding keeps it alive after the handle is closed.
 * @access: &enum rvaccel_access bits: read, alone or with one of write and execute. Cores may not
 *          see changes made to executable memory while it is bound.
 * @offset: Where in the buffer to start.
 * @address: The device address, not zero. The range ends at or below 1 << %RVACCEL_ADDRESS_BITS.
 * @size: Bytes, not zero. This, @offset and @address are whole pages.
 * @flags: None yet.
 * @reserved: Zero.
 *
 * The range is usable on return. The call is -EEXIST if the range overlaps a binding, -EBUSY if it
 * overlaps only bindings whose unbinds are pending, and -ENOSPC if the file has too many bindings
 * or page tables.
 */
struct drm_rvaccel_vm_bind {
	__u32 handle;
	__u32 access;
	__u64 offset;
	__u64 address;
	__u64 size;
	__u32 flags;
	__u32 reserved;
};

/**
 * struct drm_rvaccel_point - A value of a timeline.
 * @value: The value.
 * @timeline: The timeline.
 * @reserved: Zero.
 */
struct drm_rvaccel_point {
	__u64 value;
	__u32 timeline;
	__u32 reserved;
};

/* Wait for the given points, which may be none, instead of all work already submitted. */
#define DRM_RVACCEL_UNBIND_AFTER_POINTS (1U << 0)

/**
 * struct drm_rvaccel_vm_unbind - Argument of DRM_IOCTL_RVACCEL_VM_UNBIND.
 * @address: The start of a binding.
 * @size: Its size. Anything but a whole binding that is not being unbound is -ENOENT.
 * @points: &struct drm_rvaccel_point. Empty without %DRM_RVACCEL_UNBIND_AFTER_POINTS.
 * @flags: %DRM_RVACCEL_UNBIND_AFTER_POINTS.
 * @reserved: Zero.
 *
 * The call never waits for work. If there is none outstanding, the range is unbound on return;
 * otherwise it is unbound in the background once the work has completed or failed. The call is
 * -ENOSPC if the file has reached its limit of points being waited for.
 */
struct drm_rvaccel_vm_unbind {
	__u64 address;
	__u64 size;
	struct drm_rvaccel_array points;
	__u32 flags;
	__u32 reserved;
};

/**
 * struct drm_rvaccel_timeline - Argument of DRM_IOCTL_RVACCEL_TIMELINE_CREATE and _DESTROY.
 * @timeline: Its index in the file's array: out when creating, in when destroying.
 * @flags: None yet.
 *
 * A timeline starts at zero. Exceeding the file's limit on timelines is -ENOSPC. Work that was
 * submitted before a timeline was destroyed still signals it and waits for it. Once that work is
 * done the timeline's remaining points can never be reached: unbinds stop waiting for them, and the
 * wait ioctl is -ENOENT.
 */
struct drm_rvaccel_timeline {
	__u32 timeline;
	__u32 flags;
};

/* Fail the points that this signal reaches, and all later ones, with RVACCEL_ERROR_CANCELLED. */
#define DRM_RVACCEL_SIGNAL_FAILED (1U << 0)

/**
 * struct drm_rvaccel_timeline_signal - Argument of DRM_IOCTL_RVACCEL_TIMELINE_SIGNAL.
 * @value: The timeline rises to this, if it is lower.
 * @timeline: The timeline.
 * @flags: %DRM_RVACCEL_SIGNAL_FAILED.
 */
struct drm_rvaccel_timeline_signal {
	__u64 value;
	__u32 timeline;
	__u32 flags;
};

/* Return when any point is reached, instead of all. */
#define DRM_RVACCEL_WAIT_ANY (1U << 0)

/**
 * struct drm_rvaccel_timeline_wait - Argument of DRM_IOCTL_RVACCEL_TIMELINE_WAIT.
 * @points: &struct drm_rvaccel_point, at least one.
 * @deadline: When to give up.
 * @flags: %DRM_RVACCEL_WAIT_ANY.
 * @index: Out, the first reached point that failed, or else the first reached point.
 * @error: Out, that point's &enum rvaccel_error. A point that failed does not fail the call.
 * @reserved: Zero.
 */
struct drm_rvaccel_timeline_wait {
	struct drm_rvaccel_array points;
	__s64 deadline;
	__u32 flags;
	__u32 index;
	__u32 error;
	__u32 reserved;
};

/**
 * DOC: Sharing
 *
 * A queue is long-running unless it is created fenced. Either kind can wait for syncobjs, but work
 * that may wait for userspace must never be behind a dma_fence, so only a fenced queue signals them.
 *
 * On a fenced queue %DRM_RVACCEL_OP_WAIT is -EINVAL and every start is %RVACCEL_START_INDEPENDENT.
 * The operations of one submit are a job, or several if the ring fills. A job's time starts when
 * the job before it and its syncobjs are done. A job that outlasts the queue's timeout fails the
 * queue with %RVACCEL_ERROR_TIMEOUT. A job's fence signals soon after its last operation's point,
 * and if the queue has failed its error is -ETIMEDOUT, -ECANCELED for an abort or a dependency,
 * -ENODEV for a reset or removal, or else -EIO.
 *
 * DRM's PRIME ioctls export host buffers and import any dma-buf that the device can reach without
 * bouncing. Any other export or import is -EOPNOTSUPP. The driver neither waits for nor adds to a
 * dma-buf's fences. An export without %DRM_RDWR is read-only. Writable bindings, mappings and
 * exports of an import of a read-only dma-buf are -EACCES.
 */

#define DRM_RVACCEL_QUEUE_FENCED (1U << 0)
/* Nanoseconds. */
#define DRM_RVACCEL_MAX_TIMEOUT 10000000000ULL

/**
 * struct drm_rvaccel_queue_create - Argument of DRM_IOCTL_RVACCEL_QUEUE_CREATE.
 * @cores: Virtual cores, at most as many as there are physical ones. A queue with cores is a kernel
 *         group; a queue without cannot start kernels.
 * @priority: An &enum rvaccel_priority. High is -EACCES without CAP_SYS_NICE.
 * @flags: %DRM_RVACCEL_QUEUE_FENCED.
 * @queue: Out, its handle, which is not zero and is not soon reused.
 * @mailboxes_offset: Out, where to mmap(), shared, its array of @cores &struct rvaccel_mailbox.
 * @timeout: For a fenced queue, nanoseconds for each job: at most, and by default,
 *           %DRM_RVACCEL_MAX_TIMEOUT. Otherwise zero.
 *
 * A queue runs its operations in order, for as long as they take. Exceeding the file's or the
 * device's limit on queues or on virtual cores is -ENOSPC.
 */
struct drm_rvaccel_queue_create {
	__u32 cores;
	__u32 priority;
	__u32 flags;
	__u32 queue;
	__u64 mailboxes_offset;
	__u64 timeout;
};

/**
 * struct drm_rvaccel_queue - Argument of DRM_IOCTL_RVACCEL_QUEUE_ABORT and _DESTROY.
 * @queue: The queue.
 * @flags: None yet.
 *
 * Aborting fails the queue with %RVACCEL_ERROR_CANCELLED unless it has failed already. On return
 * its cores have stopped and all its operations have signalled. Destroying aborts it too, and drops
 * its unread events.
 */
struct drm_rvaccel_queue {
	__u32 queue;
	__u32 flags;
};

/**
 * struct drm_rvaccel_queue_recover - Argument of DRM_IOCTL_RVACCEL_QUEUE_RECOVER.
 * @queue: The queue.
 * @flags: None yet.
 * @fault: Out, the event that failed the queue. All zero if the queue has not failed, in which case
 *         the call does nothing.
 *
 * A failed queue runs nothing, and signals each operation's timeline with its error, until this
 * call collects the fault. Those timelines stay failed, so later work needs new ones.
 */
struct drm_rvaccel_queue_recover {
	__u32 queue;
	__u32 flags;
	struct rvaccel_event fault;
};

/**
 * enum drm_rvaccel_op_type - What an operation does.
 * @DRM_RVACCEL_OP_NOP: Only signals.
 * @DRM_RVACCEL_OP_WAIT: Blocks the queue until a point is reached, and fails the queue if the point
 *                       fails.
 * @DRM_RVACCEL_OP_COPY: Copies bytes. A device address that is not bound is a fault.
 * @DRM_RVACCEL_OP_START: Runs a kernel on the queue's cores, until the last has finished.
 * @DRM_RVACCEL_OP_FILL: Fills device addresses with a pattern.
 * @DRM_RVACCEL_OP_TIMESTAMP: Writes the device's clock, in nanoseconds, to a device address.
 * @DRM_RVACCEL_OP_SEQUENCE: Runs a DMA sequence.
 */
enum drm_rvaccel_op_type {
	DRM_RVACCEL_OP_NOP = 0,
	DRM_RVACCEL_OP_WAIT = 1,
	DRM_RVACCEL_OP_COPY = 2,
	DRM_RVACCEL_OP_START = 3,
	DRM_RVACCEL_OP_FILL = 4,
	DRM_RVACCEL_OP_TIMESTAMP = 5,
	DRM_RVACCEL_OP_SEQUENCE = 6,
};

/* The source, or the destination, is a pointer into the caller's memory. Set at most one. */
#define DRM_RVACCEL_COPY_FROM_USER (1U << 0)
#define DRM_RVACCEL_COPY_TO_USER (1U << 1)

/**
 * struct drm_rvaccel_op_copy - A copy.
 * @destination: A device address, or a pointer.
 * @source: A device address, or a pointer.
 * @size: Bytes in a row, which may be zero.
 * @flags: %DRM_RVACCEL_COPY_FROM_USER or %DRM_RVACCEL_COPY_TO_USER.
 * @reserved: Zero.
 * @repeat: The rows and slices of a region, or zeroes for one row.
 * @destination_pitches: The destination's pitches, which rvaccel_region_span() must accept.
 * @source_pitches: The source's pitches, which rvaccel_region_span() must accept.
 *
 * All the caller's pages that the region spans are pinned until the copy completes. Pinning is
 * -E2BIG beyond &drm_rvaccel_info.max_user_copy, -ENOMEM if the user's pins would exceed
 * RLIMIT_MEMLOCK, -EFAULT for memory that cannot be pinned, and -EOPNOTSUPP where the device could
 * reach the pages only through bounce buffers. Copy less at a time, or through a host buffer.
 */
struct drm_rvaccel_op_copy {
	__u64 destination;
	__u64 source;
	__u64 size;
	__u32 flags;
	__u32 reserved;
	struct rvaccel_repeat repeat;
	struct rvaccel_pitches destination_pitches;
	struct rvaccel_pitches source_pitches;
};

/**
 * struct drm_rvaccel_op_start - A kernel's start.
 * @args: A pointer to the argument block, which is copied before the call returns.
 * @kernel: What to run, and how. It comes last so that it can grow.
 */
struct drm_rvaccel_op_start {
	__u64 args;
	struct rvaccel_start kernel;
};

/* For a wait: only order the queue after the point, and go on even if it fails. */
#define DRM_RVACCEL_OP_IGNORE_ERROR (1U << 0)

/**
 * struct drm_rvaccel_op - One operation on a queue.
 * @type: An &enum drm_rvaccel_op_type.
 * @flags: %DRM_RVACCEL_OP_IGNORE_ERROR.
 * @signal: Signalled when the operation has completed or failed, after its events are readable.
 *          All zero for none.
 * @wait: For %DRM_RVACCEL_OP_WAIT.
 * @copy: For %DRM_RVACCEL_OP_COPY.
 * @start: For %DRM_RVACCEL_OP_START, which is -EINVAL on a queue without cores.
 * @fill: For %DRM_RVACCEL_OP_FILL.
 * @timestamp: For %DRM_RVACCEL_OP_TIMESTAMP: the address, a multiple of eight.
 * @sequence: For %DRM_RVACCEL_OP_SEQUENCE.
 * @words: The whole union. Bytes that @type does not use must be zero.
 */
struct drm_rvaccel_op {
	__u32 type;
	__u32 flags;
	struct drm_rvaccel_point signal;
	union {
		struct drm_rvaccel_point wait;
		struct drm_rvaccel_op_copy copy;
		struct drm_rvaccel_op_start start;
		struct rvaccel_fill fill;
		__u64 timestamp;
		struct rvaccel_sequence sequence;
		__u64 words[13];
	};
};

/**
 * struct drm_rvaccel_syncobj - A syncobj, or a point of one, to wait for or signal.
 * @point: A point if the syncobj is used as a timeline, or zero if it is binary.
 * @handle: The syncobj.
 * @flags: None yet.
 */
struct drm_rvaccel_syncobj {
	__u64 point;
	__u32 handle;
	__u32 flags;
};

/**
 * struct drm_rvaccel_queue_submit - Argument of DRM_IOCTL_RVACCEL_QUEUE_SUBMIT.
 * @ops: &struct drm_rvaccel_op.
 * @deadline: How long to wait for room in the ring.
 * @queue: The queue.
 * @flags: None yet.
 * @taken: In, how many of @ops to skip: zero at first. Out, increased by the number queued, even if
 *         the call fails; it is then the index of the operation in error. Repeating an interrupted
 *         call therefore submits nothing twice.
 * @reserved: Zero.
 * @wait_syncobjs: &struct drm_rvaccel_syncobj whose fences the first of @ops waits for. A syncobj
 *                 without a fence yet is -EINVAL, and more than %DRM_RVACCEL_MAX_ARRAY_COUNT
 *                 unfinished fences in all are -E2BIG. If a fence fails, the queue fails with
 *                 %RVACCEL_ERROR_DEPENDENCY. Ignored if @taken skips the first operation.
 * @signal_syncobjs: &struct drm_rvaccel_syncobj that get a fence for the last of @ops, if the call
 *                   succeeds. -EINVAL unless the queue is fenced.
 *
 * Syncobjs with no operation to queue are -EINVAL.
 */
struct drm_rvaccel_queue_submit {
	struct drm_rvaccel_array ops;
	__s64 deadline;
	__u32 queue;
	__u32 flags;
	__u32 taken;
	__u32 reserved;
	struct drm_rvaccel_array wait_syncobjs;
	struct drm_rvaccel_array signal_syncobjs;
};

/**
 * struct drm_rvaccel_event - An event and its queue.
 * @queue: The queue.
 * @reserved: Zero.
 * @event: The event.
 */
struct drm_rvaccel_event {
	__u32 queue;
	__u32 reserved;
	struct rvaccel_event event;
};

/* Only wait until there is an event, and leave it to be read. The array must be all zero. */
#define DRM_RVACCEL_READ_NOTHING (1U << 0)

/**
 * struct drm_rvaccel_read_events - Argument of DRM_IOCTL_RVACCEL_READ_EVENTS.
 * @events: Room for at least one &struct drm_rvaccel_event.
 * @deadline: How long to wait for the first event.
 * @queue: The queue to read, or zero for all the file's queues in turn.
 * @flags: %DRM_RVACCEL_READ_NOTHING.
 * @count: Out, how many were read.
 * @reserved: Zero.
 *
 * Each queue's events arrive once and in order. Cores wait while their queue's ring is full of
 * unread events. poll() reports POLLIN while there are any to read.
 */
struct drm_rvaccel_read_events {
	struct drm_rvaccel_array events;
	__s64 deadline;
	__u32 queue;
	__u32 flags;
	__u32 count;
	__u32 reserved;
};

/* Since minor 3: resume no core, but make the queue's kernel look at its debug block. */
#define DRM_RVACCEL_RESUME_DEBUGGER (1U << 0)

/**
 * struct drm_rvaccel_core_resume - Argument of DRM_IOCTL_RVACCEL_CORE_RESUME.
 * @queue: The queue.
 * @core: One of its virtual cores. Nothing happens unless it waits in a software interrupt.
 * @flags: %DRM_RVACCEL_RESUME_DEBUGGER.
 * @reserved: Zero.
 */
struct drm_rvaccel_core_resume {
	__u32 queue;
	__u32 core;
	__u32 flags;
	__u32 reserved;
};

#define DRM_RVACCEL_QUERY 0x00
#define DRM_RVACCEL_BO_CREATE 0x01
#define DRM_RVACCEL_BO_MMAP_OFFSET 0x02
#define DRM_RVACCEL_VM_BIND 0x03
#define DRM_RVACCEL_VM_UNBIND 0x04
#define DRM_RVACCEL_TIMELINE_CREATE 0x05
#define DRM_RVACCEL_TIMELINE_DESTROY 0x06
#define DRM_RVACCEL_TIMELINE_SIGNAL 0x07
#define DRM_RVACCEL_TIMELINE_WAIT 0x08
#define DRM_RVACCEL_QUEUE_CREATE 0x09
#define DRM_RVACCEL_QUEUE_DESTROY 0x0a
#define DRM_RVACCEL_QUEUE_SUBMIT 0x0b
#define DRM_RVACCEL_QUEUE_ABORT 0x0c
#define DRM_RVACCEL_QUEUE_RECOVER 0x0d
#define DRM_RVACCEL_READ_EVENTS 0x0e
#define DRM_RVACCEL_CORE_RESUME 0x0f

/* Every ioctl goes both ways, so that its argument can gain outputs. */
#define DRM_IOCTL_RVACCEL(name, type) \
	DRM_IOWR(DRM_COMMAND_BASE + DRM_RVACCEL_##name, struct drm_rvaccel_##type)

#define DRM_IOCTL_RVACCEL_QUERY DRM_IOCTL_RVACCEL(QUERY, query)
#define DRM_IOCTL_RVACCEL_BO_CREATE DRM_IOCTL_RVACCEL(BO_CREATE, bo_create)
#define DRM_IOCTL_RVACCEL_BO_MMAP_OFFSET DRM_IOCTL_RVACCEL(BO_MMAP_OFFSET, bo_mmap_offset)
#define DRM_IOCTL_RVACCEL_VM_BIND DRM_IOCTL_RVACCEL(VM_BIND, vm_bind)
#define DRM_IOCTL_RVACCEL_VM_UNBIND DRM_IOCTL_RVACCEL(VM_UNBIND, vm_unbind)
#define DRM_IOCTL_RVACCEL_TIMELINE_CREATE DRM_IOCTL_RVACCEL(TIMELINE_CREATE, timeline)
#define DRM_IOCTL_RVACCEL_TIMELINE_DESTROY DRM_IOCTL_RVACCEL(TIMELINE_DESTROY, timeline)
#define DRM_IOCTL_RVACCEL_TIMELINE_SIGNAL DRM_IOCTL_RVACCEL(TIMELINE_SIGNAL, timeline_signal)
#define DRM_IOCTL_RVACCEL_TIMELINE_WAIT DRM_IOCTL_RVACCEL(TIMELINE_WAIT, timeline_wait)
#define DRM_IOCTL_RVACCEL_QUEUE_CREATE DRM_IOCTL_RVACCEL(QUEUE_CREATE, queue_create)
#define DRM_IOCTL_RVACCEL_QUEUE_DESTROY DRM_IOCTL_RVACCEL(QUEUE_DESTROY, queue)
#define DRM_IOCTL_RVACCEL_QUEUE_SUBMIT DRM_IOCTL_RVACCEL(QUEUE_SUBMIT, queue_submit)
#define DRM_IOCTL_RVACCEL_QUEUE_ABORT DRM_IOCTL_RVACCEL(QUEUE_ABORT, queue)
#define DRM_IOCTL_RVACCEL_QUEUE_RECOVER DRM_IOCTL_RVACCEL(QUEUE_RECOVER, queue_recover)
#define DRM_IOCTL_RVACCEL_READ_EVENTS DRM_IOCTL_RVACCEL(READ_EVENTS, read_events)
#define DRM_IOCTL_RVACCEL_CORE_RESUME DRM_IOCTL_RVACCEL(CORE_RESUME, core_resume)

#if defined(__cplusplus)
}
#endif

#endif
