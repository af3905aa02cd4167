/* SPDX-License-Identifier: MIT */
/* The calling thread's last failure. */
#ifndef ACCEL_ERROR_H
#define ACCEL_ERROR_H

#include <accel.h>
#include <errno.h>

#define ERROR_MESSAGE_SIZE 1024

void error_set_cause(int result, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Records a sentence and gives the negative of code. */
#define fail(code, ...) (accel_set_last_error(__VA_ARGS__), -(code))

/* Gives result, the negative errno of a system call, and adds its meaning to the sentence. */
#define fail_call(result, ...) (error_set_cause(result, __VA_ARGS__), (result))

/* Likewise, straight after a C library call that has set errno. */
#define fail_errno(...)                        \
	({                                     \
		const int cause = -errno;      \
		fail_call(cause, __VA_ARGS__); \
	})

#define fail_memory() fail(ENOMEM, "the host is out of memory")

#define fail_null(name) fail(EINVAL, "%s: '%s' is NULL", __func__, #name)

#endif
