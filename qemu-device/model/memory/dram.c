// SPDX-License-Identifier: MIT
/* The device's own memory: DRAM and SRAM. */
#include <sys/mman.h>

#include "memory.h"

/* All of the DRAM or the SRAM, from offset zero. It is empty for any other target. */
struct rv_range device_memory(const struct model *model, enum rvaccel_target target)
{
	if (target == RVACCEL_TARGET_DRAM)
		return (struct rv_range){ .size = model->config.dram_size,
					  .host = model->host.dram };
	if (target == RVACCEL_TARGET_SRAM)
		return (struct rv_range){ .size = RVACCEL_SRAM_SIZE, .host = model->host.sram };
	return (struct rv_range){ 0 };
}

/* Zeroes whole pages, and gives them back to the system unless they are locked. */
void zero_pages(uint8_t *start, size_t size)
{
	if (madvise(start, size, MADV_DONTNEED))
		memset(start, 0, size);
}

/* Drops the lock. The range is in whole pages. */
void device_memory_discard(struct model *model, uint8_t *start, uint64_t size)
{
	pthread_mutex_unlock(&model->lock);
	if (model->host.discard)
		model->host.discard(model->host.opaque, start, size);
	else
		zero_pages(start, size);
	pthread_mutex_lock(&model->lock);
}
