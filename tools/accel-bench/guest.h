/* SPDX-License-Identifier: MIT */
/* Where the devices are: in a guest, whose copy of this program acts on request, or else here. */
#ifndef GUEST_H
#define GUEST_H

#include <sys/types.h>

#include "plan.h"

/* The needs are enum need bits, and the arguments are this program's. */
void guest_start(unsigned int needs, char **args);
bool guest_is_running(void);
/* "kvm" or "tcg", or NULL if no guest was started. */
const char *guest_accelerator(void);
double guest_act(const struct measurement *measurement, enum action action);
void guest_stop(void);

/* In the guest: acts until the host has finished. */
void guest_serve(struct plan *plan);

/* Stands in for guest_start() with the emu backend. */
void add_emulated_devices(unsigned int needs);

/* The host's process that holds the device: QEMU, or this one. */
pid_t device_process(void);

#endif
