// SPDX-License-Identifier: MIT
/* Moves bodies by one step under each other's gravity. */
#include <accel-il.h>
#include <math.h>

#include "../example.h"

#define BODIES 300
#define TIME_STEP 0.125f
/* Added to a squared distance, so that a body's pull on itself is zero and not NaN. */
#define SOFTENING 0.01f
/* Well above the rounding of a sum of floats, and below what leaving a body out would change. */
#define TOLERANCE 1e-5f

/* An element of four floats. A position's w is the body's mass, and a velocity's is zero. */
struct vector {
	float x, y, z, w;
};

/* Thread X takes a body's position from i0 to o0, and its velocity from i1 to o1. */
static void emit_step(struct accel_il *code)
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

static void scatter(struct vector *positions, struct vector *velocities)
{
	srand48(1);
	for (size_t i = 0; i < BODIES; i++) {
		positions[i] = (struct vector){ random_coordinate(), random_coordinate(),
						random_coordinate(),
						(float)((0.5 + drand48()) / BODIES) };
		velocities[i] = (struct vector){ random_coordinate(), random_coordinate(),
						 random_coordinate(), 0 };
	}
}

static struct vector advance(struct vector from, double x, double y, double z)
{
	return (struct vector){ from.x + x * TIME_STEP, from.y + y * TIME_STEP,
				from.z + z * TIME_STEP, from.w };
}

static bool is_close(struct vector a, struct vector b)
{
	return fabsf(a.x - b.x) + fabsf(a.y - b.y) + fabsf(a.z - b.z) < TOLERANCE && a.w == b.w;
}

/* Takes the same step on the CPU, and counts the vectors that differ by more than rounding. */
static size_t count_wrong(const struct vector *positions, const struct vector *velocities,
			  const struct vector *new_positions, const struct vector *new_velocities)
{
	size_t wrong = 0;

	for (size_t i = 0; i < BODIES; i++) {
		double ax = 0, ay = 0, az = 0;
		struct vector position, velocity;

		for (size_t j = 0; j < BODIES; j++) {
			const double x = positions[j].x - positions[i].x;
			const double y = positions[j].y - positions[i].y;
			const double z = positions[j].z - positions[i].z;
			const double square = x * x + y * y + z * z + SOFTENING;
			const double pull = positions[j].w / (square * sqrt(square));

			ax += pull * x;
			ay += pull * y;
			az += pull * z;
		}
		velocity = advance(velocities[i], ax, ay, az);
		position = advance(positions[i], velocity.x, velocity.y, velocity.z);
		wrong += !is_close(new_positions[i], position);
		wrong += !is_close(new_velocities[i], velocity);
	}
	return wrong;
}

static struct vector *bind_new(struct accel_il *code, struct accel_device *device, const char *name)
{
	struct accel_buffer *buffer;
	struct vector *vectors;

	MUST(accel_il_alloc_remote(device, ACCEL_TYPE_F32, 4, BODIES, 1, &buffer,
				   (void **)&vectors));
	accel_il_bind(code, name, buffer);
	return vectors;
}

int main(void)
{
	struct vector *positions, *velocities, *new_positions, *new_velocities;
	struct accel_device *device;
	struct accel_il *code;
	size_t wrong;

	MUST(accel_device_open(NULL, &device));
	MUST(accel_il_create(&code));
	emit_step(code);
	positions = bind_new(code, device, "i0");
	velocities = bind_new(code, device, "i1");
	new_positions = bind_new(code, device, "o0");
	new_velocities = bind_new(code, device, "o1");
	scatter(positions, velocities);
	MUST(accel_il_run(code, device, ACCEL_IL_DOMAIN(0, 0, BODIES, 1)));

	wrong = count_wrong(positions, velocities, new_positions, new_velocities);
	printf("%d bodies, %zu wrong\n", BODIES, wrong);

	accel_il_free(code);
	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
