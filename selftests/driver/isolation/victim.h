/* SPDX-License-Identifier: MIT */
/* Another process, which has a canary in everything that it has on the device. */
#ifndef VICTIM_H
#define VICTIM_H

#include <stdatomic.h>

#include "system.h"

#define CANARY_BYTE 0xca
#define CANARY UINT64_C(0xcacacacacacacaca)
#define SCRAWL UINT64_C(0x5555555555555555)

#define PLACEMENTS 3
#define VICTIM_CORES 4
#define VICTIM_BUFFER_SIZE MIB

/* A stream whose cores' stacks and VMEM the host can see after KERNEL_REVEAL. */
struct exhibit {
	struct stream *stream;
	struct buffer stacks;
	struct buffer vmem;
};

/* What the victim shares with the test. */
struct victim {
	pid_t pid;
	/* One for each placement, and then its stacks. */
	struct buffer buffers[PLACEMENTS + 1];
	uint64_t mmap_offsets[PLACEMENTS + 1];
	uint64_t timelines_offset;
	uint64_t mailboxes_offset;
	uint32_t queue;
	uint32_t timeline;
	/* The address of the pages that the victim has pinned for a pending copy. */
	uint64_t pinned;
	atomic_bool ready, released;
};

struct exhibit exhibit_create(struct client *client, uint32_t cores);
/* Submits KERNEL_PLANT and waits until every core has planted. */
void exhibit_plant(const struct exhibit *exhibit, uint64_t word);
/* Lets KERNEL_PLANT end, and returns as stream_finish() does. */
int exhibit_release(const struct exhibit *exhibit);

/* Returns once the victim's kernel runs. Its addresses lie above those that a client picks. */
struct victim *victim_start(void);
/* Lets the victim finish. Returns whether its work succeeded and every canary was intact. */
bool victim_is_unharmed(struct victim *victim);

#endif
