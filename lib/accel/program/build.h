/* SPDX-License-Identifier: MIT */
/* Building source with accel-cc. */
#ifndef ACCEL_PROGRAM_BUILD_H
#define ACCEL_PROGRAM_BUILD_H

#include <accel.h>

/* The caller's source and options, checked and with the defaults filled in. */
struct build_request {
	const char *source;
	struct accel_build_options options;
};

struct build_result {
	char *program;
	size_t size;
	char *log;
	char *inputs; /* as rvaccel_build.h lists them */
	size_t inputs_size;
};

int build_request_init(struct build_request *request, const char *source,
		       const struct accel_build_options *options);
int build_and_load(struct accel_device *device, const struct build_request *request,
		   struct accel_program **program, char **log);

/* Runs accel-cc. The result needs build_result_fini(), even after a failure. */
int build_run(const struct build_request *request, struct build_result *result);
void build_result_fini(struct build_result *result);

#endif
