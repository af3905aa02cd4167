// SPDX-License-Identifier: MIT
/* Finds the virtio serial ports that lead to the host. The kernel adds them asynchronously. */
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "init.h"

#define PORT_CLASS "/sys/class/virtio-ports/"

enum {
	PORT_RETRY_US = 2000,
	PORT_ATTEMPTS = 15000
};

static bool file_holds(const char *path, const char *text)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	char contents[64] = "";
	const bool holds = read(fd, contents, sizeof(contents) - 1) > 0 && !strcmp(contents, text);

	close(fd);
	return holds;
}

/* Returns the path of the port's node. */
static char *wait_for_node(enum port port)
{
	char *name = format_text(PORT_NAME_FORMAT "\n", port);
	char *node = NULL;

	for (int attempt = 0; attempt < PORT_ATTEMPTS && !node; attempt++) {
		glob_t files = {};

		if (attempt)
			usleep(PORT_RETRY_US);
		glob(PORT_CLASS "*/name", 0, NULL, &files);
		for (size_t i = 0; i < files.gl_pathc && !node; i++) {
			const char *device = files.gl_pathv[i] + strlen(PORT_CLASS);

			if (file_holds(files.gl_pathv[i], name))
				node = format_text("/dev/%.*s", (int)strcspn(device, "/"), device);
		}
		globfree(&files);
	}
	if (!node)
		fail(0, "the guest's kernel has no port %d; it needs VIRTIO_PCI and VIRTIO_CONSOLE",
		     port);
	free(name);
	return node;
}

/* A port gives end of file until QEMU has reported that it is connected. */
int port_open(enum port port)
{
	char *node = wait_for_node(port);
	struct pollfd state = { .fd = open(node, O_RDWR | O_CLOEXEC), .events = POLLOUT };

	check(state.fd, "cannot open %s", node);
	for (int attempt = 0; attempt < PORT_ATTEMPTS; attempt++) {
		if (poll(&state, 1, 0) > 0 && state.revents & POLLOUT) {
			free(node);
			return state.fd;
		}
		usleep(PORT_RETRY_US);
	}
	fail(0, "the host has not connected %s", node);
}

/* Only one process can have a port open, so init links this port for the command to open. */
void port_expose(enum port port, const char *path, uid_t user)
{
	char *node = wait_for_node(port);

	check(chown(node, user, -1), "cannot give %s to the command", node);
	check(link(node, path), "cannot create %s", path);
	free(node);
}
