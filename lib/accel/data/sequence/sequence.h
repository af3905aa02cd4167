/* SPDX-License-Identifier: MIT */
/* A DMA sequence, and the tables in which submissions capture it. */
#ifndef ACCEL_DATA_SEQUENCE_SEQUENCE_H
#define ACCEL_DATA_SEQUENCE_SEQUENCE_H

#include <accel.h>

#include "rvaccel_sequence.h"

/* Gives the argument for a kernel that will run on some cores. */
int sequence_capture(struct accel_sequence *sequence, const struct accel_kernel *kernel,
		     unsigned int cores, struct accel_sequence_ref *ref);

#endif
