/* SPDX-License-Identifier: MIT */
/* What top shows for one interval. */
#ifndef ACCELCTL_FRAME_H
#define ACCELCTL_FRAME_H

#include <stdio.h>

#include "clients.h"
#include "cores.h"

/* The sum over a process's open files of one device. */
struct process_use {
	pid_t pid;
	const char *name;
	double percents[ENGINE_COUNT];
	uint64_t memory[REGION_COUNT];
};

/* A sysfs attribute is negative if it could not be read, as when the device has just gone. */
struct device_use {
	const struct pci_device *pci;
	bool asleep;
	int64_t memory_size, memory_used;
	int64_t sram_size, sram_used;
	int64_t resets;
	unsigned int core_count; /* zero if their use cannot be known */
	double core_percents[RVACCEL_MAX_CORES];
	char *problem; /* why the cores' use is unknown, or NULL */
	GArray *processes; /* the busiest first */
};

struct frame {
	int64_t time; /* microseconds since 1970 */
	int64_t interval;
	bool complete; /* no process was hidden */
	GArray *devices;
};

/* Starts as zeroes. */
struct sampler {
	struct frame frame;
	GPtrArray *pci_devices;
	struct clients clients;
	GHashTable *meters; /* by PCI address */
};

/* frame.c: replaces the frame. The first call only takes the baseline for the second. */
void sampler_update(struct sampler *sampler);
void sampler_clear(struct sampler *sampler);

/* format.c: both write only printable ASCII and newlines. */
void frame_print(const struct frame *frame, unsigned int width, FILE *out);
void frame_print_json(const struct frame *frame);

#endif
