// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "client.h"

ACCEL_DECLARE_PROGRAM(client_program);

void client_open(struct client *client)
{
	MUST(accel_device_open(NULL, &client->device));
	MUST(accel_program_load_embedded(client->device, &client_program, NULL, &client->program));
	MUST(accel_stream_default(client->device, &client->stream));
}

struct accel_kernel *client_kernel(const struct client *client, const char *name)
{
	struct accel_kernel *kernel;

	MUST(accel_program_find_kernel(client->program, name, &kernel));
	return kernel;
}

struct accel_buffer *client_alloc(const struct client *client, size_t size,
				  enum accel_memory memory)
{
	struct accel_buffer *buffer;

	MUST(accel_buffer_alloc(client->device, size, memory, NULL, &buffer));
	return buffer;
}

void client_fill(const struct client *client, struct accel_buffer *buffer, uint8_t byte)
{
	MUST(accel_fill_async(accel_buffer_address(buffer), accel_buffer_size(buffer), &byte,
			      sizeof(byte), client->stream));
	MUST(accel_stream_wait(client->stream, ACCEL_FOREVER));
}

void client_store(const struct client *client, struct accel_buffer *buffer, uint64_t value)
{
	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(buffer), ACCEL_ARG_U64(value) };
	struct accel_launch_config config = accel_launch_global(ACCEL_1D(1));
	uint64_t *stored;

	config.flags = ACCEL_LAUNCH_WAIT;
	MUST(accel_buffer_map(buffer, (void **)&stored));
	MUST(accel_launch(client_kernel(client, "store"), &config, args, ACCEL_COUNT(args)));
	if (*stored != value)
		fail("a kernel stored %" PRIu64 ", not %" PRIu64, *stored, value);
}

void *buffer_rig_open(const struct trial *trial)
{
	struct buffer_rig *rig = g_new0(struct buffer_rig, 1);

	rig->trial = trial;
	client_open(&rig->client);
	return rig;
}

struct buffer_rig *buffer_rig_new(const struct trial *trial, size_t size, enum accel_memory memory)
{
	struct buffer_rig *rig = buffer_rig_open(trial);

	rig->buffer = client_alloc(&rig->client, size, memory);
	return rig;
}

void client_rig_close(void *rig)
{
	accel_device_close(((struct client *)rig)->device);
	g_free(rig);
}
