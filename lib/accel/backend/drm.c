// SPDX-License-Identifier: MIT
/* The kernel driver's accel nodes. libdrm does not list those, so they are found in sysfs. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>
#include <xf86drm.h>

#include "backend/backend.h"
#include "base/error.h"
#include "rvaccel_drm.h"

#define CLASS_DIRECTORY "/sys/class/accel"
#define NODE_DIRECTORY "/dev/accel"

struct open_node {
	int fd;
	LIST_ENTRY(open_node) link;
};

/*
 * A child of fork() gets neither descriptors nor mappings, or it would keep its parent's memory and
 * kernels alive. The lock holds fork() off until a new descriptor is listed, or a mapping marked.
 */
static pthread_mutex_t nodes_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, open_node) open_nodes;

static void lock_nodes(void)
{
	pthread_mutex_lock(&nodes_lock);
}

static void unlock_nodes(void)
{
	pthread_mutex_unlock(&nodes_lock);
}

static void close_inherited_nodes(void)
{
	struct open_node *node;

	LIST_FOREACH(node, &open_nodes, link)
		close(node->fd);
	LIST_INIT(&open_nodes);
	unlock_nodes();
}

static __attribute__((constructor)) void keep_nodes_from_children(void)
{
	pthread_atfork(lock_nodes, unlock_nodes, close_inherited_nodes);
}

/* Gives the last part of where one of a node's sysfs links leads, or "" if it has no such link. */
static void read_link_name(const char *node_name, const char *link, char *name, size_t size)
{
	char path[PATH_MAX], target[PATH_MAX] = "";

	snprintf(path, sizeof(path), CLASS_DIRECTORY "/%s/%s", node_name, link);
	if (readlink(path, target, sizeof(target) - 1) < 0)
		target[0] = '\0';
	snprintf(name, size, "%s", basename(target));
}

static int is_ours(const struct dirent *entry)
{
	char driver[NAME_MAX + 1];

	read_link_name(entry->d_name, "device/driver", driver, sizeof(driver));
	return !strcmp(driver, DRM_RVACCEL_NAME);
}

static int scan_nodes(unsigned int index, struct accel_device_info *info)
{
	struct dirent **entries;
	int count = scandir(CLASS_DIRECTORY, &entries, is_ours, versionsort);

	if (count < 0)
		return errno == ENOENT ? 0 : fail_errno("cannot list " CLASS_DIRECTORY);
	if (index < (unsigned int)count) {
		const char *name = entries[index]->d_name;

		strcpy(info->name, DRM_RVACCEL_NAME);
		info->type = ACCEL_DEVICE_PCI;
		snprintf(info->node, sizeof(info->node), NODE_DIRECTORY "/%.32s", name);
		read_link_name(name, "device", info->bus_id, sizeof(info->bus_id));
	}
	for (int i = 0; i < count; i++)
		free(entries[i]);
	free((void *)entries);
	return count;
}

static void close_node(void *file)
{
	struct open_node *node = file;

	lock_nodes();
	LIST_REMOVE(node, link);
	close(node->fd);
	unlock_nodes();
	free(node);
}

static int call_driver(void *file, unsigned long request, void *argument)
{
	const struct open_node *node = file;

	return drmIoctl(node->fd, request, argument) ? -errno : 0;
}

static int check_driver(struct open_node *node, const char *path)
{
	struct drm_version version = { 0 };
	const int ret = call_driver(node, DRM_IOCTL_VERSION, &version);

	if (ret)
		return fail_call(ret, "cannot ask %s for its driver's version", path);
	if (version.version_major != DRM_RVACCEL_VERSION_MAJOR ||
	    version.version_minor < DRM_RVACCEL_VERSION_MINOR)
		return fail(
			EOPNOTSUPP,
			"%s has driver %d.%d, but libaccel needs %d.%d; install the module of rvaccel " RVACCEL_VERSION,
			path, version.version_major, version.version_minor,
			DRM_RVACCEL_VERSION_MAJOR, DRM_RVACCEL_VERSION_MINOR);
	return 0;
}

static int open_node(const struct accel_device_info *info, void **file)
{
	struct open_node *node;
	int ret = allocate_zeroed(node);

	if (ret)
		return ret;
	lock_nodes();
	node->fd = open(info->node, O_RDWR | O_CLOEXEC);
	if (node->fd >= 0)
		LIST_INSERT_HEAD(&open_nodes, node, link);
	else if (errno == EACCES)
		ret = fail(EACCES, "this user may not open %s; join the group that owns it",
			   info->node);
	else
		ret = fail_errno("cannot open %s", info->node);
	unlock_nodes();

	if (ret) {
		free(node);
		return ret;
	}
	ret = check_driver(node, info->node);
	if (ret)
		close_node(node);
	else
		*file = node;
	return ret;
}

static int map(void *file, uint64_t offset, size_t size, bool writable, void **pointer)
{
	const struct open_node *node = file;
	int protection = PROT_READ | (writable ? PROT_WRITE : 0);
	void *mapping;

	lock_nodes();
	mapping = mmap(NULL, size, protection, MAP_SHARED, node->fd, (off_t)offset);
	if (mapping != MAP_FAILED)
		madvise(mapping, size, MADV_DONTFORK);
	unlock_nodes();
	if (mapping == MAP_FAILED)
		return -errno;
	*pointer = mapping;
	return 0;
}

static void unmap(void *file, const void *pointer, size_t size)
{
	munmap((void *)pointer, size);
}

const struct backend drm_backend = {
	.scan = scan_nodes,
	.open = open_node,
	.close = close_node,
	.ioctl = call_driver,
	.map = map,
	.unmap = unmap,
};
