// SPDX-License-Identifier: MIT
/*
 * memcpy() and its family. Cores access misaligned words at full speed, whereas picolibc falls back
 * to bytes unless both addresses are aligned. These are weak, so that a program can replace any one
 * of them.
 */
#include <stdint.h>
#include <string.h>

/* Keeps the compiler from turning a loop into a call of the very function being defined. */
#define PRIMITIVE __attribute__((weak, no_builtin))

typedef uint64_t __attribute__((aligned(1), may_alias)) word;

enum {
	WORD = sizeof(word),
	BLOCK = 4 * WORD
};

static inline __attribute__((always_inline)) void copy_block(unsigned char *to,
							     const unsigned char *from)
{
	const word *source = (const word *)from;
	uint64_t a = source[0], b = source[1], c = source[2], d = source[3];
	word *destination = (word *)to;

	destination[0] = a;
	destination[1] = b;
	destination[2] = c;
	destination[3] = d;
}

static inline __attribute__((always_inline)) void
copy_forwards(unsigned char *to, const unsigned char *from, size_t size)
{
	for (; size >= BLOCK; size -= BLOCK, to += BLOCK, from += BLOCK)
		copy_block(to, from);
	for (; size >= WORD; size -= WORD, to += WORD, from += WORD)
		*(word *)to = *(const word *)from;
	while (size--)
		*to++ = *from++;
}

PRIMITIVE void *memcpy(void *restrict destination, const void *restrict source, size_t size)
{
	copy_forwards(destination, source, size);
	return destination;
}

PRIMITIVE void *memmove(void *destination, const void *source, size_t size)
{
	const unsigned char *from = source;
	unsigned char *to = destination;

	if ((uintptr_t)to - (uintptr_t)from >= size) {
		copy_forwards(to, from, size);
		return destination;
	}
	for (; size >= BLOCK; size -= BLOCK)
		copy_block(to + size - BLOCK, from + size - BLOCK);
	while (size--)
		to[size] = from[size];
	return destination;
}

PRIMITIVE void *memset(void *destination, int value, size_t size)
{
	uint64_t pattern = (unsigned char)value * UINT64_C(0x0101010101010101);
	unsigned char *to = destination;

	for (; size >= BLOCK; size -= BLOCK, to += BLOCK)
		for (size_t i = 0; i < BLOCK / WORD; i++)
			((word *)to)[i] = pattern;
	for (; size >= WORD; size -= WORD, to += WORD)
		*(word *)to = pattern;
	while (size--)
		*to++ = value;
	return destination;
}

PRIMITIVE int memcmp(const void *first, const void *second, size_t size)
{
	const unsigned char *a = first, *b = second;

	for (; size >= WORD && *(const word *)a == *(const word *)b; size -= WORD)
		a += WORD, b += WORD;
	for (; size; size--, a++, b++)
		if (*a != *b)
			return *a - *b;
	return 0;
}
