// SPDX-License-Identifier: MIT
/* Text, a byte at a time and through string.h. */
#include <string.h>

#include "workloads.h"

#define TEXT_SIZE 65536
#define MAX_WORD 12

static void make_text(char *text, uint64_t seed)
{
	static const char letters[] = "eeetttaaooiinnsshrdlucmETA";
	size_t size = 0;

	while (size + MAX_WORD + 2 < TEXT_SIZE) {
		for (uint32_t left = next_random(&seed) % MAX_WORD + 1; left; left--)
			text[size++] = letters[next_random(&seed) % (sizeof(letters) - 1)];
		text[size++] = next_random(&seed) % 8 ? ' ' : '\n';
	}
	text[size] = '\0';
}

/* Copies the next word in lower case, and returns what follows it. */
static const char *read_word(const char *text, char *word)
{
	for (; *text != ' ' && *text != '\n'; text++)
		*word++ = (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
	*word = '\0';
	return text + 1;
}

/* Counts the words by length, by order, and by whether they hold a given letter. */
double workload_strings(void *memory, uint64_t rounds)
{
	char *text = memory;
	uint64_t checksum = 0;

	make_text(text, 14);
	for (uint64_t round = 0; round < rounds; round++) {
		char word[MAX_WORD + 1], previous[MAX_WORD + 1] = "";
		uint64_t lengths[MAX_WORD + 1] = { 0 }, ascending = 0, matches = 0;

		for (const char *rest = text; *rest;) {
			size_t length;

			rest = read_word(rest, word);
			length = strlen(word);
			lengths[length]++;
			ascending += strcmp(previous, word) < 0;
			matches += strchr(word, 'a' + (int)(round % 26)) != NULL;
			memcpy(previous, word, length + 1);
		}
		for (int i = 0; i <= MAX_WORD; i++)
			checksum = add_to_checksum(checksum, lengths[i]);
		checksum = add_to_checksum(add_to_checksum(checksum, ascending), matches);
	}
	return exact_checksum(checksum);
}
