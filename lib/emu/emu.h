/* SPDX-License-Identifier: MIT */
/*
 * The driver's ioctls, served by a device model in this process.
 *
 * A bus address is a pointer. Each device has one lock for all that is declared here, and a
 * function's caller holds that lock unless a comment says otherwise. Arguments pass the driver's
 * own checks, but their pointers are trusted, since only libaccel calls in.
 */
#ifndef ACCEL_EMU_H
#define ACCEL_EMU_H

#include <pthread.h>

#include "model.h"
#include "shared/rvaccel_op.h"
#include "shared/rvaccel_page_table.h"

extern void (*emu_set_error)(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define emu_fail(code, ...) (emu_set_error(__VA_ARGS__), -(code))

/* Once created, a device lasts as long as the process, and so do its translations. */
struct emu_device {
	struct model_config config;
	struct model *model;
	unsigned int users; /* open files, under module.c's lock; with none it has no threads */
	pthread_t interrupt_thread;

	/* The model raises interrupts with its own lock held, so this lock is the innermost. */
	pthread_mutex_t interrupt_lock;
	pthread_cond_t interrupt_raised;
	uint64_t interrupt_count;
	bool stopping; /* the interrupt thread is to end; under the lock below */

	pthread_mutex_t lock;
	struct rvaccel_command *commands;
	uint32_t command_count;
	uint64_t memory_free[RVACCEL_PLACEMENT_COUNT];
	struct drm_rvaccel_unbinds unbinds[RVACCEL_PLACEMENT_COUNT];
	struct emu_arena *arenas[RVACCEL_PLACEMENT_COUNT];
	GQueue unbinding_files;
	struct emu_file *files[RVACCEL_MAX_SPACES];
	struct emu_queue *queues[RVACCEL_MAX_QUEUES];
	uint32_t queue_count;
	uint32_t virtual_cores;
};

/* Pages that the program and the device share. Handles, bindings and mappings hold references. */
struct emu_memory {
	struct emu_file *file;
	enum drm_rvaccel_placement placement;
	void *pointer; /* also its offset for mapping */
	uint64_t size;
	struct emu_arena *arena;
};

struct emu_file {
	struct emu_device *device;
	uint16_t space;
	uint32_t last_handle;
	pthread_cond_t progressed; /* a timeline or a queue that was watched has moved */

	GHashTable *buffers; /* by handle */
	GHashTable *mappable; /* all its memory, by pointer; holds no references */

	struct rvaccel_page_table tables;
	GTree *bindings;
	GTree *unbinds; /* the bindings that are being unbound, by the point that each waits for */

	struct emu_memory *timelines;
	bool timeline_live[RVACCEL_FILE_TIMELINES];
	uint32_t timeline_generation[RVACCEL_FILE_TIMELINES]; /* rises when a slot is reused */
	uint32_t last_timeline;

	GHashTable *queues; /* by handle */
	uint32_t cores; /* of all its queues */
};

/* Its handle holds a reference, and so does each call that drops the lock. */
struct emu_queue {
	struct emu_file *file;
	uint32_t handle;
	uint16_t id;
	uint32_t cores;
	bool destroyed;
	struct emu_memory *mailboxes;
	struct rvaccel_queue_status *status;

	struct rvaccel_descriptor *ring;
	struct rvaccel_segment *segments; /* for each slot, the user memory of its copy */
	uint64_t filled;
	uint64_t *last_use; /* for each timeline, the end of its last descriptor in the ring */

	pthread_cond_t event_posted;
	struct rvaccel_event *events;
	uint32_t event_tail;
};

#define EVENT_COUNT 256

static inline uint64_t bus_address(const void *pointer)
{
	return (uintptr_t)pointer;
}

/* Zeroed, and aligned as the device wants its rings. Free it with g_aligned_free(). */
static inline void *shared_alloc(size_t count, size_t size)
{
	return g_aligned_alloc0(count, size, 64);
}

static inline void *array_at(const struct drm_rvaccel_array *array, uint32_t index)
{
	return (void *)(uintptr_t)(array->pointer + (uint64_t)index * array->stride);
}

/* An element that is longer than the size that emu knows must end in zeroes. */
static inline int check_element(const struct drm_rvaccel_array *array, uint32_t index, size_t size)
{
	for (const uint8_t *element = array_at(array, index); size < array->stride; size++) {
		if (element[size])
			return -E2BIG;
	}
	return 0;
}

static inline bool emu_queue_has_events(const struct emu_queue *queue)
{
	return __atomic_load_n(&queue->status->event_head, __ATOMIC_ACQUIRE) != queue->event_tail;
}

/* config.c */
int emu_config_parse(const char *text, GArray **configs);

/* device.c: the first three are called without the lock. */
int emu_device_create(const struct model_config *config, struct emu_device **device);
void emu_device_raise_interrupt(void *opaque, uint32_t vector);
uint64_t emu_device_await_interrupt(struct emu_device *device, uint64_t seen);
void emu_device_take_notifications(struct emu_device *device);
int emu_device_run(struct emu_device *device, const struct rvaccel_command *command);
void emu_device_flush_writes(struct emu_device *device);
bool emu_device_watch(const __u64 *counter, __u64 *wake_at, uint64_t value);
int emu_device_sleep(struct emu_device *device, pthread_cond_t *condition, int64_t deadline);

/* threads.c: the caller holds module.c's lock, and not the device's. */
int emu_threads_get(struct emu_device *device);
void emu_threads_put(struct emu_device *device);

/* file.c: these take the lock themselves. */
int emu_file_open(struct emu_device *device, struct emu_file **file);
void emu_file_close(void *opaque);
int emu_file_ioctl(void *opaque, unsigned long request, void *argument);

/* arena.c */
/* Reserves inaccessible addresses, aligned for large pages. Returns NULL if that fails. */
uint8_t *emu_memory_reserve(uint64_t size);
/* With a size of zero, it starts empty and grows as it is used. */
struct emu_arena *emu_arena_new(uint8_t *start, uint64_t size);
/* Pages of zeroes, or NULL if there is no room. */
uint8_t *emu_arena_alloc(struct emu_arena *arena, uint64_t size);
void emu_arena_free(struct emu_arena *arena, uint8_t *start, uint64_t size);

/* memory.c: the first two take the lock themselves. */
int emu_memory_map(void *opaque, uint64_t offset, size_t size, bool writable, void **pointer);
void emu_memory_unmap(void *opaque, const void *pointer, size_t size);
struct emu_memory *emu_memory_new(struct emu_file *file, uint64_t size,
				  enum drm_rvaccel_placement placement);
void emu_memory_put(void *memory);
uint32_t emu_new_handle(struct emu_file *file, GHashTable *table);
int emu_buffer_create(struct emu_file *file, struct drm_rvaccel_bo_create *args);
int emu_buffer_mmap_offset(struct emu_file *file, struct drm_rvaccel_bo_mmap_offset *args);
int emu_buffer_close(struct emu_file *file, const struct drm_gem_close *args);

/* vm.c */
int emu_vm_create(struct emu_file *file);
void emu_vm_destroy(struct emu_file *file);
int emu_vm_bind(struct emu_file *file, const struct drm_rvaccel_vm_bind *args);
int emu_vm_unbind(struct emu_file *file, const struct drm_rvaccel_vm_unbind *args);
void emu_finish_unbinds(struct emu_device *device);

/* timeline.c */
bool emu_timeline_is_live(const struct emu_file *file, uint32_t index);
bool emu_timeline_is_abandoned(struct emu_file *file, uint32_t index);
bool emu_timeline_watch(struct emu_file *file, const struct drm_rvaccel_point *point);
int emu_timeline_check_points(const struct emu_file *file, const struct drm_rvaccel_array *points);
int emu_timeline_create(struct emu_file *file, struct drm_rvaccel_timeline *args);
int emu_timeline_destroy(struct emu_file *file, const struct drm_rvaccel_timeline *args);
int emu_timeline_signal(struct emu_file *file, const struct drm_rvaccel_timeline_signal *args);
int emu_timeline_wait(struct emu_file *file, struct drm_rvaccel_timeline_wait *args);

/* queue.c */
struct emu_queue *emu_queue_find(struct emu_file *file, uint32_t handle);
void emu_queue_put(struct emu_queue *queue);
bool emu_queue_watch(struct emu_queue *queue, uint64_t position);
void emu_queues_destroy_all(struct emu_file *file);
int emu_queue_create(struct emu_file *file, struct drm_rvaccel_queue_create *args);
int emu_queue_destroy(struct emu_file *file, const struct drm_rvaccel_queue *args);
int emu_queue_abort(struct emu_file *file, const struct drm_rvaccel_queue *args);
int emu_queue_recover(struct emu_file *file, struct drm_rvaccel_queue_recover *args);
int emu_core_resume(struct emu_file *file, const struct drm_rvaccel_core_resume *args);
int emu_read_events(struct emu_file *file, struct drm_rvaccel_read_events *args);

/* submit.c */
int emu_queue_submit(struct emu_file *file, struct drm_rvaccel_queue_submit *args);

#endif
