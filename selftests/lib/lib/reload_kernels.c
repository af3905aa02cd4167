// SPDX-License-Identifier: MIT
/* Each kernel has relocated words of another kind among its constants, and gives 60. */
#include <accel/device.h>

#include "protocol.h"

static uint32_t variables[] = { 10, 20, 30 };

#ifdef PRINTF
ACCEL_KERNEL void run(void)
{
	char text[8];

	if (accel_param_read_u32(PARAM_IN))
		printf("%u", variables[0]);
	snprintf(text, sizeof(text), "%u", variables[0] + variables[1] + variables[2]);
	accel_param_write_u32(PARAM_OUT, atoi(text));
}
#endif

#ifdef TABLES
static uint32_t second(void)
{
	return variables[1];
}

static const struct __attribute__((packed)) {
	uint8_t misaligns;
	const uint32_t *first, *end;
	uint32_t (*second)(void);
} table = { 0, variables, variables + 3, second };

ACCEL_KERNEL void run(void)
{
	__auto_type pointers = &table;

	__asm__("" : "+r"(pointers));
	accel_param_write_u32(PARAM_OUT, *pointers->first + pointers->second() + pointers->end[-1]);
}
#endif

#ifdef AMONG_INSTRUCTIONS
ACCEL_KERNEL void run(void)
{
	const uint32_t *pointer;

	__asm__("j 2f\n .balign 8\n 1: .quad %1\n 2: ld %0, 1b" : "=r"(pointer) : "i"(variables));
	accel_param_write_u32(PARAM_OUT, pointer[0] + pointer[1] + pointer[2]);
}
#endif
