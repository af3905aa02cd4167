// SPDX-License-Identifier: MIT
/* Where things are on the host, and which of them the guest may write. */
#include <errno.h>

#include "../cache_path.h"
#include "accel-vm.h"

/* Each takes a slot on the guest's PCI bus. */
enum {
	MAX_SHARES = 20
};

/* Returns a directory in the cache, which it creates. */
char *cache_directory(const char *name)
{
	char *path = cache_entry_path(name);

	if (g_mkdir_with_parents(path, 0777))
		fail(errno, "cannot create %s (ACCEL_CACHE_DIR sets the cache's place)", path);
	return path;
}

char *real_part_path(const char *directory, const char *name)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);
	char *real = realpath(path, NULL);

	if (!real)
		fail(errno, "the build or installation is incomplete: %s", path);
	return real;
}

/* Returns the real path of a file that is built or installed beside accel-vm. */
char *part_path(const char *name)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *directory = g_path_get_dirname(self);
	g_autofree char *parts = g_build_filename(directory, PARTS_DIRECTORY, NULL);

	return real_part_path(parts, name);
}

char *real_directory(const char *path)
{
	g_autofree char *inside = g_strconcat(path, *path ? "/" : "", NULL);

	return realpath(inside, NULL);
}

static bool is_within(const char *path, const char *directory)
{
	size_t length = g_str_equal(directory, "/") ? 0 : strlen(directory);

	return !strncmp(path, directory, length) && (!path[length] || path[length] == '/');
}

static bool is_within_any(const char *path, const GPtrArray *directories)
{
	for (unsigned int i = 0; i < directories->len; i++) {
		if (is_within(path, directories->pdata[i]))
			return true;
	}
	return false;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_share(struct view *view, const char *path)
{
	g_autofree char *real = real_directory(path);

	if (!real)
		fail(errno, "cannot share '%s' with the guest", path);
	if (!g_ptr_array_find_with_equal_func(view->shares, real, g_str_equal, NULL))
		g_ptr_array_add(view->shares, g_steal_pointer(&real));
}

static void add_scratch(struct view *view, const char *path)
{
	g_autofree char *real = path ? real_directory(path) : NULL;

	if (real && !is_within_any(real, view->shares) && !is_within_any(real, view->scratch))
		g_ptr_array_add(view->scratch, g_steal_pointer(&real));
}

void view_init(struct view *view, const struct options *options)
{
	g_autofree char *kernel_cache = cache_directory(CACHE_KERNELS);

	view->directory = real_directory(".");
	if (!view->directory)
		fail(errno, "cannot find the current directory");

	view->shares = g_ptr_array_new();
	add_share(view, view->directory);
	add_share(view, kernel_cache);
	for (unsigned int i = 0; i < options->writable->len; i++)
		add_share(view, options->writable->pdata[i]);
	if (view->shares->len > MAX_SHARES)
		fail(0, "at most %d directories can be writable, not %u", MAX_SHARES,
		     view->shares->len);
	g_ptr_array_sort(view->shares, compare_paths);

	view->scratch = g_ptr_array_new();
	add_scratch(view, "/tmp");
	add_scratch(view, "/var/tmp");
	add_scratch(view, getenv("TMPDIR"));
	g_ptr_array_sort(view->scratch, compare_paths);
}

/* libaccel cannot tell that a file which it has written will go with the guest. */
void view_check_trace(const struct view *view)
{
	const char *trace = getenv("ACCEL_TRACE");
	g_autofree char *parent = trace && *trace ? g_path_get_dirname(trace) : NULL;
	g_autofree char *real = parent ? real_directory(parent) : NULL;
	const bool is_scratch = real &&
				(is_within_any(real, view->scratch) || is_within(real, "/dev/shm"));

	if (is_scratch && !is_within_any(real, view->shares))
		error(0, 0, "warning: the trace %s will be lost with the guest; add --rw %s", trace,
		      parent);
}
