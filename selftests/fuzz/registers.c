// SPDX-License-Identifier: MIT
/* A driver that breaks every rule: registers, the command ring, and memory that the device holds. */
#include "rvaccel_inject.h"
#include "work.h"

#define QUEUES 3
/* Bus addresses in this much of RAM are likely. The mock driver allocates from its start. */
#define NEAR_RAM (MIB / 4)

struct driver {
	struct rig_queue queues[QUEUES];
};

static uint64_t take_bus_address(struct input *input)
{
	return (take_one_in(input, 8) ? RAM_BASE + RAM_SIZE - NEAR_RAM : RAM_BASE) +
	       take_below(input, NEAR_RAM / 64) * 64;
}

static uint32_t take_register(struct input *input)
{
	static const uint32_t banks[] = {
		RVACCEL_REG_COUNTER_LO(0), RVACCEL_REG_NOTIFY(0),  RVACCEL_REG_DOORBELL(0),
		RVACCEL_REG_EVENT_TAIL(0), RVACCEL_REGISTERS_SIZE,
	};

	if (take_one_in(input, 2))
		return TAKE_FROM(input, banks) + 4 * take_mostly_below(input, 4);
	return take_mostly_below(input, RVACCEL_REG_SAVE_CORE_SIZE / 4 + 2) * 4 +
	       take_one_in(input, 32);
}

static struct rvaccel_command take_command(struct input *input, const struct driver *driver)
{
	struct rvaccel_command command = { .opcode = take_below(input, RVACCEL_COMMAND_PING + 2),
					   .words = { 0 } };

	command.space = take_one_in(input, 4);
	command.queue = take_below(input, QUEUES);
	switch (command.opcode) {
	case RVACCEL_COMMAND_SPACE_CREATE:
		command.space_create.page_table = take_bus_address(input) & -PAGE;
		command.space_create.timelines = take_bus_address(input);
		command.space_create.timeline_count = take_number(input);
		break;
	case RVACCEL_COMMAND_INVALIDATE:
	case RVACCEL_COMMAND_DISCARD:
	case RVACCEL_COMMAND_DISCARD_SRAM:
		command.range.start = take_number(input) * PAGE;
		command.range.size = take_number(input) * PAGE;
		break;
	case RVACCEL_COMMAND_SIGNAL:
		command.signal.value = take_number(input);
		command.signal.timeline = take_mostly_below(input, 4);
		command.signal.error = take_below(input, 2);
		break;
	case RVACCEL_COMMAND_QUEUE_CREATE:
		command.queue_create = driver->queues[command.queue].creation.queue_create;
		command.queue_create.priority = take_below(input, RVACCEL_PRIORITY_HIGH + 1);
		break;
	case RVACCEL_COMMAND_QUEUE_ABORT:
		command.abort.error = take_one_in(input, 2) ? RVACCEL_ERROR_TIMEOUT : 0;
		break;
	}
	while (take_one_in(input, 4))
		corrupt(input, &command, sizeof(command));
	if (take_one_in(input, 8))
		command.words[take_below(input, 4)] = take_bus_address(input);
	return command;
}

static void send_command(struct input *input, const struct driver *driver)
{
	struct rvaccel_command *slot = &rig.commands[rig.command_count % RVACCEL_COMMAND_RING_SIZE];

	*slot = take_command(input, driver);
	reg_write(RVACCEL_REG_COMMAND_DOORBELL, ++rig.command_count);
	if (!take_one_in(input, 4))
		AWAIT_BRIEFLY(LOAD(slot->result) ||
			      reg_read(RVACCEL_REG_STATUS) != RVACCEL_STATUS_ENABLED);
}

static void send_work(struct input *input, struct rig_queue *queue)
{
	struct work work;

	take_work(input, queue, &work);
	work.descriptor.signal_timeline ^= queue->timeline;
	work.descriptor.signal_value ^= ++queue->point;
	/* Unlike submit(), this does not wait for room, which may never come. */
	queue->ring[queue->doorbell % RING_SIZE] = work.descriptor;
	memcpy(&queue->ring[(queue->doorbell + 1) % RING_SIZE], work.args, sizeof(work.args));
	queue->doorbell += rvaccel_descriptor_slots(&work.descriptor);
	reg_write(RVACCEL_REG_DOORBELL(queue->index), queue->doorbell);
	if (!take_one_in(input, 4))
		AWAIT_BRIEFLY(is_finished(queue) || has_event(queue));
}

static void use_state_port(struct input *input, uint32_t queue)
{
	const uint64_t list = take_bus_address(input);
	const uint32_t count = take_mostly_below(input, 4);

	for (uint32_t i = 0; i < MIN(count, 4); i++)
		((uint64_t *)ram_at(list))[i] = take_bus_address(input) & -PAGE;
	reg_write(RVACCEL_REG_STATE_PAGES_LO, (uint32_t)list);
	reg_write(RVACCEL_REG_STATE_PAGES_HI, list >> 32);
	reg_write(RVACCEL_REG_STATE_PAGE_COUNT, count);
	reg_write(RVACCEL_REG_STATE_CONTROL, rvaccel_state_encode(take_below(input, 5), queue));
	AWAIT_BRIEFLY(reg_read(RVACCEL_REG_STATE_RESULT));
}

/* What a host may do at any time: stop the guest, or take its memory away. */
static void disturb(struct input *input)
{
	const bool on = take_one_in(input, 2);

	pthread_mutex_lock(&rig.big_lock);
	if (take_one_in(input, 2)) {
		model_set_paused(rig.model, on);
	} else {
		rig.hole = on ? take_bus_address(input) & -PAGE : 0;
		model_revoke(rig.model, 0, UINT64_MAX);
	}
	pthread_mutex_unlock(&rig.big_lock);
}

static void step(struct input *input, struct driver *driver)
{
	struct rig_queue *queue = &TAKE_FROM(input, driver->queues);
	uint64_t where, value;

	switch (take_below(input, 16)) {
	case 0 ... 3:
		send_command(input, driver);
		break;
	case 4 ... 7:
		send_work(input, queue);
		break;
	case 8:
		reg_read(take_register(input));
		break;
	case 9:
	case 10:
		where = take_register(input);
		reg_write(where, take_number(input));
		break;
	case 11:
		reg_write(RVACCEL_REG_EVENT_TAIL(queue->index), LOAD(queue->status->event_head));
		reg_write(RVACCEL_REG_RESUME,
			  rvaccel_resume_encode(queue->index, take_below(input, BENCH_CORES + 1)));
		break;
	case 12:
		corrupt(input, ram_at(take_bus_address(input)), 64);
		break;
	case 13:
		use_state_port(input, queue->index);
		break;
	case 14:
		value = take(input, 1);
		reg_write(RVACCEL_REG_INJECT,
			  rvaccel_inject_encode(value % 8, value / 8 % 4, value / 32));
		break;
	default:
		disturb(input);
	}
}

/* Undoes disturb(), which a reset by the driver does not. */
static void calm_host(void)
{
	pthread_mutex_lock(&rig.big_lock);
	rig.hole = 0;
	model_set_paused(rig.model, false);
	pthread_mutex_unlock(&rig.big_lock);

	/* A device that has vanished ignores the writes that cancel its other faults. */
	for (;;) {
		for (uint32_t kind = 1; kind < RVACCEL_INJECT_END; kind++)
			reg_write(RVACCEL_REG_INJECT, rvaccel_inject_encode(kind, 0, 0));
		if (!model_has_vanished(rig.model))
			return;
		model_reset(rig.model);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	struct driver driver;

	memset(rig.ram, 0, NEAR_RAM);
	memset(rig.ram + RAM_SIZE - NEAR_RAM, 0, NEAR_RAM);
	bench_begin(&input);
	map_pages(&bench.space, FREE_ADDRESS, RVACCEL_TARGET_DRAM, FREE_DRAM, WINDOW_PAGES * PAGE,
		  R | W);
	/* The first exists already, and the others once the input creates them. */
	driver.queues[0] = bench.queue;
	for (int i = 1; i < QUEUES; i++)
		queue_prepare(&driver.queues[i], &bench.space, BENCH_CORES, 2);

	for (int steps = 0; input.left && steps < MAX_STEPS; steps++)
		step(&input, &driver);
	calm_host();
	bench_end();
	return 0;
}
