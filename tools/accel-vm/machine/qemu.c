// SPDX-License-Identifier: MIT
/* QEMU's command line and process. */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <x86intrin.h>

#include "../builds/builder.h"
#include "machine.h"

/* Any WARN, oops or panic reboots the guest at once, and that ends QEMU. The log then says why. */
#define FAIL_FAST "panic_on_warn=1 oops=panic panic=-1 reboot=t no_console_suspend"

/* These checks and defences mean nothing on an emulated CPU, where they are slow or misfire. */
#define EMULATED_CPU "mitigations=off no_timer_check tsc=reliable cryptomgr.notests"

#define TSC_MEASURING_US 30000
#define CLOCK_TRIES 8

/*
 * TCG does not see virtiofsd fill a page, and would go on running code that it translated from the
 * page's old contents. It does see the guest clear the page, and then drops that code.
 */
#define CLEAR_NEW_PAGES "init_on_alloc=1"

/* noreplace-smp keeps lock prefixes with one CPU, since the device shares the guest's memory. */
#define KERNEL_ARGS \
	"console=ttyS0 loglevel=5 printk.time=1 hostname=accel-vm noreplace-smp " FAIL_FAST

/* All that dmesg would show, from the first line on. */
#define WHOLE_CONSOLE "ignore_loglevel earlyprintk=ttyS0"

enum {
	PCI_FUNCTIONS = 8,
	/* Fits virtiofsd's largest write, 1 MiB, in one request, which keeps an append atomic. */
	EXPORT_QUEUE_SIZE = 512,
	/* Root ports need distinct chassis numbers. These stay clear of a user's --qemu-arg. */
	VIRTIO_CHASSIS = 255,
	HOTPLUG_CHASSIS = 254,
};

/* Adds an option and its value, and takes ownership of the value. */
static void add_owned(GPtrArray *argv, const char *option, char *value)
{
	g_ptr_array_add(argv, g_strdup(option));
	g_ptr_array_add(argv, value);
}

#define add(argv, option, ...) add_owned(argv, option, g_strdup_printf(__VA_ARGS__))

/* QEMU loads an ELF kernel again on waking from S3, over the one that is running. */
static void add_kernel(GPtrArray *argv, const struct options *options)
{
	add_owned(argv, "-kernel", kernel_part_path(options->s3 ? "bzImage" : "kernel"));
	if (!options->s3)
		add(argv, "-global", "ICH9-LPC.disable_s3=1");
}

/* Reads the TSC and the time in microseconds, at the try that preemption disturbed least. */
static int64_t read_clocks(uint64_t *tsc)
{
	int64_t least_gap = INT64_MAX, time = 0;

	for (int i = 0; i < CLOCK_TRIES; i++) {
		const int64_t before = g_get_monotonic_time();
		const uint64_t ticks = __rdtsc();
		const int64_t gap = g_get_monotonic_time() - before;

		if (gap < least_gap) {
			least_gap = gap;
			time = before;
			*tsc = ticks;
		}
	}
	return time;
}

/* TCG's TSC is the host's. On a busy host, the guest's own calibration can be wrong 30 times over. */
static uint64_t measure_tsc_khz(void)
{
	uint64_t first = 0, last = 0;
	int64_t microseconds = -read_clocks(&first);

	g_usleep(TSC_MEASURING_US);
	microseconds += read_clocks(&last);
	return (last - first) * 1000 / microseconds;
}

static void add_kernel_args(GPtrArray *argv, const struct options *options)
{
	g_autoptr(GString) args = g_string_new(KERNEL_ARGS);

	if (options->accelerator == ACCELERATOR_TCG)
		g_string_append_printf(args,
				       " " EMULATED_CPU " " CLEAR_NEW_PAGES
				       " tsc_early_khz=%" PRIu64,
				       measure_tsc_khz());
	if (options->iommu)
		g_string_append(args, " intel_iommu=on");
	if (options->console)
		g_string_append(args, " " WHOLE_CONSOLE);
	if (options->gdb)
		g_string_append(args, " nokaslr");
	add(argv, "-append", "%s%s", args->str, options->kernel_args->str);
}

static void add_cpu(GPtrArray *argv, const struct options *options)
{
	if (options->accelerator == ACCELERATOR_KVM) {
		/* The IOMMU remaps interrupts only if the I/O APIC is QEMU's own. */
		add(argv, "-accel", "kvm,kernel-irqchip=split");
		add(argv, "-cpu", "host");
	} else {
		add(argv, "-accel", "tcg,thread=multi");
		/* x86-64-v2. With "max", libc picks AVX code, which TCG runs more slowly. */
		add(argv, "-cpu", "Nehalem,+rdrand,+rdtscp");
	}
}

static void add_machine(GPtrArray *argv, const struct options *options)
{
	g_ptr_array_add(argv, g_strdup("-nodefaults"));
	g_ptr_array_add(argv, g_strdup("-no-user-config"));
	g_ptr_array_add(argv, g_strdup("-no-reboot"));
	add(argv, "-display", "none");
	add(argv, "-machine", "q35,sata=off,smbus=off,i8042=off,smm=off");
	add_cpu(argv, options);
	/* With one possible CPU, TCG's atomics would not be atomic against the device. */
	add(argv, "-smp", "%u,maxcpus=%u", options->cpus, MAX(options->cpus, 2));
	add(argv, "-d", "guest_errors");
	add(argv, "-serial", "stdio");
	add_owned(argv, "-L", part_path("qemu/firmware"));
	add_kernel(argv, options);
	add_owned(argv, "-initrd", kernel_part_path("initramfs.cpio"));
	add_kernel_args(argv, options);
	if (options->iommu)
		add(argv, "-device", "intel-iommu");
}

/*
 * Linux's virtiofs refuses a suspend that would reset its device. Only a PCI Express function can
 * opt out of that reset, and a virtio device is PCI Express only behind a root port.
 */
static void add_virtio(GPtrArray *argv, unsigned int index, const char *device)
{
	unsigned int port = index / PCI_FUNCTIONS;
	unsigned int function = index % PCI_FUNCTIONS;

	if (!function)
		add(argv, "-device",
		    "pcie-root-port,id=accel-vm-bus%u,chassis=%d,slot=%u,hotplug=off,io-reserve=0",
		    port, VIRTIO_CHASSIS, port);
	add(argv, "-device",
	    "%s,bus=accel-vm-bus%u,addr=0.%u,multifunction=on,x-pcie-pm-no-soft-reset=on", device,
	    port, function);
}

static void add_ram(GPtrArray *argv, GArray *fds, uint64_t size)
{
	const int fd = ram_open(size);

	g_array_append_val(fds, fd);
	add(argv, "-object",
	    "memory-backend-file,id=accel-vm-ram,mem-path=/proc/self/fd/%d,size=%" PRIu64
	    "B,share=on",
	    fd, size);
	add(argv, "-machine", "memory-backend=accel-vm-ram");
	add(argv, "-m", "%" PRIu64 "B", size);
}

/* Passes a socket to QEMU, as the chardev "accel-vm-NAME". */
static void add_socket(GPtrArray *argv, GArray *fds, const char *name, int fd, bool listening)
{
	g_array_append_val(fds, fd);
	add(argv, "-chardev", "socket,id=accel-vm-%s,fd=%d%s", name, fd,
	    listening ? ",server=on,wait=off,nodelay=on" : "");
}

static void add_port(GPtrArray *argv, GArray *fds, enum port port, int fd)
{
	g_autofree char *name = g_strdup_printf("port%d", port);

	add_socket(argv, fds, name, fd, port == PORT_DEVICE_GDB);
	add(argv, "-device",
	    "virtserialport,bus=accel-vm-serial.0,chardev=accel-vm-%s,name=" PORT_NAME_FORMAT, name,
	    port);
}

/* Returns the host's end. */
static int add_connected_port(GPtrArray *argv, GArray *fds, enum port port)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
		fail_errno("cannot create a socket");
	add_port(argv, fds, port, pair[1]);
	return pair[0];
}

static void add_ports(GPtrArray *argv, GArray *fds, struct vm *vm, const struct options *options)
{
	/* Port 0 is reserved for a console. */
	g_autofree char *device =
		g_strdup_printf("virtio-serial-pci,id=accel-vm-serial,max_ports=%d",
				1 + PORT_COUNT + !!options->device_gdb + (int)vm->builder_count);

	add_virtio(argv, 0, device);
	for (int port = 0; port < PORT_COUNT; port++)
		vm->ports[port] = add_connected_port(argv, fds, port);
	if (options->device_gdb)
		add_port(argv, fds, PORT_DEVICE_GDB,
			 listen_at(DEVICE_GDB_VARIABLE, options->device_gdb));
}

static void add_export(GPtrArray *argv, GArray *fds, unsigned int index, int socket)
{
	g_autofree char *name = g_strdup_printf("export%u", index);
	g_autofree char *device = g_strdup_printf(
		"vhost-user-fs-pci,chardev=accel-vm-%s,queue-size=%d,tag=" EXPORT_TAG_FORMAT, name,
		EXPORT_QUEUE_SIZE, index);

	add_socket(argv, fds, name, socket, false);
	add_virtio(argv, 1 + index, device);
}

static void add_devices(GPtrArray *argv, const struct options *options)
{
	/* The guest's own hot-plug driver then owns the slots, and notices a surprise removal. */
	if (options->hotplug)
		add(argv, "-global", "ICH9-LPC.acpi-pci-hotplug-with-bridge-support=off");

	for (unsigned int i = 0; i < options->devices->len; i++) {
		const char *properties = options->devices->pdata[i];
		g_autoptr(GString) device = g_string_new("rvaccel");

		if (options->hotplug) {
			add(argv, "-device",
			    "pcie-root-port,id=slot%u,chassis=%d,slot=%u,io-reserve=0", i,
			    HOTPLUG_CHASSIS, i);
			g_string_append_printf(device, ",id=accel%u,bus=slot%u", i, i);
		}
		add(argv, "-device", "%s%s%s", device->str, *properties ? "," : "", properties);
	}
}

/* Makes the sockets too, and adds QEMU's ends to "fds". */
static GPtrArray *command_line(struct vm *vm, const struct options *options, GArray *fds)
{
	GPtrArray *argv = g_ptr_array_new_with_free_func(g_free);

	g_ptr_array_add(argv, part_path(QEMU_PART));
	add_machine(argv, options);
	add_ram(argv, fds, options->memory);
	add_ports(argv, fds, vm, options);
	if (options->qmp) {
		add_socket(argv, fds, "qmp", listen_unix("--qmp", options->qmp), true);
		add(argv, "-mon", "chardev=accel-vm-qmp,mode=control");
	}
	if (options->gdb) {
		add_socket(argv, fds, "gdb", gdb_listen(), true);
		add(argv, "-gdb", "chardev:accel-vm-gdb");
	}
	for (unsigned int i = 0; i < vm->server_count; i++)
		add_export(argv, fds, i, vm->servers[i].socket);

	/* The user's arguments come first, so that a device can name a bus that they create. */
	for (unsigned int i = 0; i < options->qemu_args->len; i++)
		g_ptr_array_add(argv, g_strdup(options->qemu_args->pdata[i]));
	add_devices(argv, options);
	return argv;
}

void vm_start(struct vm *vm, const struct options *options, const struct exports *exports,
	      int log_fd)
{
	g_autofree char *parts = part_path(".");
	g_auto(GStrv)
		environment = g_environ_setenv(g_get_environ(), "QEMU_MODULE_DIR", parts, true);
	g_autoptr(GArray) fds = g_array_new(false, false, sizeof(int));
	g_autoptr(GPtrArray) argv = NULL;

	vm->server_count = exports->paths->len;
	vm->servers = g_new(struct virtiofsd, vm->server_count);
	for (unsigned int i = 0; i < vm->server_count; i++)
		virtiofsd_start(&vm->servers[i], exports, i, options->root, log_fd);
	vm->builder_count = options->compiles_in_guest ? 0 : MIN(options->cpus, MAX_BUILD_PORTS);
	argv = command_line(vm, options, fds);
	for (unsigned int i = 0; i < vm->builder_count; i++)
		vm->builders[i] = builder_start(add_connected_port(argv, fds, PORT_FIRST_BUILD + i),
						options, exports, log_fd);
	vm->pid = child_start(argv, environment, fds, log_fd);
}

/* No shutdown is needed: the guest writes its files back before it reports the command's end. */
void vm_stop(const struct vm *vm)
{
	kill(vm->pid, SIGKILL);
}

void vm_reap(const struct vm *vm)
{
	waitpid(vm->pid, NULL, 0);
	for (unsigned int i = 0; i < vm->server_count; i++)
		kill(vm->servers[i].pid, SIGKILL);
	for (unsigned int i = 0; i < vm->server_count; i++)
		waitpid(vm->servers[i].pid, NULL, 0);
	/* A builder ends with its port, once it has removed a build's temporary files. */
	for (unsigned int i = 0; i < vm->builder_count; i++)
		waitpid(vm->builders[i], NULL, 0);
	g_free(vm->servers);
}
