// SPDX-License-Identifier: MIT
#include "connection.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.h"

#define INTERRUPT '\003'
/* A serial port gives no sign that its other end has been connected. */
#define RETRY_US 50000

static bool set_option(int fd, int level, int option)
{
	return !setsockopt(fd, level, option, &(int){ 1 }, sizeof(int));
}

static bool listen_at(int fd, const void *address, socklen_t size)
{
	return !bind(fd, address, size) && !listen(fd, SOMAXCONN);
}

static int listen_on_port(struct connection *connection, const char *digits)
{
	const unsigned long port = strtoul(digits, NULL, 10);
	const struct sockaddr_in address = { .sin_family = AF_INET,
					     .sin_port = htons(port),
					     .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };

	if (!port || port > UINT16_MAX)
		return fail(EINVAL, "ACCEL_GDB is %s, but ports are from 1 to %d", digits,
			    UINT16_MAX);
	connection->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (connection->listener < 0 ||
	    !set_option(connection->listener, SOL_SOCKET, SO_REUSEADDR) ||
	    !set_option(connection->listener, IPPROTO_TCP, TCP_NODELAY) ||
	    !listen_at(connection->listener, &address, sizeof(address)))
		return fail_errno("ACCEL_GDB: cannot listen on port %lu", port);
	return 0;
}

/*
 * A program that crashed leaves its socket behind. To a datagram socket, that gives ECONNREFUSED,
 * while a live listener gives EPROTOTYPE and sees no connection.
 */
static bool is_abandoned(const struct sockaddr_un *address)
{
	const int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	const bool refused = fd >= 0 &&
			     connect(fd, (const struct sockaddr *)address, sizeof(*address)) &&
			     errno == ECONNREFUSED;

	if (fd >= 0)
		close(fd);
	return refused;
}

static int listen_at_path(struct connection *connection, const char *path, mode_t existing)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	if (strlen(path) >= sizeof(address.sun_path))
		return fail(ENAMETOOLONG,
			    "ACCEL_GDB: a socket's path has at most %zu bytes, unlike %s",
			    sizeof(address.sun_path) - 1, path);
	if (existing && !S_ISSOCK(existing))
		return fail(EEXIST, "ACCEL_GDB: %s exists, and is not a socket", path);
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	if (existing && is_abandoned(&address))
		unlink(path);

	connection->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (connection->listener < 0 || fchmod(connection->listener, S_IRUSR | S_IWUSR) ||
	    !listen_at(connection->listener, &address, sizeof(address)))
		return fail_errno("ACCEL_GDB: cannot listen at %s", path);
	/* The program may change its directory. */
	connection->path = realpath(path, NULL);
	return 0;
}

int connection_listen(struct connection *connection, const char *place)
{
	const bool is_number = !place[strspn(place, "0123456789")];
	struct stat status;
	int ret;

	*connection = (struct connection){ .listener = -1 };
	if (is_number || stat(place, &status))
		status.st_mode = 0;
	if (S_ISCHR(status.st_mode)) {
		connection->is_port = true;
		connection->listener = open(place, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
		return connection->listener < 0 ? fail_errno("ACCEL_GDB: cannot open %s", place) :
						  0;
	}
	ret = is_number ? listen_on_port(connection, place) :
			  listen_at_path(connection, place, status.st_mode);
	if (ret)
		connection_unlisten(connection);
	return ret;
}

void connection_remove_socket(const struct connection *connection)
{
	if (connection->path)
		unlink(connection->path);
}

void connection_unlisten(struct connection *connection)
{
	connection_remove_socket(connection);
	free(connection->path);
	if (connection->listener >= 0)
		close(connection->listener);
}

static int take_connection(const struct connection *connection)
{
	struct pollfd port = { .fd = connection->listener, .events = POLLIN };

	if (!connection->is_port)
		return accept4(connection->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	return poll(&port, 1, -1) == 1 && port.revents == POLLIN ? connection->listener : -1;
}

void connection_accept(struct connection *connection)
{
	while ((connection->fd = take_connection(connection)) < 0)
		usleep(RETRY_US);
	connection->acknowledges = true;
	connection->next = connection->end = 0;
}

void connection_close(struct connection *connection)
{
	if (connection->is_port)
		usleep(RETRY_US);
	else
		close(connection->fd);
}

static bool write_all(const struct connection *connection, const char *bytes, size_t size)
{
	while (size) {
		struct pollfd ready = { .fd = connection->fd, .events = POLLOUT };
		ssize_t written;

		if (poll(&ready, 1, -1) != 1 || ready.revents != POLLOUT)
			return false;
		/* This thread blocks SIGPIPE. */
		written = write(connection->fd, bytes, size);
		if (written < 0 && errno != EAGAIN)
			return false;
		if (written > 0) {
			bytes += written;
			size -= written;
		}
	}
	return true;
}

static uint8_t checksum(const struct packet *packet)
{
	uint8_t sum = 0;

	for (size_t i = 0; i < packet->length; i++)
		sum += packet->text[i];
	return sum;
}

void connection_send(struct connection *connection, const struct packet *packet)
{
	char framed[sizeof("$#00") + PACKET_SIZE] = "$";
	char *end = mempcpy(framed + 1, packet->text, packet->length);

	end += snprintf(end, sizeof("#00"), "#%02x", checksum(packet));
	write_all(connection, framed, end - framed);
}

/* Returns CONNECTION_PACKET if there is a byte. */
static enum connection_event next_byte(struct connection *connection, char *byte, int timeout_ms)
{
	while (connection->next == connection->end) {
		struct pollfd ready = { .fd = connection->fd, .events = POLLIN };
		ssize_t count;

		if (!poll(&ready, 1, timeout_ms))
			return CONNECTION_NOTHING;
		count = read(connection->fd, connection->received, sizeof(connection->received));
		if (!count || (count < 0 && errno != EAGAIN))
			return CONNECTION_CLOSED;
		connection->next = 0;
		connection->end = count < 0 ? 0 : count;
	}
	*byte = connection->received[connection->next++];
	return CONNECTION_PACKET;
}

/* After its '$'. One that is too long or damaged is dropped. */
static enum connection_event receive_rest(struct connection *connection, struct packet *packet)
{
	char byte, digits[3] = "";
	const char *text = digits;
	bool is_whole = true;
	uint8_t sum;

	packet->length = 0;
	for (;;) {
		if (next_byte(connection, &byte, -1) != CONNECTION_PACKET)
			return CONNECTION_CLOSED;
		if (byte == '#')
			break;
		if (packet->length < PACKET_SIZE)
			packet->text[packet->length++] = byte;
		else
			is_whole = false;
	}
	packet->text[packet->length] = '\0';
	if (next_byte(connection, &digits[0], -1) != CONNECTION_PACKET ||
	    next_byte(connection, &digits[1], -1) != CONNECTION_PACKET)
		return CONNECTION_CLOSED;

	is_whole = is_whole && scan_bytes(&text, &sum, 1) && sum == checksum(packet);
	if (connection->acknowledges)
		write_all(connection, is_whole ? "+" : "-", 1);
	return is_whole ? CONNECTION_PACKET : CONNECTION_NOTHING;
}

enum connection_event connection_receive(struct connection *connection, struct packet *packet,
					 int timeout_ms)
{
	char byte;
	const enum connection_event event = next_byte(connection, &byte, timeout_ms);

	if (event != CONNECTION_PACKET)
		return event;
	if (byte == '$')
		return receive_rest(connection, packet);
	/* The connection is reliable, so acknowledgements are ignored. */
	return byte == INTERRUPT ? CONNECTION_INTERRUPT : CONNECTION_NOTHING;
}
