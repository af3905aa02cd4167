// SPDX-License-Identifier: MIT
/* System sleep. The guest has 512 MiB, and the device twice that. */
#include <fcntl.h>
#include <kselftest_harness.h>

#include "load.h"
#include "sleep.h"

#define TIME_LIMIT 400

/*
 * Leaves a mark in SRAM that no buffer owns, and returns where the CPU sees it. Nothing saves it,
 * so it goes only if the device loses its memory. No SRAM may be allocated meanwhile.
 */
static volatile uint64_t *mark_free_memory(void)
{
	const uint64_t mark = UINT64_C(0x6b72616d6b72616d);
	struct client *client = client_open();
	size_t size = client->info.sram_size;
	int fd = MUST(or_errno(open(device_attribute("resource4_wc"), O_RDWR)));
	uint32_t handle = bo_create(client, PAGE, SRAM);
	uint64_t *page = bo_map(client, handle, PAGE);
	uint64_t *sram = (void *)MUST(
		or_errno((long)mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)));
	volatile uint64_t *place;

	*page = mark;
	place = memmem(sram, size, &mark, sizeof(mark));
	REQUIRE(place);
	munmap(page, PAGE);
	MUST(bo_close(client, handle));
	client_state(client);
	REQUIRE(*place == 0);

	*place = mark;
	client_close(client);
	REQUIRE(*place == mark);
	return place;
}

static uint64_t available_memory(void)
{
	write_file("/proc/sys/vm/stat_refresh", "1");
	return read_number("/proc/meminfo", "MemAvailable:") * 1024;
}

FIXTURE(sleep)
{
	struct holdings before;
};

FIXTURE_SETUP(sleep)
{
	self->before = holdings_now();
}

FIXTURE_TEARDOWN(sleep)
{
}

TEST_F_TIMEOUT(sleep, with_no_file_open, TIME_LIMIT)
{
	ASSERT_EQ(0, suspend_devices("0"));
	require_working_device();
}

TEST_F_TIMEOUT(sleep, keeps_idle_buffers_and_loses_other_memory, TIME_LIMIT)
{
	struct client *client = client_open();
	struct buffer dram = buffer_create(client, MIB, DEVICE);
	struct buffer sram = buffer_create(client, MIB, SRAM);
	volatile uint64_t *mark = mark_free_memory();

	memset(dram.data, 1, MIB);
	memset(sram.data, 2, MIB);
	ASSERT_EQ(0, suspend_devices("0"));
	EXPECT_EQ(0, *mark);
	EXPECT_TRUE(is_filled(dram.data, MIB, 1));
	EXPECT_TRUE(is_filled(sram.data, MIB, 2));
}

TEST_F_TIMEOUT(sleep, work_of_two_files_goes_on_after_each_of_three, TIME_LIMIT)
{
	struct load *first = load_start(), *second = load_start();

	for (int round = 0; round < 3; round++)
		ASSERT_EQ(0, suspend_devices("0"));
	load_finish(first);
	load_finish(second);
	require_holdings(self->before);
}

/* The sleep outlasts the longest timeout, and the ten seconds after which vgem signals a fence. */
TEST_F_TIMEOUT(sleep, does_not_count_against_jobs_and_holds_end_in_it, TIME_LIMIT)
{
	struct load *load = load_start();
	struct stream *held = stream_create_fenced(load->client, 0);
	struct foreign_fence foreign = foreign_fence_create(load->client);

	MUST(stream_submit_synced(held, op_nop(), &foreign.syncobj, NULL));
	load_add_job(load);
	ASSERT_EQ(0, suspend_devices("11"));
	/* The scheduler's timeout has come due, and must leave the job alone. */
	EXPECT_EQ(FENCE_PENDING, sync_file_poll(load->fence, 1000));
	EXPECT_EQ(RVACCEL_ERROR_NONE, stream_finish(held));
	load_finish(load);
}

TEST_F_TIMEOUT(sleep, endless_job_still_times_out, TIME_LIMIT)
{
	struct stream *stream = stream_create_fenced(client_open(), 500 * MILLISECOND);

	MUST(stream_submit(stream, op_start(stream, KERNEL_SPIN, NULL, 0)));
	ASSERT_EQ(0, suspend_devices("0"));
	EXPECT_EQ(RVACCEL_ERROR_TIMEOUT, stream_finish(stream));
}

TEST_F_TIMEOUT(sleep, zeroes_need_no_room, TIME_LIMIT)
{
	struct client *client = client_open();
	struct buffer buffer = buffer_create(client, 600 * MIB, DEVICE);
	uint8_t *bytes = buffer.data;

	ASSERT_LT(available_memory(), buffer.size);
	/* The last byte of a page, and of the buffer. */
	bytes[PAGE - 1] = 1;
	bytes[buffer.size - 1] = 2;
	ASSERT_EQ(0, suspend_devices("0"));
	EXPECT_EQ(1, bytes[PAGE - 1]);
	EXPECT_EQ(2, bytes[buffer.size - 1]);
	EXPECT_TRUE(is_filled(bytes + PAGE, MIB, 0));
}

TEST_F_TIMEOUT(sleep, reclaims_memory_to_make_room, TIME_LIMIT)
{
	struct client *client = client_open();
	struct buffer buffer = buffer_create(client, 96 * MIB, DEVICE);
	struct stream *stream = stream_create(client, 0);
	size_t size = (read_number("/proc/meminfo", "MemFree:") / 1024 - 64) * MIB;
	int fd = MUST(or_errno(open("sparse", O_RDWR | O_CREAT | O_TRUNC, 0600)));

	/* This fills the page cache, which only reclaim empties. */
	ASSERT_EQ(0, ftruncate(fd, size));
	ASSERT_EQ(0, munmap(mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0), size));
	ASSERT_EQ(0, stream_run(stream, op_fill(buffer.address, buffer.size, "x")));
	ASSERT_LT(read_number("/proc/meminfo", "MemFree:") * 1024, buffer.size);

	ASSERT_EQ(0, suspend_devices("0"));
	EXPECT_TRUE(is_filled(buffer.data, buffer.size, 'x'));
	unlink("sparse");
}

TEST_F_TIMEOUT(sleep, fails_without_room_and_work_goes_on, TIME_LIMIT)
{
	struct client *client = client_open();
	struct buffer ballast = buffer_create(client, 600 * MIB, DEVICE);
	struct stream *stream = stream_create(client, 0);
	volatile uint64_t *mark;
	struct load *load;
	uint64_t available;

	ASSERT_EQ(0, stream_run(stream, op_fill(ballast.address, ballast.size, "x")));
	load = load_start();
	mark = mark_free_memory();
	available = available_memory();

	ASSERT_EQ(-ENOMEM, suspend_devices("0"));
	EXPECT_NE(0, *mark);
	EXPECT_GT(available_memory(), available / 2);
	EXPECT_TRUE(is_filled(ballast.data + ballast.size - MIB, MIB, 'x'));

	buffer_orphan(client, &ballast);
	MUST(vm_unbind(client, ballast.address, ballast.size));
	client_state(client);
	ASSERT_EQ(0, suspend_devices("0"));
	load_finish(load);
}

TEST_F_TIMEOUT(sleep, file_lost_before_stays_lost, TIME_LIMIT)
{
	struct load *lost = load_start(), *load;

	write_file(device_attribute("reset"), "1");
	load = load_start();
	ASSERT_EQ(0, suspend_devices("0"));
	load_lose(lost, -EIO);
	load_finish(load);
}

TEST_HARNESS_MAIN
