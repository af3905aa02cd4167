// SPDX-License-Identifier: MIT
/* Random programs, on both engines and on qemu-riscv64. */
#include <kselftest_harness.h>

#include "compare.h"

#define PROGRAMS 20

FIXTURE(streams)
{
	struct rig rig;
};

FIXTURE_VARIANT(streams)
{
	uint32_t first_seed;
	bool exact_fflags, scattered;
};

FIXTURE_VARIANT_ADD(streams, contiguous){ 100000, false, false };
FIXTURE_VARIANT_ADD(streams, scattered){ 200000, false, true };
FIXTURE_VARIANT_ADD(streams, exact_flags){ 300000, true, false };

FIXTURE_SETUP(streams)
{
	rig_init(&self->rig);
	self->rig.interpreter->scattered = variant->scattered;
	self->rig.translator->scattered = variant->scattered;
}

FIXTURE_TEARDOWN(streams)
{
	rig_fini(&self->rig);
}

/* Wherever the translator stops, the interpreter must pass through the very same state. */
static bool stops_exactly(struct rig *rig, GRand *rand, const struct program *program)
{
	struct rv_hart translated = program->hart, stepped = program->hart;
	struct rv_stop stop;

	rig_load(rig, rig->interpreter, program);
	rig_load(rig, rig->translator, program);
	rig->translator->retry_every = 3;
	do {
		if (g_rand_boolean(rand))
			rv_context_flush(rig->translator->context);
		stop = machine_run(rig->translator, &translated, g_rand_int_range(rand, 1, 100));
		while (!same_registers(&translated, &stepped) ||
		       memcmp(rig->translator->data, rig->interpreter->data, ORACLE_DATA_SIZE))
			if (machine_run(rig->interpreter, &stepped, 1).reason != RV_STOP_BUDGET)
				return false;
	} while (stop.reason == RV_STOP_BUDGET || stop.error == RV_ERROR_RETRY);
	rig->translator->retry_every = 0;
	return true;
}

static uint32_t program_count(void)
{
	const char *setting = getenv("STREAMS_PROGRAMS");

	return setting ? atoi(setting) : ROUNDS_OF(PROGRAMS);
}

TEST_F(streams, give_the_same_state_at_every_stop)
{
	const uint32_t count = program_count();
	unsigned int faults = 0;
	struct rv_engine_stats stats;

	for (uint32_t seed = variant->first_seed; seed < variant->first_seed + count; seed++) {
		g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
		struct program program;
		struct outcome outcome;

		random_program(rand, &program, variant->exact_fflags);
		outcome = rig_run(&self->rig, self->rig.interpreter, &program);
		faults += outcome.stop.reason == RV_STOP_FAULT;
		ASSERT_TRUE(outcome.stop.reason != RV_STOP_BUDGET &&
			    oracle_agrees(&self->rig, &program, &outcome) &&
			    translator_agrees(&self->rig, &program, &outcome) &&
			    (seed % 3 || stops_exactly(&self->rig, rand, &program)))
		{
			TH_LOG("seed %u", seed);
		}
	}
	EXPECT_GT(faults, 0);
	EXPECT_LT(faults, count);
	stats = machine_stats(self->rig.translator);
	EXPECT_GT(stats.translated_instructions, 4 * stats.interpreted_instructions);
}

TEST_F(streams, loops_over_threads_assume_nothing_false)
{
	const uint32_t count = 3 * program_count();

	for (uint32_t seed = variant->first_seed; seed < variant->first_seed + count; seed++) {
		g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
		struct program program;
		struct outcome outcome;

		random_thread_loop(rand, &program);
		outcome = rig_run(&self->rig, self->rig.interpreter, &program);
		ASSERT_TRUE(oracle_agrees(&self->rig, &program, &outcome) &&
			    translator_agrees(&self->rig, &program, &outcome) &&
			    stops_exactly(&self->rig, rand, &program))
		{
			TH_LOG("seed %u", seed);
		}
	}
}

TEST_HARNESS_MAIN
