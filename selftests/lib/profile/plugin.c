// SPDX-License-Identifier: MIT
/* A library that uses libaccel while it is loaded, and at exit. */
#include <accel.h>
#include <stdlib.h>
#include <unistd.h>

static __attribute__((constructor)) void open_device(void)
{
	struct accel_device *device;

	/* Lets the program's other thread get into fork() while this one has the loader's lock. */
	close(atoi(getenv("LOADING_FD") ?: "-1"));
	usleep(100000);
	accel_device_get_current(&device);
}

static __attribute__((destructor)) void allocate(void)
{
	struct accel_device *device;
	struct accel_buffer *buffer;

	if (!accel_device_get_current(&device))
		accel_buffer_alloc(device, 1, ACCEL_MEM_HOST, NULL, &buffer);
}
