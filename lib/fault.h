/* SPDX-License-Identifier: MIT */
/* Turns the device's faults into the library's errors. */
#ifndef ACCEL_FAULT_H
#define ACCEL_FAULT_H

#include <accel.h>
#include <sys/queue.h>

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

struct listed_failure {
	STAILQ_ENTRY(listed_failure) link;
	struct failure failure;
};

STAILQ_HEAD(failure_list, listed_failure);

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

/* Keeps a copy, unless it is no failure, has been collected, or is the program's own abort. */
void failure_list_keep(struct failure_list *list, const struct failure *failure);
/* Returns the oldest as failure_return() does, or zero. */
int failure_list_peek(const struct failure_list *list);
/* As failure_list_peek(), and removes it. */
int failure_list_collect(struct failure_list *list);
void failure_list_clear(struct failure_list *list);

/* Makes it the calling thread's last error, and gives its result. */
static inline int failure_return(const struct failure *failure)
{
	accel_set_last_error("%s", failure->message);
	return failure->result;
}

#endif
