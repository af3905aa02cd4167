/* SPDX-License-Identifier: MIT */
/* A libaccel device with a program loaded. A helper that cannot do its job fails the test. */
#ifndef SELFTESTS_COMMON_RIG_H
#define SELFTESTS_COMMON_RIG_H

#include <accel.h>
#include <kselftest_harness.h>

#include "clock.h"
#include "process.h"
#include "protocol.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

#define ASSERT_OK(call)                           \
	do {                                      \
		ASSERT_EQ(0, call)                \
		TH_LOG("%s", accel_last_error()); \
	} while (0)

#define EXPECT_ERROR_HAS(text) EXPECT_CONTAINS(accel_last_error(), text)

#define EXPECT_ERROR(code, text, call)    \
	do {                              \
		EXPECT_EQ(-(code), call); \
		EXPECT_ERROR_HAS(text);   \
	} while (0)

#define EVENTUALLY(condition)                                                          \
	do {                                                                           \
		ASSERT_TRUE(COMES_TRUE(condition)) TH_LOG("never so: %s", #condition); \
	} while (0)

#define ARGS(...) \
	(struct accel_arg[]){ __VA_ARGS__ }, ACCEL_COUNT(((struct accel_arg[]){ __VA_ARGS__ }))
#define NO_ARGS NULL, 0

struct rig {
	struct accel_device *device;
	struct accel_program *program;
};

/* The fixture's rig. Each case is a process of its own. */
static G_GNUC_UNUSED struct rig *rig;

#define CLOSING_TEARDOWN(name, device)            \
	FIXTURE_TEARDOWN(name)                    \
	{                                         \
		accel_device_close(self->device); \
	}

/* Declares a fixture whose cases have the pointer "rig". */
#define RIG_FIXTURE(name)                   \
	FIXTURE(name)                       \
	{                                   \
		struct rig rig;             \
	};                                  \
	FIXTURE_SETUP(name)                 \
	{                                   \
		self->rig = rig_open(NULL); \
		rig = &self->rig;           \
	}                                   \
	CLOSING_TEARDOWN(name, rig.device)

/* For the few things in which the backends differ. */
static inline bool rig_is_emu(void)
{
	const char *name;

	return !accel_backend_get_active(&name) && !strcmp(name, "emu");
}

static inline struct rig rig_open(const struct accel_device_options *options)
{
	struct rig rig;

	ASSERT_OK(accel_device_open(options, &rig.device));
	ASSERT_OK(accel_program_load_file(rig.device, KERNELS_PATH, NULL, &rig.program));
	return rig;
}

static inline struct accel_kernel *rig_kernel(struct rig *rig, const char *name)
{
	struct accel_kernel *kernel;

	ASSERT_OK(accel_program_find_kernel(rig->program, name, &kernel));
	return kernel;
}

static inline struct accel_group *rig_group(struct rig *rig, unsigned int cores)
{
	struct accel_group *group;

	ASSERT_OK(accel_group_alloc(rig->device, cores, NULL, &group));
	return group;
}

static inline struct accel_buffer *rig_buffer(struct rig *rig, size_t size, enum accel_memory kind)
{
	struct accel_buffer *buffer;

	ASSERT_OK(accel_buffer_alloc(rig->device, size, kind, NULL, &buffer));
	return buffer;
}

static inline void *rig_map(struct accel_buffer *buffer)
{
	void *pointer;

	ASSERT_OK(accel_buffer_map(buffer, &pointer));
	return pointer;
}

static inline struct accel_stream *rig_stream(struct rig *rig, struct accel_stream_options options)
{
	struct accel_stream *stream;

	options.size = sizeof(options);
	ASSERT_OK(accel_stream_create(rig->device, &options, &stream));
	return stream;
}

/* A time limit of zero is none. */
static inline struct accel_stream *rig_non_blocking_stream(struct rig *rig, int64_t time_limit)
{
	return rig_stream(rig, (struct accel_stream_options){ .flags = ACCEL_STREAM_NON_BLOCKING,
							      .time_limit = time_limit });
}

static inline struct accel_stream *rig_default_stream(struct rig *rig)
{
	struct accel_stream *stream;

	ASSERT_OK(accel_stream_default(rig->device, &stream));
	return stream;
}

static inline struct accel_device_info device_info(struct accel_device *device)
{
	struct accel_device_info info = { .size = sizeof(info) };

	ASSERT_OK(accel_device_get_info(device, &info));
	return info;
}

static inline struct accel_counters rig_counters(struct rig *rig)
{
	struct accel_counters counters = { .size = sizeof(counters) };

	ASSERT_OK(accel_device_read_counters(rig->device, &counters));
	return counters;
}

static inline int rig_start(struct rig *rig, struct accel_group *group, const char *kernel,
			    const struct accel_arg *args, size_t count)
{
	return accel_group_start(group, rig_kernel(rig, kernel), args, count, NULL);
}

static inline int rig_run(struct rig *rig, struct accel_group *group, const char *kernel,
			  const struct accel_arg *args, size_t count)
{
	return rig_start(rig, group, kernel, args, count) ?: accel_group_wait(group, PATIENCE);
}

/* Launches a grid, and waits for it. */
static inline int rig_launch(struct rig *rig, const char *kernel, struct accel_launch_config config,
			     const struct accel_arg *args, size_t count)
{
	config.flags = ACCEL_LAUNCH_WAIT;
	return accel_launch(rig_kernel(rig, kernel), &config, args, count);
}

static inline uint64_t rig_param(struct accel_group *group, unsigned int core, unsigned int index)
{
	uint64_t value;

	ASSERT_OK(accel_core_read_param_u64(accel_group_core(group, core), index, &value));
	return value;
}

static inline void rig_set_params(struct accel_group *group, unsigned int index, uint64_t value)
{
	for (unsigned int i = 0; i < accel_group_core_count(group); i++)
		ASSERT_OK(accel_core_write_param_u64(accel_group_core(group, i), index, value));
}

static inline void rig_await_running(struct accel_group *group)
{
	for (unsigned int i = 0; i < accel_group_core_count(group); i++)
		EVENTUALLY(rig_param(group, i, PARAM_RUNNING));
}

/* A new group whose cores all spin until PARAM_RELEASE is set. */
static inline struct accel_group *rig_spinning_group(struct rig *rig, unsigned int cores)
{
	struct accel_group *group = rig_group(rig, cores);

	ASSERT_OK(rig_start(rig, group, "spin", NO_ARGS));
	rig_await_running(group);
	return group;
}

static inline uint64_t rig_free_memory(struct rig *rig)
{
	uint64_t bytes;

	ASSERT_OK(accel_device_get_free_memory(rig->device, &bytes));
	return bytes;
}

/* Shows that a group computes correctly. */
static inline void rig_check_group(struct rig *rig, struct accel_group *group)
{
	uint32_t values[] = { 1, 2, 3 };
	struct accel_buffer *buffer;

	ASSERT_OK(accel_buffer_alloc_copy(rig->device, values, sizeof(values), ACCEL_MEM_DEVICE,
					  NULL, &buffer));
	ASSERT_OK(rig_run(rig, group, "add",
			  ARGS(ACCEL_ARG_BUFFER(buffer), ACCEL_ARG_U32(3), ACCEL_ARG_U32(10))));
	ASSERT_OK(accel_buffer_read(buffer, 0, values, sizeof(values)));
	ASSERT_TRUE(values[0] == 11 && values[1] == 12 && values[2] == 13);
	accel_buffer_free(buffer);
}

static inline uint64_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state >> 32;
}

static inline void *random_bytes(size_t size, uint64_t seed)
{
	uint32_t *words = malloc(size + sizeof(*words));

	for (size_t i = 0; i <= size / sizeof(*words); i++)
		words[i] = next_random(&seed);
	return words;
}

#endif
