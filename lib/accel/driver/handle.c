// SPDX-License-Identifier: MIT
#include "driver/handle.h"

#include <string.h>

#include "base/sized.h"
#include "rvaccel_hw.h"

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

int device_query(struct accel_device *device, uint32_t type, void *answer, uint32_t size)
{
	struct drm_rvaccel_query args = { .type = type,
					  .size = size,
					  .pointer = (uintptr_t)answer };
	int ret = device_ioctl(device, DRM_IOCTL_RVACCEL_QUERY, &args);

	return ret ? device_fail(device, ret, "query the device") : 0;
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
	info->hardware_major = limits->hardware_version >> RVACCEL_VERSION_MAJOR_SHIFT;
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

int handle_init(struct accel_device *device, unsigned int index,
		const struct accel_device_options *options)
{
	struct accel_device_options chosen;
	int ret;

	*device = (struct accel_device){ .fork_count = fork_count,
					 .lock = PTHREAD_MUTEX_INITIALIZER };
	ret = options_read(&chosen, options, 0, "accel_device_options");
	if (!ret)
		ret = connect_node(device, index);
	if (ret)
		return ret;
	ret = limit_shape(&device->info, &chosen) ?: map_timelines(device);
	if (ret)
		node_close(&device->node);
	return ret;
}

void handle_fini(struct accel_device *device)
{
	node_unmap(&device->node, device->timelines, timelines_size(device));
	node_close(&device->node);
}

void device_add_child(struct accel_device *device, struct child *child,
		      void (*release)(struct child *child))
{
	child->release = release;
	device_lock(device);
	LIST_INSERT_HEAD(&device->children, child, link);
	device_unlock(device);
}

void device_remove_child(struct accel_device *device, struct child *child)
{
	device_lock(device);
	LIST_REMOVE(child, link);
	device_unlock(device);
}

void device_free_child(struct accel_device *device, struct child *child)
{
	if (device_is_inherited(device))
		return;
	device_remove_child(device, child);
	child->release(child);
}

int accel_device_describe(unsigned int index, struct accel_device_info *info)
{
	struct accel_device device = { 0 };
	int ret = null_check(info) ?: connect_node(&device, index);

	if (ret)
		return ret;
	node_close(&device.node);
	return sized_write(info, &device.info, sizeof(device.info), "accel_device_info");
}

int accel_device_get_info(const struct accel_device *device, struct accel_device_info *info)
{
	int ret = device_check(device) ?: null_check(info);

	return ret ?: sized_write(info, &device->info, sizeof(device->info), "accel_device_info");
}

unsigned int accel_device_core_count(const struct accel_device *device)
{
	return device->info.clusters * device->info.cluster_cores;
}

int accel_device_read_counters(struct accel_device *device, struct accel_counters *counters)
{
	struct drm_rvaccel_counters answer = { 0 };
	struct accel_counters ours = { 0 };
	int ret = device_check(device) ?: null_check(counters);

	if (!ret)
		ret = device_query(device, DRM_RVACCEL_QUERY_COUNTERS, &answer, sizeof(answer));
	if (ret)
		return ret;
	ours.interpreted_instructions = answer.interpreted_instructions;
	ours.translated_instructions = answer.translated_instructions;
	ours.translation_ns = answer.translation_ns;
	return sized_write(counters, &ours, sizeof(ours), "accel_counters");
}
