// SPDX-License-Identifier: MIT
/* Address spaces, and when an unbind takes effect. */
#include "client_test.h"

FIXTURE(vm)
{
	struct client *client;
	struct stream *stream;
	struct buffer buffer;
	struct buffer scratch;
};

FIXTURE_SETUP(vm)
{
	self->client = client_open();
	self->stream = stream_create(self->client, 0);
	self->buffer = buffer_create(self->client, PAGE, DEVICE);
	self->scratch = buffer_create(self->client, PAGE, HOST);
	memset(self->buffer.data, 0x5a, PAGE);
}

NO_TEARDOWN(vm);

/* Reads a byte on a queue of its own, and returns the outcome. */
static int probe(FIXTURE_DATA(vm) * self, uint64_t address)
{
	return stream_run(stream_create(self->client, 0),
			  op_copy(self->scratch.address, address, 1));
}

static int rebind(FIXTURE_DATA(vm) * self)
{
	return vm_bind(self->client, self->scratch.handle, 0, self->buffer.address, PAGE,
		       READ_WRITE);
}

TEST_F(vm, binding_keeps_its_buffer_alive)
{
	buffer_orphan(self->client, &self->buffer);
	EXPECT_EQ(self->client->info.memory_size - PAGE, client_state(self->client).memory_free);
	ASSERT_EQ(0, probe(self, self->buffer.address));
	EXPECT_EQ(0x5a, *(uint8_t *)self->scratch.data);

	ASSERT_EQ(0, vm_unbind(self->client, self->buffer.address, PAGE));
	EXPECT_EQ(self->client->info.memory_size, client_state(self->client).memory_free);
}

TEST_F(vm, state_counts_the_unbinds_that_wait_in_any_file)
{
	struct client *other = client_open();
	const uint32_t gate = stream_block(self->stream);
	struct buffer second = buffer_create(self->client, 2 * PAGE, DEVICE);
	struct drm_rvaccel_state state;

	ASSERT_EQ(0, vm_unbind(self->client, self->buffer.address, PAGE));
	ASSERT_EQ(0, vm_unbind(self->client, second.address, 2 * PAGE));
	ASSERT_EQ(0, vm_unbind(self->client, self->scratch.address, PAGE));
	state = client_state(other);
	EXPECT_TRUE(state.memory_unbinds.count == 2 && state.memory_unbinds.size == 3 * PAGE);
	EXPECT_TRUE(state.host_unbinds.count == 1 && state.host_unbinds.size == PAGE);
	EXPECT_TRUE(!state.sram_unbinds.count && !state.sram_unbinds.size);

	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));
	ASSERT_EQ(0, stream_finish(self->stream));
	state = client_state(other);
	EXPECT_TRUE(!state.memory_unbinds.count && !state.memory_unbinds.size);
	EXPECT_TRUE(!state.host_unbinds.count && !state.host_unbinds.size);
}

TEST_F(vm, first_and_last_pages_can_be_bound)
{
	const uint64_t last = (1ULL << RVACCEL_ADDRESS_BITS) - PAGE;

	ASSERT_EQ(0, vm_bind(self->client, self->buffer.handle, 0, PAGE, PAGE, READ_WRITE));
	ASSERT_EQ(0, vm_bind(self->client, self->scratch.handle, 0, last, PAGE, READ_WRITE));
	ASSERT_EQ(0, stream_run(self->stream, op_copy(last, PAGE, PAGE)));
	EXPECT_TRUE(is_filled(self->scratch.data, PAGE, 0x5a));
}

TEST_F(vm, huge_buffer_is_reached_throughout)
{
	struct buffer huge = buffer_create(self->client, 2 * GIB + 2 * MIB + PAGE, DEVICE);

	for (uint64_t end = huge.size; end > GIB / 3; end -= GIB / 3) {
		ASSERT_EQ(0, stream_run(self->stream,
					op_copy(huge.address + end - 1, self->buffer.address, 1)));
		EXPECT_EQ(0x5a, ((uint8_t *)huge.data)[end - 1]);
	}
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, probe(self, huge.address + huge.size));
}

TEST_F(vm, read_only_binding_cannot_be_written)
{
	uint64_t address = vm_reserve(self->client, PAGE);

	ASSERT_EQ(0, vm_bind(self->client, self->buffer.handle, 0, address, PAGE,
			     RVACCEL_ACCESS_READ));
	EXPECT_EQ(0, probe(self, address));
	EXPECT_EQ(RVACCEL_ERROR_PROTECTION,
		  stream_run(self->stream, op_copy(address, self->scratch.address + 1, 1)));
	EXPECT_TRUE(is_filled(self->buffer.data, PAGE, 0x5a));
}

TEST_F(vm, data_cannot_be_executed)
{
	struct stream *group = stream_create(self->client, 1);
	struct drm_rvaccel_op op = op_start(group, 0, NULL, 0);

	op.start.kernel.entry = self->buffer.address;
	EXPECT_EQ(RVACCEL_ERROR_PROTECTION, stream_run(group, op));
}

TEST_F(vm, another_file_has_another_space)
{
	uint8_t byte;

	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, stream_run(stream_create(client_open(), 0),
						     op_download(&byte, self->buffer.address, 1)));
}

TEST_F(vm, unbind_spares_the_neighbours)
{
	uint64_t address = self->buffer.address;

	for (int page = 1; page < 3; page++)
		ASSERT_EQ(0, vm_bind(self->client, self->buffer.handle, 0, address + page * PAGE,
				     PAGE, READ_WRITE));
	ASSERT_EQ(0, vm_unbind(self->client, address + PAGE, PAGE));
	EXPECT_EQ(0, probe(self, address + PAGE - 1));
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, probe(self, address + PAGE));
	EXPECT_EQ(0, probe(self, address + 2 * PAGE));
}

TEST_F(vm, unbind_is_done_on_return_once_work_is_seen_to_end)
{
	for (int round = 0; round < 200; round++) {
		ASSERT_EQ(0, stream_submit(self->stream, op_nop()));
		while (timeline_value(self->client, self->stream->timeline) < self->stream->last)
			sched_yield();
		ASSERT_EQ(0, vm_unbind(self->client, self->buffer.address, PAGE));
		ASSERT_EQ(0, rebind(self));
	}
}

TEST_F(vm, unbind_waits_for_submitted_work)
{
	uint32_t gate = stream_block(self->stream);

	ASSERT_EQ(0, stream_submit(self->stream,
				   op_copy(self->scratch.address, self->buffer.address, PAGE)));
	buffer_orphan(self->client, &self->buffer);
	ASSERT_EQ(0, vm_unbind(self->client, self->buffer.address, PAGE));
	EXPECT_EQ(-EBUSY, rebind(self));
	EXPECT_EQ(-ENOENT, vm_unbind(self->client, self->buffer.address, PAGE));

	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));
	ASSERT_EQ(0, stream_finish(self->stream));
	EXPECT_TRUE(is_filled(self->scratch.data, PAGE, 0x5a));
	EXPECT_EQ(0, rebind(self));
}

TEST_F(vm, unbind_does_not_wait_for_later_work)
{
	uint32_t gate = stream_block(self->stream);

	ASSERT_EQ(0, vm_unbind(self->client, self->buffer.address, PAGE));
	stream_block(self->stream);
	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));
	ASSERT_EQ(0, timeline_wait(self->client, self->stream->timeline, 1, patience()));
	EXPECT_EQ(0, rebind(self));
}

TEST_F(vm, unbind_finishes_without_help)
{
	const char *usage = enter_cgroup("max");
	struct buffer big = buffer_create(self->client, 16 * MIB, HOST);
	uint32_t gate = stream_block(self->stream);

	buffer_orphan(self->client, &big);
	ASSERT_EQ(0, vm_unbind(self->client, big.address, big.size));
	EXPECT_LE(big.size, read_number(usage, ""));
	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));
	EXPECT_TRUE(COMES_TRUE(read_number(usage, "") < big.size));
}

TEST_F(vm, unbind_stops_waiting_for_a_destroyed_queue)
{
	stream_block(self->stream);
	ASSERT_EQ(0, vm_unbind(self->client, self->buffer.address, PAGE));
	ASSERT_EQ(0, queue_destroy(self->client, self->stream->queue));
	EXPECT_EQ(0, rebind(self));
}

TEST_F(vm, unbind_after_no_points_ignores_work)
{
	stream_block(self->stream);
	ASSERT_EQ(0, vm_unbind_after(self->client, self->buffer.address, PAGE, NULL, 0));
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, probe(self, self->buffer.address));
}

TEST_F(vm, unbind_waits_for_every_point_even_failed_ones)
{
	uint32_t first = timeline_create(self->client), second = timeline_create(self->client);
	struct drm_rvaccel_point points[] = { POINT(first, 1), POINT(second, 2) };

	ASSERT_EQ(0, vm_unbind_after(self->client, self->buffer.address, PAGE, points, 2));
	ASSERT_EQ(0, timeline_signal(self->client, first, 1, 0));
	ASSERT_EQ(0, timeline_signal(self->client, second, 1, 0));
	EXPECT_EQ(-EBUSY, rebind(self));
	EXPECT_EQ(0, probe(self, self->buffer.address));

	ASSERT_EQ(0, timeline_signal(self->client, second, 2, DRM_RVACCEL_SIGNAL_FAILED));
	EXPECT_EQ(0, rebind(self));
}

TEST_F(vm, unbind_waits_for_a_destroyed_timeline_while_work_can_signal_it)
{
	uint32_t gate = stream_block(self->stream);
	struct drm_rvaccel_point point = POINT(self->stream->timeline, 1000);

	ASSERT_EQ(0, vm_unbind_after(self->client, self->buffer.address, PAGE, &point, 1));
	ASSERT_EQ(0, timeline_destroy(self->client, self->stream->timeline));
	EXPECT_EQ(-EBUSY, rebind(self));

	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));
	EXPECT_TRUE(COMES_TRUE(rebind(self) == 0));
}

TEST_F(vm, live_binding_outranks_a_pending_one)
{
	uint32_t handle = bo_create(self->client, 2 * PAGE, DEVICE);
	uint64_t address = self->buffer.address;

	ASSERT_EQ(0, vm_bind(self->client, handle, 0, address + PAGE, PAGE, READ_WRITE));
	stream_block(self->stream);
	ASSERT_EQ(0, vm_unbind(self->client, address, PAGE));
	EXPECT_EQ(-EEXIST, vm_bind(self->client, handle, 0, address, 2 * PAGE, READ_WRITE));
}

TEST_F(vm, large_pages_need_few_tables)
{
	uint32_t handle = bo_create(self->client, 2 * GIB, DEVICE);
	const char *usage = enter_cgroup("max");
	uint64_t before = read_number(usage, "");

	/* Small pages would take 4 MiB of tables. */
	ASSERT_EQ(0, vm_bind(self->client, handle, 0, 64 * GIB + 2 * MIB, 2 * GIB, READ_WRITE));
	EXPECT_GT(before + MIB, read_number(usage, ""));
}

TEST_F(vm, empty_tables_are_freed)
{
	enter_cgroup("4M");
	/* Each round needs two new tables, and all of them would not fit. */
	for (uint64_t address = 64 * GIB; address < 1064 * GIB; address += GIB) {
		ASSERT_EQ(0,
			  vm_bind(self->client, self->buffer.handle, 0, address, PAGE, READ_WRITE));
		ASSERT_EQ(0, vm_unbind(self->client, address, PAGE));
	}
}

TEST_F(vm, bind_without_memory_for_tables_leaves_nothing)
{
	uint32_t handle = bo_create(self->client, 3 * GIB, DEVICE);
	const uint64_t address = 64 * GIB + PAGE;

	enter_cgroup("4M");
	ASSERT_EQ(-ENOMEM, vm_bind(self->client, handle, 0, address, 3 * GIB, READ_WRITE));
	EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, probe(self, address));
	EXPECT_EQ(0, vm_bind(self->client, handle, 0, address, PAGE, READ_WRITE));
}

TEST_HARNESS_MAIN
