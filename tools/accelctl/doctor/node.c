// SPDX-License-Identifier: MIT
/* Whether this user can open a device's node, and if not, why. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "doctor.h"

#define GROUP_ACCESS (S_IRGRP | S_IWGRP)
#define UDEV_RULE "PREFIX/lib/udev/rules.d/70-rvaccel.rules"

/* Returns the device number as "MAJOR:MINOR". */
static char *device_number(const struct pci_device *device)
{
	return pci_read(device, g_build_filename("accel", g_path_get_basename(device->node), "dev", NULL)) ?:
		       g_strdup("");
}

static void explain_denied(const char *node, const struct stat *status)
{
	const struct group *group = getgrgid(status->st_gid);
	const char *name = group ? g_strdup(group->gr_name) : g_strdup_printf("%u", status->st_gid);
	const bool listed = group &&
			    g_strv_contains((const char **)group->gr_mem, g_get_user_name());

	report(VERDICT_FAILURE, "node", "this user may not open %s, of group %s and mode %04o",
	       node, name, status->st_mode & ALLPERMS);
	if (!status->st_gid || (status->st_mode & GROUP_ACCESS) != GROUP_ACCESS)
		remedy("install the udev rule: sudo cp " UDEV_RULE
		       " /etc/udev/rules.d && sudo udevadm control --reload && sudo udevadm trigger -s accel");
	else if (group_member(status->st_gid) || getegid() == status->st_gid)
		remedy("the mode allows it, so look for an ACL or a security module's rule");
	else if (listed)
		remedy("log in again: this session began before you joined %s", name);
	else
		remedy("sudo usermod -aG %s %s, then log in again", g_shell_quote(name),
		       g_shell_quote(g_get_user_name()));
}

static void explain_missing(const struct pci_device *device, int error)
{
	if (error == EACCES) {
		report(VERDICT_FAILURE, "node", "this user may not look in " NODE_DIRECTORY);
		remedy("sudo chmod 755 " NODE_DIRECTORY);
		return;
	}
	report(VERDICT_FAILURE, "node", "there is no %s", device->node);
	remedy("give a container --device %s; elsewhere mount devtmpfs on /dev, or sudo mkdir -p " NODE_DIRECTORY
	       " && sudo mknod %s c %s",
	       device->node, device->node, g_strdelimit(device_number(device), ":", ' '));
}

static bool is_right_node(const struct pci_device *device, const struct stat *status)
{
	return S_ISCHR(status->st_mode) &&
	       g_str_equal(device_number(device), g_strdup_printf("%u:%u", major(status->st_rdev),
								  minor(status->st_rdev)));
}

int check_node(const struct pci_device *device)
{
	const char *node = device->node;
	struct stat status;
	int fd, error;

	if (stat(node, &status)) {
		explain_missing(device, errno);
		return -1;
	}
	if (!is_right_node(device, &status)) {
		report(VERDICT_FAILURE, "node", "%s is not the node of %s", node, device->address);
		remedy("sudo rm %s && sudo mknod %s c %s", node, node,
		       g_strdelimit(device_number(device), ":", ' '));
		return -1;
	}

	fd = open(node, O_RDWR | O_CLOEXEC);
	error = errno;
	if (fd >= 0) {
		report(VERDICT_OK, "node", "this user can open %s", node);
	} else if (error == EACCES) {
		explain_denied(node, &status);
	} else {
		report(VERDICT_FAILURE, "node", "cannot open %s: %s", node, g_strerror(error));
		if (error == EPERM)
			remedy("its cgroup forbids the device: give a container --device %s, or a service DeviceAllow=%s",
			       node, node);
		else
			remedy(RESTART_DEVICE);
	}
	return fd;
}
