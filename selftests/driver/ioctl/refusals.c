// SPDX-License-Identifier: MIT
/*
 * Each way that an ioctl refuses its argument. A test spoils one thing in a valid argument, and
 * then shows that the valid one still works.
 */
#include <kselftest_harness.h>

#include "rvaccel_sequence.h"
#include "sharing.h"
#include "system.h"

#define UNKNOWN_FLAG (1U << 31)
#define UNKNOWN_HANDLE 1000
#define BAD_POINTER 8

#define REFUSES(ioctl, name, error, spoil)                      \
	TEST(ioctl##_refuses_##name)                            \
	{                                                       \
		struct client *client = client_open();          \
		__auto_type args = valid_##ioctl(client);       \
		__auto_type valid = args;                       \
                                                                \
		spoil;                                          \
		EXPECT_EQ(-(error), TRY(client, ioctl, &args)); \
		EXPECT_EQ(0, TRY(client, ioctl, &valid));       \
	}

/* emu trusts pointers, needs no privilege, pins nothing and has no fenced queues. */
#ifdef ON_EMU
#define DRIVER_ONLY(tests)
#else
#define DRIVER_ONLY(tests) tests
#endif

/* Points the array at a copy of its one element, with room to grow, and returns the copy. */
static void *own_element(struct drm_rvaccel_array *array)
{
	void *copy = memcpy(allocate(2 * PAGE), (void *)(uintptr_t)array->pointer, array->stride);

	array->pointer = (uintptr_t)copy;
	return copy;
}

static void add_unknown_member(struct drm_rvaccel_array *array)
{
	uint8_t *element = own_element(array);

	array->stride += 8;
	element[array->stride - 1] = 1;
}

#define REFUSES_BAD_ARRAY(ioctl, array)                                                           \
	DRIVER_ONLY(                                                                              \
		REFUSES(ioctl, bad_pointer_to_##array, EFAULT, args.array.pointer = BAD_POINTER)) \
	REFUSES(ioctl, short_stride_of_##array, EINVAL, args.array.stride--)                      \
	REFUSES(ioctl, huge_stride_of_##array, EINVAL, args.array.stride = PAGE + 1)              \
	REFUSES(ioctl, too_many_##array, E2BIG, args.array.count = DRM_RVACCEL_MAX_ARRAY_COUNT + 1)

#define OWN_POINT(args) ((struct drm_rvaccel_point *)own_element(&(args).points))
#define REFUSES_BAD_POINTS(ioctl)                                                            \
	REFUSES_BAD_ARRAY(ioctl, points)                                                     \
	REFUSES(ioctl, unknown_point_member, E2BIG, add_unknown_member(&args.points))        \
	REFUSES(ioctl, reserved_in_point, EINVAL, OWN_POINT(args)->reserved = 1)             \
	REFUSES(ioctl, unknown_timeline, ENOENT, OWN_POINT(args)->timeline = UNKNOWN_HANDLE) \
	REFUSES(ioctl, timeline_zero, ENOENT, OWN_POINT(args)->timeline = 0)                 \
	REFUSES(ioctl, huge_timeline, ENOENT, OWN_POINT(args)->timeline = UINT32_MAX)

static struct drm_rvaccel_array reached_point(struct client *client)
{
	struct drm_rvaccel_point *point = allocate(sizeof(*point));

	*point = POINT(timeline_create(client), 0);
	return ARRAY_OF(point, 1);
}

static struct drm_rvaccel_query valid_QUERY(struct client *client)
{
	return (struct drm_rvaccel_query){ .size = PAGE, .pointer = (uintptr_t)allocate(PAGE) };
}

REFUSES(QUERY, unknown_type, EINVAL, args.type = 1000)
DRIVER_ONLY(REFUSES(QUERY, bad_pointer, EFAULT, args.pointer = BAD_POINTER))

TEST(QUERY_answers_core_times_and_zeroes_spare_room)
{
	struct client *client = client_open();
	struct drm_rvaccel_query args = valid_QUERY(client);
	const void *answer = memset((void *)(uintptr_t)args.pointer, 0xff, PAGE);

	args.type = DRM_RVACCEL_QUERY_CORE_TIMES;
	ASSERT_EQ(0, TRY(client, QUERY, &args));
	EXPECT_EQ(client_cores(client) * sizeof(uint64_t), args.size);
	EXPECT_TRUE(is_filled(answer + args.size, PAGE - args.size, 0));
}

static struct drm_rvaccel_bo_create valid_BO_CREATE(struct client *client)
{
	return (struct drm_rvaccel_bo_create){ .size = PAGE };
}

REFUSES(BO_CREATE, flags, EINVAL, args.flags = UNKNOWN_FLAG)
REFUSES(BO_CREATE, reserved, EINVAL, args.reserved = 1)
REFUSES(BO_CREATE, no_size, EINVAL, args.size = 0)
REFUSES(BO_CREATE, unknown_placement, EINVAL, args.placement = 1000)
REFUSES(BO_CREATE, more_than_sram, ENOMEM, (args.placement = SRAM, args.size = 4 * MIB + 1))
REFUSES(BO_CREATE, more_than_dram, ENOMEM, args.size = client->info.memory_size + 1)
REFUSES(BO_CREATE, size_that_wraps, ENOMEM, args.size = UINT64_MAX)
REFUSES(BO_CREATE, more_than_ram, ENOMEM, (args.placement = HOST, args.size = 1024 * GIB))

static struct drm_rvaccel_bo_mmap_offset valid_BO_MMAP_OFFSET(struct client *client)
{
	return (struct drm_rvaccel_bo_mmap_offset){ .handle = bo_create(client, PAGE, DEVICE) };
}

REFUSES(BO_MMAP_OFFSET, flags, EINVAL, args.flags = UNKNOWN_FLAG)
REFUSES(BO_MMAP_OFFSET, unknown_handle, ENOENT, args.handle = UNKNOWN_HANDLE)

static struct drm_rvaccel_vm_bind valid_VM_BIND(struct client *client)
{
	return (struct drm_rvaccel_vm_bind){
		.handle = bo_create(client, 4 * PAGE, DEVICE),
		.access = READ_WRITE,
		.address = GIB,
		.size = 2 * PAGE,
	};
}

REFUSES(VM_BIND, flags, EINVAL, args.flags = UNKNOWN_FLAG)
REFUSES(VM_BIND, reserved, EINVAL, args.reserved = 1)
REFUSES(VM_BIND, unknown_handle, ENOENT, args.handle = UNKNOWN_HANDLE)
REFUSES(VM_BIND, no_access, EINVAL, args.access = 0)
REFUSES(VM_BIND, write_only, EINVAL, args.access = RVACCEL_ACCESS_WRITE)
REFUSES(VM_BIND, writable_code, EINVAL, args.access |= RVACCEL_ACCESS_EXECUTE)
REFUSES(VM_BIND, unknown_access, EINVAL, args.access |= UNKNOWN_FLAG)
REFUSES(VM_BIND, address_zero, EINVAL, args.address = 0)
REFUSES(VM_BIND, no_size, EINVAL, args.size = 0)
REFUSES(VM_BIND, odd_address, EINVAL, args.address++)
REFUSES(VM_BIND, odd_offset, EINVAL, args.offset++)
REFUSES(VM_BIND, odd_size, EINVAL, args.size++)
REFUSES(VM_BIND, beyond_buffer, EINVAL, args.offset = 3 * PAGE)
REFUSES(VM_BIND, offset_that_wraps, EINVAL, args.offset = -PAGE)
REFUSES(VM_BIND, beyond_space, EINVAL, args.address = (1ULL << RVACCEL_ADDRESS_BITS) - PAGE)
REFUSES(VM_BIND, address_that_wraps, EINVAL, args.address = -PAGE)
REFUSES(VM_BIND, overlap, EEXIST,
	(args.address += PAGE,
	 MUST(vm_bind(client, args.handle, 0, GIB + 2 * PAGE, PAGE, READ_WRITE))))

static struct drm_rvaccel_vm_unbind valid_VM_UNBIND(struct client *client)
{
	return (struct drm_rvaccel_vm_unbind){
		.address = buffer_create(client, 2 * PAGE, DEVICE).address,
		.size = 2 * PAGE,
		.points = reached_point(client),
		.flags = DRM_RVACCEL_UNBIND_AFTER_POINTS,
	};
}

REFUSES(VM_UNBIND, flags, EINVAL, args.flags |= UNKNOWN_FLAG)
REFUSES(VM_UNBIND, reserved, EINVAL, args.reserved = 1)
REFUSES(VM_UNBIND, points_without_flag, EINVAL, args.flags = 0)
REFUSES(VM_UNBIND, unbound_range, ENOENT, args.address += GIB)
REFUSES(VM_UNBIND, part_of_binding, ENOENT, args.size = PAGE)
REFUSES(VM_UNBIND, more_than_binding, ENOENT, args.size += PAGE)
REFUSES(VM_UNBIND, no_size, ENOENT, args.size = 0)
REFUSES_BAD_POINTS(VM_UNBIND)

static struct drm_rvaccel_timeline valid_TIMELINE_CREATE(struct client *client)
{
	return (struct drm_rvaccel_timeline){};
}

REFUSES(TIMELINE_CREATE, flags, EINVAL, args.flags = UNKNOWN_FLAG)

static struct drm_rvaccel_timeline valid_TIMELINE_DESTROY(struct client *client)
{
	return (struct drm_rvaccel_timeline){ .timeline = timeline_create(client) };
}

REFUSES(TIMELINE_DESTROY, flags, EINVAL, args.flags = UNKNOWN_FLAG)
REFUSES(TIMELINE_DESTROY, unknown_timeline, ENOENT, args.timeline = UNKNOWN_HANDLE)
REFUSES(TIMELINE_DESTROY, timeline_zero, ENOENT, args.timeline = 0)

static struct drm_rvaccel_timeline_signal valid_TIMELINE_SIGNAL(struct client *client)
{
	return (struct drm_rvaccel_timeline_signal){ .timeline = timeline_create(client) };
}

REFUSES(TIMELINE_SIGNAL, flags, EINVAL, args.flags = UNKNOWN_FLAG)
REFUSES(TIMELINE_SIGNAL, unknown_timeline, ENOENT, args.timeline = UNKNOWN_HANDLE)
REFUSES(TIMELINE_SIGNAL, huge_timeline, ENOENT, args.timeline = UINT32_MAX)

static struct drm_rvaccel_timeline_wait valid_TIMELINE_WAIT(struct client *client)
{
	return (struct drm_rvaccel_timeline_wait){ .points = reached_point(client) };
}

REFUSES(TIMELINE_WAIT, flags, EINVAL, args.flags = UNKNOWN_FLAG)
REFUSES(TIMELINE_WAIT, reserved, EINVAL, args.reserved = 1)
REFUSES(TIMELINE_WAIT, no_points, EINVAL, args.points.count = 0)
REFUSES(TIMELINE_WAIT, past_deadline, ETIME, OWN_POINT(args)->value = 1)
REFUSES(TIMELINE_WAIT, negative_deadline, ETIME,
	(OWN_POINT(args)->value = 1, args.deadline = INT64_MIN))
REFUSES_BAD_POINTS(TIMELINE_WAIT)

static struct drm_rvaccel_queue_create valid_QUEUE_CREATE(struct client *client)
{
	return (struct drm_rvaccel_queue_create){ .cores = client_cores(client) };
}

REFUSES(QUEUE_CREATE, flags, EINVAL, args.flags = UNKNOWN_FLAG)
REFUSES(QUEUE_CREATE, timeout_unless_fenced, EINVAL, args.timeout = 1)
REFUSES(QUEUE_CREATE, long_timeout, EINVAL,
	(args.flags = DRM_RVACCEL_QUEUE_FENCED, args.timeout = DRM_RVACCEL_MAX_TIMEOUT + 1))
REFUSES(QUEUE_CREATE, too_many_cores, EINVAL, args.cores++)
REFUSES(QUEUE_CREATE, unknown_priority, EINVAL, args.priority = 1000)
DRIVER_ONLY(REFUSES(QUEUE_CREATE, high_priority_for_users, EACCES,
		    (become_user(), args.priority = RVACCEL_PRIORITY_HIGH)))

static struct drm_rvaccel_queue valid_QUEUE_DESTROY(struct client *client)
{
	return (struct drm_rvaccel_queue){ .queue = MUST(queue_try_create(client, 0)) };
}

REFUSES(QUEUE_DESTROY, flags, EINVAL, args.flags = UNKNOWN_FLAG)
REFUSES(QUEUE_DESTROY, unknown_queue, ENOENT, args.queue = UNKNOWN_HANDLE)

#define valid_QUEUE_ABORT valid_QUEUE_DESTROY

REFUSES(QUEUE_ABORT, flags, EINVAL, args.flags = UNKNOWN_FLAG)
REFUSES(QUEUE_ABORT, unknown_queue, ENOENT, args.queue = UNKNOWN_HANDLE)

static struct drm_rvaccel_queue_recover valid_QUEUE_RECOVER(struct client *client)
{
	return (struct drm_rvaccel_queue_recover){ .queue = MUST(queue_try_create(client, 0)) };
}

REFUSES(QUEUE_RECOVER, flags, EINVAL, args.flags = UNKNOWN_FLAG)
REFUSES(QUEUE_RECOVER, unknown_queue, ENOENT, args.queue = UNKNOWN_HANDLE)

static struct drm_rvaccel_core_resume valid_CORE_RESUME(struct client *client)
{
	return (struct drm_rvaccel_core_resume){ .queue = MUST(queue_try_create(client, 2)) };
}

REFUSES(CORE_RESUME, flags, EINVAL, args.flags = UNKNOWN_FLAG)
REFUSES(CORE_RESUME, reserved, EINVAL, args.reserved = 1)
REFUSES(CORE_RESUME, unknown_queue, ENOENT, args.queue = UNKNOWN_HANDLE)
REFUSES(CORE_RESUME, unknown_core, EINVAL, args.core = 2)
REFUSES(CORE_RESUME, debugger_without_cores, EINVAL,
	(args.flags = DRM_RVACCEL_RESUME_DEBUGGER, args.queue = MUST(queue_try_create(client, 0))))

/* An aborted queue has one event, which a refusal must not use up. */
static struct drm_rvaccel_read_events valid_READ_EVENTS(struct client *client)
{
	struct drm_rvaccel_event *event = allocate(sizeof(*event));
	uint32_t queue = MUST(queue_try_create(client, 0));

	MUST(queue_abort(client, queue));
	return (struct drm_rvaccel_read_events){ .events = ARRAY_OF(event, 1), .queue = queue };
}

REFUSES(READ_EVENTS, flags, EINVAL, args.flags = UNKNOWN_FLAG)
REFUSES(READ_EVENTS, room_for_nothing, EINVAL, args.flags = DRM_RVACCEL_READ_NOTHING)
REFUSES(READ_EVENTS, reserved, EINVAL, args.reserved = 1)
REFUSES(READ_EVENTS, no_room, EINVAL, args.events.count = 0)
REFUSES(READ_EVENTS, unknown_queue, ENOENT, args.queue = UNKNOWN_HANDLE)
REFUSES(READ_EVENTS, past_deadline, ETIME, args.queue = MUST(queue_try_create(client, 0)))
REFUSES_BAD_ARRAY(READ_EVENTS, events)

static struct drm_rvaccel_queue_submit valid_QUEUE_SUBMIT(struct client *client)
{
	return stream_nops(stream_create(client, 0), 1);
}

REFUSES(QUEUE_SUBMIT, flags, EINVAL, args.flags = UNKNOWN_FLAG)
REFUSES(QUEUE_SUBMIT, reserved, EINVAL, args.reserved = 1)
REFUSES(QUEUE_SUBMIT, unknown_queue, ENOENT, args.queue = UNKNOWN_HANDLE)
REFUSES(QUEUE_SUBMIT, skipping_too_many, EINVAL, args.taken = 2)
REFUSES(QUEUE_SUBMIT, unknown_op_member, E2BIG, add_unknown_member(&args.ops))
REFUSES_BAD_ARRAY(QUEUE_SUBMIT, ops)

#ifndef ON_EMU
#define DRM_IOCTL_RVACCEL_FENCED_SUBMIT DRM_IOCTL_RVACCEL_QUEUE_SUBMIT

static struct drm_rvaccel_queue_submit valid_FENCED_SUBMIT(struct client *client)
{
	struct drm_rvaccel_queue_submit args = stream_nops(stream_create_fenced(client, 0), 1);
	struct drm_rvaccel_syncobj *syncobjs = allocate(2 * sizeof(*syncobjs));

	syncobjs[0].handle = syncobj_create(client, DRM_SYNCOBJ_CREATE_SIGNALED);
	syncobjs[1].handle = syncobj_create(client, 0);
	args.wait_syncobjs = ARRAY_OF(&syncobjs[0], 1);
	args.signal_syncobjs = ARRAY_OF(&syncobjs[1], 1);
	return args;
}

#define OWN_SYNCOBJ(array) ((struct drm_rvaccel_syncobj *)own_element(&(array)))
#define REFUSES_BAD_SYNCOBJS(array)                                                               \
	REFUSES_BAD_ARRAY(FENCED_SUBMIT, array)                                                   \
	REFUSES(FENCED_SUBMIT, unknown_member_in_##array, E2BIG, add_unknown_member(&args.array)) \
	REFUSES(FENCED_SUBMIT, flags_in_##array, EINVAL, OWN_SYNCOBJ(args.array)->flags = 1)      \
	REFUSES(FENCED_SUBMIT, unknown_##array, ENOENT,                                           \
		OWN_SYNCOBJ(args.array)->handle = UNKNOWN_HANDLE)

REFUSES_BAD_SYNCOBJS(wait_syncobjs)
REFUSES_BAD_SYNCOBJS(signal_syncobjs)
REFUSES(FENCED_SUBMIT, no_operations, EINVAL, args.ops.count = 0)
REFUSES(FENCED_SUBMIT, syncobj_without_fence, EINVAL, args.wait_syncobjs = args.signal_syncobjs)
REFUSES(FENCED_SUBMIT, point_without_fence, EINVAL, OWN_SYNCOBJ(args.wait_syncobjs)->point = 1)
REFUSES(FENCED_SUBMIT, long_running_queue, EINVAL, args.queue = MUST(queue_try_create(client, 0)))
REFUSES(FENCED_SUBMIT, timeline_wait, EINVAL,
	*(struct drm_rvaccel_op *)own_element(&args.ops) = op_wait(timeline_create(client), 0))
#endif

static int submit_one(struct stream *stream, struct drm_rvaccel_op *op)
{
	struct drm_rvaccel_queue_submit args = { .ops = ARRAY_OF(op, 1), .queue = stream->queue };

	return TRY(stream->client, QUEUE_SUBMIT, &args);
}

#define OP_REFUSES(type, name, error, spoil)                             \
	TEST(type##_refuses_##name)                                      \
	{                                                                \
		struct stream *stream = stream_create(client_open(), 1); \
		struct drm_rvaccel_op op = valid_##type(stream);         \
		struct drm_rvaccel_op valid = op;                        \
                                                                         \
		spoil;                                                   \
		EXPECT_EQ(-(error), submit_one(stream, &op));            \
		EXPECT_EQ(0, stream_run(stream, valid));                 \
		EXPECT_TRUE(COMES_TRUE(!pinned_bytes()));                \
	}

static struct drm_rvaccel_op valid_NOP(struct stream *stream)
{
	struct drm_rvaccel_op op = op_nop();

	op.signal = POINT(stream->timeline, 1);
	return op;
}

OP_REFUSES(NOP, unknown_type, EINVAL, op.type = 1000)
OP_REFUSES(NOP, flags, EINVAL, op.flags = UNKNOWN_FLAG)
OP_REFUSES(NOP, flag_of_a_wait, EINVAL, op.flags = DRM_RVACCEL_OP_IGNORE_ERROR)
OP_REFUSES(NOP, unused_words, EINVAL, op.words[0] = 1)
OP_REFUSES(NOP, reserved_in_signal, EINVAL, op.signal.reserved = 1)
OP_REFUSES(NOP, unknown_timeline, ENOENT, op.signal.timeline = UNKNOWN_HANDLE)
OP_REFUSES(NOP, value_without_timeline, ENOENT, op.signal.timeline = 0)

static struct drm_rvaccel_op valid_WAIT(struct stream *stream)
{
	return op_wait(stream->timeline, 0);
}

OP_REFUSES(WAIT, flags, EINVAL, op.flags = UNKNOWN_FLAG)
OP_REFUSES(WAIT, unused_words, EINVAL, op.words[2] = 1)
OP_REFUSES(WAIT, reserved, EINVAL, op.wait.reserved = 1)
OP_REFUSES(WAIT, unknown_timeline, ENOENT, op.wait.timeline = UNKNOWN_HANDLE)
OP_REFUSES(WAIT, timeline_zero, ENOENT, op.wait.timeline = 0)

static struct drm_rvaccel_op valid_COPY(struct stream *stream)
{
	return op_download(allocate(2 * PAGE),
			   buffer_create(stream->client, 2 * PAGE, DEVICE).address, 2 * PAGE);
}

static void make_rows(struct drm_rvaccel_op *op, uint64_t rows, uint64_t to_pitch,
		      uint64_t from_pitch)
{
	op->copy.repeat.rows = rows;
	op->copy.destination_pitches.row = to_pitch;
	op->copy.source_pitches.row = from_pitch;
}

/* Two pages, of which the second has the given protection. */
static uint64_t half_protected(int protection)
{
	char *pages = allocate(2 * PAGE);

	MUST(or_errno(mprotect(pages + PAGE, PAGE, protection)));
	return (uintptr_t)pages;
}

OP_REFUSES(COPY, unused_words, EINVAL, op.words[10] = 1)
OP_REFUSES(COPY, overlapping_source_rows, EINVAL, make_rows(&op, 2, op.copy.size, op.copy.size - 1))
OP_REFUSES(COPY, overlapping_destination_rows, EINVAL,
	   make_rows(&op, 2, op.copy.size - 1, op.copy.size))
OP_REFUSES(COPY, span_that_overflows, EINVAL, make_rows(&op, 3, op.copy.size, UINT64_C(1) << 63))
OP_REFUSES(COPY, too_long_a_span, E2BIG,
	   make_rows(&op, 2, stream->client->info.max_user_copy, op.copy.size))
OP_REFUSES(COPY, flags, EINVAL, op.copy.flags |= UNKNOWN_FLAG)
OP_REFUSES(COPY, reserved, EINVAL, op.copy.reserved = 1)
OP_REFUSES(COPY, two_user_sides, EINVAL, op.copy.flags |= DRM_RVACCEL_COPY_FROM_USER)
OP_REFUSES(COPY, too_much, E2BIG, op.copy.size = stream->client->info.max_user_copy + 1)
OP_REFUSES(COPY, bad_pointer, EFAULT, op.copy.destination = BAD_POINTER)
OP_REFUSES(COPY, pointer_that_wraps, EFAULT, op.copy.destination = -PAGE)
OP_REFUSES(COPY, inaccessible_page, EFAULT, op.copy.destination = half_protected(PROT_NONE))
OP_REFUSES(COPY, read_only_page, EFAULT, op.copy.destination = half_protected(PROT_READ))
DRIVER_ONLY(OP_REFUSES(
	COPY, mapped_buffer, EFAULT,
	op.copy.destination = (uintptr_t)buffer_create(stream->client, 2 * PAGE, HOST).data))
DRIVER_ONLY(OP_REFUSES(COPY, more_than_memlock, ENOMEM,
		       (limit_locked_memory(2 * PAGE), become_user(), op.copy.size++)))

static struct drm_rvaccel_op valid_FILL(struct stream *stream)
{
	return op_fill(buffer_create(stream->client, PAGE, DEVICE).address, 99, "abc");
}

OP_REFUSES(FILL, unused_words, EINVAL, op.words[11] = 1)
OP_REFUSES(FILL, reserved, EINVAL, op.fill.reserved = 1)
OP_REFUSES(FILL, no_pattern, EINVAL, op = op_fill(op.fill.address, 99, ""))
OP_REFUSES(FILL, long_pattern, EINVAL, op.fill.pattern_size = RVACCEL_MAX_PATTERN_SIZE + 1)
OP_REFUSES(FILL, part_of_a_pattern, EINVAL, op.fill.size++)
OP_REFUSES(FILL, bytes_after_the_pattern, EINVAL, op.fill.pattern[3] = 1)
OP_REFUSES(FILL, overlapping_slices, EINVAL, op.fill.repeat.slices = 2)

static struct drm_rvaccel_op valid_TIMESTAMP(struct stream *stream)
{
	return op_timestamp(buffer_create(stream->client, PAGE, DEVICE).address);
}

OP_REFUSES(TIMESTAMP, unused_words, EINVAL, op.words[1] = 1)
OP_REFUSES(TIMESTAMP, odd_address, EINVAL, op.timestamp += 4)

static struct drm_rvaccel_op valid_SEQUENCE(struct stream *stream)
{
	const struct buffer table = buffer_create(stream->client, PAGE, DEVICE);
	struct drm_rvaccel_op op = op_nop();

	*(struct rvaccel_transfer *)table.data = (struct rvaccel_transfer){
		.source.counts = { 1, 1, 1 },
		.destination.counts = { 1, 1, 1 },
	};
	op.type = DRM_RVACCEL_OP_SEQUENCE;
	op.sequence.transfers = table.address;
	op.sequence.transfer_count = 1;
	return op;
}

OP_REFUSES(SEQUENCE, unused_words, EINVAL, op.words[3] = 1)
OP_REFUSES(SEQUENCE, reserved, EINVAL, op.sequence.reserved = 1)
OP_REFUSES(SEQUENCE, no_transfers, EINVAL, op.sequence.transfer_count = 0)
OP_REFUSES(SEQUENCE, too_many, EINVAL, op.sequence.transfer_count = RVACCEL_MAX_TRANSFERS + 1)

static struct drm_rvaccel_op valid_START(struct stream *stream)
{
	uint64_t *args = allocate(2 * PAGE);

	args[0] = buffer_create(stream->client, PAGE, DEVICE).address;
	return op_start(stream, KERNEL_STORE, args, 2 * sizeof(*args));
}

OP_REFUSES(START, unused_words, EINVAL, op.words[12] = 1)
OP_REFUSES(START, flags, EINVAL, op.start.kernel.flags = UNKNOWN_FLAG)
OP_REFUSES(START, too_many_cores, EINVAL, op.start.kernel.cores = 2)
OP_REFUSES(START, too_many_stacks, EINVAL,
	   op.start.kernel.core_stacks = RVACCEL_MAX_CORE_STACKS + 1)
OP_REFUSES(START, odd_entry, EINVAL, op.start.kernel.entry++)
OP_REFUSES(START, odd_stacks, EINVAL, op.start.kernel.stacks += 16)
OP_REFUSES(START, odd_debug_block, EINVAL, op.start.kernel.debug = stream->stacks + PAGE / 2)
OP_REFUSES(START, odd_profile_block, EINVAL,
	   op.start.kernel.profile = stream->stacks + RVACCEL_PROFILE_ALIGNMENT / 2)
OP_REFUSES(START, no_stack, EINVAL, op.start.kernel.stack_size = 0)
OP_REFUSES(START, odd_stack_size, EINVAL, op.start.kernel.stack_size += 16)
OP_REFUSES(START, huge_stack, EINVAL, op.start.kernel.stack_size += RVACCEL_MAX_STACK_SIZE)
OP_REFUSES(START, too_much_vmem, EINVAL,
	   op.start.kernel.vmem_used = stream->client->info.vmem_size + 1)
OP_REFUSES(START, too_much_vmem_data, EINVAL, op.start.kernel.vmem_data_size = 1)
OP_REFUSES(START, empty_clusters, EINVAL, op.start.kernel.cluster_cores = 0)
OP_REFUSES(START, huge_clusters, EINVAL, op.start.kernel.cluster_cores = RVACCEL_MAX_CORES + 1)
OP_REFUSES(START, huge_args, EINVAL, op.start.kernel.args_size = RVACCEL_MAX_ARGS_SIZE + 1)
DRIVER_ONLY(OP_REFUSES(START, bad_args_pointer, EFAULT, op.start.args = BAD_POINTER))

TEST(START_refuses_queue_without_cores)
{
	struct client *client = client_open();
	struct drm_rvaccel_op op = valid_START(stream_create(client, 1));

	EXPECT_EQ(-EINVAL, stream_submit(stream_create(client, 0), op));
}

TEST_HARNESS_MAIN
