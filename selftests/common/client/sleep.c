// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <glob.h>
#include <linux/pci_regs.h>
#include <stdio.h>
#include <string.h>
#include <sys/klog.h>

#include "sleep.h"
#include "system.h"

#define VIRTIOFS_DRIVER "/sys/bus/virtio/drivers/virtiofs/"
#define SYSLOG_ACTION_READ_ALL 3

static int enter_state(const char *state)
{
	int fd = MUST(or_errno(open("/sys/power/state", O_WRONLY)));
	char log[4096];
	long result;

	set_attribute("/sys/power/sync_on_suspend", "0");
	result = or_errno(write(fd, state, strlen(state)));
	close(fd);
	if (result >= 0)
		return 0;
	/* Only the kernel's log says which task or device refused. */
	fprintf(stderr, "%.*s",
		(int)MUST(or_errno(klogctl(SYSLOG_ACTION_READ_ALL, log, sizeof(log)))), log);
	return (int)result;
}

int suspend_devices(const char *seconds)
{
	set_attribute("/sys/module/suspend/parameters/pm_test_delay", seconds);
	set_attribute("/sys/power/pm_test", "platform");
	return enter_state("freeze");
}

int suspend_to_ram(void)
{
	set_attribute("/sys/power/pm_test", "none");
	set_attribute("/sys/power/mem_sleep", "deep");
	return enter_state("mem");
}

/* Even the paths to /dev and /sys go through virtiofs, so this changes root first. */
static void unbind_virtiofs(void)
{
	glob_t devices;

	MUST(-system("mkdir /dev/shm/root && cd /dev/shm/root && mkdir dev proc sys && "
		     "for name in *; do mount --rbind /$name $name; done"));
	MUST(or_errno(chroot("/dev/shm/root")));
	MUST(or_errno(chdir("/")));
	MUST(-glob(VIRTIOFS_DRIVER "virtio*", 0, NULL, &devices));
	for (size_t i = 0; i < devices.gl_pathc; i++)
		set_attribute(VIRTIOFS_DRIVER "unbind",
			      devices.gl_pathv[i] + strlen(VIRTIOFS_DRIVER));
	globfree(&devices);
}

int hibernate(void)
{
	if (system("/sbin/modprobe brd rd_nr=1 rd_size=1048576 && /sbin/mkswap -q /dev/ram0 && "
		   "/sbin/swapon /dev/ram0"))
		return -ENOSPC;
	set_attribute("/sys/power/resume", "/dev/ram0");
	set_attribute("/sys/power/pm_test", "none");
	set_attribute("/sys/power/disk", "test_resume");
	MUST(or_errno(mlockall(MCL_CURRENT)));
	unbind_virtiofs();
	return enter_state("disk");
}

bool device_is_suspended(void)
{
	const char *status = read_file(device_attribute("power/runtime_status"));

	REQUIRE(*status);
	return !strcmp(status, "suspended\n");
}

/* A read of the configuration space wakes a device only from D3cold. */
bool device_is_in_d3hot(void)
{
	int fd = MUST(or_errno(open(device_attribute("config"), O_RDONLY)));
	uint8_t config[PCI_CFG_SPACE_SIZE];
	uint8_t at;

	MUST(or_errno(read(fd, config, sizeof(config))));
	close(fd);
	for (at = config[PCI_CAPABILITY_LIST]; at && config[at] != PCI_CAP_ID_PM;)
		at = config[at + PCI_CAP_LIST_NEXT];
	MUST(at ? 0 : -EOPNOTSUPP);
	return (config[at + PCI_PM_CTRL] & PCI_PM_CTRL_STATE_MASK) == 3;
}
