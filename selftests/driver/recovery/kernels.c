// SPDX-License-Identifier: MIT
#include "stream_kernels.c"
#include "planted.h"

/*
 * Each core fills some registers, counts itself and spins. If `crashers` is not zero, the last core
 * waits until that many have counted themselves, and then faults.
 */
ACCEL_KERNEL void plant(struct board *board, uint32_t crashers)
{
	const uint64_t core = accel_core_index();
	const uint64_t awaited = core + 1 == crashers ? crashers : UINT32_MAX;

	__asm__ volatile("mv s2, %[s2]\n"
			 "mv t6, %[t6]\n"
			 "fmv.d.x fs3, %[fs3]\n"
			 "li t0, 1\n"
			 "amoadd.w zero, t0, (%[waiting])\n"
			 "1: lwu t0, (%[waiting])\n"
			 "bne t0, %[awaited], 1b\n"
			 "sb zero, %[bad](zero)"
			 :
			 : [s2] "r"(PLANTED_S2 + core), [t6] "r"(PLANTED_T6 + core),
			   [fs3] "r"(PLANTED_FS3 + core), [waiting] "r"(&board->waiting),
			   [awaited] "r"(awaited), [bad] "i"(BAD_ADDRESS)
			 : "s2", "t6", "t0", "fs3", "memory");
}
