/* SPDX-License-Identifier: MIT */
/*
 * The device as a driver sees it: registers, commands, descriptors and page tables.
 * Documentation/reference/hardware.rst explains them. Everything is little-endian, and
 * reserved fields are zero.
 */
#ifndef RVACCEL_HW_H
#define RVACCEL_HW_H

#include "rvaccel_abi.h"

#define RVACCEL_PCI_VENDOR 0x1af4
#define RVACCEL_PCI_DEVICE 0x10f0
#define RVACCEL_PCI_CLASS 0x1200

#define RVACCEL_BAR_REGISTERS 0
#define RVACCEL_BAR_MSIX 1
#define RVACCEL_BAR_DRAM 2
#define RVACCEL_BAR_SRAM 4

/* Registers: 32 bits each, accessed whole. */

#define RVACCEL_REGISTERS_SIZE 0x10000

#define RVACCEL_REG_MAGIC 0x0000
#define RVACCEL_MAGIC 0x43415652 /* "RVAC" */
/* The major version, in the high half, changes only when old drivers cannot work. */
#define RVACCEL_REG_VERSION 0x0004
#define RVACCEL_VERSION_MAJOR_SHIFT 16
#define RVACCEL_VERSION_MAJOR 1
#define RVACCEL_VERSION_MINOR 3
#define RVACCEL_REG_ISA 0x0008
#define RVACCEL_REG_CLUSTERS 0x000c
#define RVACCEL_REG_CLUSTER_CORES 0x0010
#define RVACCEL_REG_VMEM_SIZE 0x0014
/* A multiple of 2 MiB. The BAR is this rounded up to a power of two, and to 1 GiB. */
#define RVACCEL_REG_DRAM_SIZE_LO 0x0018
#define RVACCEL_REG_DRAM_SIZE_HI 0x001c
/* Slots in every descriptor ring: a power of two within these limits. */
#define RVACCEL_REG_RING_SIZE 0x0020
#define RVACCEL_MIN_RING_SIZE 64
#define RVACCEL_MAX_RING_SIZE 4096
/* How many cores can make progress at the same instant. */
#define RVACCEL_REG_HOST_THREADS 0x0024
/* Bytes of SRAM, which fills its BAR. */
#define RVACCEL_REG_SRAM_SIZE 0x0028
#define RVACCEL_SRAM_SIZE (4U << 20)

#define RVACCEL_REG_CONTROL 0x0040
/* Starts the command ring, and fixes its address and the vector count until the next reset. */
#define RVACCEL_CONTROL_ENABLE (1U << 0)
/* Ends all work and forgets all state, DRAM and SRAM included. Done when STATUS reads zero. */
#define RVACCEL_CONTROL_RESET (1U << 1)
/* A read waits for any completion that the device has begun to write. */
#define RVACCEL_REG_STATUS 0x0044
#define RVACCEL_STATUS_ENABLED (1U << 0)
#define RVACCEL_STATUS_RESETTING (1U << 1)
/* The command ring was overrun, or memory given to the device is inaccessible. Needs a reset. */
#define RVACCEL_STATUS_FATAL (1U << 2)
/* Vectors that the driver obtained: 1 with INTx, and at most one more than there are cores. */
#define RVACCEL_REG_VECTOR_COUNT 0x0048
#define RVACCEL_REG_COMMAND_RING_LO 0x0050
#define RVACCEL_REG_COMMAND_RING_HI 0x0054
/* Write the number of commands ever placed in the ring, modulo 2^32. */
#define RVACCEL_REG_COMMAND_DOORBELL 0x0058
/* Write rvaccel_resume_encode(). Ignored unless that core waits in a software interrupt. */
#define RVACCEL_REG_RESUME 0x0060
#define RVACCEL_RESUME_QUEUE_SHIFT 16
/* Since 1.2. As the core number: makes the queue's kernel read its debug block, if it has one. */
#define RVACCEL_RESUME_DEBUGGER RVACCEL_NO_CORE
/* Since 1.1. Write rvaccel_inject_encode(). Pending injections survive a reset. */
#define RVACCEL_REG_INJECT 0x0064

/*
 * Since 1.1: the state port, which stops and saves a queue, or restores a queue. It is separate
 * from the command ring so that it works on a device that has wedged or reported a fatal error.
 */
/* The bus address of an array of the save area's pages' bus addresses. */
#define RVACCEL_REG_STATE_PAGES_LO 0x0070
#define RVACCEL_REG_STATE_PAGES_HI 0x0074
#define RVACCEL_REG_STATE_PAGE_COUNT 0x0078
/* Write rvaccel_state_encode(). Ignored while the last operation is pending. */
#define RVACCEL_REG_STATE_CONTROL 0x007c
#define RVACCEL_STATE_OPERATION_SHIFT 16
/* The last operation's enum rvaccel_command_result. It raises no interrupt. */
#define RVACCEL_REG_STATE_RESULT 0x0080
/* A save area needs SAVE_QUEUE_SIZE bytes, plus SAVE_CORE_SIZE for each of the queue's cores. */
#define RVACCEL_REG_SAVE_QUEUE_SIZE 0x0084
#define RVACCEL_REG_SAVE_CORE_SIZE 0x0088

/*
 * Read-only 64-bit counters, which a reset does not clear. Reading the low half latches the high. A
 * counter that the device lacks reads zero.
 */
#define RVACCEL_REG_COUNTER_LO(counter) (0x0100 + 8 * (counter))
#define RVACCEL_REG_COUNTER_HI(counter) (0x0104 + 8 * (counter))

enum rvaccel_counter {
	RVACCEL_COUNTER_INTERPRETED_INSTRUCTIONS = 0,
	RVACCEL_COUNTER_TRANSLATED_INSTRUCTIONS = 1, /* an estimate */
	RVACCEL_COUNTER_TRANSLATION_NS = 2,
	RVACCEL_COUNTER_CLOCK_NS = 3, /* since 1.2: the device's clock */
	/* Since 1.2: counter CORE_NS + n is the time that physical core n has spent in kernels. */
	RVACCEL_COUNTER_CORE_NS = 32,
	RVACCEL_COUNTER_COUNT = RVACCEL_COUNTER_CORE_NS + RVACCEL_MAX_CORES
};

/*
 * Each vector keeps a list of pending sources, each at most once, and fires when the list stops
 * being empty. A read removes and returns the oldest source, or returns zero. INTx is asserted
 * while vector 0's list is not empty.
 */
#define RVACCEL_REG_NOTIFY(vector) (0x1000 + 4 * (vector))
#define RVACCEL_NOTIFY_VALID (1U << 31)
/* More sources are pending. Read again: the vector will not fire for them. */
#define RVACCEL_NOTIFY_MORE (1U << 30)
/* A queue's number, or RVACCEL_NOTIFY_COMMANDS for a finished command or a fatal error. */
#define RVACCEL_NOTIFY_SOURCE 0xffffU
#define RVACCEL_NOTIFY_COMMANDS RVACCEL_MAX_QUEUES

/* Write the number of slots ever filled, modulo 2^32. Count only whole descriptors. */
#define RVACCEL_REG_DOORBELL(queue) (0x4000 + 4 * (queue))
/* Write the number of events ever read, modulo 2^32. */
#define RVACCEL_REG_EVENT_TAIL(queue) (0x8000 + 4 * (queue))

#define RVACCEL_MAX_QUEUES 4096
#define RVACCEL_MAX_SPACES 1024
#define RVACCEL_MAX_VECTORS (RVACCEL_MAX_CORES + 1)
#define RVACCEL_MAX_TIMELINES 65536
/* In all queues together. */
#define RVACCEL_MAX_VIRTUAL_CORES 24576

static inline __u32 rvaccel_resume_encode(__u32 queue, __u32 core)
{
	return queue << RVACCEL_RESUME_QUEUE_SHIFT | core;
}

/* Vector 0 serves commands and copies, and the physical cores are spread over the others. */
static inline __u32 rvaccel_core_vector(__u32 physical_core, __u32 vector_count)
{
	return vector_count > 1 ? 1 + physical_core % (vector_count - 1) : 0;
}

/* Once an operation is done, the device no longer accesses the save area. */
enum rvaccel_state_operation {
	/*
	 * Stops the queue between two instructions, unless it is stopped, and writes as much of its
	 * state as the area holds, which may be none. A stopped queue runs nothing, writes nothing
	 * and its time limits do not advance, but it can be aborted or destroyed.
	 */
	RVACCEL_STATE_SAVE = 1,
	/*
	 * Loads a complete save area into an unused queue, and leaves the queue stopped. The queue
	 * must have been created as the saved one was, with its ring and status as the save left
	 * them. An area with an impossible state is RVACCEL_RESULT_BAD_FIELD, and changes nothing.
	 */
	RVACCEL_STATE_RESTORE = 2,
	/* Lets a stopped queue go on. It takes no area. */
	RVACCEL_STATE_RUN = 3,
};

static inline __u32 rvaccel_state_encode(enum rvaccel_state_operation operation, __u32 queue)
{
	return (__u32)operation << RVACCEL_STATE_OPERATION_SHIFT | queue;
}

/* Commands: one ring for the device, run in order, whatever the cores are doing. */

#define RVACCEL_COMMAND_RING_SIZE 64

enum rvaccel_command_opcode {
	RVACCEL_COMMAND_SPACE_CREATE = 1,
	/* The space must have no queues. Once done, the device no longer accesses its memory. */
	RVACCEL_COMMAND_SPACE_DESTROY = 2,
	/* Once done, nothing uses an older translation or older code from the range. */
	RVACCEL_COMMAND_INVALIDATE = 3,
	/* Zeroes a page-aligned range of DRAM and gives its memory back to the host. */
	RVACCEL_COMMAND_DISCARD = 4,
	/* Signals a timeline and wakes the queues that wait for it. It ignores wake_at. */
	RVACCEL_COMMAND_SIGNAL = 5,
	RVACCEL_COMMAND_QUEUE_CREATE = 6,
	/* Aborts the queue. Once done, the device no longer accesses its memory. */
	RVACCEL_COMMAND_QUEUE_DESTROY = 7,
	/*
	 * Fails the queue with the command's error unless it has failed already. Once done, its
	 * cores have stopped and every descriptor up to its doorbell has completed.
	 */
	RVACCEL_COMMAND_QUEUE_ABORT = 8,
	/*
	 * If the queue has failed, completes every descriptor up to its doorbell as failed, clears
	 * the fault in its status and lets later descriptors run.
	 */
	RVACCEL_COMMAND_QUEUE_RECOVER = 9,
	/* As RVACCEL_COMMAND_DISCARD, for a range of SRAM. */
	RVACCEL_COMMAND_DISCARD_SRAM = 10,
	/* Since 1.1. Does nothing. A wedged device does not complete it. */
	RVACCEL_COMMAND_PING = 11,
};

enum rvaccel_command_result {
	RVACCEL_RESULT_PENDING = 0,
	RVACCEL_RESULT_OK = 1,
	RVACCEL_RESULT_BAD_OPCODE = 2,
	RVACCEL_RESULT_BAD_FIELD = 3,
	/* The space or queue already exists, or does not exist, or the space still has queues. */
	RVACCEL_RESULT_BAD_STATE = 4,
	RVACCEL_RESULT_NO_MEMORY = 5,
};

/* Addresses in commands are bus addresses, aligned to 64 bytes, unless they say otherwise. */
struct rvaccel_command {
	__u16 opcode;
	/* The driver writes RVACCEL_RESULT_PENDING, and the device the outcome, last of all. */
	__u16 result;
	__u16 space;
	__u16 queue;
	union {
		struct {
			__u64 page_table; /* page-aligned */
			__u64 timelines; /* struct rvaccel_timeline[timeline_count] */
			__u32 timeline_count;
		} space_create;
		/* Device addresses for INVALIDATE, offsets in the memory for a discard. */
		struct {
			__u64 start;
			__u64 size;
		} range;
		struct {
			__u64 value;
			__u32 timeline;
			__u32 error;
		} signal;
		struct {
			__u64 ring; /* struct rvaccel_descriptor[RING_SIZE] */
			__u64 events; /* struct rvaccel_event[event_count] */
			__u64 status; /* struct rvaccel_queue_status */
			__u64 mailboxes; /* struct rvaccel_mailbox[cores] */
			__u32 event_count; /* a power of two, 2 to RVACCEL_MAX_EVENT_COUNT */
			__u16 cores; /* virtual cores; none for a queue that only copies */
			__u16 priority;
		} queue_create;
		struct {
			/* RVACCEL_ERROR_CANCELLED (or zero), or RVACCEL_ERROR_TIMEOUT */
			__u32 error;
		} abort;
		__u64 words[7];
	};
};

#define RVACCEL_MAX_EVENT_COUNT 65536

/* The driver zeroes this, unless it will restore the queue. The device writes all but wake_at. */
struct rvaccel_queue_status {
	/* Total slots of completed descriptors. Advances after their timelines are signalled. */
	__u64 completed;
	/* Events ever posted, modulo 2^32. Only a fault may take the ring's last free entry. */
	__u32 event_head;
	/* Since 1.1. The doorbell in the latest save area, which a restore checks. */
	__u32 saved_doorbell;
	/* A completion that leaves completed >= wake_at raises an interrupt. */
	__u64 wake_at;
	/* Since 1.2. The total running time of the queue's cores, and of its copies. */
	__u64 core_ns;
	__u64 dma_ns;
	__u64 reserved2[3];
	/* The event that failed the queue, its kind written last; zero if none has. */
	struct rvaccel_event fault;
};

/* Descriptors: one ring for each queue, run one at a time, in order. */

enum rvaccel_descriptor_opcode {
	RVACCEL_DESCRIPTOR_NOP = 1,
	RVACCEL_DESCRIPTOR_WAIT = 2,
	RVACCEL_DESCRIPTOR_COPY = 3,
	/* The argument block fills the slots that follow, wrapping with the ring. */
	RVACCEL_DESCRIPTOR_START = 4,
	RVACCEL_DESCRIPTOR_FILL = 5,
	/* Writes the device's clock, in nanoseconds, to eight aligned bytes in the queue's space. */
	RVACCEL_DESCRIPTOR_TIMESTAMP = 6,
	RVACCEL_DESCRIPTOR_SEQUENCE = 7,
};

/*
 * One side of a copy. With no list, address is in the queue's space. Otherwise the side is the
 * list's segments laid end to end, and address is an offset into them.
 */
struct rvaccel_copy_side {
	__u64 address;
	__u64 list; /* bus address of the first struct rvaccel_segment */
};

/* The list goes on at address. A link has no size, and never leads to another link. */
#define RVACCEL_SEGMENT_LINK (1U << 0)
/* The list ends with this segment. */
#define RVACCEL_SEGMENT_LAST (1U << 1)
/* Segments in one list, not counting links. */
#define RVACCEL_MAX_SEGMENTS 32768

struct rvaccel_segment {
	__u64 address; /* bus address */
	__u32 size;
	__u32 flags;
};

struct rvaccel_descriptor {
	__u32 opcode;
	/* Signalled on completion, with the queue's error if it has failed. */
	__u32 signal_timeline;
	__u64 signal_value;
	union {
		struct {
			__u64 value;
			__u32 timeline;
			__u32 flags; /* RVACCEL_WAIT_IGNORE_ERROR */
		} wait;
		/* Where the sides overlap, the destination's bytes are unspecified. */
		struct {
			struct rvaccel_copy_side destination;
			struct rvaccel_copy_side source;
			__u64 size; /* of a row */
			struct rvaccel_repeat repeat;
			/* rvaccel_region_span() must accept both. */
			struct rvaccel_pitches destination_pitches;
			struct rvaccel_pitches source_pitches;
		} copy;
		struct rvaccel_start start;
		struct rvaccel_fill fill;
		struct {
			__u64 address;
		} timestamp;
		struct rvaccel_sequence sequence;
		__u64 words[14];
	};
};

/* The driver and the device both check this. Only the device looks at the transfers. */
static inline int rvaccel_sequence_is_valid(const struct rvaccel_sequence *sequence)
{
	return sequence->transfer_count && sequence->transfer_count <= RVACCEL_MAX_TRANSFERS &&
	       !sequence->reserved;
}

/* Slots that a descriptor takes, itself included. */
static inline __u32 rvaccel_descriptor_slots(const struct rvaccel_descriptor *descriptor)
{
	const __u32 slot_size = sizeof(*descriptor);

	if (descriptor->opcode != RVACCEL_DESCRIPTOR_START ||
	    descriptor->start.args_size > RVACCEL_MAX_ARGS_SIZE)
		return 1;
	return 1 + (descriptor->start.args_size + slot_size - 1) / slot_size;
}

/*
 * Page tables: four levels of one page each, in host memory. Level 0 maps 4 KiB an entry and level
 * 3 is the root. A valid entry with access bits is a page, allowed up to level 2 and aligned to its
 * size; one without points to the next table. No page is both writable and executable. The device
 * never caches an invalid entry, so only changing a valid one needs RVACCEL_COMMAND_INVALIDATE.
 */

#define RVACCEL_PAGE_SHIFT 12
#define RVACCEL_TABLE_SHIFT 9
#define RVACCEL_TABLE_ENTRIES (1U << RVACCEL_TABLE_SHIFT)
#define RVACCEL_ROOT_LEVEL 3
#define RVACCEL_MAX_PAGE_LEVEL 2

#define RVACCEL_PTE_VALID 0x1ULL
#define RVACCEL_PTE_ACCESS_SHIFT 1
#define RVACCEL_PTE_ACCESS 0xeULL /* enum rvaccel_access */
#define RVACCEL_PTE_TARGET_SHIFT 4
#define RVACCEL_PTE_TARGET 0x30ULL /* enum rvaccel_target */
#define RVACCEL_PTE_RESERVED 0xfc0ULL
#define RVACCEL_PTE_ADDRESS (~0xfffULL)

enum rvaccel_target {
	RVACCEL_TARGET_HOST = 0, /* the entry holds a bus address */
	RVACCEL_TARGET_DRAM = 1, /* the entry holds an offset in DRAM */
	RVACCEL_TARGET_SRAM = 2, /* the entry holds an offset in SRAM */
};

/* Bytes that one entry of a level spans. */
static inline __u64 rvaccel_level_size(unsigned int level)
{
	return 1ULL << (RVACCEL_PAGE_SHIFT + level * RVACCEL_TABLE_SHIFT);
}

static inline unsigned int rvaccel_table_index(__u64 address, unsigned int level)
{
	return (address >> (RVACCEL_PAGE_SHIFT + level * RVACCEL_TABLE_SHIFT)) &
	       (RVACCEL_TABLE_ENTRIES - 1);
}

static inline __u64 rvaccel_pte_table(__u64 bus_address)
{
	return bus_address | RVACCEL_PTE_VALID;
}

static inline __u64 rvaccel_pte_page(enum rvaccel_target target, __u64 address, __u32 access)
{
	return address | (__u64)target << RVACCEL_PTE_TARGET_SHIFT |
	       (__u64)access << RVACCEL_PTE_ACCESS_SHIFT | RVACCEL_PTE_VALID;
}

_Static_assert(sizeof(struct rvaccel_timeline) == 32, "hardware layout");
_Static_assert(sizeof(struct rvaccel_event) == 64, "hardware layout");
_Static_assert(sizeof(struct rvaccel_command) == 64, "hardware layout");
_Static_assert(sizeof(struct rvaccel_queue_status) == 128, "hardware layout");
_Static_assert(sizeof(struct rvaccel_descriptor) == 128, "hardware layout");

#endif
