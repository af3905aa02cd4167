// SPDX-License-Identifier: MIT
/* Prints the part of a descriptor ring that a dump holds. */
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

#include "print.h"

#define MAX_ARGS_SLOTS (RVACCEL_MAX_ARGS_SIZE / sizeof(struct rvaccel_descriptor) + 1)

struct slots {
	const struct rvaccel_dump_ring *part;
	const uint8_t *entries;
};

static struct rvaccel_descriptor slot_at(const struct slots *slots, uint32_t index)
{
	struct rvaccel_descriptor descriptor;

	memcpy(&descriptor, slots->entries + (size_t)index * slots->part->entry_size,
	       sizeof(descriptor));
	return descriptor;
}

static bool is_plausible(const struct rvaccel_descriptor *descriptor)
{
	return descriptor->opcode && descriptor->opcode <= RVACCEL_DESCRIPTOR_SEQUENCE &&
	       descriptor->signal_timeline < RVACCEL_MAX_TIMELINES;
}

/*
 * The oldest slots may be the tail of an argument block. A descriptor is known to start at
 * `boundary`, so find the oldest slot from which a chain of plausible descriptors ends there.
 */
static uint32_t first_descriptor(const struct slots *slots, uint32_t boundary)
{
	for (uint32_t first = 0; slots->part->first && first <= MIN(boundary, MAX_ARGS_SLOTS);
	     first++) {
		uint32_t index = first;

		while (index < boundary) {
			const struct rvaccel_descriptor descriptor = slot_at(slots, index);

			if (!is_plausible(&descriptor))
				break;
			index += rvaccel_descriptor_slots(&descriptor);
		}
		if (index == boundary)
			return first;
	}
	return 0;
}

static void print_side(FILE *out, const char *name, const struct rvaccel_copy_side *side)
{
	if (side->list)
		fprintf(out, " %s the process's pages", name);
	else
		fprintf(out, " %s 0x%llx", name, side->address);
}

static void print_region(FILE *out, const char *verb, __u64 size,
			 const struct rvaccel_repeat *repeat)
{
	fprintf(out, "%s %llu", verb, size);
	if (repeat->rows > 1 || repeat->slices > 1)
		fprintf(out, " x %llu x %llu", repeat->rows ?: 1, repeat->slices ?: 1);
	fputs(" bytes", out);
}

static void print_start(FILE *out, const struct rvaccel_start *start)
{
	fprintf(out, "start at 0x%llx with %u bytes of arguments", start->entry, start->args_size);
	if (start->cores)
		fprintf(out, ", on %u cores", start->cores);
	if (start->time_limit)
		fprintf(out, ", limit %llu ns", start->time_limit);
}

static void print_descriptor(FILE *out, const struct rvaccel_descriptor *descriptor)
{
	switch (descriptor->opcode) {
	case RVACCEL_DESCRIPTOR_NOP:
		fputs("nothing", out);
		break;
	case RVACCEL_DESCRIPTOR_WAIT:
		fprintf(out, "wait for timeline %u point %llu", descriptor->wait.timeline,
			descriptor->wait.value);
		break;
	case RVACCEL_DESCRIPTOR_COPY:
		print_region(out, "copy", descriptor->copy.size, &descriptor->copy.repeat);
		print_side(out, "from", &descriptor->copy.source);
		print_side(out, "to", &descriptor->copy.destination);
		break;
	case RVACCEL_DESCRIPTOR_START:
		print_start(out, &descriptor->start);
		break;
	case RVACCEL_DESCRIPTOR_FILL:
		print_region(out, "fill", descriptor->fill.size, &descriptor->fill.repeat);
		fprintf(out, " at 0x%llx", descriptor->fill.address);
		break;
	case RVACCEL_DESCRIPTOR_TIMESTAMP:
		fprintf(out, "timestamp at 0x%llx", descriptor->timestamp.address);
		break;
	case RVACCEL_DESCRIPTOR_SEQUENCE:
		fprintf(out, "sequence of %u transfers at 0x%llx",
			descriptor->sequence.transfer_count, descriptor->sequence.transfers);
		break;
	default:
		fprintf(out, "unknown (%u)", descriptor->opcode);
		return;
	}
	if (descriptor->signal_timeline)
		fprintf(out, "; signals timeline %u point %llu", descriptor->signal_timeline,
			descriptor->signal_value);
}

void print_slots(FILE *out, const struct rvaccel_dump_queue *queue,
		 const struct rvaccel_dump_ring *part, const uint8_t *entries)
{
	const struct slots slots = { part, entries };
	const uint32_t boundary = MIN(queue->completed - part->first, part->count);

	fputs("\n  descriptor ring (* has not completed):\n", out);
	for (uint32_t index = first_descriptor(&slots, boundary); index < part->count;) {
		const struct rvaccel_descriptor descriptor = slot_at(&slots, index);

		fprintf(out, "  %c %6llu  ", index >= boundary ? '*' : ' ', part->first + index);
		print_descriptor(out, &descriptor);
		fputc('\n', out);
		index += rvaccel_descriptor_slots(&descriptor);
	}
}
