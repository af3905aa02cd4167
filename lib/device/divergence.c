// SPDX-License-Identifier: MIT
/* The scheduler of a block that runs as loops, once its threads have split up. See loops.h. */
#include <sys/param.h>

#include "loops.h"

#define for_each_warp(warp, loops) for (size_t warp = 0; warp < (loops)->warps; warp++)
#define for_each_set(set, list) for (struct thread_set *set = (list); set; set = set->next)
#define INLINE static inline __attribute__((always_inline))

INLINE uint64_t *values_of(struct thread_set *set)
{
	return (uint64_t *)(set + 1);
}

INLINE void copy_values(const struct loops *loops, uint64_t *to, const uint64_t *from)
{
#pragma clang loop unroll(disable)
	for (uint32_t i = 0; i < loops->layout->value_count; i++)
		to[i] = ((const volatile uint64_t *)from)[i];
}

INLINE void push(struct thread_set **list, struct thread_set *set)
{
	set->next = *list;
	*list = set;
}

INLINE struct thread_set *pop(struct thread_set **list)
{
	struct thread_set *set = *list;

	*list = set->next;
	return set;
}

/* No set is empty for long, so there is room for all. The caller fills in the lanes. */
INLINE struct thread_set *new_set(struct loops *loops, const struct wait_site *site,
				  const uint64_t *values)
{
	struct thread_set *set;

	if (!loops->has_split) {
		loops->has_split = true;
		loops->changed_warps = 0;
		loops->free_sets = NULL;
		loops->next_set = loops->sets;
		memcpy(loops->live, loops->present, sizeof(loops->live));
	}
	if (loops->free_sets) {
		set = pop(&loops->free_sets);
	} else {
		set = (struct thread_set *)loops->next_set;
		loops->next_set += thread_set_size(loops->layout);
	}
	set->site = site;
	copy_values(loops, values_of(set), values);
	return set;
}

/* The mask of the lanes that took an exit. Compares four of them at a time. */
INLINE uint32_t lanes_at_exit(const uint16_t *exits, uint64_t exit)
{
	const uint64_t ones = 0x0001000100010001, low_bits = 0x7fff * ones;
	uint32_t lanes = 0;

	for (size_t lane = 0; lane < ACCEL_WARP_SIZE; lane += 4) {
		uint64_t differences, zeroes;

		memcpy(&differences, exits + lane, sizeof(differences));
		differences ^= exit * ones;
		zeroes = ~(((differences & low_bits) + low_bits) | differences) >> 15 & ones;
		/* The product gathers bits 0, 16, 32 and 48 in its top four bits. */
		lanes |= (uint32_t)(zeroes * 0x1000200040008000 >> 60) << lane;
	}
	return lanes;
}

uint64_t *__accel_loops_split(struct loops *loops, uint32_t exit, const struct wait_site *site)
{
	struct thread_set *set = new_set(loops, site, loops->state.values);
	uint32_t any = 0;

	for_each_warp(warp, loops) {
		uint32_t lanes = loops->running[warp];

		if (lanes)
			lanes &= lanes_at_exit(loops->state.exits + warp * ACCEL_WARP_SIZE, exit);
		set->lanes[warp] = lanes;
		any |= lanes;
	}
	push(any ? &loops->arrived : &loops->free_sets, set);
	loops->state.site = NULL;
	return values_of(set);
}

INLINE bool can_merge(struct thread_set *a, struct thread_set *b)
{
	uint64_t live = a->site->live_values;

	if (a->site != b->site)
		return false;
	for (size_t i = 0; live; i++, live >>= 1)
		if (live & 1 && values_of(a)[i] != values_of(b)[i])
			return false;
	return true;
}

INLINE void start_waiting(struct loops *loops, struct thread_set *set)
{
	const bool returns = set->site->kind == WAIT_RETURN;
	struct thread_set *twin = returns ? NULL : loops->waiting;

	while (twin && !can_merge(set, twin))
		twin = twin->next;
	for_each_warp(warp, loops) {
		loops->changed_warps |= (uint32_t)(set->lanes[warp] != 0) << warp;
		if (returns)
			loops->live[warp] &= ~set->lanes[warp];
		else if (twin)
			twin->lanes[warp] |= set->lanes[warp];
	}
	push(returns || twin ? &loops->free_sets : &loops->waiting, set);
}

INLINE bool is_join(const struct wait_site *site)
{
	return site->kind <= WAIT_ACTIVE_MASK;
}

INLINE bool is_warp_operation(const struct wait_site *site)
{
	return site->kind >= WAIT_WARP_BARRIER && site->kind <= WAIT_SHUFFLE;
}

INLINE uint32_t mask_of(const struct loops *loops, const struct thread_set *set, size_t rank)
{
	return set->site->is_masked ? loops->state.masks[rank] : ACCEL_FULL_MASK;
}

/* Completes those operations of one warp that have all their lanes, and returns those lanes. */
INLINE uint32_t complete_warp(struct loops *loops, size_t index)
{
	struct warp warp;
	uint32_t completed = 0;

	warp.present = loops->live[index];
	warp.waiting = 0;
	for_each_set(set, loops->waiting) {
		const uint32_t lanes = set->lanes[index];

		if (!lanes || !is_warp_operation(set->site))
			continue;
		if (lanes == warp.present && !set->site->is_masked) {
			__accel_loops_exchange(loops, set->site->kind, index, lanes);
			return lanes;
		}
		warp.waiting |= lanes;
		for_each_lane(i, lanes) {
			warp.kinds[i] = set->site->kind;
			warp.masks[i] = mask_of(loops, set, index * ACCEL_WARP_SIZE + i);
		}
	}
	for (uint32_t i = 0; warp.waiting; i++) {
		const uint32_t members = warp.waiting & BIT(i) ? take_meeting(&warp, i) : 0;

		if (members)
			__accel_loops_exchange(loops, warp.kinds[i], index, members);
		completed |= members;
	}
	return completed;
}

INLINE void release_warp_operations(struct loops *loops)
{
	uint32_t completed[MAX_WARPS], any = 0;

	for_each_warp(warp, loops) {
		completed[warp] = loops->changed_warps & BIT(warp) ? complete_warp(loops, warp) : 0;
		any |= completed[warp];
	}
	loops->changed_warps = 0;
	for (struct thread_set **link = &loops->waiting; any && *link;) {
		struct thread_set *set = *link;
		uint32_t going = 0, staying = 0;

		for_each_warp(warp, loops) {
			going |= set->lanes[warp] & completed[warp];
			staying |= set->lanes[warp] & ~completed[warp];
		}
		if (!staying) {
			push(&loops->ready, pop(link));
			continue;
		}
		if (going) {
			push(&loops->ready, new_set(loops, set->site, values_of(set)));
			for_each_warp(warp, loops) {
				loops->ready->lanes[warp] = set->lanes[warp] & completed[warp];
				set->lanes[warp] &= ~completed[warp];
			}
		}
		link = &set->next;
	}
}

INLINE uint32_t earliest_join(const struct loops *loops)
{
	uint32_t region = NO_REGION;

	for_each_set(set, loops->waiting)
		if (is_join(set->site))
			region = MIN(region, set->site->region);
	return region;
}

/*
 * Releases the sets that wait for one of a range of kinds, at the region or at any. Where they
 * wait for different kinds, the last one's action serves for all.
 */
INLINE bool release(struct loops *loops, enum wait_kind first, enum wait_kind last, uint32_t region)
{
	enum wait_kind kind = first;

	for_each_warp(warp, loops)
		loops->lanes[warp] = 0;
	for (struct thread_set **link = &loops->waiting; *link;) {
		struct thread_set *set = *link;

		if (set->site->kind < first || set->site->kind > last ||
		    (region != NO_REGION && set->site->region != region)) {
			link = &set->next;
			continue;
		}
		if (set->site->kind == last) {
			kind = last;
			for_each_warp(warp, loops)
				loops->lanes[warp] |= set->lanes[warp];
		}
		push(&loops->ready, pop(link));
	}
	if (loops->ready)
		__accel_loops_release(loops, kind, loops->lanes);
	return loops->ready;
}

/* Nothing else can run, so a thread that waits for its warp would wait for ever. */
INLINE void check_for_deadlock(const struct loops *loops)
{
	const struct thread_set *stuck = NULL;
	size_t first = SIZE_MAX;

	for_each_set(set, loops->waiting) {
		for (size_t rank = 0;
		     is_warp_operation(set->site) && rank < MIN(first, loops->state.threads);
		     rank++) {
			if (set->lanes[rank / ACCEL_WARP_SIZE] & BIT(rank % ACCEL_WARP_SIZE)) {
				first = rank;
				stuck = set;
			}
		}
	}
	if (stuck)
		report_deadlock(loops->state.first_number + first, mask_of(loops, stuck, first));
}

INLINE void release_some(struct loops *loops)
{
	release_warp_operations(loops);
	if (loops->ready || release(loops, WAIT_JOIN, WAIT_ACTIVE_MASK, earliest_join(loops)) ||
	    release(loops, WAIT_POLL, WAIT_YIELD, NO_REGION))
		return;
	check_for_deadlock(loops);
	release(loops, WAIT_BARRIER, WAIT_BARRIER_COUNT, NO_REGION);
}

/* Adds the ranks from first up to end, as a run for each row that they touch. */
INLINE struct thread_run *add_runs(const struct loops *loops, struct thread_run *run,
				   uint32_t first, uint32_t end)
{
	const uint32_t width = loops->block_size[0], height = loops->block_size[1];

	for (uint32_t row = first / width; first < end; first = ++row * width) {
		const uint32_t row_rank = row * width;

		*run++ = (struct thread_run){ first - row_rank, MIN(end - row_rank, width),
					      row % height, row / height, row_rank };
	}
	return run;
}

INLINE void list_runs(struct loops *loops)
{
	struct thread_run *run = loops->runs;
	uint32_t first = 0, previous = 0;

	for_each_warp(warp, loops) {
		const uint32_t lanes = loops->lanes[warp];

		/* A bit for each lane at which a run starts or ends. */
		for (uint32_t edges = lanes ^ (lanes << 1 | previous); edges; edges &= edges - 1) {
			const uint32_t lane = __builtin_ctz(edges);

			if (lanes & BIT(lane))
				first = warp * ACCEL_WARP_SIZE + lane;
			else
				run = add_runs(loops, run, first, warp * ACCEL_WARP_SIZE + lane);
		}
		previous = lanes >> (ACCEL_WARP_SIZE - 1);
	}
	if (previous)
		run = add_runs(loops, run, first, loops->warps * ACCEL_WARP_SIZE);
	loops->state.runs = loops->runs;
	loops->state.runs_end = run;
}

INLINE uint32_t run_set(struct loops *loops, struct thread_set *set)
{
	loops->limit = loops->ready ? 0 : earliest_join(loops);
	loops->has_whole_warps = !loops->ready;
	for_each_warp(warp, loops) {
		loops->lanes[warp] = set->lanes[warp];
		if (set->lanes[warp] && set->lanes[warp] != loops->live[warp])
			loops->has_whole_warps = false;
	}
	loops->running = loops->lanes;
	list_runs(loops);
	copy_values(loops, loops->state.values, values_of(set));
	push(&loops->free_sets, set);
	return set->site->region;
}

__attribute__((noinline)) uint32_t __accel_loops_schedule(struct loops *loops)
{
	if (loops->state.site) {
		push(&loops->arrived, new_set(loops, loops->state.site, loops->state.values));
		for_each_warp(warp, loops)
			loops->arrived->lanes[warp] = loops->running[warp];
	}
	while (loops->arrived)
		start_waiting(loops, pop(&loops->arrived));
	if (!loops->ready && loops->waiting)
		release_some(loops);
	return loops->ready ? run_set(loops, pop(&loops->ready)) : NO_REGION;
}

INLINE bool can_go_on(const struct loops *loops, const struct wait_site *site)
{
	if (site->is_masked)
		return false;
	if (!loops->waiting && !loops->ready)
		return true;
	if (is_join(site))
		return site->region < loops->limit;
	return is_warp_operation(site) && loops->has_whole_warps;
}

uint32_t __accel_loops_resume(struct loops *loops)
{
	const struct wait_site *site = loops->state.site;

	if (!site || !can_go_on(loops, site))
		return __accel_loops_schedule(loops);
	if (site->kind != WAIT_JOIN && site->kind != WAIT_BARRIER && site->kind != WAIT_RETURN)
		__accel_loops_complete(loops, site->kind);
	return site->region;
}
