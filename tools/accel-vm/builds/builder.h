/* SPDX-License-Identifier: MIT */
/* A builder is a process that runs accel-cc on the host for the guest, one build at a time. */
#ifndef ACCEL_VM_BUILDER_H
#define ACCEL_VM_BUILDER_H

#include <sys/types.h>

#include "../files.h"

/* Takes the port over. The builder ends when that closes. No other thread may be running yet. */
pid_t builder_start(int port, const struct options *options, const struct exports *exports,
		    int log_fd);

#endif
