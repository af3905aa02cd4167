// SPDX-License-Identifier: MIT
/* For caching.py: touches every page of some buffers, says how many, and stays on its CPU. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "system.h"

int main(void)
{
	static const struct {
		uint32_t placement;
		uint64_t size;
	} buffers[] = {
		{ DEVICE, PAGE },
		{ DEVICE, 5 * MIB + 3 * PAGE },
		{ DEVICE, 7 * PAGE },
		{ SRAM, 3 * MIB + PAGE },
	};
	struct client *client = client_open();
	uint64_t pages = 0;

	for (size_t i = 0; i < sizeof(buffers) / sizeof(*buffers); i++) {
		const uint64_t size = buffers[i].size;
		uint8_t *data = buffer_create(client, size, buffers[i].placement).data;

		/* From an odd place, so that faults map pages across every kind of boundary. */
		memset(data + size / 3, 1, size - size / 3);
		memset(data, 1, size / 3);
		pages += size / PAGE;
	}
	printf("%" PRIu64 "\n", pages);
	fflush(stdout);
	for (;;)
		continue;
}
