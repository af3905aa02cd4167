/* SPDX-License-Identifier: MIT */
/* The calling thread's last error message. Failing functions set it, unless they say otherwise. */
#ifndef ACCEL_BASE_ERROR_H
#define ACCEL_BASE_ERROR_H

#include <accel.h>
#include <errno.h>
#include <stdlib.h>

#include "base/export.h"

#define ERROR_MESSAGE_SIZE 1024

__attribute__((format(printf, 2, 3))) void error_set_cause(int result, const char *format, ...)
	MODULE_API(error_set_cause);

/* Sets the message, and gives the negative of code. */
#define fail(code, ...) (accel_set_last_error(__VA_ARGS__), -(code))

/* Gives result, the negative errno of a system call, and adds its meaning to the message. */
#define fail_call(result, ...) (error_set_cause(result, __VA_ARGS__), (result))

/* As fail_call(), straight after a C library call that has set errno. */
#define fail_errno(...)                        \
	({                                     \
		const int cause = -errno;      \
		fail_call(cause, __VA_ARGS__); \
	})

#define fail_memory() fail(ENOMEM, "the host is out of memory")

/* Points the pointer at a new, zeroed object. */
#define allocate_zeroed(pointer) (((pointer) = calloc(1, sizeof(*(pointer)))) ? 0 : fail_memory())

#define fail_null(name) fail(EINVAL, "%s: '%s' is NULL", __func__, #name)
#define null_check(name) ((name) ? 0 : fail_null(name))
/* As null_check(), for where a call puts an object. That stays NULL if the call fails. */
#define clear_output(name) ((name) ? (*(name) = NULL, 0) : fail_null(name))

#endif
