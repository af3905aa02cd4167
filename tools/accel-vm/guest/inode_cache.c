// SPDX-License-Identifier: MIT
/*
 * virtiofsd holds a descriptor for each inode that the guest has cached, and Linux evicts inodes only
 * when memory runs short. So a walk of a large tree would use the daemon's descriptors up for good.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "init.h"

/* No guest looks files up faster than this. */
#define MICROSECONDS_PER_LOOKUP 10

/* Values for drop_caches. An inode stays while any of its pages is cached. */
#define DROP_PAGES_AND_INODES "3"
#define DROP_QUIETLY "4"
#define DROP_CACHES "/proc/sys/vm/drop_caches"

struct watch {
	int counts;
	int drop_caches;
	uint64_t allowance; /* how many inodes may be added between two drops */
};

static uint64_t count_inodes(const struct watch *watch, uint64_t if_unknown)
{
	char text[64] = "";

	return pread(watch->counts, text, sizeof(text) - 1, 0) > 0 ? strtoull(text, NULL, 10) :
								     if_unknown;
}

static void *limit_inodes(void *data)
{
	const struct watch *watch = data;
	uint64_t lowest = count_inodes(watch, 0);

	for (;;) {
		uint64_t count;

		usleep(watch->allowance * MICROSECONDS_PER_LOOKUP);
		count = count_inodes(watch, lowest);
		if (count > lowest + watch->allowance &&
		    pwrite(watch->drop_caches, DROP_PAGES_AND_INODES, 1, 0) > 0)
			lowest = count_inodes(watch, lowest);
		else
			lowest = MIN(lowest, count);
	}
	return NULL;
}

void inode_cache_limit(uint64_t daemon_descriptors)
{
	static struct watch watch;

	/* One sleep may add a second third. The last third is for the files in use. */
	watch.allowance = daemon_descriptors / 3;
	watch.counts = open("/proc/sys/fs/inode-nr", O_RDONLY | O_CLOEXEC);
	watch.drop_caches = open(DROP_CACHES, O_WRONLY | O_CLOEXEC);
	if (watch.counts < 0 || watch.drop_caches < 0)
		fail(errno, "cannot watch the cache of inodes");
	write_setting(DROP_CACHES, DROP_QUIETLY);
	start_thread(limit_inodes, &watch);
}
