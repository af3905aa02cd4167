// SPDX-License-Identifier: MIT
/* The guest's kernel, and the driver and initramfs that go with it. */
#include "files.h"

static char *directory;

/* Builds what is missing or stale. Progress and the cause of a failure go to stderr. */
static char *assemble(const char *kind, const char *name)
{
	g_autofree char *script = part_path("source/tools/accel-vm/assemble-kernel");
	g_autofree char *guests = cache_directory("guests");
	g_autofree char *real_guests = g_canonicalize_filename(guests, NULL);
	g_autofree char *init = part_path("init");
	const char *argv[] = { script, real_guests, init, kind, name, NULL };
	g_autoptr(GError) problem = NULL;
	char *output;
	int status;

	if (!g_spawn_sync(NULL, (char **)argv, NULL, 0, NULL, NULL, &output, NULL, &status,
			  &problem))
		fail("%s", problem->message);
	if (status)
		fail("cannot prepare the kernel %s", name);
	return g_strchomp(output);
}

static char *assemble_tree(const char *path)
{
	g_autofree char *tree = real_directory(path);

	if (!tree)
		fail_errno("--kernel takes a build tree of Linux or 'newest', not '%s'", path);
	return assemble("tree", tree);
}

void kernel_prepare(const struct options *options)
{
	switch (options->kernel) {
	case KERNEL_STOCK:
		directory = part_path(".");
		break;
	case KERNEL_DEBUG:
		directory = assemble("recipe", "debug-linux");
		break;
	case KERNEL_NEWEST:
		directory = assemble("recipe", "newest-linux");
		break;
	case KERNEL_TREE:
		directory = assemble_tree(options->kernel_tree);
		break;
	}
	if (options->s3 && !kernel_has_part("bzImage"))
		fail("--s3 needs an up-to-date bzImage, which this kernel lacks");
}

bool kernel_has_part(const char *name)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);

	return g_file_test(path, G_FILE_TEST_EXISTS);
}

char *kernel_part_path(const char *name)
{
	return real_part_path(directory, name);
}
