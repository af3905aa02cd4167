// SPDX-License-Identifier: MIT
/* Memory as a core sees it: its queue's space, and the apertures above. */
#include "device.h"

static uint32_t translate_stack(struct core *core, uint64_t address, uint32_t access,
				struct rv_range *range)
{
	const struct queue *queue = core->task.queue;
	const struct kernel_progress *kernel = &queue->progress.kernel;
	const uint64_t index = (address - RVACCEL_APERTURE_STACK) / RVACCEL_STACK_STRIDE;
	const uint64_t bottom = RVACCEL_APERTURE_STACK + index * RVACCEL_STACK_STRIDE +
				RVACCEL_STACK_TOP - kernel->stack_size;
	const uint64_t backing = kernel->stacks + index * kernel->stack_size;
	const uint64_t offset = address - bottom;
	uint32_t error;

	if (index >= kernel->stack_count || kernel->stacks >= ADDRESS_LIMIT)
		return RVACCEL_ERROR_UNMAPPED;
	if (offset >= kernel->stack_size)
		return RVACCEL_ERROR_STACK_OVERFLOW;

	core->stacks_reached = MAX(core->stacks_reached, index + 1);
	error = space_translate(core->worker, queue->space, backing + offset, access, range);
	if (!error)
		range_rebase(range, backing + offset, backing, kernel->stack_size, bottom);
	return error;
}

static uint32_t translate(void *opaque, uint64_t address, uint32_t access, struct rv_range *range)
{
	struct core *core = opaque;
	struct queue *queue = core->task.queue;

	if (address < ADDRESS_LIMIT)
		return space_translate(core->worker, queue->space, address, access, range);
	if (address >= RVACCEL_APERTURE_STACK)
		return translate_stack(core, address, access, range);

	if (address >= RVACCEL_APERTURE_ARGS)
		*range = (struct rv_range){ .start = RVACCEL_APERTURE_ARGS,
					    .size = RVACCEL_MAX_ARGS_SIZE,
					    .host = queue->progress.kernel.args,
					    .access = RVACCEL_ACCESS_READ };
	else
		*range = core_vmem_range(core);
	if (!range_holds(range, address))
		return RVACCEL_ERROR_UNMAPPED;
	return access & ~range->access ? RVACCEL_ERROR_PROTECTION : RVACCEL_ERROR_NONE;
}

static uint32_t fetch(void *opaque, uint64_t pc, struct rv_code **code, uint64_t *start)
{
	struct core *core = opaque;
	struct rv_range range;
	uint32_t error;

	if (pc < ADDRESS_LIMIT)
		return space_fetch(core->worker, core->task.queue->space, pc, code, start);
	error = translate(core, pc, RVACCEL_ACCESS_READ, &range);
	return error ? error : RVACCEL_ERROR_PROTECTION;
}

const struct rv_memory_ops core_memory_ops = { .translate = translate, .fetch = fetch };

/* Returns the bytes read or written. If that is not all, the core has stopped with the fault. */
size_t core_access(struct core *core, uint64_t address, uint8_t *bytes, size_t size,
		   uint32_t access)
{
	for (size_t done = 0, piece; done < size; done += piece) {
		struct rv_range range;
		const uint32_t error = translate(core, address + done, access, &range);

		if (error) {
			core->stop = (struct rv_stop){ .reason = RV_STOP_FAULT,
						       .error = error,
						       .access = access,
						       .address = address + done };
			return done;
		}
		piece = MIN(size - done, range_left(&range, address + done));
		if (access == RVACCEL_ACCESS_WRITE)
			memmove(range_pointer(&range, address + done), bytes + done, piece);
		else
			memmove(bytes + done, range_pointer(&range, address + done), piece);
	}
	return size;
}

bool core_read(struct core *core, uint64_t address, uint8_t *bytes, size_t size)
{
	return core_access(core, address, bytes, size, RVACCEL_ACCESS_READ) == size;
}
