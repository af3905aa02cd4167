// SPDX-License-Identifier: MIT
/* Preloaded, it spoils what a program reads back from the device. */
#include <accel.h>
#include <dlfcn.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

int accel_buffer_read(struct accel_buffer *buffer, size_t offset, void *data, size_t size)
{
	const int ret = REAL(accel_buffer_read)(buffer, offset, data, size);

	((unsigned char *)data)[size - 1] ^= 1;
	return ret;
}

int accel_core_read_param_f64(const struct accel_core *core, unsigned int index, double *value)
{
	const int ret = REAL(accel_core_read_param_f64)(core, index, value);

	*value *= 1.0001;
	return ret;
}
