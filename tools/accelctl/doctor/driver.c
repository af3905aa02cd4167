// SPDX-License-Identifier: MIT
/* Checks that the driver is bound to a PCI device, and that neither is older than this release. */
#include <accel.h>
#include <errno.h>
#include <string.h>
#include <sys/utsname.h>
#include <xf86drm.h>

#include "doctor.h"
#include "rvaccel_hw.h"

#define OLDEST_LINUX "6.12"
#define MODULE_DIRECTORY "/sys/module/" DRM_RVACCEL_NAME
#define INSTALL_MODULE                                                          \
	"sudo cp -r PREFIX/share/rvaccel/" DRM_RVACCEL_NAME "-" RVACCEL_VERSION \
	" /usr/src && sudo dkms install " DRM_RVACCEL_NAME "/" RVACCEL_VERSION
#define UPDATE_MODULE \
	INSTALL_MODULE ", then sudo rmmod " DRM_RVACCEL_NAME " && sudo modprobe " DRM_RVACCEL_NAME
#define UPDATE_DEVICE "start the guest with the QEMU device of rvaccel " RVACCEL_VERSION
#define BIND "echo %s | sudo tee /sys/bus/pci/drivers/" DRM_RVACCEL_NAME "/bind"

static bool is_module_installed(void)
{
	char *command[] = { "/sbin/modprobe", "--dry-run", "--quiet", DRM_RVACCEL_NAME, NULL };
	int status;

	return g_spawn_sync(NULL, command, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL, NULL,
			    &status, NULL) &&
	       !status;
}

static void explain_missing_module(const struct pci_device *device, enum verdict verdict)
{
	struct utsname system;

	uname(&system);
	if (strverscmp(system.release, OLDEST_LINUX) < 0) {
		report(verdict, "device", "%s has no driver: Linux %s is too old for the module",
		       device->address, system.release);
		remedy("boot Linux " OLDEST_LINUX " or later, with CONFIG_DRM_ACCEL");
	} else if (is_module_installed()) {
		report(verdict, "device", "%s has no driver: the module is not loaded",
		       device->address);
		remedy("sudo modprobe " DRM_RVACCEL_NAME "; if that fails, dmesg says why");
	} else {
		report(verdict, "device",
		       "%s has no driver: the module is not installed for Linux %s",
		       device->address, system.release);
		remedy("install dkms and that kernel's headers, then " INSTALL_MODULE
		       " && sudo modprobe " DRM_RVACCEL_NAME);
	}
}

/* Returns the other driver that the device's driver_override names, or NULL. */
static const char *find_override(const struct pci_device *device)
{
	const char *name = pci_read(device, "driver_override");

	return name && !g_strv_contains((const char *[]){ "", "(null)", DRM_RVACCEL_NAME, NULL },
					name) ?
		       name :
		       NULL;
}

bool check_binding(const struct pci_device *device, enum verdict verdict)
{
	const char *address = device->address;
	const char *override = find_override(device);

	if (device->node) {
		report(VERDICT_OK, "device", "%s has the driver", address);
	} else if (device->driver) {
		report(verdict, "device", "%s is bound to %s, and has no node", address,
		       device->driver);
		remedy("echo %s | sudo tee " PCI_DEVICES "/%s/driver/unbind, and run this again",
		       address, address);
	} else if (override) {
		report(verdict, "device", "%s has no driver: it is kept for %s", address, override);
		remedy("echo | sudo tee " PCI_DEVICES "/%s/driver_override, and run this again",
		       address);
	} else if (g_file_test(MODULE_DIRECTORY, G_FILE_TEST_EXISTS)) {
		report(verdict, "device", "%s is not bound, though the module is loaded", address);
		remedy(BIND
		       "; if that fails, dmesg says why. For hardware older than %d.%d, " UPDATE_DEVICE,
		       address, RVACCEL_VERSION_MAJOR, RVACCEL_VERSION_MINOR);
	} else {
		explain_missing_module(device, verdict);
	}
	return device->node;
}

static bool check_driver(const struct pci_device *device, const drmVersion *version)
{
	const char *name = g_strdup_printf("%s has driver %d.%d", device->node,
					   version->version_major, version->version_minor);

	if (version->version_major == DRM_RVACCEL_VERSION_MAJOR &&
	    version->version_minor >= DRM_RVACCEL_VERSION_MINOR) {
		report(VERDICT_OK, "driver", "%s", name);
		return true;
	}
	report(VERDICT_FAILURE, "driver", "%s, and libaccel %s needs %d.x, from %d.%d on", name,
	       accel_version(), DRM_RVACCEL_VERSION_MAJOR, DRM_RVACCEL_VERSION_MAJOR,
	       DRM_RVACCEL_VERSION_MINOR);
	remedy(UPDATE_MODULE);
	return false;
}

/* Only an old driver binds to old hardware, which the updated driver would then refuse. */
static bool check_hardware(const struct pci_device *device, const struct drm_rvaccel_info *info)
{
	const unsigned int minor = (uint16_t)info->hardware_version;
	const char *name = g_strdup_printf("%s is hardware %u.%u", device->node,
					   info->hardware_version >> RVACCEL_VERSION_MAJOR_SHIFT,
					   minor);

	if (minor >= RVACCEL_VERSION_MINOR) {
		report(VERDICT_OK, "hardware", "%s, with %u cores and %llu MiB", name,
		       info->clusters * info->cluster_cores, info->memory_size >> 20);
		return true;
	}
	report(VERDICT_FAILURE, "hardware", "%s, and this release's driver needs %d.%d", name,
	       RVACCEL_VERSION_MAJOR, RVACCEL_VERSION_MINOR);
	remedy(UPDATE_DEVICE);
	return false;
}

bool check_versions(const struct pci_device *device, int fd, struct drm_rvaccel_info *info)
{
	drmVersion *version = drmGetVersion(fd);
	int ret = version ? 0 : -errno;
	const bool driver_ok = version && check_driver(device, version);

	if (version && version->version_major != DRM_RVACCEL_VERSION_MAJOR)
		return false;
	if (version)
		ret = driver_query(fd, DRM_RVACCEL_QUERY_INFO, info, sizeof(*info));
	if (ret < 0) {
		report(VERDICT_FAILURE, "driver", "%s does not answer: %s", device->node,
		       g_strerror(-ret));
		remedy(RESTART_DEVICE);
		return false;
	}
	return check_hardware(device, info) && driver_ok;
}
