// SPDX-License-Identifier: MIT
/* One instruction at a time, against qemu-riscv64. */
#include <inttypes.h>
#include <kselftest_harness.h>

#include "compare.h"

#define OPCODE_SYSTEM 0x73
#define ECALL OPCODE_SYSTEM

FIXTURE(isa)
{
	struct rig rig;
	GRand *rand;
};

FIXTURE_SETUP(isa)
{
	rig_init(&self->rig);
	self->rand = g_rand_new_with_seed(1);
}

FIXTURE_TEARDOWN(isa)
{
	g_rand_free(self->rand);
	rig_fini(&self->rig);
}

/* A program of one instruction, with operands that let it do something. */
static void prepare(GRand *rand, struct program *program, uint32_t bits)
{
	struct rv_insn insn = rv_decode(bits);
	struct rv_hart *hart = &program->hart;
	unsigned int size = rv_insn_size(insn) == 4 ? 4 : 8;

	*program = (struct program){ 0 };
	random_hart(rand, hart, rv_insn_operation(insn) == RV_FRESIZE ? 12 - size : size);
	hart->exact_fflags = true;
	switch (rv_insn_operation(insn)) {
	case RV_SC:
		program_append(program, reserving_for(bits));
		/* fallthrough */
	case RV_LR:
	case RV_ANY_AMO:
		hart->x[insn.rs1] = random_pointer(rand);
		break;
	case RV_LOAD:
	case RV_LOADU:
	case RV_STORE:
		hart->x[insn.rs1] = random_pointer(rand) + g_rand_int_range(rand, 0, 8);
		break;
	case RV_JALR:
		hart->x[insn.rs1] = CODE_ADDRESS + 3000 + g_rand_int_range(rand, 0, 8);
		break;
	case RV_ANY_FLOAT:
		/* Operands that are equal, or nearly cancel. */
		if (g_rand_int_range(rand, 0, 8) == 0)
			hart->f[insn.rs2] = hart->f[insn.rs1] ^ (g_rand_int(rand) & 0x80000001);
		break;
	default:
		break;
	}
	hart->x[0] = 0;
	program_append(program, bits);
}

static bool agrees(struct rig *rig, const struct program *program, uint32_t bits, bool translate)
{
	struct outcome outcome = rig_run(rig, rig->interpreter, program);
	struct rv_insn insn = rv_decode(bits);
	const struct rv_hart *hart = &program->hart;

	/* A jump to itself never ends, and qemu would carry out a system call. */
	if (outcome.stop.reason == RV_STOP_BUDGET)
		return rv_insn_operation(insn) >= RV_JAL && rv_insn_operation(insn) <= RV_BGEU &&
		       !insn.imm;
	if (outcome.stop.address == ECALL &&
	    outcome.stop.error == RVACCEL_ERROR_ILLEGAL_INSTRUCTION)
		return true;
	if (oracle_agrees(rig, program, &outcome) &&
	    (!translate || translator_agrees(rig, program, &outcome)))
		return true;
	printf("# %08x (%s), frm %u, x %" PRIx64 " %" PRIx64 ", f %" PRIx64 " %" PRIx64 " %" PRIx64
	       "\n",
	       bits, rows[insn.opcode].name ?: "illegal", hart->frm, hart->x[insn.rs1],
	       hart->x[insn.rs2], hart->f[insn.rs1], hart->f[insn.rs2], hart->f[bits >> 27]);
	return false;
}

static bool is_csr(enum rv_opcode opcode)
{
	return rv_opcodes[opcode].operation >= RV_CSRRW && rv_opcodes[opcode].operation <= RV_CSRRC;
}

/* An encoding of the row that is legal here and in qemu. */
static uint32_t legal_encoding(GRand *rand, enum rv_opcode opcode, unsigned int turn)
{
	static const uint32_t roundings[] = { RV_DYNAMIC, RV_RNE, RV_RTZ, RV_RDN, RV_RUP, RV_RMM };
	uint32_t bits = random_encoding(rand, opcode);

	if (rv_formats[rv_opcodes[opcode].format].immediate == RV_IMM_RM)
		return (bits & ~0x7000) | roundings[turn % G_N_ELEMENTS(roundings)] << 12;
	return is_csr(opcode) ? (bits & 0xfffff) | (1 + turn % 3) << 20 : bits;
}

TEST_F(isa, every_row_on_edge_values)
{
	for (enum rv_opcode opcode = RV_OP_FIRST; opcode < RV_OP_COUNT; opcode++) {
		enum rv_operation operation = rv_opcodes[opcode].operation;
		bool rounds = rv_formats[rv_opcodes[opcode].format].immediate == RV_IMM_RM;
		uint64_t before = machine_stats(self->rig.translator).translated_instructions;

		for (unsigned int turn = 0; turn < ROUNDS_OF(rounds ? 6 : 3); turn++) {
			uint32_t bits = legal_encoding(self->rand, opcode, turn);

			ASSERT_EQ(opcode, rv_decode(bits).opcode);
			for (int i = 0; i < ROUNDS_OF(operation >= RV_FMADD ? 150 : 50); i++) {
				struct program program;

				prepare(self->rand, &program, bits);
				if (is_csr(opcode) || (operation >= RV_FMADD && i % 2)) {
					program.hart.frm =
						g_rand_int_range(self->rand, 0, i % 8 == 1 ? 8 : 5);
					program.hart.fflags =
						i % 4 == 1 ? g_rand_int_range(self->rand, 0, 32) :
							     0;
				} else {
					program.hart.exact_fflags = false;
				}
				ASSERT_TRUE(agrees(&self->rig, &program, bits, true));
			}
		}
		if (operation != RV_BREAK && operation != RV_CUSTOM)
			ASSERT_LT(before,
				  machine_stats(self->rig.translator).translated_instructions)
			{
				TH_LOG("%s never ran translated", rows[opcode].name);
			}
	}
}

TEST_F(isa, every_compressed_encoding)
{
	for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
		struct program program;

		if (rv_insn_length(bits) != 2)
			continue;
		prepare(self->rand, &program, bits);
		/* The engines share the expansion, so a sample does for the translator. */
		EXPECT_TRUE(agrees(&self->rig, &program, bits, bits % 251 == 0));
	}
}

/* The counters, and the custom CSRs, which qemu does not have. */
static bool differs_by_design(uint32_t bits)
{
	return (bits & 0x7f) == OPCODE_SYSTEM && bits >> 28 == 0xc;
}

TEST_F(isa, words_next_to_each_row_and_random_words)
{
	for (enum rv_opcode opcode = RV_OP_FIRST; opcode < RV_OP_COUNT; opcode++) {
		for (unsigned int turn = 0; turn < 96; turn++) {
			uint32_t bits = turn < 32 ? legal_encoding(self->rand, opcode, turn) ^
							    1U << turn :
						    g_rand_int(self->rand) | 3;
			struct program program;

			if (differs_by_design(bits))
				continue;
			prepare(self->rand, &program, bits);
			EXPECT_TRUE(agrees(&self->rig, &program, bits, false));
		}
	}
}

TEST_HARNESS_MAIN
