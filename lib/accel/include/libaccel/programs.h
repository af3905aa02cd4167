/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Programs
 *
 * A program is what accel-cc writes. Each load has its own copy of the globals. A program that is
 * truncated, damaged, or not for this device is -ENOEXEC, and a program over 1 GiB is -EFBIG. A
 * checksum covers its code, its data and its description, but not what strip removes.
 */

/* Load offsets lie below this. Programs loaded without an offset are placed above it. */
#define ACCEL_MAX_LOAD_OFFSET (UINT64_C(1) << 32)

/* Use the load offset even if it is zero. */
#define ACCEL_PROGRAM_AT_OFFSET (1U << 0)

/**
 * struct accel_program_options - How to load a program.
 * @size: The size of this structure, set by the caller.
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
 * @device: The device handle.
 * @path: The file.
 * @options: Options, or NULL for the defaults.
 * @program: Gets the program.
 *
 * Return: 0 or a negative errno.
 */
int accel_program_load_file(struct accel_device *device, const char *path,
			    const struct accel_program_options *options,
			    struct accel_program **program);

/**
 * accel_program_load_memory() - Load a program from a file's bytes.
 * @device: The device handle.
 * @data: The bytes, which need not outlast the call.
 * @size: The number of bytes.
 * @options: Options, or NULL for the defaults.
 * @program: Gets the program.
 *
 * Return: 0 or a negative errno.
 */
int accel_program_load_memory(struct accel_device *device, const void *data, size_t size,
			      const struct accel_program_options *options,
			      struct accel_program **program);

/**
 * accel_program_load_embedded() - Load a program that is linked into the host program.
 * @device: The device handle.
 * @embedded: The address of a name declared with ACCEL_DECLARE_PROGRAM().
 * @options: Options, or NULL for the defaults.
 * @program: Gets the program.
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
 * Return: The device address of the ELF file's address zero.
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
 * @index: The kernel's index in the program.
 *
 * Return: The kernel, or NULL if @index is out of range.
 */
struct accel_kernel *accel_program_kernel(struct accel_program *program, size_t index);

/**
 * accel_program_find_kernel() - Find a kernel by name.
 * @program: The program.
 * @name: Its name in the source.
 * @kernel: Gets the kernel, which belongs to the program.
 *
 * Return: 0, or -ENOENT.
 */
int accel_program_find_kernel(struct accel_program *program, const char *name,
			      struct accel_kernel **kernel);

/**
 * accel_program_find_global() - Find a global variable by name.
 * @program: The program.
 * @name: Its name in the source, such as "filter::taps", or its symbol.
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
 * @name: Its name in the source, such as "filter::taps", or its symbol.
 * @offset: The byte offset to start at.
 * @data: The bytes.
 * @size: The number of bytes.
 *
 * Return: As accel_program_find_global(), -ERANGE, or -EACCES if it is constant.
 */
int accel_program_write_global(struct accel_program *program, const char *name, size_t offset,
			       const void *data, size_t size);

/**
 * accel_program_read_global() - Copy from a global variable to the host.
 * @program: The program.
 * @name: Its name in the source, such as "filter::taps", or its symbol.
 * @offset: The byte offset to start at.
 * @data: Gets the bytes.
 * @size: The number of bytes.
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
