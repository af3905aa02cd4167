/* SPDX-License-Identifier: MIT */
/* What this suite adds to the library's rig: launches of its own kernels. */
#ifndef SELFTESTS_FIELD_FIELD_H
#define SELFTESTS_FIELD_FIELD_H

#include <signal.h>
#include <sys/mman.h>

#include "rig.h"

#define SCALE_WORDS 256

struct field {
	struct rig rig;
	struct accel_program *program;
};

/* Declares a fixture whose cases have the pointers "field" and "rig". */
#define FIELD_FIXTURE(name)                  \
	static struct field *field;          \
	FIXTURE(name)                        \
	{                                    \
		struct field field;          \
	};                                   \
	FIXTURE_SETUP(name)                  \
	{                                    \
		field = &self->field;        \
		rig = &field->rig;           \
		field_open(&self->field, 0); \
	}                                    \
	CLOSING_TEARDOWN(name, field.rig.device)

static inline void field_open(struct field *field, unsigned int index)
{
	struct rig *rig = &field->rig;

	ASSERT_OK(accel_device_open_index(index, NULL, &rig->device));
	ASSERT_OK(accel_program_load_file(rig->device, KERNELS_PATH, NULL, &rig->program));
	ASSERT_OK(accel_program_load_file(rig->device, FIELD_KERNELS_PATH, NULL, &field->program));
}

static inline void field_launch(struct field *field, struct accel_stream *stream, const char *name,
				size_t threads, const struct accel_arg *args, size_t count)
{
	struct accel_launch_config config = accel_launch_global(ACCEL_1D(threads));
	struct accel_kernel *kernel;

	config.stream = stream;
	ASSERT_OK(accel_program_find_kernel(field->program, name, &kernel));
	ASSERT_OK(accel_launch(kernel, &config, args, count));
}

/* Holds a stream in a kernel until the flag that this returns is set. */
static inline volatile uint32_t *field_hold(struct field *field, struct accel_stream *stream)
{
	struct accel_buffer *flag = rig_buffer(&field->rig, sizeof(uint32_t), ACCEL_MEM_HOST);

	field_launch(field, stream, "await_flag", 1, ARGS(ACCEL_ARG_BUFFER(flag)));
	return rig_map(flag);
}

/* Queues a computation into result, and frees both of its buffers at once. */
static inline void field_queue_scale(struct field *field, struct accel_stream *stream,
				     uint32_t seed, uint32_t *result)
{
	const size_t size = SCALE_WORDS * sizeof(*result);
	struct accel_buffer *in = rig_buffer(&field->rig, size, ACCEL_MEM_DEVICE);
	struct accel_buffer *out = rig_buffer(&field->rig, size, ACCEL_MEM_DEVICE);

	for (uint32_t i = 0; i < SCALE_WORDS; i++)
		result[i] = seed + i;
	ASSERT_OK(accel_buffer_write_async(in, 0, result, size, stream));
	field_launch(field, stream, "scale", SCALE_WORDS,
		     ARGS(ACCEL_ARG_BUFFER(out), ACCEL_ARG_BUFFER(in), ACCEL_ARG_U32(seed)));
	ASSERT_OK(accel_buffer_read_async(out, 0, result, size, stream));
	accel_buffer_free(in);
	accel_buffer_free(out);
}

static inline bool is_scaled(const uint32_t *result, uint32_t seed)
{
	for (uint32_t i = 0; i < SCALE_WORDS; i++) {
		if (result[i] != (seed + i) * seed + 1)
			return false;
	}
	return true;
}

#endif
