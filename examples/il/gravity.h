/* SPDX-License-Identifier: MIT */
/* A step of bodies that attract each other. */
#ifndef GRAVITY_H
#define GRAVITY_H

#include <accel-il.h>

#define TIME_STEP 0.125f
/* Added to a squared distance, so that a body's pull on itself is zero and not NaN. */
#define SOFTENING 0.01f

/* An element of four floats. A position's w is the body's mass, and a velocity's is zero. */
struct vector {
	float x, y, z, w;
};

/* Thread X takes a body's position from i0 to o0, and its velocity from i1 to o1. */
void gravity_emit(struct accel_il *code);

void gravity_scatter(size_t count, struct vector *positions, struct vector *velocities);
void gravity_step_on_cpu(size_t count, const struct vector *positions,
			 const struct vector *velocities, struct vector *new_positions,
			 struct vector *new_velocities);
/* Counts the vectors that differ by more than rounding explains. */
size_t gravity_count_wrong(size_t count, const struct vector *actual,
			   const struct vector *expected);

#endif
