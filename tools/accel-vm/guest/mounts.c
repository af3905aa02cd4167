// SPDX-License-Identifier: MIT
/* Builds the command's view of the files. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "init.h"

#define NINEP_OPTIONS "trans=virtio,version=9p2000.L,msize=512000,"
/* What cannot be written is cached for the whole run. What can is looked up afresh each time. */
#define READ_ONLY_OPTIONS NINEP_OPTIONS "cache=loose"
#define WRITABLE_OPTIONS NINEP_OPTIONS "cache=mmap"

#define NEW_ROOT "/host"
#define TRACEFS "/sys/kernel/tracing"

/* Most mount points are the host's, and exist. Those under /dev/shm do not. */
static void make_directories(const char *path)
{
	char *prefix = format_text("%s/", path);

	if (access(path, F_OK)) {
		for (char *slash = prefix; (slash = strchr(slash + 1, '/'));) {
			*slash = 0;
			mkdir(prefix, 0755);
			*slash = '/';
		}
	}
	free(prefix);
}

static void mount_at(const char *path, const char *type, const char *source, unsigned long flags,
		     const char *options)
{
	make_directories(path);
	check(mount(source, path, type, flags, options), "cannot mount %s in the guest", path);
}

void mount_kernel_filesystems(void)
{
	static const char *const links[][2] = {
		{ "/proc/self/fd", "/dev/fd" },
		{ "/proc/self/fd/0", "/dev/stdin" },
		{ "/proc/self/fd/1", "/dev/stdout" },
		{ "/proc/self/fd/2", "/dev/stderr" },
	};

	mount_at("/proc", "proc", "proc", 0, NULL);
	mount_at("/sys", "sysfs", "sysfs", 0, NULL);
	mount_at("/sys/kernel/debug", "debugfs", "debugfs", 0, NULL);
	mount_at("/sys/fs/cgroup", "cgroup2", "cgroup2", 0, NULL);
	mount_at("/dev", "devtmpfs", "devtmpfs", 0, NULL);
	mount_at("/dev/pts", "devpts", "devpts", 0, NULL);
	mount_at("/dev/shm", "tmpfs", "tmpfs", 0, NULL);
	for (size_t i = 0; i < sizeof(links) / sizeof(links[0]); i++)
		check(symlink(links[i][0], links[i][1]), "cannot create %s", links[i][1]);
}

/* The directory is there only if the kernel has tracing. */
void mount_tracefs(void)
{
	if (!access(TRACEFS, F_OK))
		mount_at(TRACEFS, "tracefs", "tracefs", 0, NULL);
}

/*
 * Lays the initramfs's directory NAME over a directory of the host's. Both go by descriptor: the
 * initramfs is out of sight by now, and a path's commas and colons would be taken for syntax.
 */
static void overlay(const char *path, int initramfs, const char *name, unsigned long flags)
{
	char *upper = format_text("/proc/self/fd/%d/%s", initramfs, name);
	char *work = format_text("%s.work", upper);
	char *options;
	int lower;

	make_directories(path);
	lower = open(path, O_PATH | O_CLOEXEC);
	check(lower, "cannot find %s in the guest", path);
	mkdir(upper, 01777);
	mkdir(work, 0700);
	options =
		format_text("lowerdir=/proc/self/fd/%d,upperdir=%s,workdir=%s", lower, upper, work);
	mount_at(path, "overlay", "overlay", flags, options);
	close(lower);
	free(options);
	free(work);
	free(upper);
}

static void mount_share(const char *path, unsigned int index)
{
	char *tag = format_text(SHARE_TAG_FORMAT, index);

	mount_at(path, "9p", tag, 0, WRITABLE_OPTIONS);
	free(tag);
}

static void link_modules(const char *directory)
{
	struct utsname kernel;
	char *link;

	uname(&kernel);
	link = format_text("/lib/modules/%s", kernel.release);
	check(symlink(directory, link), "cannot create %s", link);
	free(link);
}

static void switch_root(void)
{
	mount_at(NEW_ROOT "/proc", NULL, "/proc", MS_MOVE, NULL);
	mount_at(NEW_ROOT "/sys", NULL, "/sys", MS_MOVE, NULL);
	mount_at(NEW_ROOT "/dev", NULL, "/dev", MS_MOVE, NULL);
	if (chdir(NEW_ROOT) || mount(".", "/", NULL, MS_MOVE, NULL) || chroot(".") || chdir("/"))
		fail(errno, "cannot enter the host's root");
}

void enter_host_root(const struct job *job)
{
	char **shares = job_list(job, JOB_SHARE);
	char **scratch = job_list(job, JOB_SCRATCH);
	bool root_is_shared = !strcmp(shares[0], "/");
	int initramfs = open("/", O_PATH | O_CLOEXEC);

	link_modules(job_text(job, JOB_MODULES));
	if (root_is_shared)
		mount_share(NEW_ROOT, 0);
	else
		mount_at(NEW_ROOT, "9p", ROOT_TAG, MS_RDONLY, READ_ONLY_OPTIONS);
	switch_root();

	/* This shows modprobe the guest's modules, the driver among them. */
	overlay("/lib", initramfs, "lib", MS_RDONLY);
	for (unsigned int i = 0; scratch[i]; i++) {
		char *name = format_text("scratch%u", i);

		overlay(scratch[i], initramfs, name, 0);
		free(name);
	}
	for (unsigned int i = root_is_shared; shares[i]; i++)
		mount_share(shares[i], i);

	close(initramfs);
	free(scratch);
	free(shares);
}
