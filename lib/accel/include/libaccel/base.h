/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Conventions
 *
 * - A function that can fail returns 0 or a negative errno, and accel_last_error() then says why.
 *   Getters return their value. Functions that free accept NULL.
 * - Timeouts are relative nanoseconds. Zero polls, %ACCEL_FOREVER never ends, and a negative
 *   timeout is -EINVAL. Running out of time is -ETIMEDOUT.
 * - A structure with a @size member can grow: set it to the structure's size. Options may be NULL,
 *   and a member that is zero has its default. A nonzero member that this library does not know is
 *   -E2BIG.
 * - Any thread may call any function, but must not free an object that another thread is using.
 * - After a device is reset, calls on it are -EIO; after it is removed, -ENODEV. Close the handle.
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
struct accel_stream;
struct accel_event;
struct accel_profile;

/**
 * accel_last_error() - Say why this thread's last failed call failed.
 *
 * Return: A sentence, or "" if no call has failed. It is valid until the thread's next failure.
 */
const char *accel_last_error(void);

/**
 * accel_set_last_error() - Set this thread's last error, for a library built on libaccel.
 * @format: The sentence, as for printf().
 * @...: The format's arguments, which may include accel_last_error().
 */
void accel_set_last_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/**
 * accel_version() - The library's version.
 *
 * Return: A string such as "0.1.0".
 */
const char *accel_version(void);

/**
 * accel_check_at() - Prefix the last error with a file and line. Use ACCEL_CHECK().
 * @result: What a call returned. Nothing happens unless it is negative.
 * @file: The caller's file.
 * @line: Its line.
 *
 * Return: @result.
 */
int accel_check_at(int result, const char *file, int line);

#define ACCEL_CHECK(call) accel_check_at(call, __FILE__, __LINE__)

static inline struct accel_dim3 accel_dim3_make(size_t x, size_t y, size_t z)
{
	struct accel_dim3 dim = { x, y, z };

	return dim;
}

#define ACCEL_1D(x) accel_dim3_make(x, 1, 1)
#define ACCEL_2D(x, y) accel_dim3_make(x, y, 1)
#define ACCEL_3D(x, y, z) accel_dim3_make(x, y, z)
