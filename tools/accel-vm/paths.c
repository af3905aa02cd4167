// SPDX-License-Identifier: MIT
/* Where things are on the host, and which of them the guest may write. */
#include <errno.h>

#include "../common/cache_path.h"
#include "accel-vm.h"

/* Each takes a process, and a function on the guest's PCI bus. Temporary directories are extra. */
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

/* The guest mounts its own file systems here, over whatever an export has. */
static bool is_hidden_by_guest(const char *path, const char *export)
{
	static const char *const own[] = { "/dev", "/proc", "/sys" };

	for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
		if (is_within(path, own[i]) && !is_within(export, own[i]))
			return true;
	return false;
}

static bool is_writable(const struct view *view, const char *path)
{
	for (unsigned int i = view->read_only; i < view->exports->len; i++) {
		const char *export = view->exports->pdata[i];

		if (is_within(path, export) && !is_hidden_by_guest(path, export))
			return true;
	}
	return false;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_share(GPtrArray *shares, const char *path)
{
	g_autofree char *real = real_directory(path);

	if (!real)
		fail(errno, "cannot share '%s' with the guest", path);
	if (!g_ptr_array_find_with_equal_func(shares, real, g_str_equal, NULL))
		g_ptr_array_add(shares, g_steal_pointer(&real));
}

/* Returns the real paths of the directories that the guest may write, parents first. */
static GPtrArray *list_shares(const char *directory, const struct options *options)
{
	const char *temporary[] = { "/tmp", "/var/tmp", getenv("TMPDIR") };
	g_autofree char *kernel_cache = cache_directory(CACHE_KERNELS);
	GPtrArray *shares = g_ptr_array_new_with_free_func(g_free);

	add_share(shares, directory);
	add_share(shares, kernel_cache);
	for (unsigned int i = 0; i < options->writable->len; i++)
		add_share(shares, options->writable->pdata[i]);
	if (shares->len > MAX_SHARES)
		fail(0, "at most %d directories can be writable, not %u", MAX_SHARES, shares->len);
	for (size_t i = 0; i < G_N_ELEMENTS(temporary); i++)
		if (temporary[i] && g_file_test(temporary[i], G_FILE_TEST_IS_DIR))
			add_share(shares, temporary[i]);
	g_ptr_array_sort(shares, compare_paths);
	return shares;
}

void view_init(struct view *view, const struct options *options)
{
	g_autoptr(GPtrArray) shares = NULL;

	view->directory = real_directory(".");
	if (!view->directory)
		fail(errno, "cannot find the current directory");
	shares = list_shares(view->directory, options);

	view->exports = g_ptr_array_new();
	if (!g_str_equal(shares->pdata[0], "/")) {
		g_ptr_array_add(view->exports, "/");
		g_ptr_array_add(view->exports, SYSTEM_DIRECTORY);
	}
	view->read_only = view->exports->len;
	/* A share within another gets no mount of its own, which rename() and link() could not cross. */
	for (unsigned int i = 0; i < shares->len; i++)
		if (!is_writable(view, shares->pdata[i]))
			g_ptr_array_add(view->exports, g_strdup(shares->pdata[i]));
}
