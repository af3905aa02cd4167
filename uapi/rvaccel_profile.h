/* SPDX-License-Identifier: MIT */
/*
 * A profile block: memory in a queue's address space where a kernel's cores record what they do.
 * The host fills in the header and zeroes the rest. The block is complete when the kernel is, and
 * after a fault it may lack each core's last time slice. Times are nanoseconds of the device's clock.
 */
#ifndef RVACCEL_PROFILE_H
#define RVACCEL_PROFILE_H

#include "rvaccel_abi.h"

/*
 * Count instructions and the bytes that they move, exactly. This makes the cores use the
 * interpreter.
 */
#define RVACCEL_PROFILE_COUNT (1U << 0)
/* Attribute the cores' running time to the bins, by sampling the pc. */
#define RVACCEL_PROFILE_SAMPLE (1U << 1)

/* Bytes of code for each bin: a function can start at any multiple of this. */
#define RVACCEL_PROFILE_BIN_SPAN 2

/**
 * enum rvaccel_memory_kind - Where bytes are moved to or from.
 * @RVACCEL_MEMORY_DRAM: The device's DRAM.
 * @RVACCEL_MEMORY_HOST: The host's memory.
 * @RVACCEL_MEMORY_SRAM: The device's SRAM.
 * @RVACCEL_MEMORY_VMEM: The core's VMEM.
 * @RVACCEL_MEMORY_STACK: A stack, in any memory, or the argument block.
 * @RVACCEL_MEMORY_KINDS: The number of kinds.
 */
enum rvaccel_memory_kind {
	RVACCEL_MEMORY_DRAM = 0,
	RVACCEL_MEMORY_HOST = 1,
	RVACCEL_MEMORY_SRAM = 2,
	RVACCEL_MEMORY_VMEM = 3,
	RVACCEL_MEMORY_STACK = 4,
	RVACCEL_MEMORY_KINDS = 5,
};

/**
 * struct rvaccel_traffic - Bytes moved, by &enum rvaccel_memory_kind.
 * @read: Bytes read from each kind of memory.
 * @written: Bytes written to each kind. An atomic operation counts in both.
 */
struct rvaccel_traffic {
	__u64 read[RVACCEL_MEMORY_KINDS];
	__u64 written[RVACCEL_MEMORY_KINDS];
};

/**
 * struct rvaccel_core_tally - Totals that accumulate as a core runs.
 * @run_ns: Time on a physical core, @dma_ns included.
 * @dma_ns: Time in DMA instructions, which is where a core waits for its sequences.
 * @barrier_ns: Time waiting at the group's barrier.
 * @interrupt_ns: Time waiting for the host to resume the core or to read events.
 * @instructions: Instructions retired. Zero without %RVACCEL_PROFILE_COUNT.
 * @interpreted_ns: The part of @run_ns that was not in translated code. It is an estimate.
 * @accesses: Traffic of loads, stores and atomic operations. Zero without %RVACCEL_PROFILE_COUNT.
 * @dma: Traffic of the core's DMA sequences.
 */
struct rvaccel_core_tally {
	__u64 run_ns;
	__u64 dma_ns;
	__u64 barrier_ns;
	__u64 interrupt_ns;
	__u64 instructions;
	__u64 interpreted_ns;
	struct rvaccel_traffic accesses;
	struct rvaccel_traffic dma;
};

/**
 * struct rvaccel_core_profile - One core's record.
 * @begin_ns: When its first time slice began, or zero if it had none.
 * @end_ns: When its latest time slice ended. Time since @begin_ns that @tally does not account for
 *          was spent waiting for a physical core.
 * @translation_begin_ns: The device's total of time spent translating, at @begin_ns.
 * @translation_end_ns: The same total at @end_ns. Translation runs beside the cores, for all
 *                      kernels.
 * @tally: The core's accumulated times and counts.
 * @reserved: Zero.
 */
struct rvaccel_core_profile {
	__u64 begin_ns;
	__u64 end_ns;
	__u64 translation_begin_ns;
	__u64 translation_end_ns;
	struct rvaccel_core_tally tally;
	__u64 reserved[2];
};

/**
 * struct rvaccel_profile_bin - What all cores did at one place in the code.
 * @ns: Their running time. Only its sum over a whole function is meaningful.
 * @instructions: Instructions retired. Only the sum over a whole function is meaningful.
 */
struct rvaccel_profile_bin {
	__u64 ns;
	__u64 instructions;
};

/**
 * struct rvaccel_profile - A profile block. An inaccessible block is a fault.
 * @flags: %RVACCEL_PROFILE_COUNT and %RVACCEL_PROFILE_SAMPLE. With neither, cores run at full speed
 *         and record their times and DMA. Any other bit is %RVACCEL_ERROR_BAD_OPERAND.
 * @bin_count: May be zero. Code beyond the last bin is not attributed to any.
 * @bins: The device address of an array of &struct rvaccel_profile_bin, a multiple of eight.
 * @code_start: The address that the first bin is for.
 * @reserved: Zero.
 * @cores: One for each of the kernel's cores.
 */
struct rvaccel_profile {
	__u32 flags;
	__u32 bin_count;
	__u64 bins;
	__u64 code_start;
	__u64 reserved[29];
	struct rvaccel_core_profile cores[];
};

_Static_assert(sizeof(struct rvaccel_profile) == RVACCEL_PROFILE_ALIGNMENT, "hardware layout");
_Static_assert(sizeof(struct rvaccel_core_profile) == RVACCEL_PROFILE_ALIGNMENT, "hardware layout");

#endif
