// SPDX-License-Identifier: MIT
#include <accel/device.h>

#include "guest_code.h"

ACCEL_KERNEL void store(uint64_t *place, uint64_t value)
{
	*place = value;
}

/* Keeps its pointers from round to round, and tells the host of each only through memory. */
ACCEL_KERNEL void store_on_request(uint64_t *place, struct handshake *handshake)
{
	for (uint32_t round = 1; round <= ROUNDS; round++) {
		while (__atomic_load_n(&handshake->asked, __ATOMIC_ACQUIRE) != round)
			;
		*place = code_returning(round);
		__atomic_store_n(&handshake->done, round, __ATOMIC_RELEASE);
	}
}
