// SPDX-License-Identifier: MIT
/*
 * A 32-bit program without a C library, whose standard input is the device. It sends data there and
 * back, and exits with zero or the line that failed.
 */
#include <asm/unistd.h>
#include <linux/mman.h>

#include "rvaccel_drm.h"

#define ADDRESS 0x123400000000ULL
#define CHECK(condition) ((condition) ? 0 : system_call(__NR_exit, __LINE__, 0, 0, 0, 0, 0))
#define CALL(name, args) CHECK(!device_ioctl(DRM_IOCTL_RVACCEL_##name, args))

/* 64-bit members are aligned differently here, so any implicit padding would change these. */
_Static_assert(sizeof(struct drm_rvaccel_info) == 72, "one layout");
_Static_assert(sizeof(struct drm_rvaccel_op) == 128, "one layout");
_Static_assert(sizeof(struct drm_rvaccel_event) == 72, "one layout");

static long system_call(long number, long a, long b, long c, long d, long e, long f)
{
	long ends[] = { number, f };
	long result = (long)ends;

	__asm__ volatile("push %%ebp; mov 4(%%eax), %%ebp; mov (%%eax), %%eax; int $0x80; pop %%ebp"
			 : "+a"(result)
			 : "b"(a), "c"(b), "d"(c), "S"(d), "D"(e)
			 : "memory");
	return result;
}

static long device_ioctl(unsigned long request, void *args)
{
	return system_call(__NR_ioctl, 0, (long)request, (long)args, 0, 0, 0);
}

static __u64 pointer(const void *address)
{
	return (unsigned long)address;
}

static volatile __u32 *map_buffer(__u32 handle)
{
	static struct drm_rvaccel_bo_mmap_offset map;
	long address;

	map.handle = handle;
	CALL(BO_MMAP_OFFSET, &map);
	address = system_call(__NR_mmap2, 0, RVACCEL_PAGE_SIZE, PROT_READ, MAP_SHARED, 0,
			      (long)(map.offset / RVACCEL_PAGE_SIZE));
	CHECK(!(address & (RVACCEL_PAGE_SIZE - 1)));
	return (volatile __u32 *)address;
}

static void round_trip(const __u32 *from, __u32 *to)
{
	static struct drm_rvaccel_queue_create queue;
	static struct drm_rvaccel_timeline timeline;
	static struct drm_rvaccel_op ops[2];
	static struct drm_rvaccel_queue_submit submit;
	static struct drm_rvaccel_timeline_wait wait = { .deadline = DRM_RVACCEL_NO_DEADLINE };

	CALL(QUEUE_CREATE, &queue);
	CALL(TIMELINE_CREATE, &timeline);

	ops[0].type = ops[1].type = DRM_RVACCEL_OP_COPY;
	ops[0].copy = (struct drm_rvaccel_op_copy){ .destination = ADDRESS,
						    .source = pointer(from),
						    .size = sizeof(*from),
						    .flags = DRM_RVACCEL_COPY_FROM_USER };
	ops[1].copy = (struct drm_rvaccel_op_copy){ .destination = pointer(to),
						    .source = ADDRESS,
						    .size = sizeof(*to),
						    .flags = DRM_RVACCEL_COPY_TO_USER };
	ops[1].signal = (struct drm_rvaccel_point){ 1ULL << 40, timeline.timeline, 0 };
	submit.ops = (struct drm_rvaccel_array){ pointer(ops), 2, sizeof(*ops) };
	submit.queue = queue.queue;
	CALL(QUEUE_SUBMIT, &submit);

	wait.points = (struct drm_rvaccel_array){ pointer(&ops[1].signal), 1, sizeof(ops->signal) };
	CALL(TIMELINE_WAIT, &wait);
	CHECK(wait.error == RVACCEL_ERROR_NONE);
}

void _start(void)
{
	static struct drm_version version;
	static struct drm_rvaccel_bo_create bo = { .size = 1 };
	static struct drm_rvaccel_vm_bind bind = {
		.access = RVACCEL_ACCESS_READ | RVACCEL_ACCESS_WRITE,
		.address = ADDRESS,
		.size = RVACCEL_PAGE_SIZE,
	};
	__u32 sent = 0x12345678, received = 0;

	CHECK(!device_ioctl(DRM_IOCTL_VERSION, &version));
	CHECK(version.name_len == sizeof(DRM_RVACCEL_NAME) - 1);

	CALL(BO_CREATE, &bo);
	bind.handle = bo.handle;
	CALL(VM_BIND, &bind);

	round_trip(&sent, &received);
	CHECK(received == sent);
	CHECK(*map_buffer(bo.handle) == sent);
	system_call(__NR_exit, 0, 0, 0, 0, 0, 0);
}
