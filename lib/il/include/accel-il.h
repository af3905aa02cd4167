/* SPDX-License-Identifier: MIT */
/* libaccel-il: kernels that a program writes as it runs, in a four-lane assembly language. */
#ifndef ACCEL_IL_H
#define ACCEL_IL_H

#include <accel.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * DOC: Instruction streams
 *
 * The conventions of <accel.h> hold, and accel_last_error() explains failures. The first failure to
 * add to a stream, or to bind, is sticky: every later call but accel_il_print() does nothing and
 * returns it again. So a caller need check only the run.
 */

#define ACCEL_IL_MAX_INSTRUCTIONS 16384
/* The depth of nested control-flow blocks. */
#define ACCEL_IL_MAX_NESTING 64
#define ACCEL_IL_MAX_FUNCTIONS 256
/* The limit on temporaries, and separately on literals. */
#define ACCEL_IL_MAX_REGISTERS 8192
/* The library picks registers from here up, passing over any that the stream has named already. */
#define ACCEL_IL_FIRST_ACQUIRED 1000
/* The limit on each of inputs, outputs, constant buffers and indexed arrays. */
#define ACCEL_IL_MAX_BINDINGS 16
/* Elements in one constant buffer, and in all indexed arrays together. */
#define ACCEL_IL_MAX_ELEMENTS 4096
/* The limit on a domain's coordinates: beyond it, a float cannot hold a position plus one half. */
#define ACCEL_IL_MAX_COORDINATE (1 << 23)

struct accel_il;

/**
 * struct accel_il_domain - The positions to run a thread at. Its size never changes.
 * @begin_x: The first column.
 * @begin_y: The first row.
 * @end_x: One past the last column.
 * @end_y: One past the last row.
 */
struct accel_il_domain {
	size_t begin_x;
	size_t begin_y;
	size_t end_x;
	size_t end_y;
};

static inline struct accel_il_domain accel_il_domain_make(size_t begin_x, size_t begin_y,
							  size_t end_x, size_t end_y)
{
	struct accel_il_domain domain = { begin_x, begin_y, end_x, end_y };

	return domain;
}

#define ACCEL_IL_DOMAIN(begin_x, begin_y, end_x, end_y) \
	accel_il_domain_make(begin_x, begin_y, end_x, end_y)

/**
 * accel_il_alloc_local() - Allocate pitched memory on the device.
 * @device: The device handle.
 * @type: The type of a component.
 * @components: Components in each element: 1, 2 or 4.
 * @width: Elements in a row. accel_buffer_pitch() is this rounded up to %ACCEL_PITCH_ALIGNMENT.
 * @height: Rows.
 * @buffer: Gets the buffer, to be given to accel_buffer_free().
 *
 * Return: As accel_buffer_alloc_image().
 */
int accel_il_alloc_local(struct accel_device *device, enum accel_type type, uint32_t components,
			 size_t width, size_t height, struct accel_buffer **buffer);

/**
 * accel_il_alloc_remote() - Allocate pitched memory on the host, which the caller can address.
 * @device: The device handle.
 * @type: The type of a component.
 * @components: Components in each element: 1, 2 or 4.
 * @width: As for accel_il_alloc_local().
 * @height: Rows.
 * @buffer: Gets the buffer, to be given to accel_buffer_free().
 * @data: Gets the first component's address, unless this is NULL.
 *
 * Return: As accel_buffer_alloc_image().
 */
int accel_il_alloc_remote(struct accel_device *device, enum accel_type type, uint32_t components,
			  size_t width, size_t height, struct accel_buffer **buffer, void **data);

/**
 * accel_il_create() - Create an empty instruction stream, which belongs to no device.
 * @code: Gets the stream.
 *
 * Return: 0 or a negative errno.
 */
int accel_il_create(struct accel_il **code);

/**
 * accel_il_free() - Free an instruction stream, without waiting. Its launches run to their end.
 * @code: The stream.
 */
void accel_il_free(struct accel_il *code);

/**
 * accel_il_emit() - Add instructions, one to a line.
 * @code: The stream.
 * @format: Their text, as for printf() in the C locale. Write a float exactly with "%a".
 * @...: The format's arguments.
 *
 * Return: 0, -EINVAL with the instruction's number and its text, or -E2BIG past a limit.
 */
int accel_il_emit(struct accel_il *code, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/**
 * accel_il_acquire() - Take a temporary register that nothing else holds.
 * @code: The stream.
 *
 * Return: Its name, which lasts as long as the stream. A failure returns a placeholder, not NULL.
 */
const char *accel_il_acquire(struct accel_il *code);

/**
 * accel_il_acquire_matrix() - Take four temporaries in a row, as transpose needs.
 * @code: The stream.
 * @rows: Gets their names, as from accel_il_acquire(). Release each separately.
 *
 * Return: 0 or a negative errno.
 */
int accel_il_acquire_matrix(struct accel_il *code, const char *rows[4]);

/**
 * accel_il_release() - Give a temporary back. Using it is an error until it is acquired again.
 * @code: The stream.
 * @name: What accel_il_acquire() returned.
 *
 * Return: 0, or -EINVAL if it is not held.
 */
int accel_il_release(struct accel_il *code, const char *name);

/**
 * accel_il_literal_float() - Declare a literal register of floats, or reuse an equal one.
 * @code: The stream.
 * @x: Its first lane.
 * @y: The second.
 * @z: The third.
 * @w: The fourth.
 *
 * Return: Its name, as for accel_il_acquire().
 */
const char *accel_il_literal_float(struct accel_il *code, float x, float y, float z, float w);

/**
 * accel_il_literal_int() - As accel_il_literal_float(), for integers of either sign or for bits.
 * @code: The stream.
 * @x: Its first lane.
 * @y: The second.
 * @z: The third.
 * @w: The fourth.
 *
 * Return: Its name.
 */
const char *accel_il_literal_int(struct accel_il *code, uint32_t x, uint32_t y, uint32_t z,
				 uint32_t w);

/**
 * accel_il_bind() - Say which buffer later runs use for an input, an output or another memory.
 * @code: The stream. Binding never causes a rebuild. All threads and handles share its bindings.
 * @name: Such as "i0", "o0", "cb0" or "g".
 * @buffer: Any buffer of one or two dimensions that is not empty, or NULL for none. The stream does
 *          not keep it alive: a run after it has been freed is -ENOENT.
 *
 * Return: 0, or -EINVAL for a name that cannot be bound.
 */
int accel_il_bind(struct accel_il *code, const char *name, const struct accel_buffer *buffer);

/**
 * accel_il_check() - Check that a stream has no error and is complete. Bindings are left to runs.
 * @code: The stream.
 *
 * Return: 0, the sticky error, or -EINVAL for an open block or a call of an undefined function,
 * which more instructions can mend.
 */
int accel_il_check(struct accel_il *code);

/**
 * accel_il_launch() - Put a run of one thread for each position of a domain on a stream.
 * @code: The instructions. They are compiled on their first launch on @stream's handle.
 * @stream: The libaccel stream to launch on, which selects the device. Not NULL.
 * @domain: The positions. The domain may be empty.
 *
 * Return: As accel_il_check() and accel_launch_source(); -ENOENT for an input, output or other
 * memory with no buffer of this handle bound; or -EINVAL for a bad domain or a buffer that does not
 * suit its declaration. An error in the domain or a binding is not sticky.
 */
int accel_il_launch(struct accel_il *code, struct accel_stream *stream,
		    struct accel_il_domain domain);

/**
 * accel_il_run() - Launch on a handle's default stream, and wait.
 * @code: The instructions.
 * @device: The device handle.
 * @domain: The positions.
 *
 * Return: As accel_il_launch() and accel_stream_wait().
 */
int accel_il_run(struct accel_il *code, struct accel_device *device, struct accel_il_domain domain);

/**
 * accel_il_print() - Write a stream as numbered assembly, which accel_il_emit() can read back.
 * @code: The stream. If it has failed, this shows what came before the error.
 * @text: Gets the text, to be given to free().
 *
 * Return: 0 or a negative errno.
 */
int accel_il_print(struct accel_il *code, char **text);

/**
 * accel_il_lower() - Get the device C that a stream is built from, to read. Its form may change.
 * @code: The stream.
 * @source: Gets the text, to be given to free().
 *
 * Return: As accel_il_check().
 */
int accel_il_lower(struct accel_il *code, char **source);

#ifdef __cplusplus
}
#endif

#endif
