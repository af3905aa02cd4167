// SPDX-License-Identifier: MIT
/* Runtime PM, and loading the module again. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/syscall.h>

#include "load.h"
#include "sleep.h"

static void set_delay(const char *milliseconds)
{
	set_attribute(device_attribute("power/autosuspend_delay_ms"), milliseconds);
}

static bool falls_asleep(void)
{
	return COMES_TRUE(device_is_suspended()) && device_is_in_d3hot();
}

/* Setting the delay suspends an idle device before it returns. */
static bool stays_awake(void)
{
	set_delay("0");
	return !device_is_suspended() && !device_is_in_d3hot();
}

FIXTURE(idle){};

FIXTURE_SETUP(idle)
{
	set_delay("0");
	ASSERT_TRUE(falls_asleep());
}

FIXTURE_TEARDOWN(idle)
{
	set_delay("5000");
}

TEST_F(idle, device_wakes_for_each_use)
{
	for (int round = 0; round < 3; round++) {
		require_working_device();
		ASSERT_TRUE(falls_asleep());
	}
}

TEST_F(idle, queue_or_device_buffer_keeps_it_awake)
{
	struct client *client = client_open();
	uint32_t handle;

	ASSERT_TRUE(falls_asleep());
	handle = MUST(queue_try_create(client, 0));
	EXPECT_TRUE(stays_awake());
	MUST(queue_destroy(client, handle));
	ASSERT_TRUE(falls_asleep());

	handle = bo_create(client, PAGE, SRAM);
	EXPECT_TRUE(stays_awake());
	MUST(bo_close(client, handle));
	ASSERT_TRUE(falls_asleep());
}

TEST_F(idle, mapping_alone_keeps_it_awake)
{
	struct client *client = client_open();
	uint32_t handle = bo_create(client, PAGE, DEVICE);
	void *data = memset(bo_map(client, handle, PAGE), 1, PAGE);

	MUST(bo_close(client, handle));
	client_close(client);
	EXPECT_TRUE(stays_awake());
	EXPECT_TRUE(is_filled(data, PAGE, 1));
	munmap(data, PAGE);
	EXPECT_TRUE(falls_asleep());
}

TEST_F(idle, open_file_keeps_bindings_timelines_and_waiters)
{
	struct client *client = client_open();
	struct buffer host = buffer_create(client, PAGE, HOST);
	uint32_t timeline = timeline_create(client);
	struct sleeper *sleeper = sleeper_wait(client, timeline, 2);

	MUST(timeline_signal(client, timeline, 1, 0));
	ASSERT_TRUE(falls_asleep());
	EXPECT_EQ(1, timeline_value(client, timeline));
	MUST(timeline_signal(client, timeline, 2, 0));
	EXPECT_EQ(0, sleeper_join(sleeper));

	ASSERT_TRUE(falls_asleep());
	ASSERT_EQ(0, stream_run(stream_create(client, 0), op_fill(host.address, PAGE, "x")));
	EXPECT_TRUE(is_filled(host.data, PAGE, 'x'));
}

TEST_F(idle, processes_race_with_suspending)
{
	int status;

	for (int process = 0; process < 3; process++) {
		if (fork())
			continue;
		for (int round = 0; round < 20; round++) {
			struct client *client = client_open();

			MUST(timeline_signal(client, timeline_create(client), 1, 0));
			MUST(queue_destroy(client, MUST(queue_try_create(client, 1))));
			client_close(client);
			usleep(1000 * round);
		}
		_exit(0);
	}
	while (wait(&status) > 0)
		EXPECT_EQ(0, status);
	EXPECT_TRUE(falls_asleep());
}

TEST_F(idle, system_sleep_and_reset_find_it_asleep)
{
	struct client *client = client_open();

	ASSERT_TRUE(falls_asleep());
	ASSERT_EQ(0, suspend_devices("0"));
	ASSERT_TRUE(falls_asleep());
	MUST(timeline_signal(client, timeline_create(client), 1, 0));

	ASSERT_TRUE(falls_asleep());
	set_attribute(device_attribute("reset"), "1");
	EXPECT_EQ(-EIO, queue_try_create(client, 0));
	require_working_device();
	EXPECT_TRUE(falls_asleep());
}

/* Any reference that went astray would keep the new instance of the driver awake. */
TEST_F(idle, after_unbinding_under_load)
{
	struct holdings before = holdings_now();
	const char *name = device_pci_name();
	struct load *load = load_start();

	load_add_jobs(load);
	set_attribute("/sys/bus/pci/drivers/rvaccel/unbind", name);
	load_lose(load, -ENODEV);
	require_holdings(before);
	set_attribute("/sys/bus/pci/drivers/rvaccel/bind", name);
	require_working_device();
	set_delay("0");
	EXPECT_TRUE(falls_asleep());
}

TEST_F(idle, after_a_function_reset_under_load)
{
	struct holdings before = holdings_now();
	struct load *load = load_start();

	load_add_jobs(load);
	set_attribute(device_attribute("reset_method"), "flr");
	set_attribute(device_attribute("reset"), "1");
	load_lose(load, -EIO);
	require_holdings(before);
	require_working_device();
	EXPECT_TRUE(falls_asleep());
}

static int unload_module(void)
{
	return (int)or_errno(syscall(SYS_delete_module, "rvaccel", O_NONBLOCK));
}

TEST_F(idle, module_reloads_once_unused)
{
	struct load *load = load_start();

	EXPECT_EQ(-EWOULDBLOCK, unload_module());
	load_finish(load);
	ASSERT_TRUE(falls_asleep());
	ASSERT_TRUE(COMES_TRUE(unload_module() == 0));
	EXPECT_EQ(-ENOENT, device_open());

	ASSERT_EQ(0, system("/sbin/modprobe rvaccel"));
	require_working_device();
	set_delay("0");
	EXPECT_TRUE(falls_asleep());
}

TEST_HARNESS_MAIN
