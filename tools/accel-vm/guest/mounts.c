// SPDX-License-Identifier: MIT
/* Builds the command's view of the files. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "init.h"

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
 * Overlays the host's /lib with the initramfs's, so that modprobe finds the guest's modules and the
 * driver. The root has been switched by now, so the initramfs is named through a descriptor.
 */
static void overlay_modules(int initramfs)
{
	char *options = format_text(
		"lowerdir=/lib,upperdir=/proc/self/fd/%d/lib,workdir=/proc/self/fd/%d/work",
		initramfs, initramfs);

	mkdirat(initramfs, "work", 0700);
	mount_at("/lib", "overlay", "overlay", MS_RDONLY, options);
	free(options);
}

static void mount_export(const struct job *job, const char *path, unsigned int index)
{
	char *tag = format_text(EXPORT_TAG_FORMAT, index);
	unsigned long flags = index < job_number(job, JOB_READ_ONLY) ? MS_RDONLY : 0;

	/* It means nothing on a read-only mount, and tells accel_vm_files.ko to leave reads cached. */
	if (flags && !strcmp(path, SYSTEM_DIRECTORY))
		flags |= MS_LAZYTIME;
	mount_at(path, "virtiofs", tag, flags, NULL);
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
	char **exports = job_list(job, JOB_EXPORT);
	int initramfs = open("/", O_PATH | O_CLOEXEC);
	unsigned int index = 0;

	check(initramfs, "cannot open the initramfs");
	link_modules(job_text(job, JOB_MODULES));
	mount_export(job, NEW_ROOT, index++);
	switch_root();
	for (; index < job_number(job, JOB_READ_ONLY); index++)
		mount_export(job, exports[index], index);
	overlay_modules(initramfs);
	for (; exports[index]; index++)
		mount_export(job, exports[index], index);

	close(initramfs);
	free(exports);
}
