// SPDX-License-Identifier: MIT
/* Every way that a file has to name memory or objects, tried on those of another process. */
#include "client_test.h"
#include "sharing.h"
#include "rvaccel_sequence.h"
#include "victim.h"

FIXTURE(other)
{
	struct victim *victim;
	struct client *client;
};

FIXTURE_SETUP(other)
{
	self->victim = victim_start();
	self->client = client_open();
}

NO_TEARDOWN(other);

static bool has_canary(const struct buffer *buffer)
{
	const uint32_t part = (uint32_t)CANARY;

	return memmem(buffer->data, buffer->size, &part, sizeof(part));
}

/* Each of these moves a word, and returns an enum rvaccel_error. */

static int by_kernel(struct stream *stream, uint64_t to, uint64_t from)
{
	return stream_run(stream, OP_START(stream, KERNEL_MOVE, to, from));
}

static int by_copy(struct stream *stream, uint64_t to, uint64_t from)
{
	return stream_run(stream, op_copy(to, from, sizeof(uint64_t)));
}

static uint64_t describe_transfer(struct client *client, uint64_t to, uint64_t from)
{
	const struct buffer table = buffer_create(client, PAGE, HOST);

	*(struct rvaccel_transfer *)table.data = (struct rvaccel_transfer){
		.width = sizeof(uint64_t),
		.height = 1,
		.source = { .address = from, .counts = { 1, 1, 1 } },
		.destination = { .address = to, .counts = { 1, 1, 1 } },
	};
	return table.address;
}

static int run_sequence(struct stream *stream, uint64_t table)
{
	struct drm_rvaccel_op op = op_nop();

	op.type = DRM_RVACCEL_OP_SEQUENCE;
	op.sequence = (struct rvaccel_sequence){ .transfers = table, .transfer_count = 1 };
	return stream_run(stream, op);
}

static int by_sequence(struct stream *stream, uint64_t to, uint64_t from)
{
	return run_sequence(stream, describe_transfer(stream->client, to, from));
}

static int by_cores_sequence(struct stream *stream, uint64_t to, uint64_t from)
{
	const uint64_t table = describe_transfer(stream->client, to, from);

	return stream_run(stream, op_start(stream, KERNEL_TRANSFER, &table, sizeof(table)));
}

static int (*const movers[])(struct stream *stream, uint64_t to, uint64_t from) = {
	by_kernel,
	by_copy,
	by_sequence,
	by_cores_sequence,
};

/* Readies the stream for another try. */
static int recovered(struct stream *stream, int result)
{
	stream_recover(stream);
	return result;
}

#define EXPECT_UNMAPPED(stream, call) EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, recovered(stream, call))

/* A start takes addresses for its code, its stacks and its VMEM's data. */
static void try_starts(struct stream *stream, uint64_t address, uint64_t out)
{
	const struct drm_rvaccel_op reveal = op_start(stream, KERNEL_REVEAL, &out, sizeof(out));
	struct drm_rvaccel_op ops[] = { reveal, reveal, reveal };

	ops[0].start.kernel.entry = address;
	ops[1].start.kernel.stacks = address;
	ops[2].start.kernel.vmem_data = address;
	ops[2].start.kernel.vmem_data_size = ops[2].start.kernel.vmem_used = PAGE;
	for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
		EXPECT_UNMAPPED(stream, stream_run(stream, ops[i]));
}

TEST_F(other, addresses_lead_nowhere)
{
	const struct buffer own = buffer_create(self->client, RVACCEL_VMEM_SIZE, HOST);
	struct stream *stream = stream_create(self->client, 1);
	const struct victim *victim = self->victim;
	const uint64_t addresses[] = {
		victim->buffers[DEVICE].address,
		victim->buffers[HOST].address,
		victim->buffers[SRAM].address,
		victim->buffers[PLACEMENTS].address,
		victim->pinned,
	};

	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		const uint64_t address = addresses[i];

		for (size_t way = 0; way < ARRAY_SIZE(movers); way++) {
			EXPECT_UNMAPPED(stream, movers[way](stream, own.address, address));
			EXPECT_UNMAPPED(stream, movers[way](stream, address, own.address));
		}
		EXPECT_UNMAPPED(stream, stream_run(stream, op_download(allocate(8), address, 8)));
		EXPECT_UNMAPPED(stream, stream_run(stream, op_upload(address, "scrawled", 8)));
		EXPECT_UNMAPPED(stream, stream_run(stream, op_fill(address, 8, "x")));
		EXPECT_UNMAPPED(stream, stream_run(stream, op_timestamp(address)));
		EXPECT_UNMAPPED(stream, run_sequence(stream, address));
		try_starts(stream, address, own.address);
	}
	EXPECT_FALSE(has_canary(&own));
	EXPECT_TRUE(victim_is_unharmed(self->victim));
}

/* Both processes' translations of one address are in use at the same time. */
TEST_F(other, addresses_are_this_files_own_once_it_binds_them)
{
	const struct buffer own = buffer_create(self->client, PAGE, HOST);
	struct stream *stream = stream_create(self->client, 1);
	uint64_t *words = own.data;

	words[0] = SCRAWL;
	for (uint32_t i = 0; i <= PLACEMENTS; i++) {
		const uint64_t address = self->victim->buffers[i].address;

		ASSERT_EQ(0, vm_bind(self->client, bo_create(self->client, PAGE, i % PLACEMENTS), 0,
				     address, PAGE, READ_WRITE));
		for (size_t way = 0; way < ARRAY_SIZE(movers); way++) {
			ASSERT_EQ(0, movers[way](stream, own.address + 8, address + 8 * way));
			EXPECT_EQ(0, words[1]);
			ASSERT_EQ(0, movers[way](stream, address + 8 * way, own.address));
			ASSERT_EQ(0, movers[way](stream, own.address + 8, address + 8 * way));
			EXPECT_EQ(SCRAWL, words[1]);
		}
	}
	EXPECT_TRUE(victim_is_unharmed(self->victim));
}

/* Buffers lie side by side in each memory, and cores' VMEM and stacks side by side in the device. */
TEST_F(other, memory_is_not_just_beyond_this_files)
{
	const uint64_t top = RVACCEL_APERTURE_STACK + RVACCEL_STACK_TOP;
	const uint64_t apertures[] = {
		RVACCEL_APERTURE_VMEM - 8,
		RVACCEL_APERTURE_VMEM + RVACCEL_VMEM_SIZE,
		RVACCEL_APERTURE_ARGS + 2 * PAGE,
		top,
		top - PAGE - 8,
		top + RVACCEL_STACK_STRIDE - 8,
	};
	const struct buffer own = buffer_create(self->client, PAGE, HOST);
	struct stream *stream = stream_create(self->client, 1);
	uint64_t addresses[ARRAY_SIZE(apertures) + 2 * PLACEMENTS], *next = addresses;

	for (uint32_t placement = 0; placement < PLACEMENTS; placement++) {
		const struct buffer buffer = buffer_create(self->client, MIB, placement);

		*next++ = buffer.address - 8;
		*next++ = buffer.address + MIB;
		EXPECT_EQ(-EINVAL,
			  vm_bind(self->client, buffer.handle, PAGE, PAGE, MIB, READ_WRITE));
		EXPECT_EQ(-EINVAL, client_mmap(self->client, bo_offset(self->client, buffer.handle),
					       MIB + PAGE, PROT_READ, MAP_SHARED));
	}
	memcpy(next, apertures, sizeof(apertures));

	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		for (size_t way = 0; way < ARRAY_SIZE(movers); way++) {
			EXPECT_LT(0, recovered(stream,
					       movers[way](stream, own.address, addresses[i])));
			EXPECT_LT(0, recovered(stream,
					       movers[way](stream, addresses[i], own.address)));
		}
	}
	EXPECT_FALSE(has_canary(&own));
	EXPECT_TRUE(victim_is_unharmed(self->victim));
}

TEST_F(other, handles_and_mappings_are_refused)
{
	const struct victim *victim = self->victim;
	struct client *client = self->client;
	struct drm_rvaccel_event event;
	struct stream stolen = { client, victim->queue, victim->timeline };

	for (uint32_t i = 0; i <= PLACEMENTS; i++) {
		const struct buffer *buffer = &victim->buffers[i];
		struct drm_rvaccel_bo_mmap_offset offset = { .handle = buffer->handle };

		EXPECT_EQ(-ENOENT, vm_bind(client, buffer->handle, 0, GIB, PAGE, READ_WRITE));
		EXPECT_EQ(-ENOENT, vm_unbind(client, buffer->address, buffer->size));
		EXPECT_EQ(-ENOENT, TRY(client, BO_MMAP_OFFSET, &offset));
		EXPECT_EQ(-ENOENT, bo_export(client, buffer->handle));
		EXPECT_EQ(-EINVAL, bo_close(client, buffer->handle));
		EXPECT_EQ(-EACCES, client_mmap(client, victim->mmap_offsets[i], PAGE, PROT_READ,
					       MAP_SHARED));
	}
	EXPECT_EQ(-EACCES,
		  client_mmap(client, victim->timelines_offset, PAGE, PROT_READ, MAP_SHARED));
	EXPECT_EQ(-EACCES,
		  client_mmap(client, victim->mailboxes_offset, PAGE, PROT_READ, MAP_SHARED));

	EXPECT_EQ(-ENOENT, stream_submit(&stolen, op_nop()));
	EXPECT_EQ(-ENOENT, queue_abort(client, victim->queue));
	EXPECT_EQ(-ENOENT, queue_destroy(client, victim->queue));
	EXPECT_EQ(-ENOENT, core_resume(client, victim->queue, 0));
	EXPECT_EQ(-ENOENT, read_events(client, victim->queue, &event, 1, 0));
	EXPECT_EQ(-ENOENT, timeline_signal(client, victim->timeline, 9, DRM_RVACCEL_SIGNAL_FAILED));
	EXPECT_EQ(-ENOENT, timeline_destroy(client, victim->timeline));
	EXPECT_TRUE(victim_is_unharmed(self->victim));
}

static void expect_clean_cores(struct client *client)
{
	const uint32_t cores = 2 * VICTIM_CORES;
	const struct exhibit exhibit = exhibit_create(client, cores);
	struct stream *stream = exhibit.stream;

	memset(exhibit.vmem.data, 1, exhibit.vmem.size);
	ASSERT_EQ(0, stream_run(stream, OP_START(stream, KERNEL_REVEAL, exhibit.vmem.address)));
	EXPECT_TRUE(is_filled(exhibit.vmem.data, exhibit.vmem.size, 0));
	EXPECT_TRUE(is_filled(stream->mailboxes, cores * sizeof(*stream->mailboxes), 0));
	EXPECT_FALSE(is_filled(exhibit.stacks.data, exhibit.stacks.size, 0));
	EXPECT_FALSE(has_canary(&exhibit.stacks));
}

TEST_F(other, cores_show_nothing_while_it_runs_or_after_it_has_gone)
{
	const struct exhibit scrawler = exhibit_create(self->client, 2 * VICTIM_CORES);

	expect_clean_cores(self->client);
	exhibit_plant(&scrawler, SCRAWL);
	ASSERT_EQ(0, exhibit_release(&scrawler));
	EXPECT_FALSE(has_canary(&scrawler.stacks));
	EXPECT_TRUE(victim_is_unharmed(self->victim));

	/* A new file gets the numbers that the victim's space and queue had on the device. */
	expect_clean_cores(client_open());
}

/* Takes all free DRAM or SRAM. For host memory, Linux hands out what was freed last. */
static struct buffer take_free_memory(struct client *client, uint32_t placement)
{
	const struct drm_rvaccel_state state = client_state(client);
	const uint64_t sizes[] = {
		[DEVICE] = state.memory_free,
		[HOST] = 16 * VICTIM_BUFFER_SIZE,
		[SRAM] = state.sram_free,
	};

	return buffer_create(client, sizes[placement], placement);
}

static void expect_free_memory_is_zero(struct client *client)
{
	ASSERT_TRUE(COMES_TRUE(client_state(client).memory_free == client->info.memory_size));
	for (uint32_t placement = 0; placement < PLACEMENTS; placement++) {
		const struct buffer buffer = take_free_memory(client, placement);

		EXPECT_TRUE(is_filled(buffer.data, buffer.size, 0));
	}
}

TEST_F(other, memory_is_zero_after_it_exits)
{
	ASSERT_TRUE(victim_is_unharmed(self->victim));
	expect_free_memory_is_zero(self->client);
}

TEST_F(other, memory_is_zero_after_it_is_killed)
{
	kill(self->victim->pid, SIGKILL);
	ASSERT_FALSE(victim_is_unharmed(self->victim));
	expect_free_memory_is_zero(self->client);
}

/* The kernel writes all over the free memory, so the victim gets some of that. */
TEST(a_running_kernel_loses_memory_that_is_freed_under_it)
{
	for (uint32_t placement = 0; placement < PLACEMENTS; placement++) {
		struct client *client = client_open();
		struct stream *stream = stream_create(client, 1);
		const struct buffer freed = take_free_memory(client, placement);
		struct victim *victim;

		ASSERT_EQ(0, stream_submit(stream, OP_START(stream, KERNEL_HAMMER, freed.address,
							    SCRAWL, freed.size)));
		ASSERT_TRUE(COMES_TRUE(*(volatile uint64_t *)freed.data == SCRAWL));
		buffer_orphan(client, &freed);
		ASSERT_EQ(0, vm_unbind_after(client, freed.address, freed.size, NULL, 0));

		victim = victim_start();
		EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, stream_finish(stream));
		EXPECT_EQ(-ENOENT,
			  vm_bind(client, freed.handle, 0, freed.address, PAGE, READ_WRITE));
		EXPECT_TRUE(victim_is_unharmed(victim));
	}
}

CLIENT_TEST(mappings_that_outlive_their_handles_and_file_reach_nobody_else)
{
	struct stream *stream = stream_create(client, VICTIM_CORES);
	struct buffer buffers[PLACEMENTS];
	struct victim *victim;

	for (uint32_t placement = 0; placement < PLACEMENTS; placement++) {
		buffers[placement] = buffer_create(client, VICTIM_BUFFER_SIZE, placement);
		ASSERT_EQ(0, vm_unbind(client, buffers[placement].address, VICTIM_BUFFER_SIZE));
		ASSERT_EQ(0, bo_close(client, buffers[placement].handle));
	}
	ASSERT_EQ(0, queue_destroy(client, stream->queue));
	client_close(client);

	victim = victim_start();
	for (uint32_t placement = 0; placement < PLACEMENTS; placement++) {
		EXPECT_FALSE(has_canary(&buffers[placement]));
		memset(buffers[placement].data, 1, VICTIM_BUFFER_SIZE);
	}
	EXPECT_TRUE(is_filled(stream->mailboxes, PAGE, 0));
	memset(stream->mailboxes, 1, PAGE);
	EXPECT_TRUE(victim_is_unharmed(victim));
}

TEST_HARNESS_MAIN
