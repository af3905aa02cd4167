// SPDX-License-Identifier: MIT
/* Finds a dump's records and checks their sizes. The dump's bytes may be unaligned. */
#include "decode.h"

#include <stdarg.h>
#include <string.h>

#include "print.h"

struct decoder {
	FILE *out;
	char *error;
	/* The queue that the following records belong to. */
	struct rvaccel_dump_queue queue;
	bool has_queue;
};

/* Each record's size in its first release, so that dumps saved by any release can be read. */
static const uint32_t min_sizes[] = {
	[RVACCEL_DUMP_REASON] = 80, [RVACCEL_DUMP_DEVICE] = 32, [RVACCEL_DUMP_QUEUE] = 184,
	[RVACCEL_DUMP_SLOTS] = 16,  [RVACCEL_DUMP_EVENTS] = 16, [RVACCEL_DUMP_CORE] = 544,
};

__attribute__((format(printf, 2, 3))) static bool fail(struct decoder *decoder, const char *format,
						       ...)
{
	va_list args;

	va_start(args, format);
	if (!*decoder->error)
		vsnprintf(decoder->error, DUMP_ERROR_SIZE, format, args);
	va_end(args);
	return false;
}

static bool decode_ring(struct decoder *decoder, uint32_t type,
			const struct rvaccel_dump_ring *part, const uint8_t *entries, size_t room)
{
	const bool slots = type == RVACCEL_DUMP_SLOTS;

	if (part->entry_size <
		    (slots ? sizeof(struct rvaccel_descriptor) : sizeof(struct rvaccel_event)) ||
	    part->count > RVACCEL_MAX_EVENT_COUNT || part->count > room / part->entry_size)
		return false;
	(slots ? print_slots : print_events)(decoder->out, &decoder->queue, part, entries);
	return true;
}

/* Returns false if the record is malformed. */
static bool decode_record(struct decoder *decoder, uint32_t type, const uint8_t *bytes, size_t size)
{
	union {
		struct rvaccel_dump_reason reason;
		struct rvaccel_dump_device device;
		struct rvaccel_dump_queue queue;
		struct rvaccel_dump_ring ring;
		struct rvaccel_dump_core core;
	} as;

	if (!type || type >= sizeof(min_sizes) / sizeof(*min_sizes)) {
		fprintf(decoder->out, "(a record of unknown type %u, with %zu bytes)\n", type,
			size);
		return true;
	}
	if (size < min_sizes[type] || (type > RVACCEL_DUMP_QUEUE && !decoder->has_queue))
		return false;
	memset(&as, 0, sizeof(as));
	memcpy(&as, bytes, size < sizeof(as) ? size : sizeof(as));

	switch (type) {
	case RVACCEL_DUMP_REASON:
		print_reason(decoder->out, &as.reason);
		return true;
	case RVACCEL_DUMP_DEVICE:
		print_device(decoder->out, &as.device);
		return true;
	case RVACCEL_DUMP_QUEUE:
		decoder->queue = as.queue;
		decoder->has_queue = true;
		print_queue(decoder->out, &as.queue);
		return true;
	case RVACCEL_DUMP_CORE:
		print_core(decoder->out, &as.core);
		return true;
	default:
		return decode_ring(decoder, type, &as.ring, bytes + sizeof(as.ring),
				   size - sizeof(as.ring));
	}
}

static void decode_records(struct decoder *decoder, const uint8_t *bytes, size_t offset, size_t end)
{
	while (offset < end) {
		struct rvaccel_dump_record record = { 0 };

		if (end - offset >= sizeof(record))
			memcpy(&record, bytes + offset, sizeof(record));
		if (!record.type || record.size % RVACCEL_DUMP_ALIGN ||
		    record.size > end - offset - sizeof(record)) {
			fail(decoder, "it is damaged: there is no record at byte %zu", offset);
			return;
		}
		if (!decode_record(decoder, record.type, bytes + offset + sizeof(record),
				   record.size))
			fail(decoder,
			     "it is damaged: the record of type %u at byte %zu is malformed",
			     record.type, offset);
		offset += sizeof(record) + record.size;
	}
}

bool dump_has_magic(const void *bytes, size_t size)
{
	const uint64_t magic = RVACCEL_DUMP_MAGIC;

	return size >= sizeof(magic) && !memcmp(bytes, &magic, sizeof(magic));
}

bool dump_decode(const void *bytes, size_t size, FILE *out, char error[DUMP_ERROR_SIZE])
{
	struct decoder decoder = { .out = out, .error = error };
	const uint8_t *start = bytes;
	struct rvaccel_dump_header header;

	*error = '\0';
	if (!dump_has_magic(bytes, size))
		return fail(&decoder, "it is not an rvaccel crash dump");
	if (size < sizeof(header))
		return fail(&decoder, "it is cut short, after %zu bytes", size);
	memcpy(&header, bytes, sizeof(header));
	if (header.version != RVACCEL_DUMP_VERSION)
		return fail(&decoder, "it has version %u, and this accelctl reads version %u",
			    header.version, RVACCEL_DUMP_VERSION);
	if (header.header_size < sizeof(header) || header.header_size > header.size)
		return fail(&decoder, "it is damaged: a header of %u bytes in a dump of %u",
			    header.header_size, header.size);

	if (size < header.size)
		fail(&decoder, "it is cut short, after %zu of %u bytes", size, header.size);
	else if (header.checksum !=
		 rvaccel_dump_checksum(start + sizeof(header), header.size - sizeof(header)))
		fail(&decoder, "it is damaged: its checksum is wrong, so any value shown may be");

	decode_records(&decoder, start, header.header_size,
		       size < header.size ? size : header.size);
	if (header.flags & RVACCEL_DUMP_PARTIAL)
		fputs("\nThe driver had no room for the rest.\n", out);
	return !*error;
}
