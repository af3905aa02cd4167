// SPDX-License-Identifier: MIT
/* Picks devices by name and type. */
#include <string.h>

#include "backend/node.h"
#include "base/error.h"

static const char *const type_names[] = {
	[ACCEL_DEVICE_ANY] = "any",
	[ACCEL_DEVICE_PCI] = "PCI",
	[ACCEL_DEVICE_EMULATED] = "emulated",
};

static bool matches(const struct accel_device_info *info, const char *name,
		    enum accel_device_type type)
{
	return (type == ACCEL_DEVICE_ANY || type == info->type) &&
	       (!name || strcasestr(info->name, name) || strcasestr(info->node, name) ||
		strcasestr(info->bus_id, name));
}

/* As accel_device_list(), but leaves the first few out of indices. */
static int list_from(const char *name, enum accel_device_type type, unsigned int skipped,
		     unsigned int *indices, size_t room)
{
	unsigned int found = 0;
	int count;

	if ((unsigned int)type >= ACCEL_COUNT(type_names))
		return fail(EINVAL, "there is no type of device %d", (int)type);
	count = accel_device_count();
	for (int index = 0; index < count; index++) {
		struct accel_device_info info;
		int ret = node_identify(index, &info);

		if (ret)
			return ret;
		if (!matches(&info, name, type))
			continue;
		if (found >= skipped && found - skipped < room)
			indices[found - skipped] = index;
		found++;
	}
	return count < 0 ? count : (int)found;
}

int accel_device_list(const char *name, enum accel_device_type type, unsigned int *indices,
		      size_t room)
{
	return room && !indices ? fail_null(indices) : list_from(name, type, 0, indices, room);
}

int accel_device_find(const char *name, enum accel_device_type type, unsigned int nth)
{
	unsigned int index = 0;
	int count = list_from(name, type, nth, &index, 1);

	if (count < 0)
		return count;
	if (nth >= (unsigned int)count)
		return fail(
			ENODEV,
			"there is no device %u of %s type whose name has '%s': %d of them match",
			nth, type_names[type], name ?: "", count);
	return (int)index;
}
