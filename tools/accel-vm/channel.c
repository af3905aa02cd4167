// SPDX-License-Identifier: MIT
#include "channel.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* With its header, a chunk is the most that the guest's driver takes in one write. */
enum {
	CHUNK_SIZE = 32768 - sizeof(struct message)
};

bool read_all(int fd, void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = read(fd, (char *)data + done, size - done);

		if (count <= 0)
			return false;
		done += count;
	}
	return true;
}

bool write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = write(fd, (const char *)data + done, size - done);

		if (count >= 0)
			done += count;
		else if (errno == EAGAIN) /* the caller's streams may be non-blocking */
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else
			return false;
	}
	return true;
}

bool message_send(int port, enum message_type type, uint32_t value)
{
	struct message message = { .type = type, .value = value };

	return write_all(port, &message, sizeof(message));
}

bool message_receive(int port, struct message *message)
{
	return read_all(port, message, sizeof(*message));
}

void stream_send(int port, int fd)
{
	struct pollfd fds[] = { { .fd = port, .events = POLLIN }, { .fd = fd, .events = POLLIN } };
	struct {
		struct message header;
		char data[CHUNK_SIZE];
	} chunk;

	if (!message_receive(port, &chunk.header))
		return;

	/* After MESSAGE_READY, a receiver can send only MESSAGE_CLOSED. */
	while (poll(fds, 2, -1) > 0 && !fds[0].revents) {
		ssize_t count = read(fd, chunk.data, sizeof(chunk.data));

		if (count < 0 && errno == EAGAIN)
			continue;
		if (count <= 0)
			break;
		chunk.header = (struct message){ .type = MESSAGE_DATA, .value = count };
		if (!write_all(port, &chunk, sizeof(chunk.header) + count))
			return;
	}
	message_send(port, MESSAGE_END, 0);
}

int stream_receive(int port, int fd)
{
	struct message message;
	char data[CHUNK_SIZE];
	int error = 0;

	message_send(port, MESSAGE_READY, 0);
	while (message_receive(port, &message) && message.type == MESSAGE_DATA &&
	       message.value <= sizeof(data) && read_all(port, data, message.value)) {
		if (!error && !write_all(fd, data, message.value)) {
			error = errno;
			message_send(port, MESSAGE_CLOSED, 0);
		}
	}
	return error;
}
