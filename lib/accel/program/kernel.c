// SPDX-License-Identifier: MIT
#include "program/kernel.h"

#include <inttypes.h>
#include <sys/param.h>

#include "driver/queue.h"
#include "program/program.h"

struct drm_rvaccel_op kernel_start_op(const struct accel_kernel *kernel, uint64_t entry,
				      const uint8_t *args)
{
	const struct elf_file *elf = &kernel->program->elf;
	const uint64_t base = accel_program_address(kernel->program);
	struct drm_rvaccel_op op = queue_op(DRM_RVACCEL_OP_START);

	op.start.args = (uintptr_t)args;
	op.start.kernel = (struct rvaccel_start){
		.entry = base + entry,
		.vmem_data = base + elf->vmem_data,
		.vmem_data_size = elf->vmem_data_size,
		.vmem_used = kernel->note.vmem_size,
		.args_size = kernel->note.args_size,
		.cluster_cores = kernel->program->device->info.cluster_cores,
	};
	if (elf->note.flags & RVACCEL_PROGRAM_EXACT_FP_FLAGS)
		op.start.kernel.flags = RVACCEL_START_EXACT_FP_FLAGS;
	return op;
}

int kernel_check_stack_size(uint64_t size)
{
	if (size > RVACCEL_MAX_STACK_SIZE)
		return fail(EINVAL, "a stack cannot have %" PRIu64 " bytes: the limit is %d", size,
			    RVACCEL_MAX_STACK_SIZE);
	return 0;
}

uint32_t kernel_stack_size(const struct accel_kernel *kernel, uint64_t chosen, uint64_t headroom,
			   uint64_t threads)
{
	const struct rvaccel_kernel_note *note = &kernel->note;
	const uint64_t frames = chosen ?: note->stack_size + headroom;

	return page_align(MIN(frames + note->block_stack_size + threads * note->thread_stack_size,
			      RVACCEL_MAX_STACK_SIZE));
}

int kernel_check_time_limit(int64_t limit)
{
	return limit < 0 ? fail(EINVAL, "the time limit %" PRId64 " is negative", limit) : 0;
}
