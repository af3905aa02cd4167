// SPDX-License-Identifier: MIT
/* Each kernel records the line at which it is about to fault. */
#include <accel/device.h>
#include <stdlib.h>
#include <string.h>

#define RECORDED(statement) (*(volatile int *)&expected_line = __LINE__, statement)

int expected_line;

#define TIMES_8(text) text text text text text text text text

/* The linker drops this, and it is long enough that its lines could lie over the others'. */
void unused(volatile int *p)
{
	TIMES_8(TIMES_8(TIMES_8(TIMES_8(*p += 1;))))
}

static inline int inlined_load(volatile int *p)
{
	return RECORDED(*p);
}

ACCEL_KERNEL void store(volatile int *p, size_t size)
{
	RECORDED(*p = 1);
}

ACCEL_KERNEL void own_inline(volatile int *p, size_t size)
{
	inlined_load(p);
}

ACCEL_KERNEL void intrinsic(volatile int *p, size_t size)
{
	RECORDED(accel_param_write_u32(size, 1));
}

ACCEL_KERNEL void library(volatile int *p, size_t size)
{
	RECORDED(memset((void *)p, 1, size));
	*p = 2;
}

ACCEL_KERNEL void aborts(volatile int *p, size_t size)
{
	RECORDED(abort());
}

ACCEL_KERNEL void jumps(volatile int *p, size_t size)
{
	RECORDED(((void (*)(void))p)());
	*p = 2;
}
