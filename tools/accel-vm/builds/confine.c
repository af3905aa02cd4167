// SPDX-License-Identifier: MIT
/* What the kernel enforces on a build. None of it needs privileges or namespaces. */
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "builds.h"

#define MIB (UINT64_C(1) << 20)
/* LLVM's libraries take address space, but no memory of their own. */
#define LIBRARY_SPACE (1024 * MIB)
#define MAX_FILE_SIZE (256 * MIB)
#define MAX_OPEN_FILES 1024

/* For threads and child processes, but not namespaces. */
#define PLAIN_CLONE_FLAGS                                                                         \
	(CSIGNAL | CLONE_VM | CLONE_VFORK | CLONE_FS | CLONE_FILES | CLONE_SIGHAND |              \
	 CLONE_THREAD | CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_SETTID | \
	 CLONE_CHILD_CLEARTID)

#define WRITE_RIGHTS                                                    \
	(LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG |  \
	 LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE | \
	 LANDLOCK_ACCESS_FS_REMOVE_DIR)
#define UNUSED_RIGHTS                                                   \
	(LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK | \
	 LANDLOCK_ACCESS_FS_MAKE_SYM | LANDLOCK_ACCESS_FS_MAKE_SOCK |   \
	 LANDLOCK_ACCESS_FS_MAKE_FIFO)

/* These act only on the process itself, and on files that it has open. */
/* clang-format off */
static const int harmless_calls[] = {
	SYS_read, SYS_write, SYS_pread64, SYS_pwrite64, SYS_readv, SYS_writev, SYS_lseek, SYS_close,
	SYS_close_range, SYS_dup, SYS_dup2, SYS_dup3, SYS_fstat, SYS_fstatfs, SYS_getdents64,
	SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_pipe2, SYS_poll, SYS_ppoll, SYS_brk, SYS_munmap,
	SYS_mremap, SYS_futex, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn,
	SYS_sigaltstack, SYS_restart_syscall, SYS_getpid, SYS_gettid, SYS_getuid, SYS_geteuid,
	SYS_getgid, SYS_getegid, SYS_getcwd, SYS_umask, SYS_getrandom, SYS_getrusage, SYS_uname,
	SYS_sched_getaffinity, SYS_sched_yield, SYS_clock_gettime, SYS_gettimeofday, SYS_time,
	SYS_clock_nanosleep, SYS_arch_prctl, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq,
	SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group,
};
/* clang-format on */

/* Others could lock a file, or signal another process. */
static const int harmless_fcntls[] = { F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL };

static bool grant(int ruleset, int fd, uint64_t rights)
{
	const struct landlock_path_beneath_attr rule = { .allowed_access = rights,
							 .parent_fd = fd };

	return !syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

/* The host may have removed the path. */
static bool grant_path(int ruleset, const char *path, uint64_t rights)
{
	const int fd = open(path, O_PATH | O_CLOEXEC);

	return fd < 0 || grant(ruleset, fd, rights);
}

int confine_broker(const struct host *host)
{
	const struct landlock_ruleset_attr handled = {
		.handled_access_fs = LANDLOCK_ACCESS_FS_EXECUTE | WRITE_RIGHTS | UNUSED_RIGHTS
	};
	const int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);
	const struct exports *exports = host->exports;
	bool ready = ruleset >= 0 &&
		     grant_path(ruleset, "/dev/null", LANDLOCK_ACCESS_FS_WRITE_FILE);

	for (unsigned int i = exports->read_only; ready && i < exports->paths->len; i++)
		ready = grant_path(ruleset, exports->paths->pdata[i], WRITE_RIGHTS);
	for (int program = 0; ready && program < PROGRAM_COUNT; program++)
		ready = grant(ruleset, host->programs[program].fd, LANDLOCK_ACCESS_FS_EXECUTE);
	if (!ready || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    syscall(SYS_landlock_restrict_self, ruleset, 0))
		return decline("the host cannot use Landlock: %s", strerror(errno));
	return 0;
}

static int lower_limit(int resource, uint64_t value)
{
	struct rlimit limit;

	getrlimit(resource, &limit);
	limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_max, value);
	return setrlimit(resource, &limit) ? -errno : 0;
}

static int add_rules(scmp_filter_ctx filter)
{
	const struct {
		uint32_t action;
		int number;
		struct scmp_arg_cmp condition;
	} conditional[] = {
		{ SCMP_ACT_ALLOW, SYS_mmap, SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0) },
		{ SCMP_ACT_NOTIFY, SYS_mmap, SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, PROT_EXEC) },
		{ SCMP_ACT_ALLOW, SYS_mprotect, SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0) },
		{ SCMP_ACT_ALLOW, SYS_madvise, SCMP_A2(SCMP_CMP_LE, MADV_DONTNEED, 0) },
		{ SCMP_ACT_ALLOW, SYS_clone, SCMP_A0(SCMP_CMP_MASKED_EQ, ~PLAIN_CLONE_FLAGS, 0) },
		/* It only reads a limit. */
		{ SCMP_ACT_ALLOW, SYS_prlimit64, SCMP_A2(SCMP_CMP_EQ, 0, 0) },
		/* Other modes can pass RLIMIT_FSIZE. */
		{ SCMP_ACT_ALLOW, SYS_fallocate, SCMP_A1(SCMP_CMP_EQ, 0, 0) },
	};
	int ret = 0;

	for (size_t i = 0; !ret && i < G_N_ELEMENTS(harmless_calls); i++)
		ret = seccomp_rule_add(filter, SCMP_ACT_ALLOW, harmless_calls[i], 0);
	for (size_t i = 0; !ret && i < G_N_ELEMENTS(harmless_fcntls); i++)
		ret = seccomp_rule_add(filter, SCMP_ACT_ALLOW, SYS_fcntl, 1,
				       SCMP_A1(SCMP_CMP_EQ, harmless_fcntls[i], 0));
	for (size_t i = 0; !ret && i < G_N_ELEMENTS(conditional); i++)
		ret = seccomp_rule_add(filter, conditional[i].action, conditional[i].number, 1,
				       conditional[i].condition);
	for (unsigned int i = 0; !ret && brokered_call(i) >= 0; i++)
		ret = seccomp_rule_add(filter, SCMP_ACT_NOTIFY, brokered_call(i), 0);
	return ret;
}

int confine_compiler(const struct host *host)
{
	const struct {
		int resource;
		uint64_t value;
	} limits[] = {
		{ RLIMIT_AS, host->guest_memory + LIBRARY_SPACE },
		{ RLIMIT_FSIZE, MAX_FILE_SIZE },
		{ RLIMIT_NOFILE, MAX_OPEN_FILES },
		{ RLIMIT_CORE, 0 },
		/* In case the broker is killed, and cannot end the build. */
		{ RLIMIT_CPU, 2 * MAX_BUILD_SECONDS },
	};
	/* libc then uses the older call in place of clone3(), statx() and the like. */
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
	int ret = filter ? add_rules(filter) : -ENOMEM;

	for (size_t i = 0; !ret && i < G_N_ELEMENTS(limits); i++)
		ret = lower_limit(limits[i].resource, limits[i].value);
	if (!ret)
		ret = seccomp_load(filter);
	return ret ?: seccomp_notify_fd(filter);
}
