/* SPDX-License-Identifier: MIT */
/* What the tests of failures add to the rig. They share one guest, whose devices meson.build lists. */
#ifndef SELFTESTS_RECOVERY_RIG_H
#define SELFTESTS_RECOVERY_RIG_H

#include "stream_rig.h"

enum {
	PLAIN_DEVICE,
	/* These get their injected fault from QEMU's command line. */
	DROPPING_DEVICE,
	FAILING_DEVICE,
	HANGING_DEVICE,
	WEDGING_DEVICE,
	CORRUPTING_DEVICE,
	VANISHING_DEVICE,
	/* A device that has vanished does not come back. */
	SPARE_DEVICE,
};

#define INJECT(device, ...)                                                            \
	do {                                                                           \
		struct result injected =                                               \
			process_run(ARGV("accelctl", "inject", "--device",             \
					 g_strdup_printf("%u", device), __VA_ARGS__)); \
		ASSERT_SUCCEEDED(injected);                                            \
	} while (0)

static inline int stage_try_open(struct stage *stage, unsigned int index)
{
	struct rig *rig = &stage->rig;

	return accel_device_open_index(index, NULL, &rig->device)			       ?:
		       accel_program_load_file(rig->device, KERNELS_PATH, NULL, &rig->program) ?:
		       accel_buffer_alloc(rig->device, sizeof(struct board), ACCEL_MEM_HOST, NULL, &stage->buffer) ?:
		       accel_buffer_map(stage->buffer, (void **)&stage->board);
}

static inline void stage_open_index(struct stage *stage, unsigned int index)
{
	ASSERT_OK(stage_try_open(stage, index));
}

/* Submits one descriptor, which is one chance for most injected faults. Sets board->clock. */
static inline int stage_fill(struct stage *stage, struct accel_stream *stream, uint64_t value)
{
	return accel_fill_async(accel_buffer_address(stage->buffer) + offsetof(struct board, clock),
				sizeof(value), &value, sizeof(value), stream);
}

/* Submits fills until an injected fault fails one, and returns the error. */
static inline int stage_provoke(struct stage *stage, struct accel_stream *stream)
{
	const int64_t end = g_get_monotonic_time() + PATIENCE / 1000;
	int err = 0;

	while (!err && g_get_monotonic_time() < end)
		err = stage_fill(stage, stream, 1) ?: accel_stream_wait(stream, PATIENCE);
	return err;
}

/* Shows that a stream runs a kernel. */
static inline void stage_check(struct stage *stage, struct accel_stream *stream)
{
	const uint32_t length = stage->board->length;

	stage_launch(stage, stream, "note", 'k');
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	ASSERT_EQ('k', stage->board->log[length]);
}

#endif
