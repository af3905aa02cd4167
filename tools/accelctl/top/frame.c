// SPDX-License-Identifier: MIT
/* Makes a frame from sysfs, the clients and the cores. Devices may come and go between frames. */
#include "frame.h"

#include "percent.h"

static struct process_use *find_process(GArray *processes, const struct client *client)
{
	const struct process_use added = { .pid = client->pid, .name = client->name };
	guint i = 0;

	while (i < processes->len &&
	       g_array_index(processes, struct process_use, i).pid != client->pid)
		i++;
	if (i == processes->len)
		g_array_append_val(processes, added);
	return &g_array_index(processes, struct process_use, i);
}

static int compare_busiest_first(const void *first, const void *second)
{
	const struct process_use *a = first, *b = second;

	for (int i = 0; i < ENGINE_COUNT; i++)
		if (a->percents[i] != b->percents[i])
			return a->percents[i] > b->percents[i] ? -1 : 1;
	return a->pid - b->pid;
}

static GArray *list_processes(const char *address, const struct clients *now,
			      const struct clients *before)
{
	GArray *processes = g_array_new(false, false, sizeof(struct process_use));
	GHashTableIter iterator;
	void *value;

	g_hash_table_iter_init(&iterator, now->by_id);
	while (g_hash_table_iter_next(&iterator, NULL, &value)) {
		const struct client *client = value;
		struct process_use *process;

		if (g_strcmp0(client->address, address))
			continue;
		process = find_process(processes, client);
		for (int i = 0; i < ENGINE_COUNT; i++)
			process->percents[i] =
				MIN(ALL_PERCENT,
				    process->percents[i] + client_percent(client, before, i));
		for (int i = 0; i < REGION_COUNT; i++)
			process->memory[i] += client->memory[i];
	}
	g_array_sort(processes, compare_busiest_first);
	return processes;
}

/* Whether a process, even a hidden one, is keeping the device awake. */
static bool is_in_use(const struct device_use *device)
{
	return pci_read_number(device->pci, "queues") > 0 || device->memory_used > 0 ||
	       device->sram_used > 0;
}

static void measure_cores(struct device_use *device, GHashTable *meters)
{
	const struct pci_device *pci = device->pci;
	const int64_t count =
		pci_read_number(pci, "clusters") * pci_read_number(pci, "cluster_cores");
	struct core_meter *meter = g_hash_table_lookup(meters, pci->address);

	if (!meter) {
		meter = g_new0(struct core_meter, 1);
		g_hash_table_insert(meters, g_strdup(pci->address), meter);
	}
	device->problem = cores_measure(meter, pci, is_in_use(device), device->core_percents);
	if (!device->problem)
		device->core_count = CLAMP(count, 0, RVACCEL_MAX_CORES);
}

static void clear_device(void *data)
{
	struct device_use *device = data;

	g_free(device->problem);
	g_array_unref(device->processes);
}

static void add_device(struct sampler *sampler, const struct pci_device *pci,
		       const struct clients *before)
{
	struct device_use device = {
		.pci = pci,
		.asleep = pci_is_asleep(pci),
		.memory_size = pci_read_number(pci, "memory_total"),
		.memory_used = pci_read_number(pci, "memory_used"),
		.sram_size = pci_read_number(pci, "sram_total"),
		.sram_used = pci_read_number(pci, "sram_used"),
		.resets = pci_read_number(pci, "resets"),
		.processes = list_processes(pci->address, &sampler->clients, before),
	};

	measure_cores(&device, sampler->meters);
	g_array_append_val(sampler->frame.devices, device);
}

static void clear_frame(struct sampler *sampler)
{
	g_clear_pointer(&sampler->frame.devices, g_array_unref);
	g_clear_pointer(&sampler->pci_devices, g_ptr_array_unref);
}

void sampler_update(struct sampler *sampler)
{
	struct clients before = sampler->clients;

	if (!sampler->meters) {
		sampler->meters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
		clients_find(&before);
	}
	clear_frame(sampler);
	sampler->pci_devices = pci_list();
	clients_find(&sampler->clients);
	sampler->frame = (struct frame){
		.time = g_get_real_time(),
		.interval = sampler->clients.time - before.time,
		.complete = sampler->clients.complete,
		.devices = g_array_new(false, false, sizeof(struct device_use)),
	};
	g_array_set_clear_func(sampler->frame.devices, clear_device);
	for (guint i = 0; i < sampler->pci_devices->len; i++) {
		const struct pci_device *pci = sampler->pci_devices->pdata[i];

		if (pci->node)
			add_device(sampler, pci, &before);
	}
	clients_clear(&before);
}

void sampler_clear(struct sampler *sampler)
{
	clear_frame(sampler);
	clients_clear(&sampler->clients);
	g_clear_pointer(&sampler->meters, g_hash_table_unref);
}
