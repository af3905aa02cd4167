/* SPDX-License-Identifier: MIT */
/* What the tests of sequences share with their kernels. */
#ifndef SELFTESTS_SEQUENCES_SCRIPT_H
#define SELFTESTS_SEQUENCES_SCRIPT_H

#include <stdint.h>

/* Each core has an arena of this size in each kind of memory. It is no multiple of a page. */
#define ARENA_SIZE 5120
#define SCRIPT_SLOTS 16
#define MAX_ORDERS 4096

enum place {
	IN_DEVICE,
	IN_HOST,
	IN_SRAM,
	IN_VMEM,
	PLACES
};

enum verb {
	DO_END,
	DO_OPEN,
	DO_OPEN_OTHER,
	DO_TRIGGER,
	DO_SYNC,
	DO_CLOSE,
	DO_FLUSH,
	DO_SOURCE,
	DO_DESTINATION,
	DO_TILE,
	DO_HASH, /* report a hash of the core's arenas */
	DO_PEEK, /* report the byte at the address */
	DO_BARRIER,
	DO_ABORT,
};

struct order {
	uint32_t verb;
	uint32_t slot; /* which of the core's instances */
	uint32_t transfer;
	uint32_t pitch;
	uint32_t width;
	uint32_t height;
	uint64_t address;
	uint64_t core_stride;
};

struct script {
	/* Core 0's arenas. That of IN_VMEM is a buffer, which VMEM is loaded from and saved to. */
	uint64_t arenas[PLACES];
	uint32_t released;
	struct order orders[MAX_ORDERS];
	uint64_t reports[][MAX_ORDERS];
};

static inline uint64_t hash_arena(uint64_t hash, const void *arena)
{
	const uint64_t *words = arena;

	for (unsigned int i = 0; i < ARENA_SIZE / sizeof(*words); i++)
		hash = ((hash << 29 | hash >> 35) ^ words[i]) * 0x9e3779b97f4a7c15;
	return hash;
}

#endif
