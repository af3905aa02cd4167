/* SPDX-License-Identifier: MIT */
/* A part of <accel.h>, which is what to include. */

/**
 * DOC: Streams
 *
 * A stream runs its launches, copies and fills in order, while the caller and other streams go on.
 * A call that adds work waits only if the stream's ring is full.
 *
 * Each handle has a default stream, which NULL stands for wherever another argument shows the
 * handle. Its work starts after all earlier work on the handle's blocking streams, and theirs after
 * its. Calls that take no stream and return when complete, such as accel_buffer_read(), first wait
 * for the default and the blocking streams, except in an interrupt handler. They return the failure
 * of any of those streams, or of a stream or group that has been freed, until that is collected. A
 * group's start is on no stream unless its options name one.
 *
 * When something on a stream fails, nothing after it runs until accel_stream_wait() or
 * accel_device_wait_idle() has returned the error, which collects it. A stream that waits for an
 * event after the failure fails too. One that only the default stream orders after it goes on
 * running, but its waits return the failure, without collecting it.
 */

/**
 * enum accel_priority - A stream's claim on the cores.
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
 * Can give fences to other drivers, and so has a time limit that the driver sets. It is
 * non-blocking, and a call that makes it depend on another stream waits for that work first.
 */
#define ACCEL_STREAM_FENCED (1U << 1)

/**
 * struct accel_stream_options - How to create a stream.
 * @size: Set by the caller.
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
 * @device: The handle.
 * @options: How, or NULL.
 * @stream: Gets it.
 *
 * Return: 0, -EACCES for a priority that the caller may not have, -ENOSPC for too many streams, or
 * -EOPNOTSUPP if the backend has no fenced streams.
 */
int accel_stream_create(struct accel_device *device, const struct accel_stream_options *options,
			struct accel_stream **stream);

/**
 * accel_stream_default() - Get a handle's default stream.
 * @device: The handle.
 * @stream: Gets the stream, which belongs to the handle.
 *
 * Return: 0 or a negative errno.
 */
int accel_stream_default(struct accel_device *device, struct accel_stream **stream);

/**
 * accel_stream_pool() - Get a blocking stream by number, creating it on first use.
 * @device: The handle.
 * @id: Any number.
 * @stream: Gets the stream, which belongs to the handle.
 *
 * Return: As accel_stream_create().
 */
int accel_stream_pool(struct accel_device *device, unsigned int id, struct accel_stream **stream);

/**
 * accel_stream_free() - Wait for a stream's work, and free it. Its events stay valid.
 * @stream: The stream. Nothing happens to one that belongs to its handle.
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
 * Return: 0, -ETIMEDOUT, or how the first thing that failed did, as for accel_group_wait(). That
 * collects the failure, and later work runs. If the stream's own work succeeded, but the default
 * stream ordered it after work that failed, it returns that failure until that is collected.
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
 * Return: 0, or -ENOENT if that was no kernel's fault.
 */
int accel_stream_get_fault(struct accel_stream *stream, struct accel_fault *fault);

/**
 * DOC: Events
 *
 * An event marks a place in a stream, and keeps the device's clock from when the stream got there.
 * One that has never been recorded counts as reached.
 */

/* Keep no time, which makes recording cheaper. */
#define ACCEL_EVENT_NO_TIMESTAMP (1U << 0)

/**
 * struct accel_event_options - How to create an event.
 * @size: Set by the caller.
 * @flags: %ACCEL_EVENT_NO_TIMESTAMP.
 */
struct accel_event_options {
	uint32_t size;
	uint32_t flags;
};

/**
 * accel_event_create() - Create an event.
 * @device: The handle whose streams can record it.
 * @options: How, or NULL.
 * @event: Gets it.
 *
 * Return: 0 or a negative errno.
 */
int accel_event_create(struct accel_device *device, const struct accel_event_options *options,
		       struct accel_event **event);

/**
 * accel_event_free() - Free an event, without waiting. Streams that wait for it still do.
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
 * Return: 0, -ETIMEDOUT, or how the work before it failed, which this does not collect.
 */
int accel_event_wait(struct accel_event *event, int64_t timeout);

/**
 * accel_stream_wait_event() - Hold a stream's later work until an event is reached.
 * @stream: The stream, or NULL for the default stream of the event's handle.
 * @event: The event. If it is another handle's, the caller waits for it.
 *
 * Return: 0 or a negative errno.
 */
int accel_stream_wait_event(struct accel_stream *stream, struct accel_event *event);

/**
 * accel_stream_wait_stream() - Hold a stream's later work until what is on another now is done.
 * @stream: The stream, or NULL for the default stream of the other's handle.
 * @other: The other. If it is another handle's, the caller waits for it.
 *
 * Return: 0 or a negative errno.
 */
int accel_stream_wait_stream(struct accel_stream *stream, struct accel_stream *other);

/**
 * accel_event_get_timestamp() - Find when an event was reached.
 * @event: The event.
 * @nanoseconds: Gets the time on the clock that kernels read with accel_clock().
 *
 * Return: 0; -EBUSY if it has not been reached; -EINVAL if it keeps no time or was never recorded;
 * or how the work before it failed.
 */
int accel_event_get_timestamp(struct accel_event *event, uint64_t *nanoseconds);

/**
 * accel_event_get_elapsed() - Find the time between two events.
 * @start: One event.
 * @end: Another.
 * @nanoseconds: Gets the time, which is negative if @end was reached first.
 *
 * Return: As accel_event_get_timestamp().
 */
int accel_event_get_elapsed(struct accel_event *start, struct accel_event *end,
			    int64_t *nanoseconds);
