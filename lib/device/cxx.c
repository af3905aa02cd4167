// SPDX-License-Identifier: MIT
/*
 * What C++ code needs of the Itanium ABI and of libc++'s compiled library, when it has no
 * exceptions, RTTI or heap.
 */
#include <accel/device.h>
#include <stdarg.h>

/* Gives a definition its C++ symbol. A program may bring its own. */
#define CXX_SYMBOL(symbol) __asm__(symbol) __attribute__((weak))

/* The compiler reads the first byte itself, before it calls __cxa_guard_acquire(). */
struct guard {
	uint8_t initialised;
	uint32_t held;
};

int __cxa_guard_acquire(struct guard *guard)
{
	while (accel_atomic_exchange(&guard->held, 1))
		accel_yield();
	if (!guard->initialised)
		return 1;
	accel_atomic_store(&guard->held, 0);
	return 0;
}

void __cxa_guard_release(struct guard *guard)
{
	accel_atomic_store(&guard->initialised, 1);
	accel_atomic_store(&guard->held, 0);
}

void __cxa_pure_virtual(void)
{
	puts("a pure virtual function was called");
	abort();
}

/* A virtual destructor refers to operator delete even if nothing is ever deleted. */
static void delete_object(void *object)
{
	if (object) {
		puts("delete was called, but cores have no heap");
		abort();
	}
}

void _ZdlPv(void *object) __attribute__((weak, alias("delete_object")));
void _ZdlPvm(void *object) __attribute__((weak, alias("delete_object")));
void _ZdlPvSt11align_val_t(void *object) __attribute__((weak, alias("delete_object")));
void _ZdlPvmSt11align_val_t(void *object) __attribute__((weak, alias("delete_object")));

const char nothrow CXX_SYMBOL("_ZSt7nothrow") = 0;

/* std::stable_sort() and its like ask for a buffer, and work in place when they get none. */
static void *new_nothrow(void)
{
	return NULL;
}

void *_ZnwmRKSt9nothrow_t(void) __attribute__((weak, alias("new_nothrow")));
void *_ZnwmSt11align_val_tRKSt9nothrow_t(void) __attribute__((weak, alias("new_nothrow")));

void terminate(void) CXX_SYMBOL("_ZSt9terminatev");
void verbose_abort(const char *format, ...) CXX_SYMBOL("_ZNSt3__122__libcpp_verbose_abortEPKcz");
void *align(size_t alignment, size_t size, char **start, size_t *space)
	CXX_SYMBOL("_ZNSt3__15alignEmmRPvRm");
int64_t steady_clock_now(void) CXX_SYMBOL("_ZNSt3__16chrono12steady_clock3nowEv");

void terminate(void)
{
	puts("std::terminate() was called");
	abort();
}

/*
 * What libc++ calls in place of a throw. Those formats have only %s, so this avoids printf(), which
 * would add its formatter and its stack to every kernel that calls at() or value().
 */
void verbose_abort(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	for (; *format; format++) {
		if (format[0] == '%' && format[1] == 's') {
			fputs(va_arg(arguments, const char *), stderr);
			format++;
		} else {
			fputc(*format, stderr);
		}
	}
	va_end(arguments);
	fputc('\n', stderr);
	abort();
}

void *align(size_t alignment, size_t size, char **start, size_t *space)
{
	const size_t padding = -(uintptr_t)*start & (alignment - 1);

	if (size > *space || padding > *space - size)
		return NULL;
	*space -= padding;
	return *start += padding;
}

/* std::atomic's wait() reads this clock too. */
int64_t steady_clock_now(void)
{
	return (int64_t)accel_clock();
}

/* std::placeholders::_1 and so on, which are empty. */
#define PLACEHOLDER(length, n) \
	const char placeholder_##n CXX_SYMBOL("_ZNSt3__112placeholders" #length "_" #n "E") = 0

PLACEHOLDER(2, 1);
PLACEHOLDER(2, 2);
PLACEHOLDER(2, 3);
PLACEHOLDER(2, 4);
PLACEHOLDER(2, 5);
PLACEHOLDER(2, 6);
PLACEHOLDER(2, 7);
PLACEHOLDER(2, 8);
PLACEHOLDER(2, 9);
PLACEHOLDER(3, 10);
