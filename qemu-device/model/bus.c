// SPDX-License-Identifier: MIT
/* The host's memory, by bus address. Neighbouring pages need not be neighbours in the host. */
#include "device.h"

/* No ring entry, timeline or register then straddles two pages, apart from descriptors. */
#define WINDOW_ALIGNMENT 64

/* Comes before a pointer is first used with that access, and needs no lock. */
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

/* Drops the lock meanwhile. A revocation or a pause in that time leaves it stale, not failed. */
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

/* Drops the lock meanwhile. An empty window stays closed. */
bool window_open(struct model *model, struct window *window, uint64_t address, uint64_t size,
		 uint32_t access)
{
	if (!size)
		return true;
	if (address % WINDOW_ALIGNMENT || size > UINT64_MAX - address)
		return false;

	*window = (struct window){ .address = address, .size = size, .access = access };
	window->pages = g_new(uint8_t *, page_count(window));
	LIST_INSERT_HEAD(&model->windows, window, link);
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

/* The workers are quiescent. They drop all that they have cached when they see the new epoch. */
void bus_revoke(struct model *model, uint64_t first, uint64_t last)
{
	struct window *window;

	model->bus_epoch++;
	LIST_FOREACH(window, &model->windows, link) {
		if (window->address <= last && first < window->address + window->size) {
			window->stale = true;
			model->windows_stale = true;
		}
	}
}

/* Drops the lock meanwhile. Work goes on after a pass that finds nothing stale. */
void bus_restore_windows(struct model *model)
{
	bool found = false;
	struct window *window;

	LIST_FOREACH(window, &model->windows, link) {
		if (!window->stale)
			continue;
		found = true;
		if (!window_map(model, window))
			device_fail(model, "a ring or array that the device holds has left RAM");
		if (model->status != RVACCEL_STATUS_ENABLED || model->paused)
			return;
	}
	model->windows_stale = found;
}

static uint32_t ask_host(struct worker *worker, uint64_t address, uint64_t size, uint32_t access,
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
	uint32_t error;

	if (worker->interrupted)
		return RV_ERROR_RETRY;
	for (uint32_t i = 0; i < BUS_CACHE_SIZE; i++) {
		const struct rv_range *cached = &worker->bus_cache[i];

		if (range_holds(cached, address) && !(access & ~cached->access)) {
			*range = *cached;
			return RVACCEL_ERROR_NONE;
		}
	}

	error = ask_host(worker, address, size, access, range);
	if (!error)
		worker->bus_cache[worker->bus_victim++ % BUS_CACHE_SIZE] = *range;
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
