// SPDX-License-Identifier: MIT
/* Starting a kernel on a group, at once or in order with a stream. */
#include "base/sized.h"
#include "driver/hooks.h"
#include "launch/arguments.h"
#include "profile/profile.h"
#include "program/kernel.h"
#include "program/program.h"
#include "work/group.h"
#include "work/stream.h"

struct request {
	const struct accel_kernel *kernel;
	struct accel_start_options options;
	struct recording *recording; /* for the profile, if there is one */
	uint8_t args[RVACCEL_MAX_ARGS_SIZE];
};

static int check_startable(const struct accel_group *group)
{
	const struct failure *failure = &group->failure;

	if (group->growing_stacks)
		return fail(EBUSY, "another thread is starting the group");
	if (group->state != GROUP_IDLE)
		return fail(EBUSY, "the group is still running kernel '%s'", group->kernel->name);
	if (failure->result && failure->result != -ECANCELED && !failure->collected)
		return fail(-failure->result, "a wait must first collect the group's failure: %s",
			    failure->message);
	return 0;
}

static int submit(struct accel_group *group, const struct request *request)
{
	const struct accel_stream *stream = request->options.stream;
	struct drm_rvaccel_op op =
		kernel_start_op(request->kernel, request->kernel->note.entry, request->args);
	struct rvaccel_start *start = &op.start.kernel;
	int ret = 0;

	start->stacks = group->stacks.range.start;
	start->stack_size = group_stack_size(group);
	start->flags |= RVACCEL_START_REPORT_END;
	start->profile = recording_address(request->recording);
	start->time_limit = request->options.time_limit ?:
							  (stream ? stream->options.time_limit : 0);
	if (stream && !group->idle.timeline) {
		ret = timeline_create(group->device, &group->idle.timeline);
		if (!ret)
			group->idle.timeline->belongs_to_group = true;
	}
	if (!ret && stream && !point_has_succeeded(stream->last)) {
		struct drm_rvaccel_op wait = point_wait_op(stream->last);

		ret = queue_submit(&group->queue, &wait);
	}
	CALL_HOOKS(group->device, describe_start, &group->queue, request->kernel, group->core_count,
		   NULL, request->recording);
	if (!ret)
		ret = queue_submit(&group->queue, &op);
	if (ret)
		return device_fail(group->device, ret, "start the kernel");
	if (request->recording)
		profile_adopt(request->options.profile, request->recording, group->core_count,
			      group->queue.last);
	return 0;
}

static bool is_silent(const struct accel_kernel *kernel)
{
	return kernel->note.flags & RVACCEL_KERNEL_SILENT ||
	       kernel->program->elf.note.flags & RVACCEL_PROGRAM_SILENT;
}

static bool is_quiet(const struct accel_group *group)
{
	for (unsigned int i = 0; i < group->core_count; i++)
		if (core_handler(&group->cores[i])->function)
			return false;
	return !group->stream && group->poll_fd < 0 && is_silent(group->kernel);
}

static void mark_running(struct accel_group *group, const struct request *request)
{
	program_get(request->kernel->program);
	group->kernel = request->kernel;
	group->stream = request->options.stream;
	point_release(&group->after);
	if (group->stream)
		group->after = point_copy(group->stream->last);
	group->state = GROUP_RUNNING;
	group->cores_ended = 0;
	group->failure.result = 0;
	group->failure.fault.size = 0;
	for (unsigned int i = 0; i < group->core_count; i++) {
		group->cores[i].state = ACCEL_CORE_RUNNING;
		group->cores[i].interrupt.taken = false;
	}
	group->quiet = is_quiet(group);
	if (!group->quiet)
		group_wake_thread(group);
	group_notify(group);
}

/* Drops the lock, since the allocation may wait for work that other groups' handlers serve. */
static int grow_stacks(struct accel_group *group, uint64_t size)
{
	int ret;

	if (size <= group_stack_size(group))
		return 0;
	group->growing_stacks = true;
	device_unlock(group->device);
	ret = group_replace_stacks(group, size);
	device_lock(group->device);
	group->growing_stacks = false;
	return ret;
}

/* Gives a reference to the point where the kernel ends, if end is not NULL. */
static int start(struct accel_group *group, const struct request *request, struct point *end)
{
	const uint32_t stack_size = kernel_stack_size(request->kernel, group->options.stack_size,
						      GROUP_STACK_HEADROOM, 1);
	int ret;

	device_lock(group->device);
	ret = check_startable(group) ?: grow_stacks(group, stack_size);
	if (!ret)
		ret = submit(group, request);
	if (!ret)
		mark_running(group, request);
	if (!ret && end) {
		group->idle.timeline->group = group;
		group->idle.value++;
		*end = point_copy(group->idle);
	}
	device_unlock(group->device);
	return ret;
}

static int start_on_stream(struct accel_group *group, struct request *request)
{
	struct accel_stream *stream = request->options.stream;
	struct point end = { 0 };
	int ret;

	if (stream->options.flags & ACCEL_STREAM_FENCED)
		return fail(
			EINVAL,
			"a group cannot start on a fenced stream, since it may wait for the host");
	ret = stream_resolve(group->device, &stream) ?: stream_begin(stream);
	if (ret)
		return ret;
	ret = start(group, request, &end) ?: stream_depend(stream, end);
	point_release(&end);
	stream_end(stream);
	return ret;
}

int accel_group_start(struct accel_group *group, const struct accel_kernel *kernel,
		      const struct accel_arg *args, size_t count,
		      const struct accel_start_options *options)
{
	TRACE_CALL(accel_group_start, group, kernel, args, count, options);
	struct request request;
	int ret = object_check(group) ?: null_check(kernel);

	if (ret)
		return ret;
	if (kernel->program->device != group->device)
		return fail(EINVAL, "kernel '%s' was loaded on another device handle",
			    kernel->name);
	request.kernel = kernel;
	request.recording = NULL;
	ret = options_read(&request.options, options, 0, "accel_start_options");
	if (!ret)
		ret = kernel_check_time_limit(request.options.time_limit);
	if (!ret)
		ret = arguments_pack(kernel, group->core_count, args, count, request.args);
	if (!ret && !is_silent(kernel))
		ret = printer_start(group->output.printer);
	if (!ret && request.options.profile)
		ret = profile_begin(request.options.profile, kernel, group->core_count,
				    &request.recording);
	if (ret)
		return ret;
	ret = request.options.stream ? start_on_stream(group, &request) :
				       start(group, &request, NULL);
	recording_put(request.recording);
	return ret;
}
