// SPDX-License-Identifier: MIT
/*
 * Usage: follow-appends read|map FILE SIZE
 *
 * Follows a growing file from two processes, as fast as they can, until it has SIZE bytes. It fails
 * if a read gets a NUL, or if a mapping ends before the size that fstat() gave.
 */
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void follow_by_reading(int fd, off_t size)
{
	char bytes[4096];

	for (ssize_t total = 0, count; total < size; total += count) {
		count = pread(fd, bytes, sizeof(bytes), total);
		g_assert_cmpint(count, >=, 0);
		g_assert_null(memchr(bytes, 0, count));
	}
}

static void follow_by_mapping(int fd, off_t size)
{
	const volatile char *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
	struct stat file = {};

	g_assert_true(bytes != MAP_FAILED);
	while (file.st_size < size) {
		g_assert_no_errno(fstat(fd, &file));
		if (file.st_size)
			(void)bytes[file.st_size - 1];
	}
}

int main(int argc, char **argv)
{
	const int fd = open(argv[2], O_RDWR | O_CREAT, 0666);
	const pid_t child = fork();
	int status = 0;

	g_assert_true(argc == 4 && fd >= 0 && child >= 0);
	if (child) {
		puts("ready");
		fflush(stdout);
	}
	if (g_str_equal(argv[1], "read"))
		follow_by_reading(fd, atol(argv[3]));
	else
		follow_by_mapping(fd, atol(argv[3]));
	return child && (wait(&status) < 0 || status);
}
