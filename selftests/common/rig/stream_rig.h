/* SPDX-License-Identifier: MIT */
/* What the tests of streams, events and launches add to the rig. */
#ifndef SELFTESTS_STREAM_RIG_H
#define SELFTESTS_STREAM_RIG_H

#include "rig.h"
#include "stream_protocol.h"

struct stage {
	struct rig rig;
	struct accel_buffer *buffer;
	volatile struct board *board;
};

/* Declares a fixture whose cases have the pointers "stage" and "rig". */
#define STAGE_FIXTURE(name)                 \
	static struct stage *stage;         \
	FIXTURE(name)                       \
	{                                   \
		struct stage stage;         \
	};                                  \
	FIXTURE_SETUP(name)                 \
	{                                   \
		stage = &self->stage;       \
		rig = &stage->rig;          \
		self->stage = stage_open(); \
	}                                   \
	CLOSING_TEARDOWN(name, stage.rig.device)

static inline struct stage stage_open(void)
{
	struct rig rig = rig_open(NULL);
	struct accel_buffer *buffer = rig_buffer(&rig, sizeof(struct board), ACCEL_MEM_HOST);

	return (struct stage){ rig, buffer, rig_map(buffer) };
}

static inline struct accel_stream *stage_stream(struct stage *stage, uint32_t flags)
{
	return rig_stream(&stage->rig, (struct accel_stream_options){ .flags = flags });
}

static inline struct accel_event *stage_record(struct stage *stage, struct accel_stream *stream)
{
	struct accel_event *event;

	ASSERT_OK(accel_event_create(stage->rig.device, NULL, &event));
	ASSERT_OK(accel_event_record(event, stream));
	return event;
}

/* Launches one of the kernels that take the board and a number, on some single-thread blocks. */
static inline void stage_launch_blocks(struct stage *stage, struct accel_stream *stream,
				       const char *kernel, uint32_t number, size_t blocks)
{
	struct accel_launch_config config = accel_launch_grid(ACCEL_1D(blocks), ACCEL_1D(1));

	config.stream = stream;
	ASSERT_OK(accel_launch(rig_kernel(&stage->rig, kernel), &config,
			       ARGS(ACCEL_ARG_BUFFER(stage->buffer), ACCEL_ARG_U32(number))));
}

static inline void stage_launch(struct stage *stage, struct accel_stream *stream,
				const char *kernel, uint32_t number)
{
	stage_launch_blocks(stage, stream, kernel, number, 1);
}

static inline int stage_start(struct stage *stage, struct accel_group *group,
			      struct accel_stream *stream, const char *kernel, uint32_t number)
{
	const struct accel_start_options options = { .size = sizeof(options), .stream = stream };

	return accel_group_start(group, rig_kernel(&stage->rig, kernel),
				 ARGS(ACCEL_ARG_BUFFER(stage->buffer), ACCEL_ARG_U32(number)),
				 &options);
}

/* Waits long enough for work that should be blocked to run, if it is not. */
#define EXPECT_HELD(stream) EXPECT_EQ(-ETIMEDOUT, accel_stream_wait(stream, 50 * MILLISECOND))

#define EXPECT_LOG(stage, text) EXPECT_STREQ(text, (const char *)(stage)->board->log)

#endif
