/* SPDX-License-Identifier: MIT */
/* What the examples' host programs share. Most let accel_device_close() free their objects. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <accel.h>
#include <stdio.h>
#include <stdlib.h>

/* Ends the program if a call of libaccel fails, saying where and why. */
#define MUST(call)                                                   \
	do {                                                         \
		if (ACCEL_CHECK(call) < 0) {                         \
			fprintf(stderr, "%s\n", accel_last_error()); \
			exit(EXIT_FAILURE);                          \
		}                                                    \
	} while (0)

#endif
