// SPDX-License-Identifier: MIT
#include "link.h"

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

static int listen_on_port(struct link *link, const char *digits)
{
	const unsigned long port = strtoul(digits, NULL, 10);
	const struct sockaddr_in address = { .sin_family = AF_INET,
					     .sin_port = htons(port),
					     .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };

	if (!port || port > UINT16_MAX)
		return fail(EINVAL, "ACCEL_GDB is %s, but ports are from 1 to %d", digits,
			    UINT16_MAX);
	link->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (link->listener < 0 || !set_option(link->listener, SOL_SOCKET, SO_REUSEADDR) ||
	    !set_option(link->listener, IPPROTO_TCP, TCP_NODELAY) ||
	    !listen_at(link->listener, &address, sizeof(address)))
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

static int listen_at_path(struct link *link, const char *path, mode_t existing)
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

	link->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (link->listener < 0 || fchmod(link->listener, S_IRUSR | S_IWUSR) ||
	    !listen_at(link->listener, &address, sizeof(address)))
		return fail_errno("ACCEL_GDB: cannot listen at %s", path);
	/* The program may change its directory. */
	link->path = realpath(path, NULL);
	return 0;
}

int link_listen(struct link *link, const char *place)
{
	const bool is_number = !place[strspn(place, "0123456789")];
	struct stat status;
	int ret;

	*link = (struct link){ .listener = -1 };
	if (is_number || stat(place, &status))
		status.st_mode = 0;
	if (S_ISCHR(status.st_mode)) {
		link->is_port = true;
		link->listener = open(place, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
		return link->listener < 0 ? fail_errno("ACCEL_GDB: cannot open %s", place) : 0;
	}
	ret = is_number ? listen_on_port(link, place) : listen_at_path(link, place, status.st_mode);
	if (ret)
		link_unlisten(link);
	return ret;
}

void link_remove_socket(const struct link *link)
{
	if (link->path)
		unlink(link->path);
}

void link_unlisten(struct link *link)
{
	link_remove_socket(link);
	free(link->path);
	if (link->listener >= 0)
		close(link->listener);
}

static int connection(const struct link *link)
{
	struct pollfd port = { .fd = link->listener, .events = POLLIN };

	if (!link->is_port)
		return accept4(link->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	return poll(&port, 1, -1) == 1 && port.revents == POLLIN ? link->listener : -1;
}

void link_accept(struct link *link)
{
	while ((link->fd = connection(link)) < 0)
		usleep(RETRY_US);
	link->acknowledges = true;
	link->next = link->end = 0;
}

void link_close(struct link *link)
{
	if (link->is_port)
		usleep(RETRY_US);
	else
		close(link->fd);
}

static bool write_all(const struct link *link, const char *bytes, size_t size)
{
	while (size) {
		struct pollfd ready = { .fd = link->fd, .events = POLLOUT };
		ssize_t written;

		if (poll(&ready, 1, -1) != 1 || ready.revents != POLLOUT)
			return false;
		/* This thread blocks SIGPIPE. */
		written = write(link->fd, bytes, size);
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

void link_send(struct link *link, const struct packet *packet)
{
	char framed[sizeof("$#00") + PACKET_SIZE] = "$";
	char *end = mempcpy(framed + 1, packet->text, packet->length);

	end += snprintf(end, sizeof("#00"), "#%02x", checksum(packet));
	write_all(link, framed, end - framed);
}

/* Returns LINK_PACKET if there is a byte. */
static enum link_event next_byte(struct link *link, char *byte, int timeout_ms)
{
	while (link->next == link->end) {
		struct pollfd ready = { .fd = link->fd, .events = POLLIN };
		ssize_t count;

		if (!poll(&ready, 1, timeout_ms))
			return LINK_NOTHING;
		count = read(link->fd, link->received, sizeof(link->received));
		if (!count || (count < 0 && errno != EAGAIN))
			return LINK_CLOSED;
		link->next = 0;
		link->end = count < 0 ? 0 : count;
	}
	*byte = link->received[link->next++];
	return LINK_PACKET;
}

/* After its '$'. One that is too long or damaged is dropped. */
static enum link_event receive_rest(struct link *link, struct packet *packet)
{
	char byte, digits[3] = "";
	const char *text = digits;
	bool is_whole = true;
	uint8_t sum;

	packet->length = 0;
	for (;;) {
		if (next_byte(link, &byte, -1) != LINK_PACKET)
			return LINK_CLOSED;
		if (byte == '#')
			break;
		if (packet->length < PACKET_SIZE)
			packet->text[packet->length++] = byte;
		else
			is_whole = false;
	}
	packet->text[packet->length] = '\0';
	if (next_byte(link, &digits[0], -1) != LINK_PACKET ||
	    next_byte(link, &digits[1], -1) != LINK_PACKET)
		return LINK_CLOSED;

	is_whole = is_whole && scan_bytes(&text, &sum, 1) && sum == checksum(packet);
	if (link->acknowledges)
		write_all(link, is_whole ? "+" : "-", 1);
	return is_whole ? LINK_PACKET : LINK_NOTHING;
}

enum link_event link_receive(struct link *link, struct packet *packet, int timeout_ms)
{
	char byte;
	const enum link_event event = next_byte(link, &byte, timeout_ms);

	if (event != LINK_PACKET)
		return event;
	if (byte == '$')
		return receive_rest(link, packet);
	/* The connection is reliable, so acknowledgements are ignored. */
	return byte == INTERRUPT ? LINK_INTERRUPT : LINK_NOTHING;
}
