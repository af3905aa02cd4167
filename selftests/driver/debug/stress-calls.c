// SPDX-License-Identifier: MIT
/* Random calls. The threads pick from the same few objects, so that their calls collide. */
#include <poll.h>
#include <stdatomic.h>
#include <string.h>

#include "injection.h"
#include "sharing.h"
#include "stress.h"
#include "system.h"

#define RANDOM(limit) random_below(&caller->random, limit)
#define PICK(array) ((array)[RANDOM(G_N_ELEMENTS(array))])
#define CALL(name, args) call(caller, DRM_IOCTL_RVACCEL_##name, args)

#define OBJECTS 4
#define MAX_ITEMS 6
#define MAX_VALUE 8
#define BUFFER_SIZE (4 * PAGE)
#define WAIT (2 * MILLISECOND)
#define JOB_TIME (20 * MILLISECOND)

/* The calls' arguments live here, far from all else, so a corrupted pointer harms nothing. */
#define ARENA ((struct scratch *)0x200000000000)

struct scratch {
	_Alignas(PAGE) char data[BUFFER_SIZE];
	struct drm_rvaccel_op ops[MAX_ITEMS];
	struct drm_rvaccel_point points[MAX_ITEMS];
	struct drm_rvaccel_event events[MAX_ITEMS];
	struct drm_rvaccel_syncobj syncobjs[2];
	uint64_t args[2];
};

static struct tally *tally;
static struct client client;
static struct stream kernels = { .client = &client };
static _Atomic uint32_t buffers[OBJECTS], timelines[OBJECTS], queues[OBJECTS], syncobjs[OBJECTS];

uint32_t random_below(uint64_t *state, uint32_t limit)
{
	*state = *state * UINT64_C(0xd1342543de82ef95) + 1;
	return (*state >> 32) % limit;
}

/* Now and then, puts an awkward value in one word. */
static void spoil(struct caller *caller, void *data, size_t size)
{
	static const uint32_t values[] = { 0, 1, 2, 63, PAGE, PAGE + 1, 1U << 31, UINT32_MAX };
	const uint32_t value = PICK(values);

	if (!RANDOM(8))
		memcpy((uint32_t *)data + RANDOM(size / sizeof(value)), &value, sizeof(value));
}

static void check_result(const char *what, long result)
{
	static const int always[] = { EINVAL, ENOENT, ENOMEM, ENOSPC,	  EFAULT, E2BIG,
				      ETIME,  EEXIST, EACCES, EOPNOTSUPP, EBUSY };

	if (result >= 0 || (tally->disrupted && (result == -EIO || result == -ENODEV)))
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(always); i++)
		if (result == -always[i])
			return;
	errx(EXIT_FAILURE, "%s: %s", what, strerror((int)-result));
}

/* The arguments are as they will be sent. Now and then, an allocation fails. */
static bool call_exactly(struct caller *caller, unsigned long request, void *args)
{
	const unsigned int number = _IOC_NR(request) - DRM_COMMAND_BASE;
	const bool inject = !RANDOM(16);
	int result;

	if (inject)
		injection_arm(1 + RANDOM(12));
	result = client_ioctl(&client, request, args);
	if (inject)
		injection_disarm();

	check_result("ioctl", result);
	if (number < IOCTLS)
		__atomic_add_fetch(&(result ? tally->refused : tally->accepted)[number], 1,
				   __ATOMIC_RELAXED);
	return !result;
}

static bool call(struct caller *caller, unsigned long request, void *args)
{
	spoil(caller, args, _IOC_SIZE(request));
	return call_exactly(caller, request, args);
}

/* Sets the deadline last, since a corrupted deadline could be endless. */
#define CALL_BRIEFLY(name, args)                                      \
	do {                                                          \
		spoil(caller, args, sizeof(*(args)));                 \
		(args)->deadline = now() + RANDOM(2) * WAIT;          \
		call_exactly(caller, DRM_IOCTL_RVACCEL_##name, args); \
	} while (0)

static uint64_t any_address(struct caller *caller)
{
	return (1 + RANDOM(OBJECTS)) * GIB;
}

static struct drm_rvaccel_point any_point(struct caller *caller)
{
	return POINT(PICK(timelines), RANDOM(MAX_VALUE));
}

static struct drm_rvaccel_array any_points(struct caller *caller)
{
	struct drm_rvaccel_point *points = ARENA[caller->index].points;

	for (int i = 0; i < MAX_ITEMS; i++)
		points[i] = any_point(caller);
	spoil(caller, points, MAX_ITEMS * sizeof(*points));
	return ARRAY_OF(points, 1 + RANDOM(MAX_ITEMS));
}

static void query(struct caller *caller)
{
	struct drm_rvaccel_query args = { RANDOM(3), 64, (uintptr_t)ARENA[caller->index].data };

	CALL(QUERY, &args);
}

static void replace_buffer(struct caller *caller)
{
	struct drm_rvaccel_bo_create args = { .size = BUFFER_SIZE, .placement = RANDOM(3) };

	if (CALL(BO_CREATE, &args))
		bo_close(&client, atomic_exchange(&PICK(buffers), args.handle));
}

static void touch_buffer(struct caller *caller)
{
	struct drm_rvaccel_bo_mmap_offset args = { .handle = PICK(buffers) };
	long data;

	if (!CALL(BO_MMAP_OFFSET, &args))
		return;
	data = client_mmap(&client, args.offset, PAGE, PROT_WRITE, MAP_SHARED);
	check_result("mmap", data);
	if (data >= 0)
		munmap(memset((void *)data, (int)RANDOM(256), PAGE), PAGE);
}

static void share_buffer(struct caller *caller)
{
	int fd = bo_export(&client, PICK(buffers)), handle;

	check_result("export", fd);
	if (fd < 0)
		return;
	handle = bo_import(&client, fd);
	check_result("import", handle);
	close(fd);
}

static void bind_buffer(struct caller *caller)
{
	struct drm_rvaccel_vm_bind args = { .handle = PICK(buffers),
					    .access = READ_WRITE,
					    .address = any_address(caller),
					    .size = BUFFER_SIZE };

	CALL(VM_BIND, &args);
}

static void unbind_buffer(struct caller *caller)
{
	struct drm_rvaccel_vm_unbind args = { .address = any_address(caller), .size = BUFFER_SIZE };

	if (RANDOM(2)) {
		args.flags = DRM_RVACCEL_UNBIND_AFTER_POINTS;
		args.points = any_points(caller);
	}
	CALL(VM_UNBIND, &args);
}

static void replace_timeline(struct caller *caller)
{
	struct drm_rvaccel_timeline args = {};

	if (!CALL(TIMELINE_CREATE, &args))
		return;
	args.timeline = atomic_exchange(&PICK(timelines), args.timeline);
	CALL(TIMELINE_DESTROY, &args);
}

static void signal_timeline(struct caller *caller)
{
	struct drm_rvaccel_timeline_signal args = { RANDOM(MAX_VALUE), PICK(timelines),
						    !RANDOM(8) };

	CALL(TIMELINE_SIGNAL, &args);
}

static void wait_for_points(struct caller *caller)
{
	struct drm_rvaccel_timeline_wait args = { .points = any_points(caller),
						  .flags = RANDOM(2) };

	CALL_BRIEFLY(TIMELINE_WAIT, &args);
}

static void replace_queue(struct caller *caller)
{
	struct drm_rvaccel_queue_create args = { .cores = RANDOM(3), .priority = RANDOM(3) };

	if (RANDOM(2)) {
		args.flags = DRM_RVACCEL_QUEUE_FENCED;
		args.timeout = JOB_TIME;
	}
	if (CALL(QUEUE_CREATE, &args))
		CALL(QUEUE_DESTROY, &(struct drm_rvaccel_queue){
					    .queue = atomic_exchange(&PICK(queues), args.queue) });
}

static void abort_queue(struct caller *caller)
{
	CALL(QUEUE_ABORT, &(struct drm_rvaccel_queue){ .queue = PICK(queues) });
}

static void recover_queue(struct caller *caller)
{
	CALL(QUEUE_RECOVER, &(struct drm_rvaccel_queue_recover){ .queue = PICK(queues) });
}

static void resume_core(struct caller *caller)
{
	struct drm_rvaccel_core_resume args = { .queue = PICK(queues), .core = RANDOM(2) };

	CALL(CORE_RESUME, &args);
}

static void take_events(struct caller *caller)
{
	struct drm_rvaccel_read_events args = {
		.events = ARRAY_OF(ARENA[caller->index].events, 1 + RANDOM(MAX_ITEMS)),
		.queue = RANDOM(2) ? PICK(queues) : 0,
	};

	client_poll(&client, 0);
	CALL_BRIEFLY(READ_EVENTS, &args);
}

static struct drm_rvaccel_op any_op(struct caller *caller)
{
	static const uint32_t entries[] = { KERNEL_STORE, KERNEL_SPIN, KERNEL_INTERRUPT };
	struct scratch *scratch = &ARENA[caller->index];
	const uint64_t address = any_address(caller), size = RANDOM(BUFFER_SIZE);
	struct drm_rvaccel_op op;

	switch (RANDOM(8)) {
	case 0:
		return op_wait(PICK(timelines), RANDOM(MAX_VALUE));
	case 1:
		return op_copy(address, any_address(caller), size);
	case 2:
		return op_upload(address, scratch->data, size);
	case 3:
		return op_download(scratch->data, address, size);
	case 4:
		return op_fill(address, size, "x");
	case 5:
		return op_timestamp(address);
	case 6:
		scratch->args[0] = address;
		op = op_start(&kernels, PICK(entries), scratch->args, sizeof(scratch->args));
		op.start.kernel.time_limit = JOB_TIME;
		return op;
	default:
		return op_nop();
	}
}

static void submit(struct caller *caller)
{
	struct scratch *scratch = &ARENA[caller->index];
	struct drm_rvaccel_queue_submit args = {
		.ops = ARRAY_OF(scratch->ops, 1 + RANDOM(MAX_ITEMS)),
		.queue = PICK(queues),
		.wait_syncobjs = ARRAY_OF(&scratch->syncobjs[0], !RANDOM(3)),
		.signal_syncobjs = ARRAY_OF(&scratch->syncobjs[1], !RANDOM(3)),
	};

	for (int i = 0; i < MAX_ITEMS; i++) {
		scratch->ops[i] = any_op(caller);
		if (RANDOM(2))
			scratch->ops[i].signal = any_point(caller);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(scratch->syncobjs); i++)
		scratch->syncobjs[i] = (struct drm_rvaccel_syncobj){ .handle = PICK(syncobjs) };
	spoil(caller, scratch->ops, args.ops.count * sizeof(*scratch->ops));
	spoil(caller, scratch->syncobjs, sizeof(scratch->syncobjs));
	CALL_BRIEFLY(QUEUE_SUBMIT, &args);
}

/* Takes any thread's pages from under its calls and copies. */
static void drop_pages(struct caller *caller)
{
	madvise(&ARENA[RANDOM(THREADS)], RANDOM(4) ? BUFFER_SIZE : sizeof(*ARENA), MADV_DONTNEED);
}

/* Gives the file one of each object, as far as other threads and resets allow. */
static void furnish(struct caller *caller)
{
	struct drm_rvaccel_bo_mmap_offset code = {};
	int result = bo_try_create(&client, PAGE, DEVICE);
	long data;

	code.handle = result;
	data = TRY(&client, BO_MMAP_OFFSET, &code) ?:
		       client_mmap(&client, code.offset, PAGE, PROT_WRITE, MAP_SHARED);
	if (data >= 0) {
		read_kernels((void *)data);
		munmap((void *)data, PAGE);
	}
	vm_bind(&client, code.handle, 0, client.code, PAGE,
		RVACCEL_ACCESS_READ | RVACCEL_ACCESS_EXECUTE);

	for (int i = 0; i < OBJECTS; i++) {
		struct drm_syncobj_create syncobj = { .flags = DRM_SYNCOBJ_CREATE_SIGNALED };
		struct drm_rvaccel_timeline timeline = {};

		client_ioctl(&client, DRM_IOCTL_SYNCOBJ_CREATE, &syncobj);
		syncobjs[i] = syncobj.handle;
		TRY(&client, TIMELINE_CREATE, &timeline);
		timelines[i] = timeline.timeline;
		buffers[i] = bo_try_create(&client, BUFFER_SIZE, RANDOM(3));
		vm_bind(&client, buffers[i], 0, (1 + i) * GIB, BUFFER_SIZE, READ_WRITE);
		queues[i] = 0;
	}
	for (int i = 0; i < OBJECTS; i++)
		replace_queue(caller);
}

/* Closes the file while other threads are in calls on it. */
static void replace_file(struct caller *caller)
{
	int fd = device_open();

	/* A removed device's node may be gone, or lead nowhere. */
	if (fd < 0 && tally->disrupted)
		return;
	MUST(or_errno(dup2(MUST(fd), client.fd)));
	close(fd);
	furnish(caller);
}

void calls_init(struct tally *shared)
{
	struct caller caller = {};

	tally = shared;
	MUST(or_errno((long)mmap(ARENA, THREADS * sizeof(*ARENA), PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0)));
	client.fd = MUST(device_open());
	client.code = (OBJECTS + 1) * GIB;
	kernels.stacks = GIB;
	furnish(&caller);
}

void call_at_random(struct caller *caller)
{
	static void (*const calls[])(struct caller *) = {
		query,	       replace_buffer, touch_buffer,	 share_buffer,	  bind_buffer,
		bind_buffer,   unbind_buffer,  replace_timeline, signal_timeline, wait_for_points,
		replace_queue, abort_queue,    recover_queue,	 recover_queue,	  resume_core,
		take_events,   drop_pages,     submit,		 submit,	  submit,
		submit,	       submit,
	};

	if (RANDOM(200))
		PICK(calls)(caller);
	else
		replace_file(caller);
}
