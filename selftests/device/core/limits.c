// SPDX-License-Identifier: MIT
/* What keeps one program from crashing the translator, or taking all its time or memory. */
#include <kselftest_harness.h>
#include <sys/resource.h>

#include "state/context.h"
#include "machine.h"
#include "translator/analysis/region.h"
#include "translator/translator.h"

/* As llvm-mc assembles them. */
#define ADD_A1_A2 0x00c585b3
#define ADDI_A0_1 0x00150513
#define BEQZ_A0_8 0x00050463
#define BNEZ_A0_BACK_128 0xf80510e3
#define CALL_100 0x064000ef
#define FADD_D(reg) (0x02007053 | (reg) << 7 | (reg) << 15 | (reg) << 20)
#define J_BACK_8 0xff9ff06f
#define LD_A0_A0 0x00053503
#define LD_A0_A1 0x0005b503
#define RET 0x00008067

#define LOOPS 24

struct warming {
	struct rv_code *code;
	int stop;
};

/* Stands for cores that run the instruction at offset 12 for the first time, over and over. */
static void *flicker(void *opaque)
{
	struct warming *warming = opaque;
	struct rv_insn states[2] = { rv_code_decode(warming->code, 12) };

	for (unsigned int i = 0; !g_atomic_int_get(&warming->stop); i++)
		__atomic_store(&warming->code->insns[12 / 2], &states[i % 2], __ATOMIC_RELAXED);
	return NULL;
}

TEST(a_call_returns_to_an_entry_whenever_that_first_runs)
{
	const uint32_t code[] = { BEQZ_A0_8, BEQZ_A0_8, CALL_100, ADDI_A0_1, RET };
	struct machine *machine = machine_new(RV_ENGINE_TIERED, RVACCEL_PAGE_SIZE);
	struct warming warming = { 0 };
	unsigned int changes = 0, last_count = 0;
	GThread *thread;

	machine_load(machine, code, sizeof(code));
	warming.code = machine->code;
	for (uint32_t offset = 0; offset < 12; offset += 4)
		machine->code->insns[offset / 2] = rv_code_decode(machine->code, offset);
	thread = g_thread_new("flicker", flicker, &warming);
	/* Counts changes, since only a change shows that the two threads ran at the same time. */
	while (changes < 200) {
		g_autofree struct rv_region *region =
			rv_region_new(machine->code, 0, RV_VARIANT_HOST_FLOAT, true);

		for (unsigned int i = 0; i < region->block_count; i++) {
			const struct rv_block *block = &region->blocks[i];

			if (block->offset == 12)
				ASSERT_TRUE(block->is_entry);
		}
		changes += region->block_count != last_count;
		last_count = region->block_count;
	}
	g_atomic_int_set(&warming.stop, 1);
	g_thread_join(thread);
}

/* Loops in a row. Each has many checks, and if asked, carries many floats past them. */
static void load_loops(struct machine *machine, bool floats)
{
	g_autoptr(GArray) code = g_array_new(false, false, sizeof(uint32_t));

	for (unsigned int loop = 0; loop < LOOPS; loop++) {
		for (unsigned int reg = 0; reg < 16; reg++)
			g_array_append_vals(code,
					    (uint32_t[]){ LD_A0_A0,
							  floats ? FADD_D(reg) : ADD_A1_A2 },
					    2);
		g_array_append_vals(code, (uint32_t[]){ BNEZ_A0_BACK_128 }, 1);
	}
	machine_load(machine, code->data, code->len * sizeof(uint32_t));
}

TEST(side_paths_that_store_many_registers_make_a_smaller_region)
{
	struct machine *machine = machine_new(RV_ENGINE_TRANSLATE, RVACCEL_PAGE_SIZE);
	g_autofree struct rv_region *light = NULL, *heavy = NULL;

	load_loops(machine, false);
	light = rv_region_new(machine->code, 0, RV_VARIANT_HOST_FLOAT, true);
	EXPECT_EQ(LOOPS, light->block_count);
	load_loops(machine, true);
	heavy = rv_region_new(machine->code, 0, RV_VARIANT_HOST_FLOAT, true);
	EXPECT_GT(LOOPS / 2, heavy->block_count);
	EXPECT_EQ(0, heavy->blocks[0].offset);
}

TEST(programs_take_turns_at_the_translator)
{
	struct machine *machine = machine_new(RV_ENGINE_TRANSLATE, RVACCEL_PAGE_SIZE);
	const uint32_t little[] = { ADDI_A0_1, RET };
	uint32_t many[200];
	struct rv_code *greedy;
	uint64_t before;

	for (unsigned int i = 0; i < G_N_ELEMENTS(many); i++)
		many[i] = RET;
	greedy = rv_code_get(machine->engine, many, sizeof(many));
	machine_load(machine, little, sizeof(little));
	for (uint32_t offset = 0; offset < sizeof(many); offset += 4) {
		greedy->profile[offset / 2].heat = RV_HOT;
		rv_translate_later(greedy, offset, RV_VARIANT_HOST_FLOAT);
	}
	before = machine_stats(machine).translations;
	rv_translate_now(machine->code, 0, RV_VARIANT_HOST_FLOAT);
	rv_engine_set_translating(machine->engine, false);
	EXPECT_NE(NULL, machine->code->entries[RV_VARIANT_HOST_FLOAT][0]);
	EXPECT_GT(G_N_ELEMENTS(many) / 2, machine_stats(machine).translations - before);
	rv_code_put(greedy);
	machine_free(machine);
}

TEST(waiting_for_a_translation_ends_the_step)
{
	const uint32_t code[] = { ADDI_A0_1, CALL_100, [26] = ADDI_A0_1, INSN_EXIT };
	struct machine *machine = machine_new(RV_ENGINE_TRANSLATE, RVACCEL_PAGE_SIZE);
	struct rv_hart hart = machine_hart(machine, 0, 0, 0);

	machine_load(machine, code, sizeof(code));
	EXPECT_EQ(RV_STOP_BUDGET, machine_run(machine, &hart, 100000).reason);
	EXPECT_EQ(1, hart.x[A0]);
	EXPECT_EQ(1, machine_stats(machine).translations);
	EXPECT_EQ(2, machine_stats(machine).translated_instructions);
}

TEST(a_context_is_refused_when_memory_runs_out)
{
	struct machine *machine = machine_new(RV_ENGINE_INTERPRET, RVACCEL_PAGE_SIZE);
	struct rlimit old;
	struct rv_context *context;

	ASSERT_EQ(0, getrlimit(RLIMIT_AS, &old));
	ASSERT_EQ(0, setrlimit(RLIMIT_AS, &(struct rlimit){ 0, old.rlim_max }));
	context = machine_new_context(machine);
	ASSERT_EQ(0, setrlimit(RLIMIT_AS, &old));
	EXPECT_EQ(NULL, context);
}

static unsigned int resident_tlb_pages(struct rv_context *context)
{
	unsigned char resident[sizeof(context->tlb) / RV_HOST_PAGE_SIZE];
	unsigned int count = 0;

	g_assert_cmpint(mincore(context->tlb, sizeof(context->tlb), resident), ==, 0);
	for (size_t i = 0; i < sizeof(resident); i++)
		count += resident[i] & 1;
	return count;
}

static void read_every_page(struct machine *machine, struct rv_context *context)
{
	struct rv_hart hart = machine_hart(machine, 0, DATA_ADDRESS, RVACCEL_PAGE_SIZE);
	int64_t budget = ENDLESS;
	struct rv_stop stop;

	rv_run(context, &hart, &budget, &stop);
	g_assert_cmpuint(stop.address, ==, DATA_ADDRESS + machine->data_size);
}

/* So much data that its TLB entries need one page more than a small TLB has. */
#define LARGE_TLB_DATA_SIZE                                                           \
	((RV_SMALL_TLB_PAGES + 1) * RV_HOST_PAGE_SIZE / sizeof(struct rv_tlb_entry) * \
	 RVACCEL_PAGE_SIZE)

TEST(a_flush_keeps_the_tlbs_pages)
{
	const uint32_t code[] = { LD_A0_A1, ADD_A1_A2, J_BACK_8 };
	struct machine *machine = machine_new(RV_ENGINE_INTERPRET, LARGE_TLB_DATA_SIZE);

	machine_load(machine, code, sizeof(code));
	read_every_page(machine, machine->context);
	rv_context_flush(machine->context);
	EXPECT_LT(RV_SMALL_TLB_PAGES, resident_tlb_pages(machine->context));
	EXPECT_EQ(NULL, rv_tlb_lookup(machine->context, RV_READ_ONLY, DATA_ADDRESS, 1));
}

TEST(only_so_many_contexts_keep_a_large_tlb)
{
	const uint32_t code[] = { LD_A0_A1, ADD_A1_A2, J_BACK_8 };
	struct machine *machine = machine_new(RV_ENGINE_INTERPRET, LARGE_TLB_DATA_SIZE);
	struct rv_context *contexts[RV_LARGE_TLBS];

	machine_load(machine, code, sizeof(code));
	for (unsigned int i = 0; i < RV_LARGE_TLBS; i++) {
		contexts[i] = machine_new_context(machine);
		read_every_page(machine, contexts[i]);
		ASSERT_LT(0, resident_tlb_pages(contexts[i]));
	}
	read_every_page(machine, machine->context);
	EXPECT_EQ(0, resident_tlb_pages(machine->context));

	rv_context_free(contexts[0]);
	read_every_page(machine, machine->context);
	EXPECT_LT(0, resident_tlb_pages(machine->context));

	for (unsigned int i = 1; i < RV_LARGE_TLBS; i++)
		rv_context_free(contexts[i]);
	EXPECT_EQ(1, machine->engine->large_tlbs);
}

TEST(a_cores_stacks_do_not_collide_in_the_tlb)
{
	struct machine *machine = machine_new(RV_ENGINE_INTERPRET, RVACCEL_PAGE_SIZE);
	g_autoptr(GHashTable) entries = g_hash_table_new(NULL, NULL);

	for (uint64_t stack = 3000; stack < 3000 + RVACCEL_MAX_CORE_STACKS; stack++) {
		uint64_t top =
			RVACCEL_APERTURE_STACK + stack * RVACCEL_STACK_STRIDE + RVACCEL_STACK_TOP;

		for (uint64_t page = 1; page <= 8; page++)
			ASSERT_TRUE(g_hash_table_add(entries,
						     rv_tlb_entry(machine->context, RV_READ_WRITE,
								  top - page * RVACCEL_PAGE_SIZE)));
	}
}

TEST_HARNESS_MAIN
