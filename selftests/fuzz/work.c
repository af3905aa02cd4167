// SPDX-License-Identifier: MIT
#include "work.h"

#define MAX_TRANSFERS 4
#define MAX_DMA_INSTRUCTIONS 16

static uint64_t take_address(struct input *input)
{
	const uint64_t page = FREE_ADDRESS + take_below(input, WINDOW_PAGES) * PAGE;

	return take_one_in(input, 16) ? take_number(input) : page + (int8_t)take(input, 1);
}

static uint64_t take_size(struct input *input)
{
	return take_mostly_below(input, take_one_in(input, 4) ? 3 * PAGE : 40);
}

static struct rvaccel_repeat take_repeat(struct input *input)
{
	return (struct rvaccel_repeat){ take_mostly_below(input, 8), take_mostly_below(input, 4) };
}

static struct rvaccel_pitches take_pitches(struct input *input, uint64_t size,
					   const struct rvaccel_repeat *repeat)
{
	const uint64_t row = size + take_size(input);

	return (struct rvaccel_pitches){ row, row * MAX(repeat->rows, 1) + take_size(input) };
}

struct rvaccel_descriptor take_copy(struct input *input)
{
	struct rvaccel_descriptor descriptor = copy(0, 0, take_size(input));
	const __auto_type region = &descriptor.copy;

	region->destination.address = take_address(input);
	region->source.address = take_address(input);
	region->repeat = take_repeat(input);
	region->destination_pitches = take_pitches(input, region->size, &region->repeat);
	region->source_pitches = take_pitches(input, region->size, &region->repeat);
	return descriptor;
}

struct rvaccel_descriptor take_fill(struct input *input)
{
	static const char pattern[RVACCEL_MAX_PATTERN_SIZE] = "abcdefghijklmnopqrstuvwxyz01234";
	const uint32_t pattern_size = 1 + take_below(input, sizeof(pattern));
	struct rvaccel_descriptor descriptor = fill(take_address(input), 0, pattern, pattern_size);
	struct rvaccel_fill *region = &descriptor.fill;

	region->size = take_size(input) / pattern_size * pattern_size;
	region->repeat = take_repeat(input);
	region->pitches = take_pitches(input, region->size, &region->repeat);
	if (take_one_in(input, 8))
		corrupt(input, region, sizeof(*region));
	return descriptor;
}

static struct rvaccel_transfer_side take_side(struct input *input, const uint16_t *counts,
					      bool in_vmem)
{
	const uint32_t turn = take_below(input, RVACCEL_TRANSFER_DIMS);
	struct rvaccel_transfer_side side = { .pitch = take_size(input) };

	side.address = in_vmem ? RVACCEL_APERTURE_VMEM + take_number(input) % RVACCEL_VMEM_SIZE :
				 take_address(input);
	for (uint32_t dim = 0; dim < RVACCEL_TRANSFER_DIMS; dim++) {
		side.counts[dim] = counts[(dim + turn) % RVACCEL_TRANSFER_DIMS];
		side.advances[dim] = take_size(input);
		if (take_one_in(input, 4))
			side.advances[dim] = ~side.advances[dim];
	}
	return side;
}

static struct rvaccel_transfer take_transfer(struct input *input, bool for_core)
{
	struct rvaccel_transfer transfer = { .width = take_size(input) };
	const uint32_t vmem_sides = for_core ? take_below(input, 4) : 0;
	uint16_t counts[RVACCEL_TRANSFER_DIMS];

	transfer.height = transfer.width ? 1 + take_mostly_below(input, 4) : 0;
	transfer.mode = vmem_sides ? take_below(input, RVACCEL_MODE_DIM3 + 1) : 0;
	transfer.flags = take_one_in(input, 2) ? RVACCEL_TRANSFER_POISON : 0;
	for (int dim = 0; dim < RVACCEL_TRANSFER_DIMS; dim++)
		counts[dim] = 1 + take_mostly_below(input, 3);
	transfer.source = take_side(input, counts, vmem_sides & 1);
	transfer.destination = take_side(input, counts, vmem_sides & 2);
	if (take_one_in(input, 16))
		corrupt(input, &transfer, sizeof(transfer));
	return transfer;
}

static uint32_t take_table(struct input *input, bool for_core)
{
	struct rvaccel_transfer *table = (struct rvaccel_transfer *)bench.space.data;
	const uint32_t count = 1 + take_below(input, MAX_TRANSFERS);

	for (uint32_t i = 0; i < count; i++)
		table[i] = take_transfer(input, for_core);
	return count;
}

struct rvaccel_descriptor take_pass(struct input *input)
{
	return pass(DATA, take_table(input, false));
}

/* For KERNEL_DMA: opens a table, then triggers and syncs in turn, unless the input says otherwise. */
static uint32_t take_dma_program(struct input *input, __u64 (*program)[3])
{
	const uint32_t count = 2 + take_below(input, MAX_DMA_INSTRUCTIONS - 1);
	const uint32_t length = take_table(input, true);
	bool triggered = false;

	for (uint32_t i = 0; i < count; i++) {
		uint64_t operation = triggered ? RVACCEL_INSN_DMA_SYNC : RVACCEL_INSN_DMA_TRIGGER;
		uint64_t first = 1, second = 0;

		if (take_one_in(input, 4))
			operation = RVACCEL_INSN_DMA_OPEN + take_below(input, 6);
		if (!i || operation == RVACCEL_INSN_DMA_OPEN) {
			operation = RVACCEL_INSN_DMA_OPEN;
			first = DATA;
			second = length;
		} else if (operation == RVACCEL_INSN_DMA_UPDATE) {
			first |= take_below(input, 7) << RVACCEL_UPDATE_FIELD_SHIFT;
			first |= (uint64_t)take_below(input, length + 1)
				 << RVACCEL_UPDATE_TRANSFER_SHIFT;
			second = take_one_in(input, 2) ? take_address(input) : take_size(input);
		} else if (operation != RVACCEL_INSN_DMA_CLOSE) {
			triggered = operation != RVACCEL_INSN_DMA_SYNC;
		}
		memcpy(program[i], (uint64_t[]){ operation, first, second }, sizeof(program[i]));
		if (take_one_in(input, 32))
			corrupt(input, program[i], sizeof(program[i]));
	}
	return count;
}

static struct rvaccel_descriptor take_start(struct input *input, const struct rig_queue *queue,
					    uint64_t *args)
{
	static const uint64_t kernels[] = {
		KERNEL_EMPTY,	    KERNEL_HANG,  KERNEL_LOAD,	    KERNEL_STORE,
		KERNEL_JUMP,	    KERNEL_PARAM, KERNEL_INTERRUPT, KERNEL_PRINT,
		KERNEL_ABORT_ONE,   KERNEL_YIELD, KERNEL_NEIGHBOUR, KERNEL_BARRIER,
		KERNEL_LEAVE_EARLY, KERNEL_SWEEP, KERNEL_CLAIM,	    KERNEL_ABORT_WITH,
		KERNEL_DUMP,
	};
	static const uint64_t apertures[] = { 0, RVACCEL_APERTURE_VMEM, RVACCEL_APERTURE_ARGS,
					      STACK_TOP(0), STACK_TOP(1) };
	struct rvaccel_descriptor descriptor = start(queue, TAKE_FROM(input, kernels));

	args[0] = take_one_in(input, 2) ? take_address(input) :
					  TAKE_FROM(input, apertures) + take_number(input);
	args[1] = take_size(input);
	descriptor.start.flags = take_below(input, RVACCEL_START_FLAGS + 1);
	descriptor.start.cores = take_below(input, BENCH_CORES + 1);
	if (take_one_in(input, 4)) {
		descriptor.start.vmem_data = take_address(input);
		descriptor.start.vmem_data_size = take_size(input);
		descriptor.start.vmem_used = descriptor.start.vmem_data_size + take_size(input);
		descriptor.start.core_stacks = take_mostly_below(input, 4);
		descriptor.start.time_limit = take_number(input);
	}
	if (take_one_in(input, 4))
		descriptor.start.debug = take_address(input) & -PAGE;
	if (take_one_in(input, 4))
		descriptor.start.profile = take_address(input) & -RVACCEL_PROFILE_ALIGNMENT;
	return descriptor;
}

void take_work(struct input *input, const struct rig_queue *queue, struct work *work)
{
	struct rvaccel_descriptor *descriptor = &work->descriptor;

	memset(work, 0, sizeof(*work));
	switch (take_below(input, 10)) {
	case 0:
		*descriptor = nop();
		break;
	case 1:
		*descriptor = wait_for(take_mostly_below(input, 4), 0);
		descriptor->wait.value = take_mostly_below(input, 4);
		break;
	case 2:
		*descriptor = timestamp(take_address(input) & -8ULL);
		break;
	case 3:
		*descriptor = take_copy(input);
		break;
	case 4:
		*descriptor = take_fill(input);
		break;
	case 5:
		*descriptor = take_pass(input);
		break;
	case 6:
	case 7:
		*descriptor = start(queue, KERNEL_DMA);
		work->args[0] = DATA + PAGE;
		work->args[1] = take_dma_program(input, (void *)((char *)bench.space.data + PAGE));
		break;
	default:
		*descriptor = take_start(input, queue, work->args);
	}
	while (take_one_in(input, 4))
		corrupt(input, descriptor, sizeof(*descriptor));
	/* A list may name any of the host's memory, the mock driver's included. */
	if (descriptor->opcode == RVACCEL_DESCRIPTOR_COPY)
		descriptor->copy.source.list = descriptor->copy.destination.list = 0;
}
