// SPDX-License-Identifier: MIT
/* RISC-V programs, on which the interpreter and the translator must agree. */
#include "compare.h"
#include "fuzz.h"

/* For a program that does not end: how often, and with what budget, the translator must stop. */
#define SLICES 4
#define SLICE_BUDGET 1000

#define CSR_CYCLE 0xc00
#define CSR_TIME 0xc01

enum {
	EXACT_FFLAGS = 1 << 0,
	SCATTERED = 1 << 1,
	READ_ONLY = 7 << 2, /* if all are set */
};

/* An input, which may end anywhere in its code. */
struct sample {
	uint64_t x[32];
	uint64_t f[32];
	uint8_t frm;
	uint8_t options;
	uint8_t code[ORACLE_CODE_SIZE];
};

#define HEADER_SIZE offsetof(struct sample, code)

static struct rig rig;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	rig.interpreter = machine_new(RV_ENGINE_INTERPRET, ORACLE_DATA_SIZE);
	rig.translator = machine_new(RV_ENGINE_TRANSLATE, ORACLE_DATA_SIZE);
	oracle_fill(rig.initial_data);
	return 0;
}

/* The start of a random program. Short ones translate faster. */
static size_t generate(GRand *random, uint8_t *data, size_t most)
{
	struct sample sample = { .options = g_rand_int(random) };
	struct program program;
	size_t size;

	random_program(random, &program, sample.options & EXACT_FFLAGS);
	memcpy(sample.x, program.hart.x, sizeof(sample.x));
	memcpy(sample.f, program.hart.f, sizeof(sample.f));
	memcpy(sample.code, program.code, sizeof(sample.code));
	size = program.main + ((program.size - program.main) >> g_rand_int_range(random, 1, 5));
	size = MIN(HEADER_SIZE + size, most);
	memcpy(data, &sample, size);
	return size;
}

/* Puts a well-formed instruction in the place of the one at or after an offset. */
static void replace_instruction(GRand *random, uint8_t *code, size_t size)
{
	const uint32_t bits =
		random_encoding(random, g_rand_int_range(random, RV_OP_FIRST, RV_OP_COUNT));
	const size_t wanted = g_rand_int(random) % size;
	size_t offset = 0;

	while (offset < wanted)
		offset += rv_insn_length(code[offset]);
	if (offset + sizeof(bits) <= size)
		memcpy(code + offset, &bits, sizeof(bits));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned int seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);

	switch (size > HEADER_SIZE && size <= most ? g_rand_int(random) % 8 : 0) {
	case 0:
		return generate(random, data, most);
	case 1 ... 3:
		replace_instruction(random, data + HEADER_SIZE, size - HEADER_SIZE);
		return size;
	case 4 ... 6:
		return HEADER_SIZE +
		       LLVMFuzzerMutate(data + HEADER_SIZE, size - HEADER_SIZE, most - HEADER_SIZE);
	default:
		LLVMFuzzerMutate(data, HEADER_SIZE, HEADER_SIZE);
		return size;
	}
}

static bool may_read_clock(const struct program *program)
{
	for (size_t offset = 0; offset + 4 <= sizeof(program->code); offset += 2) {
		uint32_t bits;

		memcpy(&bits, program->code + offset, sizeof(bits));
		if ((bits & 0x7f) == (rows[RV_OP_CSRRW].match & 0x7f) &&
		    (bits >> 20 == CSR_CYCLE || bits >> 20 == CSR_TIME))
			return true;
	}
	return false;
}

static void set_memory(struct machine *machine, uint8_t options)
{
	machine->scattered = options & SCATTERED;
	machine->data_access = RVACCEL_ACCESS_READ;
	if ((options & READ_ONLY) != READ_ONLY)
		machine->data_access |= RVACCEL_ACCESS_WRITE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct program program = { .hart.pc = CODE_ADDRESS, .is_profiled = true };
	struct sample sample = { 0 };
	struct outcome outcome;

	memcpy(&sample, data, MIN(size, sizeof(sample)));
	memcpy(program.hart.x, sample.x, sizeof(sample.x));
	memcpy(program.hart.f, sample.f, sizeof(sample.f));
	memcpy(program.code, sample.code, sizeof(sample.code));
	program.hart.frm = sample.frm % 8;
	program.hart.exact_fflags = sample.options & EXACT_FFLAGS;
	set_memory(rig.interpreter, sample.options);
	set_memory(rig.translator, sample.options);

	outcome = rig_run(&rig, rig.interpreter, &program);
	if (outcome.stop.reason != RV_STOP_BUDGET && !may_read_clock(&program)) {
		g_assert_true(translator_agrees(&rig, &program, &outcome));
		return 0;
	}
	rig_load(&rig, rig.translator, &program);
	for (int slice = 0; slice < SLICES; slice++)
		machine_run(rig.translator, &program.hart, SLICE_BUDGET);
	return 0;
}
