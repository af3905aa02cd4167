/* SPDX-License-Identifier: MIT */
/* Asking accel-vm's host to run accel-cc for a guest. libaccel and accel-cc both compile this. */
#ifndef REMOTE_BUILD_H
#define REMOTE_BUILD_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/uio.h>

#include "rvaccel_build.h"

struct remote_reply {
	int exit_status;
	struct iovec parts[RVACCEL_BUILD_REPLY_PARTS];
	char *bytes; /* holds the parts; the caller frees it */
};

bool remote_build_is_offered(void);
/*
 * Runs the command with this process's directory and environment. The flags are those of struct
 * rvaccel_build_request. Returns false if the caller must run the command itself.
 */
bool remote_build(const char *const *command, const void *input, size_t input_size, uint32_t flags,
		  struct remote_reply *reply);

#endif
