// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "gravity.h"

/* Well above the rounding of a sum of floats, and below what leaving a body out would change. */
#define TOLERANCE 1e-5f

void gravity_emit(struct accel_il *code)
{
	accel_il_emit(code,
		      "dcl_resource_id(0)_type(1d, unnorm)_fmt(float)\n"
		      "dcl_resource_id(1)_type(1d, unnorm)_fmt(float)\n"
		      "dcl_output o0\n"
		      "dcl_output o1\n"
		      "mov r0, i0                   ; this body\n"
		      "resinfo_resource(0)_uint r1  ; (count, 1, 1, 1)\n"
		      "loop r1.x0z\n"
		      "  load_resource(0) r2, aL    ; another\n"
		      "  sub r3.xyz, r2, r0         ; the way there\n"
		      "  dp3 r4, r3, r3\n"
		      "  add r4, r4, %a\n"
		      "  rsq r4, r4                 ; 1 / distance\n"
		      "  mul r5, r4, r2.w\n"
		      "  mul r4, r4, r4\n"
		      "  mul r5, r5, r4             ; mass / distance^3\n"
		      "  mad r6.xyz, r3, r5, r6     ; the acceleration so far\n"
		      "endloop",
		      SOFTENING);
	accel_il_emit(code, "mad r6, r6, %a, i1", TIME_STEP);
	accel_il_emit(code, "mad o0, r6, %a, r0", TIME_STEP);
	accel_il_emit(code, "mov o1, r6");
}

static float random_coordinate(void)
{
	return (float)(2 * drand48() - 1);
}

void gravity_scatter(size_t count, struct vector *positions, struct vector *velocities)
{
	srand48(1);
	for (size_t i = 0; i < count; i++) {
		positions[i] = (struct vector){ random_coordinate(), random_coordinate(),
						random_coordinate(),
						(float)((0.5 + drand48()) / (double)count) };
		velocities[i] = (struct vector){ random_coordinate(), random_coordinate(),
						 random_coordinate(), 0 };
	}
}

static struct vector advance(struct vector from, double x, double y, double z)
{
	return (struct vector){ from.x + x * TIME_STEP, from.y + y * TIME_STEP,
				from.z + z * TIME_STEP, from.w };
}

void gravity_step_on_cpu(size_t count, const struct vector *positions,
			 const struct vector *velocities, struct vector *new_positions,
			 struct vector *new_velocities)
{
	for (size_t i = 0; i < count; i++) {
		double ax = 0, ay = 0, az = 0;
		struct vector velocity;

		for (size_t j = 0; j < count; j++) {
			const double x = positions[j].x - positions[i].x;
			const double y = positions[j].y - positions[i].y;
			const double z = positions[j].z - positions[i].z;
			const double square = x * x + y * y + z * z + SOFTENING;
			const double pull = positions[j].w / (square * sqrt(square));

			ax += pull * x;
			ay += pull * y;
			az += pull * z;
		}
		new_velocities[i] = velocity = advance(velocities[i], ax, ay, az);
		new_positions[i] = advance(positions[i], velocity.x, velocity.y, velocity.z);
	}
}

static bool is_close(struct vector a, struct vector b)
{
	return fabsf(a.x - b.x) + fabsf(a.y - b.y) + fabsf(a.z - b.z) < TOLERANCE && a.w == b.w;
}

size_t gravity_count_wrong(size_t count, const struct vector *actual, const struct vector *expected)
{
	size_t wrong = 0;

	for (size_t i = 0; i < count; i++)
		wrong += !is_close(actual[i], expected[i]);
	return wrong;
}
