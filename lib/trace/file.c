// SPDX-License-Identifier: MIT
#include "file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

#define EMPTY_ARRAY "[" TRACE_CLOSING
#define LENGTH(literal) ((off_t)sizeof(literal) - 1)
#define CANNOT_WRITE "cannot write the trace to '%s', which ACCEL_TRACE names"

/* Record locks on these bytes coordinate the processes that share the file. */
enum {
	/* Shared by all who have the file open. It goes with the descriptor to a child. */
	PRESENCE_BYTE,
	/* The lock of the one process that is changing the file. */
	WRITER_BYTE,
};

static int set_lock(int fd, int command, off_t byte, short type)
{
	struct flock lock = { .l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1 };

	return TEMP_FAILURE_RETRY(fcntl(fd, command, &lock)) ? -errno : 0;
}

static int write_at(int fd, const char *text, size_t length, off_t offset)
{
	while (length) {
		const ssize_t count = TEMP_FAILURE_RETRY(pwrite(fd, text, length, offset));

		if (count < 0)
			return -errno;
		text += count;
		length -= count;
		offset += count;
	}
	return 0;
}

/* Makes the array end after its first bytes, of which there may be none. */
static int close_array_at(int fd, off_t end)
{
	const char *closing = end ? TRACE_CLOSING : EMPTY_ARRAY;

	return ftruncate(fd, end) ? -errno : write_at(fd, closing, strlen(closing), end);
}

static int join(int fd)
{
	int ret = set_lock(fd, F_SETLKW, WRITER_BYTE, F_WRLCK);

	if (ret)
		return ret;
	if (!set_lock(fd, F_OFD_SETLK, PRESENCE_BYTE, F_WRLCK))
		ret = close_array_at(fd, 0);
	if (!ret)
		ret = set_lock(fd, F_OFD_SETLK, PRESENCE_BYTE, F_RDLCK);
	set_lock(fd, F_SETLK, WRITER_BYTE, F_UNLCK);
	return ret;
}

int trace_file_open(struct trace_file *file, const char *path)
{
	const int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
	struct stat status;
	int ret;

	if (fd < 0)
		return fail_errno(CANNOT_WRITE, path);
	if (fstat(fd, &status) || !S_ISREG(status.st_mode)) {
		close(fd);
		return fail(EINVAL, CANNOT_WRITE ": it is not a regular file", path);
	}
	ret = join(fd);
	if (ret) {
		close(fd);
		return fail_call(ret, CANNOT_WRITE, path);
	}
	*file = (struct trace_file){ fd, status.st_dev, status.st_ino };
	return 0;
}

bool trace_file_is_open(const struct trace_file *file)
{
	struct stat status;

	return file->fd >= 0 && !fstat(file->fd, &status) && status.st_dev == file->device &&
	       status.st_ino == file->inode;
}

/*
 * Where the last whole element ends, or zero. That is just before the closing, unless a process was
 * killed as it wrote.
 */
static off_t find_end(int fd, off_t size)
{
	char tail[4096];

	for (off_t end = size, start; end > LENGTH(EMPTY_ARRAY); end = start + 1) {
		start = MAX(end - (off_t)sizeof(tail), 0);
		if (pread(fd, tail, end - start, start) != end - start)
			return -EIO;
		if (end == size && !memcmp(tail + (end - start) - LENGTH(TRACE_CLOSING),
					   TRACE_CLOSING, LENGTH(TRACE_CLOSING)))
			return size - LENGTH(TRACE_CLOSING);
		for (off_t at = end - LENGTH(TRACE_SEPARATOR); at >= start; at--) {
			if (!memcmp(tail + (at - start), TRACE_SEPARATOR, LENGTH(TRACE_SEPARATOR)))
				return at;
		}
	}
	return 0;
}

static int append_locked(int fd, char *text, size_t length)
{
	struct stat status;
	/* Unlike lseek(), this asks a remote file's server. */
	const off_t end = fstat(fd, &status) ? -errno : find_end(fd, status.st_size);
	int ret;

	if (end < 0)
		return (int)end;
	if (!end)
		text[0] = '[';
	memcpy(text + length, TRACE_CLOSING, LENGTH(TRACE_CLOSING));
	length += LENGTH(TRACE_CLOSING);
	ret = write_at(fd, text, length, end);
	if (ret)
		close_array_at(fd, end);
	else if (end + (off_t)length < status.st_size && ftruncate(fd, end + (off_t)length))
		ret = -errno;
	return ret;
}

int trace_file_append(const struct trace_file *file, char *text, size_t length)
{
	const int fd = file->fd;
	int ret = trace_file_is_open(file) ? set_lock(fd, F_SETLKW, WRITER_BYTE, F_WRLCK) : -EBADF;

	if (ret)
		return ret;
	ret = append_locked(fd, text, length);
	set_lock(fd, F_SETLK, WRITER_BYTE, F_UNLCK);
	return ret;
}
