// SPDX-License-Identifier: MIT
#include "backend/node.h"

#include "backend/backend.h"
#include "base/error.h"

int accel_device_count(void)
{
	struct accel_device_info unused;
	const struct backend *backend;

	return backend_get(&backend) ?: backend->scan(0, &unused);
}

int node_identify(unsigned int index, struct accel_device_info *info)
{
	const struct backend *backend;
	int count = backend_get(&backend) ?: backend->scan(index, info);

	if (count < 0)
		return count;
	if (!count)
		return fail(ENODEV, NO_DEVICE_MESSAGE);
	if (index >= (unsigned int)count)
		return fail(ENODEV, "there is no device %u; the last is %d", index, count - 1);
	info->index = index;
	return 0;
}

int node_open(unsigned int index, struct node *node, struct accel_device_info *info)
{
	int ret = backend_get(&node->backend) ?: node_identify(index, info);

	return ret ?: node->backend->open(info, &node->file);
}

void node_close(struct node *node)
{
	node->backend->close(node->file);
}

int node_ioctl(const struct node *node, unsigned long request, void *argument)
{
	return node->backend->ioctl(node->file, request, argument);
}

int node_map(const struct node *node, uint64_t offset, size_t size, bool writable, void **pointer)
{
	return node->backend->map(node->file, offset, size, writable, pointer);
}

void node_unmap(const struct node *node, const void *pointer, size_t size)
{
	if (pointer)
		node->backend->unmap(node->file, pointer, size);
}
