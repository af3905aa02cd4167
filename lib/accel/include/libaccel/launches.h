/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Grid launches
 *
 * A launch runs a kernel once for each thread of a grid of blocks. A block's threads share a core
 * and its VMEM, and the blocks spread over all the handle's cores.
 */

/* Return only when the launch is complete, with the result of accel_stream_wait(). */
#define ACCEL_LAUNCH_WAIT (1U << 0)

/**
 * struct accel_launch_config - How to launch a kernel. Give @grid and @block, or @global_size.
 * @size: The size of this structure, set by the caller.
 * @flags: %ACCEL_LAUNCH_WAIT.
 * @grid: Blocks along each axis.
 * @block: Threads in a block along each axis. With @global_size, all zero lets the library choose.
 * @global_size: Threads along each axis. Exactly these run, so the last blocks may be partial.
 * @global_offset: Added to each thread's global index.
 * @shared_size: Bytes of dynamic shared memory for each block.
 * @stack_size: Each thread's stack. By default, what the kernel is known to need and 8 KiB more.
 * @stream: The stream, or NULL for the default stream.
 * @profile: If not NULL, it records what the kernel does.
 */
struct accel_launch_config {
	uint32_t size;
	uint32_t flags;
	struct accel_dim3 grid;
	struct accel_dim3 block;
	struct accel_dim3 global_size;
	struct accel_dim3 global_offset;
	size_t shared_size;
	size_t stack_size;
	struct accel_stream *stream;
	struct accel_profile *profile;
};

/**
 * accel_launch_grid() - Make the configuration for a grid of blocks.
 * @grid: Blocks along each axis.
 * @block: Threads in a block along each axis.
 *
 * Return: The configuration, with every other member at its default.
 */
static inline struct accel_launch_config accel_launch_grid(struct accel_dim3 grid,
							   struct accel_dim3 block)
{
	const struct accel_dim3 none = { 0, 0, 0 };
	struct accel_launch_config config = { sizeof(config), 0, grid, block, none,
					      none,	      0, 0,    NULL,  NULL };

	return config;
}

/**
 * accel_launch_global() - Make the configuration for a number of threads, with any block size.
 * @global_size: Threads along each axis.
 *
 * Return: The configuration, with every other member at its default.
 */
static inline struct accel_launch_config accel_launch_global(struct accel_dim3 global_size)
{
	const struct accel_dim3 none = { 0, 0, 0 };
	struct accel_launch_config config = accel_launch_grid(none, none);

	config.global_size = global_size;
	return config;
}

/**
 * accel_launch() - Put a kernel's launch on a stream.
 * @kernel: The kernel.
 * @config: The launch's configuration.
 * @args: Its arguments.
 * @count: The number of arguments.
 *
 * A grid with no more blocks than the handle has cores runs them all at once.
 *
 * Return: 0; -EINVAL for a wrong argument or as accel_launch_check(); or -ENOMEM if there is no
 * room for its threads' stacks. The stream's wait returns any error that occurs while the kernel
 * runs.
 */
int accel_launch(const struct accel_kernel *kernel, const struct accel_launch_config *config,
		 const struct accel_arg *args, size_t count);

/**
 * accel_launch_check() - Check a configuration against the device's limits.
 * @kernel: The kernel, whose static shared memory counts too; or NULL.
 * @config: The configuration.
 *
 * Return: 0, or -EINVAL, in which case accel_last_error() names the limit and the value.
 */
int accel_launch_check(const struct accel_kernel *kernel, const struct accel_launch_config *config);

/**
 * accel_kernel_shared_size() - A kernel's static shared memory, and its program's VMEM variables.
 * @kernel: The kernel.
 *
 * Return: Bytes. The rest of VMEM can be dynamic shared memory.
 */
size_t accel_kernel_shared_size(const struct accel_kernel *kernel);

/**
 * enum accel_cache_preference - What a kernel would like more of. The device has no cache, so this
 *                               is only recorded.
 * @ACCEL_PREFER_NONE: Neither.
 * @ACCEL_PREFER_SHARED: Shared memory.
 * @ACCEL_PREFER_L1: Cache.
 * @ACCEL_PREFER_EQUAL: Both alike.
 */
enum accel_cache_preference {
	ACCEL_PREFER_NONE = 0,
	ACCEL_PREFER_SHARED = 1,
	ACCEL_PREFER_L1 = 2,
	ACCEL_PREFER_EQUAL = 3,
};

/**
 * accel_kernel_set_cache_preference() - Record a kernel's cache preference.
 * @kernel: The kernel.
 * @preference: The preference.
 *
 * Return: 0 or -EINVAL.
 */
int accel_kernel_set_cache_preference(struct accel_kernel *kernel,
				      enum accel_cache_preference preference);

/**
 * accel_kernel_cache_preference() - A kernel's cache preference.
 * @kernel: The kernel.
 *
 * Return: What was last recorded.
 */
enum accel_cache_preference accel_kernel_cache_preference(const struct accel_kernel *kernel);

/**
 * accel_block_count() - Count the blocks needed for some threads, or the grids for some blocks.
 * @threads: The number of threads, or of blocks.
 * @block_size: Threads in a block, or blocks in a grid.
 *
 * Return: The quotient rounded up, or zero if @block_size is zero.
 */
size_t accel_block_count(size_t threads, size_t block_size);

/**
 * accel_grid_size() - Count the blocks in one of the grids that cover an axis.
 * @blocks: Blocks on the axis.
 * @index: Which grid.
 * @max_grid_size: The most blocks in a grid.
 *
 * Return: The number, which is zero beyond the last grid.
 */
size_t accel_grid_size(size_t blocks, size_t index, size_t max_grid_size);

/**
 * struct accel_grid_split - Threads divided into blocks, and those into grids within the limits.
 * @block: Threads in a block.
 * @blocks: Blocks in all, at least one along each axis.
 * @grids: Grids along each axis.
 */
struct accel_grid_split {
	struct accel_dim3 block;
	struct accel_dim3 blocks;
	struct accel_dim3 grids;
};

/**
 * accel_split_threads() - Divide any number of threads into blocks and grids.
 * @threads: Threads along each axis.
 * @block: Threads in a block.
 * @split: Gets the result.
 *
 * Return: 0, or -EINVAL for a block that is beyond the limits.
 */
int accel_split_threads(struct accel_dim3 threads, struct accel_dim3 block,
			struct accel_grid_split *split);

/**
 * accel_split_select() - Configure a launch for one of a split's grids.
 * @split: The split.
 * @index: Which grid.
 * @config: Gets its @grid and @block, and the @global_offset that makes global indices continue
 *          from one grid to the next.
 *
 * Return: 0, or -ERANGE if there is no such grid.
 */
int accel_split_select(const struct accel_grid_split *split, struct accel_dim3 index,
		       struct accel_launch_config *config);

/**
 * accel_split_format() - Describe a split on one line, as snprintf() would.
 * @split: The split.
 * @text: Gets the text.
 * @size: The capacity of @text.
 *
 * Return: The whole text's length.
 */
size_t accel_split_format(const struct accel_grid_split *split, char *text, size_t size);

/**
 * accel_dim3_format() - Write "(x, y, z)", as snprintf() would.
 * @dim: The values to write.
 * @text: Gets the text.
 * @size: The capacity of @text.
 *
 * Return: The whole text's length.
 */
size_t accel_dim3_format(struct accel_dim3 dim, char *text, size_t size);
