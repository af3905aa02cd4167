/* SPDX-License-Identifier: MIT */
/* Other drivers to share with: vgem and udmabuf. A function that cannot do its job fails the test. */
#ifndef OTHER_DRIVERS_H
#define OTHER_DRIVERS_H

#include <stdint.h>

#define FENCE_PENDING 1

/* vgem signals a fence by itself after ten seconds. */
struct vgem_fence {
	int vgem;
	uint32_t id;
	int sync_file;
};

/* These return the fence's error or zero, or else FENCE_PENDING. */
int sync_file_poll(int fd, int milliseconds);
int sync_file_wait(int fd);

int vgem_open(void);
struct vgem_fence vgem_fence_create(void);
void vgem_fence_signal(const struct vgem_fence *fence);

/* Returns a dma-buf. Unless data is NULL, it gets a direct mapping of the same pages. */
int udmabuf_create(uint64_t size, void **data);

#endif
