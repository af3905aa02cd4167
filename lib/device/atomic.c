// SPDX-License-Identifier: MIT
/*
 * What the compiler calls for atomic objects that no instruction covers: those over eight bytes,
 * or of odd sizes. One lock guards them all, so they are atomic among the cores that run one
 * loaded program, and not against the host.
 *
 * The compiler treats these functions' names as builtins, so assembler labels supply them.
 */
#include <accel/device.h>

typedef unsigned __int128 wide;

static uint32_t held;

/* No thread switch happens under the lock, so the holder is on another core. */
static void lock(void)
{
	while (accel_atomic_exchange(&held, 1))
		__ACCEL_PERFORM(RVACCEL_INSN_YIELD, 0, 0);
}

static void unlock(void)
{
	accel_atomic_store(&held, 0);
}

bool is_lock_free(size_t size, const void *object) __asm__("__atomic_is_lock_free");
void load(size_t size, const void *object, void *value) __asm__("__atomic_load");
void store(size_t size, void *object, const void *value) __asm__("__atomic_store");
void exchange(size_t size, void *object, const void *value, void *old) __asm__("__atomic_exchange");
bool compare_exchange(size_t size, void *object, void *expected,
		      const void *value) __asm__("__atomic_compare_exchange");

bool is_lock_free(size_t size, const void *object)
{
	return size <= sizeof(uint64_t) && !((size | (uintptr_t)object) & (size - 1));
}

void load(size_t size, const void *object, void *value)
{
	lock();
	memcpy(value, object, size);
	unlock();
}

void store(size_t size, void *object, const void *value)
{
	lock();
	memcpy(object, value, size);
	unlock();
}

void exchange(size_t size, void *object, const void *value, void *old)
{
	const unsigned char *incoming = value;
	unsigned char *bytes = object, *outgoing = old;

	lock();
	/* Byte by byte, since value and old may be the same. */
	for (size_t i = 0; i < size; i++) {
		unsigned char byte = bytes[i];

		bytes[i] = incoming[i];
		outgoing[i] = byte;
	}
	unlock();
}

bool compare_exchange(size_t size, void *object, void *expected, const void *value)
{
	bool equal;

	lock();
	equal = !memcmp(object, expected, size);
	if (equal)
		memcpy(object, value, size);
	else
		memcpy(expected, object, size);
	unlock();
	return equal;
}

wide __atomic_load_16(const wide *object)
{
	wide value;

	load(sizeof(value), object, &value);
	return value;
}

void __atomic_store_16(wide *object, wide value)
{
	store(sizeof(value), object, &value);
}

bool __atomic_compare_exchange_16(wide *object, wide *expected, wide value)
{
	return compare_exchange(sizeof(value), object, expected, &value);
}

#define DEFINE_UPDATE(name, result)                         \
	wide __atomic_##name##_16(wide *object, wide value) \
	{                                                   \
		lock();                                     \
		wide old = *object;                         \
		*object = (result);                         \
		unlock();                                   \
		return old;                                 \
	}

DEFINE_UPDATE(exchange, value)
DEFINE_UPDATE(fetch_add, old + value)
DEFINE_UPDATE(fetch_sub, old - value)
DEFINE_UPDATE(fetch_and, (old & value))
DEFINE_UPDATE(fetch_or, old | value)
DEFINE_UPDATE(fetch_xor, old ^ value)
DEFINE_UPDATE(fetch_nand, ~(old &value))
