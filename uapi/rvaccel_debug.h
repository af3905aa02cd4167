/* SPDX-License-Identifier: MIT */
/*
 * A debug block: memory in a queue's address space through which a debugger controls the kernels
 * that name it. The block holds all the state, so a kernel that is being debugged can be saved and
 * restored like any other.
 *
 * The host fills in a command, changes @requested, and passes DRM_RVACCEL_RESUME_DEBUGGER. The
 * device reads the block then, and at the start of each kernel. Cores run only while a
 * RVACCEL_DEBUG_RUN is unanswered. Any other command halts them, and replaces a request that has
 * not been answered.
 */
#ifndef RVACCEL_DEBUG_H
#define RVACCEL_DEBUG_H

#include "rvaccel_save.h"

#define RVACCEL_DEBUG_TRIGGERS 256
#define RVACCEL_DEBUG_DATA_SIZE 4096

/**
 * enum rvaccel_debug_command - A debugger's command.
 * @RVACCEL_DEBUG_HALT: Halt the cores and answer; do nothing else.
 * @RVACCEL_DEBUG_RUN: Let the cores that have %RVACCEL_DEBUG_CORE_RUNS go on, in this kernel and
 *                     those that follow. It is answered when one of them stops, or when all of
 *                     them have ended or are at the barrier while another core is held.
 * @RVACCEL_DEBUG_READ: Read memory as a core sees it, into the block's data.
 * @RVACCEL_DEBUG_WRITE: Write the block's data to memory that the core may write.
 * @RVACCEL_DEBUG_SET_REGISTERS: Give a core the pc, x, f and fcsr that the block has for it.
 */
enum rvaccel_debug_command {
	RVACCEL_DEBUG_HALT = 0,
	RVACCEL_DEBUG_RUN = 1,
	RVACCEL_DEBUG_READ = 2,
	RVACCEL_DEBUG_WRITE = 3,
	RVACCEL_DEBUG_SET_REGISTERS = 4,
};

/**
 * struct rvaccel_trigger - Stops a core before an instruction that would access a range.
 * @address: The start of the range.
 * @size: Its size in bytes.
 * @access: &enum rvaccel_access bits: execute for a breakpoint, the others for a watchpoint. DMA
 *          never hits a trigger.
 */
struct rvaccel_trigger {
	__u64 address;
	__u32 size;
	__u32 access;
};

#define RVACCEL_DEBUG_CORE_RUNS (1U << 0)
/* A fault stops the core instead of failing the queue. It recurs when the core goes on. */
#define RVACCEL_DEBUG_CORE_CATCHES (1U << 1)

/**
 * enum rvaccel_debug_stop - Why a core has stopped.
 * @RVACCEL_STOP_NONE: The core is halted, but did not cause the halt.
 * @RVACCEL_STOP_TRIGGER: The core hit a trigger. The cause has the address and the access.
 * @RVACCEL_STOP_STEP: The core's pc has left its stepping range.
 * @RVACCEL_STOP_FAULT: The core faulted. The cause describes the fault.
 */
enum rvaccel_debug_stop {
	RVACCEL_STOP_NONE = 0,
	RVACCEL_STOP_TRIGGER = 1,
	RVACCEL_STOP_STEP = 2,
	RVACCEL_STOP_FAULT = 3,
};

/**
 * struct rvaccel_debug_control - What one core does during %RVACCEL_DEBUG_RUN.
 * @step_start: With @step_size, the stepping range: the core stops when its pc leaves it.
 * @step_size: Zero for no stepping. A size of 1 steps a single instruction.
 * @flags: %RVACCEL_DEBUG_CORE_RUNS and %RVACCEL_DEBUG_CORE_CATCHES.
 */
struct rvaccel_debug_control {
	__u64 step_start;
	__u32 step_size;
	__u32 flags;
};

/**
 * struct rvaccel_debug_request - The host's part of a debug block.
 * @command: An &enum rvaccel_debug_command.
 * @core: For the commands that are about one core.
 * @address: For a read or a write.
 * @size: Bytes to read or write, at most %RVACCEL_DEBUG_DATA_SIZE.
 * @trigger_count: At most %RVACCEL_DEBUG_TRIGGERS. If not zero, the cores run in the interpreter.
 * @triggers: For %RVACCEL_DEBUG_RUN.
 * @controls: For %RVACCEL_DEBUG_RUN, one for each core.
 */
struct rvaccel_debug_request {
	__u32 command;
	__u32 core;
	__u64 address;
	__u32 size;
	__u32 trigger_count;
	struct rvaccel_trigger triggers[RVACCEL_DEBUG_TRIGGERS];
	struct rvaccel_debug_control controls[RVACCEL_MAX_CORES];
};

/**
 * struct rvaccel_debug_core - A halted core.
 * @stop: An &enum rvaccel_debug_stop. Only the halt and run commands update @stop and @cause.
 * @reserved: Zero.
 * @cause: The details of @stop.
 * @registers: The core's state and registers.
 */
struct rvaccel_debug_core {
	__u32 stop;
	__u32 reserved;
	struct rvaccel_fault cause;
	struct rvaccel_saved_core registers;
};

/**
 * struct rvaccel_debug_answer - The device's part of a debug block.
 * @point: The timeline value that the halted kernel will signal, or zero.
 * @cores: How many cores the kernel has.
 * @error: An &enum rvaccel_error: %RVACCEL_ERROR_BAD_OPERAND for a malformed request, or why a
 *         read or a write ended early.
 * @size: The bytes that were read or written.
 * @run: The request number of the %RVACCEL_DEBUG_RUN that led to the cores' stops, or zero if there
 *       has been no run since the kernel was started or restored.
 */
struct rvaccel_debug_answer {
	__u64 point;
	__u32 cores;
	__u32 error;
	__u32 size;
	__u32 run;
};

/**
 * struct rvaccel_debug - A debug block. It is page-aligned. An inaccessible block is a fault.
 * @requested: The host changes this, with release order, once @request is complete.
 * @answered: The device sets this to @requested, with release order, once it has halted the cores
 *            and written @answer and @cores.
 * @request: Written by the host.
 * @answer: Written by the device.
 * @data: What is read or written.
 * @cores: One for each of the kernel's cores.
 */
struct rvaccel_debug {
	__u32 requested;
	__u32 answered;
	struct rvaccel_debug_request request;
	struct rvaccel_debug_answer answer;
	__u8 data[RVACCEL_DEBUG_DATA_SIZE];
	struct rvaccel_debug_core cores[];
};

#endif
