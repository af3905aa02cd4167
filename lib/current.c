// SPDX-License-Identifier: MIT
#include "current.h"

#include "device.h"

/* It is held for nothing else, so it has no place in any order of locks. */
static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, accel_device) shared_devices;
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

/* Returns the device's shared handle. If it has none, that is now the offer, which may be NULL. */
static struct accel_device *find_or_share(unsigned int index, struct accel_device *offer)
{
	struct accel_device *device;

	pthread_mutex_lock(&shared_lock);
	LIST_FOREACH(device, &shared_devices, shared_link) {
		if (device->info.index == index)
			break;
	}
	if (!device && offer) {
		device = offer;
		device->shared = true;
		LIST_INSERT_HEAD(&shared_devices, device, shared_link);
	}
	pthread_mutex_unlock(&shared_lock);
	return device;
}

void current_forget(struct accel_device *device)
{
	if (!device->shared)
		return;
	pthread_mutex_lock(&shared_lock);
	LIST_REMOVE(device, shared_link);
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
	return 0;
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
