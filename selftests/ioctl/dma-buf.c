// SPDX-License-Identifier: MIT
/* Sharing buffers with udmabuf, vgem, another file and a second device. */
#include <kselftest_harness.h>

#include "sharing.h"
#include "system.h"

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
static void check_shared(struct __test_metadata *_metadata, struct client *client, uint64_t address,
			 void *data)
{
	struct stream *stream = stream_create(client, 0);
	struct buffer copy = buffer_create(client, SIZE, DEVICE);

	fill_random(data, SIZE, address);
	ASSERT_EQ(0, stream_run(stream, op_copy(copy.address, address, SIZE)));
	EXPECT_EQ(0, memcmp(copy.data, data, SIZE));
	ASSERT_EQ(0, stream_run(stream, op_fill(address, SIZE, "x")));
	EXPECT_TRUE(is_filled(data, SIZE, 'x'));
}

TEST(an_imported_udmabuf_is_shared_with_the_device_and_can_be_mapped)
{
	struct client *client = client_open();
	void *data;
	struct buffer buffer = buffer_import(client, udmabuf_create(SIZE, &data), SIZE);

	check_shared(_metadata, client, buffer.address, data);
	check_shared(_metadata, client, buffer.address, buffer.data);
}

TEST(an_imported_vgem_buffer_is_shared)
{
	struct client *client = client_open(), vgem = { .fd = vgem_open() };
	struct drm_mode_create_dumb dumb = { .width = PAGE, .height = SIZE / PAGE, .bpp = 8 };
	struct buffer buffer;

	ASSERT_EQ(0, client_ioctl(&vgem, DRM_IOCTL_MODE_CREATE_DUMB, &dumb));
	buffer = buffer_import(client, MUST(bo_export(&vgem, dumb.handle)), SIZE);
	check_shared(_metadata, client, buffer.address, buffer.data);
}

TEST(a_binding_keeps_an_import_alive_until_it_goes)
{
	struct client *client = client_open();
	void *data;
	int fd = udmabuf_create(SIZE, &data);
	struct buffer buffer = buffer_import(client, fd, SIZE);

	close(fd);
	buffer_orphan(client, &buffer);
	check_shared(_metadata, client, buffer.address, data);
	EXPECT_TRUE(udmabuf_exists());
	ASSERT_EQ(0, vm_unbind(client, buffer.address, SIZE));
	EXPECT_TRUE(EVENTUALLY(!udmabuf_exists()));
}

TEST(an_export_can_be_mapped_and_outlives_its_file)
{
	struct client *client = client_open();
	struct buffer buffer = buffer_create(client, SIZE, HOST);
	int fd = MUST(bo_export(client, buffer.handle));

	EXPECT_EQ(SIZE, lseek(fd, 0, SEEK_END));
	memset(buffer.data, 5, SIZE);
	buffer_orphan(client, &buffer);
	client_close(client);
	EXPECT_TRUE(is_filled(map_dma_buf(fd), SIZE, 5));
}

TEST(vgem_imports_an_export)
{
	struct client *client = client_open(), vgem = { .fd = vgem_open() };
	struct buffer buffer = buffer_create(client, SIZE, HOST);
	uint32_t handle = MUST(bo_import(&vgem, MUST(bo_export(client, buffer.handle))));

	check_shared(_metadata, client, buffer.address,
		     map_dma_buf(MUST(bo_export(&vgem, handle))));
}

TEST(another_file_and_another_device_import_an_export)
{
	struct client *client = client_open(), *other = client_open();
	struct buffer buffer = buffer_create(client, SIZE, HOST), seen;
	int fd = MUST(bo_export(client, buffer.handle));

	EXPECT_EQ(buffer.handle, bo_import(client, fd));
	check_shared(_metadata, other, buffer_import(other, fd, SIZE).address, buffer.data);

	setenv("TEST_DEVICE", "1", true);
	other = client_open();
	seen = buffer_import(other, fd, SIZE);
	check_shared(_metadata, other, seen.address, buffer.data);
	check_shared(_metadata, client, buffer.address, seen.data);
}

TEST(export_refuses_device_memory_and_unknown_handles)
{
	struct client *client = client_open();

	EXPECT_EQ(-EOPNOTSUPP, bo_export(client, bo_create(client, PAGE, DEVICE)));
	EXPECT_EQ(-EOPNOTSUPP, bo_export(client, bo_create(client, PAGE, SRAM)));
	EXPECT_EQ(-ENOENT, bo_export(client, 1000));
}

TEST(import_refuses_what_is_no_dma_buf)
{
	struct client *client = client_open();

	EXPECT_EQ(-EINVAL, bo_import(client, client->fd));
	EXPECT_EQ(-EBADF, bo_import(client, 1000));
}

TEST(an_import_has_bounds)
{
	struct client *client = client_open();
	uint32_t handle = MUST(bo_import(client, udmabuf_create(PAGE, NULL)));
	uint64_t offset = bo_offset(client, handle);

	EXPECT_EQ(-EINVAL, vm_bind(client, handle, 0, GIB, 2 * PAGE, READ_WRITE));
	EXPECT_EQ(-EINVAL, client_mmap(client, offset, 2 * PAGE, PROT_READ, MAP_SHARED));
	EXPECT_EQ(-EINVAL, client_mmap(client, offset, PAGE, PROT_READ, MAP_PRIVATE));
	EXPECT_EQ(-EACCES, client_mmap(client_open(), offset, PAGE, PROT_READ, MAP_SHARED));
}

TEST_HARNESS_MAIN
