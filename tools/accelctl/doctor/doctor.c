// SPDX-License-Identifier: MIT
/* accelctl doctor: finds the backend, and checks what that one needs. */
#include "doctor.h"

#include <accel.h>
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "../accelctl.h"
#include "common/sysinfo.h"

#define DEFAULT_TIME_LIMIT (120 * G_TIME_SPAN_SECOND)
#define EMU_DEVICES_REMEDY \
	"unset ACCEL_EMU_DEVICES, or write it like 'cores=2,memory=64M;clusters=8'"

static void report_choice(const char *backend, const GPtrArray *pci_devices)
{
	if (get_variable("ACCEL_BACKEND"))
		report(VERDICT_OK, "backend", "%s, since ACCEL_BACKEND says so", backend);
	else if (g_str_equal(backend, "drm"))
		report(VERDICT_OK, "backend", "drm, since the driver has a device");
	else if (pci_devices->len)
		report(VERDICT_OK, "backend", "emu, since the driver has no device");
	else
		report(VERDICT_OK, "backend",
		       "emu, since there is no PCI device here; accel-vm gives a command one");
}

/* Returns its name, or NULL. */
static const char *check_backend(const GPtrArray *pci_devices)
{
	const char *backend;
	const int ret = accel_backend_get_active(&backend);

	if (!ret) {
		report_choice(backend, pci_devices);
		return backend;
	}
	report(VERDICT_FAILURE, "backend", "%s", accel_last_error());
	if (ret == -ELIBACC)
		remedy("emu needs the libaccel-emu.so of this release beside libaccel: " REINSTALL);
	else if (ret == -EINVAL && get_variable("ACCEL_BACKEND"))
		remedy("set ACCEL_BACKEND to drm or emu, or unset it");
	else if (ret == -EINVAL)
		remedy(EMU_DEVICES_REMEDY);
	else
		remedy("mount sysfs at /sys, or set ACCEL_BACKEND=emu");
	return NULL;
}

/* check_emu() and check_drm() append the index of each device that can run the test kernel. */
static void check_emu(GArray *usable)
{
	const int count = accel_device_count();

	if (count < 0) {
		report(VERDICT_FAILURE, "device", "%s", accel_last_error());
		remedy(EMU_DEVICES_REMEDY);
	}
	for (int i = 0; i < count; i++) {
		struct accel_device_info info = { .size = sizeof(info) };

		if (accel_device_describe(i, &info)) {
			report(VERDICT_FAILURE, "device", "%s", accel_last_error());
			remedy("emu needs Linux 5.14, and room for its threads and memory: see ulimit -a, and ACCEL_EMU_DEVICES");
			continue;
		}
		report(VERDICT_OK, "device", "%s has %u cores and %" G_GUINT64_FORMAT " MiB",
		       info.node, info.clusters * info.cluster_cores, info.memory_size >> 20);
		g_array_append_val(usable, i);
	}
}

static void check_drm(const GPtrArray *pci_devices, GArray *usable)
{
	struct drm_rvaccel_info limits = { 0 };

	if (get_variable("ACCEL_EMU_DEVICES")) {
		report(VERDICT_WARNING, "backend", "ACCEL_EMU_DEVICES is set, and drm ignores it");
		remedy("unset it, or set ACCEL_BACKEND=emu; a guest's devices come from accel-vm --device");
	}
	if (!pci_devices->len) {
		report(VERDICT_FAILURE, "device", "this machine has no rvaccel PCI device");
		remedy("run the command under accel-vm, start your own guest with -device rvaccel, or unset ACCEL_BACKEND");
		return;
	}
	for (int i = 0; i < (int)pci_devices->len; i++) {
		const struct pci_device *device = pci_devices->pdata[i];
		const int fd = check_binding(device, VERDICT_FAILURE) ? check_node(device) : -1;

		if (fd < 0)
			continue;
		if (check_versions(device, fd, &limits))
			g_array_append_val(usable, i);
		close(fd);
	}
	check_cpus();
	if (usable->len)
		check_memlock(limits.max_user_copy);
}

static void check_devices(GArray *usable)
{
	g_autoptr(GPtrArray) pci_devices = pci_list();
	const char *backend = check_backend(pci_devices);
	/* Unless emu was asked for, programs would silently fall back to it. */
	const enum verdict if_unbound = get_variable("ACCEL_BACKEND") ? VERDICT_WARNING :
									VERDICT_FAILURE;

	if (!g_strcmp0(backend, "drm")) {
		check_drm(pci_devices, usable);
		return;
	}
	for (guint i = 0; i < pci_devices->len; i++)
		check_binding(pci_devices->pdata[i], if_unbound);
	if (backend)
		check_emu(usable);
}

bool run_doctor(int argc, char **argv)
{
	static const struct option options[] = {
		{ "no-kernel", no_argument, NULL, 'n' },
		{ "timeout", required_argument, NULL, 't' },
		{ 0 },
	};
	g_autoptr(GArray) usable = g_array_new(false, false, sizeof(int));
	g_autoptr(GBytes) program = NULL;
	int64_t limit = DEFAULT_TIME_LIMIT;
	bool runs_kernel = true;
	int option;

	while ((option = next_option(argc, argv, options)) != -1) {
		if (option == 'n')
			runs_kernel = false;
		else
			limit = parse_seconds("--timeout", optarg);
	}
	refuse_arguments(argc, argv);

	/* If the parent ignored SIGCHLD, children's exit statuses would be lost. */
	signal(SIGCHLD, SIG_DFL);
	check_devices(usable);
	check_cache();
	if (check_toolchain() && runs_kernel)
		program = check_build(limit);
	for (guint i = 0; program && i < usable->len; i++)
		check_run(g_array_index(usable, int, i), program, limit);
	return report_summary();
}
