// SPDX-License-Identifier: MIT
/* Kernels that are written in LLVM IR get what the manual promises them. */
#include "rig.h"

#define ODD_LANES 0xaaaaaaaa

typedef uint64_t row[8];

RIG_FIXTURE(ir);

FIXTURE_VARIANT(ir)
{
	const char *program;
};

FIXTURE_VARIANT_ADD(ir, loops){ KERNELS "/ir.elf" };
FIXTURE_VARIANT_ADD(ir, stacks){ KERNELS "/ir-stacks.elf" };
FIXTURE_VARIANT_ADD(ir, unoptimised){ KERNELS "/ir-O0.elf" };

FIXTURE_SETUP(ir)
{
	ASSERT_OK(rig_open(variant->program));
}

static int launch(const char *name, struct accel_launch_config config, struct accel_arg arg)
{
	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(rig.buffer), arg };
	struct accel_kernel *kernel;

	config.flags = ACCEL_LAUNCH_WAIT;
	return accel_program_find_kernel(rig.program, name, &kernel) ?:
		       accel_launch(kernel, &config, args, ACCEL_COUNT(args));
}

TEST_F(ir, has_its_indices)
{
	static const uint64_t grid[] = { 5, 2, 3 }, block[] = { 2, 3, 4 }, offset[] = { 7, 8, 9 };
	static const uint64_t stride[] = { 1, 2, 6 };
	struct accel_launch_config config = accel_launch_grid(ACCEL_3D(5, 2, 3), ACCEL_3D(2, 3, 4));
	row *rows = rig.memory;

	config.global_offset = ACCEL_3D(7, 8, 9);
	for (uint32_t axis = 0; axis < 3; axis++) {
		unsigned int seen[5][24] = { 0 };

		rows[0][0] = 0;
		ASSERT_OK(launch("indices", config, ACCEL_ARG_U32(axis)));
		ASSERT_EQ(30 * 24, rows[0][0]);
		for (size_t i = 1; i <= rows[0][0]; i++) {
			const uint64_t index = rows[i][1] % grid[axis], rank = rows[i][7] % 24;
			const row expected = { rank / stride[axis] % block[axis],
					       index,
					       block[axis],
					       grid[axis],
					       index * block[axis] + offset[axis],
					       grid[axis] * block[axis],
					       offset[axis],
					       rank };

			ASSERT_EQ(0, memcmp(expected, rows[i], sizeof(row)));
			ASSERT_GE(30 / grid[axis], ++seen[index][rank]);
		}
	}
}

TEST_F(ir, has_shared_memory_barriers_and_warps)
{
	struct accel_launch_config config = accel_launch_grid(ACCEL_1D(1), ACCEL_1D(64));
	row *rows = rig.memory;

	config.shared_size = 512;
	ASSERT_OK(launch("meet", config, ACCEL_ARG_U64(0x12345ffffffff)));
	for (uint64_t rank = 0; rank < 64; rank++) {
		const row expected = { rank ^ 1,
				       3 * (63 - rank),
				       32,
				       ODD_LANES,
				       3 * (rank / 32 * 32 + 5),
				       512,
				       rank % 2 ? ODD_LANES : 0,
				       rank % 2 ? 3 * rank : 0 };

		for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
			ASSERT_EQ(expected[i], rows[rank][i])
			TH_LOG("in column %zu of thread %lu", i, rank);
		}
	}
}

TEST_F(ir, has_its_arguments_globals_and_the_c_library)
{
	const struct {
		int8_t small;
		int64_t large;
	} pair = { 1, 1234567890123 };
	const int64_t vector[] = { 5, 6 };

	rig.grid_threads = 1;
	*(int64_t *)rig.memory = 7;
	ASSERT_OK(RUN("print", ACCEL_ARG_U8(2), ACCEL_ARG_I16(-300), ACCEL_ARG_F32(1.5f),
		      ACCEL_ARG_VALUE(pair), ACCEL_ARG_VALUE(vector)));
	EXPECT_STREQ("1 -300 1.5 1234567890123 6 7 11 13\n", rig.output->str);
}

TEST_HARNESS_MAIN
