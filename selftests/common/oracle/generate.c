// SPDX-License-Identifier: MIT
#include "generate.h"

#include "interpreter/softfloat.h"

const struct row rows[RV_OP_COUNT] = {
#define INSN(name, match, format, ...) [RV_OP_##name] = { #name, match },
#include "isa/isa.def"
};

uint32_t below(GRand *rand, uint32_t limit)
{
	return g_rand_int_range(rand, 0, (int32_t)limit);
}

static uint64_t random_bits(GRand *rand)
{
	uint64_t high = g_rand_int(rand);

	return high << 32 | g_rand_int(rand);
}

static uint64_t random_integer(GRand *rand)
{
	static const unsigned int edges[] = { 0, 5, 24, 31, 31, 32, 53, 63, 63 };
	uint64_t value;

	switch (below(rand, 4)) {
	case 0:
		return below(rand, 3) - 1ULL;
	case 1:
		value = (1ULL << edges[below(rand, G_N_ELEMENTS(edges))]) + below(rand, 3) - 1;
		break;
	default:
		value = random_bits(rand);
		value >>= below(rand, 64);
	}
	return below(rand, 2) ? value : -value;
}

static uint64_t random_float(GRand *rand, unsigned int size)
{
	const unsigned int width = rv_float_fraction_bits(size);
	const uint64_t top = rv_float_infinity(size) >> width, one = top / 2;
	const uint64_t exponents[] = {
		0,
		0,
		1,
		top - 1,
		top,
		top,
		one - 1,
		one,
		one,
		one + 1,
		one - width - 1,
		one + width,
		one + 30,
		one + 31,
		one + 32,
		one + 62,
		one + 63,
		one + 64,
		one - 127,
		one - 126,
		one + 127,
		one / 2,
		below(rand, top),
		one + below(rand, 12),
	};
	const uint64_t bits = random_bits(rand);
	const uint64_t fractions[] = { 0,
				       0,
				       1,
				       UINT64_MAX,
				       UINT64_MAX << below(rand, width),
				       1ULL << below(rand, width),
				       bits,
				       bits << below(rand, width) };
	uint64_t value = exponents[below(rand, G_N_ELEMENTS(exponents))] << width;

	value |= rv_zero_extend(fractions[below(rand, G_N_ELEMENTS(fractions))], width);
	value |= below(rand, 2) ? rv_float_sign(size) : 0;
	return size == 4 && below(rand, 20) ? value | RV_NAN_BOX : value;
}

void random_hart(GRand *rand, struct rv_hart *hart, unsigned int float_size)
{
	*hart = (struct rv_hart){ .pc = CODE_ADDRESS };
	for (unsigned int reg = 0; reg < 32; reg++) {
		hart->x[reg] = reg ? random_integer(rand) : 0;
		hart->f[reg] = random_float(rand, below(rand, 16) ? float_size : 12 - float_size);
	}
}

uint64_t random_pointer(GRand *rand)
{
	return DATA_ADDRESS + 2048 + 8 * below(rand, 512);
}

uint32_t random_encoding(GRand *rand, enum rv_opcode opcode)
{
	return rows[opcode].match | (g_rand_int(rand) & ~fixed_bits(opcode));
}

uint32_t reserving_for(uint32_t sc)
{
	return (rows[RV_OP_LR_W].match & ~0x7000) | (sc & 0xff000);
}

void program_append(struct program *program, uint32_t bits)
{
	g_assert_cmpuint(program->size + 4, <=, sizeof(program->code));
	memcpy(program->code + program->size, &bits, rv_insn_length(bits));
	program->size += rv_insn_length(bits);
}
