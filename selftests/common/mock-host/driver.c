// SPDX-License-Identifier: MIT
/* The mock driver. It polls, and leaves interrupts for the tests to look at. */
#include "rig.h"

#define SPACE_DRAM (4 * MIB)
#define STACK_QUEUES 16

void rig_enable(uint32_t vectors)
{
	const uint64_t ring = ram_alloc(RVACCEL_COMMAND_RING_SIZE * sizeof(struct rvaccel_command));

	rig.commands = ram_at(ring);
	reg_write(RVACCEL_REG_VECTOR_COUNT, vectors);
	reg_write(RVACCEL_REG_COMMAND_RING_LO, (uint32_t)ring);
	reg_write(RVACCEL_REG_COMMAND_RING_HI, ring >> 32);
	reg_write(RVACCEL_REG_CONTROL, RVACCEL_CONTROL_ENABLE);
}

void rig_reset(void)
{
	reg_write(RVACCEL_REG_CONTROL, RVACCEL_CONTROL_RESET);
	AWAIT(!reg_read(RVACCEL_REG_STATUS));
	rig.ram_used = 0;
	rig.command_count = 0;
	rig.space_count = 0;
	rig.queue_count = 0;
}

uint64_t read_counter(uint32_t counter)
{
	const uint64_t low = reg_read(RVACCEL_REG_COUNTER_LO(counter));

	return (uint64_t)reg_read(RVACCEL_REG_COUNTER_HI(counter)) << 32 | low;
}

uint16_t run_command(struct rvaccel_command command)
{
	struct rvaccel_command *slot = &rig.commands[rig.command_count % RVACCEL_COMMAND_RING_SIZE];

	*slot = command;
	reg_write(RVACCEL_REG_COMMAND_DOORBELL, ++rig.command_count);
	AWAIT(LOAD(slot->result) != RVACCEL_RESULT_PENDING);
	reg_read(RVACCEL_REG_STATUS);
	return slot->result;
}

static void must_run(struct rvaccel_command command)
{
	g_assert_cmpuint(run_command(command), ==, RVACCEL_RESULT_OK);
}

uint16_t queue_command(const struct rig_queue *queue, uint16_t opcode)
{
	return run_command((struct rvaccel_command){ .opcode = opcode, .queue = queue->index });
}

/* An initialiser for a short member of a union need not zero the rest, and clang's does not. */
static struct rvaccel_command blank_command(uint16_t opcode, const struct rig_space *space)
{
	return (struct rvaccel_command){ .opcode = opcode, .space = space->index, .words = { 0 } };
}

void invalidate(const struct rig_space *space, uint64_t start, uint64_t size)
{
	struct rvaccel_command command = blank_command(RVACCEL_COMMAND_INVALIDATE, space);

	command.range.start = start;
	command.range.size = size;
	must_run(command);
}

void host_signal(const struct rig_space *space, uint32_t timeline, uint64_t value, uint32_t error)
{
	struct rvaccel_command command = blank_command(RVACCEL_COMMAND_SIGNAL, space);

	command.signal.value = value;
	command.signal.timeline = timeline;
	command.signal.error = error;
	must_run(command);
}

/* Makes the tables that lead to the entry. */
__u64 *table_entry(const struct rig_space *space, uint64_t address, unsigned int level)
{
	__u64 *table = ram_at(space->root);

	for (unsigned int above = RVACCEL_ROOT_LEVEL; above > level; above--) {
		__u64 *entry = &table[rvaccel_table_index(address, above)];

		if (!*entry)
			STORE(*entry, rvaccel_pte_table(ram_alloc(PAGE)));
		table = ram_at(*entry & RVACCEL_PTE_ADDRESS);
	}
	return &table[rvaccel_table_index(address, level)];
}

void map_pages(const struct rig_space *space, uint64_t address, enum rvaccel_target target,
	       uint64_t target_address, uint64_t size, uint32_t access)
{
	for (uint64_t offset = 0; offset < size; offset += PAGE)
		STORE(*table_entry(space, address + offset, 0),
		      rvaccel_pte_page(target, target_address + offset, access));
}

/* Maps half a terabyte at FREE_ADDRESS, every page of it to FREE_DRAM. Returns the size. */
uint64_t map_endless(const struct rig_space *space)
{
	for (uint64_t offset = 0; offset < 2 * MIB; offset += PAGE)
		map_pages(space, FREE_ADDRESS + offset, RVACCEL_TARGET_DRAM, FREE_DRAM, PAGE,
			  R | W);
	for (unsigned int level = 1; level < RVACCEL_ROOT_LEVEL; level++) {
		__u64 *table = table_entry(space, FREE_ADDRESS, level);

		for (uint32_t i = 1; i < RVACCEL_TABLE_ENTRIES; i++)
			STORE(table[i], table[0]);
	}
	return rvaccel_level_size(RVACCEL_ROOT_LEVEL);
}

void space_open(struct rig_space *space)
{
	const uint64_t timelines = ram_alloc(TIMELINES * sizeof(struct rvaccel_timeline));
	struct rvaccel_command command = { .opcode = RVACCEL_COMMAND_SPACE_CREATE };
	g_autofree char *kernels = NULL;
	size_t size;

	*space = (struct rig_space){ .index = rig.space_count++, .root = ram_alloc(PAGE) };
	space->timelines = ram_at(timelines);
	for (uint32_t i = 0; i < TIMELINES; i++)
		space->timelines[i].wake_at = UINT64_MAX;
	space->dram = space->index * SPACE_DRAM;
	space->data = (__u64 *)(rig.dram + space->dram + DATA);

	g_assert_true(g_file_get_contents(KERNELS, &kernels, &size, NULL) && size <= PAGE);
	memcpy(rig.dram + space->dram + CODE, kernels, size);
	map_pages(space, CODE, RVACCEL_TARGET_DRAM, space->dram + CODE, PAGE, R | X);
	map_pages(space, DATA, RVACCEL_TARGET_DRAM, space->dram + DATA, DATA_SIZE, R | W);
	map_pages(space, STACKS, RVACCEL_TARGET_DRAM, space->dram + STACKS,
		  PAGE * STACK_QUEUES * CORES, R | W);

	command.space = space->index;
	command.space_create.page_table = space->root;
	command.space_create.timelines = timelines;
	command.space_create.timeline_count = TIMELINES;
	space->creation = command;
	must_run(command);
}

/* Everything starts 64 bytes before the end of a page, which is the hardest case. */
static uint64_t alloc_straddling(uint64_t size)
{
	return ram_alloc(PAGE + size) + PAGE - 64;
}

/* Returns the command that would create the queue. */
struct rvaccel_command queue_prepare(struct rig_queue *queue, struct rig_space *space,
				     uint16_t cores, uint32_t event_count)
{
	struct rvaccel_command command = { .opcode = RVACCEL_COMMAND_QUEUE_CREATE };

	command.space = space->index;
	command.queue = rig.queue_count++;
	command.queue_create.ring = alloc_straddling(RING_SIZE * sizeof(*queue->ring));
	command.queue_create.events = alloc_straddling(event_count * sizeof(*queue->events));
	command.queue_create.status = alloc_straddling(sizeof(*queue->status));
	command.queue_create.mailboxes = alloc_straddling(cores * sizeof(*queue->mailboxes));
	command.queue_create.event_count = event_count;
	command.queue_create.cores = cores;

	*queue = (struct rig_queue){
		.space = space,
		.index = command.queue,
		.ring = ram_at(command.queue_create.ring),
		.events = ram_at(command.queue_create.events),
		.status = ram_at(command.queue_create.status),
		.mailboxes = ram_at(command.queue_create.mailboxes),
		.event_count = event_count,
		.timeline = ++space->timelines_used,
		.creation = command,
	};
	queue->status->wake_at = UINT64_MAX;
	return command;
}

struct rig_queue queue_open(struct rig_space *space, uint16_t cores, uint32_t event_count)
{
	struct rig_queue queue;

	must_run(queue_prepare(&queue, space, cores, event_count));
	return queue;
}

void submit_raw(struct rig_queue *queue, const struct rvaccel_descriptor *descriptor,
		const void *args)
{
	const uint32_t slots = rvaccel_descriptor_slots(descriptor);

	AWAIT(queue->doorbell + slots - (uint32_t)LOAD(queue->status->completed) <= RING_SIZE);
	queue->ring[queue->doorbell++ % RING_SIZE] = *descriptor;
	for (size_t slot = 1, done = 0; slot < slots; slot++, done += sizeof(*descriptor)) {
		void *to = &queue->ring[queue->doorbell++ % RING_SIZE];

		memset(to, 0xee, sizeof(*descriptor));
		if (args)
			memcpy(to, (const uint8_t *)args + done,
			       MIN(descriptor->start.args_size - done, sizeof(*descriptor)));
	}
	reg_write(RVACCEL_REG_DOORBELL(queue->index), queue->doorbell);
}

/* The descriptor signals the next point of the queue's own timeline. */
void submit(struct rig_queue *queue, struct rvaccel_descriptor descriptor, const void *args)
{
	descriptor.signal_timeline = queue->timeline;
	descriptor.signal_value = ++queue->point;
	submit_raw(queue, &descriptor, args);
}

bool is_finished(const struct rig_queue *queue)
{
	return LOAD(queue->space->timelines[queue->timeline].value) >= queue->point;
}

/* Waits for all that was submitted, and returns its error. */
uint32_t finish(const struct rig_queue *queue)
{
	AWAIT(is_finished(queue));
	reg_read(RVACCEL_REG_STATUS);
	return rvaccel_point_error(&queue->space->timelines[queue->timeline], queue->point);
}

uint32_t run_descriptor(struct rig_queue *queue, struct rvaccel_descriptor descriptor,
			const void *args)
{
	submit(queue, descriptor, args);
	return finish(queue);
}

/* Waits, then collects the fault, discards events, and moves to a fresh timeline. */
struct rvaccel_fault recover(struct rig_queue *queue)
{
	struct rvaccel_fault fault;

	finish(queue);
	fault = queue->status->fault.fault;
	g_assert_cmpuint(queue_command(queue, RVACCEL_COMMAND_QUEUE_RECOVER), ==,
			 RVACCEL_RESULT_OK);
	while (has_event(queue))
		next_event(queue);
	queue->timeline = ++queue->space->timelines_used;
	queue->point = 0;
	return fault;
}

bool has_event(const struct rig_queue *queue)
{
	return LOAD(queue->status->event_head) != queue->event_tail;
}

struct rvaccel_event next_event(struct rig_queue *queue)
{
	struct rvaccel_event event;

	AWAIT(has_event(queue));
	event = queue->events[queue->event_tail++ % queue->event_count];
	reg_write(RVACCEL_REG_EVENT_TAIL(queue->index), queue->event_tail);
	return event;
}

struct rig_area area_alloc(uint32_t cores)
{
	const uint64_t size = reg_read(RVACCEL_REG_SAVE_QUEUE_SIZE) +
			      cores * reg_read(RVACCEL_REG_SAVE_CORE_SIZE);
	const uint64_t first = ram_alloc(size);
	struct rig_area area = { .page_count = (size + PAGE - 1) / PAGE, .queue = ram_at(first) };

	area.cores = (struct rvaccel_saved_core *)(area.queue + 1);
	area.list = ram_alloc(area.page_count * sizeof(uint64_t));
	for (uint32_t i = 0; i < area.page_count; i++)
		((uint64_t *)ram_at(area.list))[i] = first + i * PAGE;
	return area;
}

/* The area may be NULL. */
void state_request(uint32_t operation, uint32_t queue, const struct rig_area *area)
{
	reg_write(RVACCEL_REG_STATE_PAGES_LO, area ? (uint32_t)area->list : 0);
	reg_write(RVACCEL_REG_STATE_PAGES_HI, area ? area->list >> 32 : 0);
	reg_write(RVACCEL_REG_STATE_PAGE_COUNT, area ? area->page_count : 0);
	reg_write(RVACCEL_REG_STATE_CONTROL, rvaccel_state_encode(operation, queue));
}

uint32_t state_run(uint32_t operation, uint32_t queue, const struct rig_area *area)
{
	state_request(operation, queue, area);
	AWAIT(reg_read(RVACCEL_REG_STATE_RESULT) != RVACCEL_RESULT_PENDING);
	return reg_read(RVACCEL_REG_STATE_RESULT);
}

void must_state(uint32_t operation, const struct rig_queue *queue, const struct rig_area *area)
{
	g_assert_cmpuint(state_run(operation, queue->index, area), ==, RVACCEL_RESULT_OK);
}

/* Leaves the queue stopped and saved, with a core that has begun and is in that state. */
void await_core_state(const struct rig_queue *queue, const struct rig_area *area, uint32_t core,
		      enum rvaccel_core_state state)
{
	for (;;) {
		must_state(RVACCEL_STATE_SAVE, queue, area);
		if (area->cores[core].state == state &&
		    area->cores[core].flags & RVACCEL_SAVED_BEGUN)
			return;
		must_state(RVACCEL_STATE_RUN, queue, NULL);
		g_usleep(200);
	}
}

/* Resets the device, and gives it back a space with its DRAM, and its queues unused. */
void power_cycle(const struct rig_space *space, const struct rig_queue *queues, size_t count)
{
	g_autofree void *dram = g_memdup2(rig.dram + space->dram, SPACE_DRAM);

	reg_write(RVACCEL_REG_CONTROL, RVACCEL_CONTROL_RESET);
	AWAIT(!reg_read(RVACCEL_REG_STATUS));
	rig.command_count = 0;
	rig_enable(CORES + 1);
	memcpy(rig.dram + space->dram, dram, SPACE_DRAM);
	must_run(space->creation);
	for (size_t i = 0; i < count; i++)
		must_run(queues[i].creation);
}

static struct rvaccel_descriptor blank(uint32_t opcode)
{
	return (struct rvaccel_descriptor){ .opcode = opcode, .words = { 0 } };
}

struct rvaccel_descriptor nop(void)
{
	return blank(RVACCEL_DESCRIPTOR_NOP);
}

struct rvaccel_descriptor wait_for(uint32_t timeline, uint64_t value)
{
	struct rvaccel_descriptor descriptor = blank(RVACCEL_DESCRIPTOR_WAIT);

	descriptor.wait.timeline = timeline;
	descriptor.wait.value = value;
	return descriptor;
}

struct rvaccel_descriptor copy(uint64_t destination, uint64_t source, uint64_t size)
{
	struct rvaccel_descriptor descriptor = blank(RVACCEL_DESCRIPTOR_COPY);

	descriptor.copy.destination.address = destination;
	descriptor.copy.source.address = source;
	descriptor.copy.size = size;
	return descriptor;
}

struct rvaccel_descriptor fill(uint64_t address, uint64_t size, const void *pattern,
			       uint32_t pattern_size)
{
	struct rvaccel_descriptor descriptor = blank(RVACCEL_DESCRIPTOR_FILL);

	descriptor.fill.address = address;
	descriptor.fill.size = size;
	descriptor.fill.pattern_size = pattern_size;
	memcpy(descriptor.fill.pattern, pattern, pattern_size);
	return descriptor;
}

struct rvaccel_descriptor timestamp(uint64_t address)
{
	struct rvaccel_descriptor descriptor = blank(RVACCEL_DESCRIPTOR_TIMESTAMP);

	descriptor.timestamp.address = address;
	return descriptor;
}

struct rvaccel_descriptor pass(uint64_t table, uint32_t length)
{
	struct rvaccel_descriptor descriptor = blank(RVACCEL_DESCRIPTOR_SEQUENCE);

	descriptor.sequence.transfers = table;
	descriptor.sequence.transfer_count = length;
	return descriptor;
}

/* A start descriptor with two arguments, and a page of stack for each core. */
struct rvaccel_descriptor start(const struct rig_queue *queue, uint64_t kernel)
{
	struct rvaccel_descriptor descriptor = blank(RVACCEL_DESCRIPTOR_START);

	descriptor.start.entry = CODE + kernel;
	descriptor.start.stacks = STACKS + PAGE * CORES * (queue->index % STACK_QUEUES);
	descriptor.start.stack_size = PAGE;
	descriptor.start.args_size = 2 * sizeof(uint64_t);
	descriptor.start.cluster_cores = 1;
	return descriptor;
}

void launch(struct rig_queue *queue, uint64_t kernel, uint64_t a, uint64_t b)
{
	submit(queue, start(queue, kernel), (uint64_t[]){ a, b });
}

uint32_t run_kernel(struct rig_queue *queue, uint64_t kernel, uint64_t a, uint64_t b)
{
	launch(queue, kernel, a, b);
	return finish(queue);
}
