// SPDX-License-Identifier: MIT
/*
 * The guest's RAM. QEMU and virtiofsd both map it, so it must be a file, and the caller's limit on
 * the size of files applies to it.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "machine.h"

static int open_memfd(uint64_t size, const struct rlimit *limit)
{
	const int fd = memfd_create("accel-vm-ram", MFD_CLOEXEC);

	if (fd < 0 ||
	    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ limit->rlim_max, limit->rlim_max }) ||
	    ftruncate(fd, (off_t)size) || setrlimit(RLIMIT_FSIZE, limit))
		fail_errno("cannot create the guest's memory");
	return fd;
}

/* The file behind a shared anonymous mapping is exempt from the limit, but only root can open it. */
static int open_anonymous_mapping(uint64_t size)
{
	char *start =
		mmap(NULL, size, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	g_autofree char *path = NULL;
	int fd;

	if (start == MAP_FAILED)
		fail_errno("cannot create the guest's memory");
	path = g_strdup_printf("/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR, (uintptr_t)start,
			       (uintptr_t)(start + size));
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		fail("the guest's memory is a file of %" PRIu64
		     " bytes, which is over the hard limit "
		     "on a file's size; set only the soft limit, with ulimit -S -f",
		     size);
	munmap(start, size);
	return fd;
}

int ram_open(uint64_t size)
{
	struct rlimit limit;

	getrlimit(RLIMIT_FSIZE, &limit);
	return size <= limit.rlim_max ? open_memfd(size, &limit) : open_anonymous_mapping(size);
}
