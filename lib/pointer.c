// SPDX-License-Identifier: MIT
#include "pointer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"
#include "rvaccel_sequence.h"

int accel_pointer_create(struct accel_device *device, struct accel_pointer **pointer)
{
	int ret;

	if (!pointer)
		return fail_null(pointer);
	*pointer = NULL;
	ret = device_check(device);
	if (ret)
		return ret;
	*pointer = malloc(sizeof(**pointer));
	if (!*pointer)
		return fail_memory();
	**pointer = (struct accel_pointer){ .device = device, .references = 1 };
	device_lock(device);
	LIST_INSERT_HEAD(&device->pointers, *pointer, link);
	device_unlock(device);
	return 0;
}

/* A transfer only reads its pointer, but for the count. */
void pointer_get(const struct accel_pointer *pointer)
{
	if (pointer)
		((struct accel_pointer *)pointer)->references++;
}

void pointer_put(const struct accel_pointer *pointer)
{
	if (pointer && !--((struct accel_pointer *)pointer)->references)
		free((void *)pointer);
}

void accel_pointer_free(struct accel_pointer *pointer)
{
	if (!pointer || device_is_inherited(pointer->device))
		return;
	device_lock(pointer->device);
	LIST_REMOVE(pointer, link);
	device_unlock(pointer->device);
	pointer_put(pointer);
}

void pointers_free_all(struct accel_device *device)
{
	struct accel_pointer *pointer, *next;

	for (pointer = LIST_FIRST(&device->pointers); pointer; pointer = next) {
		next = LIST_NEXT(pointer, link);
		accel_pointer_free(pointer);
	}
}

uint64_t pointer_address(const struct accel_pointer *pointer, unsigned int core)
{
	return core < RVACCEL_MAX_CORES && pointer->own[core] ? pointer->own[core] :
								pointer->shared;
}

static int check_target(struct accel_device *device, uint64_t address)
{
	if (address - RVACCEL_APERTURE_VMEM < device->limits.vmem_size ||
	    memory_find(device, address))
		return 0;
	return fail(ENOENT, "no buffer, program or VMEM of this handle holds the address %#" PRIx64,
		    address);
}

int accel_pointer_bind(struct accel_pointer *pointer, uint64_t address)
{
	int ret = object_check(pointer) ?: check_target(pointer->device, address);

	if (ret)
		return ret;
	pointer->shared = address;
	memset(pointer->own, 0, sizeof(pointer->own));
	pointer->differs_by_core = false;
	return 0;
}

int accel_pointer_bind_core(struct accel_pointer *pointer, unsigned int core, uint64_t address)
{
	int ret = object_check(pointer) ?: check_target(pointer->device, address);

	if (ret)
		return ret;
	if (core >= accel_device_core_count(pointer->device))
		return fail(EINVAL, "there is no core %u; the last is %u", core,
			    accel_device_core_count(pointer->device) - 1);
	pointer->own[core] = address;
	pointer->differs_by_core = true;
	return 0;
}
