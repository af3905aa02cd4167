// SPDX-License-Identifier: MIT
/* Copies and fills of plain ranges, buffered transfers and reference counts. Needs two devices. */
#include "capabilities.h"
#include "stream_rig.h"

STAGE_FIXTURE(copy);

static uint64_t allocate(struct rig *rig, size_t size)
{
	return accel_buffer_address(rig_buffer(rig, size, ACCEL_MEM_DEVICE));
}

TEST_F(copy, every_kind_stated_and_inferred)
{
	const size_t size = 100003;
	const uint64_t first = allocate(rig, size);
	const uint64_t second = allocate(rig, size);

	for (int stated = 0; stated <= 1; stated++) {
		uint8_t *source = random_bytes(size, stated), *back = malloc(size),
			*last = malloc(size);

		ASSERT_OK(accel_copy(first, ACCEL_HOST(source), size,
				     stated * ACCEL_COPY_HOST_TO_DEVICE));
		ASSERT_OK(accel_copy(second, first, size, stated * ACCEL_COPY_DEVICE_TO_DEVICE));
		ASSERT_OK(accel_copy(ACCEL_HOST(back), second, size,
				     stated * ACCEL_COPY_DEVICE_TO_HOST));
		ASSERT_OK(accel_copy(ACCEL_HOST(last), ACCEL_HOST(back), size,
				     stated * ACCEL_COPY_HOST_TO_HOST));
		EXPECT_EQ(0, memcmp(last, source, size));
	}
}

TEST_F(copy, bad_addresses_and_kinds_are_refused)
{
	struct accel_buffer *freed = rig_buffer(rig, 16, ACCEL_MEM_DEVICE);
	const uint64_t device = allocate(rig, 16), gone = accel_buffer_address(freed);
	char bytes[32] = "";
	const uint64_t host = ACCEL_HOST(bytes);

	accel_buffer_free(freed);
	EXPECT_ERROR(EINVAL, "device address as its destination",
		     accel_copy(host, device, 1, ACCEL_COPY_HOST_TO_DEVICE));
	EXPECT_ERROR(EINVAL, "host pointer as its source",
		     accel_copy(host, device, 1, ACCEL_COPY_HOST_TO_HOST));
	EXPECT_ERROR(EINVAL, "kind of copy 9", accel_copy(host, device, 1, 9));
	EXPECT_ERROR(ENOENT, "no buffer", accel_copy(host, gone, 1, 0));
	EXPECT_ERROR(ERANGE, "16 bytes at offset 1", accel_copy(host, device + 1, 16, 0));
	EXPECT_ERROR(ERANGE, "last address", accel_copy(host, device, SIZE_MAX, 0));
	EXPECT_ERROR(EACCES, "written",
		     accel_copy(accel_program_address(rig->program), host, 1, 0));
	EXPECT_ERROR(EINVAL, "overlap", accel_copy(device + 3, device, 4, 0));
	EXPECT_ERROR(EINVAL, "overlap", accel_copy(host, host + 3, 4, 0));
	EXPECT_ERROR(EINVAL, "NULL", accel_copy(0, device, 1, 0));
	EXPECT_ERROR(EFAULT, "cannot read", accel_copy(host, 16, 1, 0));
	EXPECT_ERROR(EFAULT, "cannot write", accel_copy_async(16, device, 1, 0, NULL));
	ASSERT_OK(accel_copy(0, 0, 0, ACCEL_COPY_HOST_TO_DEVICE));
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
}

TEST_F(copy, on_a_stream_keeps_its_place)
{
	struct accel_stream *stream = stage_stream(stage, 0);
	struct accel_buffer *first = rig_buffer(rig, 8, ACCEL_MEM_DEVICE);
	struct accel_buffer *second = rig_buffer(rig, 8, ACCEL_MEM_DEVICE);
	char in[8] = "early", out[8] = "";

	stage_launch(stage, stream, "await_gate", 0);
	ASSERT_OK(accel_buffer_write_async(first, 0, in, 8, stream));
	ASSERT_OK(accel_fill_async(accel_buffer_address(first) + 4, 2, "!", 1, stream));
	ASSERT_OK(accel_buffer_copy_async(second, 1, first, 0, 7, stream));
	ASSERT_OK(accel_buffer_read_async(second, 1, out, 7, stream));
	EXPECT_HELD(stream);
	EXPECT_STREQ("", out);
	strcpy(in, "late");
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	EXPECT_STREQ("late!!", out);
}

TEST_F(copy, synchronous_calls_follow_only_blocking_streams)
{
	struct accel_stream *blocking = stage_stream(stage, 0);
	const size_t log = offsetof(struct board, log);
	char text[4] = "";

	stage_launch(stage, stage_stream(stage, ACCEL_STREAM_NON_BLOCKING), "await_gate", 0);
	stage_launch(stage, blocking, "take_milliseconds", 50);
	stage_launch(stage, blocking, "note", 'a');
	ASSERT_OK(accel_buffer_read(stage->buffer, log, text, 3));
	EXPECT_STREQ("a", text);

	stage_launch(stage, NULL, "take_milliseconds", 50);
	stage_launch(stage, NULL, "note", 'b');
	ASSERT_OK(accel_fill(accel_buffer_address(stage->buffer) + log, 2, "x", 1));
	ASSERT_OK(accel_stream_wait(rig_default_stream(rig), PATIENCE));
	EXPECT_LOG(stage, "xx");
}

TEST_F(copy, mapped_buffers_need_no_pinning)
{
	struct accel_stream *stream = stage_stream(stage, 0);
	struct accel_buffer *buffer = rig_buffer(rig, 8, ACCEL_MEM_DEVICE);
	char *mapped = rig_map(rig_buffer(rig, 100, ACCEL_MEM_HOST));

	ASSERT_EQ(0, enforce_memlock_limit(0));
	stage_launch(stage, stream, "await_gate", 0);
	ASSERT_OK(accel_fill_async(ACCEL_HOST(mapped + 10), 6, "ab", 2, stream));
	ASSERT_OK(accel_buffer_write_async(buffer, 0, mapped + 11, 8, stream));
	ASSERT_OK(accel_buffer_read_async(buffer, 0, mapped + 50, 8, stream));
	ASSERT_OK(accel_copy_async(ACCEL_HOST(mapped), ACCEL_HOST(mapped + 50), 8,
				   ACCEL_COPY_HOST_TO_HOST, stream));
	EXPECT_ERROR(ERANGE, "mapped buffer",
		     accel_buffer_read_async(buffer, 0, mapped + 93, 8, stream));
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	EXPECT_STREQ("babab", mapped);
}

static char *map_at(void *address)
{
	return mmap(address, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
		    -1, 0);
}

TEST_F(copy, a_mapping_is_forgotten_by_a_child_and_when_freed)
{
	struct accel_buffer *buffer = rig_buffer(rig, 1, ACCEL_MEM_HOST);
	char *mapped = rig_map(buffer);

	if (!fork())
		_exit(accel_copy(ACCEL_HOST(map_at(mapped)), ACCEL_HOST("new"), 4, 0) ||
		      strcmp(mapped, "new"));
	EXPECT_EQ(0, process_wait(-1));

	accel_buffer_free(buffer);
	ASSERT_OK(accel_copy(ACCEL_HOST(map_at(mapped)), ACCEL_HOST("new"), 4, 0));
	EXPECT_STREQ("new", mapped);
}

TEST_F(copy, on_a_stream_with_any_lockable_memory)
{
	const rlim_t limits[] = { 2 * MIB, 0 };
	const size_t size = 5 * MIB + 3;
	struct accel_stream *stream = stage_stream(stage, ACCEL_STREAM_NON_BLOCKING);
	const uint64_t address = allocate(rig, size);

	for (size_t i = 0; i < ACCEL_COUNT(limits); i++) {
		uint8_t *source = random_bytes(size, i), *back = malloc(size);

		ASSERT_EQ(0, enforce_memlock_limit(limits[i]));
		stage_launch(stage, stream, "take_milliseconds", 50);
		ASSERT_OK(accel_fill_async(address, size, "x", 1, stream));
		ASSERT_OK(accel_copy_async(address, ACCEL_HOST(source), size, 0, stream));
		ASSERT_OK(accel_copy_async(ACCEL_HOST(back), address, size, 0, stream));
		ASSERT_OK(accel_stream_wait(stream, PATIENCE));
		EXPECT_EQ(0, memcmp(back, source, size));
	}
}

TEST_F(copy, nothing_is_copied_after_a_failure)
{
	struct accel_stream *stream = stage_stream(stage, 0);
	char text[4] = "old";

	stage_launch(stage, stream, "crash", 64);
	ASSERT_OK(accel_buffer_read_async(stage->buffer, 0, text, 4, stream));
	ASSERT_OK(accel_copy_async(ACCEL_HOST(text), ACCEL_HOST("new"), 4, 0, stream));
	EXPECT_ERROR(EFAULT, "crash", accel_stream_wait(stream, PATIENCE));
	stage_launch(stage, NULL, "crash", 64);
	EXPECT_ERROR(EFAULT, "crash", accel_buffer_read(stage->buffer, 0, text, 4));
	EXPECT_STREQ("old", text);
	EXPECT_EQ(-EFAULT, accel_device_wait_idle(rig->device, 0));
	ASSERT_OK(accel_buffer_read(stage->buffer, 0, text, 4));
}

TEST_F(copy, between_two_devices)
{
	const size_t size = 4 * MIB + 5;
	struct accel_buffer *ours = rig_buffer(rig, size, ACCEL_MEM_DEVICE), *theirs;
	struct accel_stream *stream = stage_stream(stage, ACCEL_STREAM_NON_BLOCKING);
	uint8_t *noise = random_bytes(size, 1), *seen;
	struct accel_device *other;

	ASSERT_OK(accel_device_open_index(1, NULL, &other));
	ASSERT_OK(accel_buffer_alloc(other, size + 1, ACCEL_MEM_DEVICE, NULL, &theirs));
	ASSERT_OK(accel_buffer_map(theirs, (void **)&seen));
	ASSERT_OK(accel_buffer_write(ours, 0, noise, size));
	ASSERT_OK(accel_buffer_copy(theirs, 1, ours, 0, size));
	EXPECT_EQ(0, memcmp(seen + 1, noise, size));

	stage_launch(stage, stream, "take_milliseconds", 50);
	ASSERT_OK(accel_fill_async(accel_buffer_address(ours), 4, "abc", 4, stream));
	ASSERT_OK(accel_copy_async(accel_buffer_address(theirs), accel_buffer_address(ours), 4,
				   ACCEL_COPY_DEVICE_TO_DEVICE, stream));
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	EXPECT_STREQ("abc", (char *)seen);

	ASSERT_OK(accel_buffer_write(stage->buffer, offsetof(struct board, log), seen, 4));
	EXPECT_LOG(stage, "abc");
	EXPECT_ERROR(EINVAL, "another device",
		     accel_buffer_write_async(theirs, 0, noise, 1, stream));
	EXPECT_ERROR(EINVAL, "another device",
		     accel_fill_async(accel_buffer_address(theirs), 1, "", 1, stream));
}

TEST_F(copy, fills_with_every_size_of_pattern)
{
	struct accel_buffer *buffer = rig_buffer(rig, 10000, ACCEL_MEM_DEVICE);
	const uint8_t *seen = rig_map(buffer);
	const uint64_t address = accel_buffer_address(buffer);
	uint8_t *pattern = random_bytes(33, 2);

	for (size_t length = 1; length <= ACCEL_MAX_PATTERN_SIZE; length++) {
		ASSERT_OK(accel_fill(address + 1, 301 * length, pattern, length));
		for (size_t i = 0; i < 301 * length; i++)
			ASSERT_EQ(pattern[i % length], seen[1 + i]);
		ASSERT_EQ(0, seen[0] | seen[1 + 301 * length]);
	}
	EXPECT_ERROR(EINVAL, "not 33", accel_fill(address, 33, pattern, 33));
	EXPECT_ERROR(EINVAL, "not 0", accel_fill(address, 1, pattern, 0));
	EXPECT_ERROR(EINVAL, "7 bytes", accel_fill(address, 7, pattern, 2));
	EXPECT_ERROR(EINVAL, "NULL", accel_fill(address, 1, NULL, 1));
	EXPECT_ERROR(ERANGE, "10001", accel_fill(address, 10001, pattern, 1));
	EXPECT_ERROR(EINVAL, "neither", accel_fill(ACCEL_HOST(pattern), 1, pattern, 1));
}

TEST_F(copy, the_last_reference_frees_a_buffer)
{
	struct accel_buffer *buffer = rig_buffer(rig, 8, ACCEL_MEM_DEVICE), *found;
	const uint64_t address = accel_buffer_address(buffer);

	EXPECT_EQ(buffer, accel_buffer_retain(buffer));
	EXPECT_EQ(2, accel_buffer_reference_count(buffer));
	accel_buffer_free(buffer);
	EXPECT_EQ(1, accel_buffer_reference_count(buffer));
	ASSERT_OK(accel_buffer_write(buffer, 0, "still", 5));
	accel_buffer_free(buffer);
	EXPECT_EQ(-ENOENT, accel_buffer_find(rig->device, address, &found, NULL));
	EXPECT_EQ(NULL, accel_buffer_retain(NULL));
	/* Closing the handle must free a buffer that still has references. */
	accel_buffer_retain(stage->buffer);
}

/* A size that does not divide the size of a chunk. */
struct triple {
	uint32_t index, square, inverse;
};

#define CHUNK_TRIPLES (MIB / sizeof(struct triple))
#define TRIPLES (2 * CHUNK_TRIPLES + 7)

struct tally {
	size_t filled, pushed, wrong, calls;
	int fill_result, push_result;
};

static int fill_triples(size_t offset, void *chunk, size_t count, void *context)
{
	struct triple *triples = chunk;
	struct tally *tally = context;

	for (uint32_t i = offset; i < offset + count; i++)
		*triples++ = (struct triple){ i, i * i, ~i };
	tally->filled += count;
	tally->calls++;
	return tally->fill_result;
}

static int push_triples(size_t offset, void *chunk, size_t count, void *context)
{
	const struct triple *triples = chunk;
	struct tally *tally = context;

	for (uint32_t i = offset; i < offset + count; i++, triples++)
		tally->wrong += triples->index != i || triples->square != i * i ||
				triples->inverse != ~i;
	tally->pushed += count;
	tally->calls++;
	return tally->push_result;
}

TEST_F(copy, buffered_transfers_go_in_chunks)
{
	const size_t size = sizeof(struct triple);
	struct accel_buffer *buffer = rig_buffer(rig, TRIPLES * size, ACCEL_MEM_HOST);
	const struct triple *seen = rig_map(buffer);
	const uint64_t address = accel_buffer_address(buffer);
	struct tally tally = { 0 };

	ASSERT_OK(accel_transfer_to_device(address, TRIPLES, size, fill_triples, &tally));
	EXPECT_EQ(TRIPLES - 1, seen[TRIPLES - 1].index);
	ASSERT_OK(accel_transfer_to_host(address, TRIPLES, size, push_triples, &tally));
	ASSERT_OK(accel_transfer(TRIPLES, size, fill_triples, push_triples, &tally));
	EXPECT_EQ(2 * TRIPLES, tally.filled);
	EXPECT_EQ(2 * TRIPLES, tally.pushed);
	EXPECT_EQ(4 * 3, tally.calls);
	EXPECT_EQ(0, tally.wrong);
}

TEST_F(copy, a_callback_can_stop_or_fail_a_transfer)
{
	const size_t size = sizeof(struct triple);
	struct tally tally = { .push_result = ACCEL_TRANSFER_STOP };

	ASSERT_OK(accel_transfer(TRIPLES, size, fill_triples, push_triples, &tally));
	EXPECT_EQ(CHUNK_TRIPLES, tally.filled);
	tally = (struct tally){ .fill_result = ACCEL_TRANSFER_STOP };
	ASSERT_OK(accel_transfer(TRIPLES, size, fill_triples, push_triples, &tally));
	EXPECT_EQ(CHUNK_TRIPLES, tally.pushed);
	tally = (struct tally){ .fill_result = -EPIPE };
	EXPECT_ERROR(EPIPE, "fills failed at element 0",
		     accel_transfer(TRIPLES, size, fill_triples, push_triples, &tally));
	EXPECT_EQ(0, tally.pushed);
}

TEST_F(copy, a_bad_transfer_calls_nothing)
{
	const uint64_t address = allocate(rig, 2 * MIB);
	struct tally tally = { 0 };

	EXPECT_EQ(-ERANGE, accel_transfer_to_device(address, TRIPLES, 12, fill_triples, &tally));
	EXPECT_EQ(-ERANGE, accel_transfer_to_host(address, TRIPLES, 12, push_triples, &tally));
	EXPECT_ERROR(EOVERFLOW, "12 bytes",
		     accel_transfer_to_host(address, SIZE_MAX, 12, push_triples, &tally));
	EXPECT_ERROR(EINVAL, "not 1048577",
		     accel_transfer_to_host(address, 1, MIB + 1, push_triples, &tally));
	EXPECT_ERROR(EINVAL, "not 0", accel_transfer_to_host(address, 1, 0, push_triples, &tally));
	EXPECT_ERROR(EINVAL, "device address",
		     accel_transfer_to_host(ACCEL_HOST(&tally), 1, 12, push_triples, &tally));
	EXPECT_ERROR(EINVAL, "'push'", accel_transfer(1, 12, fill_triples, NULL, &tally));
	ASSERT_OK(accel_transfer(0, 12, fill_triples, push_triples, &tally));
	EXPECT_EQ(0, tally.calls);
}

TEST_HARNESS_MAIN
