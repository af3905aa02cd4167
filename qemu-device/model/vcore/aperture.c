// SPDX-License-Identifier: MIT
/* Memory as a core sees it: its queue's space, and the apertures above. */
#include "vcore.h"

static uint32_t translate_stack(struct vcore *core, uint64_t address, uint32_t access,
				struct rv_range *range)
{
	const struct launch_progress *launch = core->launch;
	const uint64_t index = (address - RVACCEL_APERTURE_STACK) / RVACCEL_STACK_STRIDE;
	const uint64_t bottom = RVACCEL_APERTURE_STACK + index * RVACCEL_STACK_STRIDE +
				RVACCEL_STACK_TOP - launch->stack_size;
	const uint64_t backing = launch->stacks + index * launch->stack_size;
	const uint64_t offset = address - bottom;
	uint32_t error;

	if (index >= launch->stack_count || launch->stacks >= ADDRESS_LIMIT)
		return RVACCEL_ERROR_UNMAPPED;
	if (offset >= launch->stack_size)
		return RVACCEL_ERROR_STACK_OVERFLOW;

	core->stacks_reached = MAX(core->stacks_reached, index + 1);
	error = space_translate(core->worker, core->space, backing + offset, access, range);
	if (!error)
		range_rebase(range, backing + offset, backing, launch->stack_size, bottom);
	return error;
}

static uint32_t translate(void *opaque, uint64_t address, uint32_t access, struct rv_range *range)
{
	struct vcore *core = opaque;

	if (address < ADDRESS_LIMIT)
		return space_translate(core->worker, core->space, address, access, range);
	if (address >= RVACCEL_APERTURE_STACK)
		return translate_stack(core, address, access, range);

	if (address >= RVACCEL_APERTURE_ARGS)
		*range = (struct rv_range){ .start = RVACCEL_APERTURE_ARGS,
					    .size = RVACCEL_MAX_ARGS_SIZE,
					    .host = core->launch->args,
					    .access = RVACCEL_ACCESS_READ };
	else
		*range = vcore_vmem_range(core);
	if (!range_holds(range, address))
		return RVACCEL_ERROR_UNMAPPED;
	return access & ~range->access ? RVACCEL_ERROR_PROTECTION : RVACCEL_ERROR_NONE;
}

static uint32_t fetch(void *opaque, uint64_t pc, struct rv_code **code, uint64_t *start)
{
	struct vcore *core = opaque;
	struct rv_range range;
	uint32_t error;

	if (pc < ADDRESS_LIMIT)
		return space_fetch(core->worker, core->space, pc, code, start);
	error = translate(core, pc, RVACCEL_ACCESS_READ, &range);
	return error ? error : RVACCEL_ERROR_PROTECTION;
}

const struct rv_memory_ops vcore_memory_ops = { .translate = translate, .fetch = fetch };

/* Returns how many bytes it copied. If that is not all, the core has stopped with the fault. */
size_t vcore_access(struct vcore *core, uint64_t address, uint8_t *bytes, size_t size,
		    uint32_t access)
{
	for (size_t done = 0, piece; done < size; done += piece) {
		struct rv_range range;
		const uint32_t error = translate(core, address + done, access, &range);

		if (error) {
			vcore_fail(core, error, access, address + done);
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

bool vcore_read(struct vcore *core, uint64_t address, uint8_t *bytes, size_t size)
{
	return vcore_access(core, address, bytes, size, RVACCEL_ACCESS_READ) == size;
}
