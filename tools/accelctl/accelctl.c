// SPDX-License-Identifier: MIT
/* Looks at rvaccel devices. */
#include <accel.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2

static const char usage[] = "Usage: accelctl COMMAND\n"
			    "Look at rvaccel devices.\n"
			    "\n"
			    "  info       print each device's properties\n"
			    "  --help     print this text\n"
			    "  --version  print the version\n";

static void print_info(const struct accel_device_info *info, uint64_t free_memory)
{
	printf("device %u: %s\n", info->index, info->name);
	printf("  node:              %s\n", info->node);
	printf("  PCI address:       %s\n", info->bus_id);
	printf("  hardware version:  %u.%u\n", info->hardware_major, info->hardware_minor);
	printf("  instruction set:   %s\n", info->isa);
	printf("  cores:             %u\n", info->clusters * info->cluster_cores);
	printf("  clusters:          %u\n", info->clusters);
	printf("  cores per cluster: %u\n", info->cluster_cores);
	printf("  VMEM per core:     %u KiB\n", info->vmem_size >> 10);
	printf("  memory:            %" PRIu64 " MiB\n", info->memory_size >> 20);
	printf("  free memory:       %" PRIu64 " MiB\n", free_memory >> 20);
	printf("  host threads:      %u\n", info->host_threads);
	printf("  interrupt vectors: %u\n", info->interrupt_vectors);
	printf("  ring size:         %u\n", info->ring_size);
}

static bool show_device(unsigned int index)
{
	struct accel_device_info info = { .size = sizeof(info) };
	struct accel_device *device;
	uint64_t free_memory = 0;
	bool ok = !accel_device_open_index(index, NULL, &device) &&
		  !accel_device_get_info(device, &info) &&
		  !accel_device_get_free_memory(device, &free_memory);

	if (ok)
		print_info(&info, free_memory);
	else
		warnx("%s", accel_last_error());
	accel_device_close(device);
	return ok;
}

static bool show_devices(void)
{
	int count = accel_device_count();
	bool ok = show_device(0); /* with no device, this says why */

	for (int i = 1; i < count; i++) {
		putchar('\n');
		ok &= show_device(i);
	}
	return ok;
}

int main(int argc, char **argv)
{
	bool ok = true;

	if (argc < 2) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[argc - 1], "--help"))
		fputs(usage, stdout);
	else if (!strcmp(argv[1], "--version"))
		printf("accelctl %s\n", accel_version());
	else if (strcmp(argv[1], "info") != 0)
		errx(EXIT_USAGE, "there is no command '%s'; see accelctl --help", argv[1]);
	else if (argc > 2)
		errx(EXIT_USAGE, "info takes no argument, but was given '%s'", argv[2]);
	else
		ok = show_devices();

	if (fflush(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
