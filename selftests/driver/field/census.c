// SPDX-License-Identifier: MIT
#include <malloc.h>

#include "system.h"
#include "census.h"

static uint64_t count_entries(const char *path)
{
	g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
	uint64_t count = 0;

	if (!directory)
		errx(EXIT_FAILURE, "cannot list %s", path);
	while (g_dir_read_name(directory))
		count++;
	return count;
}

struct census take_census(void)
{
	return (struct census){
		.descriptors = count_entries("/proc/self/fd"),
		.mappings = count_entries("/proc/self/map_files"),
		.buffers = read_number("/sys/kernel/debug/ttm/buffer_objects", ""),
		.dma_bufs = read_number("/sys/kernel/debug/dma_buf/bufinfo", "Total "),
		.pinned_pages = system_pinned_pages(),
	};
}

uint64_t heap_in_use(void)
{
	const struct mallinfo2 heap = mallinfo2();

	return heap.uordblks + heap.hblkhd;
}
