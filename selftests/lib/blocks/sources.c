// SPDX-License-Identifier: MIT
/* Kernels that the compiler must treat in a way of their own, each built from its own source. */
#include "grid_rig.h"

#define INCLUDE "#include <accel/device.h>\n"
#define THREADS 64

DIRECTORY_FIXTURE(sources)

static struct rig build(const char *name, const char *source)
{
	write_file(name, source);
	ASSERT_SUCCEEDED(process_run(ARGV(ACCEL_CC, name, "-o", KERNELS_PATH)));
	return rig_open(NULL);
}

TEST_F(sources, a_kernel_may_be_a_template_over_a_lambda)
{
	struct rig rig =
		build("k.cpp", INCLUDE
		      "template <class F> ACCEL_KERNEL void each(uint32_t *out, F f) {"
		      "	out[accel_thread_rank()] = f(accel_thread_rank()); }"
		      "void *instance(uint32_t scale) {"
		      "	auto f = [=](uint32_t i) { return scale * accel_shuffle_xor(i, 1); };"
		      "	return (void *)each<decltype(f)>; }");
	const struct array out = array_new(&rig, THREADS * sizeof(uint32_t));
	const char *name = accel_kernel_name(accel_program_kernel(rig.program, 0));

	EXPECT_CONTAINS(name, "each<(lambda at k.cpp:");
	ASSERT_OK(run_grid(&rig, name, blocks_of(1, THREADS),
			   ARGS(out.arg, ACCEL_ARG_VALUE((uint32_t){ 7 }))));
	for (uint32_t rank = 0; rank < THREADS; rank++)
		EXPECT_EQ(7 * (rank ^ 1), ((uint32_t *)out.host)[rank]);
}

TEST_F(sources, the_name_of_two_static_kernels_finds_neither)
{
	struct accel_kernel *kernel;
	struct rig rig;

	write_file("a.c", INCLUDE "static ACCEL_KERNEL void rows(void) {}");
	write_file("b.c", INCLUDE "static ACCEL_KERNEL void rows(void) {}");
	ASSERT_SUCCEEDED(process_run(ARGV(ACCEL_CC, "a.c", "b.c", "-o", KERNELS_PATH)));
	rig = rig_open(NULL);
	EXPECT_ERROR(ENOENT, "b.c:rows", accel_program_find_kernel(rig.program, "rows", &kernel));
	ASSERT_OK(accel_program_find_kernel(rig.program, "a.c:rows", &kernel));
}

/* Side by side, they would need twice the device's limit for a stack. */
TEST_F(sources, large_arrays_with_separate_lives_share_memory)
{
	struct rig rig = build("k.c", INCLUDE
			       "#define STEP { char own[1 << 20]; own[*out] = 1;"
			       "	accel_block_barrier(); sum += own[out[1]]; }\n"
			       "#define TIMES_8(x) x x x x x x x x\n"
			       "ACCEL_KERNEL void k(uint32_t *out) {"
			       "	uint32_t sum = 0; TIMES_8(TIMES_8(STEP)) out[2] = sum; }");
	const struct array out = array_new(&rig, 3 * sizeof(uint32_t));

	ASSERT_OK(run_grid(&rig, "k", blocks_of(1, 32), ARGS(out.arg)));
	EXPECT_EQ(64, ((uint32_t *)out.host)[2]);
}

TEST_F(sources, a_misaligned_atomic_faults_in_shared_memory_too)
{
	struct rig rig =
		build("k.c", INCLUDE
		      "ACCEL_KERNEL void k(uint32_t *out, uint32_t offset) {"
		      "	ACCEL_SHARED uint32_t words[2];"
		      "	*out = accel_atomic_add((uint32_t *)((char *)words + offset), 1); }");
	const struct array out = array_new(&rig, sizeof(uint32_t));

	ASSERT_OK(run_grid(&rig, "k", blocks_of(1, 1), ARGS(out.arg, ACCEL_ARG_U32(4))));
	ASSERT_NE(0, run_grid(&rig, "k", blocks_of(1, 1), ARGS(out.arg, ACCEL_ARG_U32(2))));
	EXPECT_EQ(ACCEL_FAULT_MISALIGNED, last_fault(&rig).kind);
}

/* The linker could shorten the call and the padding before the pointer. */
TEST_F(sources, a_pointer_among_instructions_is_relocated)
{
	struct rig rig = build("k.S", INCLUDE "ACCEL_KERNEL(k, ptr out)\n"
					      "tail next\n.balign 8\n1: .quad value\n"
					      "next: ld a1, 1b\nlw a1, (a1)\nsw a1, (a0)\nret\n"
					      ".data\nvalue: .word 60\n");
	const struct array out = array_new(&rig, sizeof(uint32_t));

	ASSERT_OK(run_grid(&rig, "k", blocks_of(1, 1), ARGS(out.arg)));
	EXPECT_EQ(60, *(uint32_t *)out.host);
}

TEST_HARNESS_MAIN
