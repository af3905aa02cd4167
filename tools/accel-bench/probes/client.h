/* SPDX-License-Identifier: MIT */
/* What the probes share: a handle with kernels/client.c loaded, and ways to time work on it. */
#ifndef BENCH_CLIENT_H
#define BENCH_CLIENT_H

#include "probes.h"

struct client {
	struct accel_device *device;
	struct accel_program *program;
	struct accel_stream *stream;
};

void client_open(struct client *client);
struct accel_kernel *client_kernel(const struct client *client, const char *name);
struct accel_buffer *client_alloc(const struct client *client, size_t size,
				  enum accel_memory memory);
void client_fill(const struct client *client, struct accel_buffer *buffer, uint8_t byte);
/* Launches a kernel that stores a value in a buffer of host memory, waits, and checks it. */
void client_store(const struct client *client, struct accel_buffer *buffer, uint64_t value);

/* The state of a probe that needs only a client, a buffer and a count of its launches or steps. */
struct buffer_rig {
	struct client client;
	const struct trial *trial;
	struct accel_buffer *buffer;
	uint64_t count;
};

/* Returns a struct buffer_rig that has no buffer yet. */
void *buffer_rig_open(const struct trial *trial);
struct buffer_rig *buffer_rig_new(const struct trial *trial, size_t size, enum accel_memory memory);
/* Closes and frees any probe's state whose first member is its client. */
void client_rig_close(void *rig);
/* The members of a probe that has such a state. */
#define ON_CLIENT(opener, runner) .open = opener, .run = runner, .close = client_rig_close

/* timing.c */
/* Returns the microseconds from the launch to the end of its wait. */
double time_grid(const struct accel_kernel *kernel, struct accel_launch_config config,
		 const struct accel_arg *args, size_t count);
/* Repeats the operation for a while, and returns its mean time in microseconds. */
double time_repeats(const struct settings *settings, void (*operation)(void *state), void *state);
/* Repeats the run until the device executes it as translated code. */
void warm_up(struct accel_device *device, double (*run)(void *state), void *state);

/* memcpy.c */
void fill_with_noise(void *data, size_t size);
/* Gigabytes a second, for a run that has just ended. start is from g_get_monotonic_time(). */
double bandwidth_since(int64_t start, const struct settings *settings);

#endif
