// SPDX-License-Identifier: MIT
#include "device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "copy.h"
#include "current.h"
#include "deadline.h"
#include "debug/debug.h"
#include "event.h"
#include "group.h"
#include "pointer.h"
#include "sequence.h"
#include "sized.h"
#include "stream.h"
#include "trace/profile.h"
#include "trace/trace.h"

/* Half for load offsets, half for programs that the library places. */
#define CODE_REGION_SIZE (2 * ACCEL_MAX_LOAD_OFFSET)

/* 32 integer and 32 floating-point registers, of two words each. */
#define CORE_REGISTER_WORDS (2 * 32 * 2)

static unsigned int fork_count;

static void count_fork(void)
{
	fork_count++;
}

static __attribute__((constructor)) void watch_for_forks(void)
{
	pthread_atfork(NULL, NULL, count_fork);
}

bool device_is_inherited(const struct accel_device *device)
{
	return device->fork_count != fork_count;
}

int device_check_usable(const struct accel_device *device)
{
	if (device_is_inherited(device))
		return fail(EBADF,
			    "the handle was opened before fork(); a child must open its own");
	/* No work signals this timeline, so only the loss of the device fails it. */
	if (__atomic_load_n(&device->timelines[RVACCEL_NO_TIMELINE].error, __ATOMIC_RELAXED))
		return device_fail_lost(device, "use the handle");
	return 0;
}

int device_ioctl(struct accel_device *device, unsigned long request, void *argument)
{
	return node_ioctl(&device->node, request, argument);
}

int device_fail(const struct accel_device *device, int result, const char *action)
{
	if (result == -EIO)
		return fail(EIO, "cannot %s: %s was reset; close the handle and open another",
			    action, device->info.node);
	if (result == -ENODEV)
		return fail(ENODEV, "cannot %s: %s was removed", action, device->info.node);
	return fail_call(result, "cannot %s", action);
}

int device_fail_lost(const struct accel_device *device, const char *action)
{
	struct drm_rvaccel_query args = { .type = DRM_RVACCEL_QUERY_STATE };
	int ret = node_ioctl(&device->node, DRM_IOCTL_RVACCEL_QUERY, &args) ?: -EIO;

	device_fail(device, ret, action);
	return ret;
}

const char *accel_version(void)
{
	return RVACCEL_VERSION;
}

int device_query(struct accel_device *device, uint32_t type, void *answer, uint32_t size)
{
	struct drm_rvaccel_query args = { .type = type,
					  .size = size,
					  .pointer = (uintptr_t)answer };
	int ret = device_ioctl(device, DRM_IOCTL_RVACCEL_QUERY, &args);

	return ret ? device_fail(device, ret, "query the device") : 0;
}

uint64_t device_read_clock(struct accel_device *device)
{
	struct drm_rvaccel_counters counters = { 0 };
	struct drm_rvaccel_query args = { .type = DRM_RVACCEL_QUERY_COUNTERS,
					  .size = sizeof(counters),
					  .pointer = (uintptr_t)&counters };

	return device_ioctl(device, DRM_IOCTL_RVACCEL_QUERY, &args) ? 0 : counters.clock_ns;
}

int device_check_clock(struct accel_device *device, const char *action)
{
	struct drm_rvaccel_counters counters = { 0 };
	int ret = device_query(device, DRM_RVACCEL_QUERY_COUNTERS, &counters, sizeof(counters));

	if (ret || counters.clock_ns)
		return ret;
	return fail(
		EOPNOTSUPP,
		"cannot %s: that needs the module of rvaccel 0.2 and hardware 1.2, or later; %s is hardware %u.%u",
		action, device->info.node, device->info.hardware_major,
		device->info.hardware_minor);
}

static void name_isa(uint32_t extensions, char *name)
{
	name = stpcpy(name, "rv64");
	for (const char *letter = "imafdqcbv"; *letter; letter++) {
		if (extensions & 1U << (*letter - 'a'))
			*name++ = *letter;
	}
}

static void describe_grids(struct accel_device_info *info)
{
	info->multiprocessors = info->clusters * info->cluster_cores;
	info->multiprocessor_cores = 1;
	info->multiprocessor_registers = CORE_REGISTER_WORDS;
	info->warp_size = ACCEL_WARP_SIZE;
	info->max_block_threads = ACCEL_MAX_BLOCK_THREADS;
	info->max_block_shared_size = info->vmem_size;
	info->max_block = ACCEL_3D(ACCEL_MAX_BLOCK_X, ACCEL_MAX_BLOCK_Y, ACCEL_MAX_BLOCK_Z);
	info->max_grid = ACCEL_3D(ACCEL_MAX_GRID_X, ACCEL_MAX_GRID_Y, ACCEL_MAX_GRID_Z);
}

/* Opens the node, and fills in limits and info. */
static int connect_node(struct accel_device *device, unsigned int index)
{
	const struct drm_rvaccel_info *limits = &device->limits;
	struct accel_device_info *info = &device->info;
	int ret = node_open(index, &device->node, info);

	if (ret)
		return ret;
	ret = device_query(device, DRM_RVACCEL_QUERY_INFO, &device->limits, sizeof(device->limits));
	if (ret) {
		node_close(&device->node);
		return ret;
	}
	name_isa(limits->isa, info->isa);
	info->memory_size = limits->memory_size;
	info->sram_size = limits->sram_size;
	info->clusters = limits->clusters;
	info->cluster_cores = limits->cluster_cores;
	info->vmem_size = limits->vmem_size;
	info->host_threads = limits->host_threads;
	info->interrupt_vectors = limits->vectors;
	info->ring_size = limits->ring_size;
	info->hardware_major = limits->hardware_version >> 16;
	info->hardware_minor = limits->hardware_version & UINT16_MAX;
	describe_grids(info);
	return 0;
}

static int limit_shape(struct accel_device_info *info, const struct accel_device_options *options)
{
	uint32_t clusters = options->clusters ?: info->clusters;
	uint32_t cores = options->cluster_cores ?: info->cluster_cores;

	if (clusters > info->clusters || cores > info->cluster_cores)
		return fail(ENODEV, "%u clusters of %u cores were asked for, but %s has %u of %u",
			    clusters, cores, info->node, info->clusters, info->cluster_cores);
	info->clusters = clusters;
	info->cluster_cores = cores;
	describe_grids(info);
	return 0;
}

static size_t timelines_size(const struct accel_device *device)
{
	return device->limits.max_timelines * sizeof(*device->timelines);
}

static int map_timelines(struct accel_device *device)
{
	void *timelines;
	int ret = node_map(&device->node, device->limits.timelines_offset, timelines_size(device),
			   false, &timelines);

	if (ret)
		return device_fail(device, ret, "map the timelines");
	device->timelines = timelines;
	return 0;
}

static int reserve_code_region(struct accel_device *device)
{
	struct address_range *region = &device->code_region;
	int ret;

	*region = (struct address_range){ .size = CODE_REGION_SIZE, .device = device };
	ret = address_reserve(&address_space, region, ACCEL_MAX_LOAD_OFFSET);
	if (!ret)
		address_pool_init(&device->code, region->start + ACCEL_MAX_LOAD_OFFSET,
				  region->start + region->size);
	return ret;
}

static void destroy(struct accel_device *device)
{
	if (device->tracer)
		trace_remove_device(device);
	unbinder_fini(&device->unbinder);
	orphans_clear(&device->orphans);
	if (device->code.end)
		address_release(&address_space, &device->code_region);
	node_unmap(&device->node, device->timelines, timelines_size(device));
	node_close(&device->node);
	free(device);
}

int accel_device_count(void)
{
	return node_count();
}

int accel_device_describe(unsigned int index, struct accel_device_info *info)
{
	struct accel_device device = { 0 };
	int ret;

	if (!info)
		return fail_null(info);
	ret = connect_node(&device, index);
	if (ret)
		return ret;
	node_close(&device.node);
	return sized_write(info, &device.info, sizeof(device.info), "accel_device_info");
}

int accel_device_open_index(unsigned int index, const struct accel_device_options *options,
			    struct accel_device **device)
{
	const int64_t start = deadline_after(0);
	struct accel_device_options chosen;
	struct accel_device *opened;
	int ret;

	if (!device)
		return fail_null(device);
	*device = NULL;
	ret = options_read(&chosen, options, 0, "accel_device_options");
	if (ret)
		return ret;
	opened = malloc(sizeof(*opened));
	if (!opened)
		return fail_memory();
	*opened = (struct accel_device){
		.fork_count = fork_count,
		.unbinder.lock = PTHREAD_MUTEX_INITIALIZER,
		.reclaim = streams_reclaim,
		.import_lock = PTHREAD_MUTEX_INITIALIZER,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.group_changed = PTHREAD_COND_INITIALIZER,
		.copier_returned = PTHREAD_COND_INITIALIZER,
	};
	printer_init(&opened->printer);
	TAILQ_INIT(&opened->spare_stamps);
	TAILQ_INIT(&opened->active_streams[false]);
	TAILQ_INIT(&opened->active_streams[true]);
	STAILQ_INIT(&opened->orphans);
	ret = connect_node(opened, index);
	if (ret) {
		free(opened);
		return ret;
	}
	ret = limit_shape(&opened->info, &chosen);
	if (!ret)
		ret = map_timelines(opened);
	if (!ret)
		ret = reserve_code_region(opened);
	if (!ret)
		ret = trace_add_device(opened);
	if (!ret)
		ret = debug_add_device(opened);
	if (!ret)
		ret = copiers_init(opened);
	if (ret) {
		destroy(opened);
		return ret;
	}
	if (opened->tracer)
		trace_past_call("accel_device_open", start);
	*device = opened;
	return 0;
}

int accel_device_open(const struct accel_device_options *options, struct accel_device **device)
{
	char trouble[ERROR_MESSAGE_SIZE];
	int count = node_count();
	int index = 0, troubled = 0;
	int ret;

	if (count < 0)
		return count;
	/* With no device at all, trying the first gives the error. */
	do {
		ret = accel_device_open_index(index, options, device);
		if (!ret)
			return 0;
		/* One that might have done says more than one of the wrong shape. */
		if (ret != -ENODEV && !troubled) {
			troubled = ret;
			snprintf(trouble, sizeof(trouble), "%s", accel_last_error());
		}
	} while (++index < count);

	if (troubled)
		return fail(-troubled, "%s", trouble);
	if (count > 1)
		return fail(ENODEV, "none of the %d devices will do: %s", count,
			    accel_last_error());
	return ret;
}

void accel_device_close(struct accel_device *device)
{
	TRACE_VOID_CALL(accel_device_close, device);
	if (!device || device_is_inherited(device) || group_is_serving_device(device) ||
	    printer_is_caller(&device->printer))
		return;
	current_forget(device);
	streams_abort_all(device);
	groups_free_all(device);
	streams_free_all(device);
	events_free_all(device);
	profiles_free_all(device);
	sequences_free_all(device);
	pointers_free_all(device);
	printer_fini(&device->printer);
	while (!LIST_EMPTY(&device->programs))
		accel_program_free(LIST_FIRST(&device->programs));
	while (!LIST_EMPTY(&device->buffers))
		accel_buffer_free(LIST_FIRST(&device->buffers));
	copiers_fini(device);
	destroy(device);
}

int accel_device_get_info(const struct accel_device *device, struct accel_device_info *info)
{
	int ret = device_check(device);

	if (ret)
		return ret;
	if (!info)
		return fail_null(info);
	return sized_write(info, &device->info, sizeof(device->info), "accel_device_info");
}

unsigned int accel_device_core_count(const struct accel_device *device)
{
	return device->info.clusters * device->info.cluster_cores;
}

int accel_device_read_counters(struct accel_device *device, struct accel_counters *counters)
{
	struct drm_rvaccel_counters answer = { 0 };
	struct accel_counters ours = { 0 };
	int ret = device_check(device);

	if (ret)
		return ret;
	if (!counters)
		return fail_null(counters);
	ret = device_query(device, DRM_RVACCEL_QUERY_COUNTERS, &answer, sizeof(answer));
	if (ret)
		return ret;
	ours.interpreted_instructions = answer.interpreted_instructions;
	ours.translated_instructions = answer.translated_instructions;
	ours.translation_ns = answer.translation_ns;
	return sized_write(counters, &ours, sizeof(ours), "accel_counters");
}
