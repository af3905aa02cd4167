// SPDX-License-Identifier: MIT
/*
 * An input has changed if its contents have. To avoid reading them, its stamp (what stat() says) is
 * trusted once it is old enough that another write would change it. An absent input has the stamp of
 * its nearest existing directory. On FUSE, as in a guest, one stat() takes as long as dozens of
 * launches, so there inotify says when to check the stamps. They are also checked at intervals, for
 * the changes that the host makes.
 */
#include "launch/watch.h"

#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <zlib.h>

#include "base/deadline.h"
#include "base/error.h"
#include "launch/notifier.h"
#include "rvaccel_build.h"

/*
 * For this long, a second change may get the same time as the first: two of the slowest clock
 * ticks, or FAT's two seconds if a file system keeps no fractions.
 */
#define FINE_SETTLING_TIME (20 * NS_PER_MS)
#define COARSE_SETTLING_TIME (2 * NS_PER_SECOND)
#define FUSE_CHECK_INTERVAL (50 * NS_PER_MS)

/* All zero if there is no such file. */
struct status {
	uint64_t device, inode;
	int64_t size;
	struct timespec changed, modified;
};

struct stamp {
	char *path;
	struct status status;
};

struct stamps {
	struct stamp *each;
	size_t count;
};

struct watch {
	struct stamps stamps;
	int64_t settles_at;
	bool is_settled; /* the contents were right after that time, so the stamps are enough */
	struct notifier *notifier; /* only while settled, and on FUSE */
	int64_t check_at;
	size_t size;
	char inputs[]; /* with a NUL after them */
};

static struct status read_status(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return (struct status){ 0 };
	return (struct status){ status.st_dev, status.st_ino, status.st_size, status.st_ctim,
				status.st_mtim };
}

static void free_stamps(struct stamps *stamps)
{
	for (size_t i = 0; i < stamps->count; i++)
		free(stamps->each[i].path);
	free(stamps->each);
}

/* The path or its nearest ancestor that exists, as a dangling link does. The caller frees it. */
static char *nearest_existing(const char *path)
{
	char *copy = strdup(path), *ancestor = copy;
	struct stat status;

	if (!copy)
		return NULL;
	while (lstat(ancestor, &status) && strcmp(ancestor, ".") != 0 && strcmp(ancestor, "/") != 0)
		ancestor = dirname(ancestor);
	ancestor = strdup(ancestor);
	free(copy);
	return ancestor;
}

static bool add_stamp(struct stamps *stamps, const char *input, bool is_absent)
{
	char *path = is_absent ? nearest_existing(input) : strdup(input);
	struct stamp *each;

	for (size_t i = 0; path && is_absent && i < stamps->count; i++) {
		if (!strcmp(stamps->each[i].path, path)) {
			free(path);
			return true;
		}
	}
	each = path ? reallocarray(stamps->each, stamps->count + 1, sizeof(*each)) : NULL;
	if (!each) {
		free(path);
		return false;
	}
	stamps->each = each;
	each[stamps->count++] = (struct stamp){ path, read_status(path) };
	return true;
}

static bool has_contents(int fd, const struct rvaccel_build_input *input)
{
	unsigned char buffer[4096];
	struct stat status;
	uLong crc = 0;
	ssize_t count;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode) ||
	    (uint64_t)status.st_size != input->size)
		return false;
	while ((count = TEMP_FAILURE_RETRY(read(fd, buffer, sizeof(buffer)))) > 0)
		crc = crc32_z(crc, buffer, count);
	return !count && crc == input->crc;
}

static bool is_as_built(const char *path, const struct rvaccel_build_input *input)
{
	struct stat status;
	bool matches;
	int fd;

	if (input->state == RVACCEL_BUILD_INPUT_ABSENT)
		return stat(path, &status) || !S_ISREG(status.st_mode);
	if (input->state != RVACCEL_BUILD_INPUT_READ)
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return false;
	matches = has_contents(fd, input);
	close(fd);
	return matches;
}

/* Each stamp is taken before its file is examined, so a change in between shows next time. */
static bool examine_inputs(const struct watch *watch, struct stamps *stamps)
{
	struct rvaccel_build_input input;

	for (size_t offset = 0; offset + sizeof(input) < watch->size;) {
		const char *path = watch->inputs + offset + sizeof(input);

		memcpy(&input, watch->inputs + offset, sizeof(input));
		if (!add_stamp(stamps, path, input.state == RVACCEL_BUILD_INPUT_ABSENT) ||
		    !is_as_built(path, &input))
			return false;
		offset += sizeof(input) + strlen(path) + 1;
	}
	return true;
}

static bool are_same_stamps(const struct stamps *a, const struct stamps *b)
{
	for (size_t i = 0; i < a->count && i < b->count; i++)
		if (memcmp(&a->each[i].status, &b->each[i].status, sizeof(struct status)) != 0)
			return false;
	return a->count == b->count;
}

static bool stamps_hold(const struct stamps *stamps)
{
	for (size_t i = 0; i < stamps->count; i++) {
		const struct status status = read_status(stamps->each[i].path);

		if (memcmp(&status, &stamps->each[i].status, sizeof(status)) != 0)
			return false;
	}
	return true;
}

static int64_t settling_time(const struct stamps *stamps)
{
	for (size_t i = 0; i < stamps->count; i++)
		if (!stamps->each[i].status.changed.tv_nsec)
			return COARSE_SETTLING_TIME;
	return FINE_SETTLING_TIME;
}

static struct notifier *notify_if_on_fuse(const struct stamps *stamps)
{
	struct notifier *notifier;
	bool is_on_fuse = false;
	struct statfs system;

	for (size_t i = 0; i < stamps->count && !is_on_fuse; i++)
		is_on_fuse = !statfs(stamps->each[i].path, &system) &&
			     system.f_type == FUSE_SUPER_MAGIC;
	notifier = is_on_fuse ? notifier_create() : NULL;
	for (size_t i = 0; notifier && i < stamps->count; i++) {
		if (!notifier_add(notifier, stamps->each[i].path)) {
			notifier_free(notifier);
			return NULL;
		}
	}
	return notifier;
}

static bool stays_settled(struct watch *watch)
{
	if (watch->notifier) {
		if (!notifier_take_events(watch->notifier) && deadline_after(0) < watch->check_at)
			return true;
		watch->check_at = deadline_after(FUSE_CHECK_INTERVAL);
	}
	return stamps_hold(&watch->stamps);
}

static bool examine(struct watch *watch)
{
	const int64_t start = deadline_after(0);
	struct stamps stamps = { 0 };
	const bool is_unchanged = examine_inputs(watch, &stamps);

	if (is_unchanged && are_same_stamps(&stamps, &watch->stamps)) {
		watch->is_settled = start >= watch->settles_at;
	} else {
		watch->is_settled = false;
		watch->settles_at = deadline_after(settling_time(&stamps));
	}
	free_stamps(&watch->stamps);
	watch->stamps = stamps;
	notifier_free(watch->notifier);
	watch->notifier = watch->is_settled ? notify_if_on_fuse(&stamps) : NULL;
	/* The next call checks the stamps, for a change that came before the notifier. */
	watch->check_at = 0;
	return is_unchanged;
}

bool watch_is_unchanged(struct watch *watch)
{
	return (watch->is_settled && stays_settled(watch)) || examine(watch);
}

int watch_create(const char *inputs, size_t size, struct watch **watch)
{
	*watch = calloc(1, sizeof(**watch) + size + 1);
	if (!*watch)
		return fail_memory();
	(*watch)->size = size;
	memcpy((*watch)->inputs, inputs, size);
	return 0;
}

void watch_free(struct watch *watch)
{
	if (!watch)
		return;
	free_stamps(&watch->stamps);
	notifier_free(watch->notifier);
	free(watch);
}
