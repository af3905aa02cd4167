/* SPDX-License-Identifier: MIT */
#ifndef INTRINSICS_H
#define INTRINSICS_H

#include <stdint.h>

struct identity {
	uint32_t core, cores, cluster, clusters, cluster_size, core_in_cluster;
};

struct vmem_report {
	uint64_t initialised, zeroed, after_barrier, scratch, scratch_size, scratch_was;
	uint64_t variables_end;
};

/* Zero at first. Every core changes every member. */
struct totals {
	uint8_t u8;
	uint16_t u16;
	uint32_t u32, by_compare, locked, lock;
	uint64_t u64, down;
	float f32;
	double f64;
	unsigned __int128 u128;
	uint64_t triple[3];
};

#endif
