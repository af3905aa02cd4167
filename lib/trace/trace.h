/* SPDX-License-Identifier: MIT */
/* What the rest of the library tells the timeline that ACCEL_TRACE asks for. */
#ifndef ACCEL_TRACE_H
#define ACCEL_TRACE_H

#include <stdatomic.h>

#include "../queue.h"
#include "recording.h"

/* tracer.c */

/* Sets device->tracer, if a trace is asked for. It comes before the handle's first queue. */
int trace_add_device(struct accel_device *device);
/* After its last queue. */
void trace_remove_device(struct accel_device *device);

/* calls.c */

/* How many handles are traced. Calls are, while any is. */
extern atomic_uint traced_devices;

#define trace_is_on() \
	__builtin_expect(atomic_load_explicit(&traced_devices, memory_order_relaxed), 0)

/*
 * The first line of a public function, with its name and parameters. While there is a trace it calls
 * the function again inside a slice, and returns. Calls within that one get no slice.
 */
#define TRACE_CALL(function, ...)                                        \
	do {                                                             \
		if (trace_is_on() && trace_enter_call(#function)) {      \
			const int traced_result = function(__VA_ARGS__); \
                                                                         \
			trace_leave_call(traced_result);                 \
			return traced_result;                            \
		}                                                        \
	} while (0)

#define TRACE_VOID_CALL(function, ...)                              \
	do {                                                        \
		if (trace_is_on() && trace_enter_call(#function)) { \
			function(__VA_ARGS__);                      \
			trace_leave_call(0);                        \
			return;                                     \
		}                                                   \
	} while (0)

bool trace_enter_call(const char *name) __attribute__((cold));
void trace_leave_call(int result) __attribute__((cold));
/* For the call that began the trace, at that time. */
void trace_past_call(const char *name, int64_t start);
void trace_enter_handler(const struct accel_interrupt *interrupt);
void trace_leave_handler(void);

/* work.c. The first sets queue->trace, without which none of the others is called. */

int trace_add_queue(struct queue *queue, enum queue_role role);
/* Once the driver has destroyed the queue. */
void trace_remove_queue(struct queue *queue);
/* Once the driver has recovered it, and before its timeline goes. */
void trace_drain_queue(struct queue *queue);
/* Says what the queue's next start is. A group's has no grid, and any may have no recording. */
void trace_describe_start(struct queue *queue, const struct accel_kernel *kernel,
			  unsigned int cores, const struct rvaccel_grid *grid,
			  struct recording *recording);
/* In place of queue_send(), for one operation whose signal is filled in. */
int trace_submit(struct queue *queue, struct drm_rvaccel_op *op,
		 struct drm_rvaccel_queue_submit *args);
void trace_interrupt(struct queue *queue, const struct rvaccel_event *event);

/* A copy, fill or sequence is followed by a timestamp, which has a point of its own. */
#define TRACED_COPY_POINTS 2

#endif
