// SPDX-License-Identifier: MIT
/* Running out of things, on a device with little memory and short rings. */
#include <sys/resource.h>

#include "rvaccel_hw.h"
#include "client_test.h"

CLIENT_TEST(all_of_dram_can_be_had_and_no_more)
{
	uint32_t all = bo_create(client, client->info.memory_size, DEVICE);

	EXPECT_EQ(0, client_state(client).memory_free);
	EXPECT_EQ(-ENOMEM, bo_try_create(client, 1, DEVICE));
	ASSERT_EQ(0, bo_close(client, all));
	EXPECT_LT(0, bo_try_create(client, client->info.memory_size, DEVICE));
}

CLIENT_TEST(fragments_of_dram_make_a_buffer_and_are_all_cleared)
{
	struct stream *stream = stream_create(client, 0);
	const uint64_t piece = 16 * PAGE, count = client->info.memory_size / piece;
	const uint64_t size = count / 2 * piece;
	uint32_t *handles = allocate(count * sizeof(*handles));
	struct buffer whole, copy = buffer_create(client, size, HOST);

	for (uint64_t i = 0; i < count; i++)
		handles[i] = bo_create(client, piece, DEVICE);
	for (uint64_t i = 0; i < count; i += 2)
		ASSERT_EQ(0, bo_close(client, handles[i]));

	whole = buffer_create(client, size, DEVICE);
	fill_random(whole.data, size, 7);
	ASSERT_EQ(0, stream_run(stream, op_copy(copy.address, whole.address, size)));
	EXPECT_EQ(0, memcmp(copy.data, whole.data, size));
	EXPECT_TRUE(is_filled(bo_map(client, handles[1], piece), piece, 0));

	buffer_orphan(client, &whole);
	ASSERT_EQ(0, vm_unbind(client, whole.address, size));
	EXPECT_TRUE(is_filled(buffer_create(client, size, DEVICE).data, size, 0));
}

CLIENT_TEST(all_of_sram_can_be_had_beside_all_of_dram)
{
	struct stream *stream = stream_create(client, 0);
	struct buffer dram = buffer_create(client, client->info.memory_size, DEVICE);
	struct buffer sram = buffer_create(client, 4 * MIB, SRAM);

	EXPECT_EQ(0, client_state(client).sram_free);
	EXPECT_EQ(-ENOMEM, bo_try_create(client_open(), 1, SRAM));
	memset(dram.data, 'd', sram.size);
	ASSERT_EQ(0, stream_run(stream, op_fill(sram.address, sram.size, "s")));
	EXPECT_TRUE(is_filled(sram.data, sram.size, 's'));

	buffer_orphan(client, &sram);
	ASSERT_EQ(0, vm_unbind(client, sram.address, sram.size));
	EXPECT_TRUE(is_filled(buffer_create(client, sram.size, SRAM).data, sram.size, 0));
	EXPECT_TRUE(is_filled(dram.data, sram.size, 'd'));
}

CLIENT_TEST(another_files_finished_unbind_makes_room)
{
	struct client *other = client_open();
	struct stream *stream = stream_create(other, 0);

	for (int round = 0; round < 20; round++) {
		struct buffer all = buffer_create(other, other->info.memory_size, DEVICE);
		uint32_t gate = stream_block(stream);

		buffer_orphan(other, &all);
		ASSERT_EQ(0, vm_unbind(other, all.address, all.size));
		ASSERT_EQ(-ENOMEM, bo_try_create(client, 1, DEVICE));

		ASSERT_EQ(0, timeline_signal(other, gate, 1, 0));
		while (timeline_value(other, stream->timeline) < stream->last)
			sched_yield();
		ASSERT_EQ(0, bo_close(client, bo_create(client, 1, DEVICE)));
	}
}

CLIENT_TEST(host_buffers_stop_at_the_cgroups_limit)
{
	const char *usage = enter_cgroup("32M");

	bo_create(client, 16 * MIB, HOST);
	EXPECT_LE(16 * MIB, read_number(usage, ""));
	EXPECT_EQ(-ENOMEM, bo_try_create(client, 32 * MIB, HOST));
	EXPECT_LT(0, bo_try_create(client, MIB, HOST));
}

TEST(host_buffers_leave_half_of_ram)
{
	uint64_t ram = read_number("/proc/meminfo", "MemTotal:") * 1024;

	EXPECT_EQ(-ENOMEM, bo_try_create(client_open(), ram / 2 + MIB, HOST));
}

CLIENT_TEST_SLOW(a_full_host_pool_leaves_room_for_files_and_groups)
{
	struct client *other;

	for (uint64_t size = 64 * MIB; size >= PAGE; size /= 2)
		while (bo_try_create(client, size, HOST) > 0)
			continue;
	ASSERT_EQ(-ENOMEM, bo_try_create(client, PAGE, HOST));

	other = client_open();
	EXPECT_EQ(0, stream_run(stream_create(other, 1), op_nop()));
	EXPECT_EQ(-ENOMEM, bo_try_create(other, PAGE, HOST));
}

TEST_SLOW(virtual_cores_stop_at_the_devices_limit)
{
	struct client *client = NULL;
	uint32_t queue = 0;

	for (uint32_t cores = 0, i = 0; cores < RVACCEL_MAX_VIRTUAL_CORES; i++) {
		if (!client || i % client->info.max_queues == 0)
			client = client_open();
		queue = MUST(queue_try_create(client, client_cores(client)));
		cores += client_cores(client);
	}
	EXPECT_EQ(-ENOSPC, queue_try_create(client_open(), 1));
	EXPECT_LT(0, queue_try_create(client_open(), 0));
	ASSERT_EQ(0, queue_destroy(client, queue));
	EXPECT_LT(0, queue_try_create(client, client_cores(client)));
}

TEST_SLOW(queues_stop_at_the_files_limit_and_the_devices)
{
	struct client *client = NULL;

	for (uint32_t total = 0; total < RVACCEL_MAX_QUEUES; total += client->info.max_queues) {
		client = client_open();
		for (uint32_t i = 0; i < client->info.max_queues; i++)
			MUST(queue_try_create(client, 0));
		EXPECT_EQ(-ENOSPC, queue_try_create(client, 0));
	}
	EXPECT_EQ(-ENOSPC, queue_try_create(client_open(), 0));

	client_close(client);
	EXPECT_LT(0, queue_try_create(client_open(), 0));
}

TEST_SLOW(opens_stop_at_the_devices_limit)
{
	const struct rlimit files = { 2 * RVACCEL_MAX_SPACES, 2 * RVACCEL_MAX_SPACES };
	int last = -1;

	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &files));
	for (uint32_t i = 0; i < RVACCEL_MAX_SPACES; i++)
		last = MUST(device_open());
	EXPECT_EQ(-ENOSPC, device_open());
	close(last);
	EXPECT_LE(0, device_open());
}

TEST_HARNESS_MAIN
