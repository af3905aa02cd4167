// SPDX-License-Identifier: MIT
/* Opening and closing a handle, part by part. */
#include <stdio.h>

#include "base/deadline.h"
#include "current.h"
#include "data/buffer.h"
#include "data/copy/copy_queue.h"
#include "driver/hooks.h"
#include "launch/source.h"
#include "work/event.h"
#include "work/group.h"
#include "work/orphan.h"
#include "work/stream.h"

static const struct {
	int (*init)(struct accel_device *device);
	void (*fini)(struct accel_device *device);
} parts[] = {
	/* clang-format off */
	{ vm_init, vm_fini },
	{ unbinder_init, unbinder_fini },
	{ hooks_init, hooks_fini },
	{ printer_init, printer_fini },
	{ orphans_init, orphans_fini },
	{ groups_init, groups_fini },
	{ streams_init, streams_fini },
	{ events_init, events_fini },
	{ buffers_init, buffers_fini },
	{ copy_queues_init, copy_queues_fini },
	{ source_cache_init, source_cache_fini },
	/* clang-format on */
};

const char *accel_version(void)
{
	return RVACCEL_VERSION;
}

static void destroy(struct accel_device *device, size_t part_count)
{
	while (part_count)
		parts[--part_count].fini(device);
	handle_fini(device);
	free(device);
}

int accel_device_open_index(unsigned int index, const struct accel_device_options *options,
			    struct accel_device **device)
{
	const int64_t start = deadline_after(0);
	struct accel_device *opened;
	int ret = clear_output(device) ?: allocate_zeroed(opened);

	if (ret)
		return ret;
	ret = handle_init(opened, index, options);
	if (ret) {
		free(opened);
		return ret;
	}
	for (size_t i = 0; i < ACCEL_COUNT(parts); i++) {
		ret = parts[i].init(opened);
		if (ret) {
			destroy(opened, i);
			return ret;
		}
	}
	CALL_HOOKS(opened, finish_open, start);
	*device = opened;
	return 0;
}

int accel_device_open(const struct accel_device_options *options, struct accel_device **device)
{
	char first_message[ERROR_MESSAGE_SIZE];
	int count = accel_device_count();
	int index = 0, first_error = 0;
	int ret;

	if (count < 0)
		return count;
	/* With no device at all, trying the first gives the error. */
	do {
		ret = accel_device_open_index(index, options, device);
		if (!ret)
			return 0;
		/* A device that would not open explains more than one that has the wrong shape. */
		if (ret != -ENODEV && !first_error) {
			first_error = ret;
			snprintf(first_message, sizeof(first_message), "%s", accel_last_error());
		}
	} while (++index < count);

	if (first_error)
		return fail(-first_error, "%s", first_message);
	if (count > 1)
		return fail(ENODEV, "none of the %d devices will do: %s", count,
			    accel_last_error());
	return ret;
}

void accel_device_close(struct accel_device *device)
{
	TRACE_VOID_CALL(accel_device_close, device);
	if (!device || device_is_inherited(device) || caller_is_group_handler(device) ||
	    printer_is_caller(device->printer))
		return;
	current_forget(device);

	/* The user's handlers may use any part, so all work and all handlers end first. */
	streams_abort_all(device);
	groups_free_all(device);
	streams_free_all(device);
	printer_stop(device->printer);

	while (!LIST_EMPTY(&device->children))
		device_free_child(device, LIST_FIRST(&device->children));
	destroy(device, ACCEL_COUNT(parts));
}
