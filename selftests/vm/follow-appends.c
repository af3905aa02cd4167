// SPDX-License-Identifier: MIT
/* Appends to a file while a child reads it as fast as it can, and fails if that gets a NUL. */
#include <fcntl.h>
#include <glib.h>
#include <sys/wait.h>
#include <unistd.h>

#define RECORDS 8000
#define RECORD_SIZE 100

static void follow(int fd)
{
	char bytes[4096];

	for (ssize_t total = 0, count; total < RECORDS * RECORD_SIZE; total += count) {
		count = read(fd, bytes, sizeof(bytes));
		g_assert_cmpint(count, >=, 0);
		g_assert_null(memchr(bytes, 0, count));
	}
}

int main(void)
{
	const int appender = open("log", O_WRONLY | O_CREAT | O_APPEND, 0666);
	const int reader = open("log", O_RDONLY);
	g_autofree char *record = g_strnfill(RECORD_SIZE, 'x');
	int status;

	g_assert_true(appender >= 0 && reader >= 0);
	if (!fork()) {
		follow(reader);
		return 0;
	}
	for (int i = 0; i < RECORDS; i++)
		g_assert_cmpint(write(appender, record, RECORD_SIZE), ==, RECORD_SIZE);
	return wait(&status) < 0 || status;
}
