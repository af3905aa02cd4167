/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_USERPTR_H
#define RVACCEL_USERPTR_H

#include <linux/sizes.h>

#include "rvaccel_hw.h"

#define RVACCEL_MAX_USER_COPY SZ_64M
/* Bytes in each piece of a segment list. */
#define RVACCEL_SEGMENT_BLOCK_SIZE 1024

struct rvaccel_queue;

int rvaccel_userptr_attach(struct rvaccel_queue *queue, u64 position,
			   struct rvaccel_copy_side *side, size_t size, bool writable);

#endif
