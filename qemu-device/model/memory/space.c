// SPDX-License-Identifier: MIT
/* Address spaces, and the address translations and code that each has cached. */
#include "memory.h"

#define MAX_CACHED_RANGES 16384
/* For the whole device. When it is reached, every space forgets its code. */
#define MAX_CODE_BYTES (256U << 20)
/* Small snapshots are charged this much, to bound their number too. */
#define MIN_CODE_CHARGE (64U << 10)

/* A snapshot is taken in one go, so it is small. Code of up to half this size is never split. */
#define MAX_SNAPSHOT_SIZE (2U << 20)
G_STATIC_ASSERT(MAX_SNAPSHOT_SIZE <= RV_MAX_CODE_SIZE);

/*
 * Lookups cost a core no budget, so they check the turn's deadline themselves, after the cost of
 * this many cache hits. That is enough for any turn to finish an instruction, or to load VMEM.
 */
#define LOOKUP_STEP 256
#define WALK_COST (LOOKUP_STEP / 4)

/* Executable bytes as they were when a core first fetched from them. */
struct snapshot {
	uint64_t start;
	uint64_t size;
	struct rv_code *code;
};

/* Overlapping ranges compare equal, so the tree finds a range by any address in it. */
static int compare_ranges(const void *left, const void *right, void *unused)
{
	const struct rv_range *a = left, *b = right;

	if (a->start + a->size <= b->start)
		return -1;
	return b->start + b->size <= a->start;
}

static size_t code_charge(const struct snapshot *snapshot)
{
	return MAX(snapshot->size, MIN_CODE_CHARGE);
}

/* Drops the lock. Returns NULL if the timelines cannot be mapped. */
struct space *space_new(struct model *model, const struct rvaccel_command *command)
{
	struct timelines *timelines = timelines_new(model, command->space_create.timelines,
						    command->space_create.timeline_count);
	struct space *space;

	if (!timelines)
		return NULL;
	space = g_new0(struct space, 1);
	space->model = model;
	space->page_table = command->space_create.page_table;
	space->timelines = timelines;
	space->generation = 1;
	space->sched.parent = workers_runqueue(model);
	runqueue_init(&space->sched.queues);
	pthread_mutex_init(&space->cache_lock, NULL);
	space->ranges = g_tree_new_full(compare_ranges, NULL, g_free, NULL);
	space->code = g_array_new(false, false, sizeof(struct snapshot));
	return space;
}

void space_free(struct space *space)
{
	space_invalidate(space, 0, ADDRESS_LIMIT);
	g_array_unref(space->code);
	g_tree_unref(space->ranges);
	pthread_mutex_destroy(&space->cache_lock);
	runqueue_fini(&space->sched.queues);
	timelines_free(space->timelines);
	g_free(space);
}

static void forget_ranges(struct space *space, const struct rv_range *overlapping)
{
	while (g_tree_remove(space->ranges, overlapping))
		continue;
}

/* None of the space's turns may be under way. */
void space_invalidate(struct space *space, uint64_t start, uint64_t size)
{
	space->generation++;
	forget_ranges(space, &(struct rv_range){ .start = start, .size = size });

	for (uint32_t i = space->code->len; i--;) {
		const struct snapshot *snapshot = &g_array_index(space->code, struct snapshot, i);

		if (snapshot->start < start + size && start < snapshot->start + snapshot->size) {
			atomic_fetch_sub(&space->model->code_bytes, code_charge(snapshot));
			rv_code_put(snapshot->code);
			g_array_remove_index_fast(space->code, i);
		}
	}
}

static struct rv_code *code_at(const struct space *space, uint32_t index)
{
	return g_array_index(space->code, struct snapshot, index).code;
}

/*
 * Evicts the code of the space that has most translations. No turn may be under way. Every space
 * must then drop its snapshots, since others may share the evicted code.
 */
void space_evict_largest(struct model *model)
{
	const struct space *largest = NULL;
	size_t most = 0;

	for (uint32_t i = 0; i < RVACCEL_MAX_SPACES; i++) {
		const struct space *space = model->spaces[i];
		size_t bytes = 0;

		for (uint32_t piece = 0; space && piece < space->code->len; piece++)
			bytes += rv_code_translated_bytes(code_at(space, piece));
		if (bytes > most) {
			most = bytes;
			largest = space;
		}
	}
	for (uint32_t piece = 0; largest && piece < largest->code->len; piece++)
		rv_code_evict(code_at(largest, piece));
}

/* Comes before each turn. Snapshots of code are copies, so a revocation leaves them valid. */
void space_forget_revoked(struct space *space)
{
	if (space->bus_epoch == space->model->bus_epoch)
		return;
	space->bus_epoch = space->model->bus_epoch;
	space->generation++;
	pthread_mutex_lock(&space->cache_lock);
	g_tree_remove_all(space->ranges);
	pthread_mutex_unlock(&space->cache_lock);
}

static bool find_range(struct space *space, uint64_t address, struct rv_range *range)
{
	const struct rv_range *cached;

	pthread_mutex_lock(&space->cache_lock);
	cached = g_tree_lookup(space->ranges, &(struct rv_range){ .start = address, .size = 1 });
	if (cached)
		*range = *cached;
	pthread_mutex_unlock(&space->cache_lock);
	return cached;
}

static void remember_range(struct space *space, const struct rv_range *range)
{
	struct rv_range *copy = g_memdup2(range, sizeof(*range));

	pthread_mutex_lock(&space->cache_lock);
	if (g_tree_nnodes(space->ranges) >= MAX_CACHED_RANGES)
		g_tree_remove_all(space->ranges);
	forget_ranges(space, range);
	g_tree_insert(space->ranges, copy, copy);
	pthread_mutex_unlock(&space->cache_lock);
}

static uint32_t look_up(struct worker *worker, struct space *space, uint64_t address,
			uint32_t access, struct rv_range *range)
{
	uint32_t error;

	if (worker->interrupted)
		return RV_ERROR_RETRY;
	if (address >= ADDRESS_LIMIT)
		return RVACCEL_ERROR_UNMAPPED;
	if (find_range(space, address, range))
		return access & ~range->access ? RVACCEL_ERROR_PROTECTION : RVACCEL_ERROR_NONE;

	worker->lookup_cost += WALK_COST;
	error = mmu_translate(worker, space, address, access, range);
	if (!error)
		remember_range(space, range);
	return error;
}

static bool may_look_up(struct worker *worker)
{
	if (worker->lookup_cost++ < LOOKUP_STEP)
		return true;
	worker->lookup_cost = 0;
	return worker_may_continue(worker);
}

uint32_t space_translate(struct worker *worker, struct space *space, uint64_t address,
			 uint32_t access, struct rv_range *range)
{
	return may_look_up(worker) ? look_up(worker, space, address, access, range) :
				     RV_ERROR_RETRY;
}

/* Needs the cache's lock. */
static bool find_snapshot(const struct space *space, uint64_t pc, struct snapshot *found)
{
	for (uint32_t i = 0; i < space->code->len; i++) {
		const struct snapshot *snapshot = &g_array_index(space->code, struct snapshot, i);

		if (pc - snapshot->start < snapshot->size) {
			*found = *snapshot;
			return true;
		}
	}
	return false;
}

/* Where the executable pages around pc begin, leaving at least half a snapshot for the rest. */
static uint64_t code_start(struct worker *worker, struct space *space, uint64_t pc)
{
	uint64_t start = pc - pc % RVACCEL_PAGE_SIZE;
	const uint64_t lowest = start - MIN(start, MAX_SNAPSHOT_SIZE / 2);
	struct rv_range range;

	while (start > lowest && !look_up(worker, space, start - 1, RVACCEL_ACCESS_EXECUTE, &range))
		start = MAX(range.start, lowest);
	return start;
}

static uint32_t take_snapshot(struct worker *worker, struct space *space, uint64_t pc,
			      struct snapshot *snapshot)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	struct rv_range range, copy;
	uint32_t error;

	error = look_up(worker, space, pc, RVACCEL_ACCESS_EXECUTE, &range);
	if (error)
		return error;

	copy.start = code_start(worker, space, pc);
	while (!error && bytes->len < MAX_SNAPSHOT_SIZE) {
		const uint64_t address = copy.start + bytes->len;

		error = look_up(worker, space, address, RVACCEL_ACCESS_EXECUTE, &range);
		if (!error)
			g_byte_array_append(bytes, range_pointer(&range, address),
					    MIN(range_left(&range, address),
						MAX_SNAPSHOT_SIZE - bytes->len));
	}
	copy.size = bytes->len;
	copy.host = bytes->data;
	if (error == RV_ERROR_RETRY || !range_holds(&copy, pc))
		return error;

	if (!error)
		copy.size = instruction_boundary(copy.host, pc - copy.start, copy.size);
	relocation_exclude(worker, space, pc, &copy);
	if (worker->interrupted)
		return RV_ERROR_RETRY;
	worker->lookup_cost += LOOKUP_STEP;
	*snapshot = (struct snapshot){ copy.start, copy.size,
				       rv_code_get(worker->model->engine, copy.host, copy.size) };
	return snapshot->code ? RVACCEL_ERROR_NONE : RVACCEL_ERROR_BUS;
}

static uint32_t wait_for_code_room(struct model *model)
{
	pthread_mutex_lock(&model->lock);
	model->code_full = true;
	workers_preempt(model, NULL, NULL);
	pthread_mutex_unlock(&model->lock);
	return RV_ERROR_RETRY;
}

static uint32_t add_snapshot(struct worker *worker, struct space *space, uint64_t pc,
			     struct snapshot *snapshot)
{
	struct model *model = worker->model;
	struct snapshot fresh;
	uint32_t error;
	bool raced;

	if (atomic_load(&model->code_bytes) >= MAX_CODE_BYTES)
		return wait_for_code_room(model);
	error = take_snapshot(worker, space, pc, &fresh);
	if (error)
		return error;

	pthread_mutex_lock(&space->cache_lock);
	raced = find_snapshot(space, pc, snapshot);
	if (!raced) {
		*snapshot = fresh;
		g_array_append_val(space->code, fresh);
		atomic_fetch_add(&model->code_bytes, code_charge(&fresh));
	}
	pthread_mutex_unlock(&space->cache_lock);
	if (raced)
		rv_code_put(fresh.code);
	return RVACCEL_ERROR_NONE;
}

uint32_t space_fetch(struct worker *worker, struct space *space, uint64_t pc, struct rv_code **code,
		     uint64_t *start)
{
	struct snapshot snapshot;
	bool found;

	if (!may_look_up(worker))
		return RV_ERROR_RETRY;
	pthread_mutex_lock(&space->cache_lock);
	found = find_snapshot(space, pc, &snapshot);
	pthread_mutex_unlock(&space->cache_lock);

	if (!found) {
		const uint32_t error = add_snapshot(worker, space, pc, &snapshot);

		if (error)
			return error;
	}
	*code = snapshot.code;
	*start = snapshot.start;
	return RVACCEL_ERROR_NONE;
}
