/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_VM_SUPERVISE_H
#define ACCEL_VM_SUPERVISE_H

#include "files.h"
#include "log.h"

enum ending {
	ENDING_EXITED, /* value: the command's wait status */
	ENDING_SIGNALLED, /* value: a signal that could not be forwarded */
	ENDING_TIMED_OUT,
	ENDING_GUEST_STOPPED,
	ENDING_WRITE_FAILED, /* value: errno */
	ENDING_WRITEBACK_FAILED, /* value: errno */
	ENDING_SERVER_DIED, /* value: the export's index */
};

struct outcome {
	enum ending ending;
	int value;
};

struct outcome guest_run(const struct options *options, const struct exports *exports,
			 struct log *log);
/* job.c */
GString *job_describe(const struct options *options, const struct exports *exports,
		      unsigned int build_ports);
/* kvm.c */
enum accelerator accelerator_choose(enum accelerator wanted);

#endif
