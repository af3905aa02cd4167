// SPDX-License-Identifier: MIT
/* The process's emulated devices, and what becomes of them at fork(). */
#include <stdio.h>

#include "backend/backend.h"
#include "emu.h"

/* Guards the variables below. It is taken before any device's lock. */
static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static GArray *configs;
/* One for each configuration, NULL until it is opened. */
static struct emu_device **devices;

static void for_each_created(void (*visit)(struct emu_device *))
{
	for (unsigned int i = 0; configs && i < configs->len; i++) {
		if (devices[i])
			visit(devices[i]);
	}
}

/* A child that opens a device needs the locks of LLVM and GLib, so no thread may be inside them. */
static void freeze(struct emu_device *device)
{
	pthread_mutex_lock(&device->lock);
	model_set_paused(device->model, true);
	model_set_translating(device->model, false);
}

static void thaw(struct emu_device *device)
{
	model_set_translating(device->model, true);
	model_set_paused(device->model, false);
	pthread_mutex_unlock(&device->lock);
}

static void before_fork(void)
{
	pthread_mutex_lock(&devices_lock);
	for_each_created(freeze);
}

static void after_fork_in_parent(void)
{
	for_each_created(thaw);
	pthread_mutex_unlock(&devices_lock);
}

/* The devices' threads do not survive fork(). The old list is kept only for leak checkers. */
static void after_fork_in_child(void)
{
	static GSList *inherited __attribute__((used));

	if (configs) {
		inherited = g_slist_prepend(inherited, devices);
		devices = g_new0(struct emu_device *, configs->len);
	}
	pthread_mutex_unlock(&devices_lock);
}

/*
 * Before GLib 2.76, g_slice has locks that an exiting thread may hold during a fork(). The priority
 * runs this before GLib's own constructor, which is the first to allocate.
 */
static __attribute__((constructor(101))) void make_glib_use_malloc(void)
{
	G_GNUC_BEGIN_IGNORE_DEPRECATIONS
	g_slice_set_config(G_SLICE_CONFIG_ALWAYS_MALLOC, true);
	G_GNUC_END_IGNORE_DEPRECATIONS
}

static __attribute__((constructor)) void watch_for_forks(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static int scan_devices(unsigned int index, struct accel_device_info *info)
{
	int ret = 0;

	pthread_mutex_lock(&devices_lock);
	if (!configs) {
		ret = emu_config_parse(secure_getenv("ACCEL_EMU_DEVICES"), &configs);
		if (!ret)
			devices = g_new0(struct emu_device *, configs->len);
	}
	pthread_mutex_unlock(&devices_lock);
	if (ret)
		return ret;

	if (index < configs->len) {
		strcpy(info->name, DRM_RVACCEL_NAME);
		snprintf(info->node, sizeof(info->node), "emu%u", index);
		info->bus_id[0] = '\0';
		info->type = ACCEL_DEVICE_EMULATED;
	}
	return (int)configs->len;
}

static int open_device(const struct accel_device_info *info, void **file)
{
	struct emu_device **device = &devices[info->index];
	int ret = 0;

	pthread_mutex_lock(&devices_lock);
	if (!*device)
		ret = emu_device_create(&g_array_index(configs, struct model_config, info->index),
					device);
	if (!ret)
		ret = emu_threads_get(*device);
	if (!ret) {
		ret = emu_file_open(*device, (struct emu_file **)file);
		if (ret)
			emu_threads_put(*device);
	}
	pthread_mutex_unlock(&devices_lock);
	return ret;
}

static void close_device(void *opaque)
{
	struct emu_file *file = opaque;
	struct emu_device *device = file->device;

	pthread_mutex_lock(&devices_lock);
	emu_file_close(file);
	emu_threads_put(device);
	pthread_mutex_unlock(&devices_lock);
}

static const struct backend emu_backend = {
	.scan = scan_devices,
	.open = open_device,
	.close = close_device,
	.ioctl = emu_file_ioctl,
	.map = emu_memory_map,
	.unmap = emu_memory_unmap,
};

static const struct backend *init(void (*set_error)(const char *format, ...))
{
	emu_set_error = set_error;
	return &emu_backend;
}

__attribute__((visibility("default"))) const struct backend_module accel_backend_module = {
	.version = RVACCEL_VERSION,
	.init = init,
};
