/* SPDX-License-Identifier: MIT */
/* The PCI devices, with or without their driver. Only driver_query() needs one to be awake. */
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

/* Those with a node come first, at the indices that libaccel gives them. */
GPtrArray *pci_list(void);

/* Return a file's text without the space around it, or NULL. */
char *read_attribute(const char *path);
char *pci_read(const struct pci_device *device, const char *attribute);
/* Takes decimal, or hexadecimal after 0x. Returns -1 if there is no such number. */
int64_t pci_read_number(const struct pci_device *device, const char *attribute);
bool pci_is_asleep(const struct pci_device *device);

/* Returns the size of the driver's whole answer, or a negative errno. */
int driver_query(int fd, uint32_t type, void *answer, uint32_t size);

#endif
