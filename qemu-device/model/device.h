/* SPDX-License-Identifier: MIT */
/*
 * The model's insides.
 *
 * One lock guards everything, and functions expect it unless they take a worker. A worker drops it
 * only for a task's turn. The control thread runs commands, and alone creates and frees objects.
 *
 * Pointers into the host's memory can be revoked, by a caller that holds the very lock that the
 * host's map() needs. So map() is never called with our lock, and a worker counts as stopped while
 * it is in there. If it was asked to stop meanwhile, its turn ends with RV_ERROR_RETRY and
 * touches nothing more. Every turn can be repeated from its task's plain data.
 */
#ifndef RVACCEL_DEVICE_H
#define RVACCEL_DEVICE_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "inspect.h"
#include "model.h"
#include "progress.h"
#include "runqueue.h"

#define ADDRESS_LIMIT (1ULL << RVACCEL_ADDRESS_BITS)
#define ACCESS_READ_WRITE (RVACCEL_ACCESS_READ | RVACCEL_ACCESS_WRITE)
#define DEVICE_VERSION \
	(RVACCEL_VERSION_MAJOR << RVACCEL_VERSION_MAJOR_SHIFT | RVACCEL_VERSION_MINOR)
#define TIME_SLICE_NS 1000000

#define NOTIFY_SOURCES (RVACCEL_NOTIFY_COMMANDS + 1)
#define WAITER_BUCKETS 256
#define BUS_CACHE_SIZE 16
#define RECENT_RANGES 8

#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

/* A pointer to a member of a queue's status, which may lie across two pages. */
#define STATUS_FIELD(queue, member)                                    \
	((__typeof__(((struct rvaccel_queue_status *)NULL)->member) *) \
		 window_at(&(queue)->status, offsetof(struct rvaccel_queue_status, member)))

/* A ring or array in the host's memory. It is usable under the lock or in a turn. */
struct window {
	uint64_t address;
	uint64_t size;
	uint32_t access;
	bool stale;
	uint8_t **pages; /* NULL while closed */
	LIST_ENTRY(window) link;
};

struct timer {
	struct queue *queue; /* NULL unless it is running */
	void (*expire)(struct queue *queue);
	uint64_t deadline; /* while the queue is stopped, the time left; it is then in no list */
	TAILQ_ENTRY(timer) link;
};

struct timers {
	TAILQ_HEAD(timer_list, timer) running; /* by deadline */
	uint64_t next_run; /* when the control thread will look; no deadline is earlier */
	uint64_t paused_at;
	uint64_t paused_ns; /* in all pauses that have ended */
};

struct space {
	struct model *model;
	uint64_t page_table;
	struct window timelines;
	uint32_t timeline_count;
	uint32_t queue_count;
	LIST_HEAD(, queue) waiters[WAITER_BUCKETS];

	struct share share;
	struct runqueue queues;
	uint32_t running; /* turns under way */
	bool held; /* no turn may begin */

	uint64_t bus_epoch;
	uint64_t generation; /* rises when cores must forget what they cached; never zero */
	pthread_mutex_t cache_lock; /* for the next two, which turns share; innermost */
	GTree *ranges;
	GArray *code;
};

enum {
	REGISTER_RA = 1,
	REGISTER_SP = 2,
	REGISTER_GP = 3,
	REGISTER_TP = 4,
	REGISTER_A0 = 10
};

/* Translations that a mover has used in one direction. */
struct recent_ranges {
	uint32_t current;
	uint32_t victim;
	struct rv_range ranges[RECENT_RANGES];
};

/*
 * What moving bytes needs, and what it has cached: good while the space's generation lasts. A
 * function that takes one and returns false has set its fault, or else must be called again in a
 * later turn.
 */
struct mover {
	struct worker *worker;
	struct space *space;
	struct rv_range vmem; /* empty unless it works for a core */
	struct rvaccel_traffic *traffic; /* where to count what it moves, or NULL */
	uint64_t effort; /* since it last asked whether it may continue */
	struct rvaccel_fault fault;
	struct recent_ranges sources;
	struct recent_ranges destinations;
};

/* A virtual core. During its turn, all but progress.state belongs to the worker. */
struct core {
	struct task task;
	struct core_progress progress;
	uint32_t index;
	uint32_t physical;
	uint32_t vector;
	uint8_t *vmem;
	struct channel *channels[RVACCEL_DMA_CHANNELS]; /* each NULL until it is first opened */

	struct worker *worker;
	struct mover mover;
	struct rv_context *context; /* NULL until its first turn */
	uint64_t generation; /* the space's when the context was last flushed, or zero */
	uint32_t stacks_reached; /* it has cached no stack from this one on */
	struct rv_stop stop;
	struct profiler profiler;
	uint8_t text_size;
	uint8_t text[RVACCEL_EVENT_TEXT_SIZE];
};

struct queue {
	struct model *model;
	struct space *space;
	uint32_t index;
	uint32_t priority;
	uint32_t event_count;
	struct window ring;
	struct window events;
	struct window status;
	struct window mailboxes;
	struct queue_progress progress;
	bool stopped; /* no turn may begin, and its timers stand still */
	bool restored;
	bool owes_notice; /* of an event that raised no interrupt */

	struct share share;
	TAILQ_HEAD(, task) tasks;
	uint32_t running; /* turns under way */
	struct task ring_task;
	struct task dma_task;
	struct debugger *debugger; /* NULL until a kernel has a debug block */

	bool waiting;
	LIST_ENTRY(queue) waiter_link;
	struct timer kernel_timer; /* for a start's time limit, or a sequence's */

	uint8_t *vmem;
	uint32_t core_count;
	struct core cores[];
};

/* One kind of descriptor. A new kind needs one of these and a line in queue.c's table. */
struct descriptor_kind {
	size_t size; /* of its member of the union; the rest must be zero */
	/* Starts the queue's descriptor, or returns false if it is malformed. Optional. */
	bool (*begin)(struct queue *queue);
	/* Makes the fault that is due, if any, in a descriptor that has just begun. Optional. */
	void (*inject)(struct queue *queue);
	/* Asked between the queue's turns. It may fail the queue instead. Optional. */
	bool (*is_done)(struct queue *queue);
	/* Stops waiting for anything, because the queue has failed. Optional. */
	void (*cancel)(struct queue *queue);
};

struct worker {
	struct model *model;
	pthread_t thread;
	struct task *task; /* during a turn */
	atomic_bool stop; /* end the turn soon, and broadcast the model's changed */
	bool uses_memory; /* in a turn, and not in the host's map() */
	bool interrupted; /* the turn may hold revoked pointers */
	bool left_work; /* other tasks were runnable, and no worker was woken for them */
	uint64_t deadline;
	uint32_t lookup_effort; /* since the deadline was last checked for lookups */

	uint64_t bus_epoch;
	uint32_t bus_victim;
	struct rv_range bus_cache[BUS_CACHE_SIZE];
};

struct worker_pool {
	struct worker *workers;
	uint32_t count;
	pthread_cond_t wake;
	uint64_t backlog_since; /* zero unless the last task taken left others behind */
	bool polling;
	atomic_bool poll_woken;
	uint32_t poll_skips; /* times to sleep at once before polling again */
	uint32_t poll_backoff;
};

struct notify_list {
	uint32_t first;
	uint32_t count;
	bool silent; /* its interrupt was dropped, by injection */
	uint16_t sources[NOTIFY_SOURCES];
	bool listed[NOTIFY_SOURCES];
};

struct command_ring {
	uint64_t address;
	struct window window;
	uint32_t doorbell;
	uint32_t completed;
	bool active; /* command has been read and has not completed */
	struct rvaccel_command command;
};

/* The state port's operation. While it is pending, it is the control thread's. */
struct state_job {
	uint32_t control;
	uint64_t pages;
	uint64_t room; /* bytes in those pages */
	uint64_t moved;
	uint8_t *head; /* of the area; NULL until it is needed */
	bool waits; /* for a turn to end */
	bool was_stopped;
};

struct state_port {
	uint64_t pages;
	uint32_t page_count;
	enum rvaccel_command_result result;
	struct state_job job;
};

struct model {
	struct model_config config;
	struct model_host host;
	struct rv_engine *engine;

	pthread_mutex_t lock;
	pthread_cond_t changed; /* for the control thread, and callers that wait for turns to end */
	pthread_t control_thread;
	bool has_control_thread;

	/* No turn begins unless the status is just "enabled" and the eight after it are clear. */
	uint32_t status;
	bool paused;
	bool wedged;
	bool vanished;
	bool exiting;
	bool windows_stale;
	bool code_full;
	bool translations_full;
	uint32_t quiescers;

	uint32_t vector_count;
	uint32_t counter_high[RVACCEL_COUNTER_COUNT];
	struct notify_list *notify_lists;
	struct command_ring commands;
	struct state_port state;
	struct model_injection injections[RVACCEL_INJECT_END];

	struct space *spaces[RVACCEL_MAX_SPACES];
	struct queue *queues[RVACCEL_MAX_QUEUES];
	uint32_t virtual_cores;
	uint32_t next_physical_core;
	uint64_t core_ns[RVACCEL_MAX_CORES];
	LIST_HEAD(, window) windows;
	struct timers timers;
	uint64_t bus_epoch; /* rises with each revocation */
	uint64_t pause_epoch; /* rises with each pause, and each end of one */
	atomic_size_t code_bytes;

	struct runqueue runnable_spaces;
	struct worker_pool pool;
	uint32_t running; /* turns under way */
};

static inline bool range_holds(const struct rv_range *range, uint64_t address)
{
	return address - range->start < range->size;
}

/* Bytes from an address that the range holds to its end. */
static inline uint64_t range_left(const struct rv_range *range, uint64_t address)
{
	return range->size - (address - range->start);
}

static inline uint8_t *range_pointer(const struct rv_range *range, uint64_t address)
{
	return range->host + (address - range->start);
}

/*
 * Cuts a range down to what it shares with size bytes at from, and moves those bytes to the address
 * to. Both must hold the address inside.
 */
static inline void range_rebase(struct rv_range *range, uint64_t inside, uint64_t from,
				uint64_t size, uint64_t to)
{
	uint64_t before = MIN(inside - range->start, inside - from);
	uint64_t after = MIN(range_left(range, inside), size - (inside - from));

	range->host = range_pointer(range, inside) - before;
	range->start = to + (inside - from) - before;
	range->size = before + after;
}

static inline bool bytes_are_zero(const void *bytes, size_t from, size_t to)
{
	uint8_t seen = 0;

	for (size_t i = from; i < to; i++)
		seen |= ((const uint8_t *)bytes)[i];
	return !seen;
}

/* Whether an instruction with this first byte has 32 bits. */
static inline bool begins_long_instruction(uint8_t byte)
{
	return (byte & 3) == 3;
}

static inline uint64_t with_low_half(uint64_t whole, uint32_t half)
{
	return (whole & ~(uint64_t)UINT32_MAX) | half;
}

static inline uint64_t with_high_half(uint64_t whole, uint32_t half)
{
	return (uint64_t)half << 32 | (uint32_t)whole;
}

static inline uint32_t physical_cores(const struct model_config *config)
{
	return config->clusters * config->cluster_cores;
}

static inline bool queue_has_failed(const struct queue *queue)
{
	return queue->progress.fault.kind;
}

/* What the descriptor under way signals, or zero. */
static inline uint64_t queue_point(const struct queue *queue)
{
	const struct rvaccel_descriptor *descriptor = &queue->progress.descriptor;

	return queue->progress.active && descriptor->signal_timeline != RVACCEL_NO_TIMELINE ?
		       descriptor->signal_value :
		       0;
}

/* Adds to one of the times in a queue's status, which only the device writes. */
static inline void status_add(__u64 *total, uint64_t ns)
{
	__atomic_store_n(total, __atomic_load_n(total, __ATOMIC_RELAXED) + ns, __ATOMIC_RELAXED);
}

#define model_trace(model, what, ...)                                                  \
	do {                                                                           \
		if ((model)->host.tracer)                                              \
			(model)->host.tracer->what((model)->host.opaque, __VA_ARGS__); \
	} while (0)

static inline bool device_has_halted(const struct model *model)
{
	return model->wedged || model->vanished;
}

/* config.c */
enum rv_engine_mode config_engine_mode(const struct model_config *config);

/* device.c */
bool device_is_running(const struct model *model);
bool device_is_gone(struct model *model);
void device_reset(struct model *model);
void device_fail(struct model *model, const char *reason);
G_GNUC_PRINTF(2, 3) void device_guest_error(struct model *model, const char *format, ...);

/* control.c */
void *control_main(void *opaque);
void control_free_objects(struct model *model);
void zero_pages(uint8_t *start, size_t size);
struct rv_range own_memory(const struct model *model, enum rvaccel_target target);
void own_memory_discard(struct model *model, enum rvaccel_target target, uint64_t offset,
			uint64_t size);

/* command.c */
void command_doorbell(struct model *model, uint32_t value);
bool command_step(struct model *model);

/* state.c */
bool state_write(struct model *model, uint32_t offset, uint32_t value);
bool state_step(struct model *model);
void state_reset(struct model *model);

/* inject.c */
bool inject_write(struct model *model, uint32_t value);
bool inject_is_due(struct model *model, enum rvaccel_injection kind);
bool inject_halt(struct model *model);

/* notify.c */
void notify_raise(struct model *model, uint32_t vector, uint32_t source);
uint32_t notify_take(struct model *model, uint32_t vector);

/* bus.c */
bool window_open(struct model *model, struct window *window, uint64_t address, uint64_t size,
		 uint32_t access);
void window_close(struct window *window);
void *window_at(const struct window *window, uint64_t offset);
void window_read(const struct window *window, uint64_t offset, void *bytes, size_t size);
void bus_prepare_write(const struct model *model, uint8_t *host, uint64_t size, uint32_t access);
void bus_revoke(struct model *model, uint64_t first, uint64_t last);
void bus_restore_windows(struct model *model);
uint32_t bus_translate(struct worker *worker, uint64_t address, uint64_t size, uint32_t access,
		       struct rv_range *range);
uint32_t bus_read(struct worker *worker, uint64_t address, void *bytes, size_t size);

/* mmu.c */
uint32_t mmu_translate(struct worker *worker, const struct space *space, uint64_t address,
		       uint32_t access, struct rv_range *range);
bool mmu_is_mapped(struct worker *worker, const struct space *space, uint64_t address);

/* relocation.c */
void relocation_exclude(struct worker *worker, const struct space *space, uint64_t pc,
			struct rv_range *code);

/* space.c */
struct space *space_new(struct model *model, const struct rvaccel_command *command);
void space_free(struct space *space);
void space_invalidate(struct space *space, uint64_t start, uint64_t size);
void space_evict_greediest(struct model *model);
void space_forget_revoked(struct space *space);
uint32_t space_translate(struct worker *worker, struct space *space, uint64_t address,
			 uint32_t access, struct rv_range *range);
uint32_t space_fetch(struct worker *worker, struct space *space, uint64_t pc, struct rv_code **code,
		     uint64_t *start);

/* timeline.c */
extern const struct descriptor_kind wait_descriptor;
bool timeline_exists(const struct space *space, uint32_t index);
bool timeline_signal(struct space *space, uint32_t index, uint64_t value, uint32_t error);

/* queue.c */
enum rvaccel_command_result queue_create(struct space *space,
					 const struct rvaccel_command *command);
void queue_free(struct queue *queue);
void queue_forget_progress(struct queue *queue);
void queue_set_stopped(struct queue *queue, bool stopped);
uint32_t queue_filled_slots(const struct queue *queue);
void queue_doorbell(struct queue *queue, uint32_t value);
void queue_read_slots(const struct queue *queue, uint32_t slot, void *bytes, size_t size);
bool queue_read_descriptor(struct queue *queue);
void queue_advance(struct queue *queue);
void queue_fail(struct queue *queue, uint32_t core, const struct rvaccel_fault *fault);
void queue_recover(struct queue *queue);

/* event.c */
void event_init(const struct queue *queue, struct rvaccel_event *event, uint8_t kind,
		uint32_t core);
void event_notify(struct queue *queue, const struct rvaccel_event *event);
bool event_has_room(const struct queue *queue, uint8_t kind);
bool event_post(struct queue *queue, const struct rvaccel_event *event);
void event_set_tail(struct queue *queue, uint32_t value);

/* timer.c */
void timer_start(struct timer *timer, struct queue *queue, uint64_t ns,
		 void (*expire)(struct queue *queue));
void timer_stop(struct timer *timer);
void timer_set_stopped(struct timer *timer, bool stopped);
uint64_t timer_left(const struct timer *timer);
void timer_shorten(struct timer *timer, uint64_t ns);
void timers_set_paused(struct model *model, bool paused);
int64_t timers_run(struct model *model);

/* side.c */
bool side_init(struct side *side, const struct rvaccel_copy_side *place, uint32_t access,
	       uint64_t size, const struct rvaccel_repeat *repeat,
	       const struct rvaccel_pitches *pitches);
void side_init_tiles(struct side *side, const struct rvaccel_transfer *transfer,
		     const struct rvaccel_transfer_side *tiles, uint32_t access);
uint32_t side_translate(const struct mover *mover, struct side *side, struct rv_range *range);

/* mover.c: these run in a turn, as do the next two files'. */
bool mover_run(struct mover *mover, struct dma_progress *dma);
bool mover_fail(struct mover *mover, uint32_t error, uint32_t access, uint64_t address);

/* sequence.c */
bool sequence_fail(struct mover *mover, enum rvaccel_sequence_error error, uint32_t index);
bool sequence_check(struct mover *mover, const struct rvaccel_transfer *transfer, uint32_t index);
bool sequence_open(struct mover *mover, struct sequence *sequence, uint32_t length);
bool sequence_step(struct mover *mover, const struct sequence *sequence,
		   struct sequence_cursor *cursor);
bool sequence_seek(const struct sequence *sequence, struct sequence_cursor *cursor);
void sequence_poisoner(const struct sequence *sequence, struct sequence_cursor *poisoner);

/* channel.c */
void channel_run(struct core *core);

/* dma.c */
extern const struct descriptor_kind copy_descriptor;
extern const struct descriptor_kind fill_descriptor;
extern const struct descriptor_kind timestamp_descriptor;
extern const struct descriptor_kind sequence_descriptor;

/* kernel.c */
extern const struct descriptor_kind start_descriptor;
void kernel_resume(struct queue *queue, uint32_t index);
void kernel_wake(struct queue *queue, enum rvaccel_core_state state);
void kernel_time_out(struct queue *queue);
void kernel_locate_fault(struct queue *queue);
void kernel_settle(struct task *task);

/* vcore.c */
bool cores_create(struct queue *queue);
void cores_free(struct queue *queue);
void core_forget_progress(struct core *core);
void core_set_csrs(struct core *core);
bool core_begin(struct core *core);
void core_retire(struct core *core, uint64_t result);

static inline const struct rvaccel_start *core_start(const struct core *core)
{
	return &core->task.queue->progress.descriptor.start;
}

/* The one that it has stopped with. */
static inline struct rvaccel_fault core_fault(const struct core *core)
{
	return (struct rvaccel_fault){ .error = core->stop.error,
				       .access = core->stop.access,
				       .address = core->stop.address,
				       .transfer = core->mover.fault.transfer };
}

static inline struct rv_range core_vmem_range(const struct core *core)
{
	return (struct rv_range){ .start = RVACCEL_APERTURE_VMEM,
				  .size = RVACCEL_VMEM_SIZE,
				  .host = core->vmem,
				  .access = ACCESS_READ_WRITE };
}

/* Fields of the custom instruction that a core stopped at. */
static inline uint32_t custom_operation(const struct core *core)
{
	return core->stop.instruction >> 25;
}

static inline uint64_t custom_rs1(const struct core *core)
{
	return core->progress.hart.x[core->stop.instruction >> 15 & 31];
}

static inline uint64_t custom_rs2(const struct core *core)
{
	return core->progress.hart.x[core->stop.instruction >> 20 & 31];
}

/* aperture.c: these run in the core's turn. */
extern const struct rv_memory_ops core_memory_ops;
size_t core_access(struct core *core, uint64_t address, uint8_t *bytes, size_t size,
		   uint32_t access);
bool core_read(struct core *core, uint64_t address, uint8_t *bytes, size_t size);

/* debug.c */
void debug_begin(struct queue *queue);
void debug_kick(struct queue *queue);
void debug_advance(struct queue *queue);
bool debug_settle_core(struct core *core);
bool debug_watches(const struct core *core);
bool debug_before_step(struct core *core, const struct rv_watched *step);
void debug_after_step(struct core *core);

/* debug_block.c */
void debug_block_serve(struct worker *worker, struct task *task);

/* profile.c: all but the first two run in the core's turn. */
void profile_note_wake(struct core *core);
void profile_note_retired(struct core *core);
bool profile_begin_turn(struct core *core);
void profile_end_turn(struct core *core);
void profile_run(struct core *core, int64_t *budget);
void profile_channel_run(struct core *core);
bool profile_before_step(struct core *core, const struct rv_watched *step);
void profile_after_step(struct core *core, const struct rv_watched *step);
enum rvaccel_memory_kind profile_memory_kind(const struct mover *mover, const uint8_t *host);

/* scheduler.c */
void scheduler_add(struct task *task);
void scheduler_remove_tasks(struct queue *queue);
void scheduler_update(struct queue *queue);
void scheduler_hold(struct space *space, bool held);
bool scheduler_has_work(const struct model *model);
struct task *scheduler_take(struct model *model);
void scheduler_charge(struct queue *queue, uint64_t ns);

/* worker.c */
void *worker_main(void *opaque);
bool worker_may_continue(struct worker *worker);
void workers_wake(struct model *model);
void workers_preempt(struct model *model, const struct space *space, const struct queue *queue);
void workers_quiesce(struct model *model);

#endif
