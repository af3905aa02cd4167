// SPDX-License-Identifier: MIT
/* A device's threads, which run only while it is open. */
#include <signal.h>

#include "emu.h"

static void *serve_interrupts(void *opaque)
{
	struct emu_device *device = opaque;
	bool stopping = false;

	for (uint64_t seen = 0; !stopping;) {
		seen = emu_device_await_interrupt(device, seen);
		pthread_mutex_lock(&device->lock);
		emu_device_take_notifications(device);
		emu_finish_unbinds(device);
		stopping = device->stopping;
		pthread_mutex_unlock(&device->lock);
	}
	return NULL;
}

int emu_threads_get(struct emu_device *device)
{
	g_autoptr(GError) error = NULL;
	sigset_t all, saved;
	int ret;

	if (device->users) {
		device->users++;
		return 0;
	}
	if (!model_start_threads(device->model, &error))
		return emu_fail(EAGAIN, "%s", error->message);

	device->stopping = false;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &saved);
	ret = pthread_create(&device->interrupt_thread, NULL, serve_interrupts, device);
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	if (ret) {
		model_stop_threads(device->model);
		return emu_fail(ret, "cannot start the emulated device's thread: %s",
				g_strerror(ret));
	}
	pthread_setname_np(device->interrupt_thread, "rvaccel-irq");
	device->users = 1;
	return 0;
}

/* A process whose main thread has called pthread_exit() ends only when its last thread does. */
void emu_threads_put(struct emu_device *device)
{
	if (--device->users)
		return;
	pthread_mutex_lock(&device->lock);
	device->stopping = true;
	pthread_mutex_unlock(&device->lock);
	emu_device_raise_interrupt(device, 0);
	pthread_join(device->interrupt_thread, NULL);
	model_stop_threads(device->model);
}
