/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_VM_LOG_H
#define ACCEL_VM_LOG_H

#include <sys/types.h>

#include "options.h"

/* Starts the log's line when a KVM guest has used up options.cpu_seconds. */
#define KVM_TOO_SLOW "KVM is slower than emulation"

struct log {
	char *path;
	int fd;
};

void log_open(struct log *log);
char *log_find_cause(const struct log *log);
char *log_find_report(const struct log *log);
char *log_find_kvm_failure(const struct log *log);
bool log_line_is_kvm_failure(const char *line);

/* log_follow.c */
struct follower *log_follow_start(const struct log *log, const struct options *options, pid_t qemu);
void log_follow_finish(struct follower *self, bool wait);

#endif
