// SPDX-License-Identifier: MIT
/* accelctl info */
#include <accel.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "accelctl.h"

static void print_grid_limits(const struct accel_device_info *info)
{
	printf("  multiprocessors:   %u\n", info->multiprocessors);
	printf("  cores in each:     %u\n", info->multiprocessor_cores);
	printf("  registers in each: %u of 32 bits\n", info->multiprocessor_registers);
	printf("  warp size:         %u\n", info->warp_size);
	printf("  threads per block: %u\n", info->max_block_threads);
	printf("  shared per block:  %u KiB\n", info->max_block_shared_size >> 10);
	printf("  largest block:     %zu x %zu x %zu\n", info->max_block.x, info->max_block.y,
	       info->max_block.z);
	printf("  largest grid:      %zu x %zu x %zu\n", info->max_grid.x, info->max_grid.y,
	       info->max_grid.z);
}

static void print_info(const struct accel_device_info *info, const char *backend,
		       uint64_t free_memory, uint64_t free_sram)
{
	printf("device %u: %s\n", info->index, info->name);
	printf("  backend:           %s\n", backend);
	printf("  type:              %s\n", info->type == ACCEL_DEVICE_PCI ? "PCI" : "emulated");
	printf("  node:              %s\n", info->node);
	if (info->type == ACCEL_DEVICE_PCI)
		printf("  PCI address:       %s\n", info->bus_id);
	printf("  hardware version:  %u.%u\n", info->hardware_major, info->hardware_minor);
	printf("  instruction set:   %s\n", info->isa);
	printf("  cores:             %u\n", info->clusters * info->cluster_cores);
	printf("  clusters:          %u\n", info->clusters);
	printf("  cores per cluster: %u\n", info->cluster_cores);
	printf("  VMEM per core:     %u KiB\n", info->vmem_size >> 10);
	printf("  memory:            %" PRIu64 " MiB\n", info->memory_size >> 20);
	printf("  free memory:       %" PRIu64 " MiB\n", free_memory >> 20);
	printf("  SRAM:              %" PRIu64 " KiB\n", info->sram_size >> 10);
	printf("  free SRAM:         %" PRIu64 " KiB\n", free_sram >> 10);
	printf("  ECC:               %s\n", info->ecc ? "yes" : "no");
	printf("  host threads:      %u\n", info->host_threads);
	printf("  interrupt vectors: %u\n", info->interrupt_vectors);
	printf("  ring size:         %u\n", info->ring_size);
	print_grid_limits(info);
}

static bool show_device(unsigned int index)
{
	struct accel_device_info info = { .size = sizeof(info) };
	struct accel_device *device;
	const char *backend = NULL;
	uint64_t free_memory = 0, free_sram = 0;
	bool ok = !accel_device_open_index(index, NULL, &device) &&
		  !accel_backend_get_active(&backend) && !accel_device_get_info(device, &info) &&
		  !accel_device_get_free_memory(device, &free_memory) &&
		  !accel_device_get_free_sram(device, &free_sram);

	if (ok)
		print_info(&info, backend, free_memory, free_sram);
	else
		warnx("%s", accel_last_error());
	accel_device_close(device);
	return ok;
}

bool run_info(int argc, char **argv)
{
	int count;
	bool ok;

	refuse_arguments(argc, argv);
	count = accel_device_count();
	ok = show_device(0); /* with no device, this says why */
	for (int i = 1; i < count; i++) {
		putchar('\n');
		ok &= show_device(i);
	}
	return ok;
}
