// SPDX-License-Identifier: MIT
/*
 * Runs in qemu-riscv64, and carries out requests from its standard input. Each ends in a signal,
 * whose frame holds every register: the handler reports the frame and puts the next request in it.
 */
#include <stddef.h>

#include "layout.h"

/* Linux's ABI on RISC-V. */
enum {
	READ = 63,
	WRITE = 64,
	EXIT = 93,
	SIGALTSTACK = 132,
	SIGACTION = 134,
	MMAP = 222
};
enum {
	SIGILL = 4,
	SIGTRAP = 5,
	SIGBUS = 7,
	SIGSEGV = 11
};
enum {
	SA_SIGINFO = 4,
	SA_ONSTACK = 0x08000000
};
enum {
	PROT_READ_WRITE = 3,
	PROT_ALL = 7,
	MAP_FIXED_PRIVATE_ANONYMOUS = 0x32
};

struct ucontext {
	uint8_t header[176];
	struct oracle_registers registers;
};

void _start(void);

static long system_call(long number, long first, long second, long third, long fourth)
{
	register long a0 __asm__("a0") = first, a1 __asm__("a1") = second;
	register long a2 __asm__("a2") = third, a3 __asm__("a3") = fourth;
	register long a4 __asm__("a4") = -1, a5 __asm__("a5") = 0, a7 __asm__("a7") = number;

	__asm__ volatile("ecall"
			 : "+r"(a0)
			 : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5), "r"(a7)
			 : "memory");
	return a0;
}

static void transfer(long call, void *bytes, long size)
{
	for (long done = 0, count; done < size; done += count) {
		count = system_call(call, call == WRITE, (long)bytes + done, size - done, 0);
		if (count <= 0)
			system_call(EXIT, 0, 0, 0, 0);
	}
}

static void handle(int signal, void *info, struct ucontext *frame)
{
	struct oracle_reply reply = { frame->registers, signal,
				      oracle_hash((uint64_t *)DATA_ADDRESS) };

	transfer(WRITE, &reply, sizeof(reply));
	transfer(READ, &frame->registers, sizeof(frame->registers));
	transfer(READ, (void *)CODE_ADDRESS, ORACLE_CODE_SIZE);
	oracle_fill((uint64_t *)DATA_ADDRESS);
	__asm__ volatile("fence.i" ::: "memory");
}

void _start(void)
{
	static const int signals[] = { SIGILL, SIGTRAP, SIGBUS, SIGSEGV };
	static _Alignas(16) char stack[65536];
	const long alternate[] = { (long)stack, 0, sizeof(stack) };
	const long action[] = { (long)handle, SA_SIGINFO | SA_ONSTACK, 0, 0 };

	system_call(MMAP, CODE_ADDRESS, ORACLE_CODE_SIZE, PROT_ALL, MAP_FIXED_PRIVATE_ANONYMOUS);
	system_call(MMAP, DATA_ADDRESS, ORACLE_DATA_SIZE, PROT_READ_WRITE,
		    MAP_FIXED_PRIVATE_ANONYMOUS);
	system_call(SIGALTSTACK, (long)alternate, 0, 0, 0);
	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++)
		system_call(SIGACTION, signals[i], (long)action, 0, sizeof(uint64_t));
	/* The first reply says only that the oracle is ready. */
	__builtin_trap();
}
