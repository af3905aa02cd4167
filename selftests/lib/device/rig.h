/* SPDX-License-Identifier: MIT */
/* A device with a program loaded, a group of all its cores, and memory that both sides see. */
#ifndef RIG_H
#define RIG_H

#include <accel.h>
#include <glib.h>
#include <kselftest_harness.h>

#define RIG_MEMORY_SIZE (1 << 20)
#define RIG_TIMEOUT INT64_C(100000000000)

/* Each case is a process of its own, with a rig of its own. */
static struct rig {
	struct accel_device *device;
	struct accel_program *program;
	struct accel_group *group;
	unsigned int grid_threads; /* if not zero, rig_run() launches one such block instead */
	struct accel_buffer *buffer;
	void *memory; /* the buffer, which starts as zeroes */
	GString *output; /* all that the kernels have printed */
	unsigned int lines; /* how often the print handler was called */
} rig;

#define ASSERT_OK(call)                           \
	do {                                      \
		ASSERT_EQ(0, call)                \
		TH_LOG("%s", accel_last_error()); \
	} while (0)

/* A fixture whose FIXTURE_SETUP() must open the rig. */
#define RIG_FIXTURE(name)      \
	FIXTURE(name){};       \
	FIXTURE_TEARDOWN(name) \
	{                      \
		rig_close();   \
	}                      \
	struct rig

/* Runs a kernel whose first parameter is the memory, and gives the result of the wait. */
#define RUN(name, ...)                                                                   \
	({                                                                               \
		struct accel_arg args[] = { ACCEL_ARG_BUFFER(rig.buffer), __VA_ARGS__ }; \
		rig_run(name, args, ACCEL_COUNT(args));                                  \
	})

static inline void collect(const char *line, size_t length, void *data)
{
	g_string_append_len(rig.output, line, length);
	rig.lines++;
}

static inline int rig_resize_group(unsigned int cores)
{
	accel_group_free(rig.group);
	rig.group = NULL;
	return accel_group_alloc(rig.device, cores, NULL, &rig.group);
}

static inline int rig_open(const char *program)
{
	rig = (struct rig){ .output = g_string_new(NULL) };
	return accel_device_open(NULL, &rig.device)					?:
		       accel_device_set_print_handler(rig.device, collect, NULL)	?:
		       accel_program_load_file(rig.device, program, NULL, &rig.program) ?:
		       accel_buffer_alloc(rig.device, RIG_MEMORY_SIZE, ACCEL_MEM_HOST, NULL, &rig.buffer) ?:
		       accel_buffer_map(rig.buffer, &rig.memory) ?:
		       rig_resize_group(accel_device_core_count(rig.device));
}

static inline void rig_close(void)
{
	accel_group_free(rig.group);
	accel_buffer_free(rig.buffer);
	accel_program_free(rig.program);
	accel_device_close(rig.device);
}

static inline int rig_start(const char *name, const struct accel_arg *args, size_t count)
{
	struct accel_kernel *kernel;

	return accel_program_find_kernel(rig.program, name, &kernel) ?:
		       accel_group_start(rig.group, kernel, args, count, NULL);
}

static inline int run_block(const char *name, const struct accel_arg *args, size_t count)
{
	struct accel_launch_config config =
		accel_launch_grid(ACCEL_1D(1), ACCEL_1D(rig.grid_threads));
	struct accel_kernel *kernel;

	config.flags = ACCEL_LAUNCH_WAIT;
	return accel_program_find_kernel(rig.program, name, &kernel) ?:
		       accel_launch(kernel, &config, args, count);
}

static inline int rig_run(const char *name, const struct accel_arg *args, size_t count)
{
	if (rig.grid_threads)
		return run_block(name, args, count);
	return rig_start(name, args, count) ?: accel_group_wait(rig.group, RIG_TIMEOUT);
}

#endif
