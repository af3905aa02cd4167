// SPDX-License-Identifier: MIT
/* The start of the workloads' image, and the code that several cores run at once. */
#include <stdbool.h>

#include "rvaccel_isa.h"
#include "workloads.h"

void _start(uint64_t which, void *memory, uint64_t rounds);

static void count(struct shared *shared, uint64_t rounds)
{
	while (rounds--) {
		uint64_t seen = __atomic_load_n(&shared->by_lr_sc, __ATOMIC_RELAXED);

		__atomic_fetch_add(&shared->by_amo, 1, __ATOMIC_RELAXED);
		while (!__atomic_compare_exchange_n(&shared->by_lr_sc, &seen, seen + 1, true,
						    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
			;
		while (__atomic_exchange_n(&shared->lock, 1, __ATOMIC_ACQUIRE))
			;
		shared->under_lock++;
		__atomic_store_n(&shared->lock, 0, __ATOMIC_RELEASE);
	}
}

/* Polls with plain loads, which is what volatile compiles to. */
static void echo(volatile struct shared *shared, uint64_t rounds)
{
	for (uint32_t turn = 1; turn <= rounds; turn++) {
		while (shared->request != turn)
			;
		shared->reply = turn;
	}
}

__attribute__((section(".start"))) void _start(uint64_t which, void *memory, uint64_t rounds)
{
	uint64_t result = 0;

	if (which == SHARED_COUNT)
		count(memory, rounds);
	else if (which == SHARED_ECHO)
		echo(memory, rounds);
	else
		result = run_workload(which, memory, rounds);
	__asm__ volatile("mv a0, %0; .4byte %1"
			 :
			 : "r"(result), "i"(RVACCEL_OPCODE_CUSTOM)
			 : "a0", "memory");
}
