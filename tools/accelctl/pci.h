/* SPDX-License-Identifier: MIT */
/* Lists the PCI devices, bound or not. Only driver_query() wakes a sleeping device. */
#ifndef ACCELCTL_PCI_H
#define ACCELCTL_PCI_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define PCI_DEVICES "/sys/bus/pci/devices"
#define NODE_DIRECTORY "/dev/accel"

struct pci_device {
	char *address;
	char *driver; /* NULL if none is bound */
	char *node; /* a path, or NULL unless the driver is ours */
};

/* Devices with a node come first, at the indices that libaccel gives them. */
GPtrArray *pci_list(void);

/* Returns a sysfs attribute's text, or NULL. */
char *pci_read(const struct pci_device *device, const char *attribute);
/* Takes decimal, or hexadecimal after 0x. Returns -1 if there is no such number. */
int64_t pci_read_number(const struct pci_device *device, const char *attribute);
bool pci_is_asleep(const struct pci_device *device);

/* Returns the size of the driver's whole answer, or a negative errno. */
int driver_query(int fd, uint32_t type, void *answer, uint32_t size);

#endif
