// SPDX-License-Identifier: MIT
/* QEMU's command line and process. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "accel-vm.h"

/* Any WARN, oops or panic reboots the guest at once, and that ends QEMU. */
#define FAIL_FAST "panic_on_warn=1 oops=panic panic=-1 reboot=t"

/* These checks and defences mean nothing on an emulated CPU, where they are slow or misfire. */
#define EMULATED_CPU "mitigations=off no_timer_check tsc=reliable cryptomgr.notests"

/* A kernel with one CPU keeps its lock prefixes too: the device shares its memory. */
#define KERNEL_ARGS \
	"console=ttyS0 loglevel=5 hostname=accel-vm noreplace-smp " FAIL_FAST " " EMULATED_CPU

/* Adds an option and its value. */
G_GNUC_PRINTF(3, 4)
static void add(GPtrArray *argv, const char *option, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(argv, g_strdup(option));
	g_ptr_array_add(argv, g_strdup_vprintf(format, args));
	va_end(args);
}

/* Takes the path over. */
static void add_path(GPtrArray *argv, const char *option, char *path)
{
	g_ptr_array_add(argv, g_strdup(option));
	g_ptr_array_add(argv, path);
}

static void add_machine(GPtrArray *argv, const struct options *options)
{
	g_ptr_array_add(argv, g_strdup("-nodefaults"));
	g_ptr_array_add(argv, g_strdup("-no-user-config"));
	g_ptr_array_add(argv, g_strdup("-no-reboot"));
	add(argv, "-display", "none");
	add(argv, "-machine", "q35,sata=off,smbus=off,i8042=off,smm=off");
	add(argv, "-accel", "tcg,thread=multi");
	/* x86-64-v2. With "max", libc picks AVX code, which TCG runs more slowly. */
	add(argv, "-cpu", "Nehalem,+rdrand,+rdtscp");
	/* With one possible CPU, TCG's atomics would not be atomic against the device. */
	add(argv, "-smp", "%u,maxcpus=%u", options->cpus, MAX(options->cpus, 2));
	add(argv, "-m", "%" PRIu64 "B", options->memory);
	add(argv, "-d", "guest_errors");
	add(argv, "-serial", "stdio");
	add_path(argv, "-L", part_path("qemu/firmware"));
	add_path(argv, "-kernel", kernel_part_path(options, "kernel"));
	add_path(argv, "-initrd", kernel_part_path(options, "initramfs.cpio"));
	add(argv, "-append", "%s%s%s", KERNEL_ARGS, options->iommu ? " intel_iommu=on" : "",
	    options->kernel_args->str);
	if (options->iommu)
		add(argv, "-device", "intel-iommu");
}

static void add_ports(GPtrArray *argv, const int *fds)
{
	add(argv, "-device", "virtio-serial-pci,max_ports=%d", PORT_NUMBER(PORT_COUNT));
	for (int port = 0; port < PORT_COUNT; port++) {
		add(argv, "-chardev", "socket,id=accel-vm%d,fd=%d", port, fds[port]);
		add(argv, "-device", "virtserialport,chardev=accel-vm%d,nr=%d", port,
		    PORT_NUMBER(port));
	}
}

static void add_export(GPtrArray *argv, const char *tag, const char *path, bool writable)
{
	g_autoptr(GString) escaped = g_string_new(path);

	g_string_replace(escaped, ",", ",,", 0);
	add(argv, "-fsdev", "local,id=%s,path=%s,security_model=none,multidevs=remap,readonly=%s",
	    tag, escaped->str, writable ? "off" : "on");
	add(argv, "-device", "virtio-9p-pci,fsdev=%s,mount_tag=%s", tag, tag);
}

static GPtrArray *command_line(const struct options *options, const struct view *view,
			       const int *port_fds)
{
	GPtrArray *argv = g_ptr_array_new_with_free_func(g_free);

	g_ptr_array_add(argv, part_path("qemu/bin/qemu-system-x86_64"));
	add_machine(argv, options);
	add_ports(argv, port_fds);
	add_export(argv, ROOT_TAG, "/", false);
	for (unsigned int i = 0; i < view->shares->len; i++) {
		g_autofree char *tag = g_strdup_printf(SHARE_TAG_FORMAT, i);

		add_export(argv, tag, view->shares->pdata[i], true);
	}

	/* These come first, so that a device can name a bus that they make. */
	for (unsigned int i = 0; i < options->qemu_args->len; i++)
		g_ptr_array_add(argv, g_strdup(options->qemu_args->pdata[i]));
	for (unsigned int i = 0; i < options->devices->len; i++) {
		const char *properties = options->devices->pdata[i];

		add(argv, "-device", "rvaccel%s%s", *properties ? "," : "", properties);
	}
	g_ptr_array_add(argv, NULL);
	return argv;
}

/* Runs in QEMU's process, before the exec. */
static void prepare_child(void *parent)
{
	struct rlimit files;
	sigset_t none;

	/* QEMU dies with accel-vm, however that ends, and the terminal's signals pass it by. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != *(pid_t *)parent)
		_exit(EXIT_OWN_FAILURE);
	setsid();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);

	/* Every file that the guest has open is open in QEMU too. */
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
}

void vm_start(struct vm *vm, const struct options *options, const struct view *view, int log_fd)
{
	g_autofree char *parts = part_path(".");
	g_auto(GStrv) environment = g_get_environ();
	g_autoptr(GPtrArray) argv = NULL;
	g_autoptr(GError) problem = NULL;
	int fds[PORT_COUNT];
	pid_t self = getpid();

	for (int port = 0; port < PORT_COUNT; port++) {
		int pair[2];

		if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
			fail(errno, "cannot create a socket");
		vm->ports[port] = pair[0];
		fds[port] = pair[1];
	}

	argv = command_line(options, view, fds);
	environment = g_environ_setenv(environment, "QEMU_MODULE_DIR", parts, true);
	if (!g_spawn_async_with_pipes_and_fds(NULL, (const char **)argv->pdata,
					      (const char **)environment, G_SPAWN_DO_NOT_REAP_CHILD,
					      prepare_child, &self, -1, log_fd, log_fd, fds, fds,
					      PORT_COUNT, &vm->pid, NULL, NULL, NULL, &problem))
		fail(0, "cannot start QEMU: %s", problem->message);

	for (int port = 0; port < PORT_COUNT; port++)
		close(fds[port]);
}

/* The guest keeps nothing that is worth a shutdown: it writes its files back before it reports. */
void vm_stop(const struct vm *vm)
{
	kill(vm->pid, SIGKILL);
	waitpid(vm->pid, NULL, 0);
}
