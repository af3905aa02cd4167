// SPDX-License-Identifier: MIT
/* Opens and closes files, answers queries, and dispatches ioctls. */
#include "emu.h"

static void file_free(struct emu_file *file)
{
	g_hash_table_unref(file->queues);
	g_hash_table_unref(file->buffers);
	emu_memory_put(file->timelines);
	g_hash_table_unref(file->mappable);
	pthread_cond_destroy(&file->progressed);
	g_free(file);
}

int emu_file_open(struct emu_device *device, struct emu_file **file)
{
	struct emu_file *opened = g_new0(struct emu_file, 1);
	int ret;

	opened->device = device;
	pthread_cond_init(&opened->progressed, NULL);
	opened->buffers = g_hash_table_new_full(NULL, NULL, NULL, emu_memory_put);
	opened->mappable = g_hash_table_new(NULL, NULL);
	opened->queues = g_hash_table_new(NULL, NULL);

	pthread_mutex_lock(&device->lock);
	opened->timelines = emu_memory_new(opened,
					   RVACCEL_FILE_TIMELINES * sizeof(struct rvaccel_timeline),
					   DRM_RVACCEL_PLACEMENT_HOST);
	ret = opened->timelines ? emu_vm_create(opened) : -ENOMEM;
	if (ret)
		file_free(opened);
	else
		*file = opened;
	pthread_mutex_unlock(&device->lock);

	if (ret == -ENOSPC)
		return emu_fail(ENOSPC, "a device has at most %u handles open", RVACCEL_MAX_SPACES);
	return ret ? emu_fail(-ret, "cannot open the emulated device: %s", g_strerror(-ret)) : 0;
}

/* libaccel has already unmapped all of the file's memory. */
void emu_file_close(void *opaque)
{
	struct emu_file *file = opaque;
	struct emu_device *device = file->device;

	pthread_mutex_lock(&device->lock);
	emu_queues_destroy_all(file);
	emu_vm_destroy(file);
	file_free(file);
	pthread_mutex_unlock(&device->lock);
}

static uint32_t core_count(const struct emu_device *device)
{
	return device->config.clusters * device->config.cluster_cores;
}

static int answer(struct drm_rvaccel_query *args, const void *bytes, uint32_t size)
{
	if (args->size)
		memcpy(memset((void *)(uintptr_t)args->pointer, 0, args->size), bytes,
		       MIN(args->size, size));
	args->size = size;
	return 0;
}

static int query_info(const struct emu_file *file, struct drm_rvaccel_query *args)
{
	const struct model_config *config = &file->device->config;
	struct model *model = file->device->model;
	const struct drm_rvaccel_info info = {
		.memory_size = config->dram_size,
		.timelines_offset = bus_address(file->timelines->pointer),
		.max_user_copy = RVACCEL_MAX_USER_COPY,
		.hardware_version = model_read(model, RVACCEL_REG_VERSION),
		.isa = model_read(model, RVACCEL_REG_ISA),
		.clusters = config->clusters,
		.cluster_cores = config->cluster_cores,
		.vmem_size = model_read(model, RVACCEL_REG_VMEM_SIZE),
		.ring_size = config->ring_size,
		.vectors = model_read(model, RVACCEL_REG_VECTOR_COUNT),
		.host_threads = config->threads,
		.max_queues = RVACCEL_FILE_QUEUES,
		.max_timelines = RVACCEL_FILE_TIMELINES,
		.sram_size = model_read(model, RVACCEL_REG_SRAM_SIZE),
	};

	return answer(args, &info, sizeof(info));
}

static int query_state(const struct emu_device *device, struct drm_rvaccel_query *args)
{
	const struct drm_rvaccel_state state = {
		.memory_free = device->memory_free[DRM_RVACCEL_PLACEMENT_DEVICE],
		.queues = device->queue_count,
		.sram_free = device->memory_free[DRM_RVACCEL_PLACEMENT_SRAM],
		.memory_unbinds = device->unbinds[DRM_RVACCEL_PLACEMENT_DEVICE],
		.host_unbinds = device->unbinds[DRM_RVACCEL_PLACEMENT_HOST],
		.sram_unbinds = device->unbinds[DRM_RVACCEL_PLACEMENT_SRAM],
	};

	return answer(args, &state, sizeof(state));
}

static int query_counters(struct model *model, struct drm_rvaccel_query *args,
			  enum rvaccel_counter first, uint32_t count)
{
	uint64_t values[RVACCEL_MAX_CORES];

	for (uint32_t i = 0; i < count; i++) {
		values[i] = model_read(model, RVACCEL_REG_COUNTER_LO(first + i));
		values[i] |= (uint64_t)model_read(model, RVACCEL_REG_COUNTER_HI(first + i)) << 32;
	}
	return answer(args, values, count * sizeof(values[0]));
}

static int query(struct emu_file *file, struct drm_rvaccel_query *args)
{
	const struct emu_device *device = file->device;

	switch ((enum drm_rvaccel_query_type)args->type) {
	case DRM_RVACCEL_QUERY_INFO:
		return query_info(file, args);
	case DRM_RVACCEL_QUERY_STATE:
		return query_state(device, args);
	case DRM_RVACCEL_QUERY_COUNTERS:
		return query_counters(device->model, args, 0, RVACCEL_QUERY_COUNTER_COUNT);
	case DRM_RVACCEL_QUERY_CORE_TIMES:
		return query_counters(device->model, args, RVACCEL_COUNTER_CORE_NS,
				      core_count(device));
	}
	return -EINVAL;
}

static int dispatch(struct emu_file *file, unsigned long request, void *argument)
{
	switch (request) {
	case DRM_IOCTL_RVACCEL_QUERY:
		return query(file, argument);
	case DRM_IOCTL_RVACCEL_BO_CREATE:
		return emu_buffer_create(file, argument);
	case DRM_IOCTL_RVACCEL_BO_MMAP_OFFSET:
		return emu_buffer_mmap_offset(file, argument);
	case DRM_IOCTL_GEM_CLOSE:
		return emu_buffer_close(file, argument);
	case DRM_IOCTL_RVACCEL_VM_BIND:
		return emu_vm_bind(file, argument);
	case DRM_IOCTL_RVACCEL_VM_UNBIND:
		return emu_vm_unbind(file, argument);
	case DRM_IOCTL_RVACCEL_TIMELINE_CREATE:
		return emu_timeline_create(file, argument);
	case DRM_IOCTL_RVACCEL_TIMELINE_DESTROY:
		return emu_timeline_destroy(file, argument);
	case DRM_IOCTL_RVACCEL_TIMELINE_SIGNAL:
		return emu_timeline_signal(file, argument);
	case DRM_IOCTL_RVACCEL_TIMELINE_WAIT:
		return emu_timeline_wait(file, argument);
	case DRM_IOCTL_RVACCEL_QUEUE_CREATE:
		return emu_queue_create(file, argument);
	case DRM_IOCTL_RVACCEL_QUEUE_DESTROY:
		return emu_queue_destroy(file, argument);
	case DRM_IOCTL_RVACCEL_QUEUE_SUBMIT:
		return emu_queue_submit(file, argument);
	case DRM_IOCTL_RVACCEL_QUEUE_ABORT:
		return emu_queue_abort(file, argument);
	case DRM_IOCTL_RVACCEL_QUEUE_RECOVER:
		return emu_queue_recover(file, argument);
	case DRM_IOCTL_RVACCEL_READ_EVENTS:
		return emu_read_events(file, argument);
	case DRM_IOCTL_RVACCEL_CORE_RESUME:
		return emu_core_resume(file, argument);
	default:
		return -EOPNOTSUPP;
	}
}

int emu_file_ioctl(void *opaque, unsigned long request, void *argument)
{
	struct emu_file *file = opaque;
	struct emu_device *device = file->device;
	int ret;

	pthread_mutex_lock(&device->lock);
	/* The caller may have seen work end before this call, and the call itself may end work. */
	emu_finish_unbinds(device);
	ret = rvaccel_check_args(request, argument, core_count(device)) ?:
		      dispatch(file, request, argument);
	emu_finish_unbinds(device);
	pthread_mutex_unlock(&device->lock);
	return ret;
}
