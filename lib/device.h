/* SPDX-License-Identifier: MIT */
/* An open device. */
#ifndef ACCEL_DEVICE_H
#define ACCEL_DEVICE_H

#include <accel.h>
#include <pthread.h>
#include <sys/queue.h>

#include "address.h"
#include "backend/node.h"
#include "error.h"
#include "orphan.h"
#include "printer.h"
#include "rvaccel_drm.h"
#include "unbind.h"

struct accel_device {
	struct node node;
	struct drm_rvaccel_info limits;
	struct accel_device_info info; /* with the handle's shape */
	const struct rvaccel_timeline *timelines;
	struct address_range code_region;
	struct address_pool code;
	unsigned int fork_count; /* of the process that opened it */
	struct printer printer;
	struct unbinder unbinder;
	/* Frees the device memory that streams keep but no longer need. It takes the lock. */
	void (*reclaim)(struct accel_device *device);
	/* Keeps two imports of the same memory from both finding that it has no buffer yet. */
	pthread_mutex_t import_lock;
	bool debugged;
	struct tracer *tracer; /* NULL unless ACCEL_TRACE is set */
	bool shared; /* by the whole process: current.c has it in a list */
	LIST_ENTRY(accel_device) shared_link;

	/* Guards the rest, and the state of the groups. It is never held while a handler runs. */
	pthread_mutex_t lock;
	pthread_cond_t group_changed;
	pthread_cond_t copier_returned;
	LIST_HEAD(, accel_buffer) buffers;
	LIST_HEAD(, accel_program) programs;
	LIST_HEAD(, accel_group) groups;
	LIST_HEAD(, accel_stream) streams;
	struct accel_stream *default_stream; /* NULL until it is used */
	void *stream_pool; /* a tree, by number */
	/* Streams with work that no wait has yet seen succeed, indexed by whether they block. */
	TAILQ_HEAD(, accel_stream) active_streams[2];
	uint64_t activations;
	/* Those with work that the default stream is not yet ordered after. */
	LIST_HEAD(, accel_stream) ahead_of_default;
	struct orphans orphans;
	uint64_t default_work; /* operations ever put on the default stream */
	LIST_HEAD(, accel_event) events;
	LIST_HEAD(, accel_sequence) sequences;
	LIST_HEAD(, accel_pointer) pointers;
	LIST_HEAD(, accel_profile) profiles;
	SLIST_HEAD(, stamp_page) stamp_pages;
	TAILQ_HEAD(, stamp) spare_stamps;
	SLIST_HEAD(, copier) idle_copiers;
	unsigned int copier_count;
};

bool device_is_inherited(const struct accel_device *device);

/* Every public call that can fail checks its handle with one of these. */
#define device_check(device) ((device) ? device_check_usable(device) : fail_null(device))
#define object_check(object) ((object) ? device_check_usable((object)->device) : fail_null(object))
int device_check_usable(const struct accel_device *device);

int device_ioctl(struct accel_device *device, unsigned long request, void *argument);
/* Asks a DRM_RVACCEL_QUERY. It has a sentence. */
int device_query(struct accel_device *device, uint32_t type, void *answer, uint32_t size);
/* Explains a failure of the driver's, action being what could not be done, and returns result. */
int device_fail(const struct accel_device *device, int result, const char *action);
/* Likewise once a timeline has shown that the device was reset or removed. */
int device_fail_lost(const struct accel_device *device, const char *action);

/* Zero if it cannot be read. It leaves no sentence. */
uint64_t device_read_clock(struct accel_device *device);
/* Refuses an action for a driver or device that has no clock, and so no profile blocks. */
int device_check_clock(struct accel_device *device, const char *action);

static inline void device_lock(struct accel_device *device)
{
	pthread_mutex_lock(&device->lock);
}

static inline void device_unlock(struct accel_device *device)
{
	pthread_mutex_unlock(&device->lock);
}

#endif
