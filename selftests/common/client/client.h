/* SPDX-License-Identifier: MIT */
/*
 * Thin wrappers of the raw ioctls. A function that returns int gives a negative errno on failure.
 * The other functions end the test if they fail. Exiting frees everything.
 */
#ifndef CLIENT_H
#define CLIENT_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#include "clock.h"
#include "kernels.h"
#include "process.h"
#include "rvaccel_drm.h"

#define PAGE ((uint64_t)RVACCEL_PAGE_SIZE)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

#define DEVICE DRM_RVACCEL_PLACEMENT_DEVICE
#define HOST DRM_RVACCEL_PLACEMENT_HOST
#define SRAM DRM_RVACCEL_PLACEMENT_SRAM
#define READ_WRITE (RVACCEL_ACCESS_READ | RVACCEL_ACCESS_WRITE)

#define ARRAY_OF(first, n) ((struct drm_rvaccel_array){ (uintptr_t)(first), n, sizeof(*(first)) })
#define POINT(index, n) ((struct drm_rvaccel_point){ .timeline = (index), .value = (n) })

#define MUST(result) must(result, #result, __FILE__, __LINE__)
#define TRY(client, name, args) client_ioctl(client, DRM_IOCTL_RVACCEL_##name, args)

struct client {
	int fd;
	struct drm_rvaccel_info info;
	const struct rvaccel_timeline *timelines;
	uint64_t next_address;
	uint64_t code;
};

/* A buffer that is bound, and mapped. */
struct buffer {
	uint32_t handle;
	uint64_t size;
	uint64_t address;
	void *data;
};

/* A queue, with a timeline that counts its operations. */
struct stream {
	struct client *client;
	uint32_t queue;
	uint32_t timeline;
	uint64_t last;
	uint64_t stacks;
	struct rvaccel_mailbox *mailboxes;
};

long must(long result, const char *what, const char *file, int line);
/* A deadline that only a broken driver reaches. */
int64_t patience(void);

/* The number in the node's name, which is the setting TEST_DEVICE or else zero. */
unsigned int device_number(void);
int device_open(void);
struct client *client_open(void);
void client_close(struct client *client);
int client_ioctl(struct client *client, unsigned long request, void *args);
int client_query(struct client *client, uint32_t type, void *answer, uint32_t size);
struct drm_rvaccel_state client_state(struct client *client);
uint32_t client_cores(const struct client *client);
/* Returns the address or a negative errno. */
long client_mmap(struct client *client, uint64_t offset, size_t size, int protection, int flags);
short client_poll(struct client *client, int milliseconds);

int bo_try_create(struct client *client, uint64_t size, uint32_t placement);
uint32_t bo_create(struct client *client, uint64_t size, uint32_t placement);
uint64_t bo_offset(struct client *client, uint32_t handle);
void *bo_map(struct client *client, uint32_t handle, size_t size);
int bo_close(struct client *client, uint32_t handle);

/* Picks addresses that nothing else uses, aligned for large pages. */
uint64_t vm_reserve(struct client *client, uint64_t size);
int vm_bind(struct client *client, uint32_t handle, uint64_t offset, uint64_t address,
	    uint64_t size, uint32_t access);
int vm_unbind(struct client *client, uint64_t address, uint64_t size);
int vm_unbind_after(struct client *client, uint64_t address, uint64_t size,
		    const struct drm_rvaccel_point *points, uint32_t count);

/* Maps and binds a buffer that exists. */
struct buffer buffer_wrap(struct client *client, uint32_t handle, uint64_t size);
struct buffer buffer_create(struct client *client, uint64_t size, uint32_t placement);
/* Leaves the binding as the buffer's only owner. */
void buffer_orphan(struct client *client, const struct buffer *buffer);

uint32_t timeline_create(struct client *client);
int timeline_destroy(struct client *client, uint32_t timeline);
int timeline_signal(struct client *client, uint32_t timeline, uint64_t value, uint32_t flags);
uint64_t timeline_value(const struct client *client, uint32_t timeline);
/* Returns the point's enum rvaccel_error, or a negative errno. */
int timeline_wait(struct client *client, uint32_t timeline, uint64_t value, int64_t deadline);

int queue_try_create(struct client *client, uint32_t cores);
int queue_destroy(struct client *client, uint32_t queue);
int queue_abort(struct client *client, uint32_t queue);
struct rvaccel_event queue_recover(struct client *client, uint32_t queue);
/* Returns how many it read, or a negative errno. */
int read_events(struct client *client, uint32_t queue, struct drm_rvaccel_event *events,
		uint32_t count, int64_t deadline);
int core_resume(struct client *client, uint32_t queue, uint32_t core);

struct drm_rvaccel_op op_nop(void);
struct drm_rvaccel_op op_wait(uint32_t timeline, uint64_t value);
struct drm_rvaccel_op op_copy(uint64_t destination, uint64_t source, uint64_t size);
struct drm_rvaccel_op op_upload(uint64_t destination, const void *source, uint64_t size);
struct drm_rvaccel_op op_download(void *destination, uint64_t source, uint64_t size);
struct drm_rvaccel_op op_fill(uint64_t address, uint64_t size, const char *pattern);
/* So many rows of one byte, in a new buffer, that filling them takes over a minute. */
struct drm_rvaccel_op op_endless_fill(struct client *client);
struct drm_rvaccel_op op_timestamp(uint64_t address);
struct drm_rvaccel_op op_start(const struct stream *stream, uint32_t kernel, const void *args,
			       uint32_t size);
/* A start whose arguments are these words, which last until the end of the block. */
#define OP_START(stream, kernel, ...) \
	op_start(stream, kernel, (uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }))

/* Fills a page with the code of kernels.S. */
void read_kernels(void *page);

struct stream *stream_create(struct client *client, uint32_t cores);
/* With one core. A timeout of zero is the default. */
struct stream *stream_create_fenced(struct client *client, uint64_t timeout);
int stream_submit(struct stream *stream, struct drm_rvaccel_op op);
/* Either syncobj may be NULL. */
int stream_submit_synced(struct stream *stream, struct drm_rvaccel_op op,
			 const struct drm_rvaccel_syncobj *wait,
			 const struct drm_rvaccel_syncobj *signal);
/* These two return the last operation's enum rvaccel_error, or a negative errno. */
int stream_finish(struct stream *stream);
int stream_run(struct stream *stream, struct drm_rvaccel_op op);
/* Collects the fault, and moves the stream to a new timeline. */
struct rvaccel_event stream_recover(struct stream *stream);
/* Holds the stream until the timeline that this returns is signalled with 1. */
uint32_t stream_block(struct stream *stream);
/* The arguments to submit that many no-ops, each of which signals the stream's next point. */
struct drm_rvaccel_queue_submit stream_nops(struct stream *stream, uint32_t count);

#endif
