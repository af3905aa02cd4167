// SPDX-License-Identifier: MIT
#include <poll.h>
#include <string.h>

#include "load.h"

#define DEVICE_SIZE (8 * MIB)
#define COPY_COLUMNS 16
#define UNMAPPED_ADDRESS (GIB / 2)
#define INTERRUPTS 3

static struct buffer random_buffer(struct client *client, uint64_t size, uint32_t placement)
{
	struct buffer buffer = buffer_create(client, size, placement);

	fill_random(buffer.data, size, placement + 1);
	return buffer;
}

static bool is_random(const void *data, size_t size, uint32_t placement)
{
	void *expected = allocate(size);
	bool same;

	fill_random(expected, size, placement + 1);
	same = !memcmp(data, expected, size);
	munmap(expected, size);
	return same;
}

static uint64_t rounds(const struct load *load, uint32_t core)
{
	return __atomic_load_n(&load->running->mailboxes[core].params[1], __ATOMIC_RELAXED);
}

static void require_counting(const struct load *load)
{
	for (uint32_t core = 0; core < client_cores(load->client); core++) {
		uint64_t before = rounds(load, core);

		REQUIRE(COMES_TRUE(rounds(load, core) > before));
	}
}

static void start_counting(struct load *load)
{
	struct client *client = load->client;
	struct stream *stream = stream_create(client, client_cores(client));

	load->running = stream;
	load->counts = buffer_create(client, PAGE, DEVICE);
	MUST(stream_submit(stream, OP_START(stream, KERNEL_COUNT, load->counts.address)));
	MUST(vm_unbind(client, load->counts.address, PAGE));
	require_counting(load);
}

static void finish_counting(struct load *load)
{
	const uint32_t cores = client_cores(load->client);

	require_counting(load);
	for (uint32_t core = 0; core < cores; core++)
		load->running->mailboxes[core].params[0] = 1;
	REQUIRE(sleeper_join(load->sleepers[SLEEPER_WAIT]) == 0);
	REQUIRE(stream_finish(load->running) == RVACCEL_ERROR_NONE);

	for (uint32_t core = 0; core < cores; core++) {
		const uint64_t *words = load->counts.data + (size_t)core * COUNT_SIZE;
		uint64_t n = rounds(load, core);

		REQUIRE(words[COUNT_ROUNDS] == n);
		REQUIRE(words[COUNT_SUM] == (uint64_t)((unsigned __int128)n * (n + 1) / 2));
		REQUIRE(words[COUNT_FLOAT] == n);
		REQUIRE(words[COUNT_VMEM] == 3 * n);
		REQUIRE(words[COUNT_MEMORY] == 5 * n);
	}
	/* The pending unbind has taken effect, so the address is free again. */
	MUST(vm_bind(load->client, load->counts.handle, 0, load->counts.address, PAGE, READ_WRITE));
}

static void answer_interrupt(struct stream *stream, uint32_t code)
{
	struct drm_rvaccel_event item;

	REQUIRE(read_events(stream->client, stream->queue, &item, 1, patience()) == 1);
	REQUIRE(item.event.kind == RVACCEL_EVENT_SOFTWARE && item.event.code == code);
	MUST(core_resume(stream->client, stream->queue, 0));
}

static void start_interrupting(struct load *load)
{
	struct stream *stream = stream_create(load->client, 1);

	load->interrupted = stream;
	MUST(stream_submit(stream, OP_START(stream, KERNEL_INTERRUPT, INTERRUPTS)));
	answer_interrupt(stream, 0);
	REQUIRE(COMES_TRUE(client_poll(load->client, 0) == POLLIN));
}

static void finish_interrupting(struct load *load)
{
	for (uint32_t code = 1; code < INTERRUPTS; code++)
		answer_interrupt(load->interrupted, code);
	REQUIRE(stream_finish(load->interrupted) == RVACCEL_ERROR_NONE);
}

static void start_failing(struct load *load)
{
	struct stream *stream = stream_create(load->client, 1);

	load->failed = stream;
	REQUIRE(stream_run(stream, OP_START(stream, KERNEL_STORE, UNMAPPED_ADDRESS, 0)) ==
		RVACCEL_ERROR_UNMAPPED);
}

static void finish_failing(struct load *load)
{
	struct stream *stream = load->failed;
	struct rvaccel_event fault;

	stream->timeline = timeline_create(load->client);
	REQUIRE(stream_run(stream, op_nop()) == RVACCEL_ERROR_UNMAPPED);
	fault = queue_recover(load->client, stream->queue);
	REQUIRE(fault.kind == RVACCEL_EVENT_FAULT && fault.fault.address == UNMAPPED_ADDRESS);
	stream->timeline = timeline_create(load->client);
	REQUIRE(stream_run(stream, op_nop()) == RVACCEL_ERROR_NONE);
}

static void finish_blocking(struct load *load)
{
	struct stream *stream = load->blocked;
	struct sleeper *reader = load->sleepers[SLEEPER_READ];
	const struct drm_rvaccel_read_events *read = reader->args;

	REQUIRE(timeline_value(load->client, stream->timeline) == 0);
	MUST(timeline_signal(load->client, load->gate, 1, 0));
	REQUIRE(sleeper_join(load->sleepers[SLEEPER_SUBMIT]) == 0);
	REQUIRE(stream_run(stream, OP_START(stream, KERNEL_PRINT, 1, 'x')) == 0);
	REQUIRE(sleeper_join(reader) == 0 && read->count == 1);
}

static void start_copying(struct load *load)
{
	uint32_t gate;

	load->copying = stream_create(load->client, 0);
	load->copy = allocate(DEVICE_SIZE);
	gate = stream_block(load->copying);
	for (uint64_t column = 0; column < COPY_COLUMNS; column++) {
		struct drm_rvaccel_op op =
			op_download(load->copy + column, load->device.address + column, 1);

		op.copy.repeat.rows = DEVICE_SIZE / COPY_COLUMNS;
		op.copy.source_pitches.row = COPY_COLUMNS;
		op.copy.destination_pitches.row = COPY_COLUMNS;
		MUST(stream_submit(load->copying, op));
	}
	MUST(timeline_signal(load->client, gate, 1, 0));
}

struct load *load_start(void)
{
	struct load *load = allocate(sizeof(*load));
	struct client *client = client_open();

	load->client = client;
	load->device = random_buffer(client, DEVICE_SIZE, DEVICE);
	load->sram = random_buffer(client, MIB, SRAM);
	load->host = random_buffer(client, MIB, HOST);

	start_interrupting(load);
	start_failing(load);
	start_counting(load);
	load->blocked = stream_create(client, 1);
	load->gate = stream_block(load->blocked);
	load->sleepers[SLEEPER_WAIT] = sleeper_wait(client, load->running->timeline, 1);
	load->sleepers[SLEEPER_SUBMIT] = sleeper_submit(load->blocked);
	load->sleepers[SLEEPER_READ] = sleeper_read(client, load->blocked->queue);
	/* Last, so that the copies are under way when the caller acts. */
	start_copying(load);
	return load;
}

void load_add_jobs(struct load *load)
{
	const struct drm_rvaccel_syncobj done = { .handle = syncobj_create(load->client, 0) };

	load->fenced = stream_create_fenced(load->client, 0);
	for (int i = 0; i < LOAD_JOBS; i++) {
		MUST(stream_submit_synced(load->fenced,
					  OP_START(load->fenced, KERNEL_DELAY, LOAD_JOB_TIME), NULL,
					  &done));
		load->fences[i] = syncobj_to_sync_file(load->client, done);
	}
}

/* The first jobs may have ended before the device was lost. All the others fail with it. */
static void lose_jobs(struct load *load)
{
	int job = 0;

	while (job < LOAD_JOBS - 1 && sync_file_wait(load->fences[job]) == 0)
		close(load->fences[job++]);
	for (; job < LOAD_JOBS; job++) {
		REQUIRE(sync_file_wait(load->fences[job]) == -ENODEV);
		close(load->fences[job]);
	}
}

static void scribble_and_unmap(void *data, size_t size)
{
	munmap(memset(data, 0xff, size), size);
}

static void load_close(struct load *load)
{
	const struct buffer *buffers[] = { &load->device, &load->sram, &load->host, &load->counts };

	for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
		scribble_and_unmap(buffers[i]->data, buffers[i]->size);
	scribble_and_unmap(load->running->mailboxes,
			   client_cores(load->client) * sizeof(struct rvaccel_mailbox));
	scribble_and_unmap(load->interrupted->mailboxes, PAGE);
	scribble_and_unmap(load->blocked->mailboxes, PAGE);
	scribble_and_unmap(load->failed->mailboxes, PAGE);
	if (load->fenced)
		scribble_and_unmap(load->fenced->mailboxes, PAGE);
	munmap(load->copy, DEVICE_SIZE);
	client_close(load->client);
}

void load_finish(struct load *load)
{
	REQUIRE(stream_finish(load->copying) == RVACCEL_ERROR_NONE);
	REQUIRE(is_random(load->copy, DEVICE_SIZE, DEVICE));
	finish_interrupting(load);
	finish_failing(load);
	finish_blocking(load);
	finish_counting(load);

	/* Mappings and device addresses from before still lead to the same bytes. */
	REQUIRE(is_random(load->device.data, DEVICE_SIZE, DEVICE));
	REQUIRE(is_random(load->sram.data, MIB, SRAM));
	REQUIRE(is_random(load->host.data, MIB, HOST));
	MUST(stream_submit(load->copying, op_copy(load->device.address, load->sram.address, MIB)));
	REQUIRE(stream_run(load->copying, op_copy(load->sram.address, load->host.address, MIB)) ==
		RVACCEL_ERROR_NONE);
	REQUIRE(is_random(load->device.data, MIB, SRAM));
	REQUIRE(is_random(load->sram.data, MIB, HOST));

	REQUIRE(client_state(load->client).flags == 0);
	load_close(load);
}

void load_lose(struct load *load, int error)
{
	struct client *client = load->client;

	for (int i = 0; i < SLEEPER_COUNT; i++)
		REQUIRE(sleeper_join(load->sleepers[i]) == error);
	REQUIRE(client_poll(client, 0) == POLLHUP);
	REQUIRE(bo_try_create(client, PAGE, DEVICE) == error);
	REQUIRE(stream_submit(load->running, op_nop()) == error);
	REQUIRE(rvaccel_point_error(&client->timelines[load->running->timeline], 1) ==
		RVACCEL_ERROR_DEVICE_LOST);
	if (load->fenced)
		lose_jobs(load);
	load_close(load);
}

void require_working_device(void)
{
	struct client *client = client_open();
	struct stream *stream = stream_create(client, 1);
	struct buffer out = buffer_create(client, 2 * DEVICE_SIZE, DEVICE);

	REQUIRE(is_filled(out.data, out.size, 0));
	REQUIRE(stream_run(stream, OP_START(stream, KERNEL_STORE, out.address, 5)) == 0);
	REQUIRE(*(uint64_t *)out.data == 5);
	munmap(out.data, out.size);
	munmap(stream->mailboxes, PAGE);
	client_close(client);
}

struct holdings holdings_now(void)
{
	return (struct holdings){ .pinned_pages = system_pinned_pages(),
				  .buffers = system_buffer_objects() };
}

void require_holdings(struct holdings expected)
{
	REQUIRE(COMES_TRUE(holdings_now().pinned_pages == expected.pinned_pages));
	REQUIRE(COMES_TRUE(holdings_now().buffers == expected.buffers));
}
