/* SPDX-License-Identifier: MIT */
/* How busy a device's cores are. */
#ifndef ACCELCTL_CORES_H
#define ACCELCTL_CORES_H

#include "../pci.h"
#include "rvaccel_hw.h"

/* Starts as zeroes. Times are monotonic microseconds. */
struct core_meter {
	uint64_t busy_ns[RVACCEL_MAX_CORES];
	bool has_reading;
	int64_t since; /* when busy_ns was last known to be right */
	int64_t last_query; /* when the driver was last queried */
	bool was_busy;
	int error; /* the last query's result: 0 or a negative errno */
};

/*
 * Gives each core's use since the last call, or NaN where that is not known yet. Returns NULL, or
 * an error message. in_use says that another process is keeping the device awake.
 */
char *cores_measure(struct core_meter *meter, const struct pci_device *device, bool in_use,
		    double percents[RVACCEL_MAX_CORES]);

#endif
