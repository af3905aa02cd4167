// SPDX-License-Identifier: MIT
/*
 * Finds where a snapshot of code must end: between instructions, and short of relocated words.
 *
 * Code is cached by content, and executable pages also hold constant pointers, which differ at each
 * load. The device is not told where those are, so any eight bytes that point at mapped memory near
 * the code count as a pointer. A wrong guess only costs time: what a snapshot leaves out is loaded
 * like other data, or fetched as another snapshot.
 */
#include "memory.h"

#define POINTER_SIZE sizeof(uint64_t)
/* No program is larger, since code reaches its data by auipc. */
#define MAX_POINTER_DISTANCE (1ULL << 32)
/* Bounds the time that a search takes. */
#define MAX_MISSES 256

struct search {
	struct worker *worker;
	const struct space *space;
	const uint8_t *bytes;
	uint64_t lowest; /* of the values that may be pointers */
	uint64_t span;
	uint32_t misses;
};

/* Whether an instruction with this first byte has 32 bits. */
static bool begins_long_instruction(uint8_t byte)
{
	return (byte & 3) == 3;
}

/*
 * Where to end code that goes on beyond size bytes, so that no instruction is cut in two. An
 * instruction ends after any halfword that does not begin a 32-bit one, and then every four bytes.
 */
uint64_t instruction_boundary(const uint8_t *bytes, uint64_t entry, uint64_t size)
{
	uint64_t known = size;

	while (known > entry && begins_long_instruction(bytes[known - 2]))
		known -= 2;
	return size - (size - known) % 4;
}

static bool holds_pointer(struct search *search, uint64_t offset)
{
	uint64_t value;

	memcpy(&value, search->bytes + offset, sizeof(value));
	if (value - search->lowest >= search->span || search->misses == MAX_MISSES)
		return false;
	/* A pointer may be just past the end of an array. */
	if (mmu_is_mapped(search->worker, search->space, value) ||
	    mmu_is_mapped(search->worker, search->space, value - 1))
		return true;
	search->misses++;
	return false;
}

static uint64_t find_start(struct search *search, uint64_t entry)
{
	for (uint64_t end = entry; end >= POINTER_SIZE; end--)
		if (holds_pointer(search, end - POINTER_SIZE))
			return end + end % 2;
	return 0;
}

static uint64_t find_end(struct search *search, uint64_t entry, uint64_t size)
{
	for (uint64_t offset = entry; offset + POINTER_SIZE <= size; offset++) {
		uint64_t end = offset - offset % 2;

		if (!holds_pointer(search, offset))
			continue;
		/* Wherever a core jumps, it must not find half an instruction. */
		while (end > entry && begins_long_instruction(search->bytes[end - 2]))
			end -= 2;
		if (end > entry)
			return end;
	}
	return size;
}

/* Cuts a copy of code down to the part around pc. An interrupted turn must discard the result. */
void relocation_exclude(struct worker *worker, const struct space *space, uint64_t pc,
			struct rv_range *code)
{
	/* At a low address, small numbers are not pointers. */
	const uint64_t distance = MIN(MAX_POINTER_DISTANCE, pc / 2);
	struct search search = { worker, space, code->host, pc - distance, 2 * distance, 0 };
	const uint64_t entry = pc - pc % 2 - code->start;
	const uint64_t start = find_start(&search, entry);

	code->size = find_end(&search, entry, code->size) - start;
	code->start += start;
	code->host += start;
}
