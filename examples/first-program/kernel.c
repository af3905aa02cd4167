// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "protocol.h"

/* Every core runs this. They take the values in turn, and each scales by a factor of its own. */
ACCEL_KERNEL void scale(const float *in, float *out, uint32_t count, float bias)
{
	uint64_t scaled = 0;
	float factor;

	/* The core stops here until the host's handler resumes it. */
	accel_interrupt_host(WANT_FACTOR);
	factor = accel_param_read_f32(FACTOR_REGISTER);

	for (uint32_t i = accel_core_index(); i < count; i += accel_core_count()) {
		out[i] = in[i] * factor + bias;
		scaled++;
	}
	accel_param_write_u64(SCALED_REGISTER, scaled);
}
