// SPDX-License-Identifier: MIT
/*
 * Each open() and query restarts the device's autosuspend timer. So an idle device is not queried
 * again until it is in use, or has stayed awake for longer than the last query explains. The node
 * is closed between queries, so that it never blocks rmmod.
 */
#include "cores.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "percent.h"
#include "rvaccel_drm.h"

/* Allows for a late timer, and for the time that suspending takes. */
#define AUTOSUSPEND_MARGIN (5 * G_TIME_SPAN_SECOND)

static bool should_query(const struct core_meter *meter, const struct pci_device *device,
			 bool in_use)
{
	g_autofree char *control = pci_read(device, "power/control");
	const int64_t autosuspend_delay =
		pci_read_number(device, "power/autosuspend_delay_ms") * G_TIME_SPAN_MILLISECOND;
	const bool may_sleep = !g_strcmp0(control, "auto") && autosuspend_delay >= 0;

	return in_use || !may_sleep || meter->was_busy || !meter->last_query ||
	       g_get_monotonic_time() - meter->last_query > autosuspend_delay + AUTOSUSPEND_MARGIN;
}

static int read_times(const struct pci_device *device, uint64_t busy_ns[RVACCEL_MAX_CORES])
{
	const int fd = open(device->node, O_RDWR | O_CLOEXEC);
	int ret;

	if (fd < 0)
		return -errno;
	ret = driver_query(fd, DRM_RVACCEL_QUERY_CORE_TIMES, busy_ns,
			   RVACCEL_MAX_CORES * sizeof(*busy_ns));
	close(fd);
	return MIN(ret, 0);
}

static void query_cores(struct core_meter *meter, const struct pci_device *device, double *percents)
{
	uint64_t busy_ns[RVACCEL_MAX_CORES] = { 0 };

	meter->error = read_times(device, busy_ns);
	meter->last_query = g_get_monotonic_time();
	meter->was_busy = false;
	if (meter->error)
		return;
	for (int i = 0; i < RVACCEL_MAX_CORES; i++) {
		percents[i] = meter->has_reading ? busy_percent(meter->busy_ns[i], busy_ns[i],
								meter->last_query - meter->since) :
						   NAN;
		meter->was_busy |= percents[i] != 0;
	}
	memcpy(meter->busy_ns, busy_ns, sizeof(busy_ns));
	meter->has_reading = true;
	meter->since = meter->last_query;
}

char *cores_measure(struct core_meter *meter, const struct pci_device *device, bool in_use,
		    double percents[RVACCEL_MAX_CORES])
{
	memset(percents, 0, RVACCEL_MAX_CORES * sizeof(*percents));
	if (pci_is_asleep(device)) {
		/* Query the device as soon as something wakes it. */
		meter->last_query = 0;
		meter->since = g_get_monotonic_time();
		return NULL;
	}
	if (should_query(meter, device, in_use))
		query_cores(meter, device, percents);

	if (meter->error)
		return g_strdup_printf("cannot ask %s about its cores: %s", device->node,
				       g_strerror(-meter->error));
	return NULL;
}
