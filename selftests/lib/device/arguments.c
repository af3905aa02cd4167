// SPDX-License-Identifier: MIT
/* The calling convention: whatever the host passes must be what the kernel gets. */
#include "kernels/argument-cases.h"
#include "rig.h"

/* Several threads, to show that the arguments are still intact for the last. */
#define GRID_THREADS 3

struct type {
	const char *name, *bytes;
};

#define DESCRIBE(name, bytes, type) { #name, bytes },
#define COUNTS(name, integers, floats) { integers, floats },

static const struct type c_types[] = { COMMON_TYPES(DESCRIBE) C_TYPES(DESCRIBE){ NULL } };
static const struct type cxx_types[] = { COMMON_TYPES(DESCRIBE) CXX_TYPES(DESCRIBE){ NULL } };

static const struct crowd {
	unsigned int integers, floats;
} crowds[] = { CROWDS(COUNTS, any) };

RIG_FIXTURE(arguments);

FIXTURE_VARIANT(arguments)
{
	const char *program;
	const struct type *types;
	bool as_grid;
};

FIXTURE_VARIANT_ADD(arguments, c){ KERNELS "/arguments.elf", c_types };
FIXTURE_VARIANT_ADD(arguments, unoptimised){ KERNELS "/arguments-O0.elf", c_types };
FIXTURE_VARIANT_ADD(arguments, cxx){ KERNELS "/arguments-cxx.elf", cxx_types };
FIXTURE_VARIANT_ADD(arguments, c_grid){ KERNELS "/arguments.elf", c_types, true };
FIXTURE_VARIANT_ADD(arguments, cxx_grid){ KERNELS "/arguments-cxx.elf", cxx_types, true };

FIXTURE_SETUP(arguments)
{
	ASSERT_OK(rig_open(variant->program));
	rig.grid_threads = variant->as_grid ? GRID_THREADS : 0;
}

/* Gives the host's long double, and the same number in the cores' format. */
static void choose_long_double(GRand *random, unsigned char *given, unsigned char *expected)
{
	const uint64_t fraction = (uint64_t)g_rand_int(random) << 31 | g_rand_int(random) >> 1;
	const long double number = 1 + fraction * 0x1p-63L;
	const uint64_t words[] = { fraction << 49, 0x3fffULL << 48 | fraction >> 15 };

	memcpy(given, &number, sizeof(number));
	memcpy(expected, words, sizeof(words));
}

static void check_echo(const struct type *type, struct crowd crowd, GRand *random)
{
	char *name = g_strdup_printf("%s_%u_%u", type->name, crowd.integers, crowd.floats);
	struct echo sent = { 0 }, *echo = rig.memory;
	size_t size = strlen(type->bytes), count = 0;
	unsigned char value[sizeof(sent.value)];
	struct accel_arg args[20];

	args[count++] = ACCEL_ARG_BUFFER(rig.buffer);
	for (unsigned int i = 0; i < crowd.integers; i++)
		args[count++] = ACCEL_ARG_I64(sent.integers[i] = g_rand_int(random) * -12345LL);
	for (unsigned int i = 0; i < crowd.floats; i++)
		args[count++] = ACCEL_ARG_F64(sent.floats[i] = g_rand_double(random));
	for (size_t i = 0; i < size; i++)
		value[i] = sent.value[i] =
			type->bytes[i] == 'x' ? g_rand_int_range(random, 1, 256) : 0;
	for (size_t i = 0; i < size; i++)
		if (type->bytes[i] == 'L')
			choose_long_double(random, value + i, sent.value + i);
	args[count++] = ACCEL_ARG_BYTES(value, size);
	args[count++] = ACCEL_ARG_I64(sent.last_integer = g_rand_int(random));
	args[count++] = ACCEL_ARG_F64(sent.last_float = g_rand_double(random));

	memset(echo, 0, sizeof(*echo));
	ASSERT_OK(rig_run(name, args, count));
	for (size_t i = 0; i < size; i++)
		if (type->bytes[i] == '.')
			echo->value[i] = 0;
	EXPECT_EQ(0, memcmp(&sent, echo, sizeof(sent)))
	TH_LOG("in %s", name);
}

TEST_F(arguments, every_type_arrives_in_every_position)
{
	GRand *random = g_rand_new_with_seed(1);

	ASSERT_OK(rig_resize_group(1));
	for (const struct type *type = variant->types; type->name; type++)
		for (size_t i = 0; i < G_N_ELEMENTS(crowds); i++)
			check_echo(type, crowds[i], random);
}

TEST_F(arguments, narrow_integers_are_extended)
{
	const int64_t expected[] = {
		-2, 254, -300, 65000, -70000, 0xfffffff0, 1, -128, 32768, 0xfffffff0, 1, 1,
	};
	const int64_t *out = rig.memory;

	ASSERT_OK(RUN("widen", ACCEL_ARG_I8(-2), ACCEL_ARG_U8(254), ACCEL_ARG_I16(-300),
		      ACCEL_ARG_U16(65000), ACCEL_ARG_I32(-70000), ACCEL_ARG_U32(0xfffffff0),
		      ACCEL_ARG_U8(1), ACCEL_ARG_I8(-128), ACCEL_ARG_U16(32768),
		      ACCEL_ARG_U32(0xfffffff0)));
	for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
		EXPECT_EQ(expected[i], out[i]);
}

TEST_F(arguments, each_core_owns_an_aligned_copy_of_a_large_struct)
{
	uint32_t large[1000] = { [0] = 100000, [999] = 20000 };
	const unsigned int cores = variant->as_grid ? 1 : accel_group_core_count(rig.group);
	const uint64_t *out = rig.memory;

	ASSERT_OK(RUN("modify", ACCEL_ARG_VALUE(large), ACCEL_ARG_U8(200), ACCEL_ARG_F64(3000)));
	for (unsigned int core = 0; core < cores; core++)
		EXPECT_EQ(123201 + core, out[core]);
}

TEST_HARNESS_MAIN
