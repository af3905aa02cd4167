// SPDX-License-Identifier: MIT
/* A program is translated once, wherever it is loaded. The device translates all that it runs. */
#include "rig.h"

EMPTY_FIXTURE(program);

FIXTURE_VARIANT(program)
{
	const char *path;
};

FIXTURE_VARIANT_ADD(program, with_printf){ PRINTF_PATH };
FIXTURE_VARIANT_ADD(program, with_tables){ TABLES_PATH };
FIXTURE_VARIANT_ADD(program, with_a_pointer_among_instructions){ AMONG_INSTRUCTIONS_PATH };

/* Returns how long the device spent translating. The program stays loaded. */
static uint64_t load_and_run(struct rig *rig, const char *path, uint64_t offset)
{
	const struct accel_program_options options = { .size = sizeof(options),
						       .load_offset = offset };
	const struct accel_counters before = rig_counters(rig);
	struct accel_counters after;
	struct accel_group *group = rig_group(rig, 1);

	ASSERT_OK(accel_program_load_file(rig->device, path, &options, &rig->program));
	ASSERT_OK(rig_run(rig, group, "run", NO_ARGS));
	EXPECT_EQ(60, rig_param(group, 0, PARAM_OUT));
	after = rig_counters(rig);
	EXPECT_GT(after.translated_instructions, before.translated_instructions);
	accel_group_free(group);
	return after.translation_ns - before.translation_ns;
}

TEST_F(program, is_translated_only_at_its_first_load)
{
	uint64_t seed = 13;

	for (int handle = 0; handle < 3; handle++) {
		struct rig rig;

		ASSERT_OK(accel_device_open(NULL, &rig.device));
		if (!handle)
			EXPECT_GT(load_and_run(&rig, variant->path, 0), 0);
		for (int i = 0; i < 3; i++) {
			const uint64_t pages = next_random(&seed) % (ACCEL_MAX_LOAD_OFFSET >> 12);

			EXPECT_EQ(0, load_and_run(&rig, variant->path, 0));
			EXPECT_EQ(0, load_and_run(&rig, variant->path, pages << 12));
			accel_program_free(rig.program);
		}
		accel_device_close(rig.device);
	}
}

TEST_HARNESS_MAIN
