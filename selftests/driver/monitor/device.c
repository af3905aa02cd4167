// SPDX-License-Identifier: MIT
/* What the driver shows of the whole device: sysfs, debugfs, and the queries for times. */
#include <inttypes.h>

#include "client_test.h"
#include "monitor.h"
#include "rvaccel_hw.h"

static const char *attribute(const char *name)
{
	return require_file(device_attribute(name));
}

static uint64_t number(const char *name)
{
	return strtoull(attribute(name), NULL, 10);
}

static const char *debugfs_text(const char *name)
{
	return require_file(FORMAT("/sys/kernel/debug/accel/%s/%s", device_pci_name(), name));
}

/* meson.build passes on what it asked QEMU for. */
TEST(sysfs_has_the_properties)
{
	char version[16];

	snprintf(version, sizeof(version), "%d.%d\n", RVACCEL_VERSION_MAJOR, RVACCEL_VERSION_MINOR);
	EXPECT_STREQ(version, attribute("hardware_version"));
	EXPECT_STREQ("4194304\n", attribute("sram_total"));
	EXPECT_EQ(setting_number("TEST_CLUSTERS"), number("clusters"));
	EXPECT_EQ(setting_number("TEST_CLUSTER_CORES"), number("cluster_cores"));
	EXPECT_EQ(setting_number("TEST_MEMORY_GIB") * GIB, number("memory_total"));
	EXPECT_EQ(client_open()->info.host_threads, number("host_threads"));
}

CLIENT_TEST(sysfs_counts_every_files_memory_and_queues)
{
	struct client *other = client_open();

	bo_create(client, 3 * MIB, DEVICE);
	bo_create(other, PAGE, DEVICE);
	bo_create(other, 5 * PAGE, SRAM);
	bo_create(other, 7 * PAGE, HOST);
	MUST(queue_try_create(other, 0));
	EXPECT_EQ(3 * MIB + PAGE, number("memory_used"));
	EXPECT_EQ(5 * PAGE, number("sram_used"));
	EXPECT_EQ(1, number("queues"));

	client_close(other);
	EXPECT_EQ(3 * MIB, number("memory_used"));
	EXPECT_EQ(0, number("sram_used"));
	EXPECT_EQ(0, number("queues"));
}

TEST(sysfs_counts_resets)
{
	uint64_t before = number("resets");

	device_reset();
	EXPECT_EQ(before + 1, number("resets"));
	device_reset();
	EXPECT_EQ(before + 2, number("resets"));
}

CLIENT_TEST(debugfs_shows_each_queue_under_its_file)
{
	struct stream *blocked = stream_create(client, 2), *failed = stream_create(client, 0);
	const char *text;

	ASSERT_EQ(0, stream_run(blocked, op_nop()));
	stream_block(blocked);
	ASSERT_EQ(RVACCEL_ERROR_UNMAPPED, stream_run(failed, op_fill(PAGE, PAGE, "x")));
	/* This waits until the completions have been counted. */
	client_state(client);
	text = debugfs_text("queues");

	EXPECT_EQ(1, occurrences(text, " client=%" PRIu64 " pid=%d\n  queue=",
				 fdinfo_number(client, "drm-client-id"), getpid()));
	EXPECT_EQ(2, occurrences(text, "queue="));
	EXPECT_EQ(1, occurrences(text, "handle=%u cores=2 priority=0 fenced=0 %s", blocked->queue,
				 "submitted=2 completed=1 events=0 error=0 "));
	EXPECT_EQ(1, occurrences(text, "submitted=1 completed=1 events=1 error=%d ",
				 RVACCEL_ERROR_UNMAPPED));
}

CLIENT_TEST(debugfs_shows_bindings_until_they_are_unbound)
{
	struct stream *stream = stream_create(client, 0);
	uint32_t gate = stream_block(stream);
	const char *text;

	MUST(vm_bind(client, bo_create(client, 3 * PAGE, SRAM), PAGE, 0x7000, 2 * PAGE,
		     RVACCEL_ACCESS_READ | RVACCEL_ACCESS_EXECUTE));
	MUST(vm_bind(client, bo_create(client, PAGE, HOST), 0, 0x5000, PAGE, READ_WRITE));
	MUST(vm_unbind(client, 0x5000, PAGE));
	text = strchr(debugfs_text("bindings"), '\n');
	ASSERT_NE(NULL, text);
	EXPECT_STREQ(
		"\n  address=0x5000 size=4096 access=rw- region=system offset=0 unbinding=1"
		"\n  address=0x7000 size=8192 access=r-x region=sram offset=4096 unbinding=0\n",
		text);

	MUST(timeline_signal(client, gate, 1, 0));
	EXPECT_TRUE(COMES_TRUE(occurrences(debugfs_text("bindings"), "address=") == 1));
	device_reset();
	EXPECT_STREQ("", debugfs_text("bindings"));
}

FIXTURE(dozing){};

NO_SETUP(dozing);

FIXTURE_TEARDOWN(dozing)
{
	device_restore_delay();
}

TEST_F(dozing, device_is_not_woken_by_looking)
{
	struct client *client = client_open();
	uint64_t resets = number("resets");

	buffer_create(client, PAGE, HOST);
	device_autosuspend();
	EXPECT_EQ(PAGE, fdinfo_number(client, "drm-total-system"));
	EXPECT_EQ(0, number("memory_used") + number("sram_used") + number("queues"));
	EXPECT_EQ(1, occurrences(debugfs_text("bindings"), "address="));
	EXPECT_EQ(0, occurrences(debugfs_text("queues"), "queue="));
	EXPECT_TRUE(device_is_suspended());

	client_state(client);
	EXPECT_FALSE(device_is_suspended());
	EXPECT_EQ(resets, number("resets"));
}

static uint64_t clock_ns(struct client *client)
{
	struct drm_rvaccel_counters counters;

	MUST(client_query(client, DRM_RVACCEL_QUERY_COUNTERS, &counters, sizeof(counters)));
	return counters.clock_ns;
}

TEST(queried_clock_is_that_of_timestamps)
{
	struct stream *stream = stream_create(client_open(), 0);
	uint64_t before = clock_ns(stream->client), stamp = stream_clock(stream);

	EXPECT_LT(before, stamp);
	EXPECT_LT(stamp, clock_ns(stream->client));
}

static uint64_t all_cores_ns(struct client *client)
{
	uint64_t times[RVACCEL_MAX_CORES], sum = 0;

	memset(times, 0xff, sizeof(times));
	MUST(client_query(client, DRM_RVACCEL_QUERY_CORE_TIMES, times, sizeof(times)));
	for (int core = 0; core < RVACCEL_MAX_CORES; core++)
		sum += times[core];
	return sum;
}

TEST(core_times_has_a_word_for_each_core)
{
	struct drm_rvaccel_query args = { .type = DRM_RVACCEL_QUERY_CORE_TIMES };

	ASSERT_EQ(0, TRY(client_open(), QUERY, &args));
	EXPECT_EQ(setting_number("TEST_CLUSTERS") * setting_number("TEST_CLUSTER_CORES") * 8,
		  args.size);
}

CLIENT_TEST(core_times_add_up_to_the_work_and_outlive_a_reset)
{
	uint64_t before = all_cores_ns(client), after;

	stream_work(stream_create(client, 2), WORK_NS);
	after = all_cores_ns(client);
	EXPECT_LE(WORK_AT_LEAST(2 * WORK_NS), after - before);
	EXPECT_EQ(fdinfo_number(client, "drm-engine-compute"), after - before);

	device_reset();
	EXPECT_EQ(after, all_cores_ns(client));
}

TEST_HARNESS_MAIN
