// SPDX-License-Identifier: MIT
/* Profiles. Counts are checked against counted.S, and times only against what bounds them. */
#include "rig.h"
#include "protocol.h"

RIG_FIXTURE(profiles);

static struct accel_profile *create(struct rig *rig, uint32_t flags)
{
	const struct accel_profile_options options = { sizeof(options), flags };
	struct accel_profile *profile;

	ASSERT_OK(accel_profile_create(rig->device, &options, &profile));
	return profile;
}

static int launch(struct rig *rig, struct accel_profile *profile, const char *kernel, size_t blocks,
		  size_t threads, const struct accel_arg *args, size_t count)
{
	struct accel_launch_config config = accel_launch_grid(ACCEL_1D(blocks), ACCEL_1D(threads));

	config.profile = profile;
	return rig_launch(rig, kernel, config, args, count);
}

static int start(struct rig *rig, struct accel_profile *profile, struct accel_group *group,
		 const char *kernel, const struct accel_arg *args, size_t count)
{
	const struct accel_start_options options = { .size = sizeof(options), .profile = profile };

	return accel_group_start(group, rig_kernel(rig, kernel), args, count, &options);
}

static struct accel_profile_figures total_of(struct accel_profile *profile)
{
	struct accel_profile_figures figures = { .size = sizeof(figures) };

	ASSERT_OK(accel_profile_get_total(profile, &figures));
	return figures;
}

static struct accel_profile_figures core_of(struct accel_profile *profile, unsigned int core)
{
	struct accel_profile_figures figures = { .size = sizeof(figures) };

	ASSERT_OK(accel_profile_get_core(profile, core, &figures));
	return figures;
}

/* All zeroes if it was not seen. */
static struct accel_profile_function function_of(struct accel_profile *profile, const char *name)
{
	struct accel_profile_function function = { .size = sizeof(function) };

	for (size_t rank = 0; !accel_profile_get_function(profile, rank, &function); rank++) {
		if (!strcmp(function.name, name))
			return function;
	}
	return (struct accel_profile_function){ 0 };
}

static char *report_of(struct accel_profile *profile)
{
	size_t size;
	char *text;
	FILE *file = open_memstream(&text, &size);

	ASSERT_OK(accel_profile_print(profile, file));
	fclose(file);
	return text;
}

static struct accel_profile_figures touch_all(struct rig *rig, struct accel_profile *profile,
					      size_t blocks, size_t threads, uint32_t rounds)
{
	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(rig_buffer(rig, 8, ACCEL_MEM_DEVICE)),
					  ACCEL_ARG_BUFFER(rig_buffer(rig, 8, ACCEL_MEM_HOST)),
					  ACCEL_ARG_BUFFER(rig_buffer(rig, 8, ACCEL_MEM_SRAM)),
					  ACCEL_ARG_U32(rounds) };

	ASSERT_OK(launch(rig, profile, "touch_all", blocks, threads, args, ACCEL_COUNT(args)));
	return total_of(profile);
}

TEST_F(profiles, counts_a_grids_bytes_by_kind_of_memory)
{
	struct accel_profile *profile = create(rig, ACCEL_PROFILE_COUNT);
	const struct accel_profile_figures total = touch_all(rig, profile, 5, 3, 100);
	const uint64_t rounds = 5 * 3 * 100;

	EXPECT_EQ(ACCEL_PROFILE_COUNT, total.flags);
	EXPECT_EQ(5, total.cores);
	EXPECT_EQ(0, total.failed);
	EXPECT_EQ(rounds * (8 + 4), total.device.loaded);
	EXPECT_EQ(rounds * 4, total.device.stored);
	EXPECT_EQ(0, total.host.loaded);
	EXPECT_EQ(rounds * 4, total.host.stored);
	EXPECT_EQ(rounds * 2, total.sram.loaded);
	EXPECT_EQ(rounds * 1, total.sram.stored);
	EXPECT_EQ(0, total.vmem.loaded);
	EXPECT_EQ(rounds * 8, total.vmem.stored);
	EXPECT_EQ(rounds * 9 + 5 * 3, function_of(profile, "touch_all").instructions);
}

/* The emu backend tells kinds by their addresses, so it must join the gaps that buffers leave. */
TEST_F(profiles, sram_is_still_sram_after_it_has_been_fragmented)
{
	struct accel_profile *profile = create(rig, ACCEL_PROFILE_COUNT);
	struct accel_buffer *parts[8], *other = rig_buffer(rig, 8, ACCEL_MEM_DEVICE);
	uint64_t size;

	ASSERT_OK(accel_device_get_free_sram(rig->device, &size));
	for (size_t i = 0; i < ACCEL_COUNT(parts); i++)
		parts[i] = rig_buffer(rig, size / ACCEL_COUNT(parts), ACCEL_MEM_SRAM);
	for (size_t i = 0; i < ACCEL_COUNT(parts); i++)
		accel_buffer_free(parts[i * 3 % ACCEL_COUNT(parts)]);
	ASSERT_OK(launch(rig, profile, "touch_all", 1, 1,
			 ARGS(ACCEL_ARG_BUFFER(other), ACCEL_ARG_BUFFER(other),
			      ACCEL_ARG_BUFFER(rig_buffer(rig, size, ACCEL_MEM_SRAM)),
			      ACCEL_ARG_U32(10))));
	EXPECT_EQ(10 * 2, total_of(profile).sram.loaded);
}

/* The runtime's share is the same both times. The second run is long enough to be translated. */
TEST_F(profiles, holds_only_the_last_kernel)
{
	struct accel_profile *profile = create(rig, ACCEL_PROFILE_COUNT);
	const struct accel_profile_figures few = touch_all(rig, profile, 1, 1, 7);
	const struct accel_profile_figures many = touch_all(rig, profile, 1, 1, 100007);

	EXPECT_EQ(100000 * 9, many.instructions - few.instructions);
	EXPECT_EQ(100000 * 2, many.stack.stored - few.stack.stored);
	EXPECT_EQ(few.stack.loaded, many.stack.loaded);
	EXPECT_LT(0, many.interpreted_ns);
}

TEST_F(profiles, counts_each_function_and_core_of_a_group)
{
	struct accel_profile *profile = create(rig, ACCEL_PROFILE_COUNT);
	struct accel_profile_function function = { .size = sizeof(function) };
	struct accel_profile_figures total, spare = { .size = sizeof(spare) };
	struct accel_group *group = rig_group(rig, 3);
	uint64_t by_function = 0, previous = UINT64_MAX;
	size_t rank;

	ASSERT_OK(start(rig, profile, group, "call_leaf", ARGS(ACCEL_ARG_U32(1000))));
	ASSERT_OK(accel_group_wait(group, PATIENCE));
	total = total_of(profile);
	EXPECT_EQ(3 * 1000 * 5, function_of(profile, "leaf").instructions);
	EXPECT_EQ(3 * (1000 * 3 + 3), function_of(profile, "call_leaf").instructions);
	for (unsigned int core = 0; core < 3; core++)
		EXPECT_EQ(total.instructions, 3 * core_of(profile, core).instructions);
	EXPECT_ERROR(ERANGE, "no core 3", accel_profile_get_core(profile, 3, &spare));

	for (rank = 0; !accel_profile_get_function(profile, rank, &function); rank++) {
		EXPECT_LE(function.instructions, previous);
		by_function += previous = function.instructions;
	}
	EXPECT_EQ(total.instructions, by_function);
	EXPECT_ERROR(ERANGE, "no function of rank",
		     accel_profile_get_function(profile, rank, &function));
}

TEST_F(profiles, sampling_finds_the_busy_function_and_counts_nothing)
{
	struct accel_profile_function first = { .size = sizeof(first) };
	struct accel_buffer *value = rig_buffer(rig, 8, ACCEL_MEM_DEVICE);
	struct accel_profile_figures total;
	struct accel_profile *profile;
	int runs = 0;

	ASSERT_OK(accel_profile_create(rig->device, NULL, &profile));
	/* A host that is busy can stop a core anywhere, and for longer than the kernel takes. */
	do {
		ASSERT_LT(runs++, 20);
		ASSERT_OK(launch(rig, profile, "lopsided", 1, 1,
				 ARGS(ACCEL_ARG_BUFFER(value), ACCEL_ARG_U32(2000000))));
		total = total_of(profile);
		ASSERT_OK(accel_profile_get_function(profile, 0, &first));
	} while (strcmp(first.name, "heavy") || first.ns < total.run_ns / 2);

	EXPECT_LE(first.ns, total.run_ns);
	EXPECT_LE(total.run_ns, total.elapsed_ns);
	EXPECT_EQ(0, total.flags);
	EXPECT_EQ(0, total.instructions + first.instructions + total.device.loaded);
}

TEST_F(profiles, translation_is_apart_and_ends_interpretation)
{
	struct accel_buffer *value = rig_buffer(rig, 8, ACCEL_MEM_DEVICE);
	const uint64_t before = rig_counters(rig).translation_ns;
	struct accel_profile *profile = create(rig, 0);
	struct accel_profile_figures total;
	uint64_t translation = 0;
	int runs = 0;

	do {
		ASSERT_LT(runs++, 5000);
		ASSERT_OK(launch(rig, profile, "lopsided", 1, 1,
				 ARGS(ACCEL_ARG_BUFFER(value), ACCEL_ARG_U32(1000000))));
		total = total_of(profile);
		translation += total.translation_ns;
	} while (total.interpreted_ns > total.run_ns / 10);
	EXPECT_LE(translation, rig_counters(rig).translation_ns - before);
}

TEST_F(profiles, has_the_translation_that_went_on_while_it_ran)
{
	struct accel_launch_config config = accel_launch_global(ACCEL_1D(1));
	struct accel_buffer *buffer = rig_buffer(rig, 12, ACCEL_MEM_HOST);
	volatile uint32_t *flags = rig_map(buffer);
	uint64_t before, after;

	config.profile = create(rig, 0);
	ASSERT_OK(accel_launch(rig_kernel(rig, "hold_twice"), &config,
			       ARGS(ACCEL_ARG_BUFFER(buffer))));
	EVENTUALLY(flags[0]);
	before = rig_counters(rig).translation_ns;
	flags[1] = 1;
	EVENTUALLY((after = rig_counters(rig).translation_ns) > before);
	flags[2] = 1;
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	EXPECT_LE(after - before, total_of(config.profile).translation_ns);
}

/* This fails when the runtime gains a function that libaccel does not know. */
static void check_barrier_functions(struct rig *rig, struct accel_profile *profile,
				    const char *kernel, struct accel_buffer *out)
{
	const char *others =
		"^(meet|mem|__accel_((enter|run)_(grid|block|threads)|list_rows|divide_loop))";
	struct accel_profile_function function = { .size = sizeof(function) };
	uint64_t barrier_ns = 0;

	ASSERT_OK(launch(rig, profile, kernel, 2, 80, ARGS(ACCEL_ARG_BUFFER(out))));
	for (size_t rank = 0; !accel_profile_get_function(profile, rank, &function); rank++) {
		const bool waits = !g_regex_match_simple(others, function.name, 0, 0);

		EXPECT_EQ(waits ? ACCEL_FUNCTION_BARRIER : 0, function.flags)
		TH_LOG("%s", function.name);
		barrier_ns += waits ? function.ns : 0;
	}
	EXPECT_LT(0, barrier_ns);
	EXPECT_EQ(barrier_ns, total_of(profile).block_barrier_ns);
}

TEST_F(profiles, a_blocks_barriers_are_the_runtimes_functions)
{
	struct accel_profile *profile = create(rig, ACCEL_PROFILE_COUNT);
	struct accel_buffer *out = rig_buffer(rig, 8, ACCEL_MEM_DEVICE);

	check_barrier_functions(rig, profile, "meet", out);
	check_barrier_functions(rig, profile, "meet_on_stacks", out);
	ASSERT_OK(launch(rig, profile, "lopsided", 1, 1,
			 ARGS(ACCEL_ARG_BUFFER(out), ACCEL_ARG_U32(5000))));
	EXPECT_LT(0, function_of(profile, "enlist").instructions);
	EXPECT_EQ(0, function_of(profile, "enlist").flags);
	EXPECT_EQ(0, total_of(profile).block_barrier_ns);
}

TEST_F(profiles, waits_for_the_host_and_the_group_are_told_apart)
{
	struct accel_buffer *flag = rig_buffer(rig, 8, ACCEL_MEM_DEVICE);
	struct accel_profile *profile = create(rig, 0);
	struct accel_group *group = rig_group(rig, 2);
	struct accel_profile_figures kept, waiting;
	struct accel_interrupt *interrupt;

	ASSERT_OK(start(rig, profile, group, "keep_waiting", ARGS(ACCEL_ARG_BUFFER(flag))));
	ASSERT_OK(accel_group_take_interrupt(group, PATIENCE, &interrupt));
	usleep(50000);
	ASSERT_OK(accel_interrupt_clear_and_resume(interrupt));
	ASSERT_OK(accel_group_wait(group, PATIENCE));

	kept = core_of(profile, 0);
	waiting = core_of(profile, 1);
	EXPECT_LE(40 * MILLISECOND, kept.host_wait_ns);
	EXPECT_EQ(0, waiting.host_wait_ns);
	/* Whichever core reaches the barrier first waits there. */
	EXPECT_LT(0, waiting.group_barrier_ns + kept.group_barrier_ns);
	EXPECT_LE(40 * MILLISECOND, waiting.elapsed_ns);
	EXPECT_EQ(waiting.elapsed_ns,
		  waiting.run_ns + waiting.group_barrier_ns + waiting.turn_wait_ns);
}

TEST_F(profiles, dma_is_measured_at_full_speed)
{
	struct accel_buffer *source = rig_buffer(rig, TILE_BYTES, ACCEL_MEM_HOST);
	struct accel_tile_transfer transfer = { .size = sizeof(transfer), .width = TILE_BYTES };
	struct accel_profile *profile = create(rig, 0);
	struct accel_group *group = rig_group(rig, 2);
	struct accel_profile_figures total;
	struct accel_sequence *sequence;

	transfer.source.address = accel_buffer_address(source);
	ASSERT_OK(
		accel_program_find_vmem(rig->program, "tile", &transfer.destination.address, NULL));
	ASSERT_OK(accel_sequence_create(rig->device, NULL, &sequence));
	ASSERT_OK(accel_sequence_add(sequence, &transfer));
	ASSERT_OK(start(rig, profile, group, "run_sequence",
			ARGS(ACCEL_ARG_SEQUENCE(sequence), ACCEL_ARG_U32(7))));
	ASSERT_OK(accel_group_wait(group, PATIENCE));

	total = total_of(profile);
	EXPECT_EQ(2 * 7 * TILE_BYTES, total.host.dma_read);
	EXPECT_EQ(2 * 7 * TILE_BYTES, total.vmem.dma_written);
	EXPECT_EQ(0, total.host.dma_written + total.vmem.dma_read + total.device.dma_read);
	EXPECT_LT(0, total.dma_wait_ns);
	EXPECT_LE(total.dma_wait_ns, total.run_ns);
	EXPECT_NE(NULL, strstr(report_of(profile), "not counted          57344"));
}

TEST_F(profiles, cannot_be_read_early_and_can_be_freed_early)
{
	struct accel_launch_config config = accel_launch_global(ACCEL_1D(1));
	struct accel_buffer *buffer = rig_buffer(rig, 8, ACCEL_MEM_HOST);
	struct accel_profile_figures total = { .size = sizeof(total) };
	volatile uint32_t *flags = rig_map(buffer);
	const struct accel_kernel *hold = rig_kernel(rig, "hold");

	config.profile = create(rig, 0);
	EXPECT_ERROR(ENOENT, "no launch or start", accel_profile_get_total(config.profile, &total));
	for (int i = 0; i < 3; i++)
		ASSERT_OK(accel_launch(hold, &config, ARGS(ACCEL_ARG_BUFFER(buffer))));
	EVENTUALLY(flags[0]);
	EXPECT_ERROR(EBUSY, "'hold' is not over", accel_profile_get_total(config.profile, &total));
	EXPECT_ERROR(EBUSY, "'hold' is not over", accel_profile_print(config.profile, stdout));
	accel_profile_free(config.profile);
	flags[1] = 1;
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
}

TEST_F(profiles, outlasts_its_program_without_keeping_its_memory)
{
	struct accel_profile *profile = create(rig, ACCEL_PROFILE_COUNT);
	const uint64_t address = accel_program_address(rig->program);
	char byte;

	ASSERT_OK(launch(rig, profile, "call_leaf", 1, 1, ARGS(ACCEL_ARG_U32(4))));
	accel_program_free(rig->program);
	EXPECT_EQ(-ENOENT, accel_device_read(rig->device, address, &byte, 1));
	EXPECT_EQ(4 * 5, function_of(profile, "leaf").instructions);
}

TEST_F(profiles, shows_a_failure_and_leaves_its_report_alone)
{
	struct accel_profile *profile = create(rig, ACCEL_PROFILE_COUNT);
	char *plain;

	EXPECT_EQ(-EFAULT, launch(rig, NULL, "stamp", 1, 1, ARGS(ACCEL_ARG_ADDRESS(0))));
	plain = strdup(accel_last_error());
	EXPECT_ERROR(EFAULT, plain,
		     launch(rig, profile, "stamp", 1, 1, ARGS(ACCEL_ARG_ADDRESS(0))));
	EXPECT_NE(0, total_of(profile).failed);
	EXPECT_NE(NULL, strstr(report_of(profile), "Kernel stamp FAILED"));

	ASSERT_OK(launch(rig, profile, "empty", 1, 1, NO_ARGS));
	EXPECT_EQ(0, total_of(profile).failed);
}

TEST_F(profiles, report_has_the_figures)
{
	struct accel_profile *profile = create(rig, ACCEL_PROFILE_COUNT);
	const char *report;

	touch_all(rig, profile, 1, 1, 1000);
	report = report_of(profile);
	EXPECT_NE(NULL, strstr(report, "Kernel touch_all: "));
	EXPECT_NE(NULL, strstr(report, "device               12000           4000"));
	EXPECT_NE(NULL, strstr(report, " 9001  touch_all\n"));
	EXPECT_ERROR(ENOSPC, "cannot write", accel_profile_print(profile, fopen("/dev/full", "w")));
}

TEST_F(profiles, refuses_bad_input)
{
	const struct accel_profile_options unknown = { sizeof(unknown), 1U << 31 };
	struct accel_profile_figures unsized = { 0 };
	struct accel_profile *profile;
	struct accel_device *other;

	EXPECT_ERROR(EINVAL, "unknown flags",
		     accel_profile_create(rig->device, &unknown, &profile));
	EXPECT_EQ(NULL, profile);
	accel_profile_free(NULL);
	EXPECT_ERROR(EINVAL, "NULL", accel_profile_get_total(NULL, &unsized));

	ASSERT_OK(accel_device_open(NULL, &other));
	ASSERT_OK(accel_profile_create(other, NULL, &profile));
	EXPECT_ERROR(EINVAL, "another device handle", launch(rig, profile, "empty", 1, 1, NO_ARGS));
	EXPECT_ERROR(EINVAL, "another device handle",
		     start(rig, profile, rig_group(rig, 1), "empty", NO_ARGS));
	accel_device_close(other);

	profile = create(rig, 0);
	ASSERT_OK(launch(rig, profile, "empty", 1, 1, NO_ARGS));
	EXPECT_ERROR(EINVAL, "sizeof", accel_profile_get_total(profile, &unsized));
	EXPECT_ERROR(EINVAL, "NULL", accel_profile_print(profile, NULL));
}

/* A program built for the last release has other data where the profile member now is. */
TEST_F(profiles, a_shorter_configuration_names_none)
{
	struct accel_launch_config config = accel_launch_global(ACCEL_1D(1));
	struct accel_profile_figures total = { .size = sizeof(total) };

	config.flags = ACCEL_LAUNCH_WAIT;
	config.profile = create(rig, 0);
	config.size = offsetof(struct accel_launch_config, profile);
	ASSERT_OK(accel_launch(rig_kernel(rig, "empty"), &config, NO_ARGS));
	EXPECT_EQ(-ENOENT, accel_profile_get_total(config.profile, &total));
}

TEST_HARNESS_MAIN
