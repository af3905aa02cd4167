// SPDX-License-Identifier: MIT
/* A fault names its block, thread and line, wherever it is among the waits. */
#include "ways.h"

WAYS_FIXTURE(faults, load_without_fallbacks);

static const char *text_of(struct accel_dim3 place)
{
	return FORMAT("(%zu, %zu, %zu)", place.x, place.y, place.z);
}

static void expect_fault_at(const char *kernel, enum accel_fault_kind kind, struct accel_dim3 size,
			    struct accel_dim3 block, struct accel_dim3 at)
{
	struct accel_launch_config config = accel_launch_global(size);
	const struct array line = array_new(rig, sizeof(uint32_t));
	const char *expected, *reported;
	struct accel_fault fault;

	config.block = block;
	ASSERT_NE(0, run_grid(rig, kernel, config,
			      ARGS(line.arg, ACCEL_ARG_ADDRESS(0), ACCEL_ARG_VALUE(at))))
	TH_LOG("%s", kernel);
	fault = last_fault(rig);
	expected = FORMAT("%s: kind %u, block %s, thread %s", kernel, kind,
			  text_of(ACCEL_3D(at.x / block.x, at.y / block.y, at.z / block.z)),
			  text_of(ACCEL_3D(at.x % block.x, at.y % block.y, at.z % block.z)));
	reported = FORMAT("%s: kind %u, block %s, thread %s", kernel, fault.kind,
			  text_of(fault.block), text_of(fault.thread));
	if (*(uint32_t *)line.host) {
		expected = FORMAT("%s, faults.c:%u", expected, *(uint32_t *)line.host);
		reported =
			FORMAT("%s, %s:%u", reported, g_path_get_basename(fault.file), fault.line);
	}
	EXPECT_STREQ(expected, reported);
}

/* In a row of whole blocks, and in a box that is cut short along every axis. */
static void expect_fault(const char *kernel, enum accel_fault_kind kind)
{
	expect_fault_at(kernel, kind, ACCEL_1D(20 * 96), ACCEL_1D(96),
			ACCEL_3D(18 * 96 + 37, 0, 0));
	expect_fault_at(kernel, kind, ACCEL_3D(12, 9, 5), ACCEL_3D(7, 5, 3), ACCEL_3D(10, 7, 4));
}

TEST_F(faults, of_memory)
{
	const char *const *kernel = ARGV("store_without_waiting", "store_before_barrier",
					 "store_after_returns", "store_between_shuffles",
					 "load_in_lockstep", "store_in_waiting_helper",
					 "store_in_plain_helper");

	for (; *kernel; kernel++)
		expect_fault(*kernel, ACCEL_FAULT_UNMAPPED);
}

TEST_F(faults, of_calls)
{
	expect_fault("abort_after_barrier", ACCEL_FAULT_ABORT);
	expect_fault("group_barrier_in_grid", ACCEL_FAULT_GROUP_ONLY);
	expect_fault("mask_without_own_lane", ACCEL_FAULT_BAD_OPERAND);
}

TEST_F(faults, of_deadlocks)
{
	expect_fault("deadlock_with_block", ACCEL_FAULT_BARRIER_DEADLOCK);
	expect_fault("deadlock_in_loop", ACCEL_FAULT_BARRIER_DEADLOCK);
}

TEST_HARNESS_MAIN
