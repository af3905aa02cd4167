/* SPDX-License-Identifier: MIT */
/* The harness, with the mock host as a fixture. */
#ifndef SELFTESTS_MOCK_HOST_FIXTURE_H
#define SELFTESTS_MOCK_HOST_FIXTURE_H

#include <kselftest_harness.h>

#include "rig.h"

/* Submits the variable `good` to the fixture's queue with one member changed. */
#define EXPECT_REFUSED(member, value)                                                 \
	do {                                                                          \
		struct rvaccel_descriptor changed = good;                             \
		changed.member = (value);                                             \
		submit(&self->queue, changed, NULL);                                  \
		EXPECT_EQ(RVACCEL_ERROR_BAD_DESCRIPTOR, recover(&self->queue).error); \
	} while (0)

/* A fixture with an enabled device, a space, and a queue with some cores, on two kinds of host. */
#define DEVICE_FIXTURE(name, cores)                                     \
	FIXTURE(name)                                                   \
	{                                                               \
		struct rig_space space;                                 \
		struct rig_queue queue;                                 \
	};                                                              \
	FIXTURE_VARIANT(name)                                           \
	{                                                               \
		uint32_t threads;                                       \
		bool scattered;                                         \
	};                                                              \
	FIXTURE_VARIANT_ADD(name, flat_three_threads){ 3, false };      \
	FIXTURE_VARIANT_ADD(name, scattered_one_thread){ 1, true };     \
	SLOW_VARIANT(scattered_one_thread);                             \
	FIXTURE_SETUP(name)                                             \
	{                                                               \
		rig_create(variant->threads, NULL, variant->scattered); \
		rig_enable(CORES + 1);                                  \
		space_open(&self->space);                               \
		self->queue = queue_open(&self->space, cores, 64);      \
	}                                                               \
	FIXTURE_TEARDOWN(name)                                          \
	{                                                               \
		rig_destroy();                                          \
	}

#endif
