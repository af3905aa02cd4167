/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_H
#define ACCEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * DOC: Conventions
 *
 * - A function that can fail returns 0 or a negative errno, and accel_last_error() then says why.
 *   Getters return their value. Functions that free accept NULL.
 * - Timeouts are relative nanoseconds. Zero polls, %ACCEL_FOREVER never ends, and a negative one
 *   is -EINVAL. Running out of time is -ETIMEDOUT.
 * - A structure with a @size member can grow: set it to the structure's size. Options may be NULL,
 *   and a member that is zero has its default. One that this library does not know is -E2BIG.
 * - Any thread may call any function, but must not free what another is using.
 * - After a device is reset, calls on it are -EIO; after it is removed, -ENODEV. Close it.
 * - A child of fork() gets -EBADF from the handles that it inherits, and can open its own. It does
 *   not inherit mapped buffers.
 */

#define ACCEL_FOREVER INT64_MAX
#define ACCEL_COUNT(array) (sizeof(array) / sizeof((array)[0]))

struct accel_device;
struct accel_buffer;
struct accel_program;
struct accel_kernel;
struct accel_group;
struct accel_core;
struct accel_interrupt;

/**
 * accel_last_error() - Say why this thread's last failed call failed.
 *
 * Return: A sentence, or "" if none has. It lasts until the thread's next failure.
 */
const char *accel_last_error(void);

/**
 * accel_version() - The library's version.
 *
 * Return: A string such as "0.1.0".
 */
const char *accel_version(void);

/**
 * DOC: Devices
 *
 * Each open handle has its own address space. Its buffers, programs and groups work only with each
 * other.
 */

/**
 * struct accel_device_info - What a device is.
 * @size: Set by the caller.
 * @index: Its place among the devices.
 * @name: Its model.
 * @node: The file that reaches it, such as "/dev/accel/accel0".
 * @bus_id: Its PCI address.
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
};

/**
 * struct accel_device_options - How to open a device.
 * @size: Set by the caller.
 * @flags: None yet.
 * @clusters: The device must have this many, and the handle uses no more. By default, all.
 * @cluster_cores: Likewise for the cores in each cluster.
 */
struct accel_device_options {
	uint32_t size;
	uint32_t flags;
	uint32_t clusters;
	uint32_t cluster_cores;
};

/**
 * struct accel_counters - What a device has done for all its users.
 * @size: Set by the caller.
 * @reserved: Zero.
 * @interpreted_instructions: Instructions that the interpreter ran.
 * @translated_instructions: An estimate of those that ran as translated code.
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
 * Return: How many there are, which may be none, or a negative errno.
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
 * accel_device_open() - Open the first device that has at least the shape asked for.
 * @options: The shape, or NULL.
 * @device: Gets the handle.
 *
 * Return: 0, -ENODEV if none has, or -EACCES if this user may not open one.
 */
int accel_device_open(const struct accel_device_options *options, struct accel_device **device);

/**
 * accel_device_open_index() - Open a particular device.
 * @index: As for accel_device_describe().
 * @options: The shape, or NULL.
 * @device: Gets the handle.
 *
 * Return: As accel_device_open().
 */
int accel_device_open_index(unsigned int index, const struct accel_device_options *options,
			    struct accel_device **device);

/**
 * accel_device_close() - Abort a handle's work, and free it with all that it still has.
 * @device: The handle. From one of its own handlers, the call does nothing.
 */
void accel_device_close(struct accel_device *device);

/**
 * accel_device_get_info() - Describe an open device, with the shape that the handle is limited to.
 * @device: The handle.
 * @info: Gets the description.
 *
 * Return: 0 or a negative errno.
 */
int accel_device_get_info(const struct accel_device *device, struct accel_device_info *info);

/**
 * accel_device_core_count() - The most cores that one group can have.
 * @device: The handle.
 *
 * Return: Its clusters times the cores in each.
 */
unsigned int accel_device_core_count(const struct accel_device *device);

/**
 * accel_device_get_free_memory() - Find how much device memory nobody holds.
 * @device: The handle.
 * @bytes: Gets the amount.
 *
 * Return: 0 or a negative errno.
 */
int accel_device_get_free_memory(struct accel_device *device, uint64_t *bytes);

/**
 * accel_device_read_counters() - Read a device's counters.
 * @device: The handle.
 * @counters: Gets them.
 *
 * Return: 0 or a negative errno.
 */
int accel_device_read_counters(struct accel_device *device, struct accel_counters *counters);

/**
 * accel_device_wait_idle() - Wait for all of a handle's groups, as accel_group_wait() does for one.
 * @device: The handle.
 * @timeout: How long to wait.
 *
 * Return: As accel_group_wait(). Where several groups have failed, each call collects one.
 */
int accel_device_wait_idle(struct accel_device *device, int64_t timeout);

/**
 * typedef accel_print_handler - Takes a line that a kernel printed.
 * @line: The line, with its newline and then a NUL. One that the kernel left unfinished, or that
 *        reached 64 KiB, is given a newline.
 * @length: Its length, without the NUL.
 * @data: What was set with the handler.
 *
 * It runs on a thread of the library's, one line at a time, and must not wait for kernels. If it or
 * standard output blocks, kernels go on: 16 MiB of lines are kept, and the rest dropped and counted.
 */
typedef void (*accel_print_handler)(const char *line, size_t length, void *data);

/**
 * accel_device_set_print_handler() - Choose where kernels' output goes.
 * @device: The handle.
 * @handler: The function, or NULL for standard output, which is the default.
 * @data: Passed to it.
 *
 * Return: 0 or a negative errno.
 */
int accel_device_set_print_handler(struct accel_device *device, accel_print_handler handler,
				   void *data);

/**
 * DOC: Buffers
 *
 * A buffer starts as zeroes and keeps one device address, aligned to 4 KiB. Copies return when they
 * are complete, and do not wait for kernels. A range that does not fit is -ERANGE, and host memory
 * that cannot be accessed is -EFAULT.
 */

/**
 * enum accel_memory - Where a buffer lives. Kernels and the CPU can reach either.
 * @ACCEL_MEM_DEVICE: The device's own memory.
 * @ACCEL_MEM_HOST: The host's memory.
 */
enum accel_memory {
	ACCEL_MEM_DEVICE = 0,
	ACCEL_MEM_HOST = 1,
};

/**
 * enum accel_type - The type of a tensor's elements.
 * @ACCEL_TYPE_U8: uint8_t.
 * @ACCEL_TYPE_I8: int8_t.
 * @ACCEL_TYPE_U16: uint16_t.
 * @ACCEL_TYPE_I16: int16_t.
 * @ACCEL_TYPE_U32: uint32_t.
 * @ACCEL_TYPE_I32: int32_t.
 * @ACCEL_TYPE_U64: uint64_t.
 * @ACCEL_TYPE_I64: int64_t.
 * @ACCEL_TYPE_F32: float.
 * @ACCEL_TYPE_F64: double.
 */
enum accel_type {
	ACCEL_TYPE_U8 = 0,
	ACCEL_TYPE_I8 = 1,
	ACCEL_TYPE_U16 = 2,
	ACCEL_TYPE_I16 = 3,
	ACCEL_TYPE_U32 = 4,
	ACCEL_TYPE_I32 = 5,
	ACCEL_TYPE_U64 = 6,
	ACCEL_TYPE_I64 = 7,
	ACCEL_TYPE_F32 = 8,
	ACCEL_TYPE_F64 = 9,
};

#define ACCEL_MAX_RANK 8

/**
 * struct accel_buffer_options - How to allocate a buffer.
 * @size: Set by the caller.
 * @flags: None yet.
 * @alignment: Of its device address: a power of two, up to 1 GiB.
 */
struct accel_buffer_options {
	uint32_t size;
	uint32_t flags;
	uint64_t alignment;
};

/**
 * accel_type_size() - The size of an element.
 * @type: Its type.
 *
 * Return: Bytes, or zero if there is no such type.
 */
size_t accel_type_size(enum accel_type type);

/**
 * accel_buffer_alloc() - Allocate a buffer, which counts as a vector of %ACCEL_TYPE_U8.
 * @device: The handle.
 * @size: Bytes, which may be none.
 * @memory: Where.
 * @options: How, or NULL.
 * @buffer: Gets it.
 *
 * Return: 0, or -ENOMEM if there is no room.
 */
int accel_buffer_alloc(struct accel_device *device, size_t size, enum accel_memory memory,
		       const struct accel_buffer_options *options, struct accel_buffer **buffer);

/**
 * accel_buffer_alloc_tensor() - Allocate a buffer for a densely packed tensor.
 * @device: The handle.
 * @type: Its elements' type.
 * @shape: Its extents, outermost first.
 * @rank: How many there are, up to %ACCEL_MAX_RANK. None gives one element.
 * @memory: Where.
 * @options: How, or NULL.
 * @buffer: Gets it.
 *
 * Return: As accel_buffer_alloc(), or -EOVERFLOW if the size does not fit in a size_t.
 */
int accel_buffer_alloc_tensor(struct accel_device *device, enum accel_type type,
			      const size_t *shape, size_t rank, enum accel_memory memory,
			      const struct accel_buffer_options *options,
			      struct accel_buffer **buffer);

/**
 * accel_buffer_alloc_copy() - Allocate a buffer and copy data into it.
 * @device: The handle.
 * @data: The data.
 * @size: Its size, and the buffer's.
 * @memory: Where.
 * @options: How, or NULL.
 * @buffer: Gets it.
 *
 * Return: As accel_buffer_alloc() and accel_buffer_write().
 */
int accel_buffer_alloc_copy(struct accel_device *device, const void *data, size_t size,
			    enum accel_memory memory, const struct accel_buffer_options *options,
			    struct accel_buffer **buffer);

/**
 * accel_buffer_alloc_tensor_copy() - Allocate a tensor and copy its elements into it.
 * @device: The handle.
 * @data: The elements.
 * @type: Their type.
 * @shape: As for accel_buffer_alloc_tensor().
 * @rank: Likewise.
 * @memory: Where.
 * @options: How, or NULL.
 * @buffer: Gets it.
 *
 * Return: As accel_buffer_alloc_tensor() and accel_buffer_write().
 */
int accel_buffer_alloc_tensor_copy(struct accel_device *device, const void *data,
				   enum accel_type type, const size_t *shape, size_t rank,
				   enum accel_memory memory,
				   const struct accel_buffer_options *options,
				   struct accel_buffer **buffer);

/**
 * accel_buffer_free() - Free a buffer, without waiting.
 * @buffer: The buffer. Work that has been started keeps its memory until that work ends.
 */
void accel_buffer_free(struct accel_buffer *buffer);

/**
 * accel_buffer_size() - A buffer's size.
 * @buffer: The buffer.
 *
 * Return: The bytes that were asked for.
 */
size_t accel_buffer_size(const struct accel_buffer *buffer);

/**
 * accel_buffer_address() - Where kernels see a buffer.
 * @buffer: The buffer.
 *
 * Return: Its device address. Add an offset to name a byte within it.
 */
uint64_t accel_buffer_address(const struct accel_buffer *buffer);

/**
 * accel_buffer_memory() - Where a buffer lives.
 * @buffer: The buffer.
 *
 * Return: The kind of memory.
 */
enum accel_memory accel_buffer_memory(const struct accel_buffer *buffer);

/**
 * accel_buffer_type() - The type of a buffer's elements.
 * @buffer: The buffer.
 *
 * Return: The type.
 */
enum accel_type accel_buffer_type(const struct accel_buffer *buffer);

/**
 * accel_buffer_rank() - How many axes a buffer has.
 * @buffer: The buffer.
 *
 * Return: The number.
 */
size_t accel_buffer_rank(const struct accel_buffer *buffer);

/**
 * accel_buffer_extent() - A buffer's length along an axis.
 * @buffer: The buffer.
 * @axis: Zero for the outermost.
 *
 * Return: The number of elements, which is one beyond the last axis.
 */
size_t accel_buffer_extent(const struct accel_buffer *buffer, size_t axis);

/**
 * accel_buffer_map() - Let the CPU reach a buffer directly, until it is freed.
 * @buffer: The buffer.
 * @pointer: Gets its first byte, the same each time.
 *
 * Return: 0 or a negative errno.
 */
int accel_buffer_map(struct accel_buffer *buffer, void **pointer);

/**
 * accel_buffer_write() - Copy from the host into a buffer.
 * @buffer: The buffer.
 * @offset: Where in it.
 * @data: The bytes.
 * @size: How many.
 *
 * Return: 0 or a negative errno.
 */
int accel_buffer_write(struct accel_buffer *buffer, size_t offset, const void *data, size_t size);

/**
 * accel_buffer_read() - Copy from a buffer to the host.
 * @buffer: The buffer.
 * @offset: Where in it.
 * @data: Gets the bytes.
 * @size: How many.
 *
 * Return: 0 or a negative errno.
 */
int accel_buffer_read(struct accel_buffer *buffer, size_t offset, void *data, size_t size);

/**
 * accel_buffer_copy() - Copy between buffers.
 * @destination: The buffer to write.
 * @destination_offset: Where in it.
 * @source: The buffer to read.
 * @source_offset: Where in it.
 * @size: How many bytes.
 *
 * Return: 0, or -EINVAL if the two ranges overlap.
 */
int accel_buffer_copy(struct accel_buffer *destination, size_t destination_offset,
		      struct accel_buffer *source, size_t source_offset, size_t size);

/**
 * accel_buffer_find() - Find the buffer that holds a device address.
 * @device: The handle.
 * @address: The address.
 * @buffer: Gets the buffer.
 * @offset: Gets the address's offset in it, unless this is NULL.
 *
 * Return: 0, or -ENOENT if none does.
 */
int accel_buffer_find(struct accel_device *device, uint64_t address, struct accel_buffer **buffer,
		      size_t *offset);

/**
 * accel_is_device_address() - Tell device addresses from the host's pointers.
 * @address: Either.
 *
 * Return: Whether it is in the part of the address space where buffers and programs go.
 */
bool accel_is_device_address(uint64_t address);

/**
 * accel_device_write() - Copy from the host to a device address.
 * @device: The handle.
 * @address: The start of a range within one buffer or program.
 * @data: The bytes.
 * @size: How many.
 *
 * Return: 0, -ENOENT if nothing is at the address, or -EACCES if it is read-only.
 */
int accel_device_write(struct accel_device *device, uint64_t address, const void *data,
		       size_t size);

/**
 * accel_device_read() - Copy from a device address to the host.
 * @device: The handle.
 * @address: The start of a range within one buffer or program.
 * @data: Gets the bytes.
 * @size: How many.
 *
 * Return: 0, or -ENOENT if nothing is at the address.
 */
int accel_device_read(struct accel_device *device, uint64_t address, void *data, size_t size);

/**
 * DOC: Programs
 *
 * A program is what accel-cc writes. Each load has its own copy of the globals. One that is
 * truncated, damaged, or not for this device is -ENOEXEC, and one over 1 GiB is -EFBIG.
 */

/* Load offsets lie below this. Programs that are given none are placed above it. */
#define ACCEL_MAX_LOAD_OFFSET (UINT64_C(1) << 32)

/* Use the load offset even if it is zero. */
#define ACCEL_PROGRAM_AT_OFFSET (1U << 0)

/**
 * struct accel_program_options - How to load a program.
 * @size: Set by the caller.
 * @flags: %ACCEL_PROGRAM_AT_OFFSET.
 * @load_offset: How far into the handle's code region to put it: a multiple of 4 KiB, or of the
 *               program's alignment if that is more. Overlapping another program is -EEXIST.
 */
struct accel_program_options {
	uint32_t size;
	uint32_t flags;
	uint64_t load_offset;
};

struct accel_embedded_program;

/* Declares the program that accel-cc --embed=name linked in. */
#ifdef __cplusplus
#define ACCEL_DECLARE_PROGRAM(name) extern "C" const struct accel_embedded_program name
#else
#define ACCEL_DECLARE_PROGRAM(name) extern const struct accel_embedded_program name
#endif

/**
 * accel_program_load_file() - Load a program from a file.
 * @device: The handle.
 * @path: The file.
 * @options: How, or NULL.
 * @program: Gets it.
 *
 * Return: 0 or a negative errno.
 */
int accel_program_load_file(struct accel_device *device, const char *path,
			    const struct accel_program_options *options,
			    struct accel_program **program);

/**
 * accel_program_load_memory() - Load a program from a file's bytes.
 * @device: The handle.
 * @data: The bytes, which need not outlast the call.
 * @size: How many.
 * @options: How, or NULL.
 * @program: Gets it.
 *
 * Return: 0 or a negative errno.
 */
int accel_program_load_memory(struct accel_device *device, const void *data, size_t size,
			      const struct accel_program_options *options,
			      struct accel_program **program);

/**
 * accel_program_load_embedded() - Load a program that is linked into the host's.
 * @device: The handle.
 * @embedded: The address of a name declared with ACCEL_DECLARE_PROGRAM().
 * @options: How, or NULL.
 * @program: Gets it.
 *
 * Return: 0 or a negative errno.
 */
int accel_program_load_embedded(struct accel_device *device,
				const struct accel_embedded_program *embedded,
				const struct accel_program_options *options,
				struct accel_program **program);

/**
 * accel_program_free() - Free a program and its kernels, without waiting.
 * @program: The program. Kernels that have been started run to their end.
 */
void accel_program_free(struct accel_program *program);

/**
 * accel_program_address() - Where a program was loaded.
 * @program: The program.
 *
 * Return: The device address that its ELF file calls zero.
 */
uint64_t accel_program_address(const struct accel_program *program);

/**
 * accel_program_load_offset() - How far into the code region a program was loaded.
 * @program: The program.
 *
 * Return: Bytes.
 */
uint64_t accel_program_load_offset(const struct accel_program *program);

/**
 * accel_program_size() - How much of the code region a program takes.
 * @program: The program.
 *
 * Return: Bytes, a multiple of 4 KiB.
 */
uint64_t accel_program_size(const struct accel_program *program);

/**
 * accel_program_kernel_count() - Count a program's kernels.
 * @program: The program.
 *
 * Return: The number.
 */
size_t accel_program_kernel_count(const struct accel_program *program);

/**
 * accel_program_kernel() - Get one of a program's kernels.
 * @program: The program.
 * @index: Which.
 *
 * Return: The kernel, or NULL beyond the last.
 */
struct accel_kernel *accel_program_kernel(struct accel_program *program, size_t index);

/**
 * accel_program_find_kernel() - Find a kernel by name.
 * @program: The program.
 * @name: Its name in the source.
 * @kernel: Gets it. It belongs to the program.
 *
 * Return: 0, or -ENOENT.
 */
int accel_program_find_kernel(struct accel_program *program, const char *name,
			      struct accel_kernel **kernel);

/**
 * accel_program_find_global() - Find a global variable by name.
 * @program: The program.
 * @name: Its symbol.
 * @address: Gets its device address, unless this is NULL.
 * @size: Gets its size, unless this is NULL.
 *
 * Return: 0, -ENOENT, or -EINVAL if it is in VMEM or several static variables have the name.
 */
int accel_program_find_global(struct accel_program *program, const char *name, uint64_t *address,
			      size_t *size);

/**
 * accel_program_write_global() - Copy from the host into a global variable.
 * @program: The program.
 * @name: Its symbol.
 * @offset: Where in it.
 * @data: The bytes.
 * @size: How many.
 *
 * Return: As accel_program_find_global(), -ERANGE, or -EACCES if it is constant.
 */
int accel_program_write_global(struct accel_program *program, const char *name, size_t offset,
			       const void *data, size_t size);

/**
 * accel_program_read_global() - Copy from a global variable to the host.
 * @program: The program.
 * @name: Its symbol.
 * @offset: Where in it.
 * @data: Gets the bytes.
 * @size: How many.
 *
 * Return: As accel_program_find_global(), or -ERANGE.
 */
int accel_program_read_global(struct accel_program *program, const char *name, size_t offset,
			      void *data, size_t size);

/**
 * accel_kernel_name() - A kernel's name.
 * @kernel: The kernel.
 *
 * Return: A string that lasts as long as the program.
 */
const char *accel_kernel_name(const struct accel_kernel *kernel);

/**
 * accel_kernel_arg_count() - How many arguments a kernel takes.
 * @kernel: The kernel.
 *
 * Return: The number.
 */
size_t accel_kernel_arg_count(const struct accel_kernel *kernel);

/**
 * DOC: Arguments
 *
 * Make arguments with the ACCEL_ARG macros. Each must have its parameter's kind and size, except
 * that ACCEL_ARG_BYTES() and ACCEL_ARG_VALUE() suit any parameter of their size. A pointer takes a
 * buffer or a device address, bool takes ACCEL_ARG_U8(), and an enumeration its integer type.
 */

/**
 * enum accel_arg_kind - What an argument is.
 * @ACCEL_ARG_KIND_BUFFER: A pointer into a buffer.
 * @ACCEL_ARG_KIND_ADDRESS: A pointer given as a device address.
 * @ACCEL_ARG_KIND_SIGNED: A signed integer.
 * @ACCEL_ARG_KIND_UNSIGNED: An unsigned integer.
 * @ACCEL_ARG_KIND_FLOAT: A float or a double.
 * @ACCEL_ARG_KIND_BYTES: Anything, as its bytes.
 */
enum accel_arg_kind {
	ACCEL_ARG_KIND_BUFFER = 1,
	ACCEL_ARG_KIND_ADDRESS = 2,
	ACCEL_ARG_KIND_SIGNED = 3,
	ACCEL_ARG_KIND_UNSIGNED = 4,
	ACCEL_ARG_KIND_FLOAT = 5,
	ACCEL_ARG_KIND_BYTES = 6,
};

/**
 * struct accel_arg - One argument of a kernel. Its size never changes.
 * @kind: An &enum accel_arg_kind.
 * @reserved: Zero.
 * @size: The parameter's size.
 * @object: The buffer, or the bytes.
 * @integer: The integer, the address, or the offset in the buffer.
 * @real: The float or double.
 */
struct accel_arg {
	uint32_t kind;
	uint32_t reserved;
	size_t size;
	const void *object;
	uint64_t integer;
	double real;
};

static inline struct accel_arg accel_arg_make(enum accel_arg_kind kind, size_t size,
					      const void *object, uint64_t integer, double real)
{
	struct accel_arg arg = { kind, 0, size, object, integer, real };

	return arg;
}

static inline struct accel_arg accel_arg_buffer(const struct accel_buffer *buffer, size_t offset)
{
	return accel_arg_make(ACCEL_ARG_KIND_BUFFER, sizeof(uint64_t), buffer, offset, 0);
}

#define ACCEL_ARG_INTEGER(kind, type, value) \
	accel_arg_make(kind, sizeof(type), NULL, (uint64_t)(type)(value), 0)

#define ACCEL_ARG_BUFFER(buffer) accel_arg_buffer(buffer, 0)
#define ACCEL_ARG_BUFFER_AT(buffer, offset) accel_arg_buffer(buffer, offset)
#define ACCEL_ARG_ADDRESS(address) ACCEL_ARG_INTEGER(ACCEL_ARG_KIND_ADDRESS, uint64_t, address)
#define ACCEL_ARG_U8(value) ACCEL_ARG_INTEGER(ACCEL_ARG_KIND_UNSIGNED, uint8_t, value)
#define ACCEL_ARG_U16(value) ACCEL_ARG_INTEGER(ACCEL_ARG_KIND_UNSIGNED, uint16_t, value)
#define ACCEL_ARG_U32(value) ACCEL_ARG_INTEGER(ACCEL_ARG_KIND_UNSIGNED, uint32_t, value)
#define ACCEL_ARG_U64(value) ACCEL_ARG_INTEGER(ACCEL_ARG_KIND_UNSIGNED, uint64_t, value)
#define ACCEL_ARG_I8(value) ACCEL_ARG_INTEGER(ACCEL_ARG_KIND_SIGNED, int8_t, value)
#define ACCEL_ARG_I16(value) ACCEL_ARG_INTEGER(ACCEL_ARG_KIND_SIGNED, int16_t, value)
#define ACCEL_ARG_I32(value) ACCEL_ARG_INTEGER(ACCEL_ARG_KIND_SIGNED, int32_t, value)
#define ACCEL_ARG_I64(value) ACCEL_ARG_INTEGER(ACCEL_ARG_KIND_SIGNED, int64_t, value)
#define ACCEL_ARG_F32(value) accel_arg_make(ACCEL_ARG_KIND_FLOAT, sizeof(float), NULL, 0, value)
#define ACCEL_ARG_F64(value) accel_arg_make(ACCEL_ARG_KIND_FLOAT, sizeof(double), NULL, 0, value)
/* The bytes are read when the kernel is started. */
#define ACCEL_ARG_BYTES(data, size) accel_arg_make(ACCEL_ARG_KIND_BYTES, size, data, 0, 0)
#define ACCEL_ARG_VALUE(variable) ACCEL_ARG_BYTES(&(variable), sizeof(variable))

/**
 * DOC: Kernel groups
 *
 * A group is a set of virtual cores that run one kernel together. The device shares its physical
 * cores among all groups, so there can be more virtual cores than physical ones in all.
 */

/* Another thread takes the interrupts that have no handler, so a wait does not hang on them. */
#define ACCEL_GROUP_POLLED_ELSEWHERE (1U << 0)

/**
 * struct accel_group_options - How to allocate a group.
 * @size: Set by the caller.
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
 * @size: Set by the caller.
 * @flags: None yet.
 */
struct accel_start_options {
	uint32_t size;
	uint32_t flags;
};

/**
 * enum accel_fault_kind - What a kernel did wrong, and the error that its wait returns.
 * @ACCEL_FAULT_OTHER: Something that has no kind here, -EIO.
 * @ACCEL_FAULT_UNMAPPED: It touched an address where nothing is, -EFAULT.
 * @ACCEL_FAULT_PROTECTION: It wrote to read-only memory or jumped to data, -EFAULT.
 * @ACCEL_FAULT_STACK_OVERFLOW: It ran out of stack, -EFAULT.
 * @ACCEL_FAULT_MISALIGNED: It used an atomic operation on a misaligned address, -EFAULT.
 * @ACCEL_FAULT_ILLEGAL_INSTRUCTION: It ran something that is no instruction, -EILSEQ.
 * @ACCEL_FAULT_BREAKPOINT: It ran ebreak, -EILSEQ.
 * @ACCEL_FAULT_BAD_OPERAND: It gave an intrinsic a value out of range, -EDOM.
 * @ACCEL_FAULT_ABORT: It called abort() or failed an assertion, -ECONNABORTED.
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
};

/**
 * struct accel_fault - A kernel's fault.
 * @size: Set by the caller.
 * @kind: An &enum accel_fault_kind.
 * @core: The core's index in its group.
 * @reserved: Zero.
 * @address: The address that it could not access, the illegal instruction, or the bad operand.
 * @pc: The instruction's device address.
 * @function: The function that holds it or, after a jump to nowhere, the caller. May be empty.
 */
struct accel_fault {
	uint32_t size;
	uint32_t kind;
	uint32_t core;
	uint32_t reserved;
	uint64_t address;
	uint64_t pc;
	char function[256];
};

/**
 * accel_group_alloc() - Allocate a group.
 * @device: The handle.
 * @cores: From one to accel_device_core_count().
 * @options: How, or NULL.
 * @group: Gets it.
 *
 * Return: 0, -EINVAL for too many cores, or -ENOSPC for too many groups.
 */
int accel_group_alloc(struct accel_device *device, unsigned int cores,
		      const struct accel_group_options *options, struct accel_group **group);

/**
 * accel_group_free() - Abort a group and free it.
 * @group: The group. From one of its own handlers, it is aborted now and freed later.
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
 * @index: Which.
 *
 * Return: The core, which belongs to the group, or NULL beyond the last.
 */
struct accel_core *accel_group_core(struct accel_group *group, unsigned int index);

/**
 * accel_group_start() - Start a kernel on every core of a group, without waiting for it.
 * @group: The group.
 * @kernel: The kernel.
 * @args: Its arguments.
 * @count: How many.
 * @options: How, or NULL.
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
 * A failure is returned once, which collects it, and then the group can be started again.
 *
 * Return: 0; -ETIMEDOUT; the error of a &enum accel_fault_kind; -ECANCELED after an abort; -EPROTO
 * if a handler did not clear its interrupt; or -EDEADLK from a handler that the group is waiting
 * for, and for an endless wait while a core's interrupt has nobody to take it.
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
 * Return: 0, or -ENOENT if it did not.
 */
int accel_group_get_fault(struct accel_group *group, struct accel_fault *fault);

/**
 * DOC: Virtual cores
 *
 * Each core has %ACCEL_PARAM_COUNT parameter registers of 64 bits, which both sides can use at any
 * time. They start at zero and keep their values from one kernel to the next. A 32-bit write fills
 * the high half with zeroes, or with the sign for i32, and a 32-bit read takes the low half.
 * Whoever reads a value also sees what the writer stored before it. A bad index is -EINVAL.
 */

#define ACCEL_PARAM_COUNT 32

/**
 * enum accel_core_state - What a core is doing, as far as the host has heard.
 * @ACCEL_CORE_IDLE: It has no kernel, or has finished it.
 * @ACCEL_CORE_RUNNING: It runs, or waits for its turn or at a barrier.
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

/**
 * DOC: Interrupts
 *
 * An interrupt goes to its core's handler, or else to its group's. With neither, the end of a
 * kernel and a fault clear themselves, and a software interrupt waits to be taken with
 * accel_group_take_interrupt() or for a handler to be set.
 *
 * Each group has a thread that runs its handlers one at a time. A handler sees what the core wrote
 * before the interrupt, may call the library, and must clear the interrupt before it returns.
 */

/**
 * enum accel_interrupt_type - Why a core interrupts the host.
 * @ACCEL_INTERRUPT_END_OF_KERNEL: It has finished.
 * @ACCEL_INTERRUPT_SOFTWARE: It called accel_interrupt_host(), and waits to be resumed.
 * @ACCEL_INTERRUPT_FAULT: It faulted, which stopped the whole group: see accel_group_get_fault().
 *                         Clearing this does not hide it from the wait.
 */
enum accel_interrupt_type {
	ACCEL_INTERRUPT_END_OF_KERNEL = 1,
	ACCEL_INTERRUPT_SOFTWARE = 2,
	ACCEL_INTERRUPT_FAULT = 3,
};

/**
 * typedef accel_interrupt_handler - Serves an interrupt.
 * @interrupt: The interrupt, which lasts until the handler returns.
 * @data: What was set with the handler.
 */
typedef void (*accel_interrupt_handler)(struct accel_interrupt *interrupt, void *data);

/**
 * accel_group_set_handler() - Set the handler for those of a group's cores that have none.
 * @group: The group.
 * @handler: The function, or NULL for none. A call to the old one may still be under way.
 * @data: Passed to it.
 *
 * Return: 0 or a negative errno.
 */
int accel_group_set_handler(struct accel_group *group, accel_interrupt_handler handler, void *data);

/**
 * accel_core_set_handler() - Set one core's handler.
 * @core: The core.
 * @handler: The function, or NULL to use the group's.
 * @data: Passed to it.
 *
 * Return: 0 or a negative errno.
 */
int accel_core_set_handler(struct accel_core *core, accel_interrupt_handler handler, void *data);

/**
 * accel_group_take_interrupt() - Take the oldest software interrupt that has no handler.
 * @group: The group.
 * @timeout: How long to wait for one.
 * @interrupt: Gets the interrupt, which lasts until it is cleared; or NULL once the group is idle.
 *
 * Return: 0, -ETIMEDOUT, or -EDEADLK from the group's own handler.
 */
int accel_group_take_interrupt(struct accel_group *group, int64_t timeout,
			       struct accel_interrupt **interrupt);

/**
 * accel_group_poll_fd() - Get a file descriptor for an event loop.
 * @group: The group.
 *
 * It is readable while accel_group_take_interrupt() would not wait: when there is an interrupt to
 * take, and when the group is idle. It belongs to the group, so neither read nor close it.
 *
 * Return: The descriptor, or a negative errno.
 */
int accel_group_poll_fd(struct accel_group *group);

/**
 * accel_interrupt_core() - The core that raised an interrupt.
 * @interrupt: The interrupt.
 *
 * Return: The core.
 */
struct accel_core *accel_interrupt_core(const struct accel_interrupt *interrupt);

/**
 * accel_interrupt_kind() - Why an interrupt was raised.
 * @interrupt: The interrupt.
 *
 * Return: Its kind.
 */
enum accel_interrupt_type accel_interrupt_kind(const struct accel_interrupt *interrupt);

/**
 * accel_interrupt_code() - An interrupt's code.
 * @interrupt: The interrupt.
 *
 * Return: What the core passed to accel_interrupt_host(), a fault's &enum accel_fault_kind, or zero
 * for the end of a kernel.
 */
uint32_t accel_interrupt_code(const struct accel_interrupt *interrupt);

/**
 * accel_interrupt_clear() - Clear an interrupt. After a software interrupt, the core stays parked.
 * @interrupt: The interrupt.
 *
 * Return: 0, or -EINVAL if it is clear already.
 */
int accel_interrupt_clear(struct accel_interrupt *interrupt);

/**
 * accel_interrupt_clear_and_resume() - Clear a software interrupt and let its core go on.
 * @interrupt: The interrupt.
 *
 * Return: 0, or -EINVAL if it is clear already or of another kind, which leaves it as it is.
 */
int accel_interrupt_clear_and_resume(struct accel_interrupt *interrupt);

#ifdef __cplusplus
}
#endif

#endif
