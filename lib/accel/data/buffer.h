/* SPDX-License-Identifier: MIT */
/* A buffer that the user holds. */
#ifndef ACCEL_DATA_BUFFER_H
#define ACCEL_DATA_BUFFER_H

#include "driver/handle.h"
#include "driver/memory.h"
#include "rvaccel_image.h"

struct accel_buffer {
	struct accel_device *device;
	LIST_ENTRY(accel_buffer) link;
	atomic_size_t references;
	uint64_t id;
	struct memory memory;
	struct address_range mapped; /* the CPU's addresses, once the user has them */
	size_t size;
	enum accel_memory kind;
	bool imported;
	enum accel_type type;
	size_t rank;
	size_t shape[ACCEL_MAX_RANK];
	size_t image_width; /* zero unless it was allocated as an image */
};

/* A handle's buffers. */
struct buffers {
	LIST_HEAD(, accel_buffer) all;
	/* Keeps two imports of the same memory from both finding that it has no buffer yet. */
	pthread_mutex_t import_lock;
};

int buffers_init(struct accel_device *device);
void buffers_fini(struct accel_device *device);

/* Gives the user a buffer from calloc() that has its device, memory, kind, type and shape. */
void buffer_publish(struct accel_buffer *buffer);

/* image.c */
struct accel_layout buffer_layout(const struct accel_buffer *buffer);
/* Its error message is made to follow an argument's name. */
int image_describe(const struct accel_buffer *buffer, struct accel_image *image);

#endif
