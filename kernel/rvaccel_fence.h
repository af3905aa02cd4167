/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_FENCE_H
#define RVACCEL_FENCE_H

#include <linux/dma-fence.h>

struct dma_fence *rvaccel_fence_alloc(void);
void rvaccel_fence_init(struct dma_fence *fence, u64 context, u64 seqno);
void rvaccel_fence_signal(struct dma_fence *fence, int error);

#endif
