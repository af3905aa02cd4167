// SPDX-License-Identifier: MIT
/*
 * Finds the file that a path names in the guest. The walk opens one name at a time and follows links
 * itself, so it never enters what the guest cannot see, whatever the guest renames meanwhile.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "builds.h"

#define MAX_LINKS 40
/* What is left of the path has been rewritten, and the walk starts again from the root. */
#define RESTART 1

/* These are the same in the guest. */
static const char *const shared_devices[] = { "/dev/null", "/dev/urandom", NULL };

struct walk {
	const struct build *build;
	char path[2 * PATH_MAX];
	unsigned int links;
	bool follows_link;
};

void place_close(struct place *place)
{
	if (place->parent >= 0)
		close(place->parent);
	if (place->fd >= 0)
		close(place->fd);
	place->parent = place->fd = -1;
}

/* Whether both sides have this directory, though with other entries. */
static bool is_common_directory(const struct exports *exports, const char *path)
{
	for (unsigned int i = 0; i < exports->paths->len; i++)
		if (path_is_within(exports->paths->pdata[i], path))
			return true;
	return g_str_equal(path, "/dev") || g_str_equal(path, "/proc");
}

static int check_visible(const struct build *build, struct place *place)
{
	const struct exports *exports = build->host->exports;

	for (char **mount = build->request.mounts; *mount; mount++)
		if (path_is_within(place->path, *mount))
			return decline("the guest has mounted %s", *mount);
	place->is_guests_own = exports_hide(exports, place->path) &&
			       !g_strv_contains(shared_devices, place->path);
	if (place->is_guests_own && !is_common_directory(exports, place->path))
		return decline("the guest has its own %s", place->path);
	return 0;
}

/* Steps from a directory to its entry. */
static int descend(const struct build *build, struct place *place, const char *name, size_t length)
{
	const size_t start = g_str_equal(place->path, "/") ? 0 : strlen(place->path);
	int ret;

	if (start + length + 1 >= sizeof(place->path))
		return decline("a path is too long");
	place->path[start] = '/';
	*(char *)mempcpy(place->path + start + 1, name, length) = 0;
	place->name = place->path + start + 1;
	ret = check_visible(build, place);
	if (ret)
		return ret;

	if (place->parent >= 0)
		close(place->parent);
	place->parent = place->fd;
	place->fd = openat(place->parent, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (place->fd < 0)
		return errno == ENOENT ? 0 : -errno;
	return fstat(place->fd, &place->status) ? -errno : 0;
}

/* Goes on from the place's parent, by way of the target, to the rest. */
static int restart(struct walk *walk, const struct place *place, const char *target,
		   const char *rest)
{
	const int parent_length = *target == '/' ? 0 : (int)(place->name - place->path);
	g_autofree char *path =
		g_strdup_printf("%.*s%s%s", parent_length, place->path, target, rest);

	if (g_strlcpy(walk->path, path, sizeof(walk->path)) >= sizeof(walk->path))
		return decline("a path is too long");
	return RESTART;
}

static int follow_link(struct walk *walk, const struct place *place, const char *rest)
{
	char target[PATH_MAX + 1];
	const ssize_t size = readlinkat(place->fd, "", target, PATH_MAX);

	if (size < 0)
		return -errno;
	target[size] = 0;
	return ++walk->links > MAX_LINKS ? -ELOOP : restart(walk, place, target, rest);
}

static int walk_from_root(struct walk *walk, struct place *place)
{
	const char *rest = walk->path;

	place_close(place);
	strcpy(place->path, "/");
	place->name = place->path + 1;
	place->is_guests_own = false;
	place->fd = open("/", O_PATH | O_CLOEXEC);
	if (place->fd < 0 || fstat(place->fd, &place->status))
		return -errno;

	while (*rest) {
		const char *name = rest + strspn(rest, "/");
		const size_t length = strcspn(name, "/");
		int ret;

		rest = name + length;
		if (place->fd < 0)
			return -ENOENT;
		if (!S_ISDIR(place->status.st_mode))
			return -ENOTDIR;
		if (!length || (length == 1 && *name == '.'))
			continue;
		if (length == 2 && g_str_has_prefix(name, ".."))
			return restart(walk, place, "", rest);
		ret = descend(walk->build, place, name, length);
		if (ret)
			return ret;
		if (place->fd >= 0 && S_ISLNK(place->status.st_mode) &&
		    (*rest || walk->follows_link))
			return follow_link(walk, place, rest);
	}
	return 0;
}

int view_find(const struct build *build, const char *path, bool follows_link, struct place *place)
{
	struct walk walk = { .build = build, .follows_link = follows_link };
	int ret;

	if (!*path)
		return -ENOENT;
	if (snprintf(walk.path, sizeof(walk.path), "%s/%s",
		     *path == '/' ? "" : build->request.directory, path) >= (int)sizeof(walk.path))
		return decline("a path is too long");
	do
		ret = walk_from_root(&walk, place);
	while (ret == RESTART);

	if (ret || place->fd < 0 || S_ISREG(place->status.st_mode) ||
	    S_ISDIR(place->status.st_mode) || S_ISLNK(place->status.st_mode) ||
	    g_strv_contains(shared_devices, place->path))
		return ret;
	return decline("%s is a FIFO, socket or device", place->path);
}
