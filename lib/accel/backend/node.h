/* SPDX-License-Identifier: MIT */
/* An open device node. Nothing above this knows which backend answers its ioctls. */
#ifndef ACCEL_BACKEND_NODE_H
#define ACCEL_BACKEND_NODE_H

#include <accel.h>

struct node {
	const struct backend *backend;
	void *file;
};

/* The first call of either, or of accel_device_count(), settles which backend the process uses. */
/* Fills in the name, node, bus_id and type of info. */
int node_identify(unsigned int index, struct accel_device_info *info);
/* Also does what node_identify() does. */
int node_open(unsigned int index, struct node *node, struct accel_device_info *info);
void node_close(struct node *node);

/* These return a negative errno, and set no message. */
int node_ioctl(const struct node *node, unsigned long request, void *argument);
int node_map(const struct node *node, uint64_t offset, size_t size, bool writable, void **pointer);
void node_unmap(const struct node *node, const void *pointer, size_t size);

#endif
