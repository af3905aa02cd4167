// SPDX-License-Identifier: MIT
/* write() goes straight to the host, but a store to a shared mapping only dirties a page here. */
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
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

/* Whether each of these counts in /proc/vmstat is zero or absent. The list ends with NULL. */
static bool counts_are_zero(const char *const *names)
{
	/* Reading this folds the per-CPU counts into the totals. It exists only with SMP. */
	const int refresh = openat(proc, "sys/vm/stat_refresh", O_RDONLY | O_CLOEXEC);
	const int counts = openat(proc, "vmstat", O_RDONLY | O_CLOEXEC);
	char line[64], *text;
	size_t size;

	if (refresh >= 0) {
		check(read(refresh, line, sizeof(line)), "cannot refresh the counts of pages");
		close(refresh);
	}
	text = read_to_end(counts, SIZE_MAX, &size);
	close(counts);
	for (; text && *names; names++) {
		const char *found;

		snprintf(line, sizeof(line), "\n%s ", *names);
		found = strstr(text, line);
		if (found && found[strlen(line)] != '0')
			break;
	}
	free(text);
	return !*names;
}

bool writeback_is_pending(void)
{
	/* The FUSE of Linux 6.12 writes from copies of the pages, which the last of these counts. */
	return !counts_are_zero(
		(const char *[]){ "nr_dirty", "nr_writeback", "nr_writeback_temp", NULL });
}

int writeback_finish(void)
{
	struct mntent *mount;
	int error = 0;
	FILE *mounts;

	/* A sync makes the host flush its own disks too, which can take longer than the run. */
	if (counts_are_zero((const char *[]){ "nr_dirtied", NULL }))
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
