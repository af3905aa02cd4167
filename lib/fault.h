/* SPDX-License-Identifier: MIT */
/* Turns the device's faults into the library's errors. */
#ifndef ACCEL_FAULT_H
#define ACCEL_FAULT_H

#include <accel.h>

#include "error.h"
#include "rvaccel_abi.h"
#include "rvaccel_program.h"

/* An error that is kept for whoever waits. */
struct failure {
	int result; /* zero if there is none */
	bool collected;
	bool aborted; /* the program asked for it */
	char message[ERROR_MESSAGE_SIZE];
	struct accel_fault fault; /* its size is zero unless a kernel faulted */
};

/* A few words for an enum rvaccel_error. */
const char *fault_name(uint32_t error);

void failure_set(struct failure *failure, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* The subject is what failed, such as "the copy". */
void failure_from_fault(struct failure *failure, const char *subject,
			const struct rvaccel_fault *fault);
/* The grid is NULL for a group's kernel. */
void failure_from_kernel(struct failure *failure, const struct accel_kernel *kernel,
			 const struct rvaccel_grid *grid, const struct rvaccel_event *event);
/* Rewords it for work that only depended on what failed. */
void failure_mark_indirect(struct failure *failure);

/* Makes it the calling thread's last error, and gives its result. */
static inline int failure_return(const struct failure *failure)
{
	accel_set_last_error("%s", failure->message);
	return failure->result;
}

#endif
