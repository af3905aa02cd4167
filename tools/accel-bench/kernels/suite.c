// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "../workloads/suite.h"

static_assert(WORKLOAD_COUNT <= ACCEL_PARAM_COUNT, "each checksum takes a parameter register");

static const char salt[] = SUITE_SALT;

ACCEL_KERNEL void run_workloads(char *memory, struct suite_job job)
{
	double checksums[WORKLOAD_COUNT] = { 0 };

	/* Keeps the salt from being dropped as unused. */
	__asm__("" : : "r"(salt));
	suite_run(&job, memory + (size_t)accel_core_index() * WORKLOAD_MEMORY, checksums);
	for (uint32_t i = 0; i < WORKLOAD_COUNT; i++)
		accel_param_write_f64(i, checksums[i]);
}
