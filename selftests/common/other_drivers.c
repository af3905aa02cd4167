// SPDX-License-Identifier: MIT
#include <drm.h>
#include <err.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <linux/udmabuf.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "other_drivers.h"

#define CHECK(call) check(call, #call)

/* No package has vgem's header. */
struct vgem_attach {
	uint32_t handle, flags, fence, pad;
};

struct vgem_signal {
	uint32_t fence, flags;
};

#define VGEM_WRITE 1
#define VGEM_ATTACH DRM_IOWR(DRM_COMMAND_BASE + 1, struct vgem_attach)
#define VGEM_SIGNAL DRM_IOW(DRM_COMMAND_BASE + 2, struct vgem_signal)

static long check(long result, const char *call)
{
	if (result == -1)
		err(EXIT_FAILURE, "%s", call);
	return result;
}

int sync_file_poll(int fd, int milliseconds)
{
	struct pollfd request = { .fd = fd, .events = POLLIN };
	struct sync_file_info info = {};

	if (!CHECK(poll(&request, 1, milliseconds)))
		return FENCE_PENDING;
	CHECK(ioctl(fd, SYNC_IOC_FILE_INFO, &info));
	return info.status < 0 ? info.status : 0;
}

/* Gives up before vgem, or a fenced queue's default timeout, would signal the fence. */
int sync_file_wait(int fd)
{
	return sync_file_poll(fd, 9000);
}

int vgem_open(void)
{
	const char *path = "/dev/dri/card0";

	if (access(path, F_OK) && system("/sbin/modprobe vgem"))
		errx(EXIT_FAILURE, "cannot load vgem");
	return CHECK(open(path, O_RDWR));
}

struct vgem_fence vgem_fence_create(void)
{
	struct drm_mode_create_dumb buffer = { .width = 1, .height = 1, .bpp = 8 };
	struct dma_buf_export_sync_file sync_file = { .flags = DMA_BUF_SYNC_READ };
	struct vgem_attach attach = { .flags = VGEM_WRITE };
	struct drm_prime_handle prime = {};
	int vgem = vgem_open();

	CHECK(ioctl(vgem, DRM_IOCTL_MODE_CREATE_DUMB, &buffer));
	attach.handle = prime.handle = buffer.handle;
	CHECK(ioctl(vgem, VGEM_ATTACH, &attach));
	CHECK(ioctl(vgem, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime));
	CHECK(ioctl(prime.fd, DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &sync_file));
	return (struct vgem_fence){ vgem, attach.fence, sync_file.fd };
}

void vgem_fence_signal(const struct vgem_fence *fence)
{
	struct vgem_signal args = { .fence = fence->id };

	CHECK(ioctl(fence->vgem, VGEM_SIGNAL, &args));
}

int udmabuf_create(uint64_t size, void **data)
{
	int device = CHECK(open("/dev/udmabuf", O_RDWR));
	int memory = CHECK(memfd_create("shared", MFD_ALLOW_SEALING));
	struct udmabuf_create args = { .memfd = memory, .size = size };

	CHECK(ftruncate(memory, (off_t)size));
	CHECK(fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK));
	if (data)
		*data = (void *)CHECK(
			(long)mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0));
	return CHECK(ioctl(device, UDMABUF_CREATE, &args));
}
