/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: Streams
 *
 * A stream runs its launches, copies and fills in order, while the caller and other streams go on.
 * A call that adds work waits only if the stream's ring is full.
 *
 * Each handle has a default stream, which NULL stands for wherever another argument identifies the
 * handle. Work on the default stream starts after all earlier work on the handle's blocking
 * streams, and work on those starts after all earlier work on the default stream. Calls that take
 * no stream and return when complete, such as accel_buffer_read(), first wait for the default and
 * the blocking streams, except in an interrupt handler. They return the failure of any of those
 * streams, or of a stream or group that has been freed, until the failure is collected. A group's
 * start is on no stream unless its options name one.
 *
 * When something on a stream fails, nothing after it runs until accel_stream_wait() or
 * accel_device_wait_idle() has returned the error, which collects it. A stream that waits for an
 * event after the failure fails too. A stream that is ordered after the failure only by the default
 * stream's rule goes on running, but waits for it return the failure, without collecting it.
 */

/**
 * enum accel_priority - A stream's scheduling priority.
 * @ACCEL_PRIORITY_LOW: Less time than normal streams, but never none.
 * @ACCEL_PRIORITY_NORMAL: The default.
 * @ACCEL_PRIORITY_HIGH: Overtakes other work. With the kernel driver it needs CAP_SYS_NICE.
 */
enum accel_priority {
	ACCEL_PRIORITY_LOW = -1,
	ACCEL_PRIORITY_NORMAL = 0,
	ACCEL_PRIORITY_HIGH = 1,
};

/* Not ordered with the default stream. */
#define ACCEL_STREAM_NON_BLOCKING (1U << 0)
/*
 * Can export fences to other drivers, and so has a time limit that the driver sets. It is
 * non-blocking, and a call that makes it depend on another stream waits for that work first.
 */
#define ACCEL_STREAM_FENCED (1U << 1)

/**
 * struct accel_stream_options - How to create a stream.
 * @size: The size of this structure, set by the caller.
 * @flags: %ACCEL_STREAM_NON_BLOCKING and %ACCEL_STREAM_FENCED.
 * @priority: An &enum accel_priority.
 * @reserved: Zero.
 * @time_limit: Nanoseconds that each kernel or sequence may take from its start, or it fails with
 *              %ACCEL_FAULT_TIME_LIMIT. By default there is no limit.
 */
struct accel_stream_options {
	uint32_t size;
	uint32_t flags;
	int32_t priority;
	uint32_t reserved;
	int64_t time_limit;
};

/**
 * accel_stream_create() - Create a stream.
 * @device: The device handle.
 * @options: Options, or NULL for the defaults.
 * @stream: Gets the stream.
 *
 * Return: 0, -EACCES for a priority that the caller may not have, -ENOSPC for too many streams, or
 * -EOPNOTSUPP if the backend has no fenced streams.
 */
int accel_stream_create(struct accel_device *device, const struct accel_stream_options *options,
			struct accel_stream **stream);

/**
 * accel_stream_default() - Get a handle's default stream.
 * @device: The device handle.
 * @stream: Gets the stream, which belongs to the handle.
 *
 * Return: 0 or a negative errno.
 */
int accel_stream_default(struct accel_device *device, struct accel_stream **stream);

/**
 * accel_stream_pool() - Get a blocking stream by number, creating it on first use.
 * @device: The device handle.
 * @id: Any number.
 * @stream: Gets the stream, which belongs to the handle.
 *
 * Return: As accel_stream_create().
 */
int accel_stream_pool(struct accel_device *device, unsigned int id, struct accel_stream **stream);

/**
 * accel_stream_free() - Wait for a stream's work, and free it. Its events stay valid.
 * @stream: The stream. The call does nothing to the default stream or one from accel_stream_pool().
 *
 * A failure that nobody has collected, other than an abort, passes to accel_device_wait_idle().
 */
void accel_stream_free(struct accel_stream *stream);

/**
 * accel_stream_device() - A stream's handle.
 * @stream: The stream.
 *
 * Return: The handle.
 */
struct accel_device *accel_stream_device(const struct accel_stream *stream);

/**
 * accel_stream_get_options() - Find how a stream was created.
 * @stream: The stream.
 * @options: Gets the options.
 *
 * Return: 0 or a negative errno.
 */
int accel_stream_get_options(const struct accel_stream *stream,
			     struct accel_stream_options *options);

/**
 * accel_stream_wait() - Wait for all the work that is on a stream now, and for its output.
 * @stream: The stream.
 * @timeout: How long to wait.
 *
 * Return: 0, -ETIMEDOUT, or the error of the first work that failed, as for accel_group_wait().
 * Returning the error collects the failure, and later work runs. If the stream's own work
 * succeeded, but the default stream ordered it after work that failed, the call returns that
 * failure until it is collected.
 */
int accel_stream_wait(struct accel_stream *stream, int64_t timeout);

/**
 * accel_stream_abort() - Stop a stream's work. The next wait is -ECANCELED if there was any.
 * @stream: The stream.
 *
 * Return: 0 or a negative errno.
 */
int accel_stream_abort(struct accel_stream *stream);

/**
 * accel_stream_get_fault() - Find out about the fault that a stream's last failed wait returned.
 * @stream: The stream.
 * @fault: Gets the fault.
 *
 * Return: 0, or -ENOENT if that failure was not a kernel's fault.
 */
int accel_stream_get_fault(struct accel_stream *stream, struct accel_fault *fault);

/**
 * DOC: Events
 *
 * An event marks a place in a stream, and records the device's clock when the stream gets there. An
 * event that has never been recorded counts as reached.
 */

/* Take no timestamp, which makes recording cheaper. */
#define ACCEL_EVENT_NO_TIMESTAMP (1U << 0)

/**
 * struct accel_event_options - How to create an event.
 * @size: The size of this structure, set by the caller.
 * @flags: %ACCEL_EVENT_NO_TIMESTAMP.
 */
struct accel_event_options {
	uint32_t size;
	uint32_t flags;
};

/**
 * accel_event_create() - Create an event.
 * @device: The handle whose streams can record it.
 * @options: Options, or NULL for the defaults.
 * @event: Gets the event.
 *
 * Return: 0 or a negative errno.
 */
int accel_event_create(struct accel_device *device, const struct accel_event_options *options,
		       struct accel_event **event);

/**
 * accel_event_free() - Free an event, without waiting. Streams already waiting for it keep waiting.
 * @event: The event.
 */
void accel_event_free(struct accel_event *event);

/**
 * accel_event_record() - Move an event to the end of the work that is on a stream now.
 * @event: The event. Earlier waits keep its earlier place.
 * @stream: The stream, or NULL.
 *
 * Return: 0 or a negative errno.
 */
int accel_event_record(struct accel_event *event, struct accel_stream *stream);

/**
 * accel_event_wait() - Wait until an event is reached.
 * @event: The event.
 * @timeout: How long to wait.
 *
 * Return: 0, -ETIMEDOUT, or the error of failed work before the event, which this call does not
 * collect.
 */
int accel_event_wait(struct accel_event *event, int64_t timeout);

/**
 * accel_stream_wait_event() - Hold a stream's later work until an event is reached.
 * @stream: The stream, or NULL for the default stream of the event's handle.
 * @event: The event. If it belongs to another handle, the call itself waits for it.
 *
 * Return: 0 or a negative errno.
 */
int accel_stream_wait_event(struct accel_stream *stream, struct accel_event *event);

/**
 * accel_stream_wait_stream() - Hold a stream's later work until another's current work is done.
 * @stream: The stream, or NULL for the default stream of @other's handle.
 * @other: The stream to wait for. If it belongs to another handle, the call itself waits for it.
 *
 * Return: 0 or a negative errno.
 */
int accel_stream_wait_stream(struct accel_stream *stream, struct accel_stream *other);

/**
 * accel_event_get_timestamp() - Find when an event was reached.
 * @event: The event.
 * @nanoseconds: Gets the time on the clock that kernels read with accel_clock().
 *
 * Return: 0; -EBUSY if it has not been reached; -EINVAL if it takes no timestamp or was never
 * recorded; or the error of failed work before the event.
 */
int accel_event_get_timestamp(struct accel_event *event, uint64_t *nanoseconds);

/**
 * accel_event_get_elapsed() - Find the time between two events.
 * @start: The event to measure from.
 * @end: The event to measure to.
 * @nanoseconds: Gets the time, which is negative if @end was reached first.
 *
 * Return: As accel_event_get_timestamp().
 */
int accel_event_get_elapsed(struct accel_event *start, struct accel_event *end,
			    int64_t *nanoseconds);
