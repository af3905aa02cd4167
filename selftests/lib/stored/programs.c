// SPDX-License-Identifier: MIT
/* Programs that earlier releases compiled. */
#include "rig.h"

#define THREADS 128
#define BLOCK 64

RIG_FIXTURE(stored);

/* Runs the rig's program as a grid and as a group. */
static void check_program(struct rig *rig)
{
	const struct accel_launch_config config =
		accel_launch_grid(ACCEL_1D(THREADS / BLOCK), ACCEL_1D(BLOCK));
	const struct {
		float scale;
		int32_t bias;
	} map = { 0.5f, -3 };
	struct accel_buffer *in = rig_buffer(rig, THREADS * sizeof(int32_t), ACCEL_MEM_HOST);
	struct accel_buffer *out = rig_buffer(rig, THREADS * sizeof(float), ACCEL_MEM_HOST);
	struct accel_group *group = rig_group(rig, 3);
	int32_t *numbers = rig_map(in);
	const float *results = rig_map(out);
	uint32_t launches;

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
		EXPECT_EQ("program"[core], rig_param(group, core, 0));
	ASSERT_OK(accel_program_read_global(rig->program, "launches", 0, &launches,
					    sizeof(launches)));
	EXPECT_EQ(3, launches);
	accel_group_free(group);
	accel_buffer_free(in);
	accel_buffer_free(out);
}

static void check_file(struct rig *rig, const char *path)
{
	ASSERT_OK(accel_program_load_file(rig->device, path, NULL, &rig->program));
	check_program(rig);
}

TEST_F(stored, program_of_0_1_runs)
{
	check_file(rig, STORED_FILES "/program-0.1.elf");
}

TEST_F(stored, program_of_0_2_runs)
{
	check_file(rig, STORED_FILES "/program-0.2.elf");
}

TEST_F(stored, program_of_0_3_runs)
{
	check_file(rig, STORED_FILES "/program-format-2.elf");
	check_file(rig, STORED_FILES "/program-format-4.elf");
}

TEST_F(stored, stripping_leaves_a_program_and_its_variables_whole)
{
	for (const char *const *path = ARGV(STRIPPED_PROGRAMS); *path; path++)
		check_file(rig, *path);
}

/* A sample, on the device. fuzz/elf_flips.c puts every bit to the loader alone. */
TEST_F(stored, a_flipped_bit_is_refused_or_harmless)
{
	const size_t step = rig_is_emu() ? 29 : 101;
	size_t size, refused = 0, tried = 0;
	uint64_t seed = 1;
	char *bytes;

	ASSERT_TRUE(g_file_get_contents(STORED_FILES "/program-format-4.elf", &bytes, &size, NULL));
	for (size_t i = 0; i < size; i += step, tried++) {
		const int bit = 1 << next_random(&seed) % 8;
		int ret;

		bytes[i] ^= bit;
		ret = accel_program_load_memory(rig->device, bytes, size, NULL, &rig->program);
		bytes[i] ^= bit;
		if (ret) {
			ASSERT_EQ(-ENOEXEC, ret);
			refused++;
		} else {
			check_program(rig);
			accel_program_free(rig->program);
		}
	}
	/* The rest are in padding and in symbols. */
	EXPECT_GT(refused, tried / 4);
}

TEST_HARNESS_MAIN
