// SPDX-License-Identifier: MIT
/* Compiled C on the cores, against the same C on the host. */
#include <kselftest_harness.h>

#include "machine.h"
#include "workloads.h"

#define STACK_SIZE (2 << 20)
#define ROUNDS 3
#define SLICE 20011

FIXTURE(compiled)
{
	struct machine *machine;
};

FIXTURE_VARIANT(compiled)
{
	enum rv_engine_mode mode;
	bool scattered;
};

FIXTURE_VARIANT_ADD(compiled, interpreted){ RV_ENGINE_INTERPRET, false };
FIXTURE_VARIANT_ADD(compiled, translated){ RV_ENGINE_TRANSLATE, false };
FIXTURE_VARIANT_ADD(compiled, tiered){ RV_ENGINE_TIERED, false };
FIXTURE_VARIANT_ADD(compiled, tiered_on_scattered_pages){ RV_ENGINE_TIERED, true };

FIXTURE_SETUP(compiled)
{
	self->machine = machine_new(variant->mode, WORKLOAD_MEMORY + STACK_SIZE);
	self->machine->scattered = variant->scattered;
	machine_load_file(self->machine, WORKLOADS_IMAGE);
}

FIXTURE_TEARDOWN(compiled)
{
	machine_free(self->machine);
}

TEST_F(compiled, workloads_match_the_host)
{
	struct machine *machine = self->machine;

	for (enum workload which = 0; which < WORKLOAD_COUNT; which++) {
		g_autofree void *memory = g_malloc0(WORKLOAD_MEMORY);
		uint64_t expected = run_workload(which, memory, ROUNDS), translated, interpreted;

		/* Repeats until a tiered engine has translated the code, or the case times out. */
		do {
			struct rv_hart hart = machine_hart(machine, which, DATA_ADDRESS, ROUNDS);
			struct rv_engine_stats before = machine_stats(machine), after;
			struct rv_stop stop;

			memset(machine->data, 0, machine->data_size);
			do
				stop = machine_run(machine, &hart, SLICE);
			while (stop.reason == RV_STOP_BUDGET);
			ASSERT_TRUE(stop.reason == RV_STOP_CUSTOM && hart.x[A0] == expected)
			{
				TH_LOG("workload %d, error %u", which, stop.error);
			}
			after = machine_stats(machine);
			translated = after.translated_instructions - before.translated_instructions;
			interpreted =
				after.interpreted_instructions - before.interpreted_instructions;
		} while (variant->mode == RV_ENGINE_TIERED && translated < 20 * interpreted);

		if (variant->mode == RV_ENGINE_INTERPRET) {
			EXPECT_EQ(0, translated);
		} else {
			EXPECT_GE(translated, 20 * interpreted);
		}
	}
}

struct core {
	struct machine *machine;
	struct rv_hart hart;
	struct rv_stop stop;
};

/* The core never leaves its code, so only the code's own loads can see other threads' stores. */
static void *run_core(void *opaque)
{
	struct core *core = opaque;
	struct rv_context *context = machine_new_context(core->machine);
	int64_t budget = ENDLESS;

	rv_run(context, &core->hart, &budget, &core->stop);
	rv_context_free(context);
	return NULL;
}

static struct shared *shared_of(const struct machine *machine)
{
	return (struct shared *)(machine->data +
				 (machine->scattered ? machine->data_size - RVACCEL_PAGE_SIZE : 0));
}

TEST_F(compiled, atomics_lose_no_update)
{
	enum {
		CORES = 3,
		TURNS = 200000
	};
	struct shared *shared = shared_of(self->machine);
	struct core cores[CORES];
	GThread *threads[CORES];

	for (int i = 0; i < CORES; i++) {
		cores[i].machine = self->machine;
		cores[i].hart = machine_hart(self->machine, SHARED_COUNT, DATA_ADDRESS, TURNS);
		cores[i].hart.x[2] -= i * RVACCEL_PAGE_SIZE;
		threads[i] = g_thread_new("core", run_core, &cores[i]);
	}
	for (int turn = 0; turn < TURNS; turn++) {
		__atomic_fetch_add(&shared->by_amo, 1, __ATOMIC_RELAXED);
		__atomic_fetch_add(&shared->by_lr_sc, 1, __ATOMIC_RELAXED);
	}
	for (int i = 0; i < CORES; i++) {
		g_thread_join(threads[i]);
		EXPECT_EQ(RV_STOP_CUSTOM, cores[i].stop.reason);
	}
	EXPECT_EQ((CORES + 1) * TURNS, shared->by_amo);
	EXPECT_EQ((CORES + 1) * TURNS, shared->by_lr_sc);
	EXPECT_EQ(CORES * TURNS, shared->under_lock);
}

TEST_F(compiled, a_polling_load_is_redone)
{
	const uint32_t turns = 50;
	struct shared *shared = shared_of(self->machine);
	struct core core = { .machine = self->machine,
			     .hart = machine_hart(self->machine, SHARED_ECHO, DATA_ADDRESS,
						  turns) };
	GThread *thread = g_thread_new("core", run_core, &core);

	for (uint32_t turn = 1; turn <= turns; turn++) {
		while (variant->mode != RV_ENGINE_INTERPRET &&
		       !machine_stats(self->machine).translations)
			g_usleep(100);
		__atomic_store_n(&shared->request, turn, __ATOMIC_RELEASE);
		while (__atomic_load_n(&shared->reply, __ATOMIC_ACQUIRE) != turn)
			g_usleep(100);
	}
	g_thread_join(thread);
	EXPECT_EQ(RV_STOP_CUSTOM, core.stop.reason);
}

TEST_HARNESS_MAIN
