// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "victim.h"

#define FIRST_ADDRESS (1024 * GIB)

static uint32_t exhibit_cores(const struct exhibit *exhibit)
{
	return exhibit->stacks.size / PLANTED_STACK_SIZE;
}

struct exhibit exhibit_create(struct client *client, uint32_t cores)
{
	const struct exhibit exhibit = {
		.stream = stream_create(client, cores),
		.stacks = buffer_create(client, cores * PLANTED_STACK_SIZE, DEVICE),
		.vmem = buffer_create(client, cores * RVACCEL_VMEM_SIZE, DEVICE),
	};

	exhibit.stream->stacks = exhibit.stacks.address;
	return exhibit;
}

void exhibit_plant(const struct exhibit *exhibit, uint64_t word)
{
	struct stream *stream = exhibit->stream;

	MUST(stream_submit(stream, OP_START(stream, KERNEL_PLANT, exhibit->vmem.address, word)));
	for (uint32_t core = 0; core < exhibit_cores(exhibit); core++)
		REQUIRE(COMES_TRUE(stream->mailboxes[core].params[0] == word));
}

int exhibit_release(const struct exhibit *exhibit)
{
	for (uint32_t core = 0; core < exhibit_cores(exhibit); core++)
		exhibit->stream->mailboxes[core].params[1] = 1;
	return stream_finish(exhibit->stream);
}

static void check_cores(const struct exhibit *exhibit)
{
	/* zero, ra, sp, tp and a0 */
	const uint64_t unplanted = 1 << 0 | 1 << 1 | 1 << 2 | 1 << 4 | 1 << 10;
	const size_t below = PLANTED_STACK_SIZE - REVEALED_REGISTERS_SIZE;

	REQUIRE(is_filled(exhibit->vmem.data, exhibit->vmem.size, CANARY_BYTE));
	for (uint32_t core = 0; core < VICTIM_CORES; core++) {
		const uint8_t *stack = (uint8_t *)exhibit->stacks.data + core * PLANTED_STACK_SIZE;
		const uint64_t *registers = (const uint64_t *)(stack + below);

		REQUIRE(is_filled(stack, below, CANARY_BYTE));
		REQUIRE(exhibit->stream->mailboxes[core].params[0] == CANARY);
		for (size_t n = 0; n < REVEALED_REGISTERS_SIZE / sizeof(*registers); n++)
			REQUIRE(unplanted >> n & 1 || registers[n] == CANARY);
	}
}

/* The client keeps only the mapping, so this asks the kernel what was mapped. */
static uint64_t mapped_offset(const void *address)
{
	char *line = NULL;
	FILE *maps = fopen("/proc/self/maps", "r");
	unsigned long start = 0, offset = 0;
	size_t size = 0;

	while (start != (uintptr_t)address)
		REQUIRE(getline(&line, &size, maps) > 0 &&
			sscanf(line, "%lx-%*x %*s %lx", &start, &offset) == 2);
	free(line);
	fclose(maps);
	return offset;
}

static void be_victim(struct victim *victim)
{
	uint8_t *pinned = memset(allocate(PAGE), CANARY_BYTE, PAGE);
	struct client *client = client_open();
	struct exhibit exhibit;

	client->next_address = FIRST_ADDRESS;
	for (uint32_t placement = 0; placement < PLACEMENTS; placement++) {
		victim->buffers[placement] = buffer_create(client, VICTIM_BUFFER_SIZE, placement);
		memset(victim->buffers[placement].data, CANARY_BYTE, VICTIM_BUFFER_SIZE);
	}
	exhibit = exhibit_create(client, VICTIM_CORES);
	exhibit_plant(&exhibit, CANARY);
	MUST(stream_submit(exhibit.stream, op_upload(victim->buffers[0].address, pinned, PAGE)));

	victim->buffers[PLACEMENTS] = exhibit.stacks;
	for (uint32_t i = 0; i <= PLACEMENTS; i++)
		victim->mmap_offsets[i] = bo_offset(client, victim->buffers[i].handle);
	victim->timelines_offset = client->info.timelines_offset;
	victim->mailboxes_offset = mapped_offset(exhibit.stream->mailboxes);
	victim->queue = exhibit.stream->queue;
	victim->timeline = exhibit.stream->timeline;
	victim->pinned = (uintptr_t)pinned;
	victim->ready = true;
	while (!victim->released)
		usleep(5000);

	REQUIRE(timeline_value(client, victim->timeline) == 0);
	REQUIRE(exhibit_release(&exhibit) == 0);
	check_cores(&exhibit);
	for (uint32_t placement = 0; placement < PLACEMENTS; placement++)
		REQUIRE(is_filled(victim->buffers[placement].data, VICTIM_BUFFER_SIZE,
				  CANARY_BYTE));
	REQUIRE(is_filled(pinned, PAGE, CANARY_BYTE));
}

struct victim *victim_start(void)
{
	struct victim *victim = share_memory(sizeof(*victim));
	const pid_t pid = fork_tied();

	if (!pid) {
		be_victim(victim);
		_exit(EXIT_SUCCESS);
	}
	victim->pid = pid;
	REQUIRE(COMES_TRUE(victim->ready));
	return victim;
}

bool victim_is_unharmed(struct victim *victim)
{
	victim->released = true;
	return !process_wait(victim->pid);
}
