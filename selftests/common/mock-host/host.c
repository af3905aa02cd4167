// SPDX-License-Identifier: MIT
/* The mock host. */
#include <sys/mman.h>
#include <unistd.h>

#include "rig.h"

struct rig rig;

/* Permutes RAM's pages in pairs. The function is its own inverse. */
static uint64_t shuffle(uint64_t offset)
{
	return offset ^ (6 * PAGE);
}

/* Reserves addresses for a memory, with a guard region on each side. */
static uint8_t *reserve(uint64_t size)
{
	uint8_t *start = mmap(NULL, size + 2 * MIB, PROT_NONE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	g_assert_true(start != MAP_FAILED);
	return start + MIB;
}

static uint8_t *private_memory(uint64_t size)
{
	uint8_t *memory = reserve(size);

	g_assert_no_errno(mprotect(memory, size, PROT_READ | PROT_WRITE));
	return memory;
}

static uint8_t *scatter_ram(void)
{
	uint8_t *view = reserve(RAM_SIZE);

	for (uint64_t offset = 0; offset < RAM_SIZE; offset += 2 * PAGE)
		g_assert_true(mmap(view + shuffle(offset), 2 * PAGE, PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_FIXED, rig.ram_fd,
				   (off_t)offset) != MAP_FAILED);
	return view;
}

static bool map(void *opaque, uint64_t address, uint64_t size, uint32_t access,
		struct rv_range *range)
{
	const uint64_t page = address & -PAGE;
	bool mapped;

	rig.mappings++;
	if (rig.map_delay_us)
		g_usleep(rig.map_delay_us);
	pthread_mutex_lock(&rig.big_lock);
	mapped = address - RAM_BASE < RAM_SIZE && page != rig.hole && !rig.unreachable;
	if (mapped && rig.scattered)
		*range = (struct rv_range){ page, PAGE, rig.scattered + shuffle(page - RAM_BASE),
					    access };
	else if (mapped)
		*range = (struct rv_range){ RAM_BASE, RAM_SIZE, rig.ram, R | W };
	pthread_mutex_unlock(&rig.big_lock);
	return mapped;
}

static void interrupt(void *opaque, uint32_t vector)
{
	rig.interrupts[vector]++;
}

static void guest_error(void *opaque, const char *message)
{
	rig.guest_errors++;
}

void rig_create(uint32_t threads, const char *engine, bool scattered)
{
	const struct model_config config = {
		.clusters = 2,
		.cluster_cores = CORES / 2,
		.dram_size = DRAM_SIZE,
		.threads = threads,
		.vectors = MODEL_AUTO,
		.ring_size = RING_SIZE,
		.engine = engine,
	};
	struct model_host host = { .map = map, .interrupt = interrupt, .guest_error = guest_error };

	pthread_mutex_init(&rig.big_lock, NULL);
	rig.ram_fd = memfd_create("ram", 0);
	g_assert_no_errno(ftruncate(rig.ram_fd, RAM_SIZE));
	rig.ram = mmap(reserve(RAM_SIZE), RAM_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
		       rig.ram_fd, 0);
	g_assert_true(rig.ram != MAP_FAILED);
	rig.dram = private_memory(DRAM_SIZE);
	rig.sram = private_memory(SRAM_SIZE);
	if (scattered)
		rig.scattered = scatter_ram();

	host.dram = rig.dram;
	host.sram = rig.sram;
	rig.model = model_new(&config, &host, NULL);
	g_assert_nonnull(rig.model);
}

void rig_destroy(void)
{
	model_free(rig.model);
}

uint32_t reg_read(uint32_t offset)
{
	uint32_t value;

	pthread_mutex_lock(&rig.big_lock);
	value = model_read(rig.model, offset);
	pthread_mutex_unlock(&rig.big_lock);
	return value;
}

void reg_write(uint32_t offset, uint32_t value)
{
	pthread_mutex_lock(&rig.big_lock);
	model_write(rig.model, offset, value);
	pthread_mutex_unlock(&rig.big_lock);
}

/* Zeroed, page-aligned, and never freed until a reset. */
uint64_t ram_alloc(uint64_t size)
{
	const uint64_t address = RAM_BASE + rig.ram_used;

	rig.ram_used += (size + PAGE - 1) & -PAGE;
	g_assert_cmpuint(rig.ram_used, <=, RAM_SIZE);
	memset(ram_at(address), 0, size);
	return address;
}

void *ram_at(uint64_t bus_address)
{
	return rig.ram + (bus_address - RAM_BASE);
}

/* Revokes all of RAM. On a scattered host, any use of an old pointer then crashes. */
void ram_move(void)
{
	pthread_mutex_lock(&rig.big_lock);
	model_revoke(rig.model, 0, UINT64_MAX);
	if (rig.scattered) {
		g_assert_true(mmap(rig.scattered, RAM_SIZE, PROT_NONE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED);
		rig.scattered = scatter_ram();
	}
	pthread_mutex_unlock(&rig.big_lock);
}
