/* SPDX-License-Identifier: MIT */
/* Public structures that start with their size, and so can be older or newer than ours. */
#ifndef ACCEL_BASE_SIZED_H
#define ACCEL_BASE_SIZED_H

#include <stddef.h>
#include <stdint.h>

int sized_read(void *ours, size_t our_size, const void *theirs, const char *name);
int sized_write(void *theirs, const void *ours, size_t our_size, const char *name);
int sized_check_flags(uint32_t flags, uint32_t known, const char *name);

/* Fills *ours from the caller's options, which may be NULL, and refuses unknown flags. */
#define options_read(ours, theirs, known_flags, name)       \
	(sized_read(ours, sizeof(*(ours)), theirs, name) ?: \
		 sized_check_flags((ours)->flags, known_flags, name))

#endif
