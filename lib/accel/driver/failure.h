/* SPDX-License-Identifier: MIT */
/* Turns the device's faults into the library's errors. */
#ifndef ACCEL_DRIVER_FAILURE_H
#define ACCEL_DRIVER_FAILURE_H

#include <accel.h>

#include "base/error.h"
#include "rvaccel_abi.h"

/* An error that is kept for whoever waits. */
struct failure {
	int result; /* zero if there is none */
	bool collected; /* a wait has returned it, so no other will */
	bool aborted; /* the program asked for it */
	char message[ERROR_MESSAGE_SIZE];
	struct accel_fault fault; /* its size is zero unless a kernel faulted */
};

struct fault_type {
	enum accel_fault_kind kind;
	int code;
	const char *name;
	bool has_value; /* the fault's address member holds a value, such as an instruction */
};

#define FAULT_TEXT_SIZE 128

/* Takes an enum rvaccel_error. */
const struct fault_type *fault_type_of(uint32_t error) MODULE_API(fault_type_of);
const char *fault_describe(const struct rvaccel_fault *fault, char text[FAULT_TEXT_SIZE]);

void failure_set(struct failure *failure, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* The subject is what failed, such as "the copy". */
void failure_from_fault(struct failure *failure, const char *subject,
			const struct rvaccel_fault *fault) MODULE_API(failure_from_fault);
/* Rewords the message for work that only depended on what failed. */
void failure_mark_indirect(struct failure *failure);

/* Makes the failure the calling thread's last error, and gives its result. */
static inline int failure_return(const struct failure *failure)
{
	accel_set_last_error("%s", failure->message);
	return failure->result;
}

#endif
