/* SPDX-License-Identifier: MIT */
/* The harness, for tests that use raw ioctls. */
#ifndef SELFTESTS_CLIENT_TEST_H
#define SELFTESTS_CLIENT_TEST_H

#include <kselftest_harness.h>

#include "system.h"

/* A client, a stream with that many cores, and a device buffer unless the size is zero. */
#define STREAM_FIXTURE(name, cores, size)                                         \
	FIXTURE(name)                                                             \
	{                                                                         \
		struct client *client;                                            \
		struct stream *stream;                                            \
		struct buffer buffer;                                             \
	};                                                                        \
	FIXTURE_SETUP(name)                                                       \
	{                                                                         \
		self->client = client_open();                                     \
		self->stream = stream_create(self->client, cores);                \
		if (size)                                                         \
			self->buffer = buffer_create(self->client, size, DEVICE); \
	}                                                                         \
	NO_TEARDOWN(name)

/* As TEST(), and the case gets a new client. */
#define CLIENT_TEST(name)                               \
	static void name##_with(struct client *client); \
	TEST(name)                                      \
	{                                               \
		name##_with(client_open());             \
	}                                               \
	static void name##_with(struct client *client)
#define CLIENT_TEST_SLOW(name) MARK_SLOW("-T", name) CLIENT_TEST(name)

#endif
