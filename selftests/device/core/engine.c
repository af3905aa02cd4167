// SPDX-License-Identifier: MIT
/* What qemu-riscv64 cannot judge: faults, the device's CSRs, the host's state and the cache. */
#include <fenv.h>
#include <kselftest_harness.h>

#include "state/context.h"
#include "machine.h"
#include "translator/analysis/region.h"

/* As llvm-mc assembles them. */
#define ADDI_A0_1 0x00150513
#define ADDI_A1(imm) (0x00058593 | (uint32_t)(imm) << 20)
#define ADDI_SP_8 0x00810113
#define AMOADD_A0_A1 0x00c5b52f
#define AUIPC_A0 0x00000517
#define CSRR_A0(csr) (0x00002573 | (uint32_t)(csr) << 20)
#define CSRW_A0(csr) (0x00051073 | (uint32_t)(csr) << 20)
#define EBREAK 0x00100073
#define ECALL 0x00000073
#define FDIV_D_F0_F1_F2 0x1a20f053
#define J_BACK_12 0xff5ff06f
#define J_SELF 0x0000006f
#define JAL_SELF 0x000000ef
#define JR_A1 0x00058067
#define LD_A0_A1 0x0005b503
#define LD_A0_SP 0x00013503
#define SD_A0_A1 0x00a5b023
#define SD_A0_SP_400 0x18a13823

#define DATA_SIZE 8192
#define DATA_END (DATA_ADDRESS + DATA_SIZE)

#define LOAD(machine, ...) \
	machine_load(machine, (uint32_t[]){ __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }))

FIXTURE(engine)
{
	struct machine *machine;
};

FIXTURE_VARIANT(engine)
{
	enum rv_engine_mode mode;
};

FIXTURE_VARIANT_ADD(engine, interpreted){ RV_ENGINE_INTERPRET };
FIXTURE_VARIANT_ADD(engine, translated){ RV_ENGINE_TRANSLATE };

FIXTURE_SETUP(engine)
{
	self->machine = machine_new(variant->mode, DATA_SIZE);
}

FIXTURE_TEARDOWN(engine)
{
	machine_free(self->machine);
}

TEST_F(engine, a_fault_names_its_cause_and_changes_nothing)
{
	enum {
		READ = RVACCEL_ACCESS_READ,
		WRITE = RVACCEL_ACCESS_WRITE
	};
	static const struct {
		uint32_t bits;
		uint64_t a1;
		uint32_t error, access;
		uint64_t address;
	} cases[] = {
		{ LD_A0_A1, 0, RVACCEL_ERROR_UNMAPPED, READ, 0 },
		{ LD_A0_A1, DATA_END - 3, RVACCEL_ERROR_UNMAPPED, READ, DATA_END },
		{ SD_A0_A1, DATA_END - 7, RVACCEL_ERROR_UNMAPPED, WRITE, DATA_END },
		{ SD_A0_A1, DATA_ADDRESS - 1, RVACCEL_ERROR_UNMAPPED, WRITE, DATA_ADDRESS - 1 },
		{ SD_A0_A1, CODE_ADDRESS, RVACCEL_ERROR_PROTECTION, WRITE, CODE_ADDRESS },
		{ AMOADD_A0_A1, DATA_ADDRESS + 4, RVACCEL_ERROR_MISALIGNED, WRITE,
		  DATA_ADDRESS + 4 },
		{ AMOADD_A0_A1, CODE_ADDRESS, RVACCEL_ERROR_PROTECTION, WRITE, CODE_ADDRESS },
		{ EBREAK, 0, RVACCEL_ERROR_BREAKPOINT, 0, 0 },
		{ ECALL, 0, RVACCEL_ERROR_ILLEGAL_INSTRUCTION, 0, ECALL },
		{ CSRR_A0(0xc02), 0, RVACCEL_ERROR_ILLEGAL_INSTRUCTION, 0, CSRR_A0(0xc02) },
		{ CSRW_A0(0xcc0), 0, RVACCEL_ERROR_ILLEGAL_INSTRUCTION, 0, CSRW_A0(0xcc0) },
	};
	static const uint8_t zeroes[DATA_SIZE];

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct rv_hart hart = machine_hart(self->machine, -2, cases[i].a1, 1);
		struct rv_stop stop;

		LOAD(self->machine, ADDI_A0_1, cases[i].bits, INSN_EXIT);
		stop = machine_run(self->machine, &hart, ENDLESS);
		EXPECT_EQ(RV_STOP_FAULT, stop.reason);
		EXPECT_EQ(cases[i].error, stop.error);
		EXPECT_EQ(cases[i].access, stop.access);
		EXPECT_EQ(cases[i].address, stop.address);
		EXPECT_EQ(CODE_ADDRESS + 4, hart.pc);
		EXPECT_EQ(UINT64_MAX, hart.x[A0]);
		EXPECT_EQ(0, memcmp(zeroes, self->machine->data, DATA_SIZE));
	}
}

TEST_F(engine, a_strided_loop_stops_at_the_edge_of_its_range)
{
	static const int strides[] = { 1, 8, 13, 2047, -1, -8, -13, -2048 };

	for (size_t i = 0; i < 2 * G_N_ELEMENTS(strides); i++) {
		int stride = strides[i / 2];
		uint64_t first = DATA_ADDRESS + 4000, address = first;
		struct rv_hart hart = machine_hart(self->machine, 0, first, 0);

		while (address >= DATA_ADDRESS && address + 8 <= DATA_END)
			address += stride;
		self->machine->scattered = i % 2;
		LOAD(self->machine, SD_A0_A1, ADDI_A0_1, ADDI_A1(stride), J_BACK_12);
		EXPECT_EQ(RVACCEL_ERROR_UNMAPPED, machine_run(self->machine, &hart, ENDLESS).error);
		EXPECT_EQ(address, hart.x[A1]);
		EXPECT_EQ((int64_t)(address - first) / stride, hart.x[A0]);
	}
}

TEST_F(engine, a_whole_frame_is_checked_at_the_edge_of_the_stack)
{
	struct rv_hart hart = machine_hart(self->machine, 0, 0, 0);

	hart.x[RV_SP] = DATA_ADDRESS;
	LOAD(self->machine, LD_A0_SP, SD_A0_SP_400, ADDI_SP_8, J_BACK_12);
	EXPECT_EQ(DATA_END, machine_run(self->machine, &hart, ENDLESS).address);
	EXPECT_EQ(DATA_END - 400, hart.x[RV_SP]);
}

TEST_F(engine, a_stack_that_is_only_read_need_not_be_writable)
{
	struct rv_hart hart = machine_hart(self->machine, 0, 0, 0);

	hart.x[RV_SP] = CODE_ADDRESS;
	LOAD(self->machine, LD_A0_SP, INSN_EXIT);
	EXPECT_EQ(RV_STOP_CUSTOM, machine_run(self->machine, &hart, ENDLESS).reason);
	EXPECT_EQ((uint64_t)INSN_EXIT << 32 | LD_A0_SP, hart.x[A0]);
}

TEST_F(engine, leaving_the_code_is_a_fetch_fault)
{
	const uint32_t code[] = { ADDI_A0_1, JR_A1 };

	/* The code ends before the jump, in the middle of it, and after it. */
	for (size_t size = 4; size <= sizeof(code); size++) {
		struct rv_hart hart = machine_hart(self->machine, 0, 64, 0);
		struct rv_stop stop;

		machine_load(self->machine, code, size);
		stop = machine_run(self->machine, &hart, ENDLESS);
		EXPECT_EQ(RVACCEL_ACCESS_EXECUTE, stop.access);
		EXPECT_EQ(size == sizeof(code) ? 64 : CODE_ADDRESS + size, stop.address);
		EXPECT_EQ(1, hart.x[A0]);
	}
}

TEST_F(engine, endless_code_runs_out_of_budget)
{
	const uint32_t loops[] = { J_SELF, JAL_SELF, JR_A1 };

	for (size_t i = 0; i < G_N_ELEMENTS(loops); i++) {
		struct rv_hart hart = machine_hart(self->machine, 0, CODE_ADDRESS, 0);

		LOAD(self->machine, loops[i]);
		EXPECT_EQ(RV_STOP_BUDGET,
			  machine_run(self->machine, &hart, RV_TRANSLATION_COST + 2000000).reason);
	}
}

TEST_F(engine, reads_the_device_csrs_and_the_clock)
{
	struct rv_hart hart = machine_hart(self->machine, 0, 0, 0);
	uint64_t before = rv_time_ns();

	hart.csr[RVACCEL_CSR_VMEM_USED - RVACCEL_CSR_FIRST] = 77;
	LOAD(self->machine, CSRR_A0(RVACCEL_CSR_VMEM_USED), INSN_EXIT, CSRR_A0(0xc01), INSN_EXIT);
	EXPECT_EQ(INSN_EXIT, machine_run(self->machine, &hart, ENDLESS).instruction);
	EXPECT_EQ(77, hart.x[A0]);
	hart.pc += 4;
	machine_run(self->machine, &hart, ENDLESS);
	EXPECT_LE(before, hart.x[A0]);
	EXPECT_GE(rv_time_ns(), hart.x[A0]);
}

TEST_F(engine, keeps_apart_from_the_hosts_float_environment)
{
	struct rv_hart hart = machine_hart(self->machine, 0, 0, 0);

	hart.f[1] = 0x3ff0000000000000;
	hart.f[2] = 0x4008000000000000;
	LOAD(self->machine, FDIV_D_F0_F1_F2, INSN_EXIT);
	fesetround(FE_UPWARD);
	feclearexcept(FE_ALL_EXCEPT);
	machine_run(self->machine, &hart, ENDLESS);
	EXPECT_EQ(0, fetestexcept(FE_ALL_EXCEPT));
	EXPECT_EQ(0x3fd5555555555555, hart.f[0]);
	EXPECT_EQ(0, hart.fflags);
}

TEST_F(engine, equal_code_is_shared_at_any_address)
{
	for (int turn = 0; turn < 2; turn++) {
		struct rv_hart hart;

		self->machine->code_address += 0x1002;
		LOAD(self->machine, AUIPC_A0, INSN_EXIT);
		hart = machine_hart(self->machine, 0, 0, 0);
		machine_run(self->machine, &hart, ENDLESS);
		EXPECT_EQ(self->machine->code_address, hart.x[A0]);
		EXPECT_EQ(variant->mode == RV_ENGINE_TRANSLATE,
			  machine_stats(self->machine).translations);
	}
}

TEST_F(engine, the_cache_drops_idle_code_and_keeps_what_is_used)
{
	const size_t size = 1 << 20;
	struct machine *machine = self->machine;
	g_autofree uint32_t *filler = g_malloc0(size);
	struct rv_hart hart = machine_hart(machine, 0, 0, 0);

	LOAD(machine, AUIPC_A0, INSN_EXIT);
	machine_run(machine, &hart, ENDLESS);
	LOAD(machine, ADDI_A0_1, INSN_EXIT);
	for (filler[0] = 0; filler[0] < 40; filler[0]++) {
		rv_code_put(rv_code_get(machine->engine, filler, size));
		ASSERT_GE(RV_CACHE_BYTES, machine->engine->bytes);
	}
	EXPECT_EQ(0, machine->engine->translated_bytes);
	hart = machine_hart(machine, 0, 0, 0);
	machine_run(machine, &hart, ENDLESS);
	EXPECT_EQ(1, hart.x[A0]);
}

TEST(a_loop_whose_only_accesses_are_assumed_away_keeps_its_registers)
{
	struct machine *machine = machine_new(RV_ENGINE_TRANSLATE, DATA_SIZE);
	struct rv_hart hart = machine_hart(machine, 1000, 0, 10);

	/* li a0, 0; 1: bne a0, a1, 2f; ld t0, 0(sp); ld t1, 0(t0); 2: addi a0, a0, 1; blt a0, a2, 1b */
	LOAD(machine, 0x00000513, 0x00b51663, 0x00013283, 0x0002b303, ADDI_A0_1, 0xfec548e3,
	     INSN_EXIT);
	hart.x[RV_SP] = DATA_ADDRESS;
	*(uint64_t *)machine->data = DATA_ADDRESS;
	EXPECT_EQ(RV_STOP_CUSTOM, machine_run(machine, &hart, ENDLESS).reason);
	EXPECT_EQ(10, hart.x[A0]);
}

TEST(an_address_that_is_too_much_to_work_out_again_is_checked_in_place)
{
	struct machine *machine = machine_new(RV_ENGINE_TRANSLATE, DATA_SIZE);
	struct rv_region *region;

/* xor t0, t3, t3; or t1, t3, t3; and t2, t3, t3; add t3, t0, t1; add t3, t3, t2 */
#define FAN_OUT 0x01ce42b3, 0x01ce6333, 0x01ce73b3, 0x00628e33, 0x007e0e33
	/* 1: mv t3, s2; ...; ld t4, 0(t3); j 1b */
	LOAD(machine, 0x00090e13, FAN_OUT, FAN_OUT, FAN_OUT, FAN_OUT, 0x000e3e83, 0xfa9ff06f);
	region = rv_region_new(machine->code, 0, RV_VARIANT_HOST_FLOAT, true);
	ASSERT_TRUE(region->blocks[0].in_loop && region->group_count == 1);
	EXPECT_EQ(RV_IN_PLACE, region->groups[0].hoisting);
}

TEST(cold_code_is_not_translated)
{
	struct machine *machine = machine_new(RV_ENGINE_TIERED, DATA_SIZE);
	struct rv_hart hart = machine_hart(machine, 0, 0, 0);

	LOAD(machine, J_SELF);
	machine_run(machine, &hart, RV_HOT);
	EXPECT_GT(RV_HOT, machine->code->profile[0].heat);
	EXPECT_EQ(0, machine_stats(machine).translations);
}

TEST(perf_is_told_of_translations_on_request)
{
	g_autofree char *path = g_strdup_printf("/tmp/perf-%d.map", getpid());

	for (int asked = 0; asked < 2; asked++) {
		struct machine *machine = machine_new(RV_ENGINE_TRANSLATE, DATA_SIZE);
		struct rv_hart hart = machine_hart(machine, 0, 0, 0);
		g_autofree char *map = NULL, *line = NULL;

		unlink(path);
		if (asked)
			setenv("ACCEL_PERF_MAP", "1", true);
		LOAD(machine, ADDI_A0_1, INSN_EXIT);
		machine_run(machine, &hart, ENDLESS);
		ASSERT_EQ(asked, g_file_get_contents(path, &map, NULL, NULL));
		unlink(path);
		line = g_strdup_printf("^%tx [1-9a-f][0-9a-f]* rv_0_",
				       (ptrdiff_t)machine->code->entries[RV_VARIANT_HOST_FLOAT][0]);
		if (asked)
			EXPECT_TRUE(g_regex_match_simple(line, map, G_REGEX_MULTILINE, 0));
		machine_free(machine);
	}
}

TEST(harts_go_on_while_translation_is_off)
{
	struct machine *machine = machine_new(RV_ENGINE_TRANSLATE, DATA_SIZE);

	LOAD(machine, ADDI_A0_1, INSN_EXIT);
	for (int on = 0; on < 2; on++) {
		struct rv_hart hart = machine_hart(machine, 0, 0, 0);

		rv_engine_set_translating(machine->engine, on);
		machine_run(machine, &hart, ENDLESS);
		EXPECT_EQ(1, hart.x[A0]);
		EXPECT_EQ(on, machine_stats(machine).translations);
	}
}

TEST(an_engine_can_go_while_it_translates)
{
	for (int turn = 0; turn < 8; turn++) {
		struct machine *machine = machine_new(RV_ENGINE_TIERED, DATA_SIZE);
		struct rv_hart hart = machine_hart(machine, 0, 0, 0);

		LOAD(machine, J_SELF);
		EXPECT_EQ(RV_STOP_BUDGET, machine_run(machine, &hart, 20 * RV_HOT).reason);
		g_usleep(300 * turn);
		if (turn % 2) {
			rv_engine_set_translating(machine->engine, false);
			EXPECT_EQ(1, machine->code->references);
		}
		machine_free(machine);
	}
}

TEST_HARNESS_MAIN
