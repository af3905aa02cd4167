// SPDX-License-Identifier: MIT
/* Each file's time and memory, in DRM's standard form. */
#include "client_test.h"
#include "monitor.h"

static uint64_t compute_ns(const struct client *client)
{
	return fdinfo_number(client, "drm-engine-compute");
}

static uint64_t copy_ns(const struct client *client)
{
	return fdinfo_number(client, "drm-engine-copy");
}

CLIENT_TEST(names_the_driver_device_and_file)
{
	struct client *other = client_open();
	const char *text = fdinfo_text(client);

	EXPECT_EQ(1, occurrences(text, "\ndrm-driver:\trvaccel\n"));
	EXPECT_EQ(1, occurrences(text, "\ndrm-pdev:\t%s\n", device_pci_name()));
	EXPECT_EQ(1, occurrences(text, "\ndrm-engine-compute:\t0 ns\n"));
	EXPECT_EQ(1, occurrences(text, "\ndrm-engine-copy:\t0 ns\n"));
	EXPECT_EQ(client_cores(client), fdinfo_number(client, "drm-engine-capacity-compute"));
	EXPECT_EQ(client->info.host_threads, fdinfo_number(client, "drm-engine-capacity-copy"));
	EXPECT_NE(fdinfo_number(other, "drm-client-id"), fdinfo_number(client, "drm-client-id"));
}

CLIENT_TEST(compute_time_adds_up_the_files_cores_and_queues)
{
	struct client *idle = client_open();
	struct stream *one = stream_create(client, 1), *two = stream_create(client, 2);
	struct stream *clock = stream_create(client_open(), 0);
	uint64_t start = stream_clock(clock), used;

	stream_work(one, WORK_NS);
	stream_work(two, WORK_NS);
	used = compute_ns(client);

	EXPECT_LE(WORK_AT_LEAST(3 * WORK_NS), used);
	EXPECT_GE(client->info.host_threads * (stream_clock(clock) - start), used);
	EXPECT_EQ(0, copy_ns(client));
	EXPECT_EQ(0, compute_ns(idle));
}

TEST(compute_time_rises_while_a_kernel_runs)
{
	struct stream *stream = stream_create(client_open(), 1);

	MUST(stream_submit(stream, op_start(stream, KERNEL_SPIN, NULL, 0)));
	EXPECT_TRUE(COMES_TRUE(compute_ns(stream->client) > WORK_NS));
}

TEST(waiting_is_not_busy_time)
{
	struct stream *stream = stream_create(client_open(), 1);
	uint32_t gate = stream_block(stream);

	stream_work(stream_create(client_open(), 1), WORK_NS);
	MUST(timeline_signal(stream->client, gate, 1, 0));
	ASSERT_EQ(0, stream_finish(stream));
	EXPECT_EQ(0, compute_ns(stream->client));
	EXPECT_EQ(0, copy_ns(stream->client));
}

TEST(copy_time_lies_between_timestamps)
{
	const uint64_t size = 16 * MIB, most_bytes_per_ns = 200;
	struct client *client = client_open();
	struct stream *stream = stream_create(client, 0), *clock = stream_create(client_open(), 0);
	uint64_t from = buffer_create(client, 2 * size, DEVICE).address;
	uint64_t start = stream_clock(clock), used;

	ASSERT_EQ(0, stream_run(stream, op_copy(from + size, from, size)));
	used = copy_ns(client);

	EXPECT_LE(size / most_bytes_per_ns, used);
	EXPECT_GE(client->info.host_threads * (stream_clock(clock) - start), used);
	EXPECT_EQ(0, compute_ns(client));
}

TEST(time_that_nobody_read_outlives_its_queue)
{
	struct stream *stream = stream_create(client_open(), 1);

	stream_work(stream, WORK_NS);
	MUST(queue_destroy(stream->client, stream->queue));
	EXPECT_LE(WORK_AT_LEAST(WORK_NS), compute_ns(stream->client));
}

TEST(time_that_was_read_counts_once)
{
	struct stream *stream = stream_create(client_open(), 1);
	uint64_t used;

	stream_work(stream, WORK_NS);
	used = compute_ns(stream->client);
	EXPECT_EQ(used, compute_ns(stream->client));
	MUST(queue_destroy(stream->client, stream->queue));
	EXPECT_EQ(used, compute_ns(stream->client));
}

CLIENT_TEST(time_and_memory_outlive_a_reset)
{
	bo_create(client, PAGE, SRAM);
	stream_work(stream_create(client, 1), WORK_NS);
	device_reset();
	ASSERT_EQ(-EIO, queue_try_create(client, 0));
	EXPECT_LE(WORK_AT_LEAST(WORK_NS), compute_ns(client));
	EXPECT_EQ(PAGE, fdinfo_number(client, "drm-total-sram"));
}

TEST(time_goes_on_from_where_a_suspend_left_it)
{
	struct stream *stream = stream_create(client_open(), 1);
	uint64_t before;

	stream_work(stream, WORK_NS);
	before = compute_ns(stream->client);
	ASSERT_EQ(0, suspend_devices("0"));
	EXPECT_EQ(before, compute_ns(stream->client));
	stream_work(stream, WORK_NS);
	EXPECT_LE(before + WORK_AT_LEAST(WORK_NS), compute_ns(stream->client));
}

static void *churn(void *data)
{
	struct client *client = data;

	for (int round = 0; round < 10; round++) {
		struct stream *stream = stream_create(client, 1);

		stream_work(stream, MILLISECOND);
		MUST(queue_destroy(client, stream->queue));
		MUST(bo_close(client, bo_create(client, PAGE, HOST)));
	}
	return NULL;
}

CLIENT_TEST(time_never_falls_while_queues_come_and_go)
{
	uint64_t last = 0;
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, churn, client));
	while (pthread_tryjoin_np(thread, NULL) == EBUSY) {
		uint64_t now = compute_ns(client);

		ASSERT_LE(last, now);
		last = now;
	}
	EXPECT_LE(WORK_AT_LEAST(10 * MILLISECOND), compute_ns(client));
}

CLIENT_TEST(memory_is_counted_by_region)
{
	struct client *other = client_open();
	uint32_t handle = bo_create(client, 3 * MIB, DEVICE);

	bo_create(client, 1, DEVICE);
	bo_create(client, 5 * PAGE, SRAM);
	bo_create(client, 7 * PAGE, HOST);
	EXPECT_EQ(-ENOMEM, bo_try_create(client, client->info.sram_size, SRAM));

	EXPECT_EQ(3 * MIB + PAGE, fdinfo_number(client, "drm-total-vram"));
	EXPECT_EQ(3 * MIB + PAGE, fdinfo_number(client, "drm-resident-vram"));
	EXPECT_EQ(0, fdinfo_number(client, "drm-shared-vram"));
	EXPECT_EQ(5 * PAGE, fdinfo_number(client, "drm-total-sram"));
	EXPECT_EQ(7 * PAGE, fdinfo_number(client, "drm-total-system"));
	EXPECT_EQ(0, fdinfo_number(other, "drm-total-vram"));

	MUST(bo_close(client, handle));
	EXPECT_EQ(PAGE, fdinfo_number(client, "drm-total-vram"));
}

CLIENT_TEST(buffer_counts_while_a_binding_or_mapping_holds_it)
{
	struct buffer buffer = buffer_create(client, MIB, DEVICE);

	MUST(bo_close(client, buffer.handle));
	EXPECT_EQ(MIB, fdinfo_number(client, "drm-total-vram"));
	MUST(vm_unbind(client, buffer.address, MIB));
	EXPECT_EQ(MIB, fdinfo_number(client, "drm-total-vram"));
	munmap(buffer.data, MIB);
	EXPECT_EQ(0, fdinfo_number(client, "drm-total-vram"));
}

TEST(shared_buffers_count_for_each_file)
{
	struct client *creator = client_open(), *importer = client_open();
	int dma_buf = MUST(bo_export(creator, bo_create(creator, 2 * PAGE, HOST)));

	bo_create(creator, PAGE, HOST);
	MUST(bo_import(importer, dma_buf));
	MUST(bo_import(importer, udmabuf_create(4 * PAGE, NULL)));

	EXPECT_EQ(3 * PAGE, fdinfo_number(creator, "drm-total-system"));
	EXPECT_EQ(2 * PAGE, fdinfo_number(creator, "drm-shared-system"));
	client_close(creator);
	EXPECT_EQ(6 * PAGE, fdinfo_number(importer, "drm-total-system"));
	EXPECT_EQ(6 * PAGE, fdinfo_number(importer, "drm-shared-system"));
}

TEST(removed_device_reports_nothing)
{
	struct stream *stream = stream_create(client_open(), 1);
	const char *name = device_pci_name(), *text;

	MUST(stream_submit(stream, op_start(stream, KERNEL_SPIN, NULL, 0)));
	set_attribute(DRIVER "unbind", name);
	text = fdinfo_text(stream->client);
	/* The new node gets the same number only once the old one is unused. */
	munmap(stream->mailboxes, PAGE);
	client_close(stream->client);
	set_attribute(DRIVER "bind", name);

	EXPECT_EQ(1, occurrences(text, "\nflags:"));
	EXPECT_EQ(0, occurrences(text, "drm-engine"));
	EXPECT_EQ(0, compute_ns(client_open()));
}

TEST_HARNESS_MAIN
