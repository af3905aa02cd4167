// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "runtime.h"

#define DEFINE_MATH(name, doubles, floats)                                    \
	ACCEL_KERNEL void math_##name(struct sample *samples, uint32_t count) \
	{                                                                     \
		for (struct sample *s = samples; s < samples + count; s++) {  \
			s->as_double = name doubles;                          \
			s->as_float = name##f floats;                         \
		}                                                             \
	}
#define DEFINE_UNARY(name, ...) DEFINE_MATH(name, (s->x), ((float)s->x))
#define DEFINE_BINARY(name, ...) DEFINE_MATH(name, (s->x, s->y), ((float)s->x, (float)s->y))

UNARY_FUNCTIONS(DEFINE_UNARY)
BINARY_FUNCTIONS(DEFINE_BINARY)

ACCEL_KERNEL void to_half_and_back(struct sample *samples, uint32_t count)
{
	for (struct sample *s = samples; s < samples + count; s++) {
		volatile _Float16 from_double = s->x, from_float = (float)s->x;

		s->as_double = from_double;
		s->as_float = from_float;
	}
}

ACCEL_KERNEL void shuffle(uint64_t *digest)
{
	unsigned char bytes[MOVES_SIZE];

	*digest = shuffle_memory(bytes);
}

ACCEL_KERNEL void use_strings(char *out, int number)
{
	char text[32];

	snprintf(text, sizeof(text), "%d.5 apples", number);
	sprintf(out, "%g %zu %s", strtod(text, NULL) * 2, strlen(text), strchr(text, ' ') + 1);
}

ACCEL_KERNEL void print_formats(void *unused)
{
	FORMATS(printf);
}

ACCEL_KERNEL void print_every_way(int *results)
{
	results[0] = printf("%s", "one ");
	results[1] = putchar('2');
	results[2] = fputs(" three ", stdout);
	results[3] = fwrite("four", 2, 2, stdout);
	results[4] = fprintf(stderr, " %d ", 5);
	results[5] = puts("six");
	printf("unfinished");
}

/* Each line takes several calls, and is longer than an event. */
ACCEL_KERNEL void print_lines(void *unused, uint32_t count)
{
	for (uint32_t line = 0; line < count; line++) {
		printf("%u %u ", accel_core_index(), line);
		printf("%060u", accel_core_index());
		putchar('\n');
	}
}

#line 1000 "checked.c"
ACCEL_KERNEL void check_core(uint32_t *passed, uint32_t unwanted)
{
	assert(accel_core_index() != unwanted);
	accel_atomic_add(passed, 1);
}

ACCEL_KERNEL void give_up(void *unused)
{
	abort();
}

/* Larger than any default stack, so it runs only if the note asks for enough. */
ACCEL_KERNEL void use_stack(uint64_t *out)
{
	unsigned char bytes[3 << 20];
	unsigned char *volatile address = bytes;

	memset(address, 5, sizeof(bytes));
	*out = address[0] + address[sizeof(bytes) - 1];
}
