// SPDX-License-Identifier: MIT
/* Creates the model, runs commands on it, and handles its interrupts. */
#include <sys/mman.h>
#include <unistd.h>

#include "emu.h"

#define NS_PER_SECOND 1000000000

void (*emu_set_error)(const char *format, ...);

static bool map_bus(void *opaque, uint64_t address, uint64_t size, uint32_t access,
		    struct rv_range *range)
{
	*range = (struct rv_range){
		.start = RVACCEL_PAGE_SIZE,
		.size = (UINT64_C(1) << 63) - RVACCEL_PAGE_SIZE,
		.host = (uint8_t *)RVACCEL_PAGE_SIZE,
		.access = RVACCEL_ACCESS_READ | RVACCEL_ACCESS_WRITE,
	};
	return address - range->start < range->size;
}

void emu_device_raise_interrupt(void *opaque, uint32_t vector)
{
	struct emu_device *device = opaque;

	pthread_mutex_lock(&device->interrupt_lock);
	device->interrupt_count++;
	pthread_mutex_unlock(&device->interrupt_lock);
	pthread_cond_broadcast(&device->interrupt_raised);
}

/* Sleeps until the count of interrupts differs from seen, and returns the new count. */
uint64_t emu_device_await_interrupt(struct emu_device *device, uint64_t seen)
{
	pthread_mutex_lock(&device->interrupt_lock);
	while (device->interrupt_count == seen)
		pthread_cond_wait(&device->interrupt_raised, &device->interrupt_lock);
	seen = device->interrupt_count;
	pthread_mutex_unlock(&device->interrupt_lock);
	return seen;
}

/* Wakes the queue's waiters, each of which sets wake_at again if it still needs to. */
static void notify_queue(struct emu_queue *queue)
{
	__atomic_store_n(&queue->status->wake_at, RVACCEL_WAKE_NEVER, __ATOMIC_RELAXED);
	pthread_cond_broadcast(&queue->file->progressed);
	if (emu_queue_has_events(queue))
		pthread_cond_broadcast(&queue->event_posted);
}

void emu_device_take_notifications(struct emu_device *device)
{
	uint32_t notification;

	do {
		uint32_t source;

		notification = model_read(device->model, RVACCEL_REG_NOTIFY(0));
		source = notification & RVACCEL_NOTIFY_SOURCE;
		if (notification && source < RVACCEL_MAX_QUEUES && device->queues[source])
			notify_queue(device->queues[source]);
	} while (notification & RVACCEL_NOTIFY_MORE);
}

/* Runs a command. The lock stays held, so this handles interrupts itself while it waits. */
int emu_device_run(struct emu_device *device, const struct rvaccel_command *command)
{
	struct rvaccel_command *slot =
		&device->commands[device->command_count++ % RVACCEL_COMMAND_RING_SIZE];
	uint16_t result = RVACCEL_RESULT_PENDING;

	*slot = *command;
	model_write(device->model, RVACCEL_REG_COMMAND_DOORBELL, device->command_count);
	for (uint64_t seen = 0; result == RVACCEL_RESULT_PENDING;) {
		seen = emu_device_await_interrupt(device, seen);
		emu_device_take_notifications(device);
		result = __atomic_load_n(&slot->result, __ATOMIC_ACQUIRE);
	}
	if (result == RVACCEL_RESULT_OK)
		return 0;
	return result == RVACCEL_RESULT_NO_MEMORY ? -ENOMEM : -EINVAL;
}

/* After this, every completion that a timeline has shown is in its queue's status too. */
void emu_device_flush_writes(struct emu_device *device)
{
	model_read(device->model, RVACCEL_REG_STATUS);
}

/* Returns whether a counter has reached a value. If it has not, an interrupt comes when it does. */
bool emu_device_watch(const __u64 *counter, __u64 *wake_at, uint64_t value)
{
	if (__atomic_load_n(counter, __ATOMIC_ACQUIRE) >= value)
		return true;
	if (value < *wake_at)
		__atomic_store_n(wake_at, value, __ATOMIC_SEQ_CST);
	return __atomic_load_n(counter, __ATOMIC_SEQ_CST) >= value;
}

/* Sleeps once, with the lock dropped. Returns -ETIME only if the deadline had already passed. */
int emu_device_sleep(struct emu_device *device, pthread_cond_t *condition, int64_t deadline)
{
	const struct timespec time = { deadline / NS_PER_SECOND, deadline % NS_PER_SECOND };

	if (deadline <= (int64_t)rv_time_ns())
		return -ETIME;
	pthread_cond_clockwait(condition, &device->lock, CLOCK_MONOTONIC, &time);
	return 0;
}

static void enable(struct emu_device *device)
{
	uint64_t ring;

	device->commands = shared_alloc(RVACCEL_COMMAND_RING_SIZE, sizeof(*device->commands));
	ring = bus_address(device->commands);
	model_write(device->model, RVACCEL_REG_COMMAND_RING_LO, (uint32_t)ring);
	model_write(device->model, RVACCEL_REG_COMMAND_RING_HI, ring >> 32);
	model_write(device->model, RVACCEL_REG_CONTROL, RVACCEL_CONTROL_ENABLE);
}

static int create_model(struct emu_device *device, uint8_t *memory)
{
	const struct model_host host = {
		.opaque = device,
		.dram = memory,
		.sram = memory + device->config.dram_size,
		.map = map_bus,
		.interrupt = emu_device_raise_interrupt,
	};
	g_autoptr(GError) error = NULL;

	device->model = model_new(&device->config, &host, &error);
	if (!device->model)
		return emu_fail(EAGAIN, "%s", error->message);
	enable(device);
	return 0;
}

int emu_device_create(const struct model_config *config, struct emu_device **device)
{
	const uint64_t size = config->dram_size + RVACCEL_SRAM_SIZE;
	/* Page tables refer to DRAM and SRAM by bus address, as they do to system memory. */
	uint8_t *memory = emu_memory_reserve(size);
	struct emu_device *created;
	int ret;

	if (!memory)
		return emu_fail(ENOMEM,
				"cannot reserve %" G_GUINT64_FORMAT
				" bytes of address space for the emulated device",
				size);

	created = g_new0(struct emu_device, 1);
	created->config = *config;
	pthread_mutex_init(&created->lock, NULL);
	pthread_mutex_init(&created->interrupt_lock, NULL);
	pthread_cond_init(&created->interrupt_raised, NULL);
	created->memory_free[DRM_RVACCEL_PLACEMENT_DEVICE] = config->dram_size;
	created->memory_free[DRM_RVACCEL_PLACEMENT_SRAM] = RVACCEL_SRAM_SIZE;
	/* Half of the machine's memory, as with the driver. */
	created->memory_free[DRM_RVACCEL_PLACEMENT_HOST] =
		(uint64_t)sysconf(_SC_PHYS_PAGES) / 2 * getpagesize();

	ret = create_model(created, memory);
	if (ret) {
		munmap(memory, size);
		g_free(created);
		return ret;
	}
	created->arenas[DRM_RVACCEL_PLACEMENT_DEVICE] = emu_arena_new(memory, config->dram_size);
	created->arenas[DRM_RVACCEL_PLACEMENT_HOST] = emu_arena_new(NULL, 0);
	created->arenas[DRM_RVACCEL_PLACEMENT_SRAM] =
		emu_arena_new(memory + config->dram_size, RVACCEL_SRAM_SIZE);
	*device = created;
	return 0;
}
