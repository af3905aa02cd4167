// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "client.h"
#include "system.h"

long must(long result, const char *what, const char *file, int line)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s:%d: %s: %s", file, line, what, strerror((int)-result));
	return result;
}

int64_t patience(void)
{
	return now() + PATIENCE;
}

unsigned int device_number(void)
{
	return getenv("TEST_DEVICE") ? setting_number("TEST_DEVICE") : 0;
}

int device_open(void)
{
	char path[32];

	snprintf(path, sizeof(path), "/dev/accel/accel%u", device_number());
	return (int)or_errno(open(path, O_RDWR | O_CLOEXEC));
}

static size_t timelines_size(const struct client *client)
{
	return client->info.max_timelines * sizeof(struct rvaccel_timeline);
}

struct client *client_open(void)
{
	struct client *client = allocate(sizeof(*client));

	client->fd = MUST(device_open());
	client->next_address = GIB;
	MUST(client_query(client, DRM_RVACCEL_QUERY_INFO, &client->info, sizeof(client->info)));
	client->timelines =
		(void *)MUST(client_mmap(client, client->info.timelines_offset,
					 timelines_size(client), PROT_READ, MAP_SHARED));
	return client;
}

/* The file stays open while any other mapping of it exists. */
void client_close(struct client *client)
{
	munmap((void *)client->timelines, timelines_size(client));
	close(client->fd);
}

int client_ioctl(struct client *client, unsigned long request, void *args)
{
	return (int)or_errno(ioctl(client->fd, request, args));
}

int client_query(struct client *client, uint32_t type, void *answer, uint32_t size)
{
	struct drm_rvaccel_query args = { type, size, (uintptr_t)answer };

	return TRY(client, QUERY, &args);
}

struct drm_rvaccel_state client_state(struct client *client)
{
	struct drm_rvaccel_state state;

	MUST(client_query(client, DRM_RVACCEL_QUERY_STATE, &state, sizeof(state)));
	return state;
}

uint32_t client_cores(const struct client *client)
{
	return client->info.clusters * client->info.cluster_cores;
}

long client_mmap(struct client *client, uint64_t offset, size_t size, int protection, int flags)
{
	return or_errno((long)mmap(NULL, size, protection, flags, client->fd, (off_t)offset));
}

static void *map_shared(struct client *client, uint64_t offset, size_t size)
{
	return (void *)MUST(client_mmap(client, offset, size, PROT_READ | PROT_WRITE, MAP_SHARED));
}

short client_poll(struct client *client, int milliseconds)
{
	struct pollfd request = { .fd = client->fd, .events = POLLIN };

	MUST(or_errno(poll(&request, 1, milliseconds)));
	return request.revents;
}

int bo_try_create(struct client *client, uint64_t size, uint32_t placement)
{
	struct drm_rvaccel_bo_create args = { .size = size, .placement = placement };

	return TRY(client, BO_CREATE, &args) ?: (int)args.handle;
}

uint32_t bo_create(struct client *client, uint64_t size, uint32_t placement)
{
	return MUST(bo_try_create(client, size, placement));
}

uint64_t bo_offset(struct client *client, uint32_t handle)
{
	struct drm_rvaccel_bo_mmap_offset args = { .handle = handle };

	MUST(TRY(client, BO_MMAP_OFFSET, &args));
	return args.offset;
}

void *bo_map(struct client *client, uint32_t handle, size_t size)
{
	return map_shared(client, bo_offset(client, handle), size);
}

int bo_close(struct client *client, uint32_t handle)
{
	return client_ioctl(client, DRM_IOCTL_GEM_CLOSE,
			    &(struct drm_gem_close){ .handle = handle });
}

uint64_t vm_reserve(struct client *client, uint64_t size)
{
	uint64_t address = client->next_address;

	client->next_address += (size / GIB + 1) * GIB;
	return address;
}

int vm_bind(struct client *client, uint32_t handle, uint64_t offset, uint64_t address,
	    uint64_t size, uint32_t access)
{
	struct drm_rvaccel_vm_bind args = { handle, access, offset, address, size, 0, 0 };

	return TRY(client, VM_BIND, &args);
}

int vm_unbind(struct client *client, uint64_t address, uint64_t size)
{
	struct drm_rvaccel_vm_unbind args = { .address = address, .size = size };

	return TRY(client, VM_UNBIND, &args);
}

int vm_unbind_after(struct client *client, uint64_t address, uint64_t size,
		    const struct drm_rvaccel_point *points, uint32_t count)
{
	struct drm_rvaccel_vm_unbind args = {
		.address = address,
		.size = size,
		.points = ARRAY_OF(points, count),
		.flags = DRM_RVACCEL_UNBIND_AFTER_POINTS,
	};

	return TRY(client, VM_UNBIND, &args);
}

struct buffer buffer_wrap(struct client *client, uint32_t handle, uint64_t size)
{
	struct buffer buffer = { .handle = handle,
				 .size = size,
				 .address = vm_reserve(client, size) };

	buffer.data = bo_map(client, buffer.handle, size);
	MUST(vm_bind(client, buffer.handle, 0, buffer.address, size, READ_WRITE));
	return buffer;
}

struct buffer buffer_create(struct client *client, uint64_t size, uint32_t placement)
{
	return buffer_wrap(client, bo_create(client, size, placement), size);
}

void buffer_orphan(struct client *client, const struct buffer *buffer)
{
	munmap(buffer->data, buffer->size);
	MUST(bo_close(client, buffer->handle));
}

uint32_t timeline_create(struct client *client)
{
	struct drm_rvaccel_timeline args = {};

	MUST(TRY(client, TIMELINE_CREATE, &args));
	return args.timeline;
}

int timeline_destroy(struct client *client, uint32_t timeline)
{
	struct drm_rvaccel_timeline args = { .timeline = timeline };

	return TRY(client, TIMELINE_DESTROY, &args);
}

int timeline_signal(struct client *client, uint32_t timeline, uint64_t value, uint32_t flags)
{
	struct drm_rvaccel_timeline_signal args = { value, timeline, flags };

	return TRY(client, TIMELINE_SIGNAL, &args);
}

uint64_t timeline_value(const struct client *client, uint32_t timeline)
{
	return __atomic_load_n(&client->timelines[timeline].value, __ATOMIC_ACQUIRE);
}

int timeline_wait(struct client *client, uint32_t timeline, uint64_t value, int64_t deadline)
{
	struct drm_rvaccel_point point = POINT(timeline, value);
	struct drm_rvaccel_timeline_wait args = { .points = ARRAY_OF(&point, 1),
						  .deadline = deadline };

	return TRY(client, TIMELINE_WAIT, &args) ?: (int)args.error;
}

int queue_try_create(struct client *client, uint32_t cores)
{
	struct drm_rvaccel_queue_create args = { .cores = cores };

	return TRY(client, QUEUE_CREATE, &args) ?: (int)args.queue;
}

int queue_destroy(struct client *client, uint32_t queue)
{
	struct drm_rvaccel_queue args = { .queue = queue };

	return TRY(client, QUEUE_DESTROY, &args);
}

int queue_abort(struct client *client, uint32_t queue)
{
	struct drm_rvaccel_queue args = { .queue = queue };

	return TRY(client, QUEUE_ABORT, &args);
}

struct rvaccel_event queue_recover(struct client *client, uint32_t queue)
{
	struct drm_rvaccel_queue_recover args = { .queue = queue, .fault.kind = UINT8_MAX };

	MUST(TRY(client, QUEUE_RECOVER, &args));
	return args.fault;
}

int read_events(struct client *client, uint32_t queue, struct drm_rvaccel_event *events,
		uint32_t count, int64_t deadline)
{
	struct drm_rvaccel_read_events args = {
		.events = ARRAY_OF(events, count),
		.deadline = deadline,
		.queue = queue,
	};

	return TRY(client, READ_EVENTS, &args) ?: (int)args.count;
}

int core_resume(struct client *client, uint32_t queue, uint32_t core)
{
	struct drm_rvaccel_core_resume args = { .queue = queue, .core = core };

	return TRY(client, CORE_RESUME, &args);
}

struct drm_rvaccel_op op_nop(void)
{
	struct drm_rvaccel_op op;

	/* An initialiser need not clear the whole of a union. */
	memset(&op, 0, sizeof(op));
	return op;
}

struct drm_rvaccel_op op_wait(uint32_t timeline, uint64_t value)
{
	struct drm_rvaccel_op op = op_nop();

	op.type = DRM_RVACCEL_OP_WAIT;
	op.wait = POINT(timeline, value);
	return op;
}

struct drm_rvaccel_op op_copy(uint64_t destination, uint64_t source, uint64_t size)
{
	struct drm_rvaccel_op op = op_nop();

	op.type = DRM_RVACCEL_OP_COPY;
	op.copy = (struct drm_rvaccel_op_copy){ .destination = destination,
						.source = source,
						.size = size };
	return op;
}

struct drm_rvaccel_op op_upload(uint64_t destination, const void *source, uint64_t size)
{
	struct drm_rvaccel_op op = op_copy(destination, (uintptr_t)source, size);

	op.copy.flags = DRM_RVACCEL_COPY_FROM_USER;
	return op;
}

struct drm_rvaccel_op op_download(void *destination, uint64_t source, uint64_t size)
{
	struct drm_rvaccel_op op = op_copy((uintptr_t)destination, source, size);

	op.copy.flags = DRM_RVACCEL_COPY_TO_USER;
	return op;
}

struct drm_rvaccel_op op_fill(uint64_t address, uint64_t size, const char *pattern)
{
	struct drm_rvaccel_op op = op_nop();

	op.type = DRM_RVACCEL_OP_FILL;
	op.fill.address = address;
	op.fill.size = size;
	op.fill.pattern_size = strlen(pattern);
	memcpy(op.fill.pattern, pattern, op.fill.pattern_size);
	return op;
}

struct drm_rvaccel_op op_endless_fill(struct client *client)
{
	const uint64_t size = 32 * MIB, total = 512 * GIB, address = vm_reserve(client, total);
	const uint32_t handle = bo_create(client, size, DEVICE);
	struct drm_rvaccel_op op = op_fill(address, 1, "x");

	for (uint64_t offset = 0; offset < total; offset += size)
		MUST(vm_bind(client, handle, 0, address + offset, size, READ_WRITE));
	op.fill.repeat.rows = total / 2;
	op.fill.pitches.row = 2;
	return op;
}

struct drm_rvaccel_op op_timestamp(uint64_t address)
{
	struct drm_rvaccel_op op = op_nop();

	op.type = DRM_RVACCEL_OP_TIMESTAMP;
	op.timestamp = address;
	return op;
}

struct drm_rvaccel_op op_start(const struct stream *stream, uint32_t kernel, const void *args,
			       uint32_t size)
{
	struct drm_rvaccel_op op = op_nop();

	op.type = DRM_RVACCEL_OP_START;
	op.start.kernel = (struct rvaccel_start){
		.entry = stream->client->code + kernel,
		.stacks = stream->stacks,
		.stack_size = PAGE,
		.args_size = size,
		.cluster_cores = 1,
	};
	op.start.args = (uintptr_t)args;
	return op;
}

void read_kernels(void *page)
{
	int fd = MUST(or_errno(open(CLIENT_KERNELS, O_RDONLY)));

	MUST(or_errno(read(fd, page, PAGE)));
	close(fd);
}

static void load_kernels(struct client *client)
{
	uint32_t handle = bo_create(client, PAGE, DEVICE);
	void *code = bo_map(client, handle, PAGE);

	read_kernels(code);
	munmap(code, PAGE);

	client->code = vm_reserve(client, PAGE);
	MUST(vm_bind(client, handle, 0, client->code, PAGE,
		     RVACCEL_ACCESS_READ | RVACCEL_ACCESS_EXECUTE));
}

static struct stream *stream_create_as(struct client *client, struct drm_rvaccel_queue_create args)
{
	const uint32_t cores = args.cores;
	struct stream *stream = allocate(sizeof(*stream));
	struct buffer stacks;

	MUST(TRY(client, QUEUE_CREATE, &args));
	stream->client = client;
	stream->queue = args.queue;
	stream->timeline = timeline_create(client);
	if (!cores)
		return stream;

	if (!client->code)
		load_kernels(client);
	stacks = buffer_create(client, cores * PAGE, DEVICE);
	buffer_orphan(client, &stacks);
	stream->stacks = stacks.address;
	stream->mailboxes =
		map_shared(client, args.mailboxes_offset, cores * sizeof(struct rvaccel_mailbox));
	return stream;
}

struct stream *stream_create(struct client *client, uint32_t cores)
{
	return stream_create_as(client, (struct drm_rvaccel_queue_create){ .cores = cores });
}

struct stream *stream_create_fenced(struct client *client, uint64_t timeout)
{
	const struct drm_rvaccel_queue_create args = { .cores = 1,
						       .flags = DRM_RVACCEL_QUEUE_FENCED,
						       .timeout = timeout };

	return stream_create_as(client, args);
}

int stream_submit_synced(struct stream *stream, struct drm_rvaccel_op op,
			 const struct drm_rvaccel_syncobj *wait,
			 const struct drm_rvaccel_syncobj *signal)
{
	struct drm_rvaccel_queue_submit args = {
		.ops = ARRAY_OF(&op, 1),
		.deadline = patience(),
		.queue = stream->queue,
		.wait_syncobjs = ARRAY_OF(wait, !!wait),
		.signal_syncobjs = ARRAY_OF(signal, !!signal),
	};
	int result;

	op.signal = POINT(stream->timeline, stream->last + 1);
	result = TRY(stream->client, QUEUE_SUBMIT, &args);
	stream->last += args.taken;
	return result;
}

int stream_submit(struct stream *stream, struct drm_rvaccel_op op)
{
	return stream_submit_synced(stream, op, NULL, NULL);
}

int stream_finish(struct stream *stream)
{
	return timeline_wait(stream->client, stream->timeline, stream->last, patience());
}

int stream_run(struct stream *stream, struct drm_rvaccel_op op)
{
	return stream_submit(stream, op) ?: stream_finish(stream);
}

struct rvaccel_event stream_recover(struct stream *stream)
{
	const struct rvaccel_event fault = queue_recover(stream->client, stream->queue);

	stream->timeline = timeline_create(stream->client);
	stream->last = 0;
	return fault;
}

uint32_t stream_block(struct stream *stream)
{
	uint32_t gate = timeline_create(stream->client);

	MUST(stream_submit(stream, op_wait(gate, 1)));
	return gate;
}

struct drm_rvaccel_queue_submit stream_nops(struct stream *stream, uint32_t count)
{
	struct drm_rvaccel_op *ops = allocate(count * sizeof(*ops));

	for (uint32_t i = 0; i < count; i++)
		ops[i].signal = POINT(stream->timeline, ++stream->last);
	return (struct drm_rvaccel_queue_submit){
		.ops = ARRAY_OF(ops, count),
		.deadline = patience(),
		.queue = stream->queue,
	};
}
