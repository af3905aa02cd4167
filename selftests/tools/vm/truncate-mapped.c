// SPDX-License-Identifier: MIT
/* Opens a file with O_TRUNC while it has dirty mapped pages, which a reader keeps flushing. */
#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	SIZE = 64 * 4096,
	ROUNDS = 200
};

static void *keep_opening(void *unused)
{
	for (;;)
		close(open("file", O_RDONLY));
	return NULL;
}

int main(void)
{
	const int fd = open("file", O_RDWR | O_CREAT, 0666);
	char *map = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	g_assert_true(map != MAP_FAILED);
	g_thread_new("reader", keep_opening, NULL);
	for (int round = 0; round < ROUNDS; round++) {
		g_assert_no_errno(ftruncate(fd, SIZE));
		memset(map, 'x', SIZE);
		g_assert_no_errno(close(open("file", O_WRONLY | O_TRUNC)));
		g_assert_cmpint(lseek(fd, 0, SEEK_END), ==, 0);
	}
	return EXIT_SUCCESS;
}
