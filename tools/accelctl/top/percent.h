/* SPDX-License-Identifier: MIT */
#ifndef ACCELCTL_PERCENT_H
#define ACCELCTL_PERCENT_H

#include <glib.h>
#include <stdint.h>

#define ALL_PERCENT 100.0
#define NS_PER_US 1000.0

/* Clamped, because counters advance in steps and two queues' cores may share a physical core. */
static inline double busy_percent(uint64_t before_ns, uint64_t after_ns, int64_t elapsed_us)
{
	if (after_ns <= before_ns)
		return 0;
	return MIN(ALL_PERCENT, ALL_PERCENT * (after_ns - before_ns) / (elapsed_us * NS_PER_US));
}

#endif
