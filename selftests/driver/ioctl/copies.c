// SPDX-License-Identifier: MIT
/* Copies to and from the caller's own pages. It runs on every guest whose DMA does not bounce. */
#include "client_test.h"

#define GUARD 0xee

STREAM_FIXTURE(copy, 0, self->client->info.max_user_copy);

static const size_t offsets[] = { 0, 1, 63, 4095 };
static const size_t sizes[] = { 0, 1, 4096, 4097, 16 * MIB + 1 };

/* Copies between every offset and size, with a page of guard on each side of the destination. */
static void check_ranges(FIXTURE_DATA(copy) * self, bool upload)
{
	const size_t span = 17 * MIB;
	uint8_t *user = allocate(span);
	uint8_t *from = upload ? user : self->buffer.data, *to = upload ? self->buffer.data : user;

	fill_random(from, span, 3);
	for (size_t i = 0; i < ARRAY_SIZE(offsets) * ARRAY_SIZE(sizes); i++) {
		size_t at = PAGE + offsets[i % ARRAY_SIZE(offsets)],
		       size = sizes[i / ARRAY_SIZE(offsets)];
		size_t device_at = at + 7, to_at = upload ? device_at : at;
		uint64_t address = self->buffer.address + device_at;

		memset(to + to_at - PAGE, GUARD, size + 2 * PAGE);
		ASSERT_EQ(0,
			  stream_run(self->stream, upload ? op_upload(address, user + at, size) :
							    op_download(user + at, address, size)));
		EXPECT_EQ(0, memcmp(to + to_at, from + (upload ? at : device_at), size))
		TH_LOG("%zu bytes at offset %zu", size, at);
		EXPECT_TRUE(is_filled(to + to_at - PAGE, PAGE, GUARD));
		EXPECT_TRUE(is_filled(to + to_at + size, PAGE, GUARD));
	}
}

TEST_F(copy, uploads_any_range)
{
	check_ranges(self, true);
}

TEST_F(copy, downloads_any_range)
{
	check_ranges(self, false);
}

/* Pages that are touched out of order do not follow each other in memory. */
static uint8_t *allocate_scattered(size_t size)
{
	uint8_t *data = allocate(size);

	MUST(or_errno(madvise(data, size, MADV_NOHUGEPAGE)));
	for (size_t first = 0; first < 2 * PAGE; first += PAGE)
		for (size_t at = first; at < size; at += 2 * PAGE)
			data[at] = 1;
	return data;
}

TEST_F(copy, moves_the_most_it_allows_through_scattered_pages)
{
	const size_t size = self->client->info.max_user_copy;
	uint8_t *data = allocate_scattered(size + PAGE) + 1;

	fill_random(data, size, 4);
	ASSERT_EQ(0, stream_run(self->stream, op_upload(self->buffer.address, data, size)));
	EXPECT_EQ(0, memcmp(data, self->buffer.data, size));
}

/* A block of the driver's lists holds 255 segments. */
TEST_F(copy, lists_work_on_both_sides_of_a_blocks_end)
{
	const size_t pages[] = { 1, 2, 3, 254, 255, 256, 257, 509, 510, 511, 512 };
	uint8_t *data = allocate_scattered(512 * PAGE);

	for (size_t i = 0; i < ARRAY_SIZE(pages); i++) {
		const size_t size = pages[i] * PAGE;

		fill_random(self->buffer.data, size, size);
		ASSERT_EQ(0,
			  stream_run(self->stream, op_download(data, self->buffer.address, size)));
		ASSERT_EQ(0, memcmp(data, self->buffer.data, size));
	}
}

TEST_F(copy, uploads_from_read_only_memory)
{
	static const char text[] = "constant";

	ASSERT_EQ(0, stream_run(self->stream, op_upload(self->buffer.address, text, sizeof(text))));
	EXPECT_STREQ(text, self->buffer.data);
}

TEST_F(copy, more_than_three_rings_hold_complete)
{
	const uint32_t count = 3 * self->client->info.ring_size + 1;
	uint32_t *words = allocate(count * sizeof(*words));

	fill_random(words, count * sizeof(*words), 5);
	for (uint32_t i = 0; i < count; i++)
		ASSERT_EQ(0, stream_submit(self->stream,
					   op_upload(self->buffer.address + i * sizeof(*words),
						     &words[i], sizeof(*words))));
	ASSERT_EQ(0, stream_finish(self->stream));
	EXPECT_EQ(0, memcmp(words, self->buffer.data, count * sizeof(*words)));
}

TEST_F(copy, pins_until_it_completes)
{
	uint32_t gate = stream_block(self->stream);
	uint8_t *data = memset(allocate(4 * PAGE), 7, 4 * PAGE);

	ASSERT_EQ(0,
		  stream_submit(self->stream, op_upload(self->buffer.address, data + 1, 2 * PAGE)));
	EXPECT_EQ(3 * PAGE, pinned_bytes());
	munmap(data, 4 * PAGE);

	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));
	EXPECT_TRUE(COMES_TRUE(!pinned_bytes()));
	EXPECT_TRUE(is_filled(self->buffer.data, 2 * PAGE, 7));
}

TEST_F(copy, abort_unpins)
{
	stream_block(self->stream);
	ASSERT_EQ(0, stream_submit(self->stream,
				   op_download(allocate(MIB), self->buffer.address, MIB)));
	ASSERT_EQ(0, queue_abort(self->client, self->stream->queue));
	EXPECT_TRUE(COMES_TRUE(!pinned_bytes()));
}

TEST_F(copy, memlock_limit_counts_only_copies_in_flight)
{
	const size_t limit = 16 * PAGE;
	struct drm_rvaccel_op upload = op_upload(self->buffer.address, allocate(limit), limit);
	uint32_t gate = stream_block(self->stream);

	limit_locked_memory(limit);
	become_user();
	ASSERT_EQ(0, stream_submit(self->stream, upload));
	EXPECT_EQ(-ENOMEM, stream_submit(self->stream, upload));
	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));

	for (int round = 0; round < 200; round++) {
		while (timeline_value(self->client, self->stream->timeline) < self->stream->last)
			sched_yield();
		ASSERT_EQ(0, stream_submit(self->stream, upload));
	}
}

TEST_F(copy, fork_leaves_the_parent_its_data)
{
	uint32_t gate = stream_block(self->stream);
	uint8_t *data = allocate(PAGE);

	memset(self->buffer.data, 9, PAGE);
	ASSERT_EQ(0,
		  stream_submit(self->stream, op_download(data, self->buffer.address, PAGE / 2)));
	if (!fork())
		_exit(stream_finish(self->stream) || !is_filled(data, PAGE, 0));

	/* This would move the parent off the pinned page, if the child had been left sharing it. */
	data[PAGE - 1] = 1;
	ASSERT_EQ(0, timeline_signal(self->client, gate, 1, 0));
	ASSERT_EQ(0, stream_finish(self->stream));
	EXPECT_TRUE(is_filled(data, PAGE / 2, 9));
	EXPECT_EQ(0, process_wait(-1));
}

TEST_HARNESS_MAIN
