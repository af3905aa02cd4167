// SPDX-License-Identifier: MIT
#include "launch/notifier.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

/* Not IN_MODIFY, which a directory gets for every write to a file in it. */
#define DIRECTORY_EVENTS \
	(IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF | IN_ONLYDIR)
#define FILE_EVENTS (IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_DELETE_SELF | IN_MOVE_SELF)

struct notifier {
	int fd;
	char directory[PATH_MAX]; /* where relative paths started when they were added */
};

struct notifier *notifier_create(void)
{
	struct notifier *notifier = malloc(sizeof(*notifier));

	if (notifier && getcwd(notifier->directory, sizeof(notifier->directory))) {
		notifier->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
		if (notifier->fd >= 0)
			return notifier;
	}
	free(notifier);
	return NULL;
}

void notifier_free(struct notifier *notifier)
{
	if (notifier)
		close(notifier->fd);
	free(notifier);
}

/* A link also depends on every step to its target. The kernel has followed it, so it is no loop. */
static bool add_target(struct notifier *notifier, const char *link)
{
	char target[PATH_MAX] = "";
	char *copy, *directory, *path;
	bool added;

	if (readlink(link, target, sizeof(target) - 1) < 0)
		return errno == EINVAL;
	if (*target == '/')
		return notifier_add(notifier, target);
	copy = strdup(link);
	directory = copy ? realpath(dirname(copy), NULL) : NULL;
	added = directory && asprintf(&path, "%s/%s", directory, target) >= 0;
	if (added) {
		added = notifier_add(notifier, path);
		free(path);
	}
	free(directory);
	free(copy);
	return added;
}

bool notifier_add(struct notifier *notifier, const char *path)
{
	char *copy = strdup(path), *step = copy;
	bool added = copy;

	while (added) {
		added = inotify_add_watch(notifier->fd, step, DIRECTORY_EVENTS) >= 0 ||
			inotify_add_watch(notifier->fd, step, FILE_EVENTS) >= 0;
		added = added && add_target(notifier, step);
		if (!strcmp(step, ".") || !strcmp(step, "/"))
			break;
		step = dirname(step);
	}
	free(copy);
	return added;
}

bool notifier_take_events(struct notifier *notifier)
{
	char buffer[PATH_MAX];
	bool any = !getcwd(buffer, sizeof(buffer)) || strcmp(buffer, notifier->directory) != 0;

	while (read(notifier->fd, buffer, sizeof(buffer)) > 0)
		any = true;
	return any;
}
