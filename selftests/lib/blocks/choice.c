// SPDX-License-Identifier: MIT
/* Which options give loops and which stacks, and what accel-cc says about it. */
#include "grid_rig.h"

/* Its array overflows a small stack, unless loops keep it elsewhere. */
static const char source[] = "#include <accel/device.h>\n"
			     "ACCEL_KERNEL void keep(uint32_t *out)\n"
			     "{\n"
			     "	uint32_t own[16384];\n"
			     "	own[*out] = accel_thread_rank();\n"
			     "	accel_block_barrier();\n"
			     "	out[1 + accel_thread_rank()] = own[*out];\n"
			     "}\n";

DIRECTORY_FIXTURE(choice)

static const char *build(const char *flags)
{
	const char *words = FORMAT("%s %s", g_shell_quote(ACCEL_CC), flags);
	struct result built;

	write_file("a kernel.c", source);
	built = process_run(ARGV("sh", "-c", FORMAT("%s 'a kernel.c' -o " KERNELS_PATH, words)));
	ASSERT_SUCCEEDED(built);
	return built.err;
}

static bool runs_as_loops(void)
{
	struct rig rig = rig_open(NULL);
	struct accel_launch_config config = blocks_of(1, 8);
	const struct array out = array_new(&rig, 9 * sizeof(uint32_t));
	int error;

	config.stack_size = 16 * KIB;
	error = run_grid(&rig, "keep", config, ARGS(out.arg));
	if (error)
		EXPECT_EQ(ACCEL_FAULT_STACK_OVERFLOW, last_fault(&rig).kind);
	for (uint32_t rank = 0; rank < 8 && !error; rank++)
		EXPECT_EQ(rank, ((uint32_t *)out.host)[1 + rank]);
	accel_device_close(rig.device);
	return !error;
}

TEST_F(choice, loops_are_the_default)
{
	const char *const *flags = ARGV("", "-g", "-O0", "-O0 -g -fno-block-loops -fblock-loops");

	for (; *flags; flags++) {
		EXPECT_STREQ("", build(FORMAT("-Rpass-missed=block-loops %s", *flags)));
		EXPECT_TRUE(runs_as_loops()) TH_LOG("with \"%s\"", *flags);
	}
}

TEST_F(choice, debugging_or_an_option_gives_stacks)
{
	for (const char *const *flags = ARGV("-O0 -g", "-fno-block-loops"); *flags; flags++) {
		const char *remarks = build(FORMAT("-Rpass-missed=block-loops %s", *flags));

		EXPECT_MATCHES(remarks,
			       "\\Aaccel-cc: a kernel\\.c: kernel keep keeps its stacks: .+\n\\z");
		EXPECT_FALSE(runs_as_loops()) TH_LOG("with \"%s\"", *flags);
	}
}

TEST_F(choice, remarks_come_only_on_request)
{
	EXPECT_STREQ("", build("-fno-block-loops"));
}

TEST_HARNESS_MAIN
