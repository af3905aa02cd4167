// SPDX-License-Identifier: MIT
#include "current.h"

#include "driver/handle.h"

struct shared_device {
	LIST_ENTRY(shared_device) link;
	struct accel_device *device;
};

/* Guards the list alone. No other lock is taken under it. */
static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, shared_device) shared_devices;
static _Thread_local unsigned int current_index;

static void forget_inherited_devices(void)
{
	pthread_mutex_init(&shared_lock, NULL);
	LIST_INIT(&shared_devices);
}

static __attribute__((constructor)) void keep_devices_from_children(void)
{
	pthread_atfork(NULL, NULL, forget_inherited_devices);
}

/* Needs the lock. */
static struct shared_device *find(unsigned int index)
{
	struct shared_device *shared;

	LIST_FOREACH(shared, &shared_devices, link) {
		if (shared->device->info.index == index)
			break;
	}
	return shared;
}

/* Returns the device's shared handle. If there is none yet, a non-NULL candidate becomes it. */
static struct accel_device *find_or_share(unsigned int index, struct accel_device *candidate)
{
	struct shared_device *shared;
	struct accel_device *device;

	pthread_mutex_lock(&shared_lock);
	shared = find(index);
	if (!shared && candidate && !allocate_zeroed(shared)) {
		shared->device = candidate;
		LIST_INSERT_HEAD(&shared_devices, shared, link);
	}
	device = shared ? shared->device : NULL;
	pthread_mutex_unlock(&shared_lock);
	return device;
}

void current_forget(struct accel_device *device)
{
	struct shared_device *shared;

	pthread_mutex_lock(&shared_lock);
	shared = find(device->info.index);
	if (shared && shared->device == device) {
		LIST_REMOVE(shared, link);
		free(shared);
	}
	pthread_mutex_unlock(&shared_lock);
}

int accel_device_get_shared(unsigned int index, struct accel_device **device)
{
	struct accel_device *opened;
	int ret;

	if (!device)
		return fail_null(device);
	*device = find_or_share(index, NULL);
	if (*device)
		return 0;

	ret = accel_device_open_index(index, NULL, &opened);
	if (ret)
		return ret;
	*device = find_or_share(index, opened);
	if (*device != opened)
		accel_device_close(opened);
	return *device ? 0 : fail_memory();
}

int accel_device_set_current(unsigned int index)
{
	struct accel_device *device;
	int ret = accel_device_get_shared(index, &device);

	if (!ret)
		current_index = index;
	return ret;
}

unsigned int accel_device_current_index(void)
{
	return current_index;
}

int accel_device_get_current(struct accel_device **device)
{
	return device ? accel_device_get_shared(current_index, device) : fail_null(device);
}
