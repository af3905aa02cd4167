/* SPDX-License-Identifier: MIT */
/* A running hart and its view of memory. Translated code reaches all of it from one pointer. */
#ifndef RVACCEL_CORE_CONTEXT_H
#define RVACCEL_CORE_CONTEXT_H

#include <setjmp.h>

#include "code.h"
#include "host.h"

/* Budget that one interpreted instruction uses. */
#define RV_INTERPRETED_COST 12
/* Budget that one instruction uses while a watcher is set. */
#define RV_WATCHED_COST 60
/* Budget that waiting for a translation uses: some milliseconds, and more than a caller's step. */
#define RV_TRANSLATION_COST (1 << 24)

#define RV_TLB_ENTRIES 16384
#define RV_TLB_PAGE_SHIFT 12
/* Adding these bits to the index keeps the starts of the apertures apart. */
#define RV_TLB_APERTURE_SHIFT 39
/* TLB entries between neighbouring stacks: odd, and few enough that a core's stacks all fit. */
#define RV_TLB_STACK_PAGES 15
#define RV_RECENT_RANGES 8
/* Between runs, only RV_LARGE_TLBS contexts keep a TLB that has touched more pages than this. */
#define RV_SMALL_TLB_PAGES 16
#define RV_LARGE_TLBS 256

/*
 * Each address check in translated code has a site: an inline cache of the range that it last used.
 * Checks that share a site have the same direction and class. Class n covers accesses that span up
 * to RV_SITE_SPAN(n) bytes.
 */
#define RV_SITE_CLASSES 3
#define RV_SITE_CLASS_SHIFT 3
#define RV_SITE_SPAN(class) (8U << RV_SITE_CLASS_SHIFT * (class))
#define RV_SITES 256

enum rv_direction {
	RV_READ_ONLY,
	RV_READ_WRITE,
	RV_DIRECTIONS
};

/* An address is at host + (address - start) if that difference is below size. */
struct rv_tlb_entry {
	uint64_t start;
	uint64_t size;
	uint8_t *host;
};

/*
 * An address is at bias + address if (address - start) is below size. The size is reduced by the
 * class's span less one, so that one comparison covers both ends of an access. A stack is busiest
 * at its top, so a stack's site drops the bottom bytes instead, and checks an access's last byte.
 */
struct rv_site {
	uint64_t start;
	uint64_t size;
	uintptr_t bias;
};

#define RV_TLB_PAGES \
	(sizeof(struct rv_tlb_entry) * RV_DIRECTIONS * RV_TLB_ENTRIES / RV_HOST_PAGE_SIZE)

struct rv_context {
	struct rv_hart hart; /* a copy, during rv_run() */
	uint64_t sink[32]; /* a sink for stores of float registers that are already in the hart */
	int64_t budget;
	struct rv_stop stop;
	bool stopped;
	uint64_t interpreted_cost; /* the part of the budget that the interpreter has used */
	uint64_t waiting_cost; /* the part spent waiting for translations, or in a watcher */

	struct rv_code *code; /* which holds the pc, or NULL */
	uint64_t code_start;
	uintptr_t stack_limit; /* translated code makes no call with the host's stack below it */
	jmp_buf abandon; /* leaves translated code from any depth */

	struct rv_engine *engine;
	struct rv_memory_ops ops;
	const struct rv_watcher *watcher;
	void *opaque;

	struct rv_range recent[RV_RECENT_RANGES];
	unsigned int next_recent;
	bool sites_used;
	bool keeps_large_tlb;
	unsigned int tlb_used;
	/* The TLB's pages that have been written since its memory was last given back. */
	bool tlb_page_touched[RV_TLB_PAGES];
	unsigned int tlb_pages_touched;
	struct rv_site sites[RV_DIRECTIONS][RV_SITE_CLASSES][RV_SITES];
	/* From here on, the pages can be given back. */
	_Alignas(RV_HOST_PAGE_SIZE) struct rv_tlb_entry tlb[RV_DIRECTIONS][RV_TLB_ENTRIES];
	struct rv_tlb_entry
		*tlb_filled[RV_DIRECTIONS * RV_TLB_ENTRIES]; /* what a flush must clear */
};

/* Releases a large TLB's pages between runs, unless the context is allowed to keep them. */
void rv_context_trim(struct rv_context *context);

/* Stops the hart. Returns false, for the caller to pass on. */
bool rv_fault(struct rv_context *context, uint32_t error, uint32_t access, uint64_t address);

static inline struct rv_tlb_entry *rv_tlb_entry(struct rv_context *context,
						enum rv_direction direction, uint64_t address)
{
	uint64_t hash = (address >> RV_TLB_PAGE_SHIFT) + (address >> RV_TLB_APERTURE_SHIFT) +
			address / RVACCEL_STACK_STRIDE * RV_TLB_STACK_PAGES;

	return &context->tlb[direction][hash % RV_TLB_ENTRIES];
}

/* Where the bytes are on the host, or NULL unless one range in the TLB holds them all. */
static inline uint8_t *rv_tlb_lookup(struct rv_context *context, enum rv_direction direction,
				     uint64_t address, uint64_t size)
{
	const struct rv_tlb_entry *entry = rv_tlb_entry(context, direction, address);
	uint64_t offset = address - entry->start;

	return offset < entry->size && size <= entry->size - offset ? entry->host + offset : NULL;
}

/* Finds the range that holds address, and enters it in the TLB. Returns an enum rvaccel_error. */
uint32_t rv_memory_find(struct rv_context *context, uint64_t address, uint32_t access,
			struct rv_range *range);

/* Reads or writes up to eight bytes in any ranges. Changes nothing if it faults. */
bool rv_memory_access(struct rv_context *context, uint64_t address, unsigned int size,
		      uint32_t access, uint64_t *value);

/* Where an atomic operation's operand is on the host. Returns NULL if it faults. */
void *rv_memory_atomic(struct rv_context *context, uint64_t address, unsigned int size,
		       uint32_t access);

#endif
