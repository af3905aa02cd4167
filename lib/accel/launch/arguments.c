// SPDX-License-Identifier: MIT
#include "launch/arguments.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "data/buffer.h"
#include "data/sequence/sequence.h"
#include "program/program.h"

static uint32_t param_kind_for(const struct accel_arg *arg)
{
	switch (arg->kind) {
	case ACCEL_ARG_KIND_BUFFER:
	case ACCEL_ARG_KIND_ADDRESS:
		return RVACCEL_PARAM_POINTER;
	case ACCEL_ARG_KIND_SIGNED:
		return RVACCEL_PARAM_SIGNED;
	case ACCEL_ARG_KIND_UNSIGNED:
		return RVACCEL_PARAM_UNSIGNED;
	case ACCEL_ARG_KIND_FLOAT:
		return RVACCEL_PARAM_FLOAT;
	default:
		return RVACCEL_PARAM_BYTES;
	}
}

#define DESCRIPTION_SIZE 64

static const char *describe(uint32_t kind, size_t size, char text[DESCRIPTION_SIZE])
{
	static const char *const nouns[] = {
		[RVACCEL_PARAM_SIGNED] = "a signed integer",
		[RVACCEL_PARAM_UNSIGNED] = "an unsigned integer",
		[RVACCEL_PARAM_FLOAT] = "a float",
		[RVACCEL_PARAM_INTEGER] = "an integer",
	};

	if (kind == RVACCEL_PARAM_POINTER)
		return "a pointer";
	if (kind == RVACCEL_PARAM_CHAR)
		return "a char";
	if (kind < ACCEL_COUNT(nouns) && nouns[kind])
		snprintf(text, DESCRIPTION_SIZE, "%s of %zu bits", nouns[kind], size * 8);
	else
		snprintf(text, DESCRIPTION_SIZE, "a value of %zu bytes", size);
	return text;
}

static bool is_well_formed(const struct accel_arg *arg)
{
	if (arg->kind < ACCEL_ARG_KIND_BUFFER || arg->kind > ACCEL_ARG_KIND_SEQUENCE ||
	    arg->reserved)
		return false;
	return arg->kind == ACCEL_ARG_KIND_BYTES || arg->size <= sizeof(arg->integer);
}

static bool kind_suits(uint32_t given, uint32_t expected)
{
	if ((expected == RVACCEL_PARAM_CHAR || expected == RVACCEL_PARAM_INTEGER) &&
	    (given == RVACCEL_PARAM_SIGNED || given == RVACCEL_PARAM_UNSIGNED))
		return true;
	return given == expected || given == RVACCEL_PARAM_BYTES;
}

/* From here on, error messages are made to follow the argument's name. */
static int check_structure(const struct kernel_param *param, size_t size, const char *given)
{
	char expected[DESCRIPTION_SIZE];

	if (param->kind == RVACCEL_PARAM_BYTES && param->size == size)
		return 0;
	return fail(EINVAL, "is %s, but was given %s", describe(param->kind, param->size, expected),
		    given);
}

static int check(const struct kernel_param *param, const struct accel_arg *arg)
{
	char expected[DESCRIPTION_SIZE], given[DESCRIPTION_SIZE];
	uint32_t kind = param_kind_for(arg);

	if (!is_well_formed(arg))
		return fail(EINVAL, "was not made by an ACCEL_ARG macro");
	if (arg->kind == ACCEL_ARG_KIND_IMAGE)
		return check_structure(param, sizeof(struct accel_image), "an image");
	if (arg->kind == ACCEL_ARG_KIND_SEQUENCE)
		return check_structure(param, sizeof(struct accel_sequence_ref), "a sequence");
	if (arg->size != param->size || !kind_suits(kind, param->kind))
		return fail(EINVAL, "is %s, but was given %s",
			    describe(param->kind, param->size, expected),
			    describe(kind, arg->size, given));
	return 0;
}

static int buffer_address(const struct accel_device *device, const struct accel_arg *arg,
			  uint64_t *address)
{
	const struct accel_buffer *buffer = arg->object;

	if (!buffer)
		return fail(EINVAL,
			    "was given a NULL buffer; ACCEL_ARG_ADDRESS(0) is a null pointer");
	if (buffer->device != device)
		return fail(EINVAL, "was given a buffer of another device handle");
	if (arg->integer > buffer->size)
		return fail(ERANGE, "was given offset %" PRIu64 " in a buffer of %zu bytes",
			    arg->integer, buffer->size);
	*address = accel_buffer_address(buffer) + arg->integer;
	return 0;
}

static int store_image(const struct accel_device *device, const struct accel_arg *arg,
		       uint8_t *place)
{
	struct accel_image image;
	uint64_t address;
	int ret;

	if (!arg->object)
		return fail(EINVAL, "was given a NULL image");
	ret = buffer_address(device, arg, &address) ?: image_describe(arg->object, &image);
	if (!ret)
		memcpy(place, &image, sizeof(image));
	return ret;
}

static int store_sequence(const struct accel_kernel *kernel, unsigned int cores,
			  const struct accel_arg *arg, uint8_t *place)
{
	struct accel_sequence_ref ref;
	int ret;

	if (!arg->object)
		return fail(EINVAL, "was given a NULL sequence");
	ret = sequence_capture((struct accel_sequence *)arg->object, kernel, cores, &ref);
	if (ret)
		return fail(-ret, "was given a bad sequence: %s", accel_last_error());
	memcpy(place, &ref, sizeof(ref));
	return 0;
}

static int store(const struct accel_kernel *kernel, unsigned int cores, const struct accel_arg *arg,
		 uint8_t *place)
{
	const struct accel_device *device = kernel->program->device;
	/* Little-endian, so a narrow integer is the start of the wide one. */
	uint64_t integer = arg->integer;
	const void *bytes = &integer;
	float single = (float)arg->real;

	if (arg->kind == ACCEL_ARG_KIND_IMAGE)
		return store_image(device, arg, place);
	if (arg->kind == ACCEL_ARG_KIND_SEQUENCE)
		return store_sequence(kernel, cores, arg, place);
	if (arg->kind == ACCEL_ARG_KIND_BUFFER) {
		int ret = buffer_address(device, arg, &integer);

		if (ret)
			return ret;
	} else if (arg->kind == ACCEL_ARG_KIND_FLOAT) {
		bytes = arg->size == sizeof(single) ? (const void *)&single : &arg->real;
	} else if (arg->kind == ACCEL_ARG_KIND_BYTES && arg->size) {
		bytes = arg->object;
		if (!bytes)
			return fail(EINVAL, "was given NULL for its bytes");
	}
	memcpy(place, bytes, arg->size);
	return 0;
}

/* The cores' long double is IEEE 754's binary128, and an x86-64 host's is not. */
static void convert_long_doubles(const struct accel_kernel *kernel, uint8_t *block)
{
	for (size_t i = 0; i < kernel->note.long_double_count; i++) {
		long double given;
		uint32_t offset;

		memcpy(&offset, kernel->long_doubles + i * sizeof(offset), sizeof(offset));
		memcpy(&given, block + offset, sizeof(given));
		memcpy(block + offset, &(__float128){ given }, sizeof(__float128));
	}
}

int arguments_pack(const struct accel_kernel *kernel, unsigned int cores,
		   const struct accel_arg *args, size_t count, uint8_t *block)
{
	if (count != kernel->note.param_count)
		return fail(EINVAL, "kernel '%s' takes %u argument%s, but was given %zu",
			    kernel->name, kernel->note.param_count,
			    kernel->note.param_count == 1 ? "" : "s", count);
	if (count && !args)
		return fail(EINVAL, "the %zu arguments for kernel '%s' are NULL", count,
			    kernel->name);

	memset(block, 0, kernel->note.args_size);
	for (size_t i = 0; i < count; i++) {
		const struct kernel_param *param = &kernel->params[i];
		int ret = check(param, &args[i]) ?:
				  store(kernel, cores, &args[i], block + param->offset);

		if (ret)
			return fail(-ret, "argument %zu ('%s') of kernel '%s' %s", i + 1,
				    param->name[0] ? param->name : "unnamed", kernel->name,
				    accel_last_error());
	}
	convert_long_doubles(kernel, block);
	return 0;
}
