/* SPDX-License-Identifier: MIT */
/* C that is compiled both for the cores and for the host. Each returns a hash of its results. */
#ifndef WORKLOADS_H
#define WORKLOADS_H

#include <stdint.h>

/* Zeroed memory that a workload may use. The stack comes after it. */
#define WORKLOAD_MEMORY (4 << 20)

#define WORKLOADS(X) \
	X(matrix)    \
	X(stencil)   \
	X(image)     \
	X(doubles)   \
	X(hashes) X(sort) X(recursion) X(deep_recursion) X(chase) X(jump_table) X(indirect_calls)

enum workload {
#define X(name) WORKLOAD_##name,
	WORKLOADS(X)
#undef X
	WORKLOAD_COUNT
};

uint64_t run_workload(uint64_t which, void *memory, uint64_t rounds);

/* These run only on the cores, several at once, on a struct shared. */
enum {
	SHARED_COUNT = WORKLOAD_COUNT,
	SHARED_ECHO
};

struct shared {
	uint64_t by_amo, by_lr_sc, under_lock;
	uint32_t lock;
	uint32_t request, reply;
};

#endif
