/* SPDX-License-Identifier: MIT */
/* Exiting with a message on stderr, which starts with the name of the tool. */
#ifndef TOOLS_FAIL_H
#define TOOLS_FAIL_H

#include <err.h>
#include <stdlib.h>

#define EXIT_USAGE 2

/* EXIT_FAILURE, unless the tool sets another. */
extern int failure_status;

#define fail(...) errx(failure_status, __VA_ARGS__)
#define fail_errno(...) err(failure_status, __VA_ARGS__)
#define fail_usage(...) errx(EXIT_USAGE, __VA_ARGS__)

/* Flushes stdout, and fails if any write to it has failed. */
void flush_output(void);

#endif
