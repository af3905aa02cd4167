// SPDX-License-Identifier: MIT
#include "context.h"

#include <sys/mman.h>
#include <time.h>

struct rv_context *rv_context_new(struct rv_engine *engine, const struct rv_memory_ops *ops,
				  void *opaque)
{
	/* Mapped, so that the parts of the TLB that are never used take no memory. */
	struct rv_context *context = mmap(NULL, sizeof(*context), PROT_READ | PROT_WRITE,
					  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (context == MAP_FAILED)
		return NULL;
	madvise(context, sizeof(*context), MADV_NOHUGEPAGE);
	context->engine = engine;
	context->ops = *ops;
	context->opaque = opaque;
	return context;
}

void rv_context_watch(struct rv_context *context, const struct rv_watcher *watcher)
{
	context->watcher = watcher;
}

uint64_t rv_context_untranslated_budget(const struct rv_context *context)
{
	return context->interpreted_cost + context->waiting_cost;
}

static void clear_tlb(struct rv_context *context)
{
	while (context->tlb_used)
		context->tlb_filled[--context->tlb_used]->size = 0;
}

static void release_tlb(struct rv_context *context)
{
	clear_tlb(context);
	madvise(context->tlb, sizeof(*context) - offsetof(struct rv_context, tlb), MADV_DONTNEED);
	memset(context->tlb_page_touched, 0, sizeof(context->tlb_page_touched));
	context->tlb_pages_touched = 0;
}

void rv_context_trim(struct rv_context *context)
{
	if (context->tlb_pages_touched <= RV_SMALL_TLB_PAGES || context->keeps_large_tlb)
		return;
	context->keeps_large_tlb = rv_relaxed_add(context->engine->large_tlbs, 1) < RV_LARGE_TLBS;
	if (!context->keeps_large_tlb) {
		rv_relaxed_add(context->engine->large_tlbs, -1);
		release_tlb(context);
	}
}

void rv_context_free(struct rv_context *context)
{
	if (!context)
		return;
	if (context->keeps_large_tlb)
		rv_relaxed_add(context->engine->large_tlbs, -1);
	munmap(context, sizeof(*context));
}

/* The TLB keeps its pages, since the next run would only fault them in again. */
void rv_context_flush(struct rv_context *context)
{
	context->code = NULL;
	memset(context->recent, 0, sizeof(context->recent));
	clear_tlb(context);
	if (context->sites_used)
		memset(context->sites, 0, sizeof(context->sites));
	context->sites_used = false;
}

bool rv_fault(struct rv_context *context, uint32_t error, uint32_t access, uint64_t address)
{
	context->stop = (struct rv_stop){
		.reason = RV_STOP_FAULT,
		.error = error,
		.access = access,
		.address = address,
	};
	context->stopped = true;
	return false;
}

static void tlb_fill(struct rv_context *context, enum rv_direction direction, uint64_t address,
		     const struct rv_range *range)
{
	struct rv_tlb_entry *entry = rv_tlb_entry(context, direction, address);

	if (!entry->size) {
		const size_t page =
			((uintptr_t)entry - (uintptr_t)context->tlb) / RV_HOST_PAGE_SIZE;

		context->tlb_filled[context->tlb_used++] = entry;
		context->tlb_pages_touched += !context->tlb_page_touched[page];
		context->tlb_page_touched[page] = true;
	}
	*entry = (struct rv_tlb_entry){ range->start, range->size, range->host };
}

static const struct rv_range *find_recent(const struct rv_context *context, uint64_t address,
					  uint32_t access)
{
	for (unsigned int i = 0; i < RV_RECENT_RANGES; i++) {
		const struct rv_range *range = &context->recent[i];

		if (address - range->start < range->size && (range->access & access))
			return range;
	}
	return NULL;
}

uint32_t rv_memory_find(struct rv_context *context, uint64_t address, uint32_t access,
			struct rv_range *range)
{
	const struct rv_range *recent = find_recent(context, address, access);

	if (recent) {
		*range = *recent;
	} else {
		uint32_t error = context->ops.translate(context->opaque, address, access, range);

		if (error)
			return error;
		context->recent[context->next_recent++ % RV_RECENT_RANGES] = *range;
	}
	if (range->access & RVACCEL_ACCESS_READ)
		tlb_fill(context, access == RVACCEL_ACCESS_WRITE ? RV_READ_WRITE : RV_READ_ONLY,
			 address, range);
	return RVACCEL_ERROR_NONE;
}

/* Returns the host's address, and in *available how many bytes are contiguous from there. */
static uint8_t *locate(struct rv_context *context, uint64_t address, uint32_t access,
		       uint64_t *available)
{
	struct rv_range range;
	uint32_t error = rv_memory_find(context, address, access, &range);

	if (error) {
		rv_fault(context, error, access, address);
		return NULL;
	}
	*available = range.size - (address - range.start);
	return range.host + (address - range.start);
}

bool rv_memory_access(struct rv_context *context, uint64_t address, unsigned int size,
		      uint32_t access, uint64_t *value)
{
	uint8_t *places[sizeof(*value)], *bytes = (uint8_t *)value, *host = NULL;
	uint64_t available = 0;

	for (unsigned int i = 0; i < size; i++, available--) {
		if (!available)
			host = locate(context, address + i, access, &available);
		if (!host)
			return false;
		if (!i && available >= size) {
			if (access == RVACCEL_ACCESS_WRITE)
				rv_host_store(host, size, *value);
			else
				*value = rv_host_load(host, size);
			return true;
		}
		places[i] = host++;
	}
	for (unsigned int i = 0; i < size; i++) {
		if (access == RVACCEL_ACCESS_WRITE)
			rv_host_store(places[i], 1, bytes[i]);
		else
			bytes[i] = rv_host_load(places[i], 1);
	}
	return true;
}

void *rv_memory_atomic(struct rv_context *context, uint64_t address, unsigned int size,
		       uint32_t access)
{
	uint64_t available;
	uint8_t *host;

	if (address % size) {
		rv_fault(context, RVACCEL_ERROR_MISALIGNED, access, address);
		return NULL;
	}
	host = rv_tlb_lookup(context, RV_READ_WRITE, address, size);
	if (host)
		return host;
	host = locate(context, address, access, &available);
	if (host && available < size) {
		rv_fault(context, RVACCEL_ERROR_UNMAPPED, access, address + available);
		return NULL;
	}
	return host;
}

uint64_t rv_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}
