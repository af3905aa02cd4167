/* SPDX-License-Identifier: MIT */
/*
 * Structures that the driver passes unchanged between userspace and the device. They belong to both
 * the hardware interface and the ioctls, and grow by the rules in rvaccel_drm.h. All are
 * little-endian.
 */
#ifndef RVACCEL_ABI_H
#define RVACCEL_ABI_H

#include <linux/types.h>

#include "rvaccel_isa.h"

#define RVACCEL_PAGE_SIZE 4096
#define RVACCEL_MAX_CORES 64

/* Timeline 0 is never used, so that zero can mean none. */
#define RVACCEL_NO_TIMELINE 0

/**
 * enum rvaccel_error - Why work failed. Treat an unknown value as a failure.
 * @RVACCEL_ERROR_NONE: The work succeeded.
 * @RVACCEL_ERROR_UNMAPPED: Nothing is mapped at the address.
 * @RVACCEL_ERROR_PROTECTION: The mapping forbids the access.
 * @RVACCEL_ERROR_STACK_OVERFLOW: The address is in the guard below a stack.
 * @RVACCEL_ERROR_MISALIGNED: An atomic operation's address is not aligned to its size.
 * @RVACCEL_ERROR_ILLEGAL_INSTRUCTION: The core has no such instruction.
 * @RVACCEL_ERROR_BREAKPOINT: The core ran ebreak.
 * @RVACCEL_ERROR_BAD_OPERAND: A custom instruction's operand is out of range.
 * @RVACCEL_ERROR_KERNEL_ABORT: The kernel called abort() or failed an assertion.
 * @RVACCEL_ERROR_BUS: A page table or list is malformed, or leads to something that is not RAM.
 * @RVACCEL_ERROR_BAD_DESCRIPTOR: A descriptor is malformed.
 * @RVACCEL_ERROR_CANCELLED: The host aborted the queue, or signalled the timeline as failed.
 * @RVACCEL_ERROR_DEPENDENCY: The work waited for a point that failed.
 * @RVACCEL_ERROR_DEVICE_LOST: The device was reset or removed.
 * @RVACCEL_ERROR_TIMEOUT: A kernel ran past its time limit.
 * @RVACCEL_ERROR_BARRIER_DEADLOCK: A block's threads wait at barriers that cannot complete.
 * @RVACCEL_ERROR_GROUP_ONLY: A kernel started with %RVACCEL_START_INDEPENDENT used the group
 *                            barrier or interrupted the host.
 * @RVACCEL_ERROR_SEQUENCE: A DMA sequence is malformed or was misused. The fault's address is an
 *                          &enum rvaccel_sequence_error.
 */
enum rvaccel_error {
	RVACCEL_ERROR_NONE = 0,
	RVACCEL_ERROR_UNMAPPED = 1,
	RVACCEL_ERROR_PROTECTION = 2,
	RVACCEL_ERROR_STACK_OVERFLOW = 3,
	RVACCEL_ERROR_MISALIGNED = 4,
	RVACCEL_ERROR_ILLEGAL_INSTRUCTION = 5,
	RVACCEL_ERROR_BREAKPOINT = 6,
	RVACCEL_ERROR_BAD_OPERAND = 7,
	RVACCEL_ERROR_KERNEL_ABORT = 8,
	RVACCEL_ERROR_BUS = 9,
	RVACCEL_ERROR_BAD_DESCRIPTOR = 10,
	RVACCEL_ERROR_CANCELLED = 11,
	RVACCEL_ERROR_DEPENDENCY = 12,
	RVACCEL_ERROR_DEVICE_LOST = 13,
	RVACCEL_ERROR_TIMEOUT = 14,
	RVACCEL_ERROR_BARRIER_DEADLOCK = 15,
	RVACCEL_ERROR_GROUP_ONLY = 16,
	RVACCEL_ERROR_SEQUENCE = 17,
};

/**
 * enum rvaccel_access - Ways to use memory, as bits.
 * @RVACCEL_ACCESS_READ: Loads, and the source of a copy.
 * @RVACCEL_ACCESS_WRITE: Stores, atomic operations, and the destination of a copy.
 * @RVACCEL_ACCESS_EXECUTE: Instruction fetches.
 */
enum rvaccel_access {
	RVACCEL_ACCESS_READ = 1 << 0,
	RVACCEL_ACCESS_WRITE = 1 << 1,
	RVACCEL_ACCESS_EXECUTE = 1 << 2,
};

/**
 * enum rvaccel_priority - A queue's scheduling priority.
 * @RVACCEL_PRIORITY_NORMAL: The default.
 * @RVACCEL_PRIORITY_LOW: Less time than normal queues, but never none.
 * @RVACCEL_PRIORITY_HIGH: More time than normal queues, and sooner.
 */
enum rvaccel_priority {
	RVACCEL_PRIORITY_NORMAL = 0,
	RVACCEL_PRIORITY_LOW = 1,
	RVACCEL_PRIORITY_HIGH = 2,
};

/**
 * struct rvaccel_timeline - A counter that work signals and waits for.
 * @value: Never decreases. A point is reached once @value >= the point. Load it with acquire order.
 * @failed_from: If @error is set, this point and all later ones fail when they are reached.
 * @error: The first &enum rvaccel_error that was signalled. It is never cleared.
 * @reserved: Zero.
 * @wake_at: Set by the driver. A signal that leaves @value >= @wake_at raises an interrupt.
 */
struct rvaccel_timeline {
	__u64 value;
	__u64 failed_from;
	__u32 error;
	__u32 reserved;
	__u64 wake_at;
};

/**
 * rvaccel_point_error() - Get the result of a point that has been reached.
 * @timeline: The point's timeline.
 * @point: At most a value that the caller has loaded from @timeline with acquire order.
 *
 * Return: An &enum rvaccel_error.
 */
static inline __u32 rvaccel_point_error(const struct rvaccel_timeline *timeline, __u64 point)
{
	/* The device sets failed_from before error, and a later point may be failing right now. */
	__u32 error = __atomic_load_n(&timeline->error, __ATOMIC_ACQUIRE);

	return error && point >= timeline->failed_from ? error : (__u32)RVACCEL_ERROR_NONE;
}

/**
 * struct rvaccel_mailbox - One virtual core's parameter registers.
 * @params: Zero when the queue is created. Host and core access whole registers only.
 */
struct rvaccel_mailbox {
	__u64 params[RVACCEL_PARAM_COUNT];
};

/**
 * enum rvaccel_start_flags - Options of &struct rvaccel_start.
 * @RVACCEL_START_REPORT_END: Each core posts %RVACCEL_EVENT_END when it finishes.
 * @RVACCEL_START_EXACT_FP_FLAGS: Keep floating-point exception flags. Otherwise they read as zero.
 * @RVACCEL_START_INDEPENDENT: The cores wait neither for each other nor for the host, as in a grid.
 */
enum rvaccel_start_flags {
	RVACCEL_START_REPORT_END = 1 << 0,
	RVACCEL_START_EXACT_FP_FLAGS = 1 << 1,
	RVACCEL_START_INDEPENDENT = 1 << 2,
};

#define RVACCEL_START_FLAGS \
	(RVACCEL_START_REPORT_END | RVACCEL_START_EXACT_FP_FLAGS | RVACCEL_START_INDEPENDENT)

#define RVACCEL_PROFILE_ALIGNMENT 256

/**
 * struct rvaccel_start - Run a kernel on a queue's virtual cores.
 * @entry: Where the cores start. Even.
 * @stacks: Writable memory for all the stacks, @stack_size bytes each. Page-aligned.
 * @vmem_data: The first @vmem_data_size bytes of each core's VMEM are copied from here.
 * @vmem_data_size: At most @vmem_used.
 * @vmem_used: VMEM from @vmem_data_size up to here is zeroed. The rest keeps what the queue's last
 *             kernel left, and is zero in a new queue. At most the size of VMEM.
 * @stack_size: A multiple of the page size, from one page to %RVACCEL_MAX_STACK_SIZE.
 * @args_size: Bytes in the argument block, at most %RVACCEL_MAX_ARGS_SIZE.
 * @cluster_cores: How many consecutive virtual cores form a cluster, 1 to %RVACCEL_MAX_CORES.
 * @flags: &enum rvaccel_start_flags.
 * @time_limit: Nanoseconds from the kernel's start until it fails, running or not. Zero for none.
 * @cores: How many of the queue's cores take part, starting from core 0. Zero means all.
 * @core_stacks: Stacks for each core, at most %RVACCEL_MAX_CORE_STACKS. Zero means one.
 * @debug: Since hardware 1.2: the device address of a &struct rvaccel_debug, or zero. Page-aligned.
 * @profile: Since hardware 1.2: the device address of a &struct rvaccel_profile, or zero. A
 *           multiple of %RVACCEL_PROFILE_ALIGNMENT.
 */
struct rvaccel_start {
	__u64 entry;
	__u64 stacks;
	__u64 vmem_data;
	__u32 vmem_data_size;
	__u32 vmem_used;
	__u32 stack_size;
	__u32 args_size;
	__u32 cluster_cores;
	__u32 flags;
	__u64 time_limit;
	__u32 cores;
	__u32 core_stacks;
	__u64 debug;
	__u64 profile;
};

/**
 * struct rvaccel_pitches - Where the rows of a region lie in memory.
 * @row: Bytes from one row to the next.
 * @slice: Bytes from one slice to the next.
 */
struct rvaccel_pitches {
	__u64 row;
	__u64 slice;
};

/**
 * struct rvaccel_repeat - The rows and slices that extend a run of bytes to a 3D region.
 * @rows: Rows in a slice. Zero means one.
 * @slices: Slices. Zero means one.
 */
struct rvaccel_repeat {
	__u64 rows;
	__u64 slices;
};

#define RVACCEL_MAX_PATTERN_SIZE 32

/**
 * struct rvaccel_fill - Fill a region with a pattern.
 * @address: The region's first byte.
 * @size: Bytes in a row, a multiple of @pattern_size. May be zero.
 * @repeat: The region's rows and slices.
 * @pitches: The region's pitches, which rvaccel_region_span() must accept.
 * @pattern: The pattern, which restarts in each row. Zero beyond @pattern_size.
 * @pattern_size: From one to %RVACCEL_MAX_PATTERN_SIZE.
 * @reserved: Zero.
 */
struct rvaccel_fill {
	__u64 address;
	__u64 size;
	struct rvaccel_repeat repeat;
	struct rvaccel_pitches pitches;
	__u8 pattern[RVACCEL_MAX_PATTERN_SIZE];
	__u32 pattern_size;
	__u32 reserved;
};

/**
 * rvaccel_region_span() - Measure a region from its first byte to its last.
 * @size: Bytes in a row.
 * @repeat: The region's rows and slices.
 * @pitches: The region's pitches. The pitch of a single row or slice is ignored.
 * @span: Gets the span in bytes.
 *
 * Return: Nonzero, unless a row or slice starts before the previous one ends or the span overflows.
 */
static inline int rvaccel_region_span(__u64 size, const struct rvaccel_repeat *repeat,
				      const struct rvaccel_pitches *pitches, __u64 *span)
{
	const __u64 counts[] = { repeat->rows, repeat->slices };
	const __u64 steps[] = { pitches->row, pitches->slice };

	*span = size;
	for (int axis = 0; size && axis < 2; axis++) {
		__u64 last;

		if (counts[axis] <= 1)
			continue;
		if (steps[axis] < *span ||
		    __builtin_mul_overflow(counts[axis] - 1, steps[axis], &last) ||
		    __builtin_add_overflow(last, *span, span))
			return 0;
	}
	return 1;
}

/**
 * rvaccel_fill_is_valid() - Check a fill against the limits documented for its members.
 * @fill: The fill.
 *
 * Return: Nonzero if the device would accept it.
 */
static inline int rvaccel_fill_is_valid(const struct rvaccel_fill *fill)
{
	__u64 span;

	if (!fill->pattern_size || fill->pattern_size > RVACCEL_MAX_PATTERN_SIZE)
		return 0;
	for (__u32 i = fill->pattern_size; i < RVACCEL_MAX_PATTERN_SIZE; i++) {
		if (fill->pattern[i])
			return 0;
	}
	return !fill->reserved && !(fill->size % fill->pattern_size) &&
	       rvaccel_region_span(fill->size, &fill->repeat, &fill->pitches, &span);
}

/**
 * struct rvaccel_sequence - Run one pass of a DMA sequence, all of whose transfers are continuous.
 * @transfers: The device address of an array of &struct rvaccel_transfer, read when the pass
 *             starts.
 * @transfer_count: From one to %RVACCEL_MAX_TRANSFERS.
 * @reserved: Zero.
 * @time_limit: As in &struct rvaccel_start.
 */
struct rvaccel_sequence {
	__u64 transfers;
	__u32 transfer_count;
	__u32 reserved;
	__u64 time_limit;
};

/* A wait that only orders: the queue goes on even if the point fails. */
#define RVACCEL_WAIT_IGNORE_ERROR (1U << 0)

/**
 * enum rvaccel_event_kind - What a queue reports. Ignore an unknown kind.
 * @RVACCEL_EVENT_END: A core has finished its kernel.
 * @RVACCEL_EVENT_SOFTWARE: A core has interrupted the host and waits to be resumed.
 * @RVACCEL_EVENT_FAULT: The queue has failed, and all its cores have stopped.
 * @RVACCEL_EVENT_TEXT: A core has printed.
 */
enum rvaccel_event_kind {
	RVACCEL_EVENT_END = 1,
	RVACCEL_EVENT_SOFTWARE = 2,
	RVACCEL_EVENT_FAULT = 3,
	RVACCEL_EVENT_TEXT = 4,
};

/**
 * struct rvaccel_fault - Why a queue failed.
 * @error: An &enum rvaccel_error.
 * @access: The &enum rvaccel_access that failed, or zero if it was not a memory access.
 * @address: The first address that could not be accessed; otherwise the illegal instruction's
 *           bits, the bad operand, or the index of the timeline that failed.
 * @pc: The instruction that faulted, if a core did.
 * @return_address: That core's ra, which identifies the caller after a jump to a bad address.
 * @thread: That core's gp, where a grid keeps the number of the thread that it is running.
 * @transfer: One plus the index of the DMA transfer at fault, or zero if there is none.
 * @reserved: Zero.
 */
struct rvaccel_fault {
	__u32 error;
	__u32 access;
	__u64 address;
	__u64 pc;
	__u64 return_address;
	__u64 thread;
	__u32 transfer;
	__u32 reserved;
};

/**
 * struct rvaccel_software_event - A core's interrupt of the host.
 * @code: The operand of the core's interrupt instruction.
 * @reserved: Zero.
 * @time_ns: The device's clock at the interrupt, if the kernel has a profile block; else zero.
 */
struct rvaccel_software_event {
	__u32 code;
	__u32 reserved;
	__u64 time_ns;
};

#define RVACCEL_NO_CORE 0xffff
#define RVACCEL_EVENT_TEXT_SIZE 48

/**
 * struct rvaccel_event - One report from a queue.
 * @kind: An &enum rvaccel_event_kind.
 * @text_size: Bytes used in @text.
 * @core: The virtual core, or %RVACCEL_NO_CORE for a fault that no core caused.
 * @text_lost: Always zero: the device drops no text.
 * @reserved: Zero.
 * @point: The value that the operation under way signals, or zero if there is none.
 * @code: The operand of the core's interrupt instruction, for %RVACCEL_EVENT_SOFTWARE.
 * @software: The same code, with its time.
 * @fault: For %RVACCEL_EVENT_FAULT.
 * @text: For %RVACCEL_EVENT_TEXT. Not terminated.
 */
struct rvaccel_event {
	__u8 kind;
	__u8 text_size;
	__u16 core;
	__u16 text_lost;
	__u16 reserved;
	__u64 point;
	union {
		__u32 code;
		struct rvaccel_software_event software;
		struct rvaccel_fault fault;
		__u8 text[RVACCEL_EVENT_TEXT_SIZE];
	};
};

/**
 * rvaccel_start_is_valid() - Check a kernel start against the limits documented for its members.
 * @start: The start.
 * @vmem_size: Bytes of VMEM in each core.
 * @cores: The queue's cores.
 *
 * Return: Nonzero if the device would accept it.
 */
static inline int rvaccel_start_is_valid(const struct rvaccel_start *start, __u32 vmem_size,
					 __u32 cores)
{
	return !(start->entry & 1) && !(start->stacks & (RVACCEL_PAGE_SIZE - 1)) &&
	       start->vmem_data_size <= start->vmem_used && start->vmem_used <= vmem_size &&
	       start->stack_size && start->stack_size <= RVACCEL_MAX_STACK_SIZE &&
	       !(start->stack_size & (RVACCEL_PAGE_SIZE - 1)) &&
	       start->args_size <= RVACCEL_MAX_ARGS_SIZE && start->cluster_cores &&
	       start->cluster_cores <= RVACCEL_MAX_CORES && cores && start->cores <= cores &&
	       start->core_stacks <= RVACCEL_MAX_CORE_STACKS &&
	       !(start->debug & (RVACCEL_PAGE_SIZE - 1)) &&
	       !(start->profile & (RVACCEL_PROFILE_ALIGNMENT - 1)) &&
	       !(start->flags & ~(__u32)RVACCEL_START_FLAGS);
}

#endif
