// SPDX-License-Identifier: MIT
/* No failure is silent: every blocking call, after every place where work can fail. */
#include "stream_rig.h"

#define CRASH_ADDRESS 0x48
#define CRASH_TEXT "address 0x48"

STAGE_FIXTURE(failure);

/* A handle whose work has failed, and another whose work has not. */
struct scene {
	struct stage *stage, *other;
	struct accel_buffer *data, *spare, *foreign;
	uint32_t word;
	int error; /* what the failure must show as */
	const char *text;
};

static uint64_t data_address(const struct scene *scene)
{
	return accel_buffer_address(scene->data);
}

static int read_buffer(struct scene *scene)
{
	return accel_buffer_read(scene->data, 0, &scene->word, 4);
}

static int write_buffer(struct scene *scene)
{
	return accel_buffer_write(scene->data, 0, &scene->word, 4);
}

static int read_address(struct scene *scene)
{
	return accel_device_read(scene->stage->rig.device, data_address(scene), &scene->word, 4);
}

static int read_global(struct scene *scene)
{
	return accel_program_read_global(scene->stage->rig.program, "result", 0, &scene->word, 4);
}

static int copy_to_host(struct scene *scene)
{
	return accel_copy(ACCEL_HOST(&scene->word), data_address(scene), 4, ACCEL_COPY_INFERRED);
}

static int copy_from_mapping(struct scene *scene)
{
	return accel_copy(ACCEL_HOST(&scene->word), ACCEL_HOST(scene->stage->board), 4,
			  ACCEL_COPY_HOST_TO_HOST);
}

static int copy_within_handle(struct scene *scene)
{
	return accel_buffer_copy(scene->spare, 0, scene->data, 0, 4);
}

static int copy_to_other_handle(struct scene *scene)
{
	return accel_buffer_copy(scene->foreign, 0, scene->data, 0, 4);
}

static int copy_from_other_handle(struct scene *scene)
{
	return accel_buffer_copy(scene->data, 0, scene->foreign, 0, 4);
}

/* Between two handles there is no default stream, so this blocks. */
static int copy_async_to_other_handle(struct scene *scene)
{
	return accel_buffer_copy_async(scene->foreign, 0, scene->data, 0, 4, NULL);
}

static int copy_region(struct scene *scene)
{
	return accel_copy_region(accel_view_packed(ACCEL_HOST(&scene->word)),
				 accel_view_buffer(scene->data, ACCEL_3D(0, 0, 0)), ACCEL_1D(4));
}

static int fill(struct scene *scene)
{
	return accel_fill(data_address(scene), 4, "x", 1);
}

static int take_chunk(size_t offset, void *chunk, size_t count, void *context)
{
	return 0;
}

static int transfer_to_host(struct scene *scene)
{
	return accel_transfer_to_host(data_address(scene), 1, 4, take_chunk, NULL);
}

static int transfer_to_device(struct scene *scene)
{
	return accel_transfer_to_device(data_address(scene), 1, 4, take_chunk, NULL);
}

/* Mapping does not wait for work, so a read does the waiting first. */
static int map(struct scene *scene)
{
	void *pointer;

	read_buffer(scene);
	accel_set_last_error("none");
	return accel_buffer_map(scene->data, &pointer);
}

#define NAMED(function) { #function, function }

static const struct {
	const char *name;
	int (*call)(struct scene *scene);
} calls[] = {
	NAMED(read_buffer),
	NAMED(write_buffer),
	NAMED(read_address),
	NAMED(read_global),
	NAMED(copy_to_host),
	NAMED(copy_from_mapping),
	NAMED(copy_within_handle),
	NAMED(copy_to_other_handle),
	NAMED(copy_from_other_handle),
	NAMED(copy_async_to_other_handle),
	NAMED(copy_region),
	NAMED(fill),
	NAMED(transfer_to_host),
	NAMED(transfer_to_device),
	NAMED(map),
};

/* The delay has the blocking call wait for the fault, rather than find it. */
static void crash_on(struct stage *stage, struct accel_stream *stream)
{
	stage_launch(stage, stream, "take_milliseconds", 2);
	stage_launch(stage, stream, "crash", CRASH_ADDRESS);
}

static void on_default_stream(struct scene *scene)
{
	crash_on(scene->stage, NULL);
}

static void on_blocking_stream(struct scene *scene)
{
	crash_on(scene->stage, stage_stream(scene->stage, 0));
}

static void on_pool_stream(struct scene *scene)
{
	struct accel_stream *stream;

	ASSERT_OK(accel_stream_pool(scene->stage->rig.device, 7, &stream));
	crash_on(scene->stage, stream);
}

static void before_work_on_other_streams(struct scene *scene)
{
	on_blocking_stream(scene);
	stage_launch(scene->stage, NULL, "open_gate", 1);
	stage_launch(scene->stage, stage_stream(scene->stage, 0), "open_gate", 1);
}

static void behind_an_event(struct scene *scene)
{
	struct accel_stream *source = stage_stream(scene->stage, ACCEL_STREAM_NON_BLOCKING);

	crash_on(scene->stage, source);
	ASSERT_OK(accel_stream_wait_event(stage_stream(scene->stage, 0),
					  stage_record(scene->stage, source)));
	ASSERT_EQ(-EFAULT, accel_stream_wait(source, PATIENCE));
}

static void behind_another_handle(struct scene *scene)
{
	struct accel_stream *source = stage_stream(scene->other, 0);

	crash_on(scene->other, source);
	ASSERT_OK(accel_stream_wait_stream(stage_stream(scene->stage, 0), source));
	ASSERT_EQ(-EFAULT, accel_stream_wait(source, PATIENCE));
}

static struct accel_group *crash_group(struct scene *scene, struct accel_stream *stream)
{
	struct accel_group *group = rig_group(&scene->stage->rig, 1);

	ASSERT_OK(stage_start(scene->stage, group, stream, "crash", CRASH_ADDRESS));
	return group;
}

/* Waits for the group's fault, and frees the group without collecting the fault. */
static void free_after_fault(struct accel_group *group)
{
	struct accel_fault fault = { .size = sizeof(fault) };

	EVENTUALLY(!accel_group_get_fault(group, &fault));
	accel_group_free(group);
}

static void in_group_on_stream(struct scene *scene)
{
	crash_group(scene, stage_stream(scene->stage, 0));
}

static void in_freed_group_on_stream(struct scene *scene)
{
	free_after_fault(crash_group(scene, stage_stream(scene->stage, 0)));
}

static void in_group_on_freed_stream(struct scene *scene)
{
	struct accel_stream *stream = stage_stream(scene->stage, 0);

	crash_group(scene, stream);
	accel_stream_free(stream);
}

static void in_freed_group(struct scene *scene)
{
	free_after_fault(crash_group(scene, NULL));
}

static void free_own_group(struct accel_interrupt *interrupt, void *freed)
{
	accel_group_free(accel_core_group(accel_interrupt_core(interrupt)));
	__atomic_store_n((bool *)freed, true, __ATOMIC_RELEASE);
}

static void in_group_that_its_handler_freed(struct scene *scene)
{
	struct accel_group *group = rig_group(&scene->stage->rig, 1);
	bool freed = false;

	ASSERT_OK(accel_group_set_handler(group, free_own_group, &freed));
	ASSERT_OK(stage_start(scene->stage, group, NULL, "crash", CRASH_ADDRESS));
	EVENTUALLY(__atomic_load_n(&freed, __ATOMIC_ACQUIRE) && read_buffer(scene));
}

static void on_freed_stream_with(struct scene *scene, uint32_t flags)
{
	struct accel_stream *stream = stage_stream(scene->stage, flags);

	crash_on(scene->stage, stream);
	accel_stream_free(stream);
}

static void on_freed_stream(struct scene *scene)
{
	on_freed_stream_with(scene, 0);
}

static void on_freed_non_blocking_stream(struct scene *scene)
{
	on_freed_stream_with(scene, ACCEL_STREAM_NON_BLOCKING);
}

static void at_a_time_limit(struct scene *scene)
{
	const struct accel_stream_options options = { .time_limit = 2 * MILLISECOND };

	stage_launch(scene->stage, rig_stream(&scene->stage->rig, options), "await_gate", 0);
	scene->error = ETIME;
	scene->text = "time limit";
}

static void by_an_abort(struct scene *scene)
{
	struct accel_stream *stream = stage_stream(scene->stage, 0);

	stage_launch(scene->stage, stream, "await_gate", 0);
	ASSERT_OK(accel_stream_abort(stream));
	scene->error = ECANCELED;
	scene->text = "aborted";
}

static const struct {
	const char *name;
	void (*fail)(struct scene *scene);
} places[] = {
	NAMED(on_default_stream),
	NAMED(on_blocking_stream),
	NAMED(on_pool_stream),
	NAMED(before_work_on_other_streams),
	NAMED(behind_an_event),
	NAMED(behind_another_handle),
	NAMED(in_group_on_stream),
	NAMED(in_freed_group_on_stream),
	NAMED(in_group_on_freed_stream),
	NAMED(in_freed_group),
	NAMED(in_group_that_its_handler_freed),
	NAMED(on_freed_stream),
	NAMED(on_freed_non_blocking_stream),
	NAMED(at_a_time_limit),
	NAMED(by_an_abort),
};

static bool shows_failure(const struct scene *scene, int result)
{
	return result == -scene->error && strstr(accel_last_error(), scene->text);
}

TEST_F(failure, every_blocking_call_returns_it_until_the_device_wait_collects_it)
{
	struct stage other = stage_open();
	struct scene scene = { stage, &other };

	scene.data = rig_buffer(rig, 4, ACCEL_MEM_DEVICE);
	scene.spare = rig_buffer(rig, 4, ACCEL_MEM_DEVICE);
	scene.foreign = rig_buffer(&other.rig, 4, ACCEL_MEM_DEVICE);
	for (size_t place = 0; place < ACCEL_COUNT(places); place++) {
		for (size_t call = 0; call < ACCEL_COUNT(calls); call++) {
			bool right;

			scene.error = EFAULT;
			scene.text = CRASH_TEXT;
			places[place].fail(&scene);
			right = shows_failure(&scene, calls[call].call(&scene)) &&
				shows_failure(&scene, calls[call].call(&scene));
			right &= shows_failure(&scene,
					       accel_device_wait_idle(rig->device, PATIENCE));
			right &= !accel_device_wait_idle(rig->device, PATIENCE);
			EXPECT_TRUE(right && !calls[call].call(&scene))
			TH_LOG("%s, %s: %s", places[place].name, calls[call].name,
			       accel_last_error());
		}
	}
	accel_device_close(other.rig.device);
}

static void await_quietly(struct stage *stage, struct accel_stream *stream)
{
	accel_event_wait(stage_record(stage, stream), PATIENCE);
}

/* The failure is on the first stream of a chain, in which the default one orders each link. */
TEST_F(failure, waits_for_work_that_was_ordered_after_it_return_it)
{
	struct accel_stream *chain[] = { stage_stream(stage, 0), rig_default_stream(rig),
					 stage_stream(stage, 0) };
	struct accel_stream *unordered = stage_stream(stage, 0);
	char byte;

	for (int round = 0; round < 4; round++) {
		const size_t first = round % 2;
		const bool already_over = round / 2;
		struct accel_event *earlier;

		stage_launch(stage, unordered, "open_gate", 1);
		stage_launch(stage, chain[2], "open_gate", 1);
		earlier = stage_record(stage, chain[2]);
		crash_on(stage, chain[first]);
		for (size_t i = first + 1; i < ACCEL_COUNT(chain); i++) {
			if (already_over)
				await_quietly(stage, chain[i - 1]);
			ASSERT_OK(accel_buffer_read_async(stage->buffer, 0, &byte, 1, chain[i]));
		}
		EXPECT_ERROR(EFAULT, CRASH_TEXT,
			     accel_event_wait(stage_record(stage, chain[2]), PATIENCE));
		for (size_t i = first + 1; i < ACCEL_COUNT(chain); i++)
			EXPECT_ERROR(EFAULT, "waited for work that failed",
				     accel_stream_wait(chain[i], PATIENCE));
		ASSERT_OK(accel_event_wait(earlier, 0));
		ASSERT_OK(accel_stream_wait(unordered, 0));

		EXPECT_EQ(-EFAULT, accel_stream_wait(chain[first], 0));
		ASSERT_OK(accel_stream_wait(chain[2], 0));
		ASSERT_OK(accel_device_wait_idle(rig->device, 0));
	}
}

TEST_F(failure, work_ordered_after_a_freed_stream_keeps_its_failure)
{
	for (int freed_first = 0; freed_first < 2; freed_first++) {
		struct accel_stream *stream = stage_stream(stage, 0);

		crash_on(stage, stream);
		if (!freed_first)
			stage_launch(stage, NULL, "open_gate", 1);
		accel_stream_free(stream);
		if (freed_first)
			stage_launch(stage, NULL, "open_gate", 1);
		EXPECT_ERROR(EFAULT, CRASH_TEXT,
			     accel_stream_wait(rig_default_stream(rig), PATIENCE));
		EXPECT_EQ(-EFAULT, accel_device_wait_idle(rig->device, PATIENCE));
		ASSERT_OK(accel_stream_wait(rig_default_stream(rig), 0));
	}
}

TEST_F(failure, work_ordered_after_two_keeps_each_until_it_is_collected)
{
	struct accel_stream *streams[] = { stage_stream(stage, 0), stage_stream(stage, 0) };
	struct accel_stream *follower = stage_stream(stage, 0);
	struct accel_group *group = rig_group(rig, 1);

	for (int first = 0; first < 2; first++) {
		crash_on(stage, streams[0]);
		crash_on(stage, streams[1]);
		stage_launch(stage, NULL, "open_gate", 1);
		ASSERT_OK(stage_start(stage, group, follower, "open_gate", 1));
		for (int i = 0; i < 2; i++) {
			EXPECT_ERROR(EFAULT, CRASH_TEXT, accel_group_wait(group, PATIENCE));
			EXPECT_ERROR(EFAULT, CRASH_TEXT, accel_stream_wait(follower, PATIENCE));
			EXPECT_EQ(-EFAULT, accel_stream_wait(streams[first ^ i], 0));
		}
		ASSERT_OK(accel_group_wait(group, 0));
		ASSERT_OK(accel_stream_wait(follower, 0));
	}
}

TEST_F(failure, a_freed_stream_passes_on_an_abort_only_of_other_work)
{
	struct accel_stream *aborted = stage_stream(stage, 0), *follower = stage_stream(stage, 0);
	struct accel_group *group = rig_group(rig, 1);

	ASSERT_OK(stage_start(stage, group, aborted, "await_gate", 0));
	ASSERT_OK(accel_stream_wait_stream(follower, aborted));
	accel_group_free(group);
	accel_stream_free(aborted);
	accel_stream_free(follower);
	EXPECT_ERROR(ECANCELED, "waited for", accel_device_wait_idle(rig->device, 0));
	ASSERT_OK(accel_device_wait_idle(rig->device, 0));
}

TEST_F(failure, each_freed_stream_passes_on_its_own)
{
	for (uint32_t address = 1; address <= 2; address++) {
		struct accel_stream *stream = stage_stream(stage, 0);

		stage_launch(stage, stream, "crash", address);
		accel_stream_free(stream);
	}
	EXPECT_ERROR(EFAULT, "address 0x1,", accel_device_wait_idle(rig->device, 0));
	EXPECT_ERROR(EFAULT, "address 0x2,", accel_device_wait_idle(rig->device, 0));
	ASSERT_OK(accel_device_wait_idle(rig->device, 0));
}

TEST_F(failure, freeing_passes_on_no_abort_and_nothing_that_was_collected)
{
	struct accel_stream *aborted = stage_stream(stage, 0), *collected = stage_stream(stage, 0);
	struct accel_group *running = rig_group(rig, 1), *waited = rig_group(rig, 1);

	stage_launch(stage, aborted, "await_gate", 0);
	ASSERT_OK(accel_stream_abort(aborted));
	stage_launch(stage, collected, "crash", 0);
	ASSERT_EQ(-EFAULT, accel_stream_wait(collected, PATIENCE));
	ASSERT_OK(stage_start(stage, running, NULL, "await_gate", 0));
	ASSERT_OK(stage_start(stage, waited, NULL, "crash", 0));
	ASSERT_EQ(-EFAULT, accel_group_wait(waited, PATIENCE));

	accel_stream_free(aborted);
	accel_stream_free(collected);
	accel_group_free(running);
	accel_group_free(waited);
	ASSERT_OK(accel_device_wait_idle(rig->device, 0));
}

TEST_F(failure, a_read_leaves_alone_a_stream_that_it_does_not_wait_for)
{
	struct accel_stream *stream = stage_stream(stage, ACCEL_STREAM_NON_BLOCKING);
	char byte;

	stage_launch(stage, stream, "crash", 0);
	ASSERT_EQ(-EFAULT, accel_event_wait(stage_record(stage, stream), PATIENCE));
	ASSERT_OK(accel_buffer_read(stage->buffer, 0, &byte, 1));
	EXPECT_EQ(-EFAULT, accel_device_wait_idle(rig->device, 0));
}

TEST_F(failure, a_map_does_not_wait)
{
	stage_launch(stage, NULL, "await_gate", 0);
	EXPECT_EQ(stage->board, rig_map(stage->buffer));
}

TEST_HARNESS_MAIN
