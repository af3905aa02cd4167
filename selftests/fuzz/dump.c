// SPDX-License-Identifier: MIT
/* accelctl's decoder of crash dumps: it prints only plain ASCII, and gives a reason if it fails. */
#include <stdlib.h>

#include "../../tools/accelctl/dump/decode.h"
#include "fuzz.h"
#include "rvaccel_dump.h"

#define RING_ENTRIES 3

static const struct {
	size_t size;
	size_t entry_size; /* for a ring */
} layouts[] = {
	[RVACCEL_DUMP_REASON] = { sizeof(struct rvaccel_dump_reason) },
	[RVACCEL_DUMP_DEVICE] = { sizeof(struct rvaccel_dump_device) },
	[RVACCEL_DUMP_QUEUE] = { sizeof(struct rvaccel_dump_queue) },
	[RVACCEL_DUMP_SLOTS] = { sizeof(struct rvaccel_dump_ring),
				 sizeof(struct rvaccel_descriptor) },
	[RVACCEL_DUMP_EVENTS] = { sizeof(struct rvaccel_dump_ring), sizeof(struct rvaccel_event) },
	[RVACCEL_DUMP_CORE] = { sizeof(struct rvaccel_dump_core) },
};

static void add_record(GByteArray *dump, uint32_t type, struct input *input)
{
	const struct rvaccel_dump_ring ring = { .count = RING_ENTRIES,
						.entry_size = layouts[type].entry_size };
	const struct rvaccel_dump_record record = { type, layouts[type].size +
								  ring.count * ring.entry_size };
	g_autofree uint8_t *contents = g_malloc0(record.size);

	if (ring.entry_size) {
		memcpy(contents, &ring, sizeof(ring));
		/* Both kinds of entry start with their opcode or kind. */
		for (size_t at = sizeof(ring); at < record.size; at += ring.entry_size)
			contents[at] = take_below(input, RVACCEL_DESCRIPTOR_SEQUENCE + 1);
	}
	g_byte_array_append(dump, (const uint8_t *)&record, sizeof(record));
	g_byte_array_append(dump, contents, record.size);
}

/* A dump with one record of each type. */
static size_t generate(uint8_t *data, size_t most, struct input *input)
{
	const struct rvaccel_dump_header header = { .magic = RVACCEL_DUMP_MAGIC,
						    .version = RVACCEL_DUMP_VERSION,
						    .header_size = sizeof(header) };
	g_autoptr(GByteArray) dump = g_byte_array_new();

	g_byte_array_append(dump, (const uint8_t *)&header, sizeof(header));
	for (uint32_t type = RVACCEL_DUMP_REASON; type < G_N_ELEMENTS(layouts); type++)
		add_record(dump, type, input);
	memcpy(data, dump->data, MIN(dump->len, most));
	return MIN(dump->len, most);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned int seed)
{
	const uint64_t noise = seed * 0x9e3779b97f4a7c15;
	struct input input = { (const uint8_t *)&noise, sizeof(noise) };
	struct rvaccel_dump_header header;

	size = take_one_in(&input, 16) ? generate(data, most, &input) :
					 LLVMFuzzerMutate(data, size, most);
	if (size < sizeof(header) || take_one_in(&input, 8))
		return size;
	memcpy(&header, data, sizeof(header));
	header.size = size;
	header.checksum = rvaccel_dump_checksum(data + sizeof(header), size - sizeof(header));
	memcpy(data, &header, sizeof(header));
	return size;
}

static void check_plain(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		g_assert_true(g_ascii_isprint(text[i]) || text[i] == '\n');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char error[DUMP_ERROR_SIZE], *text;
	size_t length;
	FILE *out = open_memstream(&text, &length);
	const bool decoded = dump_decode(data, size, out, error);

	g_assert_no_errno(fclose(out));
	g_assert_true(decoded == !*error);
	check_plain(text, length);
	check_plain(error, strlen(error));
	free(text);
	return 0;
}
