/* SPDX-License-Identifier: MIT */
/*
 * The start of a queue's save area: a struct rvaccel_saved_queue, then a struct rvaccel_saved_core
 * for each of its cores. Crash dumps store this part, so it only grows. What follows it, VMEM
 * included, is the device's own, and only a device of the same version can restore it.
 */
#ifndef RVACCEL_SAVE_H
#define RVACCEL_SAVE_H

#include "rvaccel_abi.h"

#define RVACCEL_SAVE_MAGIC 0x45564153 /* "SAVE" */

/* The descriptor at @completed has begun. */
#define RVACCEL_SAVED_ACTIVE (1U << 0)

/**
 * struct rvaccel_saved_queue - A queue's progress when it was saved.
 * @magic: %RVACCEL_SAVE_MAGIC.
 * @queue_size: Bytes from here to the first core.
 * @core_size: Bytes from one core to the next.
 * @cores: How many &struct rvaccel_saved_core follow.
 * @flags: %RVACCEL_SAVED_ACTIVE.
 * @doorbell: The last value of its doorbell.
 * @completed: Slots that had completed.
 * @fault: The event that had failed the queue, or all zero.
 */
struct rvaccel_saved_queue {
	__u32 magic;
	__u32 queue_size;
	__u32 core_size;
	__u32 cores;
	__u32 flags;
	__u32 doorbell;
	__u64 completed;
	struct rvaccel_event fault;
};

/**
 * enum rvaccel_core_state - What a virtual core is doing.
 * @RVACCEL_CORE_ENDED: It has no kernel. Its registers are as its last kernel left them.
 * @RVACCEL_CORE_RUNNABLE: It runs, or waits for a physical core.
 * @RVACCEL_CORE_AT_BARRIER: It waits for the other cores.
 * @RVACCEL_CORE_INTERRUPTING: It waits to be resumed.
 * @RVACCEL_CORE_RING_FULL: It waits for room for an event.
 * @RVACCEL_CORE_HUNG: An injected fault has stopped it.
 */
enum rvaccel_core_state {
	RVACCEL_CORE_ENDED = 0,
	RVACCEL_CORE_RUNNABLE = 1,
	RVACCEL_CORE_AT_BARRIER = 2,
	RVACCEL_CORE_INTERRUPTING = 3,
	RVACCEL_CORE_RING_FULL = 4,
	RVACCEL_CORE_HUNG = 5,
};

/* The core has started the queue's latest kernel, so the registers are that kernel's. */
#define RVACCEL_SAVED_BEGUN (1U << 0)

/**
 * struct rvaccel_saved_core - A virtual core's registers.
 * @state: An &enum rvaccel_core_state.
 * @flags: %RVACCEL_SAVED_BEGUN.
 * @fcsr: The rounding mode and the exception flags, as in that CSR.
 * @reserved: Zero.
 * @pc: Its next instruction.
 * @x: The integer registers.
 * @f: The bits of the floating-point registers.
 */
struct rvaccel_saved_core {
	__u32 state;
	__u32 flags;
	__u32 fcsr;
	__u32 reserved;
	__u64 pc;
	__u64 x[32];
	__u64 f[32];
};

#endif
