/* SPDX-License-Identifier: MIT */
/* An open device: what every part of the library shares, and a pointer to the state of each. */
#ifndef ACCEL_DRIVER_HANDLE_H
#define ACCEL_DRIVER_HANDLE_H

#include <accel.h>
#include <pthread.h>
#include <sys/queue.h>

#include "backend/node.h"
#include "base/error.h"
#include "rvaccel_drm.h"

#define MAX_HOOKS 2

/* Embedded in an object that the user frees, so that closing the handle frees those that are left. */
struct child {
	LIST_ENTRY(child) link;
	void (*release)(struct child *child);
};

/* As in BSD: the body may free the entry. */
#define LIST_FOREACH_SAFE(entry, head, field, next)                                     \
	for (entry = LIST_FIRST(head); entry && (next = LIST_NEXT(entry, field), true); \
	     entry = next)

#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

struct accel_device {
	struct node node;
	struct drm_rvaccel_info limits;
	struct accel_device_info info; /* with the handle's shape */
	const struct rvaccel_timeline *timelines;
	unsigned int fork_count; /* of the process that opened it */
	const struct hooks *hooks[MAX_HOOKS + 1]; /* ends with NULL */

	/* Guards the children, and each part that has no lock of its own. No handler runs under it. */
	pthread_mutex_t lock;
	LIST_HEAD(, child) children;

	/* open.c sets these parts up in this order, and tears them down in reverse. */
	struct vm *vm;
	struct unbinder *unbinder;
	struct printer *printer;
	struct orphans *orphans;
	struct groups *groups;
	struct streams *streams;
	struct events *events;
	struct buffers *buffers;
	struct copy_queues *copy_queues;
	struct source_cache *source_cache;
};

/* Opens the node, and fills in the members before the parts. The options may be NULL. */
int handle_init(struct accel_device *device, unsigned int index,
		const struct accel_device_options *options);
void handle_fini(struct accel_device *device);

/* Both take the device's lock. device_remove_child() only unlinks the child. */
void device_add_child(struct accel_device *device, struct child *child,
		      void (*release)(struct child *child));
void device_remove_child(struct accel_device *device, struct child *child);
/* Removes and releases the child, unless the handle is a parent process's. */
void device_free_child(struct accel_device *device, struct child *child);

bool device_is_inherited(const struct accel_device *device);

/* Every public call that can fail checks its handle with one of these. */
#define device_check(device) ((device) ? device_check_usable(device) : fail_null(device))
#define object_check(object) ((object) ? device_check_usable((object)->device) : fail_null(object))
int device_check_usable(const struct accel_device *device);

/* Returns a negative errno, and sets no message. */
int device_ioctl(struct accel_device *device, unsigned long request, void *argument)
	MODULE_API(device_ioctl);
/* Asks a DRM_RVACCEL_QUERY. */
int device_query(struct accel_device *device, uint32_t type, void *answer, uint32_t size);
/* Sets the message for an action that the driver failed with this result, and returns the result. */
int device_fail(const struct accel_device *device, int result, const char *action);
/* Sets the error for an action that failed because the device was reset or removed. */
int device_fail_lost(const struct accel_device *device, const char *action);

static inline void device_lock(struct accel_device *device)
{
	pthread_mutex_lock(&device->lock);
}

static inline void device_unlock(struct accel_device *device)
{
	pthread_mutex_unlock(&device->lock);
}

#endif
