/* SPDX-License-Identifier: MIT */
/* The guest that holds the devices. A second copy of this program runs probes there on request. */
#ifndef GUEST_H
#define GUEST_H

#include <sys/types.h>

#include "plan.h"

/* needs is a set of enum need bits, and args are this program's arguments. */
void guest_start(unsigned int needs, char **args);
bool guest_is_running(void);
/* "kvm" or "tcg", or NULL if no guest was started. */
const char *guest_accelerator(void);
double guest_act(const struct measurement *measurement, enum action action);
void guest_stop(void);

/* In the guest: serves requests until the host closes the pipe. */
void guest_serve(struct plan *plan);

/* Stands in for guest_start() with the emu backend. */
void add_emulated_devices(unsigned int needs);

/* The host process that runs the device: QEMU, or this process with the emu backend. */
pid_t device_process(void);
/* How many host threads can run the default device's cores at once. */
unsigned int device_host_threads(void);

#endif
