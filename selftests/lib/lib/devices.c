// SPDX-License-Identifier: MIT
/* Runs with the two devices that meson.build describes. */
#include <pthread.h>

#include "rig.h"

TEST(devices_are_listed_and_described)
{
	struct accel_device_info info = { .size = sizeof(info) };

	ASSERT_EQ(2, accel_device_count());
	ASSERT_OK(accel_device_describe(0, &info));
	EXPECT_TRUE(info.clusters == 1 && info.cluster_cores == 2 && info.host_threads == 1);
	EXPECT_EQ(64 * MIB, info.memory_size);
	EXPECT_EQ(256 * KIB, info.vmem_size);
	EXPECT_EQ(rig_is_emu() ? 1 : 3, info.interrupt_vectors);
	EXPECT_STREQ("rvaccel", info.name);
	EXPECT_STREQ("rv64imafdc", info.isa);
	EXPECT_STREQ(rig_is_emu() ? "emu0" : "/dev/accel/accel0", info.node);
	ASSERT_OK(accel_device_describe(1, &info));
	EXPECT_TRUE(info.index == 1 && info.clusters == 8 && info.cluster_cores == 8);
	EXPECT_ERROR(ENODEV, "no device 2", accel_device_describe(2, &info));
}

TEST(grid_properties_follow_the_handles_shape)
{
	const struct accel_device_options options = { .size = sizeof(options), .clusters = 3 };
	struct accel_device_info info = { .size = sizeof(info) };
	struct accel_device *device;

	ASSERT_OK(accel_device_describe(1, &info));
	EXPECT_EQ(rig_is_emu() ? ACCEL_DEVICE_EMULATED : ACCEL_DEVICE_PCI, info.type);
	EXPECT_TRUE(info.hardware_major == 1 && info.hardware_minor == 3 && !info.ecc);
	EXPECT_TRUE(info.multiprocessors == 64 && info.multiprocessor_cores == 1);
	EXPECT_TRUE(info.multiprocessor_registers == 128 && info.warp_size == 32);
	EXPECT_TRUE(info.max_block_threads == 1024 && info.max_block_shared_size == 256 * KIB);
	EXPECT_TRUE(info.max_block.x == 1024 && info.max_block.y == 1024 && info.max_block.z == 64);
	EXPECT_TRUE(info.max_grid.x == INT32_MAX && info.max_grid.y == 65535 &&
		    info.max_grid.z == 65535);
	ASSERT_OK(accel_device_open(&options, &device));
	EXPECT_EQ(24, device_info(device).multiprocessors);
}

TEST(devices_are_picked_by_name_and_type)
{
	const enum accel_device_type ours = rig_is_emu() ? ACCEL_DEVICE_EMULATED : ACCEL_DEVICE_PCI;
	const enum accel_device_type other = rig_is_emu() ? ACCEL_DEVICE_PCI :
							    ACCEL_DEVICE_EMULATED;
	const char *second = rig_is_emu() ? "EMU1" : "ACCEL1";
	unsigned int indices[] = { 9, 9, 9 };

	EXPECT_EQ(2, accel_device_list(NULL, ours, NULL, 0));
	EXPECT_EQ(2, accel_device_list("RVacc", ACCEL_DEVICE_ANY, indices, 1));
	EXPECT_TRUE(indices[0] == 0 && indices[1] == 9);
	EXPECT_EQ(2, accel_device_list("", ours, indices, 3));
	EXPECT_TRUE(indices[1] == 1 && indices[2] == 9);
	EXPECT_EQ(0, accel_device_list(NULL, other, indices, 3));

	EXPECT_EQ(1, accel_device_find(NULL, ours, 1));
	EXPECT_EQ(1, accel_device_find(second, ACCEL_DEVICE_ANY, 0));
	EXPECT_ERROR(ENODEV, "1 of them match", accel_device_find(second, ours, 1));
	EXPECT_ERROR(ENODEV, "'tesla'", accel_device_find("tesla", ACCEL_DEVICE_ANY, 0));
	EXPECT_ERROR(EINVAL, "type of device 3", accel_device_find(NULL, 3, 0));
	EXPECT_ERROR(EINVAL, "'indices' is NULL", accel_device_list(NULL, ours, NULL, 1));
}

static void *get_current(void *unused)
{
	struct accel_device *device;

	return accel_device_get_current(&device) ? NULL : device;
}

TEST(current_device_is_per_thread_and_its_handle_per_process)
{
	struct accel_device *first, *second;
	pthread_t threads[4];

	ASSERT_OK(accel_device_set_current(1));
	for (size_t i = 0; i < ACCEL_COUNT(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, get_current, NULL));
	ASSERT_OK(accel_device_get_shared(0, &first));
	for (size_t i = 0; i < ACCEL_COUNT(threads); i++) {
		void *theirs;

		pthread_join(threads[i], &theirs);
		EXPECT_EQ(first, theirs);
	}

	EXPECT_ERROR(ENODEV, "no device 2", accel_device_set_current(2));
	EXPECT_EQ(1, accel_device_current_index());
	ASSERT_OK(accel_device_get_shared(1, &second));
	EXPECT_EQ(second, get_current(NULL));
	EXPECT_EQ(0, device_info(first).index);
	EXPECT_EQ(1, device_info(second).index);
}

TEST(shared_handle_is_opened_again_after_a_close_and_in_a_child)
{
	struct rig rig;
	uint64_t available;

	ASSERT_OK(accel_device_get_current(&rig.device));
	available = rig_free_memory(&rig);
	rig_buffer(&rig, 8 * MIB, ACCEL_MEM_DEVICE);
	accel_device_close(rig.device);
	ASSERT_OK(accel_device_get_current(&rig.device));
	EVENTUALLY(rig_free_memory(&rig) >= available);

	if (!fork())
		_exit(accel_device_get_current(&rig.device) ||
		      accel_device_get_free_memory(rig.device, &available));
	EXPECT_EQ(0, process_wait(-1));
}

TEST(handles_share_their_devices_memory_and_no_others)
{
	const struct accel_device_options large = { .size = sizeof(large), .clusters = 8 };
	uint64_t available, other_available;
	struct rig first = rig_open(NULL);
	struct rig second = rig_open(NULL);
	struct rig other = rig_open(&large);

	available = rig_free_memory(&second);
	other_available = rig_free_memory(&other);
	rig_buffer(&first, 8 * MIB, ACCEL_MEM_DEVICE);
	EXPECT_EQ(available - 8 * MIB, rig_free_memory(&second));
	EXPECT_EQ(other_available, rig_free_memory(&other));
}

TEST(shape_picks_the_device_and_limits_the_handle)
{
	struct accel_device_options options = { .size = sizeof(options),
						.clusters = 2,
						.cluster_cores = 3 };
	struct accel_group *group;
	struct rig rig;

	rig = rig_open(&options);
	EXPECT_EQ(1, device_info(rig.device).index);
	EXPECT_EQ(3, device_info(rig.device).cluster_cores);
	EXPECT_EQ(6, accel_device_core_count(rig.device));
	EXPECT_ERROR(EINVAL, "1 to 6", accel_group_alloc(rig.device, 7, NULL, &group));
	group = rig_group(&rig, 6);
	ASSERT_OK(rig_run(&rig, group, "identify", NO_ARGS));
	EXPECT_EQ(60002, rig_param(group, 2, PARAM_OUT));
	EXPECT_EQ(60103, rig_param(group, 3, PARAM_OUT));
}

TEST(shape_that_no_device_has_is_refused)
{
	struct accel_device_options options = { .size = sizeof(options),
						.clusters = 1,
						.cluster_cores = 9 };
	struct accel_device *device;

	EXPECT_ERROR(ENODEV, "1 clusters of 9 cores", accel_device_open(&options, &device));
	options.cluster_cores = 3;
	EXPECT_ERROR(ENODEV, "has 1 of 2", accel_device_open_index(0, &options, &device));
	EXPECT_EQ(NULL, device);
}

TEST(both_devices_work_at_once)
{
	struct accel_device_options options = { .size = sizeof(options), .clusters = 8 };
	struct rig small = rig_open(NULL);
	struct rig large = rig_open(&options);

	rig_spinning_group(&small, 2);
	rig_check_group(&large, rig_group(&large, 64));
	rig_check_group(&small, rig_group(&small, 2));
	accel_device_close(small.device);
	accel_device_close(large.device);
}

TEST(options_may_be_older_or_newer)
{
	struct {
		struct accel_device_options known;
		uint64_t future;
	} options = { .known = { .size = sizeof(options), .cluster_cores = 1 } };
	struct accel_device *device;

	ASSERT_OK(accel_device_open(&options.known, &device));
	EXPECT_EQ(1, accel_device_core_count(device));
	accel_device_close(device);
	options.future = 1;
	EXPECT_ERROR(E2BIG, "offset 16", accel_device_open(&options.known, &device));

	options.known.size = offsetof(struct accel_device_options, cluster_cores);
	ASSERT_OK(accel_device_open(&options.known, &device));
	EXPECT_EQ(2, accel_device_core_count(device));
	accel_device_close(device);

	options.known.flags = 0x80;
	EXPECT_ERROR(EINVAL, "unknown flags 0x80", accel_device_open(&options.known, &device));
	options.known.size = 0;
	EXPECT_ERROR(EINVAL, "size member", accel_device_open(&options.known, &device));
}

TEST(answers_fit_the_callers_size)
{
	struct accel_device_info info[2];

	memset(info, 0xff, sizeof(info));
	info[0].size = offsetof(struct accel_device_info, clusters);
	ASSERT_OK(accel_device_describe(0, info));
	EXPECT_EQ(64 * MIB, info[0].memory_size);
	EXPECT_EQ(UINT32_MAX, info[0].clusters);
	info[0].size = sizeof(info);
	ASSERT_OK(accel_device_describe(0, info));
	EXPECT_EQ(0, info[1].clusters);
}

static void *fail_in_thread(void *unused)
{
	accel_device_wait_idle(NULL, 0);
	return NULL;
}

TEST(null_is_an_error_and_errors_are_per_thread)
{
	pthread_t thread;

	EXPECT_STREQ("", accel_last_error());
	EXPECT_ERROR(EINVAL, "'buffer' is NULL", accel_buffer_write(NULL, 0, "", 1));
	ASSERT_EQ(0, pthread_create(&thread, NULL, fail_in_thread, NULL));
	pthread_join(thread, NULL);
	accel_device_close(NULL);
	accel_buffer_free(NULL);
	accel_program_free(NULL);
	accel_group_free(NULL);
	EXPECT_ERROR_HAS("accel_buffer_write");
}

TEST(accelctl_prints_every_device)
{
	struct result result = process_run(ARGV("accelctl", "info"));

	ASSERT_SUCCEEDED(result);
	EXPECT_CONTAINS(result.out, "device 0: rvaccel\n");
	EXPECT_CONTAINS(result.out, "  memory:            64 MiB\n");
	EXPECT_CONTAINS(result.out, "  cores:             64\n");
	EXPECT_CONTAINS(result.out, "  largest block:     1024 x 1024 x 64\n");
	EXPECT_CONTAINS(result.out, "  shared per block:  256 KiB\n");
	EXPECT_EQ(2, process_run(ARGV("accelctl", "info", "0")).status);
	EXPECT_FAILED(2, "no command 'frob'", process_run(ARGV("accelctl", "frob")));
}

TEST_HARNESS_MAIN
