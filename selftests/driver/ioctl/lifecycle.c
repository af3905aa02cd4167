// SPDX-License-Identifier: MIT
/* How a busy file ends: by a kill, a reset, or the device's removal. */
#include <fcntl.h>
#include <linux/pci_regs.h>
#include <poll.h>
#include <signal.h>

#include "rvaccel_hw.h"
#include "sharing.h"
#include "client_test.h"

/* A file with a spinning kernel, a blocked one, pinned pages and a pending unbind. */
struct busy_file {
	struct client *client;
	struct stream *spinning;
	struct stream *blocked;
	struct buffer device;
	struct buffer host;
	struct buffer sram;
};

static struct busy_file get_busy(void)
{
	struct client *client = client_open();
	struct busy_file file = {
		.client = client,
		.spinning = stream_create(client, client_cores(client)),
		.blocked = stream_create(client, 1),
		.device = buffer_create(client, MIB, DEVICE),
		.host = buffer_create(client, MIB, HOST),
		.sram = buffer_create(client, MIB, SRAM),
	};

	memset(file.device.data, 1, MIB);
	memset(file.host.data, 1, MIB);
	memset(file.sram.data, 1, MIB);
	MUST(stream_run(file.spinning, op_nop()));
	MUST(stream_submit(file.spinning, op_start(file.spinning, KERNEL_SPIN, NULL, 0)));
	MUST(stream_submit(file.spinning, op_download(allocate(MIB), file.device.address, MIB)));
	MUST(stream_submit(file.blocked, OP_START(file.blocked, KERNEL_INTERRUPT, 1)));
	MUST(vm_unbind(client, file.host.address, MIB));
	return file;
}

static void check_new_file_works(void)
{
	struct client *client = client_open();
	struct stream *stream = stream_create(client, 1);
	struct buffer out = buffer_create(client, 4 * MIB, DEVICE);
	struct buffer sram = buffer_create(client, client_state(client).sram_free, SRAM);

	EXPECT_TRUE(is_filled(out.data, out.size, 0));
	EXPECT_TRUE(is_filled(sram.data, sram.size, 0));
	ASSERT_EQ(0, stream_run(stream, OP_START(stream, KERNEL_STORE, out.address, 5)));
	EXPECT_EQ(5, *(uint64_t *)out.data);
}

CLIENT_TEST(kill_frees_everything)
{
	uint64_t pinned = system_pinned_pages(), buffers = system_buffer_objects();

	for (int round = 0; round < 10; round++) {
		if (!fork()) {
			struct busy_file file = get_busy();

			sleeper_submit(file.blocked);
			sleeper_wait(file.client, file.spinning->timeline, 2);
			raise(SIGKILL);
		}
		ASSERT_EQ(-SIGKILL, process_wait(-1));
	}
	EXPECT_TRUE(COMES_TRUE(system_buffer_objects() == buffers));
	EXPECT_EQ(pinned, system_pinned_pages());
	EXPECT_EQ(client->info.memory_size, client_state(client).memory_free);
	EXPECT_EQ(client->info.sram_size, client_state(client).sram_free);
	EXPECT_EQ(0, client_state(client).queues);
	EXPECT_EQ(0, client_state(client).flags);
	check_new_file_works();
}

static void reset_function(struct client *client)
{
	set_attribute(device_attribute("reset"), "1");
}

/* Claims to have placed more commands than the ring holds. */
static void overrun_commands(struct client *client)
{
	write_register(RVACCEL_REG_COMMAND_DOORBELL, 1U << 31);
}

/* A device that cannot reach memory cannot answer a command. */
static void stall_commands(struct client *client)
{
	int fd = MUST(or_errno(open(device_attribute("config"), O_RDWR)));
	uint16_t command;

	MUST(or_errno(pread(fd, &command, sizeof(command), PCI_COMMAND)));
	command &= ~PCI_COMMAND_MASTER;
	MUST(or_errno(pwrite(fd, &command, sizeof(command), PCI_COMMAND)));
	MUST(bo_close(client, bo_create(client, PAGE, DEVICE)));
}

static void unbind_driver(struct client *client)
{
	set_attribute(DRIVER "unbind", device_pci_name());
}

static void remove_device(struct client *client)
{
	set_attribute(device_attribute("remove"), "1");
}

FIXTURE(loss)
{
	const char *pci_name;
};

FIXTURE_VARIANT(loss)
{
	void (*cause)(struct client *client);
	int error;
};

FIXTURE_VARIANT_ADD(loss, reset){ reset_function, -EIO };
FIXTURE_VARIANT_ADD(loss, fatal_error){ overrun_commands, -EIO };
FIXTURE_VARIANT_ADD(loss, timeout){ stall_commands, -EIO };
SLOW_VARIANT(timeout);
FIXTURE_VARIANT_ADD(loss, unbind){ unbind_driver, -ENODEV };
FIXTURE_VARIANT_ADD(loss, removal){ remove_device, -ENODEV };

FIXTURE_SETUP(loss)
{
	self->pci_name = device_pci_name();
}

NO_TEARDOWN(loss);

static void check_ioctls_fail(struct client *client, int error)
{
	struct drm_rvaccel_state state;
	uint64_t args = 0;

	for (int number = DRM_RVACCEL_BO_CREATE; number <= DRM_RVACCEL_CORE_RESUME; number++)
		EXPECT_EQ(error,
			  client_ioctl(client, DRM_IOWR(DRM_COMMAND_BASE + number, args), &args));

	if (error == -ENODEV) {
		EXPECT_EQ(error,
			  client_query(client, DRM_RVACCEL_QUERY_STATE, &state, sizeof(state)));
	} else {
		EXPECT_EQ(DRM_RVACCEL_STATE_LOST, client_state(client).flags);
	}
}

static void check_timelines_failed(const struct busy_file *file)
{
	const struct rvaccel_timeline *timeline =
		&file->client->timelines[file->spinning->timeline];

	EXPECT_EQ(UINT64_MAX, timeline->value);
	EXPECT_EQ(RVACCEL_ERROR_DEVICE_LOST, rvaccel_point_error(timeline, 2));
}

/* Scribbles through every mapping, and gives up the file. */
static void scribble_and_close(const struct busy_file *file)
{
	const size_t mailboxes = client_cores(file->client) * sizeof(struct rvaccel_mailbox);
	const struct {
		void *data;
		size_t size;
	} mappings[] = {
		{ file->device.data, MIB },	    { file->host.data, MIB },
		{ file->sram.data, MIB },	    { file->spinning->mailboxes, mailboxes },
		{ file->blocked->mailboxes, PAGE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(mappings); i++)
		munmap(memset(mappings[i].data, 0xff, mappings[i].size), mappings[i].size);
	client_close(file->client);
}

TEST_F(loss, ends_everything_and_the_device_comes_back)
{
	uint64_t pinned = system_pinned_pages(), buffers = system_buffer_objects();
	struct busy_file file = get_busy();
	struct client *idle = client_open();
	struct sleeper *sleepers[] = {
		sleeper_wait(file.client, file.spinning->timeline, 2),
		sleeper_submit(file.spinning),
		sleeper_read(file.client, file.spinning->queue),
		sleeper_read(idle, 0),
	};

	variant->cause(file.client);
	for (size_t i = 0; i < ARRAY_SIZE(sleepers); i++)
		EXPECT_EQ(variant->error, sleeper_join(sleepers[i]));
	EXPECT_EQ(POLLHUP, client_poll(file.client, 0));
	check_ioctls_fail(file.client, variant->error);
	check_timelines_failed(&file);
	EXPECT_TRUE(COMES_TRUE(system_pinned_pages() == pinned));

	scribble_and_close(&file);
	client_close(idle);
	if (variant->cause == unbind_driver)
		set_attribute(DRIVER "bind", self->pci_name);
	else if (variant->cause == remove_device)
		set_attribute("/sys/bus/pci/rescan", "1");

	EXPECT_TRUE(COMES_TRUE(system_buffer_objects() == buffers));
	check_new_file_works();
}

static void check_sharing_survives(void (*cause)(struct client *))
{
	struct client *client = client_open();
	struct stream *stream = stream_create_fenced(client, 0);
	struct drm_rvaccel_syncobj done = { .handle = syncobj_create(client, 0) };
	struct foreign_fence foreign = foreign_fence_create(client);
	struct buffer exported = buffer_create(client, MIB, HOST);
	uint32_t imported = MUST(bo_import(client, udmabuf_create(MIB, NULL)));
	int dma_buf = MUST(bo_export(client, exported.handle)), fence;
	struct client *other;
	struct buffer seen;

	setenv("TEST_DEVICE", "1", true);
	other = client_open();
	seen = buffer_import(other, dma_buf, MIB);
	setenv("TEST_DEVICE", "0", true);

	memset(exported.data, 7, MIB);
	MUST(vm_bind(client, imported, 0, PAGE, MIB, READ_WRITE));
	MUST(stream_submit_synced(stream, op_nop(), &foreign.syncobj, &done));
	fence = syncobj_to_sync_file(client, done);

	cause(client);
	EXPECT_EQ(-ENODEV, sync_file_wait(fence));
	EXPECT_GT(0, bo_export(client, imported));
	vgem_fence_signal(&foreign.vgem);
	munmap(exported.data, MIB);
	munmap(stream->mailboxes, PAGE);
	client_close(client);

	/* If the exported pages had been freed, this allocation would clear them. */
	bo_create(other, 32 * MIB, HOST);
	stream = stream_create(other, 0);
	exported = buffer_create(other, MIB, DEVICE);
	ASSERT_EQ(0, stream_run(stream, op_copy(exported.address, seen.address, MIB)));
	EXPECT_TRUE(is_filled(exported.data, MIB, 7));
	EXPECT_EQ(-ENODEV, sync_file_wait(fence));
}

TEST(reset_fails_fences_and_keeps_exported_memory)
{
	check_sharing_survives(reset_function);
}

CLIENT_TEST(reset_keeps_points_that_had_succeeded)
{
	uint32_t timeline = timeline_create(client);

	ASSERT_EQ(0, timeline_signal(client, timeline, 3, 0));
	reset_function(client);
	EXPECT_EQ(RVACCEL_ERROR_NONE, rvaccel_point_error(&client->timelines[timeline], 3));
	EXPECT_EQ(RVACCEL_ERROR_DEVICE_LOST, rvaccel_point_error(&client->timelines[timeline], 4));
}

TEST(lost_file_cannot_reach_a_new_files_memory)
{
	struct client *lost = client_open();
	struct buffer old = buffer_create(lost, MIB, DEVICE), new;

	reset_function(lost);
	new = buffer_create(client_open(), MIB, DEVICE);
	memset(old.data, 1, MIB);
	EXPECT_TRUE(is_filled(new.data, MIB, 0));
}

TEST(sleeper_on_another_device_does_not_hold_up_removal)
{
	const char *name = device_pci_name();
	struct sleeper *sleeper;
	struct client *other;
	uint32_t timeline;

	setenv("TEST_DEVICE", "1", true);
	other = client_open();
	timeline = timeline_create(other);
	sleeper = sleeper_wait(other, timeline, 1);

	set_attribute(DRIVER "unbind", name);
	set_attribute(DRIVER "bind", name);
	ASSERT_EQ(0, timeline_signal(other, timeline, 1, 0));
	EXPECT_EQ(0, sleeper_join(sleeper));
}

TEST(removal_fails_fences_and_keeps_exported_memory)
{
	/* The dma-buf keeps the old device, and its number, until its last user has gone. */
	if (!fork()) {
		check_sharing_survives(remove_device);
		_exit(_metadata->exit_code);
	}
	EXPECT_EQ(0, process_wait(-1));
	EXPECT_TRUE(COMES_TRUE(system_buffer_objects() == 0));
	set_attribute("/sys/bus/pci/rescan", "1");
	check_new_file_works();
}

TEST_HARNESS_MAIN
