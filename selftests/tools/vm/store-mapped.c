// SPDX-License-Identifier: MIT
/*
 * Usage: store-mapped FILE [stay]
 *
 * Fills the file with 'x' through a shared mapping, and then exits or stays, with no msync().
 */
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const int fd = open(argv[1], O_RDWR);
	const off_t size = lseek(fd, 0, SEEK_END);
	char *map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	g_assert_true(map != MAP_FAILED);
	close(fd);
	memset(map, 'x', size);
	dprintf(STDOUT_FILENO, "stored\n");
	if (argc > 2)
		pause();
	return EXIT_SUCCESS;
}
