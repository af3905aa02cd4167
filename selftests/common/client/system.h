/* SPDX-License-Identifier: MIT */
/* What the tests need of the guest, apart from the device's ioctls. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <pthread.h>
#include <sched.h>
#include <sys/types.h>
#include <unistd.h>

#include "client.h"

#define DRIVER "/sys/bus/pci/drivers/rvaccel/"

/* An ioctl that sleeps on a thread of its own. */
struct sleeper {
	struct client *client;
	unsigned long request;
	void *args;
	pthread_t thread;
	pid_t tid;
	int result;
};

long or_errno(long result);
/* Zeroed pages. */
void *allocate(size_t size);
void fill_random(void *data, size_t size, uint64_t seed);
bool is_filled(const void *data, size_t size, uint8_t byte);

/* What meson.build says about the guest, through the environment. */
const char *setting(const char *name);
unsigned int setting_number(const char *name);

uint64_t pinned_bytes(void);
/* These two count for all processes and all devices. */
uint64_t system_pinned_pages(void);
uint64_t system_buffer_objects(void);
/* Gives up root, and with it every capability. */
void become_user(void);
void limit_locked_memory(uint64_t bytes);
/* Sends SIGUSR1 to this process every millisecond. Flags are those of sigaction(). */
void start_signal_storm(int flags);
unsigned int signals_received(void);

/* Moves this process to a new memory cgroup with that limit, and returns its memory.current. */
const char *enter_cgroup(const char *limit);

const char *device_pci_name(void);
/* The path of one of the PCI device's sysfs files. */
const char *device_attribute(const char *name);
/* Writes a register behind the driver's back, which needs iomem=relaxed. */
void write_register(uint32_t offset, uint32_t value);
/* A vector's line in /proc/interrupts, or NULL, and its count on all CPUs. */
const char *vector_line(uint32_t vector);
uint64_t vector_count(uint32_t vector);

/* These return once the thread is asleep in the ioctl. */
struct sleeper *sleeper_start(struct client *client, unsigned long request, void *args);
struct sleeper *sleeper_wait(struct client *client, uint32_t timeline, uint64_t value);
struct sleeper *sleeper_read(struct client *client, uint32_t queue);
/* Submits more than the ring holds, to a stream that is blocked. */
struct sleeper *sleeper_submit(struct stream *stream);
int sleeper_join(struct sleeper *sleeper);

#endif
