// SPDX-License-Identifier: MIT
/*
 * The workloads as a Linux program for qemu-riscv64, with the device's compiler flags and C library.
 * It answers each struct suite_job on its input with the checksums.
 */
#include "../workloads/suite.h"

enum system_call {
	READ = 63,
	WRITE = 64,
	EXIT = 93
};

static _Alignas(4096) char memory[WORKLOAD_MEMORY];
/* Thread-local storage, for the C library's errno. */
static _Alignas(64) char thread_storage[4096];

static long call_linux(enum system_call call, long first, void *second, size_t third)
{
	register long a0 __asm__("a0") = first;
	register void *a1 __asm__("a1") = second;
	register size_t a2 __asm__("a2") = third;
	register long a7 __asm__("a7") = call;

	__asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
	return a0;
}

void _start(void)
{
	struct suite_job job;

	__asm__ volatile("mv tp, %0" : : "r"(thread_storage));
	/* Reads and writes this small are atomic on a pipe. */
	while (call_linux(READ, 0, &job, sizeof(job)) == sizeof(job)) {
		double checksums[WORKLOAD_COUNT] = { 0 };

		suite_run(&job, memory, checksums);
		call_linux(WRITE, 1, checksums, sizeof(checksums));
	}
	call_linux(EXIT, 0, NULL, 0);
}
