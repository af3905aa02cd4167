// SPDX-License-Identifier: MIT
/* The step that probes/nbody.c emits as an instruction stream, written in C. */
#include <accel/device.h>
#include <accel/vector.h>
#include <math.h>

#include "nbody.h"

ACCEL_KERNEL void nbody_step(const float4 *positions, const float4 *velocities,
			     float4 *new_positions, float4 *new_velocities, size_t count)
{
	const size_t body = accel_global_index().x;
	const float4 position = positions[body];
	float4 acceleration = 0, velocity;

	for (size_t other = 0; other < count; other++) {
		const float3 way = positions[other].xyz - position.xyz;
		const float inverse =
			1 / sqrtf(way.x * way.x + way.y * way.y + way.z * way.z + SOFTENING);

		acceleration.xyz += way * (positions[other].w * inverse * (inverse * inverse));
	}
	velocity = velocities[body] + acceleration * TIME_STEP;
	new_positions[body] = position + velocity * TIME_STEP;
	new_velocities[body] = velocity;
}
