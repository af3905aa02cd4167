/* SPDX-License-Identifier: MIT */
/* What the library tells the debugger and the tracer, which are modules that load on demand. */
#ifndef ACCEL_DRIVER_HOOKS_H
#define ACCEL_DRIVER_HOOKS_H

#include <stdatomic.h>

#include "driver/handle.h"

struct queue;
struct recording;
struct rvaccel_grid;

/* A result of add_device(): the module leaves this handle alone. */
#define HOOKS_DECLINED 1

/* A module's one exported symbol. It leaves NULL the hooks that it has no use for. */
struct hooks {
	const char *version;

	/* Before the handle's first queue, and after its last. */
	int (*add_device)(struct accel_device *device);
	void (*remove_device)(struct accel_device *device);
	/* At the end of the open call, which began at that time. */
	void (*finish_open)(int64_t start);

	/* For programs and queues, a removal also follows an addition that failed. */
	int (*add_program)(const struct accel_program *program);
	void (*remove_program)(const struct accel_program *program);
	int (*add_queue)(struct queue *queue);
	/* After the driver destroys or recovers the queue, and before the queue drops its timeline. */
	void (*remove_queue)(struct queue *queue);
	void (*recover_queue)(struct queue *queue);

	/*
	 * Describes the kernel that the queue starts next. grid is NULL for a group, and recording
	 * may be.
	 */
	void (*describe_start)(struct queue *queue, const struct accel_kernel *kernel,
			       unsigned int cores, const struct rvaccel_grid *grid,
			       struct recording *recording);
	/* Before the ioctl, with op->signal set. cancel_start() undoes it if the driver refuses. */
	int (*prepare_start)(struct queue *queue, struct drm_rvaccel_op *op);
	void (*cancel_start)(struct queue *queue);
	/* Takes the place of queue_send() for one operation. Only one module may have it. */
	int (*send)(struct queue *queue, struct drm_rvaccel_op *op,
		    struct drm_rvaccel_queue_submit *args);

	void (*raise_interrupt)(struct queue *queue, const struct rvaccel_event *event);
	void (*enter_handler)(const struct accel_interrupt *interrupt);
	void (*leave_handler)(const struct accel_interrupt *interrupt);

	/*
	 * Around each public call, after hooks_trace_calls(). enter_call() is false for a nested
	 * call.
	 */
	bool (*enter_call)(const char *name);
	void (*leave_call)(int result);

	/* For a module that is_process_wide, even in a process that has no handle. */
	void (*at_exit)(void);
	void (*before_fork)(void);
	void (*after_fork_in_child)(void);
};

extern const struct hooks accel_hooks;

/* Attaches each module whose environment variable is set. */
int hooks_init(struct accel_device *device);
void hooks_fini(struct accel_device *device);

#define CALL_HOOKS(device, member, ...)                                                \
	do {                                                                           \
		for (const struct hooks *const *each = (device)->hooks; *each; each++) \
			if ((*each)->member)                                           \
				(*each)->member(__VA_ARGS__);                          \
	} while (0)

/* As CALL_HOOKS(), but it stops at the first error, and gives that. */
#define TRY_HOOKS(device, member, ...)                                                            \
	({                                                                                        \
		int result = 0;                                                                   \
                                                                                                  \
		for (const struct hooks *const *each = (device)->hooks; *each && !result; each++) \
			if ((*each)->member)                                                      \
				result = (*each)->member(__VA_ARGS__);                            \
		result;                                                                           \
	})

/* Names the module that is told of every public call, or NULL for none. */
void hooks_trace_calls(const struct hooks *hooks) MODULE_API(hooks_trace_calls);
extern _Atomic(const struct hooks *) call_hooks;

/* Returns the module that must be told when the call ends, or NULL. */
static inline const struct hooks *hooks_enter_call(const char *name)
{
	const struct hooks *hooks = atomic_load_explicit(&call_hooks, memory_order_acquire);

	return __builtin_expect(hooks != NULL, 0) && hooks->enter_call(name) ? hooks : NULL;
}

/*
 * The first line of a public function, with its name and parameters. If the call is traced, this
 * calls the function again between the two hooks, and returns.
 */
#define TRACE_CALL(function, ...)                                         \
	do {                                                              \
		const struct hooks *tracer = hooks_enter_call(#function); \
                                                                          \
		if (tracer) {                                             \
			const int traced_result = function(__VA_ARGS__);  \
                                                                          \
			tracer->leave_call(traced_result);                \
			return traced_result;                             \
		}                                                         \
	} while (0)

#define TRACE_VOID_CALL(function, ...)                                    \
	do {                                                              \
		const struct hooks *tracer = hooks_enter_call(#function); \
                                                                          \
		if (tracer) {                                             \
			function(__VA_ARGS__);                            \
			tracer->leave_call(0);                            \
			return;                                           \
		}                                                         \
	} while (0)

#endif
