/* SPDX-License-Identifier: MIT */
/* Faults that the device makes on demand. See Documentation/tools/fault-injection.rst. */
#ifndef RVACCEL_INJECT_H
#define RVACCEL_INJECT_H

#include <linux/types.h>

/* Each kind strikes at the event named below. Those events are counted over the whole device. */
enum rvaccel_injection {
	/* At an interrupt: it is not sent, though its source joins the vector's notify list. */
	RVACCEL_INJECT_DROP_INTERRUPT = 1,
	/* At a copy, fill or sequence descriptor: it fails its queue with RVACCEL_ERROR_BUS. */
	RVACCEL_INJECT_FAIL_DMA = 2,
	/* At a kernel's start: its first core stops, until the queue fails. */
	RVACCEL_INJECT_HANG_CORE = 3,
	/* At a descriptor's start: queues, commands and timers stop, until a reset. */
	RVACCEL_INJECT_WEDGE = 4,
	/* At a descriptor's completion: it reports a count that it cannot have reached. */
	RVACCEL_INJECT_CORRUPT_COMPLETION = 5,
	/* At a descriptor's start: all work stops, and every register reads as all ones. */
	RVACCEL_INJECT_VANISH = 6,
	RVACCEL_INJECT_END
};

/* Initialises an array of names, indexed by enum rvaccel_injection. */
#define RVACCEL_INJECTION_NAMES                                       \
	{ [RVACCEL_INJECT_DROP_INTERRUPT] = "drop-interrupt",         \
	  [RVACCEL_INJECT_FAIL_DMA] = "fail-dma",                     \
	  [RVACCEL_INJECT_HANG_CORE] = "hang-core",                   \
	  [RVACCEL_INJECT_WEDGE] = "wedge",                           \
	  [RVACCEL_INJECT_CORRUPT_COMPLETION] = "corrupt-completion", \
	  [RVACCEL_INJECT_VANISH] = "vanish" }

#define RVACCEL_INJECT_KIND 0xffU
#define RVACCEL_INJECT_COUNT_SHIFT 8
#define RVACCEL_INJECT_MAX_COUNT 0xffU
#define RVACCEL_INJECT_SKIP_SHIFT 16
#define RVACCEL_INJECT_MAX_SKIP 0xffffU

/*
 * The fault strikes at `count` events, after `skip` have passed. A request replaces the previous
 * one of its kind, so a count of zero cancels it.
 */
static inline __u32 rvaccel_inject_encode(enum rvaccel_injection kind, __u32 skip, __u32 count)
{
	return skip << RVACCEL_INJECT_SKIP_SHIFT | count << RVACCEL_INJECT_COUNT_SHIFT | kind;
}

#endif
