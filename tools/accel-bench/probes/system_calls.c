// SPDX-License-Identifier: MIT
/* The baselines for latency: what the same guest pays for a disk read and for a bare ioctl. */
#include <drm.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "client.h"

#define DISK "/dev/nvme0n1"
#define DISK_WAIT_SECONDS 60
#define READ_SIZE 4096

struct rig {
	const struct settings *settings;
	void (*call)(void *state);
	int fd;
	uint64_t *block;
};

static double run_calls(void *state)
{
	const struct rig *rig = state;

	return time_repeats(rig->settings, rig->call, state);
}

static void *open_rig(const struct trial *trial, const char *path, int flags,
		      void (*call)(void *state))
{
	struct rig *rig = g_new(struct rig, 1);

	rig->settings = &trial->settings;
	rig->call = call;
	rig->block = g_aligned_alloc(1, READ_SIZE, READ_SIZE);
	rig->fd = open(path, flags | O_CLOEXEC);
	if (rig->fd < 0)
		fail_errno("cannot open %s", path);
	run_calls(rig);
	return rig;
}

static void close_rig(void *state)
{
	struct rig *rig = state;

	close(rig->fd);
	g_aligned_free(rig->block);
	g_free(rig);
}

/* The disk reads as zeroes. Checking more than the block's two ends would slow the baseline. */
static void read_block(void *state)
{
	const struct rig *rig = state;
	uint64_t *first = rig->block, *last = first + READ_SIZE / sizeof(*first) - 1;

	*first = *last = UINT64_MAX;
	if (pread(rig->fd, rig->block, READ_SIZE, 0) != READ_SIZE)
		fail_errno("cannot read " DISK);
	if (*first || *last)
		fail("a read of " DISK " gave a wrong result");
}

static void load_disk_driver(void)
{
	const int64_t deadline = g_get_monotonic_time() + DISK_WAIT_SECONDS * G_USEC_PER_SEC;
	GError *error = NULL;
	int status;

	if (!g_spawn_command_line_sync("/sbin/modprobe nvme", NULL, NULL, &status, &error) ||
	    !g_spawn_check_wait_status(status, &error))
		fail("cannot load the NVMe driver: %s", error->message);
	/* The driver probes asynchronously, and a disk's node appears before it can be opened. */
	while (g_get_monotonic_time() < deadline) {
		const int fd = open(DISK, O_RDONLY | O_CLOEXEC);

		if (fd >= 0) {
			close(fd);
			return;
		}
		g_usleep(G_USEC_PER_SEC / 100);
	}
}

static void *open_disk(const struct trial *trial)
{
	if (access(DISK, F_OK))
		load_disk_driver();
	return open_rig(trial, DISK, O_RDONLY | O_DIRECT, read_block);
}

/* DRM's core answers this with a constant. */
static void call_null_ioctl(void *state)
{
	const struct rig *rig = state;
	struct drm_get_cap cap = { .capability = DRM_CAP_TIMESTAMP_MONOTONIC };

	if (ioctl(rig->fd, DRM_IOCTL_GET_CAP, &cap))
		fail_errno("cannot ask for a capability");
	if (cap.value != 1)
		fail("the null ioctl gave a wrong result");
}

static void *open_node(const struct trial *trial)
{
	struct accel_device_info info = { .size = sizeof(info) };

	MUST(accel_device_describe(0, &info));
	return open_rig(trial, info.node, O_RDWR, call_null_ioctl);
}

#define CALLS(opener) .place = IN_GUEST, .open = opener, .run = run_calls, .close = close_rig
#define READS .name = "NVMe read", CALLS(open_disk)

const struct probe nvme_read = { READS, .needs = NEEDS_NVME };
const struct probe busy_nvme_read = { READS, .needs = NEEDS_NVME | NEEDS_BUSY_HOST };
const struct probe null_ioctl = { .name = "null ioctl", CALLS(open_node) };
