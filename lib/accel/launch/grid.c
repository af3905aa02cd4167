// SPDX-License-Identifier: MIT
/* Grid launches. */
#include <string.h>
#include <sys/param.h>

#include "base/sized.h"
#include "driver/hooks.h"
#include "launch/arguments.h"
#include "profile/profile.h"
#include "program/kernel.h"
#include "program/program.h"
#include "program/shape.h"
#include "work/stream.h"

/* Each thread of a block may need a stack of its own, so this is less than a group's. */
#define THREAD_STACK_HEADROOM (UINT64_C(8) << 10)

_Static_assert(RVACCEL_MAX_PARAMS_SIZE + sizeof(struct rvaccel_grid) <= RVACCEL_MAX_ARGS_SIZE,
	       "the grid follows the parameters");

size_t accel_kernel_shared_size(const struct accel_kernel *kernel)
{
	return align_up(kernel->note.grid_vmem_size, RVACCEL_SHARED_ALIGNMENT);
}

int accel_kernel_set_cache_preference(struct accel_kernel *kernel,
				      enum accel_cache_preference preference)
{
	if (!kernel)
		return fail_null(kernel);
	if ((unsigned int)preference > ACCEL_PREFER_EQUAL)
		return fail(EINVAL, "there is no cache preference %d", preference);
	kernel->cache_preference = preference;
	return 0;
}

enum accel_cache_preference accel_kernel_cache_preference(const struct accel_kernel *kernel)
{
	return kernel->cache_preference;
}

static int check(const struct accel_kernel *kernel, const struct accel_launch_config *config,
		 struct accel_launch_config *chosen, struct rvaccel_grid *grid)
{
	const struct accel_device *device = kernel ? kernel->program->device : NULL;
	const size_t vmem_size = device ? device->limits.vmem_size : RVACCEL_VMEM_SIZE;
	const size_t static_size = kernel ? accel_kernel_shared_size(kernel) : 0;
	int ret;

	if (!config)
		return fail(EINVAL, "the launch's configuration is NULL");
	ret = options_read(chosen, config, ACCEL_LAUNCH_WAIT, "accel_launch_config");
	if (!ret)
		ret = shape_from_config(chosen, device ? accel_device_core_count(device) : 1, grid);
	if (ret)
		return ret;
	if (!range_fits(static_size, chosen->shared_size, vmem_size))
		return fail(
			EINVAL,
			"%zu bytes of dynamic and %zu of static shared memory are more than the limit of %zu",
			chosen->shared_size, static_size, vmem_size);
	if (kernel && !kernel->note.grid_entry)
		return fail(EINVAL, "kernel '%s' can only be started on a group", kernel->name);
	grid->dynamic_shared_size = chosen->shared_size;
	return kernel_check_stack_size(chosen->stack_size);
}

int accel_launch_check(const struct accel_kernel *kernel, const struct accel_launch_config *config)
{
	struct accel_launch_config chosen;
	struct rvaccel_grid grid;

	return check(kernel, config, &chosen, &grid);
}

static unsigned int cores_for(const struct pending *launch)
{
	return MIN(accel_device_core_count(launch->kernel->program->device),
		   shape_block_count(&launch->grid));
}

static int submit(const struct accel_launch_config *config, const struct pending *launch,
		  struct recording *recording, uint8_t *args)
{
	struct accel_stream *stream = config->stream;
	const struct accel_kernel *kernel = launch->kernel;
	const size_t grid_offset = align_up(kernel->note.args_size, sizeof(uint64_t));
	struct drm_rvaccel_op op = kernel_start_op(kernel, kernel->note.grid_entry, args);
	struct rvaccel_start *start = &op.start.kernel;
	int ret = 0;

	memset(args + kernel->note.args_size, 0, grid_offset - kernel->note.args_size);
	memcpy(args + grid_offset, &launch->grid, sizeof(launch->grid));
	start->args_size = grid_offset + sizeof(launch->grid);
	start->vmem_used = kernel->note.grid_vmem_size;
	start->flags |= RVACCEL_START_INDEPENDENT;
	start->time_limit = stream->options.time_limit;
	start->cores = cores_for(launch);
	start->core_stacks = kernel->note.flags & RVACCEL_KERNEL_ONE_STACK ?
				     1 :
				     shape_block_threads(&launch->grid);
	start->stack_size = kernel_stack_size(kernel, config->stack_size, THREAD_STACK_HEADROOM,
					      shape_block_threads(&launch->grid));
	start->profile = recording_address(recording);

	if (!(kernel->program->elf.note.flags & RVACCEL_PROGRAM_SILENT))
		ret = stream_start_reader(stream);
	/* Blocks that each have a core may wait for one another. */
	if (!ret)
		ret = stacks_reserve(stream, start,
				     start->cores == shape_block_count(&launch->grid));
	if (ret)
		return ret;
	CALL_HOOKS(stream->device, describe_start, &stream->queue, kernel, start->cores,
		   &launch->grid, recording);
	ret = stream_submit_pending(stream, &op, launch);
	if (ret)
		return device_fail(stream->device, ret, "launch the kernel");
	if (recording) {
		device_lock(stream->device);
		profile_adopt(config->profile, recording, start->cores, stream->queue.last);
		device_unlock(stream->device);
	}
	return 0;
}

static int submit_in_order(const struct accel_launch_config *config, const struct pending *launch,
			   struct recording *recording, uint8_t *args)
{
	int ret = stream_begin(config->stream);

	if (ret)
		return ret;
	ret = submit(config, launch, recording, args);
	if (!ret && config->flags & ACCEL_LAUNCH_WAIT)
		return stream_wait_until(config->stream, stream_end_at(config->stream),
					 DRM_RVACCEL_NO_DEADLINE);
	stream_end(config->stream);
	return ret;
}

int accel_launch(const struct accel_kernel *kernel, const struct accel_launch_config *config,
		 const struct accel_arg *args, size_t count)
{
	TRACE_CALL(accel_launch, kernel, config, args, count);
	uint8_t block[RVACCEL_MAX_ARGS_SIZE];
	struct pending launch = { .kernel = kernel };
	struct recording *recording = NULL;
	struct accel_launch_config chosen;
	int ret;

	if (!kernel)
		return fail_null(kernel);
	ret = device_check_usable(kernel->program->device) ?:
		      check(kernel, config, &chosen, &launch.grid);
	if (!ret)
		ret = arguments_pack(kernel, cores_for(&launch), args, count, block);
	if (!ret)
		ret = stream_resolve(kernel->program->device, &chosen.stream);
	if (!ret && chosen.profile)
		ret = profile_begin(chosen.profile, kernel, cores_for(&launch), &recording);
	if (!ret)
		ret = submit_in_order(&chosen, &launch, recording, block);
	recording_put(recording);
	return ret;
}
