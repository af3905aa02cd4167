// SPDX-License-Identifier: MIT
/* System sleep. The guest has 512 MiB, and the device twice that. */
#include <fcntl.h>
#include <kselftest_harness.h>

#include "load.h"
#include "sleep.h"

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
	set_attribute("/proc/sys/vm/stat_refresh", "1");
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

NO_TEARDOWN(sleep);

TEST_F(sleep, with_no_file_open)
{
	ASSERT_EQ(0, suspend_devices("0"));
	require_working_device();
}

TEST_F(sleep, keeps_idle_buffers_and_loses_other_memory)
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

TEST_F(sleep, work_of_two_files_goes_on_after_each_of_three)
{
	struct load *first = load_start(), *second = load_start();

	for (int round = 0; round < 3; round++)
		ASSERT_EQ(0, suspend_devices("0"));
	load_finish(first);
	load_finish(second);
	require_holdings(self->before);
}

/* The sleep outlasts the longest timeout, and the ten seconds after which vgem signals a fence. */
TEST_F_SLOW(sleep, does_not_count_against_jobs_and_holds_end_in_it)
{
	struct load *load = load_start();
	struct client *client = load->client;
	struct stream *held = stream_create_fenced(client, 0),
		      *job = stream_create_fenced(client, 0);
	const struct drm_rvaccel_syncobj done = { .handle = syncobj_create(client, 0) };
	struct foreign_fence foreign = foreign_fence_create(client);
	int fence;

	MUST(stream_submit_synced(held, op_nop(), &foreign.syncobj, NULL));
	MUST(stream_submit_synced(job, op_start(job, KERNEL_MAILBOX, NULL, 0), NULL, &done));
	fence = syncobj_to_sync_file(client, done);
	ASSERT_EQ(0, suspend_devices("11"));
	/* The scheduler's timeout has come due, and must leave the job alone. */
	EXPECT_EQ(FENCE_PENDING, sync_file_poll(fence, 1000));
	EXPECT_EQ(RVACCEL_ERROR_NONE, stream_finish(held));
	job->mailboxes->params[0] = 41;
	EXPECT_EQ(0, sync_file_wait(fence));
	EXPECT_EQ(42, job->mailboxes->params[1]);
	load_finish(load);
}

/*
 * Returns a stream whose job, the operation or else an endless kernel, has been through a sleep and
 * is still running. A job that times out first shows nothing, so the next try gets more time.
 */
static struct stream *sleep_during(struct client *client, const struct drm_rvaccel_op *op)
{
	for (uint64_t timeout = SECOND;; timeout *= 2) {
		struct stream *stream = stream_create_fenced(client, timeout);

		MUST(stream_submit(stream, op ? *op : op_start(stream, KERNEL_SPIN, NULL, 0)));
		MUST(suspend_devices("0"));
		if (!timeline_value(client, stream->timeline))
			return stream;
		REQUIRE(2 * timeout <= DRM_RVACCEL_MAX_TIMEOUT);
	}
}

TEST_F(sleep, endless_job_still_times_out)
{
	EXPECT_EQ(RVACCEL_ERROR_TIMEOUT, stream_finish(sleep_during(client_open(), NULL)));
}

/* The device limits only kernels, so this is for the driver's scheduler to end. */
TEST_F(sleep, endless_job_without_a_kernel_still_times_out)
{
	struct client *client = client_open();
	const struct drm_rvaccel_op fill = op_endless_fill(client);

	EXPECT_EQ(RVACCEL_ERROR_TIMEOUT, stream_finish(sleep_during(client, &fill)));
}

TEST_F_SLOW(sleep, zeroes_need_no_room)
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

TEST_F_SLOW(sleep, reclaims_memory_to_make_room)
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

TEST_F_SLOW(sleep, fails_without_room_and_work_goes_on)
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

TEST_F(sleep, file_lost_before_stays_lost)
{
	struct load *lost = load_start(), *load;

	set_attribute(device_attribute("reset"), "1");
	load = load_start();
	ASSERT_EQ(0, suspend_devices("0"));
	load_lose(lost, -EIO);
	load_finish(load);
}

TEST_HARNESS_MAIN
