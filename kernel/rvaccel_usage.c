// SPDX-License-Identifier: GPL-2.0
/* What each file has used, for fdinfo. Showing it neither sleeps nor touches the device. */

#include <drm/drm_print.h>

#include "rvaccel_file.h"
#include "rvaccel_prime.h"
#include "rvaccel_usage.h"

static const char *const rvaccel_regions[RVACCEL_PLACEMENT_COUNT] = {
	[DRM_RVACCEL_PLACEMENT_DEVICE] = "vram",
	[DRM_RVACCEL_PLACEMENT_HOST] = "system",
	[DRM_RVACCEL_PLACEMENT_SRAM] = "sram",
};

struct rvaccel_usage *rvaccel_usage_create(void)
{
	struct rvaccel_usage *usage = kzalloc(sizeof(*usage), RVACCEL_GFP);

	if (usage)
		kref_init(&usage->ref);
	return usage;
}

static void rvaccel_usage_release(struct kref *ref)
{
	kfree(container_of(ref, struct rvaccel_usage, ref));
}

void rvaccel_usage_put(struct rvaccel_usage *usage)
{
	kref_put(&usage->ref, rvaccel_usage_release);
}

/* Counting handles would miss the buffers that only a binding or a mapping holds. */
void rvaccel_usage_charge(struct rvaccel_usage *usage, struct rvaccel_bo *bo)
{
	kref_get(&usage->ref);
	bo->creator = usage;
	atomic64_add(bo->base.base.size, &usage->bytes[bo->placement]);
}

void rvaccel_usage_uncharge(struct rvaccel_bo *bo)
{
	atomic64_sub(bo->base.base.size, &bo->creator->bytes[bo->placement]);
	rvaccel_usage_put(bo->creator);
}

/* Adds only increases, and saturates, so that a faulty device cannot make the total fall. */
static void rvaccel_usage_add_rise(u64 *total, u64 *counted, u64 reported)
{
	if (reported <= *counted)
		return;
	if (check_add_overflow(*total, reported - *counted, total))
		*total = U64_MAX;
	*counted = reported;
}

/* Adds the time that a queue has used since the last call to its file's total. */
void rvaccel_usage_collect(struct rvaccel_queue *queue)
{
	struct rvaccel_engine_time *total = &queue->file->usage->busy;
	const struct rvaccel_queue_status *status = queue->status;

	lockdep_assert_held(&queue->file->queues.handles.xa_lock);

	rvaccel_usage_add_rise(&total->core_ns, &queue->busy.core_ns, READ_ONCE(status->core_ns));
	rvaccel_usage_add_rise(&total->dma_ns, &queue->busy.dma_ns, READ_ONCE(status->dma_ns));
}

static void rvaccel_usage_show_engines(struct drm_printer *printer, struct rvaccel_file *file)
{
	struct xarray *handles = &file->queues.handles;
	struct rvaccel_queue *queue;
	struct rvaccel_engine_time busy;
	unsigned long handle;

	xa_lock(handles);
	xa_for_each(handles, handle, queue)
		rvaccel_usage_collect(queue);
	busy = file->usage->busy;
	xa_unlock(handles);

	drm_printf(printer, "drm-engine-compute:\t%llu ns\n", busy.core_ns);
	drm_printf(printer, "drm-engine-capacity-compute:\t%u\n", rvaccel_core_count(file->rdev));
	drm_printf(printer, "drm-engine-copy:\t%llu ns\n", busy.dma_ns);
	drm_printf(printer, "drm-engine-capacity-copy:\t%u\n", file->rdev->info.host_threads);
}

/* An imported buffer counts as system memory. */
enum drm_rvaccel_placement rvaccel_usage_placement(struct drm_gem_object *gem)
{
	return rvaccel_prime_imported_pages(gem) ? DRM_RVACCEL_PLACEMENT_HOST :
						   to_rvaccel_bo(gem)->placement;
}

const char *rvaccel_usage_region(struct drm_gem_object *gem)
{
	return rvaccel_regions[rvaccel_usage_placement(gem)];
}

static void rvaccel_usage_count_handle(struct rvaccel_file *file, struct drm_gem_object *gem,
				       struct drm_memory_stats *regions)
{
	struct drm_memory_stats *stats = &regions[rvaccel_usage_placement(gem)];
	bool own = !rvaccel_prime_imported_pages(gem) && to_rvaccel_bo(gem)->creator == file->usage;

	if (own && !drm_gem_object_is_shared_for_memory_stats(gem))
		return;
	stats->shared += gem->size;
	if (own)
		stats->private -= gem->size;
}

static void rvaccel_usage_show_memory(struct drm_printer *printer, struct rvaccel_file *file)
{
	struct drm_memory_stats regions[RVACCEL_PLACEMENT_COUNT] = {};
	struct drm_gem_object *gem;
	int handle;

	/* The lock keeps each buffer that has a handle charged. */
	spin_lock(&file->drm->table_lock);
	for (u32 i = 0; i < ARRAY_SIZE(regions); i++)
		regions[i].private = atomic64_read(&file->usage->bytes[i]);
	idr_for_each_entry(&file->drm->object_idr, gem, handle)
		rvaccel_usage_count_handle(file, gem, regions);
	spin_unlock(&file->drm->table_lock);

	for (u32 i = 0; i < ARRAY_SIZE(regions); i++) {
		regions[i].resident = regions[i].private + regions[i].shared;
		drm_print_memory_stats(printer, &regions[i], DRM_GEM_OBJECT_RESIDENT,
				       rvaccel_regions[i]);
	}
}

void rvaccel_usage_show(struct drm_printer *printer, struct drm_file *drm_file)
{
	rvaccel_usage_show_engines(printer, drm_file->driver_priv);
	rvaccel_usage_show_memory(printer, drm_file->driver_priv);
}
