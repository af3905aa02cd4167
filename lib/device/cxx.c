// SPDX-License-Identifier: MIT
/* What C++ code needs of the Itanium ABI when it has no exceptions, RTTI or heap. */
#include <accel/device.h>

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
