// SPDX-License-Identifier: MIT
/*
 * Answers the system calls that seccomp holds up. One that takes a path is done here, on a copy of
 * the path, and its result is put in the compiler: letting it go on would let its file change
 * between the check and the use. The exception is execve(), which Landlock checks again.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "builds.h"

/* Results beside DECLINED and what the system call returns. */
#define PROCEED (DECLINED + 1) /* the kernel does the call */
#define ANSWERED (DECLINED + 2)

#define OWN_FILES "/proc/self/fd"
#define OWN_PROGRAM "/proc/self/exe"

struct call {
	struct build *build;
	int listener;
	struct seccomp_notif notice;
	/* For a call that takes a path: that, and the arguments that follow it. */
	char path[PATH_MAX];
	const __u64 *arguments;
};

struct short_path {
	char text[64];
};

static struct short_path descriptor_path(pid_t pid, int fd)
{
	struct short_path path;

	snprintf(path.text, sizeof(path.text), "/proc/%d/fd/%d", pid, fd);
	return path;
}

static struct short_path callers_file(const struct call *call, __u64 fd)
{
	return descriptor_path((pid_t)call->notice.pid, (int)fd);
}

static int read_path(const struct call *call, __u64 address, char path[PATH_MAX])
{
	const struct iovec local = { path, PATH_MAX }, remote = { (void *)address, PATH_MAX };
	const ssize_t size = process_vm_readv((pid_t)call->notice.pid, &local, 1, &remote, 1, 0);

	if (size < 0)
		return decline("cannot read the compiler's memory: %s", strerror(errno));
	return memchr(path, 0, size) ? 0 : -ENAMETOOLONG;
}

static int write_result(const struct call *call, __u64 address, const void *data, size_t size)
{
	const struct iovec local = { (void *)data, size }, remote = { (void *)address, size };

	/* Once the caller has gone, its id may be another process's. */
	if (ioctl(call->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->notice.id) ||
	    process_vm_writev((pid_t)call->notice.pid, &local, 1, &remote, 1, 0) != (ssize_t)size)
		return -EFAULT;
	return 0;
}

static int read_own_program(const struct call *call, char path[PATH_MAX])
{
	char link[sizeof(struct short_path)];
	ssize_t size;

	snprintf(link, sizeof(link), "/proc/%u/exe", call->notice.pid);
	size = readlink(link, path, PATH_MAX - 1);
	if (size < 0)
		return -errno;
	path[size] = 0;
	return 0;
}

static int find(struct call *call, bool follows_link, struct place *place)
{
	int ret = 0;

	if (follows_link && g_str_equal(call->path, OWN_PROGRAM))
		ret = read_own_program(call, call->path);
	if (!ret)
		ret = view_find(call->build, call->path, follows_link, place);
	return ret ?: outputs_check_in_place(&call->build->outputs, place);
}

static int find_existing(struct call *call, bool follows_link, struct place *place)
{
	return find(call, follows_link, place) ?: place->fd < 0 ? -ENOENT : 0;
}

static int check_writable(const struct call *call, const char *path)
{
	if (exports_can_write(call->build->host->exports, path))
		return 0;
	return decline("the guest cannot write %s", path);
}

/* Closes the file. */
static int give_file(const struct call *call, int fd, int flags)
{
	const struct seccomp_notif_addfd request = { .id = call->notice.id,
						     .flags = SECCOMP_ADDFD_FLAG_SEND,
						     .srcfd = fd,
						     .newfd_flags = flags & O_CLOEXEC };
	const int ret = ioctl(call->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &request) < 0 ?
				decline("cannot pass %s on: %s", call->path, strerror(errno)) :
				ANSWERED;

	close(fd);
	return ret;
}

static int create_file(struct call *call, const struct place *place, int flags, mode_t mode)
{
	const int fd =
		openat(place->parent, place->name, flags | O_EXCL | O_CLOEXEC, mode & ACCESSPERMS);

	if (fd < 0)
		return errno == EEXIST ? decline("%s has just appeared", place->path) : -errno;
	return outputs_add_created(&call->build->outputs, place) ?: give_file(call, fd, flags);
}

static int answer_open(struct call *call)
{
	const int flags = (int)call->arguments[0];
	const bool is_exclusive = (flags & O_CREAT) && (flags & O_EXCL);
	DEFINE_PLACE(place);
	int fd, ret = find(call, !is_exclusive && !(flags & O_NOFOLLOW), &place);

	if (ret)
		return ret;
	if (place.is_guests_own)
		return decline("the guest has its own %s", place.path);
	if ((flags & (O_ACCMODE | O_CREAT | O_TRUNC)) && !g_str_equal(place.path, "/dev/null") &&
	    check_writable(call, place.path))
		return DECLINED;
	if (place.fd < 0)
		return flags & O_CREAT ? create_file(call, &place, flags, call->arguments[1]) :
					 -ENOENT;
	if (is_exclusive)
		return -EEXIST;
	/* Mapping it could fail on the limit of the address space, which looks like an error in it. */
	if ((uint64_t)place.status.st_size > call->build->host->guest_memory)
		return decline("%s is larger than the guest's memory", place.path);
	fd = open(descriptor_path(getpid(), place.fd).text,
		  (flags & ~(O_CREAT | O_NOFOLLOW)) | O_CLOEXEC, 0);
	return fd < 0 ? -errno : give_file(call, fd, flags);
}

static int stat_path(struct call *call, bool follows_link)
{
	DEFINE_PLACE(place);

	return find_existing(call, follows_link, &place) ?:
		       write_result(call, call->arguments[0], &place.status, sizeof(place.status));
}

static int answer_stat(struct call *call)
{
	return stat_path(call, true);
}

static int answer_lstat(struct call *call)
{
	return stat_path(call, false);
}

static int answer_fstatat(struct call *call)
{
	const __u64 flags = call->arguments[1];
	struct stat status;

	if (*call->path || !(flags & AT_EMPTY_PATH))
		return stat_path(call, !(flags & AT_SYMLINK_NOFOLLOW));
	if (stat(callers_file(call, call->notice.data.args[0]).text, &status))
		return -EBADF;
	return write_result(call, call->arguments[0], &status, sizeof(status));
}

static int answer_access(struct call *call)
{
	const int mode = (int)call->arguments[0];
	DEFINE_PLACE(place);
	int ret;

	if (g_str_equal(call->path, OWN_FILES))
		return 0;
	/* This is the host. */
	if (g_str_equal(call->path, RVACCEL_BUILD_SOCKET))
		return -ENOENT;
	ret = find_existing(call, true, &place);
	if (!ret && (mode & W_OK) && !g_str_equal(place.path, "/dev/null"))
		ret = check_writable(call, place.path);
	return ret ?: access(descriptor_path(getpid(), place.fd).text, mode) ? -errno : 0;
}

/* Returns the size of the target. */
static int read_link(struct call *call, char target[PATH_MAX])
{
	DEFINE_PLACE(place);
	ssize_t size;
	guint64 fd;
	int ret;

	if (g_str_equal(call->path, OWN_PROGRAM))
		return read_own_program(call, target) ?: (int)strlen(target);
	/* libdw asks for the real path of a descriptor that does not exist. */
	if (g_str_equal(call->path, "/proc/self"))
		return -ENOENT;
	if (g_str_has_prefix(call->path, OWN_FILES "/") &&
	    g_ascii_string_to_unsigned(call->path + strlen(OWN_FILES "/"), 10, 0, INT_MAX, &fd,
				       NULL)) {
		size = readlink(callers_file(call, fd).text, target, PATH_MAX);
	} else {
		ret = find_existing(call, false, &place);
		if (ret || !S_ISLNK(place.status.st_mode))
			return ret ?: -EINVAL;
		size = readlinkat(place.fd, "", target, PATH_MAX);
	}
	return size < 0 ? -errno : (int)size;
}

static int answer_readlink(struct call *call)
{
	char target[PATH_MAX];
	int size = read_link(call, target);

	if (size < 0)
		return size;
	size = (int)MIN((__u64)size, call->arguments[1]);
	return write_result(call, call->arguments[0], target, size) ?: size;
}

static int answer_mkdir(struct call *call)
{
	DEFINE_PLACE(place);
	const int ret = find(call, false, &place);

	if (ret || place.fd >= 0)
		return ret ?: -EEXIST;
	if (check_writable(call, place.path))
		return DECLINED;
	if (mkdirat(place.parent, place.name, call->arguments[0] & ACCESSPERMS))
		return -errno;
	return outputs_add_created(&call->build->outputs, &place);
}

static int remove_path(struct call *call, int flags)
{
	DEFINE_PLACE(place);
	const int ret = find_existing(call, false, &place) ?: check_writable(call, place.path);

	return ret ?: unlinkat(place.parent, place.name, flags) ? -errno : 0;
}

static int answer_unlink(struct call *call)
{
	return remove_path(call, 0);
}

static int answer_rmdir(struct call *call)
{
	return remove_path(call, AT_REMOVEDIR);
}

static int answer_rename(struct call *call)
{
	DEFINE_PLACE(from);
	DEFINE_PLACE(to);
	int ret = find(call, false, &from) ?: check_writable(call, from.path);

	if (!ret)
		ret = read_path(call, call->arguments[0], call->path) ?: find(call, false, &to);
	if (!ret)
		ret = check_writable(call, to.path);
	return ret ?: outputs_rename(&call->build->outputs, &from, &to);
}

/* The cache marks an entry as used. */
static int answer_utimensat(struct call *call)
{
	DEFINE_PLACE(place);
	int ret;

	if (call->arguments[0] || call->arguments[1])
		return decline("the build sets the times of %s", call->path);
	ret = find_existing(call, true, &place) ?: check_writable(call, place.path);
	return ret ?:
		       utimensat(AT_FDCWD, descriptor_path(getpid(), place.fd).text, NULL, 0) ?
		       -errno :
		       0;
}

/* Newer GLib gives a file the mode of the one that it replaces. */
static int answer_fchmod(struct call *call)
{
	const __u64 *arguments = call->notice.data.args;
	const ssize_t size =
		readlink(callers_file(call, arguments[0]).text, call->path, PATH_MAX - 1);
	DEFINE_PLACE(place);
	int ret;

	if (size < 0)
		return -EBADF;
	call->path[size] = 0;
	ret = find_existing(call, true, &place) ?: check_writable(call, place.path);
	if (!ret && chmod(descriptor_path(getpid(), place.fd).text, arguments[1] & ACCESSPERMS))
		ret = -errno;
	return ret;
}

/* The toolchain may lie where the guest can write, but no one can set a file's ctime back. */
static int check_code(const struct call *call, const struct stat *file)
{
	const struct timespec *start = &call->build->host->start, *change = &file->st_ctim;

	if (S_ISREG(file->st_mode) &&
	    (change->tv_sec != start->tv_sec ? change->tv_sec < start->tv_sec :
					       change->tv_nsec < start->tv_nsec))
		return PROCEED;
	return decline("a program or library has changed since the guest started");
}

static int answer_execve(struct call *call)
{
	DEFINE_PLACE(place);
	const int ret = find_existing(call, true, &place);

	for (int program = 0; !ret && program < PROGRAM_LOADER; program++)
		if (!g_strcmp0(place.path, call->build->host->programs[program].path))
			return check_code(call, &place.status);
	return ret == DECLINED ? ret : decline("the host does not run %s", call->path);
}

/* Only for PROT_EXEC. */
static int answer_mmap(struct call *call)
{
	const __u64 *arguments = call->notice.data.args;
	struct stat file;

	if ((arguments[2] & PROT_WRITE) || (arguments[3] & MAP_ANONYMOUS) ||
	    stat(callers_file(call, arguments[4]).text, &file))
		return decline("the build generates code for the host");
	return check_code(call, &file);
}

/* The outputs are files here. isatty() must still say what it would in the guest, for colours. */
static int answer_ioctl(struct call *call)
{
	const __u64 fd = call->notice.data.args[0];
	struct stat callers, own;

	if (call->notice.data.args[1] == TCGETS && (fd == STDOUT_FILENO || fd == STDERR_FILENO) &&
	    (call->build->request.flags & RVACCEL_BUILD_TERMINAL(fd)) &&
	    !stat(callers_file(call, fd).text, &callers) && !fstat((int)fd, &own) &&
	    callers.st_dev == own.st_dev && callers.st_ino == own.st_ino)
		return 0;
	return -ENOTTY;
}

/* This is abort(), and the cause may be a limit that the guest does not have. */
static int answer_tgkill(struct call *call)
{
	return decline("the compiler has crashed");
}

enum path_argument {
	PATH_NONE,
	PATH_FIRST,
	PATH_AFTER_DIRECTORY,
};

static const struct handler {
	int number;
	enum path_argument path;
	int (*answer)(struct call *call);
} handlers[] = {
	{ SYS_open, PATH_FIRST, answer_open },
	{ SYS_openat, PATH_AFTER_DIRECTORY, answer_open },
	{ SYS_stat, PATH_FIRST, answer_stat },
	{ SYS_lstat, PATH_FIRST, answer_lstat },
	{ SYS_newfstatat, PATH_AFTER_DIRECTORY, answer_fstatat },
	{ SYS_access, PATH_FIRST, answer_access },
	{ SYS_faccessat, PATH_AFTER_DIRECTORY, answer_access },
	{ SYS_readlink, PATH_FIRST, answer_readlink },
	{ SYS_readlinkat, PATH_AFTER_DIRECTORY, answer_readlink },
	{ SYS_mkdir, PATH_FIRST, answer_mkdir },
	{ SYS_unlink, PATH_FIRST, answer_unlink },
	{ SYS_rmdir, PATH_FIRST, answer_rmdir },
	{ SYS_rename, PATH_FIRST, answer_rename },
	{ SYS_utimensat, PATH_AFTER_DIRECTORY, answer_utimensat },
	{ SYS_execve, PATH_FIRST, answer_execve },
	{ SYS_fchmod, PATH_NONE, answer_fchmod },
	{ SYS_ioctl, PATH_NONE, answer_ioctl },
	{ SYS_tgkill, PATH_NONE, answer_tgkill },
};

int brokered_call(unsigned int index)
{
	return index < G_N_ELEMENTS(handlers) ? handlers[index].number : -1;
}

static int take_path(struct call *call, enum path_argument position)
{
	const __u64 *arguments = call->notice.data.args;
	const bool has_directory = position == PATH_AFTER_DIRECTORY;
	const int ret = read_path(call, arguments[has_directory], call->path);

	call->arguments = arguments + has_directory + 1;
	if (!ret && has_directory && (int)arguments[0] != AT_FDCWD && *call->path &&
	    *call->path != '/')
		return decline("the build looks for %s in a directory that it has opened",
			       call->path);
	return ret;
}

static int dispatch(struct call *call)
{
	if (call->notice.data.nr == SYS_mmap)
		return answer_mmap(call);
	for (const struct handler *handler = handlers; handler < handlers + G_N_ELEMENTS(handlers);
	     handler++)
		if (handler->number == call->notice.data.nr)
			return (handler->path ? take_path(call, handler->path) : 0) ?:
				       handler->answer(call);
	return -ENOSYS;
}

int broker_answer(struct build *build, int listener)
{
	struct call call = { .build = build, .listener = listener };
	struct seccomp_notif_resp response = {};
	int ret;

	/* A signal may have interrupted the call. */
	if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call.notice))
		return errno == ENOENT ? 0 : decline("seccomp has failed: %s", strerror(errno));
	ret = dispatch(&call);
	if (ret == DECLINED || ret == ANSWERED)
		return ret == DECLINED ? ret : 0;

	response.id = call.notice.id;
	if (ret == PROCEED)
		response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
	else if (ret < 0)
		response.error = ret;
	else
		response.val = ret;
	ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
	return 0;
}
