// SPDX-License-Identifier: MIT
/* Moves bodies by one step under each other's gravity. The instructions are in gravity.c. */
#include "../example.h"
#include "gravity.h"

#define BODIES 300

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
	static struct vector expected_positions[BODIES], expected_velocities[BODIES];
	struct vector *positions, *velocities, *new_positions, *new_velocities;
	struct accel_device *device;
	struct accel_il *code;
	size_t wrong;

	MUST(accel_device_open(NULL, &device));
	MUST(accel_il_create(&code));
	gravity_emit(code);
	positions = bind_new(code, device, "i0");
	velocities = bind_new(code, device, "i1");
	new_positions = bind_new(code, device, "o0");
	new_velocities = bind_new(code, device, "o1");
	gravity_scatter(BODIES, positions, velocities);
	MUST(accel_il_run(code, device, ACCEL_IL_DOMAIN(0, 0, BODIES, 1)));

	gravity_step_on_cpu(BODIES, positions, velocities, expected_positions, expected_velocities);
	wrong = gravity_count_wrong(BODIES, new_positions, expected_positions) +
		gravity_count_wrong(BODIES, new_velocities, expected_velocities);
	printf("%d bodies, %zu wrong\n", BODIES, wrong);

	accel_il_free(code);
	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
