// SPDX-License-Identifier: MIT
/* What stands for an open file: its life, its queries, and the way in for its ioctls. */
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
	ret = opened->timelines ? emu_space_create(opened) : -ENOMEM;
	if (ret)
		file_free(opened);
	else
		*file = opened;
	pthread_mutex_unlock(&device->lock);

	if (ret == -ENOSPC)
		return emu_fail(ENOSPC, "a device has at most %u handles open", RVACCEL_MAX_SPACES);
	return ret ? emu_fail(-ret, "cannot open the emulated device: %s", g_strerror(-ret)) : 0;
}

/* Its mappings are gone. */
void emu_file_close(void *opaque)
{
	struct emu_file *file = opaque;
	struct emu_device *device = file->device;

	pthread_mutex_lock(&device->lock);
	emu_queues_destroy_all(file);
	emu_space_destroy(file);
	file_free(file);
	pthread_mutex_unlock(&device->lock);
}

/* A handle that is not zero, not in the table, and not soon given again. */
uint32_t emu_file_new_handle(struct emu_file *file, GHashTable *table)
{
	do
		file->last_handle++;
	while (!file->last_handle ||
	       g_hash_table_contains(table, GUINT_TO_POINTER(file->last_handle)));
	return file->last_handle;
}

static struct drm_rvaccel_info read_info(const struct emu_file *file)
{
	const struct model_config *config = &file->device->config;
	struct model *model = file->device->model;

	return (struct drm_rvaccel_info){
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
}

static uint64_t read_counter(struct model *model, enum rvaccel_counter counter)
{
	const uint32_t low = model_read(model, RVACCEL_REG_COUNTER_LO(counter));

	return (uint64_t)model_read(model, RVACCEL_REG_COUNTER_HI(counter)) << 32 | low;
}

static struct drm_rvaccel_counters read_counters(struct model *model)
{
	return (struct drm_rvaccel_counters){
		.interpreted_instructions =
			read_counter(model, RVACCEL_COUNTER_INTERPRETED_INSTRUCTIONS),
		.translated_instructions =
			read_counter(model, RVACCEL_COUNTER_TRANSLATED_INSTRUCTIONS),
		.translation_ns = read_counter(model, RVACCEL_COUNTER_TRANSLATION_NS),
		.clock_ns = read_counter(model, RVACCEL_COUNTER_CLOCK_NS),
	};
}

static int answer(struct drm_rvaccel_query *args, const void *bytes, uint32_t size)
{
	if (args->size)
		memcpy((void *)(uintptr_t)args->pointer, bytes, MIN(args->size, size));
	args->size = size;
	return 0;
}

static int query(struct emu_file *file, struct drm_rvaccel_query *args)
{
	const struct emu_device *device = file->device;

	if (args->type == DRM_RVACCEL_QUERY_INFO) {
		const struct drm_rvaccel_info info = read_info(file);

		return answer(args, &info, sizeof(info));
	}
	if (args->type == DRM_RVACCEL_QUERY_STATE) {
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
	if (args->type == DRM_RVACCEL_QUERY_COUNTERS) {
		const struct drm_rvaccel_counters counters = read_counters(device->model);

		return answer(args, &counters, sizeof(counters));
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
		return emu_space_bind(file, argument);
	case DRM_IOCTL_RVACCEL_VM_UNBIND:
		return emu_space_unbind(file, argument);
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
	/* Before, since the caller may have seen work end. After, since the call may have ended it. */
	emu_finish_unbinds(device);
	ret = dispatch(file, request, argument);
	emu_finish_unbinds(device);
	pthread_mutex_unlock(&device->lock);
	return ret;
}
