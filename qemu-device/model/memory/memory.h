/* SPDX-License-Identifier: MIT */
/* The host's memory by bus address, the device's own, and the address spaces that map both. */
#ifndef RVACCEL_MEMORY_H
#define RVACCEL_MEMORY_H

#include "scheduler/scheduler.h"

#define ADDRESS_LIMIT (1ULL << RVACCEL_ADDRESS_BITS)
#define ACCESS_READ_WRITE (RVACCEL_ACCESS_READ | RVACCEL_ACCESS_WRITE)

/* A ring or array in the host's memory that stays mapped. Use it under the lock or in a turn. */
struct window {
	uint64_t address;
	uint64_t size;
	uint32_t access;
	bool stale;
	uint8_t **pages; /* NULL while closed */
	LIST_ENTRY(window) link;
};

struct space {
	struct model *model;
	struct sched_space sched;
	uint64_t page_table;
	struct timelines *timelines;
	uint32_t queue_count;

	uint64_t bus_epoch;
	uint64_t generation; /* rises when cores must drop what they have cached; never zero */
	pthread_mutex_t cache_lock; /* for the next two, which turns share; innermost */
	GTree *ranges;
	GArray *code; /* snapshots of executable bytes */
};

/* Makes a task runnable when a timeline reaches a point. */
struct waiter {
	struct task *task;
	uint32_t timeline;
	uint64_t point;
	bool waiting;
	LIST_ENTRY(waiter) link;
};

static inline bool range_holds(const struct rv_range *range, uint64_t address)
{
	return address - range->start < range->size;
}

/* Bytes from an address that the range holds to its end. */
static inline uint64_t range_left(const struct rv_range *range, uint64_t address)
{
	return range->size - (address - range->start);
}

static inline uint8_t *range_pointer(const struct rv_range *range, uint64_t address)
{
	return range->host + (address - range->start);
}

/*
 * Cuts a range down to what it shares with size bytes at from, and moves those bytes to the address
 * to. Both must hold the address inside.
 */
static inline void range_rebase(struct rv_range *range, uint64_t inside, uint64_t from,
				uint64_t size, uint64_t to)
{
	uint64_t before = MIN(inside - range->start, inside - from);
	uint64_t after = MIN(range_left(range, inside), size - (inside - from));

	range->host = range_pointer(range, inside) - before;
	range->start = to + (inside - from) - before;
	range->size = before + after;
}

/* bus.c. Here and below, a function that takes a worker runs in its turn, without the lock. */
struct bus *bus_new(uint32_t workers);
bool window_open(struct model *model, struct window *window, uint64_t address, uint64_t size,
		 uint32_t access);
void window_close(struct window *window);
void *window_at(const struct window *window, uint64_t offset);
void window_read(const struct window *window, uint64_t offset, void *bytes, size_t size);
void bus_prepare_write(const struct model *model, uint8_t *host, uint64_t size, uint32_t access);
void bus_revoke(struct model *model, uint64_t first, uint64_t last);
bool bus_restore_windows(struct model *model);
uint32_t bus_translate(struct worker *worker, uint64_t address, uint64_t size, uint32_t access,
		       struct rv_range *range);
uint32_t bus_read(struct worker *worker, uint64_t address, void *bytes, size_t size);

/* dram.c */
void zero_pages(uint8_t *start, size_t size);
struct rv_range device_memory(const struct model *model, enum rvaccel_target target);
void device_memory_discard(struct model *model, uint8_t *start, uint64_t size);

/* mmu.c */
uint32_t mmu_translate(struct worker *worker, const struct space *space, uint64_t address,
		       uint32_t access, struct rv_range *range);
bool mmu_is_mapped(struct worker *worker, const struct space *space, uint64_t address);

/* space.c */
struct space *space_new(struct model *model, const struct rvaccel_command *command);
void space_free(struct space *space);
void space_invalidate(struct space *space, uint64_t start, uint64_t size);
void space_forget_revoked(struct space *space);
uint32_t space_translate(struct worker *worker, struct space *space, uint64_t address,
			 uint32_t access, struct rv_range *range);
uint32_t space_fetch(struct worker *worker, struct space *space, uint64_t pc, struct rv_code **code,
		     uint64_t *start);
void space_evict_largest(struct model *model);

/* code_bounds.c */
uint64_t instruction_boundary(const uint8_t *bytes, uint64_t entry, uint64_t size);
void relocation_exclude(struct worker *worker, const struct space *space, uint64_t pc,
			struct rv_range *code);

/* timeline.c */
struct timelines *timelines_new(struct model *model, uint64_t address, uint32_t count);
void timelines_free(struct timelines *timelines);
bool timeline_exists(const struct timelines *timelines, uint32_t index);
bool timeline_signal(struct timelines *timelines, uint32_t index, uint64_t value, uint32_t error);
bool timeline_poll(struct timelines *timelines, struct waiter *waiter, uint32_t *error);
void timeline_stop_waiting(struct waiter *waiter);

#endif
