// SPDX-License-Identifier: MIT
/* The sockets on which QEMU and virtiofsd listen. Whoever connects gets the caller's rights. */
#include <errno.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "../cleanup.h"
#include "machine.h"

/* A live stream socket refuses a datagram socket with EPROTOTYPE, unseen by its owner. */
static bool is_stale_socket(const struct sockaddr_un *address)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct stat file;
	bool dead = fd >= 0 && !lstat(address->sun_path, &file) && S_ISSOCK(file.st_mode) &&
		    connect(fd, (const struct sockaddr *)address, sizeof(*address)) &&
		    errno == ECONNREFUSED;

	close(fd);
	return dead;
}

/* Only the caller's user can connect. "origin" is the option or variable that gave the path. */
int listen_unix(const char *origin, const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (!*path ||
	    g_strlcpy(address.sun_path, path, sizeof(address.sun_path)) >= sizeof(address.sun_path))
		fail("%s takes a path of 1 to %zu bytes, not '%s'", origin,
		     sizeof(address.sun_path) - 1, path);
	if (is_stale_socket(&address))
		unlink(path);
	if (fd < 0 || fchmod(fd, S_IRUSR | S_IWUSR) ||
	    bind(fd, (struct sockaddr *)&address, sizeof(address)) || listen(fd, 1))
		fail("cannot create the socket %s for %s: %s", path, origin,
		     strerror(errno == EADDRINUSE ? EEXIST : errno));
	cleanup_add(path);
	return fd;
}

static int listen_loopback(const char *origin, const char *number)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	guint64 port;

	if (!g_ascii_string_to_unsigned(number, 10, 1, UINT16_MAX, &port, NULL))
		fail("%s takes a port from 1 to %d or a path, not '%s'", origin, UINT16_MAX,
		     number);
	address.sin_port = htons(port);
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, (struct sockaddr *)&address, sizeof(address)) || listen(fd, 1))
		fail_errno("cannot listen on 127.0.0.1:%s for %s", number, origin);
	return fd;
}

int connect_unix(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	g_strlcpy(address.sun_path, path, sizeof(address.sun_path));
	if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)))
		fail_errno("cannot connect to %s", path);
	return fd;
}

/*
 * Makes a listener whose one pending connection is the client's. The address is abstract, so
 * another process could connect first; but the backlog is one, so connect() would then fail here.
 */
void connect_to_listener(int *listener, int *client)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(address);

	*listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	*client = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (*listener < 0 || *client < 0 ||
	    bind(*listener, (struct sockaddr *)&address, sizeof(address.sun_family)) ||
	    getsockname(*listener, (struct sockaddr *)&address, &size) || listen(*listener, 0) ||
	    connect(*client, (struct sockaddr *)&address, size))
		fail_errno("cannot create a socket");
}

/* The place is a decimal TCP port, or else a path. */
int listen_at(const char *origin, const char *place)
{
	return place[strspn(place, "0123456789")] ? listen_unix(origin, place) :
						    listen_loopback(origin, place);
}
