// SPDX-License-Identifier: MIT
#include "pci.h"

#include <errno.h>
#include <string.h>
#include <xf86drm.h>

#include "common/sysinfo.h"
#include "rvaccel_drm.h"
#include "rvaccel_hw.h"

char *pci_read(const struct pci_device *device, const char *attribute)
{
	return read_attribute(PCI_DEVICES "/%s/%s", device->address, attribute);
}

int64_t pci_read_number(const struct pci_device *device, const char *attribute)
{
	g_autofree char *text = pci_read(device, attribute);

	return text && g_ascii_isdigit(*text) ? g_ascii_strtoll(text, NULL, 0) : -1;
}

bool pci_is_asleep(const struct pci_device *device)
{
	g_autofree char *status = pci_read(device, "power/runtime_status");

	return !g_strcmp0(status, "suspended");
}

static char *find_driver(const struct pci_device *device)
{
	g_autofree char *link = g_build_filename(PCI_DEVICES, device->address, "driver", NULL);
	g_autofree char *target = g_file_read_link(link, NULL);

	return target ? g_path_get_basename(target) : NULL;
}

static char *find_node(const struct pci_device *device)
{
	g_autofree char *path = g_build_filename(PCI_DEVICES, device->address, "accel", NULL);
	g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
	const char *name = directory ? g_dir_read_name(directory) : NULL;

	return name ? g_build_filename(NODE_DIRECTORY, name, NULL) : NULL;
}

static void free_device(void *data)
{
	struct pci_device *device = data;

	g_free(device->address);
	g_free(device->driver);
	g_free(device->node);
	g_free(device);
}

static int compare_devices(const void *first, const void *second)
{
	const struct pci_device *a = *(struct pci_device *const *)first;
	const struct pci_device *b = *(struct pci_device *const *)second;

	if (a->node && b->node)
		return strverscmp(a->node, b->node);
	return !a->node - !b->node ?: strcmp(a->address, b->address);
}

GPtrArray *pci_list(void)
{
	GPtrArray *devices = g_ptr_array_new_with_free_func(free_device);
	g_autoptr(GDir) directory = g_dir_open(PCI_DEVICES, 0, NULL);
	const char *address;

	while (directory && (address = g_dir_read_name(directory))) {
		struct pci_device *device = g_new0(struct pci_device, 1);

		device->address = g_strdup(address);
		device->driver = find_driver(device);
		if (!g_strcmp0(device->driver, DRM_RVACCEL_NAME))
			device->node = find_node(device);
		if (device->node || (pci_read_number(device, "vendor") == RVACCEL_PCI_VENDOR &&
				     pci_read_number(device, "device") == RVACCEL_PCI_DEVICE))
			g_ptr_array_add(devices, device);
		else
			free_device(device);
	}
	g_ptr_array_sort(devices, compare_devices);
	return devices;
}

int driver_query(int fd, uint32_t type, void *answer, uint32_t size)
{
	struct drm_rvaccel_query args = { .type = type,
					  .size = size,
					  .pointer = (uintptr_t)answer };

	return drmIoctl(fd, DRM_IOCTL_RVACCEL_QUERY, &args) ? -errno : (int)args.size;
}
