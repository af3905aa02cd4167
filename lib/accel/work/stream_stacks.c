// SPDX-License-Identifier: MIT
/* The stacks of a grid's threads, which a stream keeps for its next launch. */
#include <stdio.h>

#include "work/stream.h"

/* A stream keeps stacks of up to this fraction of the device's memory. */
#define KEPT_STACKS_DIVISOR 16

static void release(struct accel_stream *stream)
{
	memory_free_after(&stream->stacks, &stream->queue.last, 1);
}

static int fail_stacks(int result, const struct rvaccel_start *start)
{
	char cores[64] = "";

	if (start->cores > 1)
		snprintf(cores, sizeof(cores), " on each of %u cores, to run all blocks at once",
			 start->cores);
	return fail(-result, "cannot give %u threads stacks of %u bytes%s: %s", start->core_stacks,
		    start->stack_size, cores, accel_last_error());
}

static int grow(struct accel_stream *stream, struct rvaccel_start *start, uint64_t per_core,
		bool all_at_once)
{
	struct accel_device *device = stream->device;
	const uint32_t cores_served = stream->stacks.range.size / per_core;
	int ret;

	/* Freeing stacks that are in use makes no room yet, so keep them unless larger ones fit. */
	if (!all_at_once && cores_served && !point_is_reached(stream->queue.last) &&
	    !memory_has_room(device, per_core * start->cores)) {
		start->cores = cores_served;
		return 0;
	}
	release(stream);
	while (!all_at_once && start->cores > 1 &&
	       !memory_has_room(device, per_core * start->cores))
		start->cores /= 2;
	/* Fall back to host memory, unless even one block's stacks could not fit in the device's. */
	if (!memory_has_room(device, per_core * start->cores) &&
	    memory_will_have_room(device, per_core) &&
	    !memory_alloc(&stream->stacks, device, per_core * start->cores, ACCEL_MEM_HOST, 0))
		return 0;
	ret = memory_alloc(&stream->stacks, device, per_core * start->cores, ACCEL_MEM_DEVICE, 0);
	return ret ? fail_stacks(ret, start) : 0;
}

int stacks_reserve(struct accel_stream *stream, struct rvaccel_start *start, bool all_at_once)
{
	const uint64_t per_core = (uint64_t)start->stack_size * start->core_stacks;
	int ret = 0;

	if (per_core * start->cores > stream->stacks.range.size)
		ret = grow(stream, start, per_core, all_at_once);
	start->stacks = stream->stacks.range.start;
	return ret;
}

/* This and stacks_release() leave alone a stream that a thread is submitting to. */
void stacks_trim(struct accel_stream *stream)
{
	if (pthread_mutex_trylock(&stream->submit_lock))
		return;
	if (stream->stacks.range.size > stream->device->info.memory_size / KEPT_STACKS_DIVISOR &&
	    point_is_reached(stream->queue.last))
		release(stream);
	pthread_mutex_unlock(&stream->submit_lock);
}

void stacks_release(struct accel_stream *stream)
{
	if (pthread_mutex_trylock(&stream->submit_lock))
		return;
	release(stream);
	pthread_mutex_unlock(&stream->submit_lock);
}
