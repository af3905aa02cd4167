/* SPDX-License-Identifier: MIT */
/* A device with a program loaded, a group of all its cores, and memory that both sides see. */
#ifndef RIG_H
#define RIG_H

#include <accel.h>
#include <glib.h>

#define RIG_MEMORY_SIZE (1 << 20)
#define RIG_TIMEOUT INT64_C(100000000000)

struct rig {
	struct accel_device *device;
	struct accel_program *program;
	struct accel_group *group;
	unsigned int grid_threads; /* if not zero, rig_run() launches one such block instead */
	struct accel_buffer *buffer;
	void *memory; /* the buffer, which starts as zeroes */
	GString *output; /* all that the kernels have printed */
	unsigned int lines; /* how often the print handler was called */
};

#define ASSERT_OK(call)                           \
	do {                                      \
		ASSERT_EQ(0, call)                \
		TH_LOG("%s", accel_last_error()); \
	} while (0)

/* A fixture whose cases have self->rig, which its FIXTURE_SETUP() must open. */
#define RIG_FIXTURE(name)              \
	FIXTURE(name)                  \
	{                              \
		struct rig rig;        \
	};                             \
	FIXTURE_TEARDOWN(name)         \
	{                              \
		rig_close(&self->rig); \
	}                              \
	struct rig

/* Runs a kernel whose first parameter is the memory, and gives the result of the wait. */
#define RUN(rig, name, ...)                                                                 \
	({                                                                                  \
		struct accel_arg args[] = { ACCEL_ARG_BUFFER((rig)->buffer), __VA_ARGS__ }; \
		rig_run(rig, name, args, ACCEL_COUNT(args));                                \
	})

int rig_open(struct rig *rig, const char *program);
void rig_close(struct rig *rig);
int rig_resize_group(struct rig *rig, unsigned int cores);
int rig_start(struct rig *rig, const char *name, const struct accel_arg *args, size_t count);
int rig_run(struct rig *rig, const char *name, const struct accel_arg *args, size_t count);

#endif
