/* SPDX-License-Identifier: MIT */
/* What libFuzzer calls and offers, and a reader that makes a meaning of any bytes. */
#ifndef FUZZ_H
#define FUZZ_H

#include <glib.h>
#include <stdint.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned int seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Reads past the end give zero, so zero should select each choice's simplest outcome. */
struct input {
	const uint8_t *bytes;
	size_t left;
};

static inline uint64_t take(struct input *input, size_t size)
{
	uint64_t value = 0;

	size = MIN(size, input->left);
	memcpy(&value, input->bytes, size);
	input->bytes += size;
	input->left -= size;
	return value;
}

static inline uint32_t take_below(struct input *input, uint32_t limit)
{
	return take(input, limit > 256 ? 2 : 1) % limit;
}

static inline int take_one_in(struct input *input, uint32_t chances)
{
	return take_below(input, chances) == chances - 1;
}

#define TAKE_FROM(input, array) ((array)[take_below(input, G_N_ELEMENTS(array))])

/* Favours what is near zero, on either side, and near a power of two. */
static inline uint64_t take_number(struct input *input)
{
	uint64_t power;

	switch (take_below(input, 4)) {
	case 0:
		return take_below(input, 16);
	case 1:
		return (int16_t)take(input, 2);
	case 2:
		power = 1ULL << take_below(input, 64);
		return power + take_below(input, 3) - 1;
	default:
		return take(input, 8);
	}
}

/* Usually a number below the limit, and sometimes any. */
static inline uint64_t take_mostly_below(struct input *input, uint32_t limit)
{
	return take_one_in(input, 16) ? take_number(input) : take_below(input, limit);
}

/* Overwrites one aligned field, of any width. The size is a multiple of eight. */
static inline void corrupt(struct input *input, void *bytes, size_t size)
{
	const size_t width = 1U << take_below(input, 4);
	const size_t offset = take_below(input, size / width) * width;
	const uint64_t value = take_number(input);

	memcpy((uint8_t *)bytes + offset, &value, width);
}

#endif
