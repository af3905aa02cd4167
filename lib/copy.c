// SPDX-License-Identifier: MIT
#include "copy.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "device.h"
#include "fault.h"
#include "memory.h"
#include "queue.h"

#define MAX_COPIERS 4
/* One piece is pinned while the last is copied. Pieces shrink to suit RLIMIT_MEMLOCK. */
#define MAX_PINNED_PIECE ((size_t)4 << 20)
#define MIN_PINNED_PIECE ((size_t)256 << 10)
#define STAGING_SIZE ((size_t)1 << 20)

/* Each copy has a queue to itself, so it neither waits behind another nor takes its error. */
struct copier {
	SLIST_ENTRY(copier) link;
	struct queue queue;
	struct memory staging;
};

/* What is left of a copy between the caller's memory and the device. */
struct transfer {
	bool to_device;
	uint64_t address;
	uint8_t *data;
	size_t size;
};

/* Needs the device's lock, once other threads can see the device. */
static int add_copier(struct accel_device *device)
{
	struct copier *copier = calloc(1, sizeof(*copier));
	int ret;

	if (!copier)
		return fail_memory();
	ret = queue_init(&copier->queue, device, (struct drm_rvaccel_queue_create){ 0 });
	if (ret) {
		free(copier);
		return ret;
	}
	SLIST_INSERT_HEAD(&device->idle_copiers, copier, link);
	device->copier_count++;
	return 0;
}

/* There is always one, so that groups cannot use up the queues and stop all copies. */
int copiers_init(struct accel_device *device)
{
	return add_copier(device);
}

void copiers_fini(struct accel_device *device)
{
	while (!SLIST_EMPTY(&device->idle_copiers)) {
		struct copier *copier = SLIST_FIRST(&device->idle_copiers);

		SLIST_REMOVE_HEAD(&device->idle_copiers, link);
		queue_fini(&copier->queue);
		memory_free_unused(&copier->staging);
		free(copier);
	}
}

static struct copier *borrow_copier(struct accel_device *device)
{
	struct copier *copier;

	device_lock(device);
	while (SLIST_EMPTY(&device->idle_copiers)) {
		if (device->copier_count == MAX_COPIERS || add_copier(device))
			pthread_cond_wait(&device->copier_returned, &device->lock);
	}
	copier = SLIST_FIRST(&device->idle_copiers);
	SLIST_REMOVE_HEAD(&device->idle_copiers, link);
	device_unlock(device);
	return copier;
}

static void return_copier(struct accel_device *device, struct copier *copier)
{
	device_lock(device);
	SLIST_INSERT_HEAD(&device->idle_copiers, copier, link);
	pthread_cond_signal(&device->copier_returned);
	device_unlock(device);
}

static int submit(struct queue *queue, uint64_t destination, uint64_t source, size_t size,
		  uint32_t flags)
{
	struct drm_rvaccel_op op = queue_op(DRM_RVACCEL_OP_COPY);

	op.copy = (struct drm_rvaccel_op_copy){
		.destination = destination,
		.source = source,
		.size = size,
		.flags = flags,
	};
	return queue_submit(queue, &op);
}

/* Waits for all that was submitted, and leaves the queue ready for more. */
static int finish(struct queue *queue)
{
	struct rvaccel_event event;
	struct failure failure;
	int ret = queue_wait(queue, 0);

	if (ret > 0) {
		ret = queue_recover(queue, &event);
		if (!ret) {
			failure_from_fault(&failure, "the copy", &event.fault);
			return failure_return(&failure);
		}
	}
	return ret ? device_fail(queue->device, ret, "copy") : 0;
}

static int run(struct queue *queue, uint64_t destination, uint64_t source, size_t size)
{
	int ret = submit(queue, destination, source, size, 0);

	return ret ? device_fail(queue->device, ret, "copy") : finish(queue);
}

static void advance(struct transfer *transfer, size_t size)
{
	transfer->address += size;
	transfer->data += size;
	transfer->size -= size;
}

static int submit_pinned(struct queue *queue, const struct transfer *transfer, size_t size)
{
	uintptr_t pointer = (uintptr_t)transfer->data;

	if (transfer->to_device)
		return submit(queue, transfer->address, pointer, size, DRM_RVACCEL_COPY_FROM_USER);
	return submit(queue, pointer, transfer->address, size, DRM_RVACCEL_COPY_TO_USER);
}

/* Copies as much as the driver will pin. What it will not is left in transfer. */
static int transfer_pinned(struct queue *queue, struct transfer *transfer)
{
	size_t piece = MIN(MAX_PINNED_PIECE, queue->device->limits.max_user_copy);
	int ret = 0;

	while (transfer->size) {
		size_t size = MIN(piece, transfer->size);

		/* A failure here is seen again by finish(). */
		if (queue_wait(queue, 1))
			break;
		ret = submit_pinned(queue, transfer, size);
		if (!ret)
			advance(transfer, size);
		else if (ret == -ENOMEM && size > MIN_PINNED_PIECE)
			piece = size / 2;
		else
			break;
	}
	if (ret == -ENOMEM || ret == -EFAULT || ret == -EOPNOTSUPP)
		ret = 0;
	return finish(queue) ?: (ret ? device_fail(queue->device, ret, "copy") : 0);
}

/*
 * Like memcpy(), but the kernel does it, through a pipe. The driver cannot tell a bad pointer from
 * one that it cannot pin, and a bad one must be an error, not a crash.
 */
static bool copy_checked(const int pipe_fds[2], uint8_t *destination, const uint8_t *source,
			 size_t size)
{
	while (size) {
		ssize_t count = write(pipe_fds[1], source, size);

		if (count <= 0 || read(pipe_fds[0], destination, count) != count)
			return false;
		destination += count;
		source += count;
		size -= count;
	}
	return true;
}

static int stage_piece(struct copier *copier, const int pipe_fds[2],
		       const struct transfer *transfer, size_t size)
{
	const struct memory *staging = &copier->staging;

	if (transfer->to_device) {
		if (copy_checked(pipe_fds, staging->mapping, transfer->data, size))
			return run(&copier->queue, transfer->address, staging->range.start, size);
	} else {
		int ret = run(&copier->queue, staging->range.start, transfer->address, size);

		if (ret || copy_checked(pipe_fds, transfer->data, staging->mapping, size))
			return ret;
	}
	return fail(EFAULT, "cannot %s the %zu bytes of host memory at %p",
		    transfer->to_device ? "read" : "write", size, (void *)transfer->data);
}

static int transfer_staged(struct copier *copier, struct transfer *transfer)
{
	int pipe_fds[2];
	int ret = 0;

	if (!copier->staging.device)
		ret = memory_alloc(&copier->staging, copier->queue.device, STAGING_SIZE,
				   ACCEL_MEM_HOST, 0);
	if (!ret)
		ret = memory_map(&copier->staging);
	if (ret)
		return ret;
	if (pipe2(pipe_fds, O_CLOEXEC | O_NONBLOCK))
		return fail_errno("cannot stage a copy");
	while (!ret && transfer->size) {
		size_t size = MIN(STAGING_SIZE, transfer->size);

		ret = stage_piece(copier, pipe_fds, transfer, size);
		advance(transfer, size);
	}
	close(pipe_fds[0]);
	close(pipe_fds[1]);
	return ret;
}

static int run_transfer(struct accel_device *device, struct transfer transfer)
{
	struct copier *copier;
	int ret;

	if (!transfer.size)
		return 0;
	if (!transfer.data)
		return fail(EINVAL, "the host's side of a copy of %zu bytes is NULL",
			    transfer.size);
	copier = borrow_copier(device);
	ret = transfer_pinned(&copier->queue, &transfer);
	if (!ret && transfer.size)
		ret = transfer_staged(copier, &transfer);
	return_copier(device, copier);
	return ret;
}

int copy_to_device(struct accel_device *device, uint64_t address, const void *data, size_t size)
{
	return run_transfer(device, (struct transfer){ true, address, (uint8_t *)data, size });
}

int copy_from_device(struct accel_device *device, uint64_t address, void *data, size_t size)
{
	return run_transfer(device, (struct transfer){ false, address, data, size });
}

int copy_within_device(struct accel_device *device, uint64_t destination, uint64_t source,
		       size_t size)
{
	struct copier *copier;
	int ret;

	if (destination < source + size && source < destination + size)
		return fail(EINVAL, "the source and destination of a copy of %zu bytes overlap",
			    size);
	copier = borrow_copier(device);
	ret = run(&copier->queue, destination, source, size);
	return_copier(device, copier);
	return ret;
}

int copy_check_range(uint64_t offset, uint64_t size, uint64_t limit, const char *what)
{
	if (!range_fits(offset, size, limit))
		return fail(ERANGE,
			    "%" PRIu64 " bytes at offset %" PRIu64
			    " do not fit in %s, which has %" PRIu64,
			    size, offset, what, limit);
	return 0;
}
