// SPDX-License-Identifier: MIT
/* Failing, and other helpers for every part of init. */
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/reboot.h>
#include <termios.h>
#include <unistd.h>

#include "init.h"

void fail(int errnum, const char *format, ...)
{
	char message[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	dprintf(STDERR_FILENO, "\n" FAILURE_PREFIX "%s%s%s\n", message, errnum ? ": " : "",
		errnum ? strerror(errnum) : "");
	tcdrain(STDERR_FILENO);
	reboot(RB_AUTOBOOT);
	_exit(EXIT_OWN_FAILURE);
}

char *format_text(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	check(vasprintf(&text, format, args), "out of memory");
	va_end(args);
	return text;
}

void write_setting(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0 || !write_all(fd, value, strlen(value)))
		fail(errno, "cannot set %s", path);
	close(fd);
}

char *read_to_end(int fd, size_t limit, size_t *size)
{
	size_t capacity = 0;
	char *bytes = NULL;
	ssize_t count;

	*size = 0;
	do {
		if (*size == capacity) {
			char *larger;

			capacity = capacity ? 2 * capacity : 2 * (size_t)BUFSIZ;
			larger = realloc(bytes, capacity + 1);
			if (!larger)
				break;
			bytes = larger;
		}
		count = read(fd, bytes + *size, capacity - *size);
		if (!count) {
			bytes[*size] = 0;
			return bytes;
		}
	} while (count > 0 && (*size += count) <= limit);
	free(bytes);
	return NULL;
}

void start_thread(void *(*function)(void *), void *data)
{
	pthread_t thread;
	int error = pthread_create(&thread, NULL, function, data);

	if (error)
		fail(error, "cannot start a thread");
}
