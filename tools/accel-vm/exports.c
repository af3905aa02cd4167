// SPDX-License-Identifier: MIT
/* Chooses the host's directories that the guest mounts, and which of them it may write. */
#include "common/cache_path.h"
#include "files.h"

/* Each share costs a process and a PCI function. Temporary directories are not counted. */
enum {
	MAX_SHARES = 20
};

bool path_is_within(const char *path, const char *directory)
{
	size_t length = g_str_equal(directory, "/") ? 0 : strlen(directory);

	return !strncmp(path, directory, length) && (!path[length] || path[length] == '/');
}

/* The guest mounts its own file systems here, over whatever an export has. */
static bool is_hidden_by_guest(const char *path, const char *export)
{
	static const char *const own[] = { "/dev", "/proc", "/sys" };

	for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
		if (path_is_within(path, own[i]) && !path_is_within(export, own[i]))
			return true;
	return false;
}

bool exports_can_write(const struct exports *exports, const char *path)
{
	for (unsigned int i = exports->read_only; i < exports->paths->len; i++) {
		const char *export = exports->paths->pdata[i];

		if (path_is_within(path, export) && !is_hidden_by_guest(path, export))
			return true;
	}
	return false;
}

bool exports_hide(const struct exports *exports, const char *path)
{
	/* The last two are in the overlay that guest/mounts.c lays over /lib. */
	return (is_hidden_by_guest(path, "/") && !exports_can_write(exports, path)) ||
	       path_is_within(path, "/usr/lib/modules") ||
	       path_is_within(path, "/usr/lib/modprobe.d");
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_share(GPtrArray *shares, const char *path)
{
	g_autofree char *real = real_directory(path);

	if (!real)
		fail_errno("cannot share '%s' with the guest", path);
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
		fail("at most %d directories can be writable, not %u", MAX_SHARES, shares->len);
	for (size_t i = 0; i < G_N_ELEMENTS(temporary); i++)
		if (temporary[i] && g_file_test(temporary[i], G_FILE_TEST_IS_DIR))
			add_share(shares, temporary[i]);
	g_ptr_array_sort(shares, compare_paths);
	return shares;
}

void exports_init(struct exports *exports, const struct options *options)
{
	g_autoptr(GPtrArray) shares = NULL;

	exports->directory = real_directory(".");
	if (!exports->directory)
		fail_errno("cannot find the current directory");
	shares = list_shares(exports->directory, options);

	exports->paths = g_ptr_array_new();
	if (!g_str_equal(shares->pdata[0], "/")) {
		g_ptr_array_add(exports->paths, "/");
		g_ptr_array_add(exports->paths, SYSTEM_DIRECTORY);
	}
	exports->read_only = exports->paths->len;
	/* A nested share gets no mount of its own: rename() and link() cannot cross mounts. */
	for (unsigned int i = 0; i < shares->len; i++)
		if (!exports_can_write(exports, shares->pdata[i]))
			g_ptr_array_add(exports->paths, g_strdup(shares->pdata[i]));
}
