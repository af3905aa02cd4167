// SPDX-License-Identifier: MIT
/* The process's emulated devices, and what becomes of them at fork() and exit(). */
#include <stdio.h>
#include <unistd.h>

#include "backend/backend.h"
#include "emu.h"

/* The C++ ABI's way to destroy a thread's objects, which exit() does before all else. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern void *__dso_handle;

void (*emu_set_error)(const char *format, ...);

/* Guards the rest. It is taken before any device's lock. */
static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static GArray *configs;
/* One for each configuration, NULL until it is opened. */
static struct emu_device **devices;
static bool exiting;

static void for_each_started(void (*visit)(struct emu_device *))
{
	for (unsigned int i = 0; configs && i < configs->len; i++) {
		if (devices[i])
			visit(devices[i]);
	}
}

static void stop_translating(struct emu_device *device)
{
	model_set_translating(device->model, false);
}

/*
 * exit() destroys LLVM's globals, so no translation may be under way or begin. The devices go on
 * working, for the sake of destructors that free what they hold.
 */
static void prepare_exit(void)
{
	pthread_mutex_lock(&devices_lock);
	exiting = true;
	for_each_started(stop_translating);
	pthread_mutex_unlock(&devices_lock);
}

static void prepare_exit_first(void *unused)
{
	prepare_exit();
}

/* atexit() comes too late for the globals that LLVM makes on first use. */
static void watch_for_exit_of_main_thread(void)
{
	static _Thread_local bool watching;

	if (!watching && gettid() == getpid())
		watching = !__cxa_thread_atexit_impl(prepare_exit_first, NULL, &__dso_handle);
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
	model_set_translating(device->model, !exiting);
	model_set_paused(device->model, false);
	pthread_mutex_unlock(&device->lock);
}

static void before_fork(void)
{
	pthread_mutex_lock(&devices_lock);
	for_each_started(freeze);
}

static void after_fork_in_parent(void)
{
	for_each_started(thaw);
	pthread_mutex_unlock(&devices_lock);
}

/* The child has none of their threads. The old list is kept, or leak checkers would report them. */
static void after_fork_in_child(void)
{
	static GSList *inherited __attribute__((used));

	if (configs) {
		inherited = g_slist_prepend(inherited, devices);
		devices = g_new0(struct emu_device *, configs->len);
	}
	pthread_mutex_unlock(&devices_lock);
}

static int scan_devices(unsigned int index, struct accel_device_info *info)
{
	int ret = 0;

	watch_for_exit_of_main_thread();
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
		ret = emu_device_start(&g_array_index(configs, struct model_config, info->index),
				       device);
	if (!ret && exiting)
		stop_translating(*device);
	pthread_mutex_unlock(&devices_lock);
	return ret ?: emu_file_open(*device, (struct emu_file **)file);
}

static const struct backend emu_backend = {
	.scan = scan_devices,
	.open = open_device,
	.close = emu_file_close,
	.ioctl = emu_file_ioctl,
	.map = emu_memory_map,
	.unmap = emu_memory_unmap,
};

static const struct backend *init(void (*set_error)(const char *format, ...))
{
	emu_set_error = set_error;
	atexit(prepare_exit);
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
	return &emu_backend;
}

__attribute__((visibility("default"))) const struct backend_module accel_backend_module = {
	.version = RVACCEL_VERSION,
	.init = init,
};
