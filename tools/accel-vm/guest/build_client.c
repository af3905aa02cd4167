// SPDX-License-Identifier: MIT
/*
 * Decides whether the host can stand in for a process that asks for a build. The host has the rights
 * that the command started with, and knows only the mounts that the guest booted with.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "init.h"

/*
 * The lines of /proc/PID/status that say what a process may do to files. Only root can change its
 * groups, and they do not limit root.
 */
static char *rights[3];
static char *boot_mounts;

static char *read_process_file(pid_t pid, const char *name)
{
	char path[64], *text;
	size_t size;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	text = read_to_end(fd, SIZE_MAX, &size);
	close(fd);
	return text;
}

void build_clients_init(const struct job *job)
{
	const char *user = job_text(job, JOB_UID);
	char *status = read_process_file(getpid(), "status");
	const char *capabilities = status ? strstr(status, "\nCapEff:") : NULL;

	boot_mounts = read_process_file(getpid(), "mountinfo");
	if (!capabilities || !boot_mounts)
		fail(errno, "cannot read init's files in /proc");
	rights[0] = format_text("\nUid:\t%s\t%s\t%s\t%s\n", user, user, user, user);
	rights[1] =
		job_number(job, JOB_UID) ?
			"\nCapEff:\t0000000000000000\n" :
			format_text("%.*s", (int)strcspn(capabilities + 1, "\n") + 2, capabilities);
	/* A process that Landlock or seccomp confines has this set. */
	rights[2] = "\nNoNewPrivs:\t0\n";
	free(status);
}

static bool has_commands_rights(const char *status)
{
	for (size_t i = 0; i < sizeof(rights) / sizeof(rights[0]); i++)
		if (!strstr(status, rights[i]))
			return false;
	return true;
}

/* mountinfo writes white space and backslashes in octal. */
static void write_unescaped(const char *path, FILE *out)
{
	for (; *path; path++) {
		if (*path == '\\') {
			fputc((path[1] - '0') << 6 | (path[2] - '0') << 3 | (path[3] - '0'), out);
			path += 3;
		} else {
			fputc(*path, out);
		}
	}
	fputc(0, out);
}

/* virtiofs mounts each of the host's file systems when it is first used, as a new device. */
static bool is_hosts_submount(const char *table, const char *line, const char *device)
{
	static const char type[] = " - virtiofs none ";
	char word[32];

	snprintf(word, sizeof(word), " %s ", device);
	return memmem(line, strcspn(line, "\n"), type, strlen(type)) && strstr(table, word) >= line;
}

/* Lists the guest's own mounts. Fails if those of the boot have changed, as after a chroot. */
static bool list_new_mounts(const char *table, FILE *out)
{
	if (strncmp(table, boot_mounts, strlen(boot_mounts)) != 0)
		return false;
	for (const char *line = table + strlen(boot_mounts); *line; line = strchr(line, '\n') + 1) {
		char device[24], *path;

		if (sscanf(line, "%*d %*d %23s %*[^ ] %m[^ ]", device, &path) != 2)
			return false;
		if (!is_hosts_submount(table, line, device))
			write_unescaped(path, out);
		free(path);
	}
	return true;
}

static const char *describe(const char *status, const char *table, uint32_t *umask, FILE *mounts)
{
	static const char key[] = "\nUmask:";
	const char *mask = strstr(status, key);

	if (!mask || !has_commands_rights(status))
		return "the process has other rights than the command started with";
	if (!list_new_mounts(table, mounts))
		return "the process lacks the mounts that the guest booted with";
	if (writeback_is_pending())
		return "a mapped file has pages that are not written back";
	*umask = strtoul(mask + strlen(key), NULL, 8);
	return NULL;
}

const char *build_client_describe(int connection, uint32_t *umask, FILE *mounts)
{
	socklen_t size = sizeof(struct ucred);
	struct ucred peer = {};
	char *status, *table;
	const char *obstacle;

	getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size);
	status = read_process_file(peer.pid, "status");
	table = read_process_file(peer.pid, "mountinfo");
	obstacle = status && table ? describe(status, table, umask, mounts) :
				     "the process has ended";
	free(status);
	free(table);
	return obstacle;
}
