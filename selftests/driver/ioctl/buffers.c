// SPDX-License-Identifier: MIT
/* Buffers in each placement, and what the device sees of them. It runs on every kind of guest. */
#include "client_test.h"

STREAM_FIXTURE(buffer, client_cores(self->client), 0);

FIXTURE_VARIANT(buffer)
{
	uint32_t placement;
	uint64_t large; /* a size of which two buffers fit, with some pages more */
};

FIXTURE_VARIANT_ADD(buffer, device){ DEVICE, 4 * MIB };
FIXTURE_VARIANT_ADD(buffer, host){ HOST, 4 * MIB };
FIXTURE_VARIANT_ADD(buffer, sram){ SRAM, MIB };

TEST_F(buffer, size_is_rounded_up)
{
	struct drm_rvaccel_bo_create args = { .size = PAGE + 1, .placement = variant->placement };

	ASSERT_EQ(0, TRY(self->client, BO_CREATE, &args));
	EXPECT_EQ(2 * PAGE, args.size);
}

TEST_F(buffer, starts_as_zeroes_after_another_owner)
{
	const uint64_t size = 2 * MIB + 3 * PAGE;

	for (int owner = 0; owner < 3; owner++) {
		struct client *client = client_open();
		struct buffer buffer = buffer_create(client, size, variant->placement);

		EXPECT_TRUE(is_filled(buffer.data, size, 0));
		memset(buffer.data, 0xa5, size);
		munmap(buffer.data, size);
		client_close(client);
	}
}

TEST_F(buffer, mappings_share_memory_and_outlive_the_handle)
{
	uint32_t handle = bo_create(self->client, PAGE, variant->placement);
	volatile uint32_t *first = bo_map(self->client, handle, PAGE);
	volatile uint32_t *second = bo_map(self->client, handle, PAGE);

	ASSERT_EQ(0, bo_close(self->client, handle));
	first[7] = 42;
	EXPECT_EQ(42, second[7]);
}

TEST_F(buffer, private_and_oversized_mappings_are_refused)
{
	uint64_t offset =
		bo_offset(self->client, bo_create(self->client, PAGE, variant->placement));

	EXPECT_EQ(-EINVAL, client_mmap(self->client, offset, PAGE, PROT_READ, MAP_PRIVATE));
	EXPECT_EQ(-EINVAL, client_mmap(self->client, offset, 2 * PAGE, PROT_READ, MAP_SHARED));
}

TEST_F(buffer, copies_to_and_from_the_other_placement)
{
	const uint64_t size = variant->large + 5 * PAGE;
	struct buffer from = buffer_create(self->client, size, variant->placement);
	struct buffer via =
		buffer_create(self->client, size, variant->placement == HOST ? DEVICE : HOST);
	struct buffer to = buffer_create(self->client, size, variant->placement);

	fill_random(from.data, size, 1);
	ASSERT_EQ(0, stream_submit(self->stream, op_copy(via.address, from.address, size)));
	ASSERT_EQ(0, stream_run(self->stream, op_copy(to.address, via.address, size)));
	EXPECT_EQ(0, memcmp(from.data, via.data, size));
	EXPECT_EQ(0, memcmp(from.data, to.data, size));
}

TEST_F(buffer, shows_what_every_core_stored)
{
	struct buffer out = buffer_create(self->client, PAGE, variant->placement);
	const uint64_t *words = out.data;

	ASSERT_EQ(0, stream_run(self->stream,
				OP_START(self->stream, KERNEL_STORE, out.address, 1000)));
	for (uint32_t core = 0; core < client_cores(self->client); core++)
		EXPECT_EQ(1000 + core, words[core]);
	EXPECT_EQ(0, words[client_cores(self->client)]);
}

/* The address, the offset or neither is aligned for large pages. */
TEST_F(buffer, binds_at_any_alignment)
{
	static const uint64_t shifts[][2] = { { 0, PAGE }, { PAGE, 0 }, { 3 * PAGE, 3 * PAGE } };
	const uint64_t size = variant->large;
	struct buffer from = buffer_create(self->client, size + 3 * PAGE, variant->placement);
	struct buffer to = buffer_create(self->client, size, HOST);

	fill_random(from.data, from.size, 2);
	for (size_t i = 0; i < ARRAY_SIZE(shifts); i++) {
		uint64_t address = vm_reserve(self->client, size) + shifts[i][0];
		uint64_t offset = shifts[i][1];

		ASSERT_EQ(0, vm_bind(self->client, from.handle, offset, address, size, READ_WRITE));
		ASSERT_EQ(0, stream_run(self->stream, op_copy(to.address, address, size)));
		EXPECT_EQ(0, memcmp(to.data, (char *)from.data + offset, size));
	}
}

TEST_F(buffer, rebinding_reaches_the_new_buffer)
{
	struct buffer old = buffer_create(self->client, PAGE, variant->placement);
	struct buffer new = buffer_create(self->client, PAGE, variant->placement);
	uint64_t args[] = { old.address, 1 };
	struct drm_rvaccel_op store = op_start(self->stream, KERNEL_STORE, args, sizeof(args));

	ASSERT_EQ(0, stream_run(self->stream, store));
	ASSERT_EQ(0, vm_unbind(self->client, old.address, PAGE));
	ASSERT_EQ(0, vm_bind(self->client, new.handle, 0, old.address, PAGE, READ_WRITE));
	args[1] = 2;
	ASSERT_EQ(0, stream_run(self->stream, store));
	EXPECT_EQ(1, *(uint64_t *)old.data);
	EXPECT_EQ(2, *(uint64_t *)new.data);
}

TEST_HARNESS_MAIN
