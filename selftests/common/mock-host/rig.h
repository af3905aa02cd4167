/* SPDX-License-Identifier: MIT */
/*
 * A mock host and a small driver, which use only the model's registers. Each test is a process of
 * its own, so there is one rig. A helper that cannot do its job ends the test.
 */
#ifndef RIG_H
#define RIG_H

#include <pthread.h>
#include <stdatomic.h>

#include "kernels.h"
#include "model.h"
#include "rvaccel_save.h"

#define PAGE 4096ULL
#define MIB (1ULL << 20)

#define RAM_BASE (4ULL << 30)
#define RAM_SIZE (16 * MIB)
#define NOT_RAM (1ULL << 20)
#define DRAM_SIZE (2048 * MIB)
#define SRAM_SIZE (4 * MIB)
#define CORES 8
#define RING_SIZE 64
#define TIMELINES 1024

/* Every space has these mappings, in a slice of DRAM of its own. DRAM beyond is the tests'. */
#define CODE 0x10000ULL
#define DATA (1 * MIB)
#define DATA_SIZE (1 * MIB)
#define STACKS (3 * MIB)
#define FREE_DRAM (512 * MIB)
#define FREE_ADDRESS (1ULL << 40)

#define R RVACCEL_ACCESS_READ
#define W RVACCEL_ACCESS_WRITE
#define X RVACCEL_ACCESS_EXECUTE

#define LOAD(lvalue) __atomic_load_n(&(lvalue), __ATOMIC_ACQUIRE)
#define STORE(lvalue, value) __atomic_store_n(&(lvalue), value, __ATOMIC_SEQ_CST)

#define STACK_TOP(index) \
	(RVACCEL_APERTURE_STACK + (uint64_t)(index) * RVACCEL_STACK_STRIDE + RVACCEL_STACK_TOP)

/* The harness's time limit fails a test that waits in vain. */
#define AWAIT(condition)     \
	while (!(condition)) \
	g_usleep(50)

struct rig {
	struct model *model;
	uint8_t *dram;
	uint8_t *sram;
	uint8_t *ram;
	/* Held around register accesses and needed for mapping, as in QEMU. */
	pthread_mutex_t big_lock;
	atomic_uint mappings; /* calls of map(), counted before they take the lock */
	atomic_uint interrupts[RVACCEL_MAX_VECTORS];
	atomic_uint guest_errors;

	int ram_fd;
	uint8_t *scattered; /* RAM with its pages shuffled, as behind an IOMMU; or NULL */
	uint64_t hole; /* a page that cannot be mapped */
	bool unreachable; /* no page can be mapped, as with bus mastering off */
	atomic_uint map_delay_us;
	uint64_t ram_used;
	struct rvaccel_command *commands;
	uint32_t command_count;
	uint16_t space_count;
	uint16_t queue_count;
};

extern struct rig rig;

struct rig_space {
	uint16_t index;
	uint64_t root;
	struct rvaccel_timeline *timelines;
	uint32_t timelines_used;
	uint64_t dram; /* device address A of the standard mappings is at dram + A */
	__u64 *data;
	struct rvaccel_command creation;
};

struct rig_queue {
	struct rig_space *space;
	uint16_t index;
	struct rvaccel_descriptor *ring;
	struct rvaccel_event *events;
	struct rvaccel_queue_status *status;
	struct rvaccel_mailbox *mailboxes;
	uint32_t event_count;
	uint32_t doorbell;
	uint32_t event_tail;
	uint32_t timeline;
	uint64_t point; /* the last one submitted */
	struct rvaccel_command creation;
};

/* A save area. Its pages are consecutive in RAM. */
struct rig_area {
	uint64_t list;
	uint32_t page_count;
	struct rvaccel_saved_queue *queue;
	struct rvaccel_saved_core *cores;
};

static inline uint32_t below(GRand *random, uint64_t limit)
{
	return g_rand_int(random) % limit;
}

static inline void randomise(GRand *random, uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		bytes[i] = g_rand_int(random);
}

/* host.c */
void rig_create(uint32_t threads, const char *engine, bool scattered);
void rig_destroy(void);
uint32_t reg_read(uint32_t offset);
void reg_write(uint32_t offset, uint32_t value);
uint64_t ram_alloc(uint64_t size);
void *ram_at(uint64_t bus_address);
void ram_move(void);

/* driver.c */
void rig_enable(uint32_t vectors);
void rig_reset(void);
uint64_t read_counter(uint32_t counter);
uint16_t run_command(struct rvaccel_command command);
uint16_t queue_command(const struct rig_queue *queue, uint16_t opcode);
void invalidate(const struct rig_space *space, uint64_t start, uint64_t size);
void host_signal(const struct rig_space *space, uint32_t timeline, uint64_t value, uint32_t error);

void space_open(struct rig_space *space);
__u64 *table_entry(const struct rig_space *space, uint64_t address, unsigned int level);
uint64_t map_endless(const struct rig_space *space);
void map_pages(const struct rig_space *space, uint64_t address, enum rvaccel_target target,
	       uint64_t target_address, uint64_t size, uint32_t access);

struct rvaccel_command queue_prepare(struct rig_queue *queue, struct rig_space *space,
				     uint16_t cores, uint32_t event_count);
struct rig_queue queue_open(struct rig_space *space, uint16_t cores, uint32_t event_count);
void submit_raw(struct rig_queue *queue, const struct rvaccel_descriptor *descriptor,
		const void *args);
void submit(struct rig_queue *queue, struct rvaccel_descriptor descriptor, const void *args);
bool is_finished(const struct rig_queue *queue);
uint32_t finish(const struct rig_queue *queue);
uint32_t run_descriptor(struct rig_queue *queue, struct rvaccel_descriptor descriptor,
			const void *args);
struct rvaccel_fault recover(struct rig_queue *queue);
bool has_event(const struct rig_queue *queue);
struct rvaccel_event next_event(struct rig_queue *queue);

struct rig_area area_alloc(uint32_t cores);
void state_request(uint32_t operation, uint32_t queue, const struct rig_area *area);
uint32_t state_run(uint32_t operation, uint32_t queue, const struct rig_area *area);
void must_state(uint32_t operation, const struct rig_queue *queue, const struct rig_area *area);
void await_core_state(const struct rig_queue *queue, const struct rig_area *area, uint32_t core,
		      enum rvaccel_core_state state);
void power_cycle(const struct rig_space *space, const struct rig_queue *queues, size_t count);

struct rvaccel_descriptor nop(void);
struct rvaccel_descriptor wait_for(uint32_t timeline, uint64_t value);
struct rvaccel_descriptor copy(uint64_t destination, uint64_t source, uint64_t size);
struct rvaccel_descriptor fill(uint64_t address, uint64_t size, const void *pattern,
			       uint32_t pattern_size);
struct rvaccel_descriptor timestamp(uint64_t address);
struct rvaccel_descriptor pass(uint64_t table, uint32_t length);
struct rvaccel_descriptor start(const struct rig_queue *queue, uint64_t kernel);
void launch(struct rig_queue *queue, uint64_t kernel, uint64_t a, uint64_t b);
uint32_t run_kernel(struct rig_queue *queue, uint64_t kernel, uint64_t a, uint64_t b);

#endif
