// SPDX-License-Identifier: MIT
/* Programs that earlier releases compiled. */
#include "../lib/rig.h"

#define THREADS 128
#define BLOCK 64

RIG_FIXTURE(stored);

TEST_F(stored, program_of_0_1_runs_as_a_grid_and_as_a_group)
{
	const struct accel_launch_config config =
		accel_launch_grid(ACCEL_1D(THREADS / BLOCK), ACCEL_1D(BLOCK));
	const struct {
		float scale;
		int32_t bias;
	} map = { 0.5f, -3 };
	struct rig *rig = &self->rig;
	struct accel_buffer *in = rig_buffer(rig, THREADS * sizeof(int32_t), ACCEL_MEM_HOST);
	struct accel_buffer *out = rig_buffer(rig, THREADS * sizeof(float), ACCEL_MEM_HOST);
	struct accel_group *group = rig_group(rig, 3);
	int32_t *numbers = rig_map(rig, in);
	const float *results = rig_map(rig, out);
	uint32_t launches;

	ASSERT_OK(accel_program_load_file(rig->device, STORED_FILES "/program-0.1.elf", NULL,
					  &rig->program));
	for (int i = 0; i < THREADS; i++)
		numbers[i] = i;
	ASSERT_OK(accel_launch(rig_kernel(rig, "reverse"), &config,
			       ARGS(ACCEL_ARG_BUFFER(in), ACCEL_ARG_BUFFER(out),
				    ACCEL_ARG_VALUE(map))));
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	for (int i = 0; i < THREADS; i++)
		ASSERT_TRUE(results[i] == (i ^ (BLOCK - 1)) * 0.5f - 3);

	ASSERT_OK(rig_run(rig, group, "spell", ARGS(ACCEL_ARG_U32(1))));
	for (int core = 0; core < 3; core++)
		EXPECT_EQ("program"[core], rig_param(rig, group, core, 0));
	ASSERT_OK(accel_program_read_global(rig->program, "launches", 0, &launches,
					    sizeof(launches)));
	EXPECT_EQ(3, launches);
}

TEST_HARNESS_MAIN
