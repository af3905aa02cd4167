// SPDX-License-Identifier: MIT
/* Loads whose addresses come from other loads. */
#include "workloads.h"

#define NODES 131072

struct node {
	struct node *next;
	uint64_t value;
};

/* Walks a list whose nodes lie in a random order. */
double workload_chase(void *memory, uint64_t rounds)
{
	struct node *nodes = memory;
	uint64_t seed = 12, checksum = 0;

	nodes[0] = (struct node){ NULL, 0 };
	for (uint32_t i = 1; i < NODES; i++) {
		struct node *before = &nodes[next_random(&seed) % i];

		nodes[i] = (struct node){ before->next, i };
		before->next = &nodes[i];
	}
	for (uint64_t round = 0; round < rounds; round++) {
		for (const struct node *node = nodes; node; node = node->next)
			checksum = add_to_checksum(checksum, node->value);
	}
	return exact_checksum(checksum);
}
