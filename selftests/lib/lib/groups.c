// SPDX-License-Identifier: MIT
#include <pthread.h>

#include "rig.h"

RIG_FIXTURE(group);

TEST_F(group, runs_on_each_core_for_every_size)
{
	for (unsigned int cores = 1; cores <= 8; cores++) {
		struct accel_group *group = rig_group(rig, cores);

		ASSERT_EQ(cores, accel_group_core_count(group));
		ASSERT_OK(rig_run(rig, group, "identify", NO_ARGS));
		for (unsigned int i = 0; i < cores; i++) {
			EXPECT_EQ(cores * 10000 + i / 4 * 100 + i, rig_param(group, i, PARAM_OUT));
			EXPECT_EQ(i, accel_core_index(accel_group_core(group, i)));
			EXPECT_EQ(group, accel_core_group(accel_group_core(group, i)));
		}
		EXPECT_EQ(NULL, accel_group_core(group, cores));
		accel_group_free(group);
	}
}

TEST_F(group, core_count_is_checked)
{
	struct accel_group *group;

	EXPECT_ERROR(EINVAL, "9 cores: this handle allows 1 to 8",
		     accel_group_alloc(rig->device, 9, NULL, &group));
	EXPECT_ERROR(EINVAL, "0 cores", accel_group_alloc(rig->device, 0, NULL, &group));
}

TEST_F_SLOW(group, too_many_are_refused_and_copies_go_on)
{
	struct accel_group *group, *last = NULL;
	int ret;

	while (!(ret = accel_group_alloc(rig->device, 1, NULL, &group)))
		last = group;
	EXPECT_ERROR(ENOSPC, "too many queues", ret);
	rig_check_group(rig, last);
}

TEST_F(group, arguments_of_every_kind_arrive)
{
	struct accel_buffer *buffer = rig_buffer(rig, 16 + sizeof(struct scalars), ACCEL_MEM_HOST);
	const struct scalars *out = (void *)((char *)rig_map(buffer) + 16);
	const int64_t integers[] = {
		200, -100, 60000, -30000, 4000000000, -2000000000, 0x123456789abcdef0, INT64_MIN
	};
	const struct pair pair = { -7, 0.25 };

	ASSERT_OK(rig_run(rig, rig_group(rig, 1), "take_scalars",
			  ARGS(ACCEL_ARG_BUFFER_AT(buffer, 16), ACCEL_ARG_U8(integers[0]),
			       ACCEL_ARG_I8(integers[1]), ACCEL_ARG_U16(integers[2]),
			       ACCEL_ARG_I16(integers[3]), ACCEL_ARG_U32(integers[4]),
			       ACCEL_ARG_I32(integers[5]), ACCEL_ARG_U64(integers[6]),
			       ACCEL_ARG_I64(integers[7]), ACCEL_ARG_F32(0.1f), ACCEL_ARG_F64(0.1),
			       ACCEL_ARG_VALUE(pair), ACCEL_ARG_ADDRESS(0xabcdef012345))));
	EXPECT_EQ(0, memcmp(integers, out->integers, sizeof(integers)));
	EXPECT_TRUE(out->reals[0] == 0.1f && out->reals[1] == 0.1);
	EXPECT_TRUE(out->pair.count == -7 && out->pair.weight == 0.25);
	EXPECT_EQ(0xabcdef012345, out->pointer);
}

TEST_F(group, any_parameter_takes_bytes)
{
	struct accel_buffer *buffer = rig_buffer(rig, 4, ACCEL_MEM_HOST);
	uint64_t address = accel_buffer_address(buffer);
	uint32_t one = 1, amount = 77;

	ASSERT_OK(rig_run(rig, rig_group(rig, 1), "add",
			  ARGS(ACCEL_ARG_VALUE(address), ACCEL_ARG_VALUE(one),
			       ACCEL_ARG_VALUE(amount))));
	EXPECT_EQ(77, *(uint32_t *)rig_map(buffer));
}

TEST_F(group, wrong_arguments_are_refused_by_name)
{
	struct accel_group *group = rig_group(rig, 1);
	struct accel_buffer *buffer = rig_buffer(rig, 8, ACCEL_MEM_DEVICE);
	const struct accel_arg values = ACCEL_ARG_BUFFER(buffer), one = ACCEL_ARG_U32(1),
			       blank = { 0 };

	EXPECT_ERROR(EINVAL, "'add' takes 3 arguments, but was given 2",
		     rig_start(rig, group, "add", ARGS(values, one)));
	EXPECT_ERROR(EINVAL, "given 1", rig_start(rig, group, "nothing", ARGS(one)));
	EXPECT_ERROR(
		EINVAL,
		"argument 2 ('count') of kernel 'add' is an unsigned integer of 32 bits, but was given an unsigned integer of 64 bits",
		rig_start(rig, group, "add", ARGS(values, ACCEL_ARG_U64(1), one)));
	EXPECT_ERROR(EINVAL, "given a float of 32 bits",
		     rig_start(rig, group, "add", ARGS(values, one, ACCEL_ARG_F32(1))));
	EXPECT_ERROR(EINVAL, "given a signed",
		     rig_start(rig, group, "add", ARGS(values, one, ACCEL_ARG_I32(1))));
	EXPECT_ERROR(EINVAL, "('values') of kernel 'add' is a pointer",
		     rig_start(rig, group, "add", ARGS(ACCEL_ARG_U64(1), one, one)));
	EXPECT_ERROR(EINVAL, "a value of 3 bytes",
		     rig_start(rig, group, "add", ARGS(values, ACCEL_ARG_BYTES("abc", 3), one)));
	EXPECT_ERROR(EINVAL, "NULL buffer",
		     rig_start(rig, group, "add", ARGS(ACCEL_ARG_BUFFER(NULL), one, one)));
	EXPECT_ERROR(ERANGE, "offset 9",
		     rig_start(rig, group, "add", ARGS(ACCEL_ARG_BUFFER_AT(buffer, 9), one, one)));
	EXPECT_ERROR(EINVAL, "ACCEL_ARG macro",
		     rig_start(rig, group, "add", ARGS(values, one, blank)));
	rig_check_group(rig, group);
}

TEST_F(group, objects_of_another_handle_are_refused)
{
	struct accel_group *group = rig_group(rig, 1);
	struct rig other = rig_open(NULL);
	struct accel_buffer *theirs = rig_buffer(&other, 4, ACCEL_MEM_DEVICE);

	EXPECT_ERROR(EINVAL, "another device handle", rig_start(&other, group, "nothing", NO_ARGS));
	EXPECT_ERROR(EINVAL, "another device handle",
		     rig_start(rig, group, "spin_on_memory", ARGS(ACCEL_ARG_BUFFER(theirs))));
	EXPECT_ERROR(EFAULT, "unmapped",
		     rig_run(rig, group, "spin_on_memory",
			     ARGS(ACCEL_ARG_ADDRESS(accel_buffer_address(theirs)))));
}

TEST_F(group, params_start_at_zero_and_persist)
{
	struct accel_group *group = rig_group(rig, 3);

	for (unsigned int i = 0; i < 3; i++) {
		for (unsigned int index = 0; index < ACCEL_PARAM_COUNT; index++)
			ASSERT_EQ(0, rig_param(group, i, index));
		ASSERT_OK(accel_core_write_param_u64(accel_group_core(group, i), PARAM_IN, i + 1));
	}
	for (int run = 0; run < 100; run++)
		ASSERT_OK(rig_run(rig, group, "accumulate", NO_ARGS));
	for (unsigned int i = 0; i < 3; i++)
		EXPECT_EQ(100 * (i + 1), rig_param(group, i, PARAM_OUT));
}

TEST_F(group, params_keep_their_types)
{
	struct accel_group *group = rig_group(rig, 1);
	struct accel_core *core = accel_group_core(group, 0);
	uint32_t u32;
	int32_t i32;
	int64_t i64;
	float f32;
	double f64;

	ASSERT_OK(accel_core_write_param_u32(core, 26, 0xf0000001));
	ASSERT_OK(accel_core_write_param_i32(core, 27, -5));
	ASSERT_OK(accel_core_write_param_u64(core, 28, 1));
	ASSERT_OK(accel_core_write_param_i64(core, 29, 5000000000));
	ASSERT_OK(accel_core_write_param_f32(core, 30, -1.5f));
	ASSERT_OK(accel_core_write_param_f64(core, 31, 0.1));
	EXPECT_EQ(0xf0000001, rig_param(group, 0, 26));
	EXPECT_EQ(UINT64_MAX - 4, rig_param(group, 0, 27));
	EXPECT_EQ(0xbfc00000, rig_param(group, 0, 30));

	ASSERT_OK(rig_run(rig, group, "negate_params", NO_ARGS));
	ASSERT_OK(accel_core_read_param_u32(core, 26, &u32));
	ASSERT_OK(accel_core_read_param_i32(core, 27, &i32));
	ASSERT_OK(accel_core_read_param_i64(core, 29, &i64));
	ASSERT_OK(accel_core_read_param_f32(core, 30, &f32));
	ASSERT_OK(accel_core_read_param_f64(core, 31, &f64));
	EXPECT_EQ(0x0ffffffe, u32);
	EXPECT_EQ(5, i32);
	EXPECT_EQ(UINT64_MAX - 1, rig_param(group, 0, 28));
	EXPECT_EQ(-5000000000, i64);
	EXPECT_TRUE(f32 == 1.5f && f64 == -0.1);

	EXPECT_ERROR(EINVAL, "register 32", accel_core_read_param_u32(core, 32, &u32));
	EXPECT_ERROR(EINVAL, "core is NULL",
		     accel_core_write_param_u32(accel_group_core(group, 1), 0, 0));
}

TEST_F(group, busy_group_refuses_a_start_and_times_out)
{
	struct accel_group *group = rig_spinning_group(rig, 2);

	EXPECT_ERROR(EBUSY, "'spin'", rig_start(rig, group, "nothing", NO_ARGS));
	EXPECT_ERROR(ETIMEDOUT, "'spin'", accel_group_wait(group, 0));
	EXPECT_EQ(-ETIMEDOUT, accel_device_wait_idle(rig->device, 10 * MILLISECOND));
	EXPECT_ERROR(EINVAL, "negative", accel_group_wait(group, -1));
	EXPECT_EQ(ACCEL_CORE_RUNNING, accel_core_get_state(accel_group_core(group, 1)));
	rig_set_params(group, PARAM_RELEASE, 1);
	ASSERT_OK(accel_device_wait_idle(rig->device, ACCEL_FOREVER));
	EXPECT_EQ(ACCEL_CORE_IDLE, accel_core_get_state(accel_group_core(group, 1)));
	ASSERT_OK(accel_group_wait(group, 0));
}

TEST_F(group, spinning_groups_are_preempted)
{
	struct accel_buffer *flag = rig_buffer(rig, 4, ACCEL_MEM_DEVICE);

	for (int i = 0; i < 3; i++) {
		struct accel_group *group = rig_group(rig, 8);

		ASSERT_OK(rig_start(rig, group, "spin_on_memory", ARGS(ACCEL_ARG_BUFFER(flag))));
		rig_await_running(group);
	}
	ASSERT_OK(rig_run(rig, rig_group(rig, 1), "add",
			  ARGS(ACCEL_ARG_BUFFER(flag), ACCEL_ARG_U32(1), ACCEL_ARG_U32(1))));
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
}

TEST_F(group, abort_stops_only_its_group)
{
	struct accel_group *victim = rig_spinning_group(rig, 4);
	struct accel_group *bystander = rig_spinning_group(rig, 4);

	ASSERT_OK(accel_group_abort(victim));
	EXPECT_ERROR(ECANCELED, "kernel 'spin' was aborted", accel_group_wait(victim, 0));
	ASSERT_OK(accel_group_wait(victim, 0));
	ASSERT_OK(accel_group_abort(victim));
	rig_check_group(rig, victim);
	rig_set_params(bystander, PARAM_RELEASE, 1);
	ASSERT_OK(accel_group_wait(bystander, PATIENCE));
}

TEST_F(group, abort_may_race_with_the_end)
{
	struct accel_group *group = rig_group(rig, 2);

	for (int i = 0; i < 200; i++) {
		ASSERT_OK(rig_start(rig, group, "nothing", NO_ARGS));
		for (volatile int delay = 0; delay < i * 200; delay++)
			;
		ASSERT_OK(accel_group_abort(group));
	}
	rig_check_group(rig, group);
}

TEST_F(group, stack_grows_to_suit_the_kernel_or_the_option)
{
	struct accel_group_options options = { .size = sizeof(options), .stack_size = 2 * MIB };
	struct accel_group *group = rig_group(rig, 2);

	EXPECT_ERROR(EFAULT, "stack overflow",
		     rig_run(rig, group, "descend", ARGS(ACCEL_ARG_U32(1900))));
	ASSERT_OK(rig_run(rig, group, "large_frame", NO_ARGS));
	EXPECT_EQ(11, rig_param(group, 1, PARAM_OUT));

	ASSERT_OK(accel_group_alloc(rig->device, 2, &options, &group));
	ASSERT_OK(rig_run(rig, group, "descend", ARGS(ACCEL_ARG_U32(1900))));
	EXPECT_EQ(1900 * 1901 / 2, rig_param(group, 1, PARAM_OUT));
	options.stack_size = 1025 * MIB;
	EXPECT_ERROR(EINVAL, "limit", accel_group_alloc(rig->device, 2, &options, &group));
}

TEST_F(group, hot_code_runs_translated)
{
	struct accel_counters before = { .size = sizeof(before) }, after = before;
	struct accel_buffer *flag = rig_buffer(rig, 4, ACCEL_MEM_DEVICE);
	struct accel_group *group = rig_group(rig, 1);
	const uint32_t one = 1;

	ASSERT_OK(accel_device_read_counters(rig->device, &before));
	ASSERT_OK(rig_start(rig, group, "spin_on_memory", ARGS(ACCEL_ARG_BUFFER(flag))));
	EVENTUALLY(!accel_device_read_counters(rig->device, &after) &&
		   after.translated_instructions > before.translated_instructions + 1000000);
	ASSERT_OK(accel_buffer_write(flag, 0, &one, sizeof(one)));
	ASSERT_OK(accel_group_wait(group, PATIENCE));
}

struct transcript {
	char text[200000];
	size_t length;
	unsigned int lines;
};

static void transcribe(const char *line, size_t length, void *data)
{
	struct transcript *transcript = data;

	memcpy(transcript->text + transcript->length, line, length + 1);
	transcript->length += length;
	transcript->lines += strchr(line, '\n') == line + length - 1;
}

TEST_F(group, output_arrives_in_whole_lines_before_the_wait_returns)
{
	static struct transcript transcript;

	ASSERT_OK(accel_device_set_print_handler(rig->device, transcribe, &transcript));
	ASSERT_OK(rig_run(rig, rig_group(rig, 2), "print_pieces", NO_ARGS));
	EXPECT_EQ(6, transcript.lines);
	EXPECT_EQ(2 * strlen("core 0 speaks\n\nunfinished\n"), transcript.length);
	EXPECT_NE(NULL, strstr(transcript.text, "core 0 speaks\n"));
	EXPECT_NE(NULL, strstr(transcript.text, "core 1 speaks\n"));
}

TEST_F(group, endless_line_is_split)
{
	static struct transcript transcript;

	ASSERT_OK(accel_device_set_print_handler(rig->device, transcribe, &transcript));
	ASSERT_OK(rig_run(rig, rig_group(rig, 1), "print_characters", ARGS(ACCEL_ARG_U32(70000))));
	EXPECT_EQ(2, transcript.lines);
	EXPECT_EQ(70002, transcript.length);
	EXPECT_EQ('\n', transcript.text[65536]);
}

static void *work_on_shared_device(void *rig)
{
	for (int i = 0; i < 15; i++) {
		struct accel_group *group = rig_group(rig, 1 + i % 8);

		rig_check_group(rig, group);
		accel_group_free(group);
	}
	return NULL;
}

TEST_F(group, eight_threads_share_a_handle)
{
	uint64_t available = rig_free_memory(rig);

	EXPECT_EQ(0, run_threads(8, work_on_shared_device, rig));
	EXPECT_EQ(available, rig_free_memory(rig));
}

static _Atomic pid_t waiter_id;

static bool waiter_is_asleep(void)
{
	return strstr(read_file(FORMAT("/proc/self/task/%d/stat", waiter_id)), ") S ");
}

static void *wait_for_group(void *group)
{
	waiter_id = gettid();
	return (void *)(intptr_t)accel_group_wait(group, PATIENCE);
}

TEST_F(group, waiter_hears_of_its_own_kernel_not_the_next)
{
	struct accel_group *group = rig_spinning_group(rig, 1);

	for (int i = 0; i < 5; i++) {
		pthread_t waiter;
		void *result;

		ASSERT_EQ(0, pthread_create(&waiter, NULL, wait_for_group, group));
		EVENTUALLY(waiter_is_asleep());
		ASSERT_OK(accel_group_abort(group));
		ASSERT_OK(rig_start(rig, group, "spin", NO_ARGS));
		pthread_join(waiter, &result);
		ASSERT_EQ(-ECANCELED, (intptr_t)result);
	}
}

TEST_HARNESS_MAIN
