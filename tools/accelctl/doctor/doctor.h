/* SPDX-License-Identifier: MIT */
/* The parts of accelctl doctor. It runs once and briefly, so its messages are not freed. */
#ifndef ACCELCTL_DOCTOR_H
#define ACCELCTL_DOCTOR_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "../pci.h"
#include "rvaccel_drm.h"

#define REINSTALL "install rvaccel again (tools/dev install PREFIX), or run tools/dev build"
#define RESTART_DEVICE \
	"see what dmesg and sudo accelctl dump say, then reload the module or restart the guest"

enum verdict {
	VERDICT_OK,
	VERDICT_WARNING, /* programs work, but less well */
	VERDICT_FAILURE,
	VERDICT_COUNT
};

/* report.c: prints a finding. A warning or a failure is followed by a remedy. */
void report(enum verdict verdict, const char *subject, const char *format, ...) G_GNUC_PRINTF(3, 4);
void remedy(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Shows the activity on a terminal until the next finding. */
void report_progress(const char *activity);
/* Returns whether nothing failed. */
bool report_summary(void);

/* driver.c: these return whether the device is usable. The verdict is for an unbound device. */
bool check_binding(const struct pci_device *device, enum verdict verdict);
bool check_versions(const struct pci_device *device, int fd, struct drm_rvaccel_info *info);
/* node.c: returns an open descriptor, or -1. */
int check_node(const struct pci_device *device);

/* system.c */
void check_cpus(void);
void check_memlock(uint64_t largest_copy);
void check_cache(void);
bool check_toolchain(void);

/* test_kernel.c: time limits are in microseconds. check_build() returns NULL on failure. */
GBytes *check_build(int64_t limit);
void check_run(unsigned int index, GBytes *program, int64_t limit);

#endif
