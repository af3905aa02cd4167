// SPDX-License-Identifier: MIT
/* Accesses that aL indexes, which lose their checks where a whole loop is in range. */
#include "il_rig.h"

#define WIDTH 50
#define PITCH 64
#define CONSTANTS 40

IL_FIXTURE(loops);

struct access {
	const char *text;
	int offset, count;
	bool writes;
};

/* Each has a loop of its own, since one access out of range keeps all its loop's checks. */
static const struct access accesses[] = {
	{ "mov r1, cb0[aL - 2]", -2, CONSTANTS },
	{ "load_resource(0)_offset(3) r1, aL", 3, WIDTH },
	{ "mov r1, g[aL + 1]", 1, PITCH },
	{ "mov r1, g[aL + 1]\nmov g[aL + 1].x, 7", 1, PITCH, true },
};

/* Every lane of element i is i + 1, padding included. */
static void number_elements(struct image image, uint32_t components)
{
	for (uint32_t i = 0; i < PITCH * components; i++)
		((uint32_t *)image.data)[i] = i / components + 1;
}

static uint32_t expected_sum(const struct access *access, const int32_t *loop, uint32_t *global)
{
	uint32_t counter = loop[1], sum = 0;

	for (int32_t turn = 0; turn < loop[0]; turn++, counter += loop[2]) {
		const int64_t index = (int64_t)(int32_t)counter + access->offset;

		if (index < 0 || index >= access->count)
			continue;
		sum += access->writes ? global[index] : index + 1;
		if (access->writes)
			global[index] = 7;
	}
	return sum;
}

TEST_F(loops, every_range_reads_and_writes_only_what_is_inside)
{
	static const int32_t starts[] = { INT32_MIN, -4, -3, -2, -1, 0,	 1,  2,	 37, 38,
					  39,	     41, 42, 43, 46, 47, 59, 60, 62, 63 };
	static const int32_t steps[] = { INT32_MIN, -1, 0, 1, 20, INT32_MAX };
	const struct image control = image_bind(self->code, "i1", self->device, 1, 1);
	const struct image out = image_bind(self->code, "o0", self->device, 1, 1);
	int32_t *loop = control.data;

	accel_il_emit(self->code,
		      "dcl_resource_id(0)_type(1d, unnorm)\ndcl_input i1\n"
		      "dcl_output o0\ndcl_cb cb0[%d]",
		      CONSTANTS);
	for (size_t i = 0; i < ACCEL_COUNT(accesses); i++)
		accel_il_emit(self->code, "loop i1\n%s\niadd r0.%c, r0, r1.x\nendloop",
			      accesses[i].text, "xyzw"[i]);
	accel_il_emit(self->code, "mov o0, r0");

	for (uint32_t components = 2; components <= LANES; components *= 2) {
		const struct image in =
			image_alloc(self->device, ACCEL_TYPE_U32, components, WIDTH, 1);
		const struct image g =
			image_alloc(self->device, ACCEL_TYPE_U32, components, WIDTH, 1);

		number_elements(in, components);
		accel_il_bind(self->code, "i0", in.buffer);
		accel_il_bind(self->code, "cb0", in.buffer);
		accel_il_bind(self->code, "g", g.buffer);
		for (size_t n = 0; n < 5 * ACCEL_COUNT(starts) * ACCEL_COUNT(steps); n++) {
			uint32_t global[PITCH];

			loop[0] = n % 5;
			loop[1] = starts[n / 5 % ACCEL_COUNT(starts)];
			loop[2] = steps[n / 5 / ACCEL_COUNT(starts)];
			number_elements(g, components);
			for (uint32_t i = 0; i < PITCH; i++)
				global[i] = i + 1;
			ASSERT_OK(accel_il_run(self->code, self->device,
					       ACCEL_IL_DOMAIN(0, 0, 1, 1)));
			for (size_t i = 0; i < ACCEL_COUNT(accesses); i++) {
				const uint32_t sum = expected_sum(&accesses[i], loop, global);

				ASSERT_EQ(sum, image_at(out, 0, 0)[i])
				TH_LOG("%s in loop (%d, %d, %d)", accesses[i].text, loop[0],
				       loop[1], loop[2]);
			}
			for (uint32_t i = 0; i < PITCH * components; i++) {
				const uint32_t element = i / components;
				const uint32_t lane = i % components ? element + 1 :
								       global[element];

				ASSERT_EQ(lane, ((uint32_t *)g.data)[i]);
			}
		}
	}
}

TEST_HARNESS_MAIN
