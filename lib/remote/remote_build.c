// SPDX-License-Identifier: MIT
#include "remote_build.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

bool remote_build_is_offered(void)
{
	struct rlimit file_size;

	/* The host would not hold the build to a limit. */
	return !access(RVACCEL_BUILD_SOCKET, W_OK) && !getrlimit(RLIMIT_FSIZE, &file_size) &&
	       file_size.rlim_cur == RLIM_INFINITY;
}

/* Returns the strings' size with their NULs, and copies them unless the target is NULL. */
static size_t pack_strings(char *target, const char *const *strings)
{
	size_t size = 0;

	for (; strings && *strings; strings++) {
		if (target)
			strcpy(target + size, *strings);
		size += strlen(*strings) + 1;
	}
	return size;
}

static bool send_all(int fd, const char *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		const ssize_t count =
			TEMP_FAILURE_RETRY(send(fd, bytes + done, size - done, MSG_NOSIGNAL));

		if (count < 0)
			return false;
		done += count;
	}
	return true;
}

static bool receive_all(int fd, void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		const ssize_t count =
			TEMP_FAILURE_RETRY(read(fd, (char *)bytes + done, size - done));

		if (count <= 0)
			return false;
		done += count;
	}
	return true;
}

static bool send_request(int fd, const char *const *command, const void *input, size_t input_size,
			 uint32_t flags)
{
	char directory[PATH_MAX];
	const char *const *const lists[] = {
		[RVACCEL_BUILD_DIRECTORY] = (const char *const[]){ directory, NULL },
		[RVACCEL_BUILD_ARGUMENTS] = command,
		[RVACCEL_BUILD_ENVIRONMENT] = (const char *const *)environ,
	};
	struct rvaccel_build_request header = { flags, { [RVACCEL_BUILD_STDIN] = input_size } };
	size_t size = sizeof(header);
	char *bytes;
	bool sent;

	if (!getcwd(directory, sizeof(directory)))
		return false;
	for (int part = 0; part < RVACCEL_BUILD_STDIN; part++)
		size += pack_strings(NULL, lists[part]);
	bytes = size + input_size <= RVACCEL_BUILD_MAX_MESSAGE ? malloc(size) : NULL;
	if (!bytes)
		return false;

	size = sizeof(header);
	for (int part = 0; part < RVACCEL_BUILD_STDIN; part++) {
		header.sizes[part] = pack_strings(bytes + size, lists[part]);
		size += header.sizes[part];
	}
	memcpy(bytes, &header, sizeof(header));
	sent = send_all(fd, bytes, size) && send_all(fd, input, input_size);
	free(bytes);
	return sent && !shutdown(fd, SHUT_WR);
}

static bool receive_reply(int fd, struct remote_reply *reply)
{
	struct rvaccel_build_reply header;
	size_t size = 0;

	if (!receive_all(fd, &header, sizeof(header)))
		return false;
	for (int part = 0; part < RVACCEL_BUILD_REPLY_PARTS; part++)
		size += header.sizes[part];
	reply->bytes = malloc(size + 1);
	if (!reply->bytes || !receive_all(fd, reply->bytes, size)) {
		free(reply->bytes);
		return false;
	}

	reply->exit_status = (int)header.exit_status;
	size = 0;
	for (int part = 0; part < RVACCEL_BUILD_REPLY_PARTS; part++) {
		reply->parts[part] = (struct iovec){ reply->bytes + size, header.sizes[part] };
		size += header.sizes[part];
	}
	return true;
}

bool remote_build(const char *const *command, const void *input, size_t input_size, uint32_t flags,
		  struct remote_reply *reply)
{
	static const struct sockaddr_un address = { AF_UNIX, RVACCEL_BUILD_SOCKET };
	const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	bool done;

	if (fd < 0)
		return false;
	done = !TEMP_FAILURE_RETRY(
		       connect(fd, (const struct sockaddr *)&address, sizeof(address))) &&
	       send_request(fd, command, input, input_size, flags) && receive_reply(fd, reply);
	close(fd);
	return done;
}
