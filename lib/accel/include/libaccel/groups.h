/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Kernel groups
 *
 * A group is a set of virtual cores that run one kernel together. The device shares its physical
 * cores among all groups, so there can be more virtual cores than physical ones in all.
 */

/*
 * Another thread will take interrupts that have no handler, so a wait does not fail with -EDEADLK.
 */
#define ACCEL_GROUP_POLLED_ELSEWHERE (1U << 0)

/**
 * struct accel_group_options - How to allocate a group.
 * @size: The size of this structure, set by the caller.
 * @flags: %ACCEL_GROUP_POLLED_ELSEWHERE.
 * @stack_size: Each core's stack, up to 1 GiB. By default, what the kernel is known to need and at
 *              least 64 KiB more, for recursion and variable-length arrays.
 */
struct accel_group_options {
	uint32_t size;
	uint32_t flags;
	uint64_t stack_size;
};

/**
 * struct accel_start_options - How to start a kernel.
 * @size: The size of this structure, set by the caller.
 * @flags: None yet.
 * @stream: If not NULL, the kernel starts after the work that is on this stream, and later work
 *          there waits for it and fails with it. The group is busy from the call. The stream must
 *          not be fenced.
 * @time_limit: As in &struct accel_stream_options. By default the stream's, or none.
 * @profile: If not NULL, it records what the kernel does.
 */
struct accel_start_options {
	uint32_t size;
	uint32_t flags;
	struct accel_stream *stream;
	int64_t time_limit;
	struct accel_profile *profile;
};

/**
 * enum accel_fault_kind - What a kernel did wrong, and the error that its wait returns.
 * @ACCEL_FAULT_OTHER: Something that has no kind here, -EIO.
 * @ACCEL_FAULT_UNMAPPED: It touched an address where nothing is, -EFAULT.
 * @ACCEL_FAULT_PROTECTION: It wrote to read-only memory or jumped to data, -EFAULT.
 * @ACCEL_FAULT_STACK_OVERFLOW: It ran out of stack, -EFAULT.
 * @ACCEL_FAULT_MISALIGNED: It used an atomic operation on a misaligned address, -EFAULT.
 * @ACCEL_FAULT_ILLEGAL_INSTRUCTION: It ran an illegal instruction, -EILSEQ.
 * @ACCEL_FAULT_BREAKPOINT: It ran ebreak, -EILSEQ.
 * @ACCEL_FAULT_BAD_OPERAND: It gave an intrinsic a value out of range, -EDOM.
 * @ACCEL_FAULT_ABORT: It called abort() or failed an assertion, -ECONNABORTED.
 * @ACCEL_FAULT_TIME_LIMIT: It ran past its time limit, -ETIME.
 * @ACCEL_FAULT_BARRIER_DEADLOCK: A block's threads wait at barriers that cannot complete, -EDEADLK.
 * @ACCEL_FAULT_GROUP_ONLY: It used the group barrier or interrupted the host in a grid, -EPERM.
 * @ACCEL_FAULT_SEQUENCE: It misused a DMA sequence, -EPROTO.
 */
enum accel_fault_kind {
	ACCEL_FAULT_OTHER = 0,
	ACCEL_FAULT_UNMAPPED = 1,
	ACCEL_FAULT_PROTECTION = 2,
	ACCEL_FAULT_STACK_OVERFLOW = 3,
	ACCEL_FAULT_MISALIGNED = 4,
	ACCEL_FAULT_ILLEGAL_INSTRUCTION = 5,
	ACCEL_FAULT_BREAKPOINT = 6,
	ACCEL_FAULT_BAD_OPERAND = 7,
	ACCEL_FAULT_ABORT = 8,
	ACCEL_FAULT_TIME_LIMIT = 9,
	ACCEL_FAULT_BARRIER_DEADLOCK = 10,
	ACCEL_FAULT_GROUP_ONLY = 11,
	ACCEL_FAULT_SEQUENCE = 12,
};

/**
 * struct accel_fault - A kernel's fault.
 * @size: The size of this structure, set by the caller.
 * @kind: An &enum accel_fault_kind.
 * @core: The core's index in its group, or 65535 if no core was running when the time ran out.
 * @reserved: Zero.
 * @address: The address that it could not access, the illegal instruction, or the bad operand.
 * @pc: The instruction's device address.
 * @function: The function that holds @pc or, after a jump to a bad address, the caller. May be
 *            empty.
 * @block: In a grid, the index of the thread's block.
 * @thread: The thread's index in that block.
 * @file: The source file, if the program has debugging information, or empty. For a fault in the C
 *        library or the device's runtime it is the caller's file, if known. A name that does not
 *        fit is truncated at the front.
 * @line: The line there, or zero.
 * @reserved2: Zero.
 */
struct accel_fault {
	uint32_t size;
	uint32_t kind;
	uint32_t core;
	uint32_t reserved;
	uint64_t address;
	uint64_t pc;
	char function[256];
	struct accel_dim3 block;
	struct accel_dim3 thread;
	char file[256];
	uint32_t line;
	uint32_t reserved2;
};

/**
 * accel_group_alloc() - Allocate a group.
 * @device: The device handle.
 * @cores: From one to accel_device_core_count().
 * @options: Options, or NULL for the defaults.
 * @group: Gets the group.
 *
 * Return: 0, -EINVAL for too many cores, or -ENOSPC for too many groups.
 */
int accel_group_alloc(struct accel_device *device, unsigned int cores,
		      const struct accel_group_options *options, struct accel_group **group);

/**
 * accel_group_free() - Abort a group and free it.
 * @group: The group. Inside one of the group's own handlers, the call aborts it now and frees it
 *         later.
 *
 * A failure that nobody has collected, other than an abort, passes to the stream that the kernel
 * was started on, or else to accel_device_wait_idle().
 */
void accel_group_free(struct accel_group *group);

/**
 * accel_group_core_count() - Count a group's cores.
 * @group: The group.
 *
 * Return: The number.
 */
unsigned int accel_group_core_count(const struct accel_group *group);

/**
 * accel_group_core() - Get one of a group's cores.
 * @group: The group.
 * @index: The core's index in the group.
 *
 * Return: The core, which belongs to the group, or NULL if @index is out of range.
 */
struct accel_core *accel_group_core(struct accel_group *group, unsigned int index);

/**
 * accel_group_start() - Start a kernel on every core of a group, without waiting for it.
 * @group: The group.
 * @kernel: The kernel.
 * @args: Its arguments.
 * @count: The number of arguments.
 * @options: Options, or NULL for the defaults.
 *
 * Return: 0, -EINVAL for a wrong argument, -EBUSY if the group is running, or the error of a failed
 * kernel that no wait has collected yet. An abort need not be collected.
 */
int accel_group_start(struct accel_group *group, const struct accel_kernel *kernel,
		      const struct accel_arg *args, size_t count,
		      const struct accel_start_options *options);

/**
 * accel_group_wait() - Wait for a group's kernel, its handlers and its output.
 * @group: The group.
 * @timeout: How long to wait.
 *
 * A failure is returned only once. That collects the failure, and then the group can be started
 * again. For a kernel that was started on a stream, earlier work's failure counts as in
 * accel_stream_wait().
 *
 * Return: 0; -ETIMEDOUT; the error of a &enum accel_fault_kind; -ECANCELED after an abort; -EPROTO
 * if a handler did not clear its interrupt; or -EDEADLK if the caller is a handler that the group
 * is waiting for, or if the wait has no timeout and nothing can take a core's pending interrupt.
 */
int accel_group_wait(struct accel_group *group, int64_t timeout);

/**
 * accel_group_abort() - Stop a group's kernel, if it has one, and drop its interrupts.
 * @group: The group.
 *
 * On return the cores have stopped. Unless the caller is a handler that the group is waiting for,
 * the group is idle too.
 *
 * Return: 0 or a negative errno.
 */
int accel_group_abort(struct accel_group *group);

/**
 * accel_group_get_fault() - Find out how a group's last kernel faulted.
 * @group: The group.
 * @fault: Gets the fault.
 *
 * Return: 0, or -ENOENT if the kernel did not fault.
 */
int accel_group_get_fault(struct accel_group *group, struct accel_fault *fault);

/**
 * DOC: Virtual cores
 *
 * Each core has %ACCEL_PARAM_COUNT parameter registers of 64 bits, which the host and the core can
 * use at any time. They start at zero and keep their values from one kernel to the next. A 32-bit
 * write fills the high half with zeroes, or with the sign for i32, and a 32-bit read takes the low
 * half. Whoever reads a value also sees what the writer stored before it. A bad index is -EINVAL.
 */

#define ACCEL_PARAM_COUNT 32

/**
 * enum accel_core_state - What a core is doing, as far as the host knows.
 * @ACCEL_CORE_IDLE: It has no kernel, or has finished it.
 * @ACCEL_CORE_RUNNING: It runs, or waits for a physical core or at a barrier.
 * @ACCEL_CORE_INTERRUPTED: It has an interrupt that is not cleared.
 * @ACCEL_CORE_PARKED: Its software interrupt is cleared, and it waits for accel_core_resume().
 */
enum accel_core_state {
	ACCEL_CORE_IDLE = 0,
	ACCEL_CORE_RUNNING = 1,
	ACCEL_CORE_INTERRUPTED = 2,
	ACCEL_CORE_PARKED = 3,
};

/**
 * accel_core_index() - A core's place in its group.
 * @core: The core.
 *
 * Return: What accel_core_index() gives on the device.
 */
unsigned int accel_core_index(const struct accel_core *core);

/**
 * accel_core_group() - A core's group.
 * @core: The core.
 *
 * Return: The group.
 */
struct accel_group *accel_core_group(const struct accel_core *core);

/**
 * accel_core_get_state() - What a core is doing.
 * @core: The core.
 *
 * Return: Its state.
 */
enum accel_core_state accel_core_get_state(const struct accel_core *core);

/**
 * accel_core_resume() - Let a parked core go on.
 * @core: The core.
 *
 * Return: 0, or -EINVAL if it is not parked.
 */
int accel_core_resume(struct accel_core *core);

int accel_core_read_param_u32(const struct accel_core *core, unsigned int index, uint32_t *value);
int accel_core_read_param_i32(const struct accel_core *core, unsigned int index, int32_t *value);
int accel_core_read_param_u64(const struct accel_core *core, unsigned int index, uint64_t *value);
int accel_core_read_param_i64(const struct accel_core *core, unsigned int index, int64_t *value);
int accel_core_read_param_f32(const struct accel_core *core, unsigned int index, float *value);
int accel_core_read_param_f64(const struct accel_core *core, unsigned int index, double *value);

int accel_core_write_param_u32(struct accel_core *core, unsigned int index, uint32_t value);
int accel_core_write_param_i32(struct accel_core *core, unsigned int index, int32_t value);
int accel_core_write_param_u64(struct accel_core *core, unsigned int index, uint64_t value);
int accel_core_write_param_i64(struct accel_core *core, unsigned int index, int64_t value);
int accel_core_write_param_f32(struct accel_core *core, unsigned int index, float value);
int accel_core_write_param_f64(struct accel_core *core, unsigned int index, double value);
