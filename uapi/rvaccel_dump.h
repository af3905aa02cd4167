/* SPDX-License-Identifier: MIT */
/*
 * A crash dump: a struct rvaccel_dump_header, then records. All is little-endian.
 *
 * Users keep dumps, so the format only grows. A reader skips a record whose type it does not know,
 * ignores bytes beyond the members that it knows, and takes members that a later version added as
 * zero where a record ends before them. Text is padded with zeroes, and need not be terminated. A
 * record that ends in an array, or in one of the device's structures, never gains members: further
 * data goes in a record of a new type.
 */
#ifndef RVACCEL_DUMP_H
#define RVACCEL_DUMP_H

#include "rvaccel_hw.h"
#include "rvaccel_save.h"

#define RVACCEL_DUMP_MAGIC 0x504d554443415652ULL /* "RVACDUMP" */
/* Changes only if a reader of the previous version would misread a dump. */
#define RVACCEL_DUMP_VERSION 1
/* No dump of this version is larger, though the driver's own limit is lower. */
#define RVACCEL_DUMP_MAX_SIZE (64U << 20)
#define RVACCEL_DUMP_ALIGN 8

/* Some records were left out for lack of room. */
#define RVACCEL_DUMP_PARTIAL (1U << 0)

/**
 * struct rvaccel_dump_header - The start of a dump.
 * @magic: %RVACCEL_DUMP_MAGIC.
 * @version: %RVACCEL_DUMP_VERSION.
 * @header_size: Bytes before the first record.
 * @size: Bytes in the dump.
 * @flags: %RVACCEL_DUMP_PARTIAL.
 * @checksum: rvaccel_dump_checksum() of all the bytes after this member.
 */
struct rvaccel_dump_header {
	__u64 magic;
	__u32 version;
	__u32 header_size;
	__u32 size;
	__u32 flags;
	__u64 checksum;
};

/**
 * enum rvaccel_dump_type - What a record holds.
 * @RVACCEL_DUMP_REASON: A &struct rvaccel_dump_reason.
 * @RVACCEL_DUMP_DEVICE: A &struct rvaccel_dump_device.
 * @RVACCEL_DUMP_QUEUE: A &struct rvaccel_dump_queue. The record types below belong to the last
 *                      queue before them.
 * @RVACCEL_DUMP_SLOTS: A &struct rvaccel_dump_ring of &struct rvaccel_descriptor, or the argument
 *                      blocks between them.
 * @RVACCEL_DUMP_EVENTS: A &struct rvaccel_dump_ring of &struct rvaccel_event.
 * @RVACCEL_DUMP_CORE: A &struct rvaccel_dump_core.
 */
enum rvaccel_dump_type {
	RVACCEL_DUMP_REASON = 1,
	RVACCEL_DUMP_DEVICE = 2,
	RVACCEL_DUMP_QUEUE = 3,
	RVACCEL_DUMP_SLOTS = 4,
	RVACCEL_DUMP_EVENTS = 5,
	RVACCEL_DUMP_CORE = 6,
};

/**
 * struct rvaccel_dump_record - The start of a record.
 * @type: An &enum rvaccel_dump_type.
 * @size: Bytes that follow, up to the next record. A multiple of %RVACCEL_DUMP_ALIGN.
 */
struct rvaccel_dump_record {
	__u32 type;
	__u32 size;
};

/**
 * enum rvaccel_dump_cause - Why a dump was taken, and which queues it holds.
 * @RVACCEL_DUMP_CAUSE_FAULT: One queue, which faulted or ran past a time limit.
 * @RVACCEL_DUMP_CAUSE_RESET: Each queue that was busy or had failed when the driver gave up on the
 *                            device.
 * @RVACCEL_DUMP_CAUSE_VANISHED: The same queues, after the device stopped answering.
 */
enum rvaccel_dump_cause {
	RVACCEL_DUMP_CAUSE_FAULT = 1,
	RVACCEL_DUMP_CAUSE_RESET = 2,
	RVACCEL_DUMP_CAUSE_VANISHED = 3,
};

/**
 * struct rvaccel_dump_reason - Why and when a dump was taken.
 * @cause: An &enum rvaccel_dump_cause.
 * @status: The device's STATUS register.
 * @time: Nanoseconds since 1970.
 * @text: What the driver found wrong with the device, if anything.
 */
struct rvaccel_dump_reason {
	__u32 cause;
	__u32 status;
	__u64 time;
	char text[64];
};

/**
 * struct rvaccel_dump_device - The device.
 * @bus_id: Its PCI address.
 * @hardware_version: Its VERSION register.
 * @clusters: Its clusters.
 * @cluster_cores: Cores in each.
 * @ring_size: Slots in a descriptor ring.
 */
struct rvaccel_dump_device {
	char bus_id[16];
	__u32 hardware_version;
	__u32 clusters;
	__u32 cluster_cores;
	__u32 ring_size;
};

/**
 * struct rvaccel_dump_queue - A queue.
 * @id: The queue's number on the device.
 * @handle: The queue's handle in its file.
 * @cores: Its virtual cores.
 * @pid: The process that last used its file, in the initial PID namespace.
 * @process: That process's name, unless it had exited.
 * @submitted: Slots ever submitted.
 * @completed: How many of those the driver believed to have completed.
 * @event_tail: Events ever read, modulo 2^32.
 * @reserved: Zero.
 * @status: What the device had written, unchecked.
 */
struct rvaccel_dump_queue {
	__u32 id;
	__u32 handle;
	__u32 cores;
	__u32 pid;
	char process[16];
	__u64 submitted;
	__u64 completed;
	__u32 event_tail;
	__u32 reserved;
	struct rvaccel_queue_status status;
};

/**
 * struct rvaccel_dump_ring - The header of a run of ring entries, which follow it.
 * @first: How many entries had been put in the ring before this run.
 * @count: Entries in the run.
 * @entry_size: Bytes in each.
 */
struct rvaccel_dump_ring {
	__u64 first;
	__u32 count;
	__u32 entry_size;
};

/**
 * struct rvaccel_dump_core - A virtual core that has started its queue's latest kernel.
 * @index: Its number in the queue.
 * @reserved: Zero.
 * @saved: The core's state as the device saved it, unchecked.
 */
struct rvaccel_dump_core {
	__u32 index;
	__u32 reserved;
	struct rvaccel_saved_core saved;
};

/**
 * rvaccel_dump_checksum() - Hash bytes with 64-bit FNV-1a.
 * @bytes: The bytes.
 * @size: The number of bytes.
 *
 * Return: The hash.
 */
static inline __u64 rvaccel_dump_checksum(const __u8 *bytes, __u32 size)
{
	__u64 hash = 0xcbf29ce484222325ULL;

	for (__u32 i = 0; i < size; i++)
		hash = (hash ^ bytes[i]) * 0x100000001b3ULL;
	return hash;
}

#endif
