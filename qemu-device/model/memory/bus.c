// SPDX-License-Identifier: MIT
/* The host's memory, by bus address. Neighbouring pages need not be neighbours in the host. */
#include "memory.h"

/* With this alignment, only a descriptor can straddle two pages. */
#define WINDOW_ALIGNMENT 64
#define BUS_CACHE_SIZE 16

/* One worker's recent answers from the host's map(). */
struct bus_cache {
	struct rv_range ranges[BUS_CACHE_SIZE];
	uint32_t victim;
};

struct bus {
	LIST_HEAD(, window) windows;
	struct bus_cache caches[];
};

struct bus *bus_new(uint32_t workers)
{
	return g_malloc0(sizeof(struct bus) + workers * sizeof(struct bus_cache));
}

/* Must be called before a pointer is first used with that access. It needs no lock. */
void bus_prepare_write(const struct model *model, uint8_t *host, uint64_t size, uint32_t access)
{
	if (access & RVACCEL_ACCESS_WRITE && model->host.prepare_write)
		model->host.prepare_write(model->host.opaque, host, size);
}

static uint64_t page_count(const struct window *window)
{
	return (window->address % RVACCEL_PAGE_SIZE + window->size + RVACCEL_PAGE_SIZE - 1) /
	       RVACCEL_PAGE_SIZE;
}

/* Drops the lock. A revocation or a pause meanwhile leaves the window stale, and is no failure. */
static bool window_map(struct model *model, struct window *window)
{
	const uint64_t first = window->address - window->address % RVACCEL_PAGE_SIZE;
	const uint64_t count = page_count(window);
	const uint64_t pause_epoch = model->pause_epoch;
	struct rv_range range = { 0 };
	uint64_t page;

	window->stale = false;
	pthread_mutex_unlock(&model->lock);
	for (page = 0; page < count; page++) {
		const uint64_t address = first + page * RVACCEL_PAGE_SIZE;

		if (!range_holds(&range, address) &&
		    !model->host.map(model->host.opaque, address,
				     (count - page) * RVACCEL_PAGE_SIZE, window->access, &range))
			break;
		window->pages[page] = range_pointer(&range, address);
		bus_prepare_write(model, window->pages[page], RVACCEL_PAGE_SIZE, window->access);
	}
	pthread_mutex_lock(&model->lock);

	if (page < count && (model->paused || model->pause_epoch != pause_epoch)) {
		window->stale = true;
		model->windows_stale = true;
	}
	return page == count || window->stale;
}

/* Drops the lock. An empty window stays closed. */
bool window_open(struct model *model, struct window *window, uint64_t address, uint64_t size,
		 uint32_t access)
{
	if (!size)
		return true;
	if (address % WINDOW_ALIGNMENT || size > UINT64_MAX - address)
		return false;

	*window = (struct window){ .address = address, .size = size, .access = access };
	window->pages = g_new(uint8_t *, page_count(window));
	LIST_INSERT_HEAD(&model->bus->windows, window, link);
	if (window_map(model, window))
		return true;
	window_close(window);
	return false;
}

void window_close(struct window *window)
{
	if (!window->pages)
		return;
	LIST_REMOVE(window, link);
	g_clear_pointer(&window->pages, g_free);
}

/* The pointer is good up to the next multiple of WINDOW_ALIGNMENT. */
void *window_at(const struct window *window, uint64_t offset)
{
	offset += window->address % RVACCEL_PAGE_SIZE;
	return window->pages[offset / RVACCEL_PAGE_SIZE] + offset % RVACCEL_PAGE_SIZE;
}

/* Reads from an aligned offset, wrapping at the window's end. */
void window_read(const struct window *window, uint64_t offset, void *bytes, size_t size)
{
	for (size_t done = 0; done < size; done += WINDOW_ALIGNMENT)
		memcpy((uint8_t *)bytes + done, window_at(window, (offset + done) % window->size),
		       MIN(size - done, WINDOW_ALIGNMENT));
}

/* The workers are quiescent. Each space drops its ranges when it sees the new epoch. */
void bus_revoke(struct model *model, uint64_t first, uint64_t last)
{
	struct window *window;

	model->bus_epoch++;
	memset(model->bus->caches, 0, model->config.threads * sizeof(struct bus_cache));
	LIST_FOREACH(window, &model->bus->windows, link) {
		if (window->address <= last && first < window->address + window->size) {
			window->stale = true;
			model->windows_stale = true;
		}
	}
}

/* Drops the lock. Turns resume after a pass finds no stale window. Returns false if one is lost. */
bool bus_restore_windows(struct model *model)
{
	bool found = false;
	struct window *window;

	LIST_FOREACH(window, &model->bus->windows, link) {
		if (!window->stale)
			continue;
		found = true;
		if (!window_map(model, window))
			return false;
		if (model->status != RVACCEL_STATUS_ENABLED || model->paused)
			return true;
	}
	model->windows_stale = found;
	return true;
}

static uint32_t host_map(struct worker *worker, uint64_t address, uint64_t size, uint32_t access,
			 struct rv_range *range)
{
	struct model *model = worker->model;
	bool mapped;

	pthread_mutex_lock(&model->lock);
	worker->uses_memory = false;
	if (model->quiescers)
		pthread_cond_broadcast(&model->changed);
	pthread_mutex_unlock(&model->lock);

	mapped = model->host.map(model->host.opaque, address, size, access, range);

	pthread_mutex_lock(&model->lock);
	worker->interrupted = atomic_load(&worker->stop);
	worker->uses_memory = !worker->interrupted;
	pthread_mutex_unlock(&model->lock);

	if (worker->interrupted)
		return RV_ERROR_RETRY;
	return mapped ? RVACCEL_ERROR_NONE : RVACCEL_ERROR_BUS;
}

/* Finds a range that holds address. The caller would like size bytes from there. */
uint32_t bus_translate(struct worker *worker, uint64_t address, uint64_t size, uint32_t access,
		       struct rv_range *range)
{
	struct bus_cache *cache = &worker->model->bus->caches[worker->index];
	uint32_t error;

	if (worker->interrupted)
		return RV_ERROR_RETRY;
	for (uint32_t i = 0; i < BUS_CACHE_SIZE; i++) {
		const struct rv_range *cached = &cache->ranges[i];

		if (range_holds(cached, address) && !(access & ~cached->access)) {
			*range = *cached;
			return RVACCEL_ERROR_NONE;
		}
	}

	error = host_map(worker, address, size, access, range);
	if (!error)
		cache->ranges[cache->victim++ % BUS_CACHE_SIZE] = *range;
	return error;
}

uint32_t bus_read(struct worker *worker, uint64_t address, void *bytes, size_t size)
{
	for (size_t done = 0, piece; done < size; done += piece) {
		struct rv_range range;
		const uint32_t error = bus_translate(worker, address + done, size - done,
						     RVACCEL_ACCESS_READ, &range);

		if (error)
			return error;
		piece = MIN(size - done, range_left(&range, address + done));
		memcpy((uint8_t *)bytes + done, range_pointer(&range, address + done), piece);
	}
	return RVACCEL_ERROR_NONE;
}
