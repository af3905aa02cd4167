// SPDX-License-Identifier: MIT
/* Sharing buffers with udmabuf, vgem, another file and a second device. */
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <sys/ioctl.h>

#include "sharing.h"
#include "client_test.h"

#define SIZE (3 * MIB + PAGE)

static bool udmabuf_exists(void)
{
	return !system("grep -q udmabuf /sys/kernel/debug/dma_buf/bufinfo");
}

static void *map_dma_buf(int fd)
{
	return (void *)MUST(
		or_errno((long)mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)));
}

/* Shows that the device reads and writes at an address what the CPU has at a pointer. */
static void check_shared(struct client *client, uint64_t address, void *data)
{
	struct stream *stream = stream_create(client, 0);
	struct buffer copy = buffer_create(client, SIZE, DEVICE);

	fill_random(data, SIZE, address);
	ASSERT_EQ(0, stream_run(stream, op_copy(copy.address, address, SIZE)));
	EXPECT_EQ(0, memcmp(copy.data, data, SIZE));
	ASSERT_EQ(0, stream_run(stream, op_fill(address, SIZE, "x")));
	EXPECT_TRUE(is_filled(data, SIZE, 'x'));
}

CLIENT_TEST(an_imported_udmabuf_is_shared_with_the_device_and_can_be_mapped)
{
	void *data;
	struct buffer buffer = buffer_import(client, udmabuf_create(SIZE, &data), SIZE);

	check_shared(client, buffer.address, data);
	check_shared(client, buffer.address, buffer.data);
}

CLIENT_TEST(an_imported_vgem_buffer_is_shared)
{
	struct client vgem = { .fd = vgem_open() };
	struct drm_mode_create_dumb dumb = { .width = PAGE, .height = SIZE / PAGE, .bpp = 8 };
	struct buffer buffer;

	ASSERT_EQ(0, client_ioctl(&vgem, DRM_IOCTL_MODE_CREATE_DUMB, &dumb));
	buffer = buffer_import(client, MUST(bo_export(&vgem, dumb.handle)), SIZE);
	check_shared(client, buffer.address, buffer.data);
}

CLIENT_TEST(a_binding_keeps_an_import_alive_until_it_goes)
{
	void *data;
	int fd = udmabuf_create(SIZE, &data);
	struct buffer buffer = buffer_import(client, fd, SIZE);

	close(fd);
	buffer_orphan(client, &buffer);
	check_shared(client, buffer.address, data);
	EXPECT_TRUE(udmabuf_exists());
	ASSERT_EQ(0, vm_unbind(client, buffer.address, SIZE));
	EXPECT_TRUE(COMES_TRUE(!udmabuf_exists()));
}

CLIENT_TEST(an_export_can_be_mapped_and_outlives_its_file)
{
	struct buffer buffer = buffer_create(client, SIZE, HOST);
	int fd = MUST(bo_export(client, buffer.handle));

	EXPECT_EQ(SIZE, lseek(fd, 0, SEEK_END));
	memset(buffer.data, 5, SIZE);
	buffer_orphan(client, &buffer);
	client_close(client);
	EXPECT_TRUE(is_filled(map_dma_buf(fd), SIZE, 5));
}

CLIENT_TEST(vgem_imports_an_export)
{
	struct client vgem = { .fd = vgem_open() };
	struct buffer buffer = buffer_create(client, SIZE, HOST);
	uint32_t handle = MUST(bo_import(&vgem, MUST(bo_export(client, buffer.handle))));

	check_shared(client, buffer.address, map_dma_buf(MUST(bo_export(&vgem, handle))));
}

CLIENT_TEST(another_file_and_another_device_import_an_export)
{
	struct client *other = client_open();
	struct buffer buffer = buffer_create(client, SIZE, HOST), seen;
	int fd = MUST(bo_export(client, buffer.handle));

	EXPECT_EQ(buffer.handle, bo_import(client, fd));
	check_shared(other, buffer_import(other, fd, SIZE).address, buffer.data);

	setenv("TEST_DEVICE", "1", true);
	other = client_open();
	seen = buffer_import(other, fd, SIZE);
	check_shared(other, seen.address, buffer.data);
	check_shared(client, buffer.address, seen.data);
}

CLIENT_TEST(export_refuses_device_memory_and_unknown_handles)
{
	EXPECT_EQ(-EOPNOTSUPP, bo_export(client, bo_create(client, PAGE, DEVICE)));
	EXPECT_EQ(-EOPNOTSUPP, bo_export(client, bo_create(client, PAGE, SRAM)));
	EXPECT_EQ(-ENOENT, bo_export(client, 1000));
}

CLIENT_TEST(import_refuses_what_is_no_dma_buf)
{
	EXPECT_EQ(-EINVAL, bo_import(client, client->fd));
	EXPECT_EQ(-EBADF, bo_import(client, 1000));
}

CLIENT_TEST(an_import_has_bounds)
{
	uint32_t handle = MUST(bo_import(client, udmabuf_create(PAGE, NULL)));
	uint64_t offset = bo_offset(client, handle);

	EXPECT_EQ(-EINVAL, vm_bind(client, handle, 0, GIB, 2 * PAGE, READ_WRITE));
	EXPECT_EQ(-EINVAL, client_mmap(client, offset, 2 * PAGE, PROT_READ, MAP_SHARED));
	EXPECT_EQ(-EINVAL, client_mmap(client, offset, PAGE, PROT_READ, MAP_PRIVATE));
	EXPECT_EQ(-EACCES, client_mmap(client_open(), offset, PAGE, PROT_READ, MAP_SHARED));
}

static int access_mode(int fd)
{
	return MUST(or_errno(fcntl(fd, F_GETFL))) & O_ACCMODE;
}

/* Imports a dma-buf that has the bytes at data, and tries every way to write it. */
static void check_read_only(struct client *client, int fd, void *data)
{
	const uint32_t handle = MUST(bo_import(client, fd));
	const uint64_t address = vm_reserve(client, SIZE), offset = bo_offset(client, handle);
	struct buffer copy = buffer_create(client, SIZE, DEVICE);
	struct stream *stream = stream_create(client, 0);
	void *mapping = (void *)MUST(client_mmap(client, offset, SIZE, PROT_READ, MAP_SHARED));
	const int debugger = MUST(or_errno(open("/proc/self/mem", O_RDWR)));

	fill_random(data, SIZE, fd);
	EXPECT_EQ(-EACCES, client_mmap(client, offset, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED));
	EXPECT_EQ(-EACCES, or_errno(mprotect(mapping, SIZE, PROT_READ | PROT_WRITE)));
	EXPECT_EQ(-1, pwrite(debugger, "x", 1, (uintptr_t)mapping));
	EXPECT_EQ(-EACCES, bo_export(client, handle));
	EXPECT_EQ(O_RDONLY, access_mode(MUST(bo_export_as(client, handle, 0))));
	ASSERT_EQ(-EACCES, vm_bind(client, handle, 0, address, SIZE, READ_WRITE));
	ASSERT_EQ(0, vm_bind(client, handle, 0, address, SIZE, RVACCEL_ACCESS_READ));

	ASSERT_EQ(0, stream_run(stream, op_copy(copy.address, address, SIZE)));
	EXPECT_EQ(RVACCEL_ERROR_PROTECTION, stream_run(stream, op_fill(address, SIZE, "x")));
	EXPECT_EQ(-EFAULT, stream_run(stream_create(client, 0),
				      op_download(mapping, copy.address + PAGE, PAGE)));
	EXPECT_EQ(0, memcmp(copy.data, data, SIZE));
	EXPECT_EQ(0, memcmp(mapping, data, SIZE));
}

CLIENT_TEST(a_read_only_export_is_read_only_in_every_file)
{
	struct buffer buffer = buffer_create(client, SIZE, HOST);
	int fd = MUST(bo_export_as(client, buffer.handle, 0));

	check_read_only(client_open(), fd, buffer.data);
	check_read_only(client, fd, buffer.data);
	check_shared(client, buffer.address, buffer.data);
	setenv("TEST_DEVICE", "1", true);
	check_read_only(client_open(), fd, buffer.data);
}

TEST(another_drivers_read_only_dma_buf_is_read_only)
{
	struct client vgem = { .fd = vgem_open() };
	struct drm_mode_create_dumb dumb = { .width = PAGE, .height = SIZE / PAGE, .bpp = 8 };
	struct drm_mode_map_dumb map = { 0 };

	ASSERT_EQ(0, client_ioctl(&vgem, DRM_IOCTL_MODE_CREATE_DUMB, &dumb));
	map.handle = dumb.handle;
	ASSERT_EQ(0, client_ioctl(&vgem, DRM_IOCTL_MODE_MAP_DUMB, &map));
	check_read_only(client_open(), MUST(bo_export_as(&vgem, dumb.handle, 0)),
			(void *)MUST(client_mmap(&vgem, map.offset, SIZE, PROT_READ | PROT_WRITE,
						 MAP_SHARED)));
}

CLIENT_TEST(each_export_has_the_mode_that_it_asks_for)
{
	for (int first = 0; first < 2; first++) {
		const uint32_t handle = bo_create(client, SIZE, HOST);

		for (int i = first; i < first + 3; i++)
			EXPECT_EQ(i % 2 ? O_RDWR : O_RDONLY,
				  access_mode(MUST(
					  bo_export_as(client, handle, i % 2 ? DRM_RDWR : 0))));
	}
}

CLIENT_TEST(exports_of_either_mode_share_their_fences)
{
	const uint32_t handle = bo_create(client, PAGE, HOST);
	const int writer = MUST(bo_export(client, handle));
	const int reader = MUST(bo_export_as(client, handle, 0));
	const struct vgem_fence fence = vgem_fence_create();
	struct dma_buf_import_sync_file in = { DMA_BUF_SYNC_WRITE, fence.sync_file };
	struct dma_buf_export_sync_file out = { .flags = DMA_BUF_SYNC_READ };

	ASSERT_EQ(0, ioctl(writer, DMA_BUF_IOCTL_IMPORT_SYNC_FILE, &in));
	ASSERT_EQ(0, ioctl(reader, DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &out));
	EXPECT_EQ(FENCE_PENDING, sync_file_poll(out.fd, 0));
	vgem_fence_signal(&fence);
	EXPECT_EQ(0, sync_file_wait(out.fd));
}

CLIENT_TEST(a_writable_import_is_not_passed_off_as_read_only)
{
	const uint32_t handle = MUST(bo_import(client, udmabuf_create(PAGE, NULL)));

	EXPECT_EQ(-EOPNOTSUPP, bo_export_as(client, handle, 0));
	EXPECT_EQ(O_RDWR, access_mode(MUST(bo_export(client, handle))));
}

TEST_HARNESS_MAIN
