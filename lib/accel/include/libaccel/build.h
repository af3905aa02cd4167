/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Compiling kernels at run time
 *
 * These functions run accel-cc, which keeps what it builds in a cache on disk. Source that does not
 * compile or link is -ENOEXEC, and accel_last_error() quotes the first error. Source over
 * %ACCEL_MAX_SOURCE_SIZE is -EFBIG.
 */

#define ACCEL_MAX_SOURCE_SIZE ((size_t)64 << 20)
/* How many programs accel_launch_source() keeps loaded on a handle. */
#define ACCEL_KEPT_PROGRAMS 64

/**
 * enum accel_language - What source is written in.
 * @ACCEL_LANGUAGE_C: C.
 * @ACCEL_LANGUAGE_CXX: Freestanding C++.
 * @ACCEL_LANGUAGE_ASSEMBLY: RISC-V assembly, with the C preprocessor.
 */
enum accel_language {
	ACCEL_LANGUAGE_C = 0,
	ACCEL_LANGUAGE_CXX = 1,
	ACCEL_LANGUAGE_ASSEMBLY = 2,
};

/* Put nothing before the source. */
#define ACCEL_BUILD_NO_PREAMBLE (1U << 0)
/* Always compile: neither read nor write the cache. */
#define ACCEL_BUILD_NO_CACHE (1U << 1)

/**
 * struct accel_build_options - How to build source.
 * @size: The size of this structure, set by the caller.
 * @flags: %ACCEL_BUILD_NO_PREAMBLE, %ACCEL_BUILD_NO_CACHE.
 * @language: The source's language.
 * @name: What the log and __FILE__ call the source. The default is "source".
 * @arguments: Options for accel-cc, such as "-DN=4", one word each and then NULL.
 * @source_size: The source's size in bytes. By default the source ends at a NUL.
 */
struct accel_build_options {
	uint32_t size;
	uint32_t flags;
	enum accel_language language;
	const char *name;
	const char *const *arguments;
	size_t source_size;
};

/**
 * accel_build_preamble() - The text that goes before the source, and includes the device's headers.
 *
 * Return: A constant string.
 */
const char *accel_build_preamble(void);

/**
 * accel_program_build() - Build a program from source, and load it.
 * @device: The device handle.
 * @source: The text.
 * @options: Options, or NULL for the defaults.
 * @program: Gets the program.
 * @log: Unless this is NULL, gets the compiler's errors and warnings, to be given to free(). It
 *       gets NULL if the call fails before the compiler has run.
 *
 * Return: 0 or a negative errno.
 */
int accel_program_build(struct accel_device *device, const char *source,
			const struct accel_build_options *options, struct accel_program **program,
			char **log);

/**
 * accel_compile() - Build a program from source without a device, to store it or to load it later.
 * @source: The text.
 * @options: Options, or NULL for the defaults.
 * @data: Gets bytes for accel_program_load_memory(), to be given to free().
 * @size: Gets the number of bytes.
 * @log: As for accel_program_build().
 *
 * Return: 0 or a negative errno.
 */
int accel_compile(const char *source, const struct accel_build_options *options, void **data,
		  size_t *size, char **log);

/**
 * accel_launch_source() - Build source and launch one of its kernels.
 * @device: The device handle.
 * @source: The text.
 * @options: Build options, or NULL for the defaults.
 * @name: The kernel's name.
 * @config: How to launch it.
 * @args: Its arguments.
 * @count: The number of arguments.
 *
 * The handle keeps the most recently used programs loaded. While a program is loaded, a call with
 * the same source and options only launches, and globals keep their values. If a file that the
 * build read has changed, the source is built again, and a program that differs starts with new
 * globals.
 *
 * Return: As accel_program_build(), accel_program_find_kernel() and accel_launch().
 */
int accel_launch_source(struct accel_device *device, const char *source,
			const struct accel_build_options *options, const char *name,
			const struct accel_launch_config *config, const struct accel_arg *args,
			size_t count);
