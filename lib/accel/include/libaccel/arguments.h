/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Arguments
 *
 * Make arguments with the ACCEL_ARG macros. Each must have its parameter's kind and size, except
 * that ACCEL_ARG_BYTES() and ACCEL_ARG_VALUE() suit any parameter of their size. A pointer takes a
 * buffer or a device address, bool takes ACCEL_ARG_U8(), plain char takes ACCEL_ARG_U8() or
 * ACCEL_ARG_I8(), and an enumeration takes its integer type.
 */

/**
 * enum accel_arg_kind - What an argument is.
 * @ACCEL_ARG_KIND_BUFFER: A pointer into a buffer.
 * @ACCEL_ARG_KIND_ADDRESS: A pointer given as a device address.
 * @ACCEL_ARG_KIND_SIGNED: A signed integer.
 * @ACCEL_ARG_KIND_UNSIGNED: An unsigned integer.
 * @ACCEL_ARG_KIND_FLOAT: A float or a double.
 * @ACCEL_ARG_KIND_BYTES: Anything, as its bytes.
 * @ACCEL_ARG_KIND_IMAGE: A buffer with its layout, for a struct accel_image.
 * @ACCEL_ARG_KIND_SEQUENCE: A DMA sequence.
 */
enum accel_arg_kind {
	ACCEL_ARG_KIND_BUFFER = 1,
	ACCEL_ARG_KIND_ADDRESS = 2,
	ACCEL_ARG_KIND_SIGNED = 3,
	ACCEL_ARG_KIND_UNSIGNED = 4,
	ACCEL_ARG_KIND_FLOAT = 5,
	ACCEL_ARG_KIND_BYTES = 6,
	ACCEL_ARG_KIND_IMAGE = 7,
	ACCEL_ARG_KIND_SEQUENCE = 8,
};

/**
 * struct accel_arg - One argument of a kernel. Its size never changes.
 * @kind: An &enum accel_arg_kind.
 * @reserved: Zero.
 * @size: The parameter's size, or zero for an image.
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

static inline struct accel_arg accel_arg_image(const struct accel_buffer *buffer)
{
	return accel_arg_make(ACCEL_ARG_KIND_IMAGE, 0, buffer, 0, 0);
}

#define ACCEL_ARG_INTEGER(kind, type, value) \
	accel_arg_make(kind, sizeof(type), NULL, (uint64_t)(type)(value), 0)

#define ACCEL_ARG_BUFFER(buffer) accel_arg_buffer(buffer, 0)
#define ACCEL_ARG_BUFFER_AT(buffer, offset) accel_arg_buffer(buffer, offset)
#define ACCEL_ARG_IMAGE(buffer) accel_arg_image(buffer)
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
