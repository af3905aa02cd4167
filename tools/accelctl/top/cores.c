// SPDX-License-Identifier: MIT
/*
 * Each open() and query restarts the device's countdown to sleep. So one that seems idle is left
 * alone, until it is in use or has stayed awake for longer than the last query explains. The node is
 * closed in between, and never holds up an rmmod.
 */
#include "cores.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "percent.h"
#include "rvaccel_drm.h"

/* For the kernel's timer to be late, and the device to go to sleep. */
#define COUNTDOWN_MARGIN (5 * G_TIME_SPAN_SECOND)

static bool is_worth_asking(const struct core_meter *meter, const struct pci_device *device,
			    bool in_use)
{
	g_autofree char *control = pci_read(device, "power/control");
	const int64_t countdown =
		pci_read_number(device, "power/autosuspend_delay_ms") * G_TIME_SPAN_MILLISECOND;
	const bool may_sleep = !g_strcmp0(control, "auto") && countdown >= 0;

	return in_use || !may_sleep || meter->was_busy || !meter->asked ||
	       g_get_monotonic_time() - meter->asked > countdown + COUNTDOWN_MARGIN;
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

static void ask(struct core_meter *meter, const struct pci_device *device, double *percents)
{
	uint64_t busy_ns[RVACCEL_MAX_CORES] = { 0 };

	meter->error = read_times(device, busy_ns);
	meter->asked = g_get_monotonic_time();
	meter->was_busy = false;
	if (meter->error)
		return;
	for (int i = 0; i < RVACCEL_MAX_CORES; i++) {
		percents[i] = meter->has_reading ? busy_percent(meter->busy_ns[i], busy_ns[i],
								meter->asked - meter->since) :
						   NAN;
		meter->was_busy |= percents[i] != 0;
	}
	memcpy(meter->busy_ns, busy_ns, sizeof(busy_ns));
	meter->has_reading = true;
	meter->since = meter->asked;
}

char *cores_measure(struct core_meter *meter, const struct pci_device *device, bool in_use,
		    double percents[RVACCEL_MAX_CORES])
{
	memset(percents, 0, RVACCEL_MAX_CORES * sizeof(*percents));
	if (pci_is_asleep(device)) {
		/* Whatever wakes it, it is then worth asking. */
		meter->asked = 0;
		meter->since = g_get_monotonic_time();
		return NULL;
	}
	if (is_worth_asking(meter, device, in_use))
		ask(meter, device, percents);

	if (meter->error == -EINVAL)
		return g_strdup("the driver is too old to report cores");
	if (meter->error)
		return g_strdup_printf("cannot ask %s about its cores: %s", device->node,
				       g_strerror(-meter->error));
	return NULL;
}
