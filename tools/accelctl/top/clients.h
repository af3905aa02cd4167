/* SPDX-License-Identifier: MIT */
/* The open files of the driver, from /proc/PID/fdinfo. */
#ifndef ACCELCTL_CLIENTS_H
#define ACCELCTL_CLIENTS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum engine {
	ENGINE_COMPUTE,
	ENGINE_COPY,
	ENGINE_COUNT
};

enum region {
	REGION_VRAM,
	REGION_SRAM,
	REGION_SYSTEM,
	REGION_COUNT
};

struct client {
	uint64_t id;
	pid_t pid; /* the lowest among the processes that share the file */
	char *name; /* any bytes */
	char *address; /* the device's PCI address */
	int64_t time; /* when it was read, in monotonic microseconds */
	uint64_t busy_ns[ENGINE_COUNT];
	uint64_t capacity[ENGINE_COUNT];
	uint64_t memory[REGION_COUNT];
};

struct clients {
	GHashTable *by_id;
	int64_t time; /* when the search began */
	bool complete; /* no process was hidden */
};

void clients_find(struct clients *clients);
void clients_clear(struct clients *clients);
/* The percentage of an engine that a client has used since an earlier search. */
double client_percent(const struct client *client, const struct clients *before,
		      enum engine engine);

#endif
