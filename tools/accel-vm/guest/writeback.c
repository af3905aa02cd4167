// SPDX-License-Identifier: MIT
/* write() goes straight to the host, but a store to a shared mapping only dirties a page here. */
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "init.h"

/* Opened early: the path to /proc leads through the host's root, which may be gone by the end. */
static int proc;

void writeback_init(void)
{
	proc = open("/proc", O_PATH | O_CLOEXEC);
	check(proc, "cannot open /proc");
}

static FILE *open_proc_file(const char *name)
{
	const int fd = openat(proc, name, O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

	if (!file)
		fail(errno, "cannot open /proc/%s", name);
	return file;
}

static bool no_page_was_dirtied(void)
{
	/* Reading this folds the per-CPU counts into the totals. It exists only with SMP. */
	const int refresh = openat(proc, "sys/vm/stat_refresh", O_RDONLY | O_CLOEXEC);
	bool none = false;
	char line[128];
	FILE *counts;

	if (refresh >= 0) {
		check(read(refresh, line, sizeof(line)), "cannot refresh the counts of pages");
		close(refresh);
	}
	counts = open_proc_file("vmstat");
	while (!none && fgets(line, sizeof(line), counts))
		none = !strcmp(line, "nr_dirtied 0\n");
	fclose(counts);
	return none;
}

int writeback_finish(void)
{
	struct mntent *mount;
	int error = 0;
	FILE *mounts;

	/* A sync makes the host flush its own disks too, which can take longer than the run. */
	if (no_page_was_dirtied())
		return 0;
	sync();

	/* Only syncfs() reports errors, those of earlier writeback included. */
	mounts = open_proc_file("self/mounts");
	while (!error && (mount = getmntent(mounts))) {
		int fd;

		if (strcmp(mount->mnt_type, "virtiofs") != 0 || hasmntopt(mount, MNTOPT_RO))
			continue;
		/* The host may have removed the directory. */
		fd = open(mount->mnt_dir, O_RDONLY | O_CLOEXEC);
		if (fd < 0)
			continue;
		error = syncfs(fd) ? errno : 0;
		close(fd);
	}
	fclose(mounts);
	return error;
}
