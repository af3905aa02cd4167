/* SPDX-License-Identifier: MIT */
/* A file with work in every state that work can be in. A function that finds a fault exits. */
#ifndef LOAD_H
#define LOAD_H

#include "sharing.h"
#include "system.h"

/* Together they outlast any removal, and none comes near its queue's timeout. */
#define LOAD_JOBS 48
#define LOAD_JOB_TIME (4 * SECOND)

enum {
	SLEEPER_WAIT,
	SLEEPER_SUBMIT,
	SLEEPER_READ,
	SLEEPER_COUNT
};

struct load {
	struct client *client;
	/* These hold known bytes. */
	struct buffer device, sram, host;

	/* Every core runs KERNEL_COUNT. An unbind waits for it. */
	struct stream *running;
	struct buffer counts;
	/* A core waits to be resumed from its second interrupt, which has not been read. */
	struct stream *interrupted;
	/* Waits for a timeline, with a full ring. */
	struct stream *blocked;
	uint32_t gate;
	/* Has a fault that has not been collected. */
	struct stream *failed;
	/* Copies the device buffer to pinned pages, a byte at a time. */
	struct stream *copying;
	uint8_t *copy;

	struct sleeper *sleepers[SLEEPER_COUNT];
	/* After load_add_jobs(): their queue, and each job's sync file. */
	struct stream *fenced;
	int fences[LOAD_JOBS];
};

/* What the driver holds of the guest's resources. */
struct holdings {
	uint64_t pinned_pages;
	uint64_t buffers;
};

struct load *load_start(void);
/* Queues fenced jobs, for load_lose() to check. */
void load_add_jobs(struct load *load);
/* Lets all the work end, checks each result, and closes the file. */
void load_finish(struct load *load);
/* Checks that everything has failed with the error, uses each mapping, and closes the file. */
void load_lose(struct load *load, int error);

/* Opens the device, finds its memory clear, and runs a kernel. */
void require_working_device(void);
struct holdings holdings_now(void);
void require_holdings(struct holdings expected);

#endif
