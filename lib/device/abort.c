// SPDX-License-Identifier: MIT
#include <accel/device.h>

/* Inlined, so that the fault names abort() or __assert_func(). */
static inline __attribute__((always_inline, noreturn)) void abort_kernel(void)
{
	__ACCEL_PERFORM(RVACCEL_INSN_ABORT, 0, 0);
	__builtin_unreachable();
}

void abort(void)
{
	abort_kernel();
}

/* Avoids printf(), which would add its whole formatter to a program that only asserts. */
void __assert_func(const char *file, int line, const char *function, const char *expression)
{
	char digits[sizeof("4294967295")] = { 0 };
	char *number = digits + sizeof(digits) - 1;
	unsigned int rest = line;

	do {
		*--number = '0' + rest % 10;
		rest /= 10;
	} while (rest);

	const char *parts[] = {
		file, ":", number, ": ", function, ": assertion failed: ", expression, "\n",
	};

	for (size_t i = 0; i < sizeof(parts) / sizeof(parts[0]); i++)
		fputs(parts[i], stderr);
	abort_kernel();
}
