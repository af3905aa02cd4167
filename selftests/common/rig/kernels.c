// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "protocol.h"

uint32_t counter = 41;
uint32_t zeroed[1000];
const uint32_t primes[] = { 2, 3, 5, 7 };
/* Needs a relocation. */
const uint32_t *chosen_prime = &primes[2];
ACCEL_VMEM uint32_t in_vmem;

ACCEL_KERNEL void nothing(void)
{
	in_vmem++;
}

ACCEL_KERNEL void use_globals(void)
{
	counter += *chosen_prime + zeroed[999];
}

ACCEL_KERNEL void add(uint32_t *values, uint32_t count, uint32_t amount)
{
	for (uint32_t i = accel_core_index(); i < count; i += accel_core_count())
		values[i] += amount;
}

ACCEL_KERNEL void take_scalars(struct scalars *out, uint8_t u8, int8_t i8, uint16_t u16,
			       int16_t i16, uint32_t u32, int32_t i32, uint64_t u64, int64_t i64,
			       float f32, double f64, struct pair pair, const void *pointer)
{
	*out = (struct scalars){
		{ u8, i8, u16, i16, u32, i32, (int64_t)u64, i64 },
		{ f32, f64 },
		pair,
		(uintptr_t)pointer,
	};
}

ACCEL_KERNEL void identify(void)
{
	accel_param_write_u32(PARAM_OUT, accel_core_count() * 10000 + accel_cluster_index() * 100 +
						 accel_core_index());
}

ACCEL_KERNEL void accumulate(void)
{
	accel_param_write_u64(PARAM_OUT,
			      accel_param_read_u64(PARAM_OUT) + accel_param_read_u64(PARAM_IN));
}

ACCEL_KERNEL void negate_params(void)
{
	accel_param_write_u32(26, ~accel_param_read_u32(26));
	accel_param_write_i32(27, -accel_param_read_i32(27));
	accel_param_write_u64(28, ~accel_param_read_u64(28));
	accel_param_write_i64(29, -accel_param_read_i64(29));
	accel_param_write_f32(30, -accel_param_read_f32(30));
	accel_param_write_f64(31, -accel_param_read_f64(31));
}

ACCEL_KERNEL void spin(void)
{
	accel_param_write_u32(PARAM_RUNNING, 1);
	while (!accel_param_read_u32(PARAM_RELEASE))
		;
}

/* Never leaves translated code of its own accord. */
ACCEL_KERNEL void spin_on_memory(volatile uint32_t *flag)
{
	accel_param_write_u32(PARAM_RUNNING, 1);
	while (!*flag)
		;
}

ACCEL_KERNEL void sum_when_released(const uint32_t *values, uint32_t count)
{
	uint64_t sum = 0;

	spin();
	for (uint32_t i = 0; i < count; i++)
		sum += values[i];
	accel_param_write_u64(PARAM_OUT, sum);
}

/* The codes are 1000 times the core's index, plus 0, 1 and so on. */
ACCEL_KERNEL void interrupt(uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		accel_interrupt_host(accel_core_index() * 1000 + i);
		accel_param_write_u32(PARAM_OUT, i + 1);
	}
}

/* The host doubles each core's value. */
ACCEL_KERNEL void ask_host(uint32_t *values)
{
	uint32_t *value = &values[accel_core_index()];

	*value = 100 + accel_core_index();
	accel_interrupt_host(0);
	*value += 1;
}

ACCEL_KERNEL void print_pieces(void)
{
	printf("core %u", accel_core_index());
	accel_group_barrier();
	printf(" speaks\n\nunfinished");
}

ACCEL_KERNEL void print_interrupt_and_spin(void)
{
	for (int i = 0; i < 1000; i++)
		printf("line %d\n", i);
	accel_interrupt_host(0);
	spin();
}

ACCEL_KERNEL void print_characters(uint32_t count)
{
	for (uint32_t i = 0; i < count; i += 10)
		printf("%010u", i);
}

/* Stops the compiler from shrinking an array to the elements that are used. */
#define KEEP_WHOLE(array) __asm__ volatile("" : : "r"(array) : "memory")

__attribute__((noinline)) uint32_t recurse(uint32_t depth)
{
	volatile uint32_t frame[250];

	KEEP_WHOLE(frame);
	frame[0] = depth;
	return depth ? recurse(depth - 1) + frame[0] : 0;
}

ACCEL_KERNEL void descend(uint32_t depth)
{
	accel_param_write_u32(PARAM_OUT, recurse(depth));
}

ACCEL_KERNEL void large_frame(void)
{
	volatile uint8_t frame[1 << 20];

	KEEP_WHOLE(frame);
	frame[0] = 5;
	frame[sizeof(frame) - 1] = 6;
	accel_param_write_u32(PARAM_OUT, frame[0] + frame[sizeof(frame) - 1]);
}

__attribute__((noinline)) void culprit(uint32_t mischief, uint64_t address)
{
	switch (mischief) {
	case MISCHIEF_LOAD:
		(void)*(volatile uint32_t *)address;
		break;
	case MISCHIEF_STORE:
		*(volatile uint32_t *)address = 1;
		break;
	case MISCHIEF_CALL:
		((void (*)(void))address)();
		break;
	case MISCHIEF_RECURSE:
		counter = recurse(UINT32_MAX);
		break;
	case MISCHIEF_ILLEGAL:
		__asm__ volatile("mret");
		break;
	case MISCHIEF_BREAKPOINT:
		__asm__ volatile("ebreak");
		break;
	case MISCHIEF_MISALIGNED:
		__atomic_fetch_add((uint32_t *)address, 1, __ATOMIC_RELAXED);
		break;
	case MISCHIEF_BAD_PARAM:
		accel_param_write_u32((uint32_t)address, 0);
		break;
	default:
		abort();
	}
	accel_param_write_u32(PARAM_OUT, 1);
}

/* The other cores would run for ever. */
ACCEL_KERNEL void misbehave(uint32_t core, uint32_t mischief, uint64_t address)
{
	if (accel_core_index() == core)
		culprit(mischief, address);
	else
		spin();
}
