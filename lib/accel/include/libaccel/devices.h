/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Devices
 *
 * Each open handle has its own address space. Its buffers, programs and groups work only with each
 * other.
 */

/**
 * enum accel_device_type - The kind of a device.
 * @ACCEL_DEVICE_ANY: In a search, any kind.
 * @ACCEL_DEVICE_PCI: An accelerator behind the kernel's driver.
 * @ACCEL_DEVICE_EMULATED: A device that runs on this process's own threads.
 */
enum accel_device_type {
	ACCEL_DEVICE_ANY = 0,
	ACCEL_DEVICE_PCI = 1,
	ACCEL_DEVICE_EMULATED = 2,
};

/**
 * struct accel_device_info - A device's description.
 * @size: The size of this structure, set by the caller.
 * @index: Its place among the devices.
 * @name: Its model.
 * @node: The file that reaches it, such as "/dev/accel/accel0", or a name such as "emu0".
 * @bus_id: Its PCI address, or "".
 * @isa: The cores' instruction set, such as "rv64imafdc".
 * @memory_size: Bytes of device memory.
 * @clusters: Clusters of cores.
 * @cluster_cores: Cores in each cluster.
 * @vmem_size: Bytes of VMEM in each core.
 * @host_threads: How many cores can make progress at the same instant.
 * @interrupt_vectors: Vectors that the driver uses.
 * @ring_size: Slots in each descriptor ring.
 * @hardware_major: The hardware's major version.
 * @hardware_minor: Its minor version.
 * @type: An &enum accel_device_type.
 * @multiprocessors: How many blocks it holds at once. A block runs on one core, so this is the
 *                   number of cores: @clusters times @cluster_cores.
 * @multiprocessor_cores: How many of a block's threads run at the same instant, which is one.
 * @multiprocessor_registers: A core's registers, integer and floating-point, counted in 32-bit
 *                            words. Each thread has all of them while it runs.
 * @warp_size: Lanes in a warp.
 * @max_block_threads: The most threads in a block.
 * @max_block_shared_size: The most bytes of shared memory in a block, static and dynamic together.
 * @ecc: Whether its memory corrects errors, which it does not.
 * @max_block: The largest block along each axis.
 * @max_grid: The most blocks along each axis.
 * @sram_size: Bytes of SRAM.
 */
struct accel_device_info {
	uint32_t size;
	uint32_t index;
	char name[64];
	char node[64];
	char bus_id[32];
	char isa[64];
	uint64_t memory_size;
	uint32_t clusters;
	uint32_t cluster_cores;
	uint32_t vmem_size;
	uint32_t host_threads;
	uint32_t interrupt_vectors;
	uint32_t ring_size;
	uint32_t hardware_major;
	uint32_t hardware_minor;
	uint32_t type;
	uint32_t multiprocessors;
	uint32_t multiprocessor_cores;
	uint32_t multiprocessor_registers;
	uint32_t warp_size;
	uint32_t max_block_threads;
	uint32_t max_block_shared_size;
	uint32_t ecc;
	struct accel_dim3 max_block;
	struct accel_dim3 max_grid;
	uint64_t sram_size;
};

/**
 * struct accel_device_options - How to open a device.
 * @size: The size of this structure, set by the caller.
 * @flags: None yet.
 * @clusters: The device must have at least this many clusters, and the handle uses no more. By
 *            default, the handle uses all.
 * @cluster_cores: As @clusters, for the cores in each cluster.
 */
struct accel_device_options {
	uint32_t size;
	uint32_t flags;
	uint32_t clusters;
	uint32_t cluster_cores;
};

/**
 * struct accel_counters - What a device has done for all its users.
 * @size: The size of this structure, set by the caller.
 * @reserved: Zero.
 * @interpreted_instructions: Instructions that the interpreter ran.
 * @translated_instructions: An estimate of the instructions that ran as translated code.
 * @translation_ns: Time spent translating.
 */
struct accel_counters {
	uint32_t size;
	uint32_t reserved;
	uint64_t interpreted_instructions;
	uint64_t translated_instructions;
	uint64_t translation_ns;
};

/**
 * accel_device_count() - Count the devices.
 *
 * Return: The number of devices, which may be zero, or a negative errno.
 */
int accel_device_count(void);

/**
 * accel_device_describe() - Describe a device without keeping it open.
 * @index: From zero to one less than accel_device_count().
 * @info: Gets the description.
 *
 * Return: 0, -ENODEV if there is no such device, or -EACCES if this user may not open it.
 */
int accel_device_describe(unsigned int index, struct accel_device_info *info);

/**
 * accel_device_list() - List the devices of a name and a type, without opening any.
 * @name: Part of a device's name, node or PCI address, ignoring case. NULL matches all.
 * @type: The type, or %ACCEL_DEVICE_ANY.
 * @indices: Gets the indices of the first @room matches, in order. May be NULL if @room is zero.
 * @room: The capacity of @indices.
 *
 * Return: The total number of matches, which may be zero, or a negative errno.
 */
int accel_device_list(const char *name, enum accel_device_type type, unsigned int *indices,
		      size_t room);

/**
 * accel_device_find() - Pick one of the devices that accel_device_list() gives.
 * @name: As for accel_device_list().
 * @type: As for accel_device_list().
 * @nth: Which match, counting from zero.
 *
 * Return: The device's index, -ENODEV if there are too few matches, or another negative errno.
 */
int accel_device_find(const char *name, enum accel_device_type type, unsigned int nth);

/**
 * accel_device_open() - Open the first device that has the clusters and cores asked for.
 * @options: The clusters and cores, or NULL for the defaults.
 * @device: Gets the handle.
 *
 * Return: 0, -ENODEV if no device is large enough, or -EACCES if this user may not open the device.
 */
int accel_device_open(const struct accel_device_options *options, struct accel_device **device);

/**
 * accel_device_open_index() - Open a particular device.
 * @index: As for accel_device_describe().
 * @options: The clusters and cores, or NULL for the defaults.
 * @device: Gets the handle.
 *
 * Return: As accel_device_open().
 */
int accel_device_open_index(unsigned int index, const struct accel_device_options *options,
			    struct accel_device **device);

/**
 * accel_device_get_shared() - Get the one handle of a device that the whole process shares.
 * @index: As for accel_device_describe().
 * @device: Gets the handle, which is opened on first use. It need not be closed. Closing it frees
 *          all its objects, for every thread, and the next use opens a new handle.
 *
 * Return: As accel_device_open().
 */
int accel_device_get_shared(unsigned int index, struct accel_device **device);

/**
 * accel_device_set_current() - Choose the calling thread's current device.
 * @index: As for accel_device_describe().
 *
 * Return: As accel_device_get_shared(). A failure leaves the choice as it was.
 */
int accel_device_set_current(unsigned int index);

/**
 * accel_device_current_index() - Which device is current in the calling thread.
 *
 * Return: Its index, which is zero in a thread that has not chosen.
 */
unsigned int accel_device_current_index(void);

/**
 * accel_device_get_current() - Get the shared handle of the calling thread's current device.
 * @device: Gets the handle.
 *
 * Return: As accel_device_get_shared().
 */
int accel_device_get_current(struct accel_device **device);

/**
 * accel_device_close() - Abort a handle's work, and free the handle and its remaining objects.
 * @device: The device handle. The call does nothing inside one of the handle's own handlers.
 */
void accel_device_close(struct accel_device *device);

/**
 * accel_device_get_info() - Describe an open device, as limited by the handle's options.
 * @device: The device handle.
 * @info: Gets the description.
 *
 * Return: 0 or a negative errno.
 */
int accel_device_get_info(const struct accel_device *device, struct accel_device_info *info);

/**
 * accel_device_core_count() - The most cores that one group can have.
 * @device: The device handle.
 *
 * Return: Its clusters times the cores in each.
 */
unsigned int accel_device_core_count(const struct accel_device *device);

/**
 * accel_device_get_free_memory() - Find how much device memory is unallocated.
 * @device: The device handle.
 * @bytes: Gets the amount.
 *
 * Return: 0 or a negative errno.
 */
int accel_device_get_free_memory(struct accel_device *device, uint64_t *bytes);

/**
 * accel_device_get_free_sram() - Find how much SRAM is unallocated.
 * @device: The device handle.
 * @bytes: Gets the amount.
 *
 * Return: 0 or a negative errno.
 */
int accel_device_get_free_sram(struct accel_device *device, uint64_t *bytes);

/**
 * accel_device_read_counters() - Read a device's counters.
 * @device: The device handle.
 * @counters: Gets the counters.
 *
 * Return: 0 or a negative errno.
 */
int accel_device_read_counters(struct accel_device *device, struct accel_counters *counters);

/**
 * accel_device_wait_idle() - Wait for all of a handle's groups and streams.
 * @device: The device handle.
 * @timeout: How long to wait.
 *
 * Return: As accel_group_wait(), also for streams and groups that have been freed. Where several
 * have failed, each call collects one failure.
 */
int accel_device_wait_idle(struct accel_device *device, int64_t timeout);

/**
 * typedef accel_print_handler - Takes a line that a kernel printed.
 * @line: The line, with its newline and then a NUL. A line that the kernel left unfinished, or that
 *        reached 64 KiB, is given a newline.
 * @length: Its length, without the NUL.
 * @data: The pointer that was set with the handler.
 *
 * The handler runs on a library thread, one line at a time, and must not wait for kernels. If it or
 * standard output blocks, up to 16 MiB of lines are buffered, and then kernels that print wait.
 */
typedef void (*accel_print_handler)(const char *line, size_t length, void *data);

/**
 * accel_device_set_print_handler() - Choose where kernels' output goes.
 * @device: The device handle.
 * @handler: The function, or NULL for standard output, which is the default.
 * @data: Passed to @handler.
 *
 * Return: 0 or a negative errno.
 */
int accel_device_set_print_handler(struct accel_device *device, accel_print_handler handler,
				   void *data);
