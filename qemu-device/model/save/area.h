/* SPDX-License-Identifier: MIT */
/*
 * Saving and restoring a queue. A save area holds the public part from rvaccel_save.h, a struct
 * area_queue, a struct area_core for each core, and then each core's VMEM. Everything before the
 * VMEM is the area's head. Unused bytes are zero.
 *
 * An area holds only positions. A restore begins the descriptor again from the ring and skips
 * ahead, so an area contains no bus address and no host pointer.
 */
#ifndef RVACCEL_AREA_H
#define RVACCEL_AREA_H

#include "descriptors/descriptors.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"

struct area_cursor {
	uint32_t index;
	uint32_t tiles;
	uint64_t in_part;
	uint64_t left;
};

struct area_sequence {
	uint64_t length;
	struct area_cursor cursor;
	struct rvaccel_transfer transfers[RVACCEL_MAX_TRANSFERS];
};

struct area_channel {
	uint64_t state;
	uint64_t updated;
	struct area_sequence sequence;
	struct area_cursor poison_cursor;
	struct rvaccel_transfer pending[RVACCEL_MAX_TRANSFERS];
};

struct area_core {
	uint16_t hangs;
	uint16_t open_channels;
	uint32_t reservation_size;
	uint64_t reservation_address;
	uint64_t reservation_value;
	struct area_channel channels[RVACCEL_DMA_CHANNELS];
};

struct area_queue {
	uint32_t version;
	uint32_t ring_size;
	uint32_t event_count;
	uint32_t event_head;
	uint32_t event_tail;
	uint16_t fault_posted;
	uint16_t dma_done;
	uint64_t time_left; /* of the kernel's timer, or zero if it is not running */
	uint64_t claimed;
	uint64_t dma_left;
	uint64_t timestamp;
	struct area_sequence sequence;
};

#pragma GCC diagnostic pop

#define AREA_QUEUE_SIZE (sizeof(struct rvaccel_saved_queue) + sizeof(struct area_queue))
#define AREA_CORE_HEAD_SIZE (sizeof(struct rvaccel_saved_core) + sizeof(struct area_core))
#define AREA_CORE_SIZE (AREA_CORE_HEAD_SIZE + RVACCEL_VMEM_SIZE)

/* The parts of a head. */
struct area {
	struct rvaccel_saved_queue *public_queue;
	struct rvaccel_saved_core *public_cores;
	struct area_queue *queue;
	struct area_core *cores;
};

static inline size_t area_head_size(const struct queue *queue)
{
	return AREA_QUEUE_SIZE + queue->core_count * AREA_CORE_HEAD_SIZE;
}

static inline struct area area_parts(uint32_t core_count, void *head)
{
	struct area area = { .public_queue = head };

	area.public_cores = (struct rvaccel_saved_core *)(area.public_queue + 1);
	area.queue = (struct area_queue *)(area.public_cores + core_count);
	area.cores = (struct area_core *)(area.queue + 1);
	return area;
}

/* save.c: the queue is stopped. Returns a head, for g_free(). */
void *area_save(const struct queue *queue);
/* restore.c: the queue is stopped and unused, and stays so on failure. VMEM is not touched. */
bool area_restore(struct queue *queue, void *head);

/* port.c */
struct state_port *state_port_new(void);
void state_port_reset(struct state_port *port);
enum rvaccel_command_result state_port_result(const struct state_port *port);
bool state_port_write(struct model *model, uint32_t offset, uint32_t value);
bool state_port_step(struct model *model);

#endif
