/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_VM_OPTIONS_H
#define ACCEL_VM_OPTIONS_H

#include <glib.h>

#include "channel.h"
#include "common/fail.h"

/* Names the debugger's socket for device code on the host, and its serial port in the guest. */
#define DEVICE_GDB_VARIABLE "ACCEL_GDB"

enum accelerator {
	ACCELERATOR_AUTO,
	ACCELERATOR_KVM,
	ACCELERATOR_TCG
};

enum kernel {
	KERNEL_STOCK,
	KERNEL_DEBUG,
	KERNEL_NEWEST,
	KERNEL_TREE
};

struct options {
	unsigned int cpus;
	uint64_t memory; /* bytes */
	int64_t timeout; /* microseconds, or 0 for none */
	int cpu_seconds; /* the CPU time after which KVM counts as failed, or 0 for none */
	bool root;
	bool iommu;
	bool s3;
	bool hotplug;
	bool tty;
	bool console;
	bool gdb;
	bool compiles_in_guest;
	enum accelerator accelerator;
	enum kernel kernel;
	const char *kernel_tree; /* for KERNEL_TREE */
	const char *device_gdb; /* the value of DEVICE_GDB_VARIABLE, or NULL */
	const char *qmp; /* the path of a socket to create, or NULL */
	GPtrArray *devices; /* the properties of each */
	GPtrArray *writable;
	GPtrArray *qemu_args;
	GString *kernel_args;
	char **command;
};

void options_parse(struct options *options, int argc, char **argv);

#endif
