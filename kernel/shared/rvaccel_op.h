/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef RVACCEL_OP_H
#define RVACCEL_OP_H

#include "rvaccel_args.h"

/**
 * struct rvaccel_op_limits - What a queue can run.
 * @cores: Its virtual cores.
 * @vmem_size: Bytes of VMEM in each.
 * @timeout: Nanoseconds for each job if it is fenced, and otherwise zero.
 * @timeline_use: Records that the queue uses a timeline. False if the file has no such timeline.
 * @context: For @timeline_use.
 */
struct rvaccel_op_limits {
	__u32 cores;
	__u32 vmem_size;
	__u64 timeout;
	bool (*timeline_use)(void *context, __u32 timeline);
	void *context;
};

/**
 * struct rvaccel_op_pages - The side of a copy that is in the caller's memory.
 * @side: That side of the descriptor, whose address is still the caller's pointer. NULL for none.
 * @span: Bytes from there to the end of the region, from 1 to %RVACCEL_MAX_USER_COPY.
 * @writable: It is the destination.
 */
struct rvaccel_op_pages {
	struct rvaccel_copy_side *side;
	__u64 span;
	bool writable;
};

int rvaccel_op_encode(const struct drm_rvaccel_op *op, const struct rvaccel_op_limits *limits,
		      struct rvaccel_descriptor *descriptor, struct rvaccel_op_pages *pages);

#endif
