/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Profiles
 *
 * Name a profile in &struct accel_launch_config or &struct accel_start_options, wait for the
 * kernel, and read what it did. A profile holds the figures of the last kernel that it was given
 * to. Reading a profile is -ENOENT before its first kernel, and -EBUSY until the kernel is over.
 *
 * By default the cores run at full speed, and the figures marked "Counted" are zero. Those marked
 * "Sampled" are estimates, which improve as the kernel runs longer. All others are measured. Times
 * are nanoseconds of the device's clock.
 */

/* Count instructions and their bytes, exactly. The cores are interpreted, which inflates all times. */
#define ACCEL_PROFILE_COUNT (1U << 0)

/**
 * struct accel_profile_options - What to measure.
 * @size: The size of this structure, set by the caller.
 * @flags: %ACCEL_PROFILE_COUNT.
 */
struct accel_profile_options {
	uint32_t size;
	uint32_t flags;
};

/**
 * struct accel_traffic - Bytes moved to and from one kind of memory.
 * @loaded: Counted: bytes moved by loads and atomic operations.
 * @stored: Counted: bytes moved by stores and atomic operations.
 * @dma_read: Bytes that the kernel's DMA sequences read.
 * @dma_written: Bytes that the kernel's DMA sequences wrote.
 * @reserved: Zero.
 */
struct accel_traffic {
	uint64_t loaded;
	uint64_t stored;
	uint64_t dma_read;
	uint64_t dma_written;
	uint64_t reserved[4];
};

/**
 * struct accel_profile_figures - What one core did, or all of a kernel's together.
 * @size: The size of this structure, set by the caller.
 * @flags: The profile's options.
 * @cores: The number of cores that the kernel had.
 * @failed: Nonzero if the kernel failed or was aborted. The figures stop at about that point.
 * @elapsed_ns: From the first instruction to the last. It is not a sum.
 * @translation_ns: Time that the device spent translating code meanwhile, for any kernel.
 *                  Translation runs in parallel with the cores, so it is part of no other figure.
 * @run_ns: Time on a physical core.
 * @interpreted_ns: An estimate of the part of @run_ns that was not in translated code.
 * @dma_wait_ns: The part of @run_ns spent waiting for DMA sequences.
 * @block_barrier_ns: Sampled: the part of @run_ns spent in the barriers, votes and shuffles of blocks
 *                    and warps. accel_profile_get_core() gives zero.
 * @group_barrier_ns: Time descheduled, waiting at the group's barrier.
 * @host_wait_ns: Time descheduled, waiting for the host to resume the core or read its output.
 * @turn_wait_ns: Time runnable but waiting for a physical core, between the core's first
 *                instruction and its last.
 * @instructions: Counted: instructions retired.
 * @device: Traffic with device memory, which also holds the program's constants and variables.
 * @host: Traffic with host memory.
 * @sram: Traffic with SRAM.
 * @vmem: Traffic with VMEM, which is also a block's shared memory.
 * @stack: Traffic with stacks and the kernel's arguments.
 */
struct accel_profile_figures {
	uint32_t size;
	uint32_t flags;
	uint32_t cores;
	uint32_t failed;
	uint64_t elapsed_ns;
	uint64_t translation_ns;
	uint64_t run_ns;
	uint64_t interpreted_ns;
	uint64_t dma_wait_ns;
	uint64_t block_barrier_ns;
	uint64_t group_barrier_ns;
	uint64_t host_wait_ns;
	uint64_t turn_wait_ns;
	uint64_t instructions;
	struct accel_traffic device;
	struct accel_traffic host;
	struct accel_traffic sram;
	struct accel_traffic vmem;
	struct accel_traffic stack;
};

/* The function is runtime code whose time counts as &accel_profile_figures.block_barrier_ns. */
#define ACCEL_FUNCTION_BARRIER (1U << 0)

/**
 * struct accel_profile_function - What all cores did in one function, excluding its callees.
 * @size: The size of this structure, set by the caller.
 * @flags: %ACCEL_FUNCTION_BARRIER.
 * @ns: Sampled: its share of the running time.
 * @instructions: Counted: instructions retired.
 * @name: Its symbol. It is valid until the profile is given to another kernel or freed.
 */
struct accel_profile_function {
	uint32_t size;
	uint32_t flags;
	uint64_t ns;
	uint64_t instructions;
	const char *name;
};

/**
 * accel_profile_create() - Create a profile.
 * @device: The handle whose kernels it is for.
 * @options: What to measure, or NULL.
 * @profile: Gets the profile.
 *
 * Return: 0 or a negative errno.
 */
int accel_profile_create(struct accel_device *device, const struct accel_profile_options *options,
			 struct accel_profile **profile);

/**
 * accel_profile_free() - Free a profile.
 * @profile: The profile. Its kernel may still be running.
 */
void accel_profile_free(struct accel_profile *profile);

/**
 * accel_profile_get_total() - Read the figures of all the kernel's cores together.
 * @profile: The profile.
 * @figures: Gets the figures.
 *
 * Return: 0, -ENOENT or -EBUSY.
 */
int accel_profile_get_total(struct accel_profile *profile, struct accel_profile_figures *figures);

/**
 * accel_profile_get_core() - Read one core's figures.
 * @profile: The profile.
 * @core: The core's index.
 * @figures: Gets the figures.
 *
 * Return: 0, -ENOENT, -EBUSY, or -ERANGE beyond the kernel's last core.
 */
int accel_profile_get_core(struct accel_profile *profile, unsigned int core,
			   struct accel_profile_figures *figures);

/**
 * accel_profile_get_function() - Read the figures of one of the functions that were seen to run.
 * @profile: The profile.
 * @rank: Zero for the function with the most time or, with %ACCEL_PROFILE_COUNT, the most
 *        instructions.
 * @function: Gets the function's name and figures.
 *
 * A function that was inlined is a part of its caller. A program without symbols lists no
 * functions.
 *
 * Return: 0, -ENOENT, -EBUSY, or -ERANGE beyond the last function.
 */
int accel_profile_get_function(struct accel_profile *profile, size_t rank,
			       struct accel_profile_function *function);

/**
 * accel_profile_print() - Write a report for people to read. Its layout may change.
 * @profile: The profile.
 * @file: The stream to write, which is flushed. Use fmemopen() to write to a buffer.
 *
 * Return: 0, -ENOENT, -EBUSY, or the error of writing.
 */
int accel_profile_print(struct accel_profile *profile, FILE *file);
