// SPDX-License-Identifier: MIT
/* <accel/device.h>, on the default device: two clusters of four cores. */
#include "kernels/intrinsics.h"
#include "rig.h"

#define CORES 8

RIG_FIXTURE(device);

FIXTURE_SETUP(device)
{
	ASSERT_OK(rig_open(KERNELS "/intrinsics.elf"));
	ASSERT_EQ(CORES, accel_group_core_count(rig.group));
}

static uint64_t raw_param(unsigned int index)
{
	uint64_t value = 0;

	accel_core_read_param_u64(accel_group_core(rig.group, 0), index, &value);
	return value;
}

TEST_F(device, cores_know_their_place)
{
	static const struct identity expected[] = {
		{ 0, 6, 0, 2, 4, 0 },
		{ 1, 6, 0, 2, 4, 1 },
		{ 2, 6, 0, 2, 4, 2 },
		{ 3, 6, 0, 2, 4, 3 },
		{ 4, 6, 1, 2, 4, 0 },
		{ 5, 6, 1, 2, 4, 1 },
		{ 0 },
	};

	ASSERT_OK(rig_resize_group(6));
	ASSERT_OK(RUN("identify"));
	EXPECT_EQ(0, memcmp(expected, rig.memory, sizeof(expected)));
}

TEST_F(device, the_barrier_keeps_cores_in_step)
{
	const uint32_t rounds = 203;
	uint32_t *values = rig.memory;

	for (unsigned int core = 0; core < CORES; core++)
		values[core] = core * 1000;
	ASSERT_OK(RUN("rotate", ACCEL_ARG_U32(rounds)));
	for (unsigned int core = 0; core < CORES; core++)
		EXPECT_EQ((core + rounds) % CORES * 1000 + rounds, values[core]);
}

TEST_F(device, parameter_registers_hold_every_type)
{
	struct accel_core *core = accel_group_core(rig.group, 0);

	/* The narrow reads must ignore the high halves. */
	ASSERT_OK(accel_core_write_param_u64(core, 0, 0x1234567870000001));
	ASSERT_OK(accel_core_write_param_u64(core, 1, 0x12345678fffffffd));
	ASSERT_OK(accel_core_write_param_u64(core, 2, 0x7000000000000001));
	ASSERT_OK(accel_core_write_param_i64(core, 3, -5000000000));
	ASSERT_OK(accel_core_write_param_f32(core, 4, -1.5f));
	ASSERT_OK(accel_core_write_param_f64(core, 5, 0.75));
	ASSERT_OK(RUN("double_params"));
	EXPECT_EQ(0xe0000002, raw_param(26));
	EXPECT_EQ((uint64_t)-6, raw_param(27));
	EXPECT_EQ(0xe000000000000002, raw_param(28));
	EXPECT_EQ((uint64_t)-10000000000, raw_param(29));
	EXPECT_EQ(0xc0400000, raw_param(30));
	EXPECT_EQ(0x3ff8000000000000, raw_param(31));
}

TEST_F(device, a_bad_register_index_faults)
{
	struct accel_fault fault = { .size = sizeof(fault) };

	EXPECT_GT(0, RUN("read_param", ACCEL_ARG_U32(32)));
	ASSERT_OK(accel_group_get_fault(rig.group, &fault));
	EXPECT_EQ(ACCEL_FAULT_BAD_OPERAND, fault.kind);
	EXPECT_STREQ("read_param", fault.function);
}

static void answer(struct accel_interrupt *interrupt, void *data)
{
	uint32_t *slots = data;

	if (accel_interrupt_kind(interrupt) != ACCEL_INTERRUPT_SOFTWARE) {
		accel_interrupt_clear(interrupt);
		return;
	}
	slots[accel_core_index(accel_interrupt_core(interrupt))] +=
		accel_interrupt_code(interrupt) - 0xffffff00;
	accel_interrupt_clear_and_resume(interrupt);
}

TEST_F(device, an_interrupt_carries_a_code_and_orders_memory)
{
	uint32_t *slots = rig.memory;

	ASSERT_OK(accel_group_set_handler(rig.group, answer, slots));
	ASSERT_OK(RUN("ask_host"));
	for (unsigned int core = 0; core < CORES; core++)
		EXPECT_EQ((1 + core) * 10, slots[core]);
}

TEST_F(device, vmem_is_private_and_only_its_variables_start_afresh)
{
	const struct vmem_report *reports = rig.memory;

	for (unsigned int run = 0; run < 2; run++) {
		ASSERT_OK(RUN("use_vmem"));
		for (unsigned int core = 0; core < CORES; core++) {
			const struct vmem_report *report = &reports[core];

			EXPECT_EQ(42, report->initialised);
			EXPECT_EQ(0, report->zeroed);
			EXPECT_EQ(core, report->after_barrier);
			EXPECT_EQ(run ? 1 + core : 0, report->scratch_was);
			EXPECT_EQ(0, report->scratch % 16);
			EXPECT_GE(report->scratch, report->variables_end);
			/* The variables take 8008 bytes. */
			EXPECT_EQ(256 * 1024 - 8016, report->scratch_size);
		}
	}
}

TEST_F(device, atomics_of_every_width_lose_no_update)
{
	const uint64_t rounds = 3001, count = rounds * CORES;
	const struct totals *totals = rig.memory;

	ASSERT_OK(RUN("contend", ACCEL_ARG_U32(rounds)));
	EXPECT_EQ(count % 256, totals->u8);
	EXPECT_EQ(count, totals->u16);
	EXPECT_EQ(count, totals->u32);
	EXPECT_EQ(count << 32, totals->u64);
	EXPECT_EQ(-count, totals->down);
	EXPECT_EQ(count, totals->by_compare);
	EXPECT_EQ(count, totals->locked);
	EXPECT_TRUE(totals->f32 == count * 0.5f);
	EXPECT_TRUE(totals->f64 == count * 0.25);
	EXPECT_TRUE(totals->u128 == (unsigned __int128)count * UINT64_MAX);
	for (unsigned int i = 0; i < 3; i++)
		EXPECT_EQ(count * (i + 1), totals->triple[i]);
}

TEST_F(device, atomics_give_the_old_value_and_respect_signedness)
{
	static const int32_t left[2][6] = { { -4, 10, 8, -2, -10, 10 },
					    { 10, -4, 8, -2, -10, 10 } };
	const int32_t *out = rig.memory;

	ASSERT_OK(RUN("try_operations"));
	for (unsigned int type = 0; type < 4; type++, out += 12) {
		for (unsigned int i = 0; i < 6; i++) {
			EXPECT_EQ(-4, out[i]);
			EXPECT_EQ(left[type / 2][i], out[6 + i]);
		}
	}
}

TEST_F(device, atomics_take_floats)
{
	struct {
		float f[4];
		double d[2];
	} before = { { -1, 1, 1, 7.5f }, { 0, -2 } },
	  after = { { -1.5f, 2.5f, -1, 7.5f }, { 7.5, -2 } };

	memcpy(rig.memory, &before, sizeof(before));
	ASSERT_OK(RUN("try_float_operations", ACCEL_ARG_BUFFER_AT(rig.buffer, sizeof(before.f))));
	EXPECT_EQ(0, memcmp(&after, rig.memory, sizeof(after)));
}

TEST_F(device, polling_cores_yield_to_each_other)
{
	const uint32_t laps = 50, turns = laps * CORES, *shared = rig.memory;

	ASSERT_OK(RUN("relay", ACCEL_ARG_U32(laps)));
	EXPECT_EQ(turns, shared[0]);
	EXPECT_EQ(turns * (turns - 1) / 2, shared[1]);
}

/* The host's clock brackets the core's from both sides, so no speed is assumed. */
TEST_F(device, the_clock_counts_nanoseconds)
{
	const uint32_t pause_us = 50000;
	const uint64_t *times = rig.memory;
	struct accel_arg arg = ACCEL_ARG_BUFFER(rig.buffer);
	struct accel_interrupt *interrupt;
	int64_t start = g_get_monotonic_time();

	ASSERT_OK(rig_resize_group(1));
	ASSERT_OK(rig_start("read_clock", &arg, 1));
	ASSERT_OK(accel_group_take_interrupt(rig.group, RIG_TIMEOUT, &interrupt));
	g_usleep(pause_us);
	ASSERT_OK(accel_interrupt_clear_and_resume(interrupt));
	ASSERT_OK(accel_group_wait(rig.group, RIG_TIMEOUT));
	/* The guest's clock is only calibrated, so allow a factor of two. */
	EXPECT_GE(times[1] - times[0], pause_us * 1000ULL / 2);
	EXPECT_LE(times[1] - times[0], (g_get_monotonic_time() - start) * 1000ULL * 2);
}

TEST_F(device, a_kernel_can_be_assembly)
{
	ASSERT_OK(RUN("in_assembly", ACCEL_ARG_I16(-7), ACCEL_ARG_F32(1.25f)));
	EXPECT_EQ((uint64_t)-7, raw_param(3));
	EXPECT_TRUE(*(float *)rig.memory == 2.5f);
}

TEST_HARNESS_MAIN
