// SPDX-License-Identifier: MIT
/*
 * Fails each allocation of each call in turn, and each copy to or from userspace. The call must say
 * so or cope, work when it is repeated, and leave nothing behind. accel-vm runs kmemleak at the end.
 */
#include <fcntl.h>

#include "injection.h"
#include "sharing.h"
#include "client_test.h"
#include "usage.h"

#define TIMEOUT_SECONDS 900
#define ADDRESS (512 * GIB)
/* More than a wait keeps on the stack. */
#define POINTS 8

/* Whatever a call needs, on a new file so that nothing is cached. */
struct scene {
	struct client *client;
	struct stream *stream;
	uint32_t handle;
	uint32_t timeline;
	uint32_t syncobjs[2];
	uint64_t offset;
	int fd;
	void *pages;
};

static void with_nothing(struct scene *s)
{
}

static void with_device_buffer(struct scene *s)
{
	s->handle = bo_create(s->client, MIB, DEVICE);
	s->offset = bo_offset(s->client, s->handle);
}

static void with_host_buffer(struct scene *s)
{
	s->handle = bo_create(s->client, 2 * PAGE, HOST);
	s->offset = bo_offset(s->client, s->handle);
}

static void with_timeline(struct scene *s)
{
	s->timeline = timeline_create(s->client);
	MUST(timeline_signal(s->client, s->timeline, 1, 0));
}

static int bind_buffer(struct scene *s)
{
	return vm_bind(s->client, s->handle, 0, ADDRESS, 2 * PAGE, READ_WRITE);
}

static void with_binding(struct scene *s)
{
	with_device_buffer(s);
	MUST(bind_buffer(s));
	s->stream = stream_create(s->client, 1);
}

/* Blocks some work, so that destroying an object has to wait for it. */
static void with_blocked_work(struct scene *s)
{
	with_binding(s);
	s->timeline = stream_block(s->stream);
}

static void with_fault(struct scene *s)
{
	s->stream = stream_create(s->client, 0);
	MUST(stream_run(s->stream, op_fill(ADDRESS, PAGE, "x")));
}

/* The first syncobj's fence has failed, so a submit cannot leave it out. */
static void with_syncobjs(struct scene *s)
{
	struct drm_rvaccel_syncobj failed = { .handle = syncobj_create(s->client, 0) };

	s->syncobjs[0] = failed.handle;
	s->syncobjs[1] = syncobj_create(s->client, 0);
	s->stream = stream_create_fenced(s->client, 0);
	MUST(stream_submit_synced(s->stream, op_fill(ADDRESS, PAGE, "x"), NULL, &failed));
	MUST(stream_finish(s->stream));
	queue_recover(s->client, s->stream->queue);
}

static void with_dma_buf(struct scene *s)
{
	s->fd = udmabuf_create(2 * PAGE, NULL);
}

static void with_import(struct scene *s)
{
	with_dma_buf(s);
	s->handle = MUST(bo_import(s->client, s->fd));
}

static int open_file(struct scene *s)
{
	return s->fd = device_open();
}

static int query(struct scene *s)
{
	struct drm_rvaccel_state state;

	return client_query(s->client, DRM_RVACCEL_QUERY_STATE, &state, sizeof(state));
}

static int create_device_buffer(struct scene *s)
{
	return bo_try_create(s->client, 3 * PAGE, DEVICE);
}

static int create_host_buffer(struct scene *s)
{
	return bo_try_create(s->client, 3 * PAGE, HOST);
}

static int create_sram_buffer(struct scene *s)
{
	return bo_try_create(s->client, 3 * PAGE, SRAM);
}

static int get_offset(struct scene *s)
{
	return TRY(s->client, BO_MMAP_OFFSET,
		   &(struct drm_rvaccel_bo_mmap_offset){ .handle = s->handle });
}

/* A page fault cannot return an error: the kernel has to try it again. */
static int map_and_touch(struct scene *s)
{
	long data = client_mmap(s->client, s->offset, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED);

	if (data < 0)
		return (int)data;
	*(volatile char *)data = 1;
	return (int)or_errno(munmap((void *)data, PAGE));
}

static int close_buffer(struct scene *s)
{
	return bo_close(s->client, s->handle);
}

static int unbind(struct scene *s)
{
	return vm_unbind(s->client, ADDRESS, 2 * PAGE);
}

static int unbind_after_point(struct scene *s)
{
	return vm_unbind_after(s->client, ADDRESS, 2 * PAGE, &POINT(s->timeline, 1), 1);
}

static int create_timeline(struct scene *s)
{
	return TRY(s->client, TIMELINE_CREATE, &(struct drm_rvaccel_timeline){});
}

static int destroy_timeline(struct scene *s)
{
	return timeline_destroy(s->client, s->timeline);
}

static int signal_timeline(struct scene *s)
{
	return timeline_signal(s->client, s->timeline, 2, 0);
}

static int wait_for_points(struct scene *s)
{
	struct drm_rvaccel_point points[POINTS];
	struct drm_rvaccel_timeline_wait args = { .points = ARRAY_OF(points, POINTS) };

	for (int i = 0; i < POINTS; i++)
		points[i] = POINT(s->timeline, 1);
	return TRY(s->client, TIMELINE_WAIT, &args);
}

static int create_queue(struct scene *s)
{
	struct drm_rvaccel_queue_create args = { .cores = 2, .flags = DRM_RVACCEL_QUEUE_FENCED };

	return TRY(s->client, QUEUE_CREATE, &args);
}

static int destroy_queue(struct scene *s)
{
	return queue_destroy(s->client, s->stream->queue);
}

static int abort_queue(struct scene *s)
{
	return queue_abort(s->client, s->stream->queue);
}

static int recover_queue(struct scene *s)
{
	return TRY(s->client, QUEUE_RECOVER,
		   &(struct drm_rvaccel_queue_recover){ .queue = s->stream->queue });
}

static int read_fault(struct scene *s)
{
	struct drm_rvaccel_event event;

	return read_events(s->client, s->stream->queue, &event, 1, patience());
}

static int resume_core(struct scene *s)
{
	return core_resume(s->client, s->stream->queue, 0);
}

static int submit_kernel(struct scene *s)
{
	return stream_submit(s->stream, OP_START(s->stream, KERNEL_STORE, ADDRESS, 1));
}

/* The pages have never been touched. */
static int submit_download(struct scene *s)
{
	return stream_submit(s->stream, op_download(s->pages, ADDRESS, 2 * PAGE));
}

static int submit_with_syncobjs(struct scene *s)
{
	return stream_submit_synced(s->stream, op_nop(),
				    &(struct drm_rvaccel_syncobj){ .handle = s->syncobjs[0] },
				    &(struct drm_rvaccel_syncobj){ .handle = s->syncobjs[1],
								   .point = 1 });
}

static int export_buffer(struct scene *s)
{
	return bo_export(s->client, s->handle);
}

static int import_buffer(struct scene *s)
{
	return bo_import(s->client, s->fd);
}

SETUP_FIXTURE(call)
{
	injection_init();
}

FIXTURE_VARIANT(call)
{
	void (*prepare)(struct scene *s);
	int (*make)(struct scene *s);
};

#define CALL(make, prepare)                         \
	FIXTURE_VARIANT_ADD(call, make##_##prepare) \
	{                                           \
		prepare, make                       \
	}

CALL(open_file, with_nothing);
CALL(query, with_nothing);
CALL(create_device_buffer, with_nothing);
CALL(create_host_buffer, with_nothing);
CALL(create_sram_buffer, with_nothing);
CALL(get_offset, with_host_buffer);
CALL(map_and_touch, with_device_buffer);
CALL(map_and_touch, with_host_buffer);
CALL(close_buffer, with_device_buffer);
CALL(bind_buffer, with_device_buffer);
CALL(bind_buffer, with_host_buffer);
CALL(bind_buffer, with_import);
CALL(unbind, with_blocked_work);
CALL(unbind_after_point, with_blocked_work);
CALL(create_timeline, with_nothing);
CALL(destroy_timeline, with_blocked_work);
CALL(signal_timeline, with_timeline);
CALL(wait_for_points, with_timeline);
CALL(create_queue, with_nothing);
CALL(destroy_queue, with_blocked_work);
CALL(abort_queue, with_blocked_work);
CALL(recover_queue, with_fault);
CALL(read_fault, with_fault);
CALL(resume_core, with_binding);
CALL(submit_kernel, with_binding);
CALL(submit_download, with_binding);
CALL(submit_with_syncobjs, with_syncobjs);
CALL(export_buffer, with_host_buffer);
CALL(import_buffer, with_dma_buf);

TEST_F_TIMEOUT(call, fails_cleanly, TIMEOUT_SECONDS)
{
	unsigned int nth = 0, refusals = 0;
	bool injected;

	do {
		struct scene scene = { .client = client_open(), .pages = allocate(2 * PAGE) };
		int result;

		variant->prepare(&scene);
		injection_arm(++nth);
		result = variant->make(&scene);
		injected = injection_disarm();

		refusals += result < 0;
		if (result == -ENOMEM && injected)
			result = variant->make(&scene);
		/* The copy that failed may be that of the results, after the call took effect. */
		EXPECT_TRUE(result >= 0 || (result == -EFAULT && injected))
		TH_LOG("failure %u: %s", nth, strerror(-result));
		ASSERT_TRUE(client_computes(scene.client, nth));

		if (scene.stream && scene.stream->mailboxes)
			munmap(scene.stream->mailboxes, PAGE);
		client_close(scene.client);
		closefrom(scene.client->fd);
	} while (injected);

	TH_LOG("%u failures, of which the call reported %u", nth - 1, refusals);
	EXPECT_GT(refusals, 0);
	check_nothing_is_held();
}

FIXTURE(probe){};

FIXTURE_VARIANT(probe)
{
	const char *function;
	unsigned int enough_refusals;
};

/*
 * drm_dev_init() oopses if one of its own allocations fails. Those of registering are DRM's own
 * too, and the driver has one way to undo any of them.
 */
FIXTURE_VARIANT_ADD(probe, setting_up){ "rvaccel_device_init", UINT32_MAX };
FIXTURE_VARIANT_ADD(probe, registering){ "drm_dev_register", 1 };

FIXTURE_SETUP(probe)
{
	injection_init();
	injection_confine(variant->function);
}

FIXTURE_TEARDOWN(probe)
{
	injection_confine(NULL);
}

TEST_F_TIMEOUT(probe, fails_cleanly, TIMEOUT_SECONDS)
{
	const char *name = device_pci_name(), *bound = device_attribute("driver");
	int bind = MUST(or_errno(open(DRIVER "bind", O_WRONLY)));
	unsigned int nth = 0, refusals = 0;
	bool injected;

	do {
		long result;

		if (!access(bound, F_OK))
			set_attribute(DRIVER "unbind", name);
		injection_arm(++nth);
		result = or_errno(write(bind, name, strlen(name)));
		injected = injection_disarm();

		refusals += result < 0;
		/* The kernel's helpers for claiming and mapping a BAR give the last two. */
		EXPECT_TRUE(result > 0 || (injected && (result == -ENOMEM || result == -EFAULT ||
							result == -EBUSY || result == -EINVAL)))
		TH_LOG("failure %u: %s", nth, strerror((int)-result));
		ASSERT_EQ(result > 0, !access(bound, F_OK));
	} while (injected && refusals < variant->enough_refusals);

	TH_LOG("%u rounds, in which probing failed %u times", nth, refusals);
	EXPECT_GT(refusals, 0);
	if (access(bound, F_OK))
		set_attribute(DRIVER "bind", name);
	check_nothing_is_held();
	EXPECT_TRUE(client_computes(client_open(), nth));
}

/* A checker that has given up would let everything above pass. */
TEST(checkers_are_still_on)
{
	char disabled = 0;

	EXPECT_EQ(1, read_number("/proc/lockdep_stats", "debug_locks:"));
	ASSERT_EQ(1, read(open("/sys/kernel/debug/dma-api/disabled", O_RDONLY), &disabled, 1));
	EXPECT_EQ('N', disabled);
}

TEST_HARNESS_MAIN
