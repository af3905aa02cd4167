// SPDX-License-Identifier: MIT
/* Builds one small program, for tests that need that done by another process. */
#include <accel.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
	size_t size;
	void *data;

	/* The library may have been found by a relative path. */
	if (!chdir("/") && !accel_compile("ACCEL_KERNEL void k(void) {}", NULL, &data, &size, NULL))
		return 0;
	fprintf(stderr, "%s\n", accel_last_error());
	return 1;
}
