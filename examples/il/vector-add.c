// SPDX-License-Identifier: MIT
/* Adds two vectors of integers, four lanes to a thread, and prints the stream that does it. */
#include <accel-il.h>

#include "../example.h"

#define WIDTH 16
#define LANES 4

int main(void)
{
	struct accel_buffer *a_buffer, *b_buffer, *sum_buffer;
	struct accel_device *device;
	struct accel_il *code;
	uint32_t *a, *b, *sum;
	size_t wrong = 0;
	char *listing;

	MUST(accel_device_open(NULL, &device));
	MUST(accel_il_alloc_remote(device, ACCEL_TYPE_U32, LANES, WIDTH, 1, &a_buffer,
				   (void **)&a));
	MUST(accel_il_alloc_remote(device, ACCEL_TYPE_U32, LANES, WIDTH, 1, &b_buffer,
				   (void **)&b));
	MUST(accel_il_alloc_remote(device, ACCEL_TYPE_U32, LANES, WIDTH, 1, &sum_buffer,
				   (void **)&sum));
	for (uint32_t i = 0; i < WIDTH * LANES; i++) {
		a[i] = i;
		b[i] = 100 * i;
	}

	MUST(accel_il_create(&code));
	accel_il_emit(code, "dclpi_import(00--) vWinCoord0\n"
			    "dcl_resource_id(0)_type(1d, unnorm)_fmt(uint)\n"
			    "dcl_resource_id(1)_type(1d, unnorm)_fmt(uint)\n"
			    "dcl_output_usage(generic) o0\n"
			    "sample_resource(0)_sampler(0) r0, vWinCoord0.x\n"
			    "sample_resource(1)_sampler(0) r1, vWinCoord0.x\n"
			    "iadd o0, r0, r1");
	accel_il_bind(code, "i0", a_buffer);
	accel_il_bind(code, "i1", b_buffer);
	accel_il_bind(code, "o0", sum_buffer);
	/* An error in any of those calls would come back here. */
	MUST(accel_il_run(code, device, ACCEL_IL_DOMAIN(0, 0, WIDTH, 1)));

	for (uint32_t i = 0; i < WIDTH * LANES; i++)
		wrong += sum[i] != 101 * i;
	MUST(accel_il_print(code, &listing));
	printf("%s%d sums, %zu wrong\n", listing, WIDTH * LANES, wrong);

	free(listing);
	accel_il_free(code);
	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
