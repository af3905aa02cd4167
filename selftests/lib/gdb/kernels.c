// SPDX-License-Identifier: MIT
/* The tests find lines by the names in their comments. */
#include <accel/device.h>

struct pair {
	int whole;
	double half;
};

int calls;
static ACCEL_VMEM int own[2] = { 7, 8 };

static __attribute__((noinline)) int factorial(int n)
{
	if (n <= 1)
		return 1; /* innermost */
	return n * factorial(n - 1);
}

ACCEL_KERNEL void sums(int *out, int n)
{
	const int core = accel_core_index();
	struct pair pair = { core + n, core / 2.0 };

	own[1] = 100 + core;
	accel_group_barrier(); /* barrier */
	pair.whole += factorial(core + 2); /* call */
	out[core] = pair.whole + own[0]; /* store */
	if (!core)
		calls = 5; /* count */
}

ACCEL_KERNEL void blocks(int *out, int n)
{
	ACCEL_SHARED int tile[2];
	const int place = accel_global_index().x;

	tile[accel_thread_rank()] = n * (place + 1);
	accel_block_barrier(); /* meet */
	out[place] = tile[1 - accel_thread_rank()]; /* swap */
}

static __attribute__((noinline)) void poke(volatile int *address, int value)
{
	*address = value; /* poke */
}

ACCEL_KERNEL void faults(int *out, int n)
{
	if (accel_core_index() == 1)
		poke((int *)0x40, n); /* bad call */
}

ACCEL_KERNEL void asserts(int *out, int n)
{
	assert(accel_core_index() || n == 11);
}

ACCEL_KERNEL void traps(int *out, int n)
{
	if (accel_core_index() == 2)
		__builtin_debugtrap();
	out[accel_core_index()] = n;
}

ACCEL_KERNEL void spins(volatile int *out, int n)
{
	if (!accel_core_index())
		printf("spinning\n");
	while (!out[3]) /* spin */
		continue;
}
