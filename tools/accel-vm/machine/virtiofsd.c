// SPDX-License-Identifier: MIT
/* The daemons that serve the host's directories to the guest, one for each export. */
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine.h"

enum {
	/* virtiofsd's default limit on descriptors, and how many of them it keeps for itself. */
	MAX_DESCRIPTORS = 1000000,
	RESERVED_DESCRIPTORS = 610,
	MIN_DESCRIPTORS = 1024
};

#define add_argument(argv, ...) g_ptr_array_add(argv, g_strdup_printf(__VA_ARGS__))

static void add_access(GPtrArray *argv, const char *path, bool read_only)
{
	if (!read_only) {
		/* Every call goes to the host. See tools/setup/recipes/mend-virtiofsd.sh. */
		add_argument(argv, "--cache=never");
		add_argument(argv, "--allow-mmap");
		/* Otherwise the guest asks for the file's capabilities before each write. */
		add_argument(argv, "--killpriv-v2");
		return;
	}

	add_argument(argv, "--readonly");
	/* With readdirplus, virtiofsd holds a descriptor for each entry of a listed directory. */
	add_argument(argv, "--no-readdirplus");
	if (g_str_equal(path, SYSTEM_DIRECTORY)) {
		/* Otherwise every exec reads its libraries again, which more than doubles its time. */
		add_argument(argv, "--cache=always");
		/* The guest lays an overlay over /lib, and overlayfs cannot enter a submount. */
		add_argument(argv, "--no-announce-submounts");
	} else {
		add_argument(argv, "--cache=auto");
	}
}

static int compare_groups(const void *a, const void *b)
{
	return (*(const gid_t *)a > *(const gid_t *)b) - (*(const gid_t *)a < *(const gid_t *)b);
}

/* The guest's root can take any id, so map each id that the caller lacks to the caller's own. */
static void add_id_squashing(GPtrArray *argv)
{
	int count = getgroups(0, NULL);
	g_autofree gid_t *groups = g_new(gid_t, count + 1);
	gid_t next = 0;

	add_argument(argv, "--translate-uid=squash-guest:0:%u:%u", geteuid(), UINT_MAX);
	count = getgroups(count, groups);
	qsort(groups, count, sizeof(*groups), compare_groups);
	groups[count] = UINT_MAX;
	for (int i = 0; i <= count; next = groups[i++] + 1)
		if (groups[i] > next)
			add_argument(argv, "--translate-gid=squash-guest:%u:%u:%u", next, getegid(),
				     groups[i] - next);
}

static uint64_t descriptor_limit(void)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	if (files.rlim_max < MIN_DESCRIPTORS)
		fail("virtiofsd needs %d file descriptors, and the hard limit (ulimit -n) is %" PRIu64,
		     MIN_DESCRIPTORS, (uint64_t)files.rlim_max);
	return MIN(files.rlim_max, MAX_DESCRIPTORS);
}

uint64_t virtiofsd_max_files(void)
{
	return descriptor_limit() - RESERVED_DESCRIPTORS;
}

void virtiofsd_start(struct virtiofsd *server, const struct exports *exports, unsigned int index,
		     bool guest_is_root, int log_fd)
{
	g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) fds = g_array_new(false, false, sizeof(int));
	const char *path = exports->paths->pdata[index];
	/* The caller's variables, such as RUST_LOG and LD_PRELOAD, are for the command. */
	char *environment[] = { NULL };
	int listener;

	connect_to_listener(&listener, &server->socket);
	g_array_append_val(fds, listener);
	g_ptr_array_add(argv, part_path("virtiofsd"));
	add_argument(argv, "--fd=%d", listener);
	add_argument(argv, "--shared-dir=%s", path);
	/* The other sandboxes need root or user namespaces. */
	add_argument(argv, "--sandbox=none");
	add_argument(argv, "--log-level=error");
	add_argument(argv, "--xattr");
	add_argument(argv, "--rlimit-nofile=%" PRIu64, descriptor_limit());
	add_access(argv, path, index < exports->read_only);
	/* virtiofsd cannot translate the ids in an ACL, and the guest's root needs none. */
	if (guest_is_root && geteuid())
		add_id_squashing(argv);
	else if (!g_str_equal(path, SYSTEM_DIRECTORY))
		add_argument(argv, "--posix-acl");
	server->pid = child_start(argv, environment, fds, log_fd);
}

/* virtiofsd exits with 0 when QEMU has gone, which is not a failure. This does not reap it. */
bool virtiofsd_has_died(const struct virtiofsd *server)
{
	siginfo_t end = {};

	return !waitid(P_PID, server->pid, &end, WEXITED | WNOHANG | WNOWAIT) && end.si_status;
}
