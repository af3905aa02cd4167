// SPDX-License-Identifier: MIT
#include "data/sequence/offset_pointer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/memory.h"
#include "rvaccel_sequence.h"

static void release(struct child *child)
{
	pointer_put(container_of(child, struct accel_pointer, child));
}

int accel_pointer_create(struct accel_device *device, struct accel_pointer **pointer)
{
	int ret = clear_output(pointer) ?: device_check(device) ?: allocate_zeroed(*pointer);

	if (ret)
		return ret;
	**pointer = (struct accel_pointer){ .device = device, .references = 1 };
	device_add_child(device, &(*pointer)->child, release);
	return 0;
}

/* The public transfer has a const pointer, and only the reference count changes. */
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
	if (pointer)
		device_free_child(pointer->device, &pointer->child);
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
