// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "common/sysinfo.h"
#include "guest.h"
#include "peer.h"

#define GUEST_SECONDS "3600"
#define ONE_THREAD "threads=1"
#define TWO_THREADS "threads=2"

/* The reply is a double. */
struct request {
	uint32_t action; /* an enum action, HANDSHAKE or COUNT_THREADS */
	uint32_t index;
	struct trial trial;
};

/* The reply to a handshake says whether the guest runs on KVM. */
#define HANDSHAKE UINT32_MAX
#define COUNT_THREADS (UINT32_MAX - 1)

static struct peer guest;
static pid_t qemu;
static const char *accelerator;

static double ask(const struct request *request)
{
	double reply;

	peer_ask(&guest, request, sizeof(*request), &reply, sizeof(reply));
	return reply;
}

static void add_qemu_option(GStrvBuilder *builder, const char *option, const char *value)
{
	g_strv_builder_add_many(builder, "--qemu-arg", option, "--qemu-arg", value, NULL);
}

static char **make_command(unsigned int needs, const char *pid_file, char **args)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autofree char *self = executable_path();

	g_strv_builder_add_many(builder, "accel-vm", "--timeout", GUEST_SECONDS, NULL);
	add_qemu_option(builder, "-pidfile", pid_file);
	if (needs & NEEDS_THREAD_DEVICES)
		g_strv_builder_add_many(builder, "--device", "", "--device", ONE_THREAD, "--device",
					TWO_THREADS, NULL);
	if (needs & NEEDS_NVME) {
		g_strv_builder_add(builder, "--root");
		add_qemu_option(builder, "-blockdev", "null-co,node-name=null,read-zeroes=on");
		add_qemu_option(builder, "-device", "nvme,drive=null,serial=bench");
	}
	g_strv_builder_add_many(builder, "--", self, "--guest", NULL);
	g_strv_builder_addv(builder, (const char **)args);
	return g_strv_builder_end(builder);
}

void guest_start(unsigned int needs, char **args)
{
	g_autofree char *pid_file = NULL, *pid_text = NULL;
	g_auto(GStrv) command = NULL;
	GError *error = NULL;
	const int fd = g_file_open_tmp("accel-bench-XXXXXX.pid", &pid_file, &error);

	if (fd < 0)
		fail("cannot measure in a guest: %s", error->message);
	/* Only the name is wanted. QEMU makes the file, and removes it when it exits. */
	close(fd);
	unlink(pid_file);
	command = make_command(needs, pid_file, args);
	peer_start(&guest, "a guest", (const char *const *)command);
	/* Wait for the boot to end, so that it disturbs no measurement. */
	accelerator = ask(&(struct request){ .action = HANDSHAKE }) ? "kvm" : "tcg";
	if (!g_file_get_contents(pid_file, &pid_text, NULL, &error))
		fail("cannot find QEMU's process: %s", error->message);
	unlink(pid_file);
	qemu = (pid_t)strtol(pid_text, NULL, 10);
}

bool guest_is_running(void)
{
	return qemu;
}

const char *guest_accelerator(void)
{
	return accelerator;
}

double guest_act(const struct measurement *measurement, enum action action)
{
	return ask(&(struct request){ action, measurement->index, measurement->trial });
}

void guest_stop(void)
{
	if (guest_is_running())
		peer_stop(&guest);
	qemu = 0;
}

unsigned int device_host_threads(void)
{
	struct accel_device_info info = { .size = sizeof(info) };
	struct accel_device *device;
	unsigned int threads;

	if (guest_is_running())
		return (unsigned int)ask(&(struct request){ .action = COUNT_THREADS });
	MUST(accel_device_open(NULL, &device));
	MUST(accel_device_get_info(device, &info));
	threads = MIN(info.host_threads, accel_device_core_count(device));
	accel_device_close(device);
	return threads;
}

void guest_serve(struct plan *plan)
{
	struct request request;

	while (fread(&request, sizeof(request), 1, stdin) == 1) {
		double reply;

		if (request.action == HANDSHAKE) {
			reply = is_under_kvm();
		} else if (request.action == COUNT_THREADS) {
			reply = device_host_threads();
		} else {
			if (request.index >= plan->count)
				fail("there is no measurement %u", request.index);
			plan->measurements[request.index].trial = request.trial;
			reply = act_in_process(&plan->measurements[request.index], request.action);
		}
		if (fwrite(&reply, sizeof(reply), 1, stdout) != 1 || fflush(stdout))
			fail_errno("cannot answer the host");
	}
}

void add_emulated_devices(unsigned int needs)
{
	static const char variable[] = "ACCEL_EMU_DEVICES";
	g_autofree char *devices =
		g_strconcat(getenv(variable) ?: "", ";" ONE_THREAD ";" TWO_THREADS, NULL);

	if (needs & NEEDS_THREAD_DEVICES)
		g_setenv(variable, devices, true);
}

pid_t device_process(void)
{
	return qemu ?: getpid();
}
