// SPDX-License-Identifier: MIT
/* Loads the initramfs's modules, checks that the driver bound, and makes its nodes accessible. */
#include <fcntl.h>
#include <glob.h>
#include <linux/netlink.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "init.h"

enum {
	CMDLINE_SIZE = 4096,
	UEVENT_SIZE = 4096
};

/* Collects "PARAMETER=VALUE" from each "NAME.PARAMETER=VALUE" given to the kernel, like modprobe. */
static void find_parameters(const char *name, char parameters[CMDLINE_SIZE])
{
	char cmdline[CMDLINE_SIZE] = "";
	size_t length = strlen(name);
	int fd = open("/proc/cmdline", O_RDONLY | O_CLOEXEC);
	char *end = parameters;

	check(fd, "cannot open /proc/cmdline");
	check(read(fd, cmdline, sizeof(cmdline) - 1), "cannot read /proc/cmdline");
	close(fd);

	*end = 0;
	for (char *word = strtok(cmdline, " \n"); word; word = strtok(NULL, " \n"))
		if (!strncmp(word, name, length) && word[length] == '.')
			end = stpcpy(stpcpy(end, word + length + 1), " ");
}

/* The files are named ORDER-MODULE. */
void modules_load(const char *directory)
{
	char *pattern = format_text("%s/*-*", directory);
	glob_t files = {};

	glob(pattern, 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *name = strchr(files.gl_pathv[i], '-') + 1;
		int fd = open(files.gl_pathv[i], O_RDONLY | O_CLOEXEC);
		char parameters[CMDLINE_SIZE];

		check(fd, "cannot open the module %s", name);
		find_parameters(name, parameters);
		check(syscall(SYS_finit_module, fd, parameters, 0), "cannot load the module %s",
		      name);
		close(fd);
	}
	globfree(&files);
	free(pattern);
}

static void make_accessible(const char *path)
{
	/* The node may have been removed again already. */
	if (chmod(path, 0666) && errno != ENOENT)
		fail(errno, "cannot open up %s", path);
}

void driver_check(unsigned int devices)
{
	glob_t nodes = {};

	glob("/dev/accel/accel*", 0, NULL, &nodes);
	if (nodes.gl_pathc < devices)
		fail(0, "the driver bound %zu of %u devices", nodes.gl_pathc, devices);
	for (size_t i = 0; i < nodes.gl_pathc; i++)
		make_accessible(nodes.gl_pathv[i]);
	globfree(&nodes);
}

/* The kernel's messages start "ACTION@PATH", and the path ends with the node's name. */
static void *watch_uevents(void *data)
{
	const int *events = data;

	for (;;) {
		char event[UEVENT_SIZE] = "";
		const char *name;

		recv(*events, event, sizeof(event) - 1, 0);
		name = strstr(event, "/accel/accel");
		if (name && !strncmp(event, "add@", strlen("add@"))) {
			char *path = format_text("/dev%s", name);

			make_accessible(path);
			free(path);
		}
	}
	return NULL;
}

/* Does udev's job for the nodes that a reload, a rebind or a hot-plug makes. */
void nodes_watch(void)
{
	const struct sockaddr_nl kernel_events = { .nl_family = AF_NETLINK, .nl_groups = 1 };
	static int events;

	events = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_KOBJECT_UEVENT);
	check(events, "cannot create a socket for the kernel's events");
	check(bind(events, (const struct sockaddr *)&kernel_events, sizeof(kernel_events)),
	      "cannot listen to the kernel's events");
	start_thread(watch_uevents, &events);
}
