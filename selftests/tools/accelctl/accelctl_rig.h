/* SPDX-License-Identifier: MIT */
/* What accelctl's tests share. */
#ifndef SELFTESTS_ACCELCTL_RIG_H
#define SELFTESTS_ACCELCTL_RIG_H

#include <fcntl.h>
#include <kselftest_harness.h>
#include <sched.h>
#include <sys/mount.h>

#include "process.h"
#include "pretend.h"

/* The Python expression must hold for one of the lines, which it calls `it`. */
#define EXPECT_JSON(text, expression) EXPECT_EQ(0, find_json(text, expression))

static inline int find_json(const char *text, const char *expression)
{
	const struct result result =
		process_run_with_input(ARGV(FIND_JSON, expression), text, strlen(text));

	fputs(result.err, stderr);
	return result.status;
}

/* Mounts an empty directory over the path, for this case alone. */
static inline void hide_directory(const char *path)
{
	g_assert_no_errno(unshare(CLONE_NEWNS));
	g_assert_no_errno(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	g_assert_no_errno(mount("none", path, "tmpfs", 0, "mode=755"));
}

static inline char *pci_address(unsigned int node)
{
	return g_path_get_basename(realpath(FORMAT("/sys/class/accel/accel%u/device", node), NULL));
}

#endif
