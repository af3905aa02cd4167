/* SPDX-License-Identifier: MIT */
/* What the tests of streams, events and launches share with their kernels. */
#ifndef SELFTESTS_STREAM_PROTOCOL_H
#define SELFTESTS_STREAM_PROTOCOL_H

#include <stdint.h>

#define LOG_SIZE 4096
#define LONG_LINE_SIZE 48

struct board {
	uint32_t gates[4];
	uint32_t waiting; /* threads that have come to a gate */
	uint32_t length;
	char log[LOG_SIZE];
	uint64_t clock;
};

#endif
