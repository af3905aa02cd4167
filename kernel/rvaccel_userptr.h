/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_USERPTR_H
#define RVACCEL_USERPTR_H

#include "rvaccel_op.h"

/* Bytes in each piece of a segment list. */
#define RVACCEL_SEGMENT_BLOCK_SIZE 1024

struct rvaccel_queue;

int rvaccel_userptr_attach(struct rvaccel_queue *queue, u64 position,
			   const struct rvaccel_op_pages *pages);

#endif
